//! The destination of either trace.

use std::{
    fs::{File, OpenOptions},
    io::{self, Write},
    path::Path,
};

/// Where JSON lines go. Each line is one write, so several threads or processes may share a file.
#[derive(Debug)]
pub struct Sink(Option<File>);

impl Sink {
    /// Appends to `path`, or writes to standard error without one.
    pub fn open(path: Option<&Path>) -> io::Result<Self> {
        path.map(|path| OpenOptions::new().create(true).append(true).open(path))
            .transpose()
            .map(Self)
    }

    /// `line` must be whole, with its line break. This never fails the call that logs.
    pub(crate) fn write(&self, line: &[u8]) {
        // A line that its file will not take (a full disk) is better on standard error than lost.
        if self.0.as_ref().is_none_or(|mut file| file.write_all(line).is_err()) {
            let _ = io::stderr().write_all(line);
        }
    }
}
