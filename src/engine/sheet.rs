//! Defines [`Sheet`], which holds what is known of a ritual before any die is rolled: its metrics,
//! outcomes, facts and notes.

use super::{Metric, Outcome, OwnedUnit};
use std::sync::Arc;

/// A fact is a fixed figure that follows from the scenario, with its working.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fact {
    name: String,
    value: String,
}

impl Fact {
    pub(crate) fn new(name: String, value: String) -> Self {
        Self { name, value }
    }

    /// Gives the figure's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Gives the figure and its working.
    pub fn value(&self) -> &str {
        &self.value
    }
}

/// A term is a fact that is one number, as a list of rituals prints it.
#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub(crate) name: String,
    pub(crate) figure: f64,
    pub(crate) unit: OwnedUnit,
}

impl Term {
    pub(crate) const PRICE: &str = "Price";
    /// Any system may be asked for the terms with these slugs.
    pub(crate) const USUAL: [&str; 4] = ["dc", "price", "time", "goal"];

    /// Gives its name as it is typed.
    pub(crate) fn slug(&self) -> String {
        Self::slug_of(&self.name)
    }

    pub(crate) fn slug_of(name: &str) -> String {
        crate::keys::spelling::slug(name).replace('-', "_")
    }
}

/// This describes a figure that is worked out from others, or from the keys.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct NamedFigure {
    pub(crate) name: String,
    /// A sentence uses these words in place of the name.
    pub(crate) label: String,
    pub(crate) unit: OwnedUnit,
}

/// A sheet has a ritual's metrics, outcomes and facts: all that reports need beside the figures.
#[derive(Clone, Debug)]
pub struct Sheet {
    pub(crate) system: String,
    pub(crate) metrics: Vec<Metric>,
    pub(crate) outcomes: Vec<Outcome>,
    pub(crate) facts: Vec<Fact>,
    pub(crate) terms: Vec<Term>,
    /// Each name under `fact` has its value here, unless the ritual is one cell of many.
    pub(crate) fact_values: Vec<(String, serde_json::Value)>,
    /// The scenario's formulas define these figures.
    pub(crate) own_figures: Vec<Arc<NamedFigure>>,
    /// This metric counts the steps of a try: pages, rolls or checks.
    pub(crate) clock: Option<Metric>,
    /// This metric is quoted as the price, if it is not silver.
    pub(crate) price: Option<Metric>,
    /// This is true if a foe's dice have no upper limit either, so that no success is quite
    /// certain.
    pub(crate) foe_is_open_ended: bool,
    /// This note says what counts as a success, where that is not plain.
    pub(crate) success_note: Option<String>,
    /// These notes name the functions and keys that the rules never use. They bear on every figure.
    pub(crate) rule_notes: Vec<String>,
    /// These notes say what a reader must know to read the costs and times right.
    pub(crate) notes: Vec<String>,
    /// This note says what a reader must know to weigh one form of the ritual against another.
    pub(crate) rework_note: Option<String>,
    /// Less is better of these metrics, which are the rule file's own.
    pub(crate) own_tolls: Vec<Metric>,
    /// The totals of these metrics can fall, and go below 0.
    pub(crate) signed: Vec<Metric>,
    /// This says whether the rules allow a second try.
    pub(crate) may_retry: bool,
    /// This says whether the rules mark a purse, and it has a limit.
    pub(crate) has_a_purse: bool,
    /// This says whether the plan has best play, which a caster who keeps trying has not.
    pub(crate) is_played_best: bool,
    /// This setting takes out what is paid only once, where that leaves the caster as before.
    pub(crate) once_learned: Option<(String, String)>,
    /// This says whether `best` takes the ritual as written to be known, and any other to be new.
    pub(crate) is_known_as_written: bool,
    /// These things can leave the caster unable to try again.
    pub(crate) halts: Vec<HaltCause>,
    pub(crate) warnings: Vec<String>,
    pub(crate) alternative: Option<Alternative>,
    /// The rules gave these figures to keys that the scenario left out.
    pub(crate) implied: Vec<(String, serde_json::Value)>,
    /// These name the procedure's checkpoints in order, and the levels that each of them records.
    pub(crate) checkpoints: Vec<String>,
    pub(crate) levels: Vec<String>,
}

/// This is something that stops a caster who has tries left.
#[derive(Clone, Debug)]
pub(crate) struct HaltCause {
    /// These words follow "the caster": "passes out".
    pub(crate) why: String,
    pub(crate) is_cured_by_rest: bool,
}

/// An alternative is another reading of the rules, under which reports show the chance of success
/// too.
#[derive(Clone, Debug)]
pub(crate) struct Alternative {
    pub(crate) key: String,
    pub(crate) value: String,
    pub(crate) why: String,
}

impl Sheet {
    /// Gives a sheet with no outcomes yet, and only the metrics that the engine counts.
    pub(crate) fn new(system: &str) -> Self {
        Self {
            system: system.into(),
            metrics: vec![Metric::SUCCESSES.clone(), Metric::TRIES.clone()],
            outcomes: Vec::new(),
            facts: Vec::new(),
            terms: Vec::new(),
            fact_values: Vec::new(),
            own_figures: Vec::new(),
            clock: None,
            price: None,
            foe_is_open_ended: true,
            success_note: None,
            notes: Vec::new(),
            rework_note: None,
            own_tolls: Vec::new(),
            signed: Vec::new(),
            may_retry: true,
            has_a_purse: false,
            rule_notes: Vec::new(),
            is_played_best: false,
            once_learned: None,
            is_known_as_written: false,
            halts: Vec::new(),
            warnings: Vec::new(),
            alternative: None,
            implied: Vec::new(),
            checkpoints: Vec::new(),
            levels: Vec::new(),
        }
    }

    /// Gives the facts, in the order in which they were added.
    pub fn facts(&self) -> &[Fact] {
        &self.facts
    }

    /// Gives the system's name.
    pub fn system(&self) -> &str {
        &self.system
    }

    /// Gives the totals that a trial runs up.
    pub fn metrics(&self) -> &[Metric] {
        &self.metrics
    }

    /// Gives the ways in which a trial can end.
    pub fn outcomes(&self) -> &[Outcome] {
        &self.outcomes
    }

    /// Gives what a reader must know to read the figures right.
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.all_notes().map(String::as_str)
    }

    /// Gives the number of a term, or else of a fact, by the name that is typed after `fact.`.
    pub(crate) fn fact_number(&self, name: &str) -> Option<f64> {
        let term = self.terms.iter().find(|term| term.slug() == name).map(|term| term.figure);
        term.or_else(|| self.fact_values.iter().find(|(own, _)| own == name)?.1.as_f64())
    }

    pub(crate) fn all_notes(&self) -> impl Iterator<Item = &String> {
        self.rule_notes.iter().chain(&self.success_note).chain(&self.notes)
    }

    pub(crate) fn metric(&self, metric: &Metric) -> Option<&Metric> {
        self.metrics.iter().find(|own| own.slot() == metric.slot())
    }

    /// Finds a metric by name, since another ritual's own metric may have the slot of one here.
    pub(crate) fn named(&self, name: &str) -> Option<&Metric> {
        self.metrics.iter().chain(Metric::STANDARD).find(|own| own.name() == name)
    }

    /// Gives every metric that reports list, in their order.
    pub(crate) fn reported_metrics(&self) -> Vec<&Metric> {
        let mut metrics = Vec::with_capacity(Metric::STANDARD.len() + self.metrics.len());
        metrics.extend(Metric::STANDARD.map(|it| self.metric(it).unwrap_or(it)));
        // The standard ones have the first slots.
        metrics.extend(self.metrics.iter().filter(|own| own.slot() >= Metric::STANDARD.len()));
        metrics
    }

    /// Gives every metric that the ritual adds to, and of which less is better.
    pub(crate) fn tolls(&self) -> Vec<&Metric> {
        let usual =
            [Metric::COST, Metric::SILVER, Metric::MINUTES, Metric::FATIGUE, Metric::BACKLASH];
        let usual = usual.into_iter().filter_map(|metric| self.metric(metric));
        usual.chain(&self.own_tolls).collect()
    }

    /// Gives the metric that answers "what does it cost?": coins, where the system has any.
    pub(crate) fn price(&self) -> &Metric {
        self.price
            .as_ref()
            .or(self.metric(Metric::SILVER))
            .or(self.metric(Metric::COST))
            .unwrap_or(Metric::COST)
    }
}
