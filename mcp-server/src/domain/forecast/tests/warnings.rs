//! Which shelves get which warnings.

use ForecastWarning::*;

use super::*;

/// The shelf must have a warning that matches the pattern.
macro_rules! assert_warns {
    ($shelf:expr, $($pattern:tt)+) => {
        let warnings = $shelf.outlook().warnings;
        assert!(warnings.iter().any(|warning| matches!(*warning, $($pattern)+)), "{warnings:?}");
    };
}

#[test]
fn an_ordinary_shelf_has_none_by_day_or_night() {
    for now in [NOW, "2026-06-17T03:00:00Z", "2026-06-17T21:00:00Z"] {
        assert_eq!(Shelf::at(now, "Europe/Prague", 40.0).outlook().warnings, []);
    }
}

#[test]
fn stock_on_the_books_that_does_not_sell_needs_a_count() {
    for quiet_days in [1, 3, 15] {
        let shelf = Shelf::with(200.0).selling(|days_ago, _| f64::from(days_ago > quiet_days));
        assert_warns!(shelf, SalesStopped { on_hand, .. } if on_hand == units(200.0));
        assert_eq!(shelf.outlook().can_spare, 0);
    }
    let never_sold = Shelf::with(200.0).selling(|_, _| 0.0);
    assert_eq!(never_sold.outlook().warnings, [NeverSold { on_hand: units(200.0) }]);
}

#[test]
fn days_with_an_empty_shelf_do_not_lower_the_order() {
    let shelf = Shelf::with(0.0).selling(|days_ago, _| f64::from(days_ago > 5));
    assert_warns!(shelf, HiddenDemand { .. });
    assert_near(shelf.suggestion().into(), Shelf::with(0.0).suggestion().into(), 1.0);
}

#[test]
fn an_old_stock_figure_is_called_stale() {
    let mut shelf = Shelf::with(40.0);
    shelf.counted_at = Some(shelf.now - hours(23.0));
    assert_eq!(shelf.outlook().warnings, []);
    let counted_at = shelf.now - hours(25.0);
    shelf.counted_at = Some(counted_at);
    assert_eq!(shelf.outlook().warnings, [StaleCount { counted_at }]);
}

#[test]
fn a_spike_is_named_and_explains_the_rules_alarm() {
    let mut shelf = Shelf::with(60.0);
    shelf.sell(20.0, 90.0);
    assert_warns!(shelf, Spike { sold, .. } if sold == units(100.0));
    assert_warns!(
        shelf,
        RuleDisagrees { risk: Risk::High, because: Disagreement::BusyLastDay { .. }, .. }
    );
}

#[test]
fn a_disagreement_with_the_rule_says_why() {
    let evening = Shelf::at("2026-06-17T15:30:00Z", "Europe/Prague", 4.0);
    assert_warns!(evening, RuleDisagrees { because: Disagreement::NearClosing { .. }, .. });
    let market_day =
        Shelf::with(15.0).selling(|days_ago, _| if days_ago % 7 == 0 { 4.0 } else { 1.0 });
    assert_warns!(
        market_day,
        RuleDisagrees { risk: Risk::Low, because: Disagreement::BusierToday { sold, .. }, .. }
            if sold == units(13.0)
    );
}
