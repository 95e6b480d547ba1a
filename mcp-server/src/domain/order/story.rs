//! An order in a buyer's words.

use super::{Order, State};
use crate::domain::{step::AuditEntry, units::Units};

impl Order {
    /// "8 × Madeta butter 250g for Praha Vinohrady (store 47)".
    pub fn summary(&self) -> String {
        format!("{} × {} for {}", self.quantity, self.shelf.product(), self.shelf.store())
    }

    /// The summary, with the stock behind the order.
    pub fn summary_with_figures(&self) -> String {
        match self.background.figures {
            Some(figures) => format!(
                "{}, which had {} left and sold {} in the last day",
                self.summary(),
                figures.on_hand,
                figures.sold_last_24h
            ),
            None => format!("{}, whose stock figures were not available", self.summary()),
        }
    }

    /// Where the order stands, and what a buyer should do about it.
    pub fn standing(&self) -> String {
        let reference = &self.reference;
        let order_id = self.order_id.as_ref().map_or("", |id| id.as_str());
        let last = self.history.last();
        let note = last.and_then(|change| change.note.as_deref()).unwrap_or_default();
        let by = last.map_or("", |change| change.by.as_str());
        let sentence = match self.state {
            State::Held => format!("It waits for a buyer's approval as {reference}. {note}"),
            State::Sending | State::Unconfirmed => format!(
                "StoreLink has not confirmed it, so it may or may not have been placed. It will not be sent \
                 again. A buyer needs to look for it in StoreLink and resolve {reference}. {}",
                self.sign_of_placing().unwrap_or_default()
            ),
            State::Open if self.status == "submitted" => {
                format!("StoreLink accepted it as order {order_id}.")
            }
            State::Open => {
                format!("StoreLink accepted it as order {order_id}, and it is {}.", self.status)
            }
            State::Delivered => format!("StoreLink says that order {order_id} was delivered."),
            State::Cancelled => format!("StoreLink says that order {order_id} was cancelled."),
            State::Declined => format!("{by} declined it, so it was not sent. {note}"),
            State::Expired => format!("{note} It was not sent."),
            State::Failed => format!("It was not placed. {note}"),
        };
        sentence.trim_end().to_owned()
    }

    pub fn expiry_sentence(&self) -> String {
        format!("The order of {} expired. {}", self.summary(), self.standing())
    }

    /// For whoever resolves it: calling it not placed would have goods that arrived ordered again.
    pub fn sign_of_placing(&self) -> Option<String> {
        let received = self.received;
        (received > Units::ZERO).then(|| {
            format!("A delivery of {received} is recorded for it, so it was most likely placed.")
        })
    }

    /// The audit step for something done to this order.
    pub fn audit_entry(&self, did: String) -> AuditEntry {
        let mut audit_entry = AuditEntry::new(did, self.standing()).with_outcome(&self.status);
        audit_entry.reference = Some(self.reference.clone());
        audit_entry.about(Some(&self.shelf.store_id), Some(&self.shelf.sku))
    }

    /// The audit step for asking for this order, or for approving it, as the order stands now.
    pub fn sending_entry(&self, by: &str) -> AuditEntry {
        let order = self.summary_with_figures();
        self.audit_entry(match self.state {
            State::Held => format!("Asked to order {order}."),
            _ if self.held_because.is_some() => format!("{by} approved the order of {order}."),
            State::Sending | State::Unconfirmed => format!("Sent an order of {order}."),
            State::Failed => {
                format!("Tried to order {order}, but this step could not be completed.")
            }
            _ => format!("Ordered {order}."),
        })
    }
}
