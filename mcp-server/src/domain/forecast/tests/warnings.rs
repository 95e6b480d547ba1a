use super::*;

fn warnings(shelf: &Shelf) -> String {
    shelf.outlook().warnings.join(" ")
}

#[test]
fn an_ordinary_shelf_has_none_by_day_or_night() {
    for now in [NOW, "2026-06-17T03:00:00Z", "2026-06-17T21:00:00Z"] {
        assert_eq!(warnings(&Shelf::at(now, "Europe/Prague", 40.0)), "");
    }
}

#[test]
fn stock_on_the_books_that_does_not_sell_needs_a_count() {
    for quiet_days in [1, 3, 15] {
        let shelf = Shelf::with(200.0).selling(|days_ago, _| f64::from(days_ago > quiet_days));
        assert_says(&warnings(&shelf), "200 on the books, but nothing has sold since");
        assert_eq!(shelf.outlook().can_spare, 0);
    }
}

#[test]
fn days_with_an_empty_shelf_do_not_lower_the_order() {
    let shelf = Shelf::with(0.0).selling(|days_ago, _| f64::from(days_ago > 5));
    assert_says(&warnings(&shelf), "The empty shelf hides demand");
    assert_near(shelf.suggestion().into(), Shelf::with(0.0).suggestion().into(), 1.0);
}

#[test]
fn an_old_stock_figure_is_called_stale() {
    let mut shelf = Shelf::with(40.0);
    shelf.counted_at = Some(shelf.now - hours(23.0));
    assert_eq!(warnings(&shelf), "");
    shelf.counted_at = Some(shelf.now - hours(25.0));
    assert_says(&warnings(&shelf), "stale: it dates from 08:00 yesterday");
}

#[test]
fn a_spike_is_named_and_explains_the_rules_alarm() {
    let mut shelf = Shelf::with(60.0);
    shelf.sell(20.0, 90.0);
    assert_says(&warnings(&shelf), "Sales spike: 100 in the last 24 hours against a usual");
    assert_says(&warnings(&shelf), "The 24-hour rule says high");
    assert_says(&warnings(&shelf), "above the usual");
}

#[test]
fn a_disagreement_with_the_rule_says_why() {
    assert_says(
        &warnings(&Shelf::at("2026-06-17T15:30:00Z", "Europe/Prague", 4.0)),
        "before closing",
    );
    let market_day =
        Shelf::with(15.0).selling(|days_ago, _| if days_ago % 7 == 0 { 4.0 } else { 1.0 });
    assert_says(&warnings(&market_day), "The 24-hour rule says low");
    assert_says(&warnings(&market_day), "against 13 in the last 24 hours");
}
