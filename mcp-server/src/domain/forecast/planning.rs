//! The buyers' settings, and the 24-hour rule.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::units::Units;

/// The upper limit of `review_period_days`.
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
    /// Names the first setting that is out of range.
    pub fn check(&self) -> Result<(), String> {
        let Self { service_level, review_period_days, high_gap, moderate_gap } = self;
        if !(0.5..=0.999).contains(service_level) {
            Err(format!("planning.service_level is {service_level}; it must be from 0.5 to 0.999"))
        } else if !(0.0..=LONGEST_REVIEW_DAYS).contains(review_period_days) {
            Err(format!(
                "planning.review_period_days is {review_period_days}; it must be from 0 to \
                 {LONGEST_REVIEW_DAYS}"
            ))
        } else if moderate_gap > high_gap {
            Err(format!(
                "planning.moderate_gap ({moderate_gap}) must not exceed planning.high_gap \
                 ({high_gap})"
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

// The verdict of the 24-hour rule, worst first. A doc comment would go into the tools' schemas.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Risk {
    High,
    Moderate,
    Low,
}
