//! What a shelf's orders will bring.

use jiff::Timestamp;

use super::{Order, State};
use crate::domain::{forecast::Incoming, units::Units};

#[derive(Debug, Clone, Default)]
pub struct Cover {
    /// Accepted or unconfirmed, and still to arrive.
    pub on_order: Units,
    /// Waiting for approval, so not counted on.
    pub held: Units,
    /// Arrived, but not yet in StoreLink's stock.
    pub received_not_booked: Units,
    pub incoming: Vec<Incoming>,
    pub warnings: Vec<String>,
}

impl Cover {
    pub fn of(orders: &[Order], now: Timestamp) -> Self {
        let mut cover = Self::default();
        for order in orders {
            match order.state {
                State::Held => cover.add_held(order),
                State::Sending | State::Unconfirmed | State::Open => cover.add_coming(order, now),
                _ => {}
            }
        }
        cover
    }

    fn add_held(&mut self, order: &Order) {
        let reference = &order.reference;
        let quantity = order.quantity;
        self.held += quantity.into();
        self.warnings.push(format!(
            "Order {reference} for {quantity} waits for a buyer's approval and is not counted. Do not order again."
        ));
    }

    fn add_coming(&mut self, order: &Order, now: Timestamp) {
        let reference = &order.reference;
        let outstanding = order.outstanding();
        self.received_not_booked += order.received;
        if outstanding == Units::ZERO || order.written_off_at.is_some() {
            return;
        }
        if order.is_long_overdue(now) {
            // After a month it is no news.
            if now.duration_since(order.due()).as_hours() < 30 * 24 {
                self.warnings.push(format!(
                    "Order {reference} for {outstanding} is over a week late and no longer counts as on order."
                ));
            }
            return;
        }
        if order.state.is_unconfirmed() {
            self.warnings.push(format!(
                "Order {reference} for {outstanding} is unconfirmed. It counts as on order until a buyer resolves it."
            ));
        }
        self.on_order += outstanding;
        self.incoming.push(Incoming { units: outstanding, due: order.due() });
    }
}
