//! What happened in a round, in numbers.

use super::{
    causes::{Cause, cause},
    evidence::{Entry, Evidence},
};
use crate::faults::diary::{Decision, Ending, OutageKind};

/// A row of the report.
pub type Count = (&'static str, usize);

/// Where the orders ended up, and what is too rare for a short run to wait for.
pub fn totals(evidence: &Evidence) -> Vec<Count> {
    let in_state = |state| entries(evidence, |entry| entry.state == state);
    let unconfirmed = |is_real| {
        entries(evidence, |entry| entry.is_unconfirmed() && entry.real_id.is_some() == is_real)
    };
    let held_again = |entry: &Entry| {
        entry.sendings().iter().any(|sending| sending.outcome == Some("pending_approval"))
    };
    vec![
        ("orders asked for", evidence.asked.len()),
        ("orders in StoreLink", evidence.real.len()),
        ("placed, in the ledger", in_state("open")),
        ("still unconfirmed, and in StoreLink", unconfirmed(true)),
        ("still unconfirmed, and not in StoreLink", unconfirmed(false)),
        ("declined", in_state("declined")),
        ("still held", in_state("pending_approval")),
        ("approved, not sent, and held again", entries(evidence, held_again)),
    ]
}

/// The faults and races that every run must meet.
pub fn faults(evidence: &Evidence) -> Vec<Count> {
    let replies = |status| {
        let all = evidence.entries.iter().flat_map(|entry| &entry.replies);
        all.filter(|reply| **reply == Some(status)).count()
    };
    let shelves = evidence.shelves();
    let after_a_decline = shelves.iter().filter(|shelf| {
        let [first, second] = shelf.as_slice() else { return false };
        first.state == "declined" && first.history.last().unwrap().at < second.history[0].at
    });
    let approvals = evidence.count_commands(|decision, ending| {
        matches!((decision, ending), (Decision::Approve { .. }, Ending::Done))
    });
    let refused_for_a_rival = evidence.count_commands(|decision, ending| {
        matches!(decision, Decision::Approve { .. })
            && matches!(ending, Ending::Refused { naming } if !naming.is_empty())
    });
    let on_top = evidence.count_commands(|decision, ending| {
        matches!(decision, Decision::Approve { on_top_of } if !on_top_of.is_empty())
            && *ending == Ending::Done
    });
    let resolved = evidence.count_commands(|decision, ending| {
        matches!(decision, Decision::ResolvePlaced { .. } | Decision::ResolveNotPlaced)
            && *ending == Ending::Done
    });
    let duplicates = evidence.answers().filter(|(_, heard)| heard.duplicate);
    vec![
        ("repeats answered as duplicates", duplicates.count()),
        ("shelves with rival quantities", shelves.iter().filter(|it| it.len() > 1).count()),
        ("another quantity after a decline", after_a_decline.count()),
        ("approvals", approvals),
        ("approvals refused, as a rival had gone out", refused_for_a_rival),
        ("approvals on top of a rival", on_top),
        ("resolved", resolved),
        ("commands killed", evidence.count_commands(|_, ending| *ending == Ending::Killed)),
        ("gateways killed", evidence.gateway_kills),
        ("answered 429", replies(429)),
        ("answered 401 in a key rotation", replies(401)),
        ("failed, and asked for again", entries(evidence, |entry| entry.state == "failed")),
        (
            "placed, and killed before recording it",
            entries(evidence, |entry| {
                entry.real_id.is_some() && cause(evidence, entry) == Some(Cause::GatewayKilled)
            }),
        ),
        ("unconfirmed: its gateway was killed", caused(evidence, Cause::GatewayKilled)),
        ("unconfirmed: its approval was killed", caused(evidence, Cause::CommandKilled)),
        ("unconfirmed: dropped before placing", caused(evidence, Cause::DroppedBeforePlacing)),
        ("unconfirmed: placed, then dropped", caused(evidence, Cause::DroppedAfterPlacing)),
        ("unconfirmed: placed, and the reply late", caused(evidence, Cause::LateReply)),
        ("unconfirmed: placed, and the reply unreadable", caused(evidence, Cause::UnreadableReply)),
        ("unconfirmed: placed, and answered 502", caused(evidence, Cause::Answered502)),
        ("unconfirmed: answered 500", caused(evidence, Cause::Answered500)),
    ]
}

/// Those that a run must also meet if its database is made to fail.
pub fn database_faults(evidence: &Evidence) -> Vec<Count> {
    let outages = |kind| evidence.outages.iter().filter(|outage| outage.kind == kind).count();
    vec![
        ("unconfirmed: its sender lost the database", caused(evidence, Cause::DatabaseLost)),
        ("database crashes", outages(OutageKind::Crash)),
        ("database freezes", outages(OutageKind::Freeze)),
    ]
}

fn entries(evidence: &Evidence, wanted: impl Fn(&Entry) -> bool) -> usize {
    evidence.entries.iter().filter(|entry| wanted(entry)).count()
}

fn caused(evidence: &Evidence, wanted: Cause) -> usize {
    entries(evidence, |entry| cause(evidence, entry) == Some(wanted))
}
