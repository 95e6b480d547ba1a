//! Cursors that are a number.

use crate::domain::error::{Error, Result};

/// `None` asks for the first page. Anything but a whole number from 0 up is refused.
pub fn number(cursor: Option<&str>) -> Result<Option<i64>> {
    let read = |cursor: &str| cursor.parse().ok().filter(|number| *number >= 0);
    let refuse = || Error::invalid("`cursor` must be the `next_cursor` of an earlier answer.");
    cursor.map(|cursor| read(cursor).ok_or_else(refuse)).transpose()
}

/// One page of `items`, and the cursor for the next.
pub fn page<'a, T>(
    items: &'a [T],
    cursor: Option<&str>,
    size: usize,
) -> Result<(&'a [T], Option<String>)> {
    let start =
        usize::try_from(number(cursor)?.unwrap_or(0)).unwrap_or(usize::MAX).min(items.len());
    let end = (start + size).min(items.len());
    Ok((items.get(start..end).unwrap_or_default(), (end < items.len()).then(|| end.to_string())))
}
