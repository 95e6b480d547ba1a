//! Runs the mock as a program of its own.

use clap::Parser;
use storelink_mock::cli;

#[tokio::main(flavor = "current_thread")]
async fn main() -> std::process::ExitCode {
    match cli::run(cli::Args::parse()).await {
        Ok(()) => std::process::ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            std::process::ExitCode::FAILURE
        }
    }
}
