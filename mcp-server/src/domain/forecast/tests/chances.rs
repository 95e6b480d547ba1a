//! When a shelf empties, and how likely that is.

use super::*;

#[test]
fn the_distribution_matches_known_values() {
    // Mean 2 and variance 6 is the geometric distribution: P(at least k) = (2/3)^k.
    let geometric = Demand::new(2.0, 6.0, None);
    assert_near(geometric.chance_of_selling(3.0), 8.0 / 27.0, 1e-12);
    assert_near(geometric.chance_of_selling(2.2), 8.0 / 27.0, 1e-12);
    assert_eq!(geometric.quantile(0.95), 7.0);
    // At this size it is a gamma distribution of shape 100, whose 95% point is 1.17 times its mean.
    assert_near(Demand::new(1e6, 1e10, None).quantile(0.95), 1.17e6, 2e3);
}

#[test]
fn the_shelf_empties_at_the_same_hour_of_the_stores_clock_in_any_zone() {
    for (now, zone, hour, offset) in [
        (NOW, "Europe/Prague", "2026-06-17T13:", "+02:00"),
        ("2026-06-17T03:30:00Z", "Asia/Kolkata", "2026-06-17T13:", "+05:30"),
        ("2026-06-17T11:30:00Z", "America/St_Johns", "2026-06-17T13:", "-02:30"),
    ] {
        let forecast = Shelf::at(now, zone, 5.0).outlook().forecast;
        let at = forecast.expected_empty_at.unwrap();
        // Totals by the UTC hour can misplace a sale by up to half an hour.
        assert!(at.starts_with(hour) && at.ends_with(offset), "{at}");
        assert_near(forecast.chance_empty_today.unwrap(), 0.92, 0.04);
    }
}

#[test]
fn on_the_night_the_clocks_change_times_follow_the_store_and_a_day_of_lead_time_is_24_hours() {
    for (evening, morning, offset) in [
        ("2026-03-28T19:00:00Z", "2026-03-29T12:", "+02:00"),
        ("2026-10-24T18:00:00Z", "2026-10-25T12:", "+01:00"),
    ] {
        let mut shelf = Shelf::at(evening, "Europe/Prague", 45.0).selling(|_, _| 10.0);
        shelf.terms.lead_time_days = Some(1.0);
        let outlook = shelf.outlook();
        let at = outlook.forecast.expected_empty_at.unwrap();
        assert!(at.starts_with(morning) && at.ends_with(offset), "{at}");
        assert_eq!(outlook.next_delivery, Some(shelf.now + hours(24.0)));
        assert_eq!(outlook.forecast.chance_empty_today, Some(0.0));
    }
    let after = Shelf::at("2026-03-31T07:00:00Z", "Europe/Prague", 45.0).selling(|_, _| 10.0);
    assert_says(&after.outlook().forecast.expected_empty_at.unwrap(), "2026-03-31T13:");
}

#[test]
fn weighed_goods_are_forecast_in_fractions() {
    let chance = |kilos| {
        Shelf::with(kilos).selling(|_, _| 0.03).outlook().forecast.chance_empty_today.unwrap()
    };
    assert!(chance(0.1) > 0.9 && chance(0.6) < 0.05);
    assert_near(chance(0.27), 0.5, 0.1);
}

#[test]
fn a_weekday_on_which_the_store_is_shut_expects_nothing() {
    let shelf = Shelf::with(3.0).selling(|days_ago, _| if days_ago % 7 == 0 { 0.0 } else { 1.0 });
    assert_eq!(shelf.outlook().forecast.chance_empty_today, Some(0.0));
    assert_near(shelf.expected(39.0), 10.0, 0.5);
    let stopped = |warning: &_| matches!(warning, ForecastWarning::SalesStopped { .. });
    assert!(!shelf.outlook().warnings.iter().any(stopped));
}

#[test]
fn a_promotion_is_followed_within_days_and_one_freak_sale_is_not() {
    let promoted = Shelf::with(3.0).selling(|days_ago, _| if days_ago <= 4 { 4.0 } else { 1.0 });
    assert!(promoted.expected(24.0) > 30.0);
    let mut freak = Shelf::with(3.0);
    freak.sell(100.0, 1000.0);
    assert!(freak.expected(24.0) < 13.0);
}

#[test]
fn too_little_history_gives_no_chances_and_says_so() {
    let forecast =
        Shelf::with(3.0).selling(|days_ago, _| f64::from(days_ago <= 2)).outlook().forecast;
    assert_says(&forecast.explanation, "too little history");
    let json = serde_json::to_value(forecast).unwrap();
    for field in ["chance_empty_today", "expected_empty_at", "chance_empty_before_delivery"] {
        assert_eq!(json.get(field), Some(&serde_json::Value::Null));
    }
}

#[test]
fn an_empty_shelf_is_certain_even_without_history() {
    let mut shelf = Shelf::with(0.0);
    shelf.has_history = false;
    let outlook = shelf.outlook();
    assert_eq!(
        (outlook.forecast.chance_empty_today, outlook.empty_at),
        (Some(1.0), Some(shelf.now))
    );
    assert_eq!(shelf.ask(projection), None);
}

#[test]
fn the_chart_runs_the_stock_down_and_steps_up_at_a_delivery() {
    let mut shelf = Shelf::with(4.0);
    shelf.expect_delivery(24.0, 30);
    let points = shelf.ask(projection).unwrap();
    let first = points[0];
    let last = points[points.len() - 1];
    assert_eq!((first.at, first.stock, last.at), (shelf.now, 4.0, shelf.now + hours(72.0)));
    let at_delivery: Vec<_> =
        points.iter().filter(|p| p.at == shelf.now + hours(24.0)).map(|p| p.stock).collect();
    assert_eq!(at_delivery, [0.0, 30.0]);
    assert_near(last.stock, 10.0, 0.5);
    assert!(last.demand_low < last.demand && last.demand < last.demand_high);
}

#[test]
fn absurd_figures_give_sane_answers() {
    let mut random = fastrand::Rng::with_seed(9);
    for _ in 0..300 {
        let amounts = [-1e9, -1.0, 0.0, 1e-6, 0.001, 1.0, 1e9];
        let mut shelf = Shelf::with(random.choice(amounts).unwrap());
        let usual = random.choice(amounts).unwrap();
        let odd = random.choice(amounts).unwrap();
        let share = random.f64();
        for sale in &mut shelf.sales {
            sale.quantity = units(if random.f64() < share.powi(4) { odd } else { usual });
        }
        shelf.terms.lead_time_days = random.choice([-1.0, 0.0, 365.0, 1e6, f64::INFINITY]);
        shelf.terms.case_pack = random.choice([0, 1, u32::MAX]);
        shelf.terms.shelf_life_days = random.choice([0, 1, u32::MAX]);
        let outlook = shelf.outlook();
        let chart = shelf.ask(projection);
        let chances =
            [outlook.forecast.chance_empty_today, outlook.forecast.chance_empty_before_delivery];
        assert!(chances.iter().flatten().all(|chance| (0.0..=1.0).contains(chance)));
        let all = format!("{outlook:?} {chart:?}");
        assert!(!all.contains("NaN") && !all.contains("inf"), "{all}");
    }
}
