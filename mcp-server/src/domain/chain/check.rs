//! Checks a stream of rows against their links, in memory that does not grow with the stream.

use std::collections::BTreeMap;

use super::link::{Head, Link, MAX_CHAINS, STEP_LINK, StoredStep, Tip};

/// Faults are kept for this many steps, the lowest numbered.
const MAX_FAULTS: usize = 20;

/// What is wrong at a step.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// It, or the outcome added to it, is not what its link was made from.
    Edited,
    /// Its link is there, and it is not.
    Removed,
    /// It is among the sealed steps and was not sealed, or in a chain that no gateway writes.
    Inserted,
    /// What it said is now under the number `to`.
    Moved { to: i64 },
    /// The link after its own, that of step `next`, does not follow from it. `missing` links are
    /// gone.
    BreakAfter { next: i64, missing: u64 },
    /// Its link is the first of a chain, and does not follow from the start.
    BreakBefore { missing: u64 },
    /// A head names a link of this step that the ledger does not have.
    NotAsHeadSays,
}

/// Where a chain ends, and how much of it the given heads vouch for.
#[derive(Debug, Clone)]
pub struct ChainEnd {
    pub head: Head,
    /// How many of its last links come after every head that was given.
    pub unvouched: u64,
}

/// What a check found.
#[derive(Debug, Clone, Default)]
pub struct Verdict {
    /// By step, lowest first.
    pub faults: Vec<(i64, Fault)>,
    /// Whether steps after those have faults too.
    pub more_faults: bool,
    /// Steps that have a link.
    pub chained: u64,
    /// Those of `chained` that are from before the chain.
    pub sealed: u64,
    /// Later steps that have no link.
    pub outside: u64,
    /// The lowest number of those.
    pub first_outside: Option<i64>,
    /// Heads that were given.
    pub heads: u64,
    pub chains: Vec<ChainEnd>,
}

struct Finding {
    fault: Fault,
    /// The digest that the step's own link has, and that of the row now under its number.
    expected: Option<String>,
    found: Option<String>,
}

/// Takes heads, then every link in order of chain and position, then the steps that have no link.
pub struct Check {
    last_old_step: i64,
    sealed_through: i64,
    previous: Option<Head>,
    ends: BTreeMap<i64, Head>,
    vouched: BTreeMap<i64, i64>,
    findings: BTreeMap<i64, Finding>,
    verdict: Verdict,
}

impl Check {
    /// The steps up to `last_old_step` are from before the chain. Sealing has got to
    /// `sealed_through`.
    pub fn new(last_old_step: i64, sealed_through: i64) -> Self {
        Self {
            last_old_step,
            sealed_through,
            previous: None,
            ends: BTreeMap::new(),
            vouched: BTreeMap::new(),
            findings: BTreeMap::new(),
            verdict: Verdict::default(),
        }
    }

    /// A head from outside the database, with `stored` links among which its own must be.
    pub fn head(&mut self, head: &Head, stored: &[Head]) {
        self.verdict.heads += 1;
        if stored.contains(head) && head.chain <= MAX_CHAINS {
            let vouched = self.vouched.entry(head.chain).or_default();
            *vouched = head.position.max(*vouched);
        } else {
            self.note(head.step, Fault::NotAsHeadSays);
        }
    }

    /// The next link, with the row that has its step's number.
    pub fn link(&mut self, link: &Link, step: Option<&StoredStep>) {
        let head = &link.head;
        if !(1..=MAX_CHAINS).contains(&head.chain) {
            return self.note(head.step, Fault::Inserted);
        }
        let is_own = link.kind == STEP_LINK;
        self.verdict.chained += u64::from(is_own);
        self.verdict.sealed += u64::from(is_own && head.step <= self.last_old_step);

        // A step's own link adds nothing to it, so text put there cannot stand in for the step's.
        let outcome = link.outcome.as_deref().filter(|_| !is_own);
        let text = link.text.as_deref().filter(|_| !is_own);
        let found = step.map(|step| step.digest(outcome, text));
        if found.as_ref() != Some(&link.digest) {
            let fault = if step.is_some() { Fault::Edited } else { Fault::Removed };
            if is_own {
                self.keep(head.step, Finding { fault, expected: Some(link.digest.clone()), found });
            } else {
                self.note(head.step, fault);
            }
        }
        // Only a send leaves a step open to an outcome. On any other, one would be a rewrite.
        let awaited_one =
            |step: &StoredStep| step.number > self.last_old_step && step.awaits_outcome();
        if !is_own && step.is_some_and(|step| !awaited_one(step)) {
            self.note(head.step, Fault::Edited);
        }
        self.follow(link);
    }

    /// A step that has no link of its own.
    pub fn unlinked(&mut self, step: &StoredStep) {
        let digest = step.digest(None, None);
        self.recognise(&digest, step.number);
        if step.number <= self.sealed_through {
            self.note(step.number, Fault::Inserted);
        } else {
            self.verdict.outside += 1;
            self.verdict.first_outside.get_or_insert(step.number);
        }
    }

    /// Call it after the last row.
    pub fn finish(mut self) -> Verdict {
        let found = |(step, finding): (&i64, &Finding)| Some((*step, finding.found.clone()?));
        for (step, digest) in Vec::from_iter(self.findings.iter().filter_map(found)) {
            self.recognise(&digest, step);
        }
        self.ends.extend(self.previous.map(|head| (head.chain, head)));
        let end = |head: Head| {
            let vouched = self.vouched.get(&head.chain).copied().unwrap_or_default();
            let unvouched = head.position.saturating_sub(vouched).try_into().unwrap_or_default();
            ChainEnd { head, unvouched }
        };
        Verdict {
            faults: self.findings.iter().map(|(step, finding)| (*step, finding.fault)).collect(),
            chains: self.ends.into_values().map(end).collect(),
            ..self.verdict
        }
    }

    /// Each link is held to the stored one before it, so that one fault does not condemn all after
    /// it.
    fn follow(&mut self, link: &Link) {
        let head = &link.head;
        if let Some(end) = self.previous.take_if(|previous| previous.chain != head.chain) {
            self.ends.insert(end.chain, end);
        }
        let previous = self.previous.replace(head.clone());
        let previous_step = previous.as_ref().map(|previous| previous.step);
        let mut tip = match previous {
            Some(Head { chain, position, hash, .. }) => Tip { chain, position, hash },
            None => Tip::start(head.chain, self.last_old_step),
        };
        let expected = tip.link(&link.kind, head.step, link.digest.clone()).head;
        if expected == *head {
            return;
        }
        let missing = head.position.saturating_sub(expected.position).try_into().unwrap_or(0);
        match previous_step {
            Some(step) => self.note(step, Fault::BreakAfter { next: head.step, missing }),
            None => self.note(head.step, Fault::BreakBefore { missing }),
        }
    }

    /// A row at `number` that says what another step should say is that step, moved.
    fn recognise(&mut self, digest: &str, number: i64) {
        for finding in self.findings.values_mut() {
            if finding.expected.as_deref() == Some(digest) {
                finding.fault = Fault::Moved { to: number };
            }
        }
    }

    /// Unless the step has a fault already.
    fn note(&mut self, step: i64, fault: Fault) {
        if !self.findings.contains_key(&step) {
            self.keep(step, Finding { fault, expected: None, found: None });
        }
    }

    fn keep(&mut self, step: i64, finding: Finding) {
        self.findings.insert(step, finding);
        if self.findings.len() > MAX_FAULTS {
            self.findings.pop_last();
            self.verdict.more_faults = true;
        }
    }
}
