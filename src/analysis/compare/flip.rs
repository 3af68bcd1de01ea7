//! Searches for the exchange rate at which two systems swap places on cost, where one has abstract prices and one has coins.

use super::Contender;
use crate::analysis::Analyst;
use crate::scenario::{Address, Measure};
use crate::words::significant;

/// So many halvings find a rate to six digits, wherever it lies in its key's range.
const HALVINGS: usize = 28;

#[derive(Clone)]
pub(crate) struct Flip {
    pub(crate) aspect: Measure,
    /// This is the scenario whose prices depend on the rate. It is the cheaper below `flips_at`.
    pub(crate) priced: String,
    pub(crate) coined: String,
    pub(crate) assumed: f64,
    /// This says what that much silver stands for.
    pub(crate) buys: String,
    /// There is no such rate if one of the two is always the cheaper, or never succeeds.
    pub(crate) flips_at: Option<f64>,
}

impl Analyst<'_> {
    /// Prices are rounded to whole coins, so the rate is searched for, and not worked out in proportion.
    pub(super) fn flip(
        &self,
        one: &Contender,
        other: &Contender,
        aspect: &Measure,
    ) -> Option<Flip> {
        let rate = |entry: &Contender| entry.found.as_ref().ok()?.exchange_rate;
        let (priced, coined, assumed) = match (rate(one), rate(other)) {
            (Some(rate), None) => (one, other, rate),
            (None, Some(rate)) => (other, one, rate),
            _ => return None,
        };
        let (coins, rule_set) = (coined.figure(aspect)?.estimate, &priced.draft.rule_set);
        let (key, buys) = rule_set.exchange_rate().map(|rate| (&rate.key, rate.buys.clone()))?;
        let key = Address::new(rule_set, key).ok()?;
        let mut options = self.aside().options;
        options.trials = options.trials.min(Some(10_000));
        let is_cheaper_at = |rate: f64| {
            let Ok(scenario) = priced.draft.with([&key.to(rate.into())]).cell() else {
                return Some(false);
            };
            let results = Analyst::new(options, &()).analyze(&scenario).ok()?;
            Some(results.measure(aspect).minus(&coins)?.amount < 0.0)
        };
        let search = || {
            let ends = key.shape().extremes();
            let (mut low, mut high) = (ends.first()?.as_f64()?, ends.last()?.as_f64()?);
            if !is_cheaper_at(low)? || is_cheaper_at(high)? {
                return None;
            }
            for _ in 0..HALVINGS {
                let middle = (low * high).sqrt();
                *(if is_cheaper_at(middle)? { &mut low } else { &mut high }) = middle;
            }
            Some(significant(high, 6))
        };
        Some(Flip {
            aspect: aspect.clone(),
            priced: priced.name.clone(),
            coined: coined.name.clone(),
            assumed,
            buys,
            flips_at: search(),
        })
    }
}
