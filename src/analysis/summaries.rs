//! Finds the rows of `summary.csv`, and packs them tightly for a sweep, which holds millions.

use super::{Absence, Estimate, Results};
use crate::scenario::{Measure, Statistic};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Summary {
    pub(crate) measure: Measure,
    pub(crate) estimate: Estimate,
    /// The statistics run from the sd to the max. They are the sample's, or with no sample the exact ones.
    pub(crate) statistics: [Option<f64>; 9],
}

impl Results {
    pub(crate) fn summaries(&self) -> Vec<Summary> {
        let summary = |measure: Measure| {
            let has_statistics = measure.has_value_per_trial() && !self.has_no_trial();
            let [sampled, solved] = [self.sampled(), self.solved()].map(|side| {
                side.filter(|_| has_statistics).map(|side| side.distribution_for(&measure))
            });
            let statistics = std::array::from_fn(|at| {
                let statistic = Statistic::ALL[at + 1];
                let shown = match solved.as_ref().and_then(|solved| solved.absence(statistic)) {
                    None => sampled.as_ref().or(solved.as_ref()),
                    Some(Absence::NoHistogram) => sampled.as_ref(),
                    Some(Absence::Unbounded | Absence::Unsettled) => None,
                };
                Some(shown?.statistic(statistic))
            });
            Summary { estimate: self.measure(&measure), measure, statistics }
        };
        let matching = self.matching.iter().map(|_| Measure::Matching);
        Measure::summarised(&self.sheet).into_iter().chain(matching).map(summary).collect()
    }
}

/// A row's words are its trials, the four figures of its estimate, and its statistics.
const WORDS: usize = 14;
/// No figure has these bits.
const NOTHING: u64 = u64::MAX;

#[derive(Default)]
pub(crate) struct Summaries {
    pub(crate) measures: Arc<[Measure]>,
    /// Each row has a head, and then the words that differ from the one before them. The head's low bits say
    /// which those are, and its next seven are the estimate's flags.
    words: Box<[u64]>,
}

impl Summaries {
    /// It shares the `usual` measures if they are its own too.
    pub(super) fn new(rows: &[Summary], usual: &Arc<[Measure]>) -> Self {
        let mut words = Vec::new();
        for Summary { estimate, statistics, .. } in rows {
            let Estimate {
                exact,
                sampled,
                interval,
                trials,
                was_solved,
                open_ended,
                has_no_such_rule,
                is_unknown,
                is_left_out,
                is_unbounded,
                is_undefined,
            } = *estimate;
            let figures =
                [sampled, interval.map(|ends| ends.0), interval.map(|ends| ends.1), exact];
            let figures = figures.into_iter().chain(*statistics);
            let row = [trials].into_iter().chain(figures.map(|figure| figure.map(f64::to_bits)));
            let flags = [
                was_solved,
                open_ended,
                has_no_such_rule,
                is_unknown,
                is_left_out,
                is_unbounded,
                is_undefined,
            ];
            let (head, mut before) = (words.len(), NOTHING);
            words.push((WORDS..).zip(flags).map(|(bit, flag)| u64::from(flag) << bit).sum());
            for (bit, word) in row.map(|word| word.unwrap_or(NOTHING)).enumerate() {
                if std::mem::replace(&mut before, word) != word {
                    words[head] |= 1 << bit;
                    words.push(word);
                }
            }
        }
        let measures = rows.iter().map(|row| &row.measure);
        let is_usual = measures.clone().eq(usual.iter());
        Self {
            measures: if is_usual { usual.clone() } else { measures.cloned().collect() },
            words: words[..].into(),
        }
    }

    pub(crate) fn row(&self, number: usize) -> Summary {
        let length = |head: u64| 1 + (head & ((1 << WORDS) - 1)).count_ones() as usize;
        let mut at = (0..number).fold(0, |at, _| at + length(self.words[at]));
        let (head, mut word) = (self.words[at], NOTHING);
        let has = |bit: usize| head >> bit & 1 == 1;
        let [trials, figures @ ..]: [Option<u64>; WORDS] = std::array::from_fn(|bit| {
            if has(bit) {
                at += 1;
                word = self.words[at];
            }
            Some(word).filter(|&word| word != NOTHING)
        });
        let [sampled, low, high, exact, statistics @ ..] =
            figures.map(|bits| bits.map(f64::from_bits));
        let [
            was_solved,
            open_ended,
            has_no_such_rule,
            is_unknown,
            is_left_out,
            is_unbounded,
            is_undefined,
        ] = std::array::from_fn(|flag| has(WORDS + flag));
        Summary {
            measure: self.measures[number].clone(),
            estimate: Estimate {
                exact,
                sampled,
                interval: low.zip(high),
                trials,
                was_solved,
                open_ended,
                has_no_such_rule,
                is_unknown,
                is_left_out,
                is_unbounded,
                is_undefined,
            },
            statistics,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Method, Options, Scenario};

    #[test]
    fn every_row_comes_back_as_it_went_in() {
        let text = "system = 'bash'\ncaster.multiplier = 3\nritual.rank = 3\nplan.tries = 2";
        for method in [Method::Both, Method::Exact, Method::Sampled] {
            let options = Options::default().method(method).trials(500);
            let rows =
                Scenario::parse("Armor", text).unwrap().analyze(options).unwrap().summaries();
            let packed = Summaries::new(&rows, &Arc::default());
            assert_eq!(Vec::from_iter((0..packed.measures.len()).map(|row| packed.row(row))), rows);
        }
    }
}
