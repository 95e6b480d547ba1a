//! How long a text may be, and how long it is.

/// The most text in one answer.
pub const MAX_TEXT_CHARS: usize = 30_000;

/// The length of a text, as the limit counts it.
pub fn chars(text: &str) -> usize {
    text.chars().count()
}

/// The largest number up to `most` that `fits`, or else 0. Whatever is below a number that fits
/// must fit too.
pub fn largest(most: usize, mut fits: impl FnMut(usize) -> bool) -> usize {
    let mut low = 0;
    let mut high = most;
    while low < high {
        let middle = (low + high).div_ceil(2);
        if fits(middle) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    low
}
