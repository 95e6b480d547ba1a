//! How much may sell in some stretch of time: a negative binomial count of portions.

/// Larger amounts are counted in larger portions, which bounds every walk along the distribution.
const MOST_PORTIONS: f64 = 250.0;
const MOST_STEPS: u32 = 10_000;

/// The distribution of the units that customers will want, whether or not they are in stock.
#[derive(Debug, Clone, Copy)]
pub struct Demand {
    mean: f64,
    /// Variance over mean, in portions; above 1.
    spread: f64,
    portion: f64,
    /// Whether a portion is exactly one item. If not, amounts between portions are interpolated.
    whole: bool,
}

impl Demand {
    /// `weighed_portion` is a usual purchase of goods sold by weight.
    pub(super) fn new(mean: f64, variance: f64, weighed_portion: Option<f64>) -> Self {
        let mean = mean.max(1e-9);
        let spread = variance / mean;
        let portion = weighed_portion.unwrap_or(1.0).max(mean.max(spread) / MOST_PORTIONS);
        let whole = weighed_portion.is_none() && portion == 1.0;
        Self { mean, spread: (spread / portion).max(1.0 + 1e-6), portion, whole }
    }

    /// The expected units. Always just above zero, so it can be divided by.
    pub fn mean(&self) -> f64 {
        self.mean
    }

    /// The chance that nothing sells at all.
    pub fn chance_of_none(&self) -> f64 {
        self.spread.powf(-self.shape())
    }

    /// The chance that at least this much sells.
    pub fn chance_of_selling(&self, units: f64) -> f64 {
        if units <= 0.0 {
            return 1.0;
        }
        let portions =
            if self.whole { units.ceil() } else { (units / self.portion + 0.5).max(1.0) };
        let mut left = 1.0;
        for (count, chance) in self.chances() {
            if count >= portions || left < 1e-9 {
                break;
            }
            left -= chance * (portions - count).min(1.0);
        }
        left.clamp(0.0, 1.0)
    }

    /// The least stock that meets all demand with the given chance.
    pub fn quantile(&self, level: f64) -> f64 {
        let mut below = 0.0;
        for (count, chance) in self.chances() {
            if below + chance >= level {
                let exact = self.whole || count == 0.0;
                return if exact {
                    count
                } else {
                    (count - 0.5 + (level - below) / chance) * self.portion
                };
            }
            below += chance;
        }
        f64::from(MOST_STEPS) * self.portion
    }

    fn shape(&self) -> f64 {
        self.mean / self.portion / (self.spread - 1.0)
    }

    /// Each count of portions from 0 upwards, with its chance.
    fn chances(&self) -> impl Iterator<Item = (f64, f64)> {
        let shape = self.shape();
        let decay = 1.0 - 1.0 / self.spread;
        (0..MOST_STEPS).map(f64::from).scan(self.chance_of_none(), move |next, count| {
            let chance = *next;
            *next *= decay * (count + shape) / (count + 1.0);
            Some((count, chance))
        })
    }
}
