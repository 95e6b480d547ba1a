//! Whether a request is a repeat, needs a person, or goes straight out.

use serde::Deserialize;

use super::{
    guard::Guard,
    hold::{Excess, HoldReason},
    record::Order,
};
use crate::domain::error::{Error, Result};

/// Which orders need a person, besides those that the duplicate guard holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Approval {
    #[default]
    AboveLimits,
    Always,
    Never,
}

/// The config file's `[policy]` table.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    pub approval: Approval,
    pub max_units_per_order: u32,
    pub max_orders_per_caller_per_day: u32,
    pub hard_max_units: u32,
    /// Whether an order for far more than would sell is held, or only warned of.
    pub hold_implausible: bool,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            approval: Approval::default(),
            max_units_per_order: 500,
            max_orders_per_caller_per_day: 500,
            hard_max_units: 100_000,
            hold_implausible: false,
        }
    }
}

/// What becomes of a request.
#[derive(Debug, Clone, PartialEq)]
pub enum Decision {
    /// The answer is this earlier order.
    Repeat(Box<Order>),
    /// A person must approve it, by this rule.
    Hold(HoldReason),
    Send,
}

impl Policy {
    /// Refuses what no approval could allow.
    pub fn check_quantity(&self, quantity: u32) -> Result<()> {
        let most = self.hard_max_units;
        if (1..=most).contains(&quantity) {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "`quantity` must be a whole number from 1 to {most}, not {quantity}."
        )))
    }

    /// `sent_today` is how many of the caller's orders went out today.
    pub fn decide(
        &self,
        quantity: u32,
        guard: Guard,
        excess: Option<Excess>,
        sent_today: u32,
    ) -> Decision {
        // Before any limit, or a retry of an order that went out could be held, approved and sent
        // again.
        if let Some(same) = guard.repeated_by(quantity) {
            return Decision::Repeat(Box::new(same.clone()));
        }
        let implausible = excess.filter(|_| self.hold_implausible).map(HoldReason::Implausible);
        let reason = guard.objection(quantity).or(implausible).or(self.limit(quantity, sent_today));
        reason.map_or(Decision::Send, Decision::Hold)
    }

    fn limit(&self, quantity: u32, sent_today: u32) -> Option<HoldReason> {
        let units = self.max_units_per_order;
        let orders = self.max_orders_per_caller_per_day;
        match self.approval {
            Approval::Always => Some(HoldReason::EveryOrder),
            Approval::AboveLimits if quantity > units => Some(HoldReason::AboveUnitLimit(units)),
            Approval::AboveLimits if sent_today >= orders => {
                Some(HoldReason::AboveDailyLimit(orders))
            }
            Approval::AboveLimits | Approval::Never => None,
        }
    }
}
