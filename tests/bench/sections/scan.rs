//! Scans: one against the least time that the cap allows, and a large one against a small one.

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use storelink_mock::{BUTTER, Totals};

use crate::{
    client::Reply,
    report::{self, Target, median},
    rig::Rig,
    server::{Server, Setup},
};

const CAP: f64 = 32.0;

pub async fn against_the_floor(rig: &Rig) -> Result<()> {
    const STORELINK_MS: u64 = 50;
    let mut runs = [("new process", Vec::new()), ("warm", Vec::new())];
    for _ in 0..rig.size(7, 1) {
        let gateway = Setup::gateway(rig)?.with("STORELINK_MAX_CONCURRENCY", CAP).stdio().await?;
        for (_, scans) in &mut runs {
            scans
                .extend(rig.tally.count(
                    scan(rig, &gateway, json!({"skus": [BUTTER]}), 180, STORELINK_MS).await,
                ));
        }
    }
    for (name, scans) in &runs {
        let requests = median_of(scans, |scan| scan.storelink.requests as f64);
        let floor =
            (requests / CAP * STORELINK_MS as f64, &*format!("floor for {requests} requests"));
        let measure = format!("180-store scan, StoreLink at {STORELINK_MS} ms, {name}");
        report::ratio(
            &measure,
            "ms",
            median_of(scans, |scan| scan.millis),
            floor,
            Target::AtMost(1.15),
        );
    }
    let all = || runs.iter().flat_map(|(_, scans)| scans);
    let in_flight = most(all().map(|scan| scan.storelink.peak_in_flight as f64));
    report::limit("180-store scan: most in flight at StoreLink", "requests", in_flight, CAP);
    let bytes = most(all().map(|scan| scan.bytes as f64));
    report::limit(
        "180-store scan: the whole answer, text and structured",
        "bytes",
        bytes,
        12_000.0,
    );
    Ok(())
}

pub async fn ten_times_as_large(rig: &Rig) -> Result<()> {
    const STORELINK_MS: u64 = 5;
    // A call is cut short, so that the large scan has cursors to follow.
    let (stores, call_ms) = rig.size((180, 3000), (18, 600));
    let store_ids = Vec::from_iter((1..=stores).map(|store: usize| store.to_string()));
    let mut runs = [("Eggs", 10 * stores, Vec::new()), ("Baby Food", 100 * stores, Vec::new())];
    for _ in 0..rig.size(3, 1) {
        for (category, positions, scans) in &mut runs {
            let gateway =
                Setup::gateway(rig)?.with("STORELINK_SCAN_TIMEOUT_MS", call_ms).stdio().await?;
            let arguments = json!({"category": category, "store_ids": store_ids});
            scans.extend(
                rig.tally.count(scan(rig, &gateway, arguments, *positions, STORELINK_MS).await),
            );
        }
    }
    let [(_, few, small), (_, many, large)] = &runs;
    let calls = median_of(large, |scan| scan.calls as f64);
    let measure =
        format!("Scan of {many} positions in {calls} calls, StoreLink at {STORELINK_MS} ms");
    let against = (median_of(small, |scan| scan.millis), &*format!("{few} positions"));
    report::ratio(
        &measure,
        "ms",
        median_of(large, |scan| scan.millis),
        against,
        Target::AtMost(11.0),
    );
    let peak = most(large.iter().map(|scan| scan.peak_mib));
    report::limit(&format!("Scan of {many} positions: peak memory"), "MiB", peak, 256.0);
    Ok(())
}

#[derive(Default)]
struct Scan {
    millis: f64,
    calls: usize,
    bytes: usize,
    peak_mib: f64,
    storelink: Totals,
}

#[derive(Deserialize)]
struct Page {
    at_risk: Vec<Line>,
    checked: usize,
    not_checked: Vec<Gap>,
    next_cursor: Option<String>,
}

#[derive(Deserialize)]
struct Line {
    store_id: String,
    sku: String,
    on_hand: f64,
    chance_empty_today: Option<f64>,
}

#[derive(Deserialize)]
struct Gap {
    code: String,
    message: String,
    positions: usize,
}

/// Follows the cursors to the end. Each position must be checked or not carried, and each line's
/// stock right.
async fn scan(
    rig: &Rig,
    gateway: &Server<'_>,
    mut arguments: Value,
    positions: usize,
    latency: u64,
) -> Result<Scan> {
    rig.storelink_takes(latency);
    let mut scan = Scan::default();
    let mut lines = Vec::new();
    let mut covered = 0;
    loop {
        let Reply::<Page> { value: page, millis, bytes } =
            gateway.client.call("find_stockout_risks", &arguments.to_string()).await?;
        scan.millis += millis;
        scan.calls += 1;
        scan.bytes += bytes;
        covered += page.checked;
        for gap in page.not_checked {
            ensure!(
                gap.code == "not_carried",
                "{} positions were not checked: {}",
                gap.positions,
                gap.message
            );
            covered += gap.positions;
        }
        lines.extend(page.at_risk);
        let Some(cursor) = page.next_cursor else { break };
        arguments["cursor"] = cursor.into();
    }
    scan.storelink = rig.mock.totals();
    scan.peak_mib = gateway.peak_mib()?;

    ensure!(covered == positions, "the scan covered {covered} of {positions} positions");
    ensure!(
        lines.iter().any(|line| line.chance_empty_today.is_some()),
        "the scan has no line with a forecast"
    );
    rig.storelink_takes(0);
    for Line { store_id, sku, on_hand, .. } in lines {
        let right = rig.direct.on_hand(&store_id, &sku).await?;
        ensure!(
            right == Some(on_hand),
            "the scan gave {on_hand} of {sku} at store {store_id}, not {right:?}"
        );
    }
    Ok(scan)
}

fn median_of(scans: &[Scan], figure: fn(&Scan) -> f64) -> f64 {
    median(&Vec::from_iter(scans.iter().map(figure)))
}

fn most(figures: impl Iterator<Item = f64>) -> f64 {
    figures.fold(f64::NAN, f64::max)
}
