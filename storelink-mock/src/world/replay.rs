//! Real till data, moved to the present.

use std::{collections::BTreeMap, fs::File, io::Read, path::Path};

use anyhow::{Context, Result, bail, ensure};
use csv::StringRecord;
use jiff::{SignedDuration, Timestamp, civil::DateTime, tz::TimeZone};
use serde_json::json;

use super::{DAY, World, seeded_rng};

const WEEK: i64 = 7 * DAY;
const COLUMNS: [&str; 4] = ["store_id", "sku", "sold_at", "quantity"];
/// The header may have this many rows above it.
const TITLE_ROWS: usize = 20;

type Sales = BTreeMap<(String, String), Vec<(Timestamp, f64)>>;

/// Adds the file's positions to the world, and returns the shift in weeks.
pub fn load(
    world: &mut World,
    path: &Path,
    zone_name: Option<&str>,
    now: Timestamp,
) -> Result<i64> {
    let zone = zone_name.map(TimeZone::get).transpose()?;
    let mut text = String::new();
    encoding_rs_io::DecodeReaderBytes::new(File::open(path)?)
        .read_to_string(&mut text)
        .context("cannot read it as text; save it as CSV in UTF-8")?;
    let sales = parse(&text, zone.as_ref())?;

    let seconds = || sales.values().flatten().map(|(at, _)| at.as_second());
    let (first, last) =
        seconds().min().zip(seconds().max()).context("there are no sales below the header")?;
    let weeks = shift_weeks(first, last, now.as_second());
    let shift = SignedDuration::from_secs(weeks * WEEK);
    let days = ((last - first) / DAY + 1) as f64;

    for ((store_id, sku), mut rows) in sales {
        if world.store(&store_id).is_none() {
            world.set_store(&store_id, json!({"name": title(&store_id)}));
            world.replayed_stores.insert(store_id.clone());
        }
        if let Some(zone) = zone_name {
            world.set_store(&store_id, json!({"timezone": zone}));
        }
        if world.sku(&sku).is_none() {
            world.set_sku(&sku, json!({"name": title(&sku), "category": "Replayed"}));
            world.replayed_skus.insert(sku.clone());
        }
        for (at, _) in &mut rows {
            *at = at.checked_add(shift).context("the sales span too many years")?;
        }
        let per_day = rows.iter().map(|(_, quantity)| quantity).sum::<f64>() / days;
        let days_of_cover = 0.3 + 3.0 * seeded_rng(world.seed, &["cover", &store_id, &sku]).f64();
        let position = world.position_mut(&store_id, &sku);
        position.on_hand = Some(((per_day * days_of_cover).ceil() as u64).into());
        position.replace_sales(rows);
    }
    Ok(weeks)
}

/// The least shift that leaves a day of sales still to come or, if that costs the 28 days of
/// history, the least that covers the present.
fn shift_weeks(first: i64, last: i64, now: i64) -> i64 {
    let reaching = |second: i64| (second - last + WEEK - 1).div_euclid(WEEK);
    let roomy = reaching(now + DAY);
    if first + roomy * WEEK <= now - 28 * DAY { roomy } else { reaching(now) }
}

fn parse(text: &str, zone: Option<&TimeZone>) -> Result<Sales> {
    for separator in *b",;\t|" {
        let mut reader = csv::ReaderBuilder::new();
        reader.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
        let mut rows = reader.from_reader(text.as_bytes()).into_records();
        let header = rows
            .by_ref()
            .take(TITLE_ROWS + 1)
            .flatten()
            .find_map(|row| Some((columns(&row)?, row.len())));
        let Some((columns, width)) = header else { continue };

        let mut sales = Sales::new();
        for row in rows {
            let row = row?;
            if row.iter().all(str::is_empty) {
                continue;
            }
            let at_line = || format!("line {}", line(text, &row));
            ensure!(
                row.iter().skip(width).all(str::is_empty),
                "{}: more cells than the header has",
                at_line()
            );
            let cells = columns.map(|column| row.get(column).unwrap_or_default());
            let (position, sale) = sale(cells, separator, zone).with_context(at_line)?;
            sales.entry(position).or_default().push(sale);
        }
        return Ok(sales);
    }
    bail!("found no header with the columns {}", COLUMNS.join(", "))
}

/// The reader's own count points at the blank lines before a row, not at the row.
fn line(text: &str, row: &StringRecord) -> usize {
    let start = row.position().map_or(0, |position| position.byte() as usize);
    let rest = text.get(start..).unwrap_or_default().trim_start_matches(['\r', '\n']);
    text.get(..text.len() - rest.len()).unwrap_or_default().lines().count() + 1
}

/// Where each needed column is, if this row is the header.
fn columns(row: &StringRecord) -> Option<[usize; 4]> {
    let letters = |name: &str| name.to_lowercase().replace([' ', '_', '-'], "");
    let [store, sku, time, quantity] =
        COLUMNS.map(|name| row.iter().position(|cell| letters(cell) == letters(name)));
    Some([store?, sku?, time?, quantity?])
}

fn sale(
    cells: [&str; 4],
    separator: u8,
    zone: Option<&TimeZone>,
) -> Result<((String, String), (Timestamp, f64))> {
    for (cell, name) in cells.iter().zip(COLUMNS) {
        ensure!(!cell.is_empty(), "{name} is empty");
    }
    let [store_id, sku, sold_at, quantity] = cells;
    let at = match (sold_at.parse::<Timestamp>(), sold_at.parse::<DateTime>(), zone) {
        (Ok(at), ..) => at,
        (_, Ok(local), Some(zone)) if sold_at.contains(':') => zone.to_timestamp(local)?,
        (_, Ok(_), None) if sold_at.contains(':') => {
            bail!("sold_at {sold_at:?} has no UTC offset; add one, or give --timezone")
        }
        _ => bail!("sold_at {sold_at:?} is not a time like 2026-03-01T09:30:00+01:00"),
    };
    // Only semicolons show that a comma is the decimal mark, and not a thousands separator.
    let number = if separator == b';' { quantity.replace(',', ".") } else { quantity.to_owned() };
    let number = number.parse().ok().filter(|number: &f64| number.is_finite());
    let number =
        number.with_context(|| format!("quantity {quantity:?} is not a number like 2 or 0.75"))?;
    Ok(((store_id.to_owned(), sku.to_owned()), (at, number)))
}

/// `hot-chocolate` becomes `Hot chocolate`.
fn title(id: &str) -> String {
    let mut letters =
        id.chars().map(|letter| if matches!(letter, '-' | '_') { ' ' } else { letter });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
