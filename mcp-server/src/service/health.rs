//! How the installation is doing, for probes and metrics. They have no caller, and leave no step.

use crate::{
    domain::{error::Result, order::State},
    ledger::Ledger,
};

/// It shows no order, only totals.
pub struct Health {
    pub(super) ledger: Ledger,
}

impl Health {
    /// Whether the ledger answers. The first time, this runs its migrations.
    pub async fn check_ledger(&self) -> Result<()> {
        self.ledger.check().await
    }

    /// Across all stores.
    pub async fn order_counts(&self) -> Result<Vec<(State, i64)>> {
        self.ledger.if_up(self.ledger.order_counts()).await
    }
}
