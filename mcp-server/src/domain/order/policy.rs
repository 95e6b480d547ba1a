//! Whether a request is a repeat, needs a person, or goes straight out.

use jiff::Timestamp;
use serde::Deserialize;

use super::{LIVE_FOR, Order, State};
use crate::domain::error::{Error, Result};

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
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            approval: Approval::default(),
            max_units_per_order: 500,
            max_orders_per_caller_per_day: 500,
            hard_max_units: 100_000,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Decision {
    /// The answer is this earlier order.
    Repeat(Box<Order>),
    /// A person must approve it, by this rule.
    Hold(String),
    Send,
}

impl Policy {
    pub fn check_quantity(&self, quantity: u32) -> Result<()> {
        let most = self.hard_max_units;
        if (1..=most).contains(&quantity) {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "`quantity` must be a whole number from 1 to {most}, not {quantity}."
        )))
    }

    /// `earlier` is the shelf's orders, and `sent_today` how many of the caller's orders went out today.
    pub fn decide(
        &self,
        quantity: u32,
        earlier: &[Order],
        sent_today: u32,
        now: Timestamp,
    ) -> Decision {
        let live = || earlier.iter().filter(|order| order.is_live(now));
        let just_declined =
            |order: &&Order| order.state == State::Declined && now < order.changed_at + LIVE_FOR;
        let mut answers = live().chain(earlier.iter().filter(just_declined));
        if let Some(same) = answers.find(|order| order.quantity == quantity) {
            return Decision::Repeat(Box::new(same.clone()));
        }
        if let Some(Order { reference, quantity, status, .. }) = live().next() {
            let status = status.replace('_', " ");
            return Decision::Hold(format!(
                "This store already has an order for {quantity} of this product ({reference}, {status}), \
                 and this one would come on top of it."
            ));
        }
        let units = self.max_units_per_order;
        let orders = self.max_orders_per_caller_per_day;
        match self.approval {
            Approval::Always => Decision::Hold("Every order needs a buyer's approval.".into()),
            Approval::AboveLimits if quantity > units => {
                Decision::Hold(format!("It is above the limit of {units} units per order."))
            }
            Approval::AboveLimits if sent_today >= orders => Decision::Hold(format!(
                "The caller has reached the limit of {orders} orders per day."
            )),
            Approval::AboveLimits | Approval::Never => Decision::Send,
        }
    }
}
