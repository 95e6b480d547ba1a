//! `storelink-mcp backtest`, on sales made up here.

use std::{fs, process::Command};

use jiff::{
    Span,
    civil::{DateTime, date},
};

const CASES: &str = "store_id,sku,local_time,on_hand_0,on_hand_1,on_hand_2,on_hand_3,on_hand_4,on_hand_5\n\
                     47,0042,2026-04-08T11:00:00,1,5,10,15,20,60\n\
                     47,0042,2026-04-07T07:00:00,1,5,10,15,20,60\n\
                     47,0042,2026-04-08T11:00:00,1,5,10,15,20,60\n";

/// Till lines from 1 March 2026, across a clock change: 12 a day, and twice that at weekends.
fn till_lines(days: i64) -> Vec<(DateTime, f64)> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut lines = Vec::new();
    for day in 0..days {
        let date = date(2026, 3, 1).checked_add(Span::new().days(day)).unwrap();
        let chance = if matches!(day % 7, 0 | 6) { 0.2 } else { 0.1 };
        for slot in 0..120 {
            if random.f64() < chance {
                lines.push((date.at(8 + slot / 12, slot % 12 * 5, 0, 0), 1.0));
            }
        }
    }
    lines
}

fn export(lines: &[(DateTime, f64)], time_format: &str) -> String {
    let rows = lines
        .iter()
        .map(|(at, quantity)| format!("47,0042,{},{quantity}\n", at.strftime(time_format)));
    format!("store_id,sku,sold_at,quantity\n{}", rows.collect::<String>())
}

fn clean(lines: &[(DateTime, f64)]) -> String {
    export(lines, "%Y-%m-%dT%H:%M:%S")
}

/// Standard output, or standard error if the command fails.
fn backtest(sales: &str, cases: Option<&str>, options: &[&str]) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("sales.csv"), sales).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_storelink-mcp"));
    command
        .current_dir(&folder)
        .args(["backtest", "sales.csv", "--timezone", "Europe/Prague"])
        .args(options);
    if let Some(cases) = cases {
        fs::write(folder.path().join("cases.csv"), cases).unwrap();
        command.args(["--cases", "cases.csv"]);
    }
    let output = command.output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    if !output.status.success() {
        assert_eq!(stdout, "");
        return Err(stderr);
    }
    assert_eq!(stderr, "", "the progress bar is for terminals");
    Ok(stdout)
}

fn predictions(sales: &str) -> String {
    backtest(sales, Some(CASES), &[]).unwrap()
}

#[test]
fn the_report_shows_the_forecast_beating_the_rule_on_a_weekly_pattern() {
    let report = backtest(&clean(&till_lines(70)), None, &[]).unwrap();
    let row = |label: &str| -> Vec<f64> {
        let cells = report.lines().find_map(|line| line.trim().strip_prefix(label)).unwrap();
        cells.split_whitespace().map(|cell| cell.trim_end_matches('%').parse().unwrap()).collect()
    };
    assert!(report.contains("28 days before it: 78\n") && report.contains("simulated"), "{report}");
    assert!(row("Next 3 days")[1] < 0.6 * row("Next 3 days")[0], "{report}");
    assert!(row("Warnings that came true")[1] > row("Warnings that came true")[0], "{report}");
    assert!(row("Stock lasted")[1] >= 88.0, "{report}");
}

#[test]
fn every_case_is_answered_in_order_and_alike_wherever_it_stands() {
    let output = predictions(&clean(&till_lines(45)));
    let lines: Vec<_> = output.lines().collect();
    assert_eq!(
        lines[0],
        "store_id,sku,local_time,mean_close,mean_48h,mean_72h,p_0,p_1,p_2,p_3,p_4,p_5,s_48h,s_72h"
    );
    assert_eq!((lines.len(), lines[1]), (4, lines[3]));
    let figures = lines[2].strip_prefix("47,0042,2026-04-07T07:00:00,").unwrap();
    let figures: Vec<f64> = figures.split(',').map(|cell| cell.parse().unwrap()).collect();
    assert!((9.0..16.0).contains(&figures[0]) && figures[10] > figures[2], "{output}");
    assert!(figures[3..9].is_sorted_by(|a, b| a > b), "{output}");
}

#[test]
fn sales_from_the_moment_of_a_case_onwards_do_not_change_its_prediction() {
    let moment = date(2026, 4, 8).at(11, 0, 0, 0);
    let mut lines = till_lines(45);
    let original = predictions(&clean(&lines));
    lines.retain(|(at, _)| *at < moment);
    assert_eq!(predictions(&clean(&lines)), original);
    lines.extend([(moment, 500.5), (date(2026, 4, 9).at(9, 0, 0, 0), -900.0)]);
    assert_eq!(predictions(&clean(&lines)), original);
    lines.push((date(2026, 4, 8).at(10, 59, 59, 0), 5.0));
    assert_ne!(predictions(&clean(&lines)), original);
}

#[test]
fn an_export_from_a_spreadsheet_reads_like_a_clean_one() {
    let mut lines = till_lines(45);
    let expected = predictions(&clean(&lines));
    lines.reverse();
    let czech = export(&lines, "%-d.%-m.%Y %-H:%M").replace(',', ";").replace(";1\n", ";1,0\r\n");
    assert_eq!(
        predictions(&format!("\u{feff}Prodeje\n\n{}", czech.replace("sold_at", "Sold At"))),
        expected
    );
    for format in ["%d/%m/%Y %H:%M", "%-m/%-d/%Y %-I:%M %p"] {
        assert_eq!(predictions(&export(&lines, format)), expected, "{format}");
    }
}

#[test]
fn dates_that_read_two_ways_need_the_option() {
    let mut lines = till_lines(45);
    lines.retain(|(at, _)| at.day() <= 12);
    let sales = export(&lines, "%d/%m/%Y %H:%M");
    let error = backtest(&sales, Some(CASES), &[]).unwrap_err();
    assert!(
        error.contains("line 2: sold_at \"01/03/2026") && error.contains("--date-order"),
        "{error}"
    );
    assert_eq!(
        backtest(&sales, Some(CASES), &["--date-order", "day-first"]),
        Ok(predictions(&clean(&lines)))
    );
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let rows = |rows: &str| format!("sku,sold_at,quantity\n{rows}\n");
    for (sales, cases, cause) in [
        (rows("1,2026-03-01,2"), None, "line 2: sold_at \"2026-03-01\" is not a date with a time"),
        (rows("1,2026-03-01 10:00,"), None, "line 2: quantity is blank"),
        (rows("1,13/03/2026 10:00,1\n1,03/14/2026 10:00,1"), None, "line 3: sold_at"),
        (rows(""), None, "no sales"),
        ("sku,quantity\n1,2\n".to_owned(), None, "sold_at"),
        (clean(&till_lines(20)), None, "the file covers 20 days"),
        (rows("1,2026-03-01 10:00,1"), Some(CASES), "line 2: sku \"0042\" has no rows"),
    ] {
        let error = backtest(&sales, cases, &[]).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
