//! The library behind the `storelink-mcp` binary. Its interface is the command line: see `storelink-mcp --help`.

pub mod app;
pub mod assortment;
pub mod auth;
pub mod cli;
pub mod clock;
pub mod config;
pub mod domain;
pub mod ledger;
pub mod mcp;
pub mod service;
pub mod sheet;
pub mod storelink;
pub mod web;
pub mod wording;
