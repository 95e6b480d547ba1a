//! Ranks and counts a scan's shelves. It keeps only the lines that can still make a list.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use super::line::{Priority, ScanLine};
use crate::{
    domain::{
        catalog::{Store, store_label},
        ids::{Sku, StoreId},
        transfer::{self, suggest_transfers},
        warning::Flag,
    },
    service::ShelfCheck,
};

/// Up to this many stores are counted one by one.
const FEW_STORES: usize = 12;

/// What a scan found. In each list, the shelves that need an order come first.
#[derive(Debug, Clone)]
pub struct Findings {
    /// Shelves at risk, up to the limit.
    pub at_risk: Vec<ScanLine>,
    /// Shelves that are not at risk and have a suggestion above 0, once those at risk leave room.
    pub top_ups: Vec<ScanLine>,
    /// The shelf at risk that will be empty soonest, listed or not.
    pub most_urgent: Option<ScanLine>,
    /// Shelves at risk that the limit left out.
    pub omitted: usize,
    /// Shelves that need an order, listed or not.
    pub to_order: usize,
    /// Shelves with a suggestion above 0 that cannot be ordered as it stands, listed or not.
    pub blocked: usize,
    /// How many of the shelves that are in neither list have each flag.
    pub unlisted_flags: BTreeMap<Flag, usize>,
    /// By store if there are few, else by region. Most at risk first.
    pub summary: Vec<AreaCount>,
}

impl Findings {
    /// Both lists.
    pub fn lines(&self) -> impl Iterator<Item = &ScanLine> {
        self.at_risk.iter().chain(&self.top_ups)
    }

    /// Shelves at risk, listed or not.
    pub fn at_risk_count(&self) -> usize {
        self.at_risk.len() + self.omitted
    }

    /// Shelves that need an order, and are in neither list.
    pub fn to_order_omitted(&self) -> usize {
        self.to_order - self.lines().filter(|line| line.needs_an_order()).count()
    }
}

/// The shelves of one region or store.
#[derive(Debug, Clone, Default)]
pub struct AreaCount {
    /// The region or the store.
    pub name: String,
    /// Shelves checked there.
    pub checked: usize,
    /// Of those, how many are at risk.
    pub at_risk: usize,
}

/// What a scan has found so far.
#[derive(Default)]
pub struct Ranking {
    limit: usize,
    at_risk: Vec<ScanLine>,
    top_ups: Vec<ScanLine>,
    most_urgent: Option<ScanLine>,
    to_order: usize,
    blocked: usize,
    flags: BTreeMap<Flag, usize>,
    donors: HashMap<Sku, Vec<transfer::Shelf>>,
    stores: BTreeMap<StoreId, (Arc<Store>, AreaCount)>,
}

impl Ranking {
    /// For lists of at most `limit` lines.
    pub fn new(limit: usize) -> Self {
        Self { limit, ..Self::default() }
    }

    /// Counts a shelf, and keeps it if it may be listed.
    pub fn add(&mut self, stock: ShelfCheck) {
        let store = Arc::clone(&stock.facts.store);
        let line = ScanLine::new(stock);
        let (_, counts) =
            self.stores.entry(store.id.clone()).or_insert((store, AreaCount::default()));
        counts.checked += 1;
        counts.at_risk += usize::from(line.at_risk);
        self.to_order += usize::from(line.needs_an_order());
        self.blocked += usize::from(line.flags.contains(&Flag::OrderBlocked));
        for flag in &line.flags {
            *self.flags.entry(*flag).or_default() += 1;
        }
        if line.transfer_position.can_spare > 0 {
            let donors = self.donors.entry(line.shelf.sku.clone()).or_default();
            donors.push(line.transfer_position.clone());
        }
        let outdoes = |other: &ScanLine| line.by_urgency(other).is_lt();
        if line.at_risk && self.most_urgent.as_ref().is_none_or(outdoes) {
            self.most_urgent = Some(line.clone());
        }

        let list = match (line.at_risk, line.suggested_quantity) {
            (true, _) => &mut self.at_risk,
            (false, Some(1..)) => &mut self.top_ups,
            (false, _) => return,
        };
        list.push(line);
        if list.len() >= 2 * self.limit {
            keep_first(list, self.limit);
        }
    }

    /// Until this holds, [`Self::finish`] leaves out no shelf that belongs in a list.
    pub fn is_full(&self) -> bool {
        self.at_risk.len() + self.top_ups.len() >= self.limit
    }

    /// The lists and the counts.
    pub fn finish(mut self) -> Findings {
        keep_first(&mut self.at_risk, self.limit);
        // Top-ups wait for the orders that are more urgent, but not for lines that no order may
        // ever clear.
        let urgent = self.at_risk.iter().filter(|line| line.priority() == Priority::Order).count();
        keep_first(&mut self.top_ups, self.limit - urgent);
        self.add_transfers();

        let summary = self.summary();
        let mut unlisted_flags = self.flags;
        for flag in self.at_risk.iter().chain(&self.top_ups).flat_map(|line| &line.flags) {
            unlisted_flags.entry(*flag).and_modify(|count| *count -= 1);
        }
        unlisted_flags.retain(|_, count| *count > 0);
        Findings {
            omitted: summary.iter().map(|area| area.at_risk).sum::<usize>() - self.at_risk.len(),
            at_risk: self.at_risk,
            top_ups: self.top_ups,
            most_urgent: self.most_urgent,
            to_order: self.to_order,
            blocked: self.blocked,
            unlisted_flags,
            summary,
        }
    }

    /// Gives each listed shelf at risk a transfer, where a store in its city can spare the units.
    fn add_transfers(&mut self) {
        let skus = BTreeSet::from_iter(self.at_risk.iter().map(|line| line.shelf.sku.clone()));
        for sku in skus {
            let mut donors = self.donors.remove(&sku).unwrap_or_default();
            donors.sort_by(|one, other| one.store_id.cmp(&other.store_id));
            let mut needy =
                Vec::from_iter(self.at_risk.iter_mut().filter(|line| line.shelf.sku == sku));
            // An order does not save a shelf that empties before it comes, so urgency alone counts
            // here.
            needy.sort_by(|one, other| one.by_urgency(other));
            let positions = needy.iter().map(|line| line.transfer_position.clone()).chain(donors);
            for transfer in suggest_transfers(&Vec::from_iter(positions)) {
                if let Some(line) = needy.iter_mut().find(|line| line.shelf.store_id == transfer.to)
                {
                    line.transfer_from_name =
                        self.stores.get(&transfer.from).and_then(|(store, _)| store.name.clone());
                    line.transfer = Some(transfer);
                }
            }
        }
    }

    fn summary(&self) -> Vec<AreaCount> {
        let mut areas = BTreeMap::<String, AreaCount>::new();
        for (store, counts) in self.stores.values() {
            let name = match self.stores.len() {
                ..=FEW_STORES => store_label(&store.id, store.name.as_deref()),
                _ => store.region.clone().unwrap_or_else(|| "No region".into()),
            };
            let area =
                areas.entry(name.clone()).or_insert(AreaCount { name, ..AreaCount::default() });
            area.checked += counts.checked;
            area.at_risk += counts.at_risk;
        }
        let mut areas = Vec::from_iter(areas.into_values());
        areas.sort_by_key(|area| std::cmp::Reverse(area.at_risk));
        areas
    }
}

fn keep_first(lines: &mut Vec<ScanLine>, count: usize) {
    lines.sort_by(|one, other| {
        one.priority().cmp(&other.priority()).then_with(|| one.by_urgency(other))
    });
    lines.truncate(count);
}
