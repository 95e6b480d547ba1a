//! An order as the ledger remembers it.

mod cover;
mod policy;
mod state;
mod story;

pub use cover::Cover;
use jiff::{SignedDuration, Timestamp};
pub use policy::{Approval, Decision, Policy};
use serde::{Deserialize, Serialize};
pub use state::{Move, State};

use super::{
    catalog::Shelf,
    error::{Code, Error, Result},
    ids::{OrderId, Reference, Sku, StoreId, SupplierId},
    units::Units,
};

/// How long an accepted order, or a decline, answers a repeat.
pub const LIVE_FOR: SignedDuration = SignedDuration::from_hours(12);
pub const HELD_FOR: SignedDuration = SignedDuration::from_hours(24);
/// An order this far past its date no longer counts as coming.
const LONG_OVERDUE: SignedDuration = SignedDuration::from_hours(7 * 24);
const RECHECK_AFTER: SignedDuration = SignedDuration::from_mins(15);

/// What someone asks to order.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Line {
    pub store_id: StoreId,
    pub sku: Sku,
    pub quantity: u32,
}

/// The stock behind an order.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Figures {
    pub on_hand: Units,
    pub sold_last_24h: Units,
    pub at: Timestamp,
}

/// What was known when the order was asked for. Any of it may be missing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Background {
    pub figures: Option<Figures>,
    pub supplier_id: Option<SupplierId>,
    pub supplier_name: Option<String>,
    pub lead_time_days: Option<f64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub at: Timestamp,
    pub status: String,
    pub by: String,
    pub note: Option<String>,
}

/// What StoreLink says about an order.
#[derive(Debug, Clone)]
pub struct Report {
    pub order_id: OrderId,
    /// In lower case.
    pub status: String,
    pub store_id: Option<String>,
    pub sku: Option<String>,
    pub quantity: Option<Units>,
    pub expected_delivery: Option<Timestamp>,
}

impl Report {
    /// StoreLink's word is passed on, but marked where it would read as one of ours.
    pub fn public_status(&self) -> String {
        let ours = [
            "preview",
            "pending_approval",
            "declined",
            "expired",
            "failed",
            "unconfirmed",
            "not_sent",
        ];
        let status = &self.status;
        if ours.contains(&status.as_str()) { format!("storelink_{status}") } else { status.clone() }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Order {
    pub reference: Reference,
    pub shelf: Shelf,
    pub quantity: u32,
    pub state: State,
    /// The state as callers see it: ours until StoreLink has the order, then StoreLink's.
    pub status: String,
    pub order_id: Option<OrderId>,
    pub caller: String,
    pub reason: Option<String>,
    /// Shared by the orders that one plan raised.
    pub plan: Option<Reference>,
    /// The rule that held it, in a sentence.
    pub held_because: Option<String>,
    pub background: Background,
    pub history: Vec<Change>,
    pub created_at: Timestamp,
    pub changed_at: Timestamp,
    pub sent_at: Option<Timestamp>,
    /// When the last attempt to send it must have ended.
    pub send_deadline: Option<Timestamp>,
    pub accepted_at: Option<Timestamp>,
    pub expected_delivery: Option<Timestamp>,
    /// When StoreLink was last asked about it.
    pub checked_at: Option<Timestamp>,
    /// What recorded deliveries brought.
    pub received: Units,
    /// When a buyer said that the rest will not come.
    pub written_off_at: Option<Timestamp>,
}

impl Order {
    /// An order that has no history until it is held or sent.
    pub fn draft(
        reference: Reference,
        shelf: Shelf,
        quantity: u32,
        caller: &str,
        now: Timestamp,
    ) -> Self {
        Self {
            reference,
            shelf,
            quantity,
            state: State::Held,
            status: "preview".into(),
            order_id: None,
            caller: caller.into(),
            reason: None,
            plan: None,
            held_because: None,
            background: Background::default(),
            history: Vec::new(),
            created_at: now,
            changed_at: now,
            sent_at: None,
            send_deadline: None,
            accepted_at: None,
            expected_delivery: None,
            checked_at: None,
            received: Units::ZERO,
            written_off_at: None,
        }
    }

    pub fn hold(&mut self, rule: String, now: Timestamp) {
        self.held_because = Some(rule.clone());
        self.note(State::Held.as_str().into(), &self.caller.clone(), Some(rule), now);
    }

    /// Lets a draft or a held order go. From here on it may have been placed.
    pub fn release(&mut self, by: &str, deadline: Timestamp, now: Timestamp) -> Result<()> {
        let note =
            if self.held_because.is_some() { "Approved, and being sent." } else { "Being sent." };
        self.apply(Move::Approve, by, Some(note.into()), now)?;
        self.sent_at = Some(now);
        self.send_deadline = Some(deadline);
        Ok(())
    }

    pub fn apply(
        &mut self,
        step: Move,
        by: &str,
        note: Option<String>,
        now: Timestamp,
    ) -> Result<()> {
        self.state = self.state_after(step)?;
        let shown = if self.state == State::Sending { State::Unconfirmed } else { self.state };
        self.note(shown.as_str().into(), by, note, now);
        Ok(())
    }

    /// Records that StoreLink has the order, by its own reply ([`Move::Accept`]) or a person's finding.
    pub fn accept(&mut self, step: Move, report: &Report, by: &str, now: Timestamp) -> Result<()> {
        self.state = self.state_after(step)?;
        self.order_id = Some(report.order_id.clone());
        self.accepted_at = Some(now);
        self.follow(report, by, now);
        Ok(())
    }

    /// Takes StoreLink's latest word on an order that it has.
    pub fn follow(&mut self, report: &Report, by: &str, now: Timestamp) {
        self.checked_at = Some(now);
        self.expected_delivery = report.expected_delivery.or(self.expected_delivery);
        let next = match report.status.as_str() {
            "delivered" => self.state.after(Move::Deliver),
            "cancelled" => self.state.after(Move::Cancel),
            // An earlier status after a final one is a slow reply overtaken by a quicker one.
            _ => Some(self.state).filter(|state| *state == State::Open),
        };
        if let Some(state) = next.filter(|_| report.public_status() != self.status) {
            self.state = state;
            self.note(report.public_status(), by, None, now);
        }
    }

    /// Expiry needs no timer: whoever reads a held order applies it.
    pub fn aged(mut self, now: Timestamp) -> Self {
        if let Some(expired) = self.state.after(Move::Expire).filter(|_| now >= self.expires_at()) {
            self.state = expired;
            let note = "Nobody approved it within 24 hours.".to_owned();
            self.note(expired.as_str().into(), "gateway", Some(note), self.expires_at());
        }
        self
    }

    pub fn expires_at(&self) -> Timestamp {
        self.created_at + HELD_FOR
    }

    /// Whether some process may still be sending it.
    pub fn is_in_flight(&self, now: Timestamp) -> bool {
        self.state == State::Sending && self.send_deadline.is_some_and(|deadline| now < deadline)
    }

    /// Whether another order for the shelf would be a repeat or a rival of this one.
    pub fn is_live(&self, now: Timestamp) -> bool {
        match self.state {
            State::Held | State::Sending | State::Unconfirmed => true,
            State::Open | State::Delivered => {
                self.accepted_at.is_some_and(|at| now < at + LIVE_FOR)
            }
            State::Cancelled | State::Declined | State::Expired | State::Failed => false,
        }
    }

    /// StoreLink's date, else the supplier's lead time from when it was sent.
    pub fn due(&self) -> Timestamp {
        self.expected_delivery.unwrap_or_else(|| {
            let lead_days = self.background.lead_time_days.unwrap_or(0.0).clamp(0.0, 3650.0);
            self.sent_at.unwrap_or(self.created_at)
                + SignedDuration::from_secs((lead_days * 86_400.0) as i64)
        })
    }

    pub fn is_long_overdue(&self, now: Timestamp) -> bool {
        self.state == State::Open && now.duration_since(self.due()) > LONG_OVERDUE
    }

    pub fn outstanding(&self) -> Units {
        (Units::from(self.quantity) - self.received).at_least_zero()
    }

    /// What is outstanding stops counting as on order. If it comes after all, it is still received.
    pub fn write_off(&mut self, by: &str, at: Timestamp) {
        self.written_off_at = Some(at);
        self.remark(by, format!("The remaining {} will not come.", self.outstanding()), at);
    }

    /// Adds to the history, and leaves the status as it is.
    pub fn remark(&mut self, by: &str, note: String, at: Timestamp) {
        self.history.push(Change {
            at,
            status: self.status.clone(),
            by: by.into(),
            note: Some(note),
        });
    }

    /// Whether a stock check should ask StoreLink about it. One found long overdue is left alone after that.
    pub fn is_due_a_check(&self, now: Timestamp) -> bool {
        let worth_asking = |checked: Timestamp| {
            now >= checked + RECHECK_AFTER
                && (self.received > Units::ZERO || !self.is_long_overdue(checked))
        };
        self.state == State::Open && self.checked_at.is_none_or(worth_asking)
    }

    fn state_after(&self, step: Move) -> Result<State> {
        self.state.after(step).ok_or_else(|| {
            let reference = &self.reference;
            let status = self.status.replace('_', " ");
            Error::new(
                Code::WrongState,
                format!("Order {reference} is already {status}. {}", self.standing()),
            )
        })
    }

    fn note(&mut self, status: String, by: &str, note: Option<String>, at: Timestamp) {
        self.history.push(Change { at, status: status.clone(), by: by.into(), note });
        self.status = status;
        self.changed_at = at;
    }
}

#[cfg(test)]
mod tests;
