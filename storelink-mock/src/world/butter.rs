//! The two positions whose figures never change.
//!
//! Their sales repeat every 24 hours, so any 24-hour window holds the same number, unless a sale
//! lies on its edge: then a client whose clock is slightly off would count one too many or too few.

use super::{DAY, Sale};
use crate::BUTTER;

/// How far a client's window may be off, in seconds.
const MARGIN: i64 = 60;

/// On-hand, and units sold a day.
pub fn figures(store_id: &str, sku: &str) -> Option<(u32, i64)> {
    match (store_id, sku) {
        ("47", BUTTER) => Some((2, 10)),
        ("102", BUTTER) => Some((12, 14)),
        _ => None,
    }
}

/// Minutes after midnight UTC: within Prague's opening hours all year, and clear of the full hour.
const TIMES: [i64; 14] = [437, 522, 611, 668, 764, 853, 917, 951, 1006, 1093, 489, 643, 884, 976];

/// The first `per_day` sales of each day that touches the period. Times are Unix seconds.
pub fn sales(per_day: i64, since: i64, now: i64) -> Vec<Sale> {
    let mut sales = Vec::new();
    for day in since.div_euclid(DAY)..=now.div_euclid(DAY) {
        for (number, minute) in (0..per_day).zip(TIMES) {
            let mut second = day * DAY + minute * 60;
            // Today's sale is posted a margin late. Until then yesterday's is kept well inside the
            // window.
            if second > now - MARGIN {
                continue;
            }
            if (-MARGIN..MARGIN).contains(&(now - DAY - second)) {
                second += 2 * MARGIN;
            }
            sales.push(Sale::generated(day, number, second, 1.0));
        }
    }
    sales
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_that_is_slightly_off_holds_a_days_sales_at_any_time() {
        let midnight = 20_000 * DAY;
        for now in (midnight..midnight + DAY).step_by(5) {
            let sales = sales(14, now - 2 * DAY, now);
            for end in [now - 55, now, now + 55] {
                let inside =
                    sales.iter().filter(|sale| (end - DAY..=end).contains(&sale.at.as_second()));
                assert_eq!(inside.count(), 14, "at {now}, for a window that ends at {end}");
            }
        }
    }
}
