//! Numbers as spreadsheets print them: `1234.5`, `1 234,5`, `1.234,5`, `1,234.5`, `1'234.5`.

use rust_decimal::Decimal;

use crate::domain::units::Units;

/// What a cell would be worth under each decimal mark.
pub(super) enum ParsedNumber {
    Invalid,
    /// The same under either mark.
    Plain(Units),
    /// A number under this decimal mark alone.
    Marked(char, Units),
    /// Such as `1,234`.
    Ambiguous {
        point: Units,
        comma: Units,
    },
}

impl ParsedNumber {
    /// `text` must be trimmed, and have no currency sign.
    pub fn of(text: &str) -> Self {
        if let Some(everyday) = Self::everyday(text) {
            return everyday;
        }
        match (read(text, '.'), read(text, ',')) {
            (Some(point), Some(comma)) if point == comma => Self::Plain(point),
            (Some(point), Some(comma)) => Self::Ambiguous { point, comma },
            (Some(value), None) => Self::Marked('.', value),
            (None, Some(value)) => Self::Marked(',', value),
            (None, None) => read_scientific(text).map_or(Self::Invalid, Self::Plain),
        }
    }

    /// A short cut for nearly every cell: a few digits, with at most two after a decimal mark.
    fn everyday(text: &str) -> Option<Self> {
        let mut digits = 0;
        let mut mark = None;
        let mut places = 0;
        if !(1..=9).contains(&text.len()) || !text.ends_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        for byte in text.bytes() {
            match byte {
                b'0'..=b'9' if places < 2 => {
                    digits = digits * 10 + i64::from(byte - b'0');
                    places += u32::from(mark.is_some());
                }
                b'.' | b',' if mark.is_none() => mark = Some(char::from(byte)),
                _ => return None,
            }
        }
        let value = Decimal::new(digits, places).try_into().ok()?;
        Some(mark.map_or(Self::Plain(value), |mark| Self::Marked(mark, value)))
    }
}

/// Splits `12,50 Kč` or `€12.50` into the number and its currency, which is empty if there is none.
pub(super) fn split_currency(text: &str) -> (&str, &'static str) {
    const SIGNS: [(&str, &str); 9] = [
        ("Kč", "CZK"),
        ("CZK", "CZK"),
        ("€", "EUR"),
        ("EUR", "EUR"),
        ("zł", "PLN"),
        ("PLN", "PLN"),
        ("Ft", "HUF"),
        ("£", "GBP"),
        ("$", "USD"),
    ];
    let split = |&(sign, currency): &(&str, &'static str)| {
        Some((text.strip_suffix(sign).or(text.strip_prefix(sign))?.trim(), currency))
    };
    SIGNS.iter().find_map(split).unwrap_or((text, ""))
}

/// Whether an id shows the marks of having been treated as a number: `8.85E+06`, `8847291.0`,
/// `8.847.291`.
pub(super) fn is_formatted_id(text: &str) -> bool {
    if is_digits(text) || !text.starts_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let rounded = text.contains('+') && split_exponent(text).is_some();
    let padded = text
        .rsplit_once(['.', ','])
        .is_some_and(|(whole, zeros)| is_grouped(whole) && matches!(zeros, "0" | "00"));
    rounded || padded || (is_grouped(text) && text.len() >= "1.000.000".len())
}

/// Splits `1.25E+02` into its first digit, the digits after the mark, and the exponent.
fn split_exponent(text: &str) -> Option<(&str, &str, i8)> {
    let (mantissa, exponent) = text.split_once(['E', 'e'])?;
    let (first, rest) = mantissa.split_once(['.', ',']).unwrap_or((mantissa, ""));
    let valid = first.len() == 1 && is_digits(first) && is_digits(rest);
    Some((first, rest, exponent.parse().ok().filter(|_| valid)?))
}

/// Scientific notation, unless it has dropped digits before the decimal mark, as `1.23E+03` has
/// from 1234.
fn read_scientific(text: &str) -> Option<Units> {
    let unsigned = text.strip_prefix('-');
    let (first, rest, exponent) = split_exponent(unsigned.unwrap_or(text))?;
    let sign = if unsigned.is_some() { "-" } else { "" };
    let value: f64 = format!("{sign}{first}.{rest}e{exponent}").parse().ok()?;
    Units::try_from(value).ok().filter(|_| usize::try_from(exponent).unwrap_or(0) <= rest.len())
}

fn read(text: &str, decimal_mark: char) -> Option<Units> {
    let negative = text.strip_prefix(['-', '\u{2212}']);
    let unsigned = negative.or_else(|| text.strip_prefix('+')).unwrap_or(text);
    let (whole, fraction) = unsigned.split_once(decimal_mark).unwrap_or((unsigned, ""));
    let valid = is_grouped(whole) && is_digits(fraction) && whole.len() + fraction.len() > 0;
    if !valid {
        return None;
    }
    let mut plain = String::from(if negative.is_some() { "-0" } else { "0" });
    plain.extend(whole.chars().filter(char::is_ascii_digit));
    plain.push('.');
    // Digits this far down are a spreadsheet's floating-point noise.
    plain.extend(fraction.chars().take(12));
    plain.push('0');
    plain.parse().ok()
}

/// Digits alone, or groups of three behind one kind of thousands separator.
fn is_grouped(whole: &str) -> bool {
    let Some(separator) = whole.chars().find(|c| !c.is_ascii_digit()) else { return true };
    let mut groups = whole.split(separator);
    matches!(separator, '.' | ',' | ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '\u{2019}')
        && groups
            .next()
            .is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'))
        && groups.all(|group| group.len() == 3 && is_digits(group))
}

/// True of empty text too.
pub(super) fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}
