# The quick checks. `just ci` runs everything that must pass before a change lands.

# Check the formatting, lint and test
check: fmt-check clippy test

# Format the Rust code
fmt:
    cargo fmt --all

# Fail if the Rust code is not formatted
fmt-check:
    cargo fmt --all --check

# Lint every crate and test, with warnings as errors
clippy:
    cargo clippy --workspace --all-targets --locked -- -D warnings

# Run the tests that need only Rust, or those whose names contain a filter
test *filter:
    cargo test --workspace {{ filter }}

# Run every check, installing PostgreSQL, Node and a browser if they are missing
ci:
    .ci/run

# Look for known vulnerabilities in the dependencies. Needs cargo-deny and the network
advisories:
    cargo deny check advisories
