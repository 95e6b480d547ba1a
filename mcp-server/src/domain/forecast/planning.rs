//! The buyers' settings, and the 24-hour rule.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::units::Units;

pub(super) const LONGEST_REVIEW_DAYS: f64 = 90.0;

/// The `[planning]` table of the configuration file.
#[derive(Debug, Clone, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Planning {
    pub service_level: f64,
    pub review_period_days: f64,
    pub high_gap: u32,
    pub moderate_gap: u32,
}

impl Default for Planning {
    fn default() -> Self {
        Self { service_level: 0.95, review_period_days: 1.0, high_gap: 5, moderate_gap: 1 }
    }
}

impl Planning {
    pub fn check(&self) -> Result<(), String> {
        let Self { service_level, review_period_days, high_gap, moderate_gap } = self;
        if !(0.5..=0.999).contains(service_level) {
            Err(format!("planning.service_level is {service_level}; it must be from 0.5 to 0.999"))
        } else if !(0.0..=LONGEST_REVIEW_DAYS).contains(review_period_days) {
            Err(format!(
                "planning.review_period_days is {review_period_days}; it must be from 0 to {LONGEST_REVIEW_DAYS}"
            ))
        } else if moderate_gap > high_gap {
            Err(format!(
                "planning.moderate_gap ({moderate_gap}) must not exceed planning.high_gap ({high_gap})"
            ))
        } else {
            Ok(())
        }
    }

    /// The 24-hour rule. The gap is the last day's sales less the stock on hand.
    pub fn risk(&self, demand_gap: Units) -> Risk {
        if demand_gap >= self.high_gap.into() {
            Risk::High
        } else if demand_gap >= self.moderate_gap.into() {
            Risk::Moderate
        } else {
            Risk::Low
        }
    }
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Risk {
    High,
    Moderate,
    Low,
}

impl fmt::Display for Risk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::High => "high",
            Self::Moderate => "moderate",
            Self::Low => "low",
        })
    }
}
