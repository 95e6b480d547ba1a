//! What came of asking for an order.

use crate::{
    domain::{
        error::{Code, Error, Result},
        order::{Decision, Order, OrderWarning, State},
    },
    wording,
};

/// The answer to one order or one approval.
#[derive(Debug, Clone)]
pub struct Outcome {
    /// For a preview of a new order, one that the ledger does not have.
    pub order: Order,
    /// It is an earlier order, and nothing was sent.
    pub duplicate: bool,
    /// For a preview: what would happen.
    pub would: Option<Decision>,
    pub warnings: Vec<OrderWarning>,
    /// Why the order did not reach StoreLink, or was turned down there.
    pub error: Option<Error>,
}

impl Outcome {
    /// Neither a repeat nor a preview, and with nothing to warn of.
    pub(super) fn new(order: Order) -> Self {
        Self { order, duplicate: false, would: None, warnings: Vec::new(), error: None }
    }

    /// Where one order was asked for, its failure is the request's.
    pub(super) fn or_error(self) -> Result<Self> {
        let Some(error) = self.error.clone() else { return Ok(self) };
        let reference = &self.order.reference;
        let mut happened = match self.order.state {
            State::Held => {
                format!("{error} The order was not sent: {reference} still waits for approval.")
            }
            _ => format!(
                "{error} The order was not placed: {reference} has the status {}.",
                self.order.status
            ),
        };
        // StoreLink's own reason is only traced. An unknown product or a broken case is likely.
        if error.code() == Code::Rejected {
            let likely_causes = self.warnings.iter().map(wording::order::warning);
            happened.extend(likely_causes.map(|cause| format!(" {cause}")));
        }
        Err(error.clone().restated(error.code(), happened))
    }
}
