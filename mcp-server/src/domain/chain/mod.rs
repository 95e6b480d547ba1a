//! The hash chain over the audit trail: how links are made, and how they are checked.

mod check;
mod link;
#[cfg(test)]
mod tests;

pub use check::{ChainEnd, Check, Fault, Verdict};
pub use link::{Head, Link, MAX_CHAINS, StoredStep, Tip};
