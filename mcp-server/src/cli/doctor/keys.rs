//! Tries every store's key, and reads StoreLink's clock from the replies.

use std::collections::BTreeMap;

use futures::{StreamExt, stream};
use jiff::{SignedDuration, Timestamp};

use super::{
    probe::{Probe, describe_error},
    report::{Check, Report, Status},
};
use crate::{
    cli::screen::progress_bar,
    domain::{
        error::{Code, Error},
        ids::StoreId,
        text::counted,
    },
    storelink::Route,
};

const SKEW_TO_NOTE: SignedDuration = SignedDuration::from_secs(30);
/// Past this, "the last 24 hours" is a noticeably different day.
const SKEW_AT_FAULT: SignedDuration = SignedDuration::from_mins(5);

/// Returns the stores whose keys work.
pub async fn check(report: &mut Report, probe: &Probe) -> Vec<StoreId> {
    let stores = probe.storelink.keyed_stores().await;
    let progress = progress_bar("Trying each store's key", stores.len());
    let now = || probe.storelink.settings().clock.now();
    let tries = stream::iter(&stores).map(async |store| {
        let before = now();
        let reply = probe.get(Route::Store(store)).await;
        progress.inc(1);
        // The header was written at some moment while we waited, so only a time outside that is
        // skew.
        let skew = |theirs: Timestamp| theirs.duration_since(theirs.max(before).min(now()));
        (store, reply.map(|reply| reply.server_time().map(skew)))
    });
    let tries: Vec<_> = tries.buffered(probe.storelink.settings().max_concurrency).collect().await;
    progress.finish_and_clear();

    let mut working = Vec::new();
    let mut skews = Vec::new();
    let mut failures = BTreeMap::<Code, (Error, Vec<&str>)>::new();
    for (store, outcome) in tries {
        match outcome {
            Ok(skew) => {
                working.push(store.clone());
                skews.extend(skew);
            }
            Err(error) => {
                failures.entry(error.code()).or_insert((error, Vec::new())).1.push(store.as_str())
            }
        }
    }
    let mut check = match stores.len() {
        0 => Check::new("keys", Status::Fault, "The keys file holds no keys."),
        all => Check::new(
            "keys",
            Status::Ok,
            format!("{} of {} accepted.", working.len(), counted(all, "key")),
        ),
    };
    for (code, (first, failed)) in failures {
        let which = match failed.as_slice() {
            [only] => format!("store {only}"),
            _ if failed.len() == stores.len() => "every store".into(),
            _ => format!("stores {}", failed.join(", ")),
        };
        check.found(Status::Fault, format!("{code} at {which}. {}", describe_error(&first)));
    }
    report.add(check);
    report.add(clock(skews.into_iter().max_by_key(|skew| skew.abs())));
    working
}

fn clock(skew: Option<SignedDuration>) -> Check {
    let Some(skew) = skew else {
        return Check::new(
            "clock",
            Status::Unchecked,
            "No reply from StoreLink had a Date header.",
        );
    };
    if skew.abs() < SKEW_TO_NOTE {
        let finding = format!("StoreLink's clock is within {SKEW_TO_NOTE:#} of this machine's.");
        return Check::new("clock", Status::Ok, finding);
    }
    let status = if skew.abs() < SKEW_AT_FAULT { Status::Note } else { Status::Fault };
    let side = if skew.is_positive() { "ahead of" } else { "behind" };
    let by = SignedDuration::from_secs(skew.as_secs().abs());
    let finding = format!(
        "StoreLink's clock is {by:#} {side} this machine's, which shifts the 24 hours of sales."
    );
    Check::new("clock", status, finding)
}
