//! What a ritual system has to say for itself.

use super::{Outcome, Sheet, Table};
use std::hash::Hash;

/// How far the caster is with what comes before the first try, such as learning the ritual.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preparation {
    /// On to the first try.
    Ready,
    /// [`System::prepare`] is called again.
    Again,
    /// The trial ends with no try.
    Failed(&'static Outcome),
}

/// One ritual's rules, as a state machine. Retries, rest and the end of a trial are the
/// [`Plan`](super::Plan)'s business, so a system plays only one try.
///
/// Each method must depend on nothing but `self`, its state and what the table rolls, because the
/// solver calls it again for each way that the dice can fall. Every try must end. Keep in the
/// states only what affects play, and [`Table::add`] the rest: the fewer states, the further the
/// solver reaches.
pub trait System: Send + Sync + 'static {
    /// What carries from one try to the next: resources and harm.
    type Caster: Clone + Eq + Hash;
    /// How far the current try has come.
    type Progress: Clone + Eq + Hash;

    /// The ritual's metrics, outcomes and facts.
    fn sheet(&self) -> Sheet;

    /// The caster at the start of a trial.
    fn caster(&self) -> Self::Caster;

    /// One step of what comes before the first try.
    #[inline]
    fn prepare(&self, caster: &mut Self::Caster, table: &mut impl Table) -> Preparation {
        let _ = (caster, table);
        Preparation::Ready
    }

    /// Pays for a try and starts it, or gives `None` if the caster cannot pay.
    fn begin(&self, caster: &mut Self::Caster, table: &mut impl Table) -> Option<Self::Progress>;

    /// One step of a try: a roll, or a check with its save. Gives the outcome once there is one.
    fn step(
        &self,
        caster: &mut Self::Caster,
        progress: &mut Self::Progress,
        table: &mut impl Table,
    ) -> Option<&'static Outcome>;

    /// Whether the caster is in a state to try again, given that the plan does or does not rest.
    #[inline]
    fn can_go_on(&self, caster: &Self::Caster, resting: bool) -> bool {
        let _ = (caster, resting);
        true
    }

    /// What happens before each further try. `rest` holds the minutes of rest, if the plan rests.
    #[inline]
    fn between_tries(&self, caster: &mut Self::Caster, rest: Option<f64>, table: &mut impl Table) {
        let _ = (caster, rest, table);
    }
}
