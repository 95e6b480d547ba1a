//! Holds the ledger, and all that agents and buyers were told, against what StoreLink really has.

mod causes;
mod checks;
mod counts;
mod evidence;

use std::fmt;

use checks::CHECKS;
use counts::Count;
use evidence::{Bookmark, Evidence};

use super::diary::{Events, Line};
use crate::support::World;

const EXAMPLES_OF_A_BREACH: usize = 3;

/// The run so far.
#[derive(Default)]
pub struct Verdict {
    database_fails: bool,
    bookmark: Bookmark,
    totals: Vec<Count>,
    faults: Vec<Count>,
    /// By the check that found them.
    breaches: Vec<(&'static str, Vec<String>)>,
}

impl Verdict {
    /// If `database_fails`, crashes and freezes are among the faults that the run must meet.
    pub fn new(database_fails: bool) -> Self {
        Self { database_fails, ..Self::default() }
    }

    /// Checks and counts a round that has ended.
    pub async fn judge_round(
        &mut self,
        world: &World,
        asked: impl Iterator<Item = &Line>,
        events: Events,
    ) {
        let asked = asked.cloned().collect();
        let evidence = Evidence::gather(world, &mut self.bookmark, asked, events).await;
        let found = CHECKS.iter().map(|(name, check)| (*name, check(&evidence)));
        self.breaches.extend(found.filter(|(_, breaches)| !breaches.is_empty()));
        let mut faults = counts::faults(&evidence);
        if self.database_fails {
            faults.extend(counts::database_faults(&evidence));
        }
        self.faults = add(faults, &self.faults);
        self.totals = add(counts::totals(&evidence), &self.totals);
    }

    /// Whether every check has held.
    pub fn is_clean(&self) -> bool {
        self.breaches.is_empty()
    }

    /// Whether each kind of fault and race has happened at least once.
    pub fn met_every_fault(&self) -> bool {
        self.faults.iter().all(|(_, count)| *count > 0)
    }
}

fn add(mut round: Vec<Count>, earlier: &[Count]) -> Vec<Count> {
    round.iter_mut().zip(earlier).for_each(|((_, count), (_, before))| *count += before);
    round
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (what, count) in self.totals.iter().chain(&self.faults) {
            writeln!(f, "{count:>7}  {what}")?;
        }
        for (check, breaches) in &self.breaches {
            writeln!(f, "{:>7}  BREACH: {check}", breaches.len())?;
            for breach in breaches.iter().take(EXAMPLES_OF_A_BREACH) {
                writeln!(f, "         {breach}")?;
            }
        }
        if self.is_clean() { writeln!(f, "{:>7}  breaches", 0) } else { Ok(()) }
    }
}
