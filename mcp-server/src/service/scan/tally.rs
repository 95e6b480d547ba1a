//! What a scan has found so far. It keeps only the lines that can still make the top of the list.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use crate::{
    domain::{
        catalog::{Shelf, Store, store_label},
        error::{Code, Error},
        forecast::{Forecast, Risk},
        ids::{Sku, StoreId},
        order::Figures,
        transfer::{self, Transfer, suggest_transfers},
        units::Units,
    },
    service::Stock,
};

/// From this chance of running out before a delivery, a shelf is at risk.
const LIKELY: f64 = 0.5;
/// Today there is no time to react, so a smaller chance counts.
const POSSIBLE: f64 = 0.2;
/// Up to this many stores are rolled up one by one.
const FEW_STORES: usize = 12;

/// A shelf at risk.
#[derive(Debug, Clone)]
pub struct Risky {
    pub shelf: Shelf,
    pub figures: Figures,
    pub risk: Risk,
    pub on_order: Option<Units>,
    /// In orders that wait for a buyer.
    pub held: Units,
    pub forecast: Forecast,
    pub suggested_quantity: Option<u32>,
    pub warnings: Vec<String>,
    /// Advice only: StoreLink has no route for it.
    pub transfer: Option<Transfer>,
    /// The name of the store that can spare the units.
    pub transfer_from_name: Option<String>,
    needs: transfer::Shelf,
    hours_left: f64,
}

/// Shelves that could not be checked, for one cause.
#[derive(Debug, Clone)]
pub struct Gap {
    /// The first of its kind.
    pub error: Error,
    pub stores: BTreeSet<StoreId>,
    pub positions: usize,
}

#[derive(Debug, Clone, Default)]
pub struct RollUp {
    /// A region, or a store.
    pub name: String,
    pub checked: usize,
    pub at_risk: usize,
}

#[derive(Default)]
pub struct Tally {
    pub limit: usize,
    pub gaps: BTreeMap<Code, Gap>,
    pub without_forecast: usize,
    pub without_ledger: usize,
    top: Vec<Risky>,
    donors: HashMap<Sku, Vec<transfer::Shelf>>,
    stores: BTreeMap<StoreId, (Arc<Store>, RollUp)>,
}

impl Tally {
    pub fn new(limit: usize) -> Self {
        Self { limit, ..Self::default() }
    }

    pub fn add(&mut self, Stock { facts, risk, outlook, warnings }: Stock) {
        let Forecast { chance_empty_today: today, chance_empty_before_delivery: later, .. } =
            outlook.forecast;
        let at_risk = risk == Risk::High
            || today.map_or(risk != Risk::Low, |chance| chance >= POSSIBLE)
            || later.is_some_and(|chance| chance >= LIKELY);
        let store = &facts.store;
        let (_, counts) =
            self.stores.entry(store.id.clone()).or_insert((Arc::clone(store), RollUp::default()));
        counts.checked += 1;
        counts.at_risk += usize::from(at_risk);
        self.without_forecast += usize::from(today.is_none());
        self.without_ledger += usize::from(facts.cover.is_none());

        let short = outlook.short_before_delivery;
        let can_spare = if at_risk { 0 } else { outlook.can_spare };
        let needs = transfer::Shelf {
            store_id: store.id.clone(),
            city: store.city.clone(),
            short,
            can_spare,
        };
        if !at_risk {
            if can_spare > 0 {
                self.donors.entry(facts.sku).or_default().push(needs);
            }
            return;
        }
        let Figures { on_hand, sold_last_24h, at } = facts.figures;
        let hours_left = match outlook.empty_at {
            _ if on_hand <= Units::ZERO => 0.0,
            Some(empty_at) => empty_at.duration_since(at).as_secs_f64() / 3600.0,
            None if today.is_none() => 24.0 * on_hand.to_f64() / sold_last_24h.to_f64(),
            None => f64::INFINITY,
        };
        self.top.push(Risky {
            shelf: facts.shelf(),
            figures: facts.figures,
            risk,
            held: facts.cover.as_ref().map_or(Units::ZERO, |cover| cover.held),
            on_order: facts.cover.map(|cover| cover.on_order),
            forecast: outlook.forecast,
            suggested_quantity: outlook.suggested_quantity,
            warnings,
            transfer: None,
            transfer_from_name: None,
            needs,
            hours_left,
        });
        if self.top.len() >= 2 * self.limit {
            self.rank();
        }
    }

    pub fn add_gap(&mut self, store: &StoreId, positions: usize, error: Error) {
        let gap = self.gaps.entry(error.code()).or_insert(Gap {
            error,
            stores: BTreeSet::new(),
            positions: 0,
        });
        gap.stores.insert(store.clone());
        gap.positions += positions;
    }

    /// The most urgent lines, each with a transfer where a store in its city can spare the units.
    pub fn ranked(&mut self) -> Vec<Risky> {
        self.rank();
        let mut top = std::mem::take(&mut self.top);
        for sku in BTreeSet::from_iter(top.iter().map(|line| line.shelf.sku.clone())) {
            let mut donors = self.donors.remove(&sku).unwrap_or_default();
            donors.sort_by(|one, other| one.store_id.cmp(&other.store_id));
            let needy =
                top.iter().filter(|line| line.shelf.sku == sku).map(|line| line.needs.clone());
            for transfer in suggest_transfers(&needy.chain(donors).collect::<Vec<_>>()) {
                let to =
                    |line: &&mut Risky| line.shelf.sku == sku && line.shelf.store_id == transfer.to;
                if let Some(line) = top.iter_mut().find(to) {
                    line.transfer_from_name =
                        self.stores.get(&transfer.from).and_then(|(store, _)| store.name.clone());
                    line.transfer = Some(transfer);
                }
            }
        }
        top
    }

    /// By store if there are few, else by region. Most at risk first.
    pub fn roll_up(&self) -> Vec<RollUp> {
        let mut groups = BTreeMap::<String, RollUp>::new();
        for (store, counts) in self.stores.values() {
            let name = match self.stores.len() {
                ..=FEW_STORES => store_label(&store.id, store.name.as_deref()),
                _ => store.region.clone().unwrap_or_else(|| "No region".into()),
            };
            let group = groups.entry(name.clone()).or_insert(RollUp { name, ..RollUp::default() });
            group.checked += counts.checked;
            group.at_risk += counts.at_risk;
        }
        let mut groups = Vec::from_iter(groups.into_values());
        groups.sort_by_key(|group| std::cmp::Reverse(group.at_risk));
        groups
    }

    /// Soonest empty first; of those already empty, the one that sells most.
    fn rank(&mut self) {
        self.top.sort_by(|one, other| {
            (one.hours_left.total_cmp(&other.hours_left))
                .then(other.figures.sold_last_24h.cmp(&one.figures.sold_last_24h))
                .then_with(|| {
                    (&one.shelf.store_id, &one.shelf.sku)
                        .cmp(&(&other.shelf.store_id, &other.shelf.sku))
                })
        });
        self.top.truncate(self.limit);
    }
}
