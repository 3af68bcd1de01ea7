//! What a ritual says about itself before any die is rolled.

use super::{Metric, Unit};
use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

/// A way in which a try can end. Declare each as a `const` reference.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Outcome {
    name: &'static str,
    meaning: &'static str,
    tone: Tone,
}

/// How an outcome feels at the table, which chooses its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Tone {
    Success,
    LesserSuccess,
    Failure,
    /// The magic turns on the caster.
    Harm,
    /// The caster never gets as far as the try.
    NotBegun,
}

impl Outcome {
    /// The caster cannot pay for a try, which is then neither begun nor counted.
    pub const UNAFFORDABLE: &'static Self =
        &Self::failure("unaffordable", "The caster could not pay for a try.")
            .with_tone(Tone::NotBegun);

    pub(crate) const FELL_SHORT: &'static Self =
        &Self::failure("fell-short", "The last try worked, but the plan needed more successes.");

    /// An outcome that counts toward the plan's successes.
    pub(crate) const fn success(name: &'static str, meaning: &'static str) -> Self {
        Self { name, meaning, tone: Tone::Success }
    }

    /// An outcome that does not.
    pub(crate) const fn failure(name: &'static str, meaning: &'static str) -> Self {
        Self { name, meaning, tone: Tone::Failure }
    }

    pub(crate) const fn with_tone(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }

    /// The same outcome, which lasts as long as the program. Equal ones are kept once.
    pub(crate) fn interned(self) -> &'static Self {
        static ALL: Mutex<BTreeSet<&Outcome>> = Mutex::new(BTreeSet::new());
        let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
        let interned = all.get(&self).copied().unwrap_or_else(|| Box::leak(Box::new(self)));
        all.insert(interned);
        interned
    }

    pub(crate) fn tone(&self) -> Tone {
        self.tone
    }

    /// The name in files and on the command line.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it means at the table.
    pub fn meaning(&self) -> &'static str {
        self.meaning
    }

    /// Whether it counts toward the plan's successes.
    #[inline]
    pub fn is_success(&self) -> bool {
        matches!(self.tone, Tone::Success | Tone::LesserSuccess)
    }

    /// A rule file may give [`Self::UNAFFORDABLE`] a meaning of its own.
    pub(crate) fn is_a_refusal(&self) -> bool {
        self.name == Self::UNAFFORDABLE.name
    }
}

/// A fixed figure that follows from the scenario, with its working.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fact {
    name: String,
    value: String,
}

impl Fact {
    pub(crate) fn new(name: String, value: String) -> Self {
        Self { name, value }
    }

    /// What the figure is.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The figure and its working.
    pub fn value(&self) -> &str {
        &self.value
    }
}

/// A fact that is one number, as a list of rituals prints it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Term {
    pub(crate) name: &'static str,
    pub(crate) figure: f64,
    pub(crate) unit: Unit,
}

impl Term {
    pub(crate) const PRICE: &str = "Price";
}

/// A ritual's metrics, outcomes and facts: all that reports need beside the figures.
#[derive(Clone, Debug)]
pub struct Sheet {
    pub(crate) system: &'static str,
    pub(crate) metrics: Vec<Metric>,
    pub(crate) outcomes: Vec<&'static Outcome>,
    pub(crate) facts: Vec<Fact>,
    pub(crate) terms: Vec<Term>,
    /// The metric that counts the steps of a try: pages, rolls or checks.
    pub(crate) clock: Option<Metric>,
    /// The metric to quote as the price, if it is not silver.
    pub(crate) price: Option<Metric>,
    /// Whether a foe's dice have no upper limit either, so that no success is quite certain.
    pub(crate) foe_is_open_ended: bool,
    /// What counts as a success, where that is not plain.
    pub(crate) success_note: Option<String>,
    /// These notes name the functions and keys that the rules never use. They bear on every figure.
    pub(crate) rule_notes: Vec<String>,
    /// What a reader must know to read the costs and times right.
    pub(crate) notes: Vec<String>,
    /// What a reader must know to weigh one form of the ritual against another.
    pub(crate) rework_note: Option<String>,
    /// Those of its own metrics of which less is better.
    pub(crate) own_tolls: Vec<Metric>,
    /// The totals of these metrics can fall, and go below 0.
    pub(crate) signed: Vec<Metric>,
    /// Whether the rules allow a second try.
    pub(crate) may_retry: bool,
    /// Whether the rules mark a purse, and it has a limit.
    pub(crate) has_a_purse: bool,
    /// Whether the plan has best play, which a caster who keeps trying has not.
    pub(crate) is_played_best: bool,
    /// The setting that takes out what is paid only once, where that leaves the caster as before.
    pub(crate) once_learned: Option<(String, String)>,
    /// What can leave the caster unable to try again.
    pub(crate) halts: Vec<Halt>,
    pub(crate) warnings: Vec<String>,
    pub(crate) alternative: Option<Alternative>,
    /// The figures that the rules gave to keys that the scenario left out.
    pub(crate) implied: Vec<(String, serde_json::Value)>,
    /// A campaign's steps as they are played, and what its caster carries through them.
    pub(crate) steps: Vec<String>,
    pub(crate) levels: Vec<&'static str>,
}

/// Something that stops a caster who has tries left.
#[derive(Clone, Debug)]
pub(crate) struct Halt {
    /// These words follow "the caster": "passes out".
    pub(crate) why: String,
    pub(crate) is_cured_by_rest: bool,
}

/// Another reading of the rules, under which reports show the chance of success too.
#[derive(Clone, Debug)]
pub(crate) struct Alternative {
    pub(crate) key: &'static str,
    pub(crate) value: String,
    pub(crate) why: &'static str,
}

impl Sheet {
    /// Gives a sheet with no outcomes yet, and only the metrics that the engine counts.
    pub(crate) fn new(system: &'static str) -> Self {
        Self {
            system,
            metrics: vec![Metric::SUCCESSES, Metric::TRIES],
            outcomes: Vec::new(),
            facts: Vec::new(),
            terms: Vec::new(),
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
            halts: Vec::new(),
            warnings: Vec::new(),
            alternative: None,
            implied: Vec::new(),
            steps: Vec::new(),
            levels: Vec::new(),
        }
    }

    /// The facts, in the order in which they were added.
    pub fn facts(&self) -> &[Fact] {
        &self.facts
    }

    /// The system's name.
    pub fn system(&self) -> &str {
        self.system
    }

    /// The totals that a trial runs up.
    pub fn metrics(&self) -> &[Metric] {
        &self.metrics
    }

    /// The ways in which a trial can end.
    pub fn outcomes(&self) -> &[&'static Outcome] {
        &self.outcomes
    }

    /// What a reader must know to read the figures right.
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.all_notes().map(String::as_str)
    }

    pub(crate) fn all_notes(&self) -> impl Iterator<Item = &String> {
        self.rule_notes.iter().chain(&self.success_note).chain(&self.notes)
    }

    pub(crate) fn metric(&self, metric: Metric) -> Option<Metric> {
        self.metrics.iter().copied().find(|own| own.slot() == metric.slot())
    }

    /// By name, since another ritual's own metric may have the slot of one of this ritual's.
    pub(crate) fn named(&self, name: &str) -> Option<Metric> {
        self.metrics.iter().chain(&Metric::STANDARD).copied().find(|own| own.name() == name)
    }

    /// Every metric that reports list, in their order.
    pub(crate) fn reported_metrics(&self) -> Vec<Metric> {
        let mut metrics = Vec::with_capacity(Metric::STANDARD.len() + self.metrics.len());
        metrics.extend(Metric::STANDARD.iter().map(|&it| self.metric(it).unwrap_or(it)));
        // The standard ones have the first slots.
        metrics.extend(self.metrics.iter().filter(|own| own.slot() >= Metric::STANDARD.len()));
        metrics
    }

    /// Every metric that it adds to, and of which less is better.
    pub(crate) fn tolls(&self) -> Vec<Metric> {
        let usual =
            [Metric::COST, Metric::SILVER, Metric::MINUTES, Metric::FATIGUE, Metric::BACKLASH];
        let usual = usual.into_iter().filter_map(|metric| self.metric(metric));
        usual.chain(self.own_tolls.iter().copied()).collect()
    }

    /// The metric that answers "what does it cost?": coins, where the system has any.
    pub(crate) fn price(&self) -> Metric {
        self.price
            .or(self.metric(Metric::SILVER))
            .or(self.metric(Metric::COST))
            .unwrap_or(Metric::COST)
    }
}
