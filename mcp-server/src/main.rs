//! The `storelink-mcp` binary: an allocator, and the library's command line.

// A call makes hundreds of small allocations, which are freed on other threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    storelink_mcp::cli::run()
}
