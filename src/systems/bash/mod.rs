//! BASH! rituals, from Awesome Powers 16.

mod casting;
mod keys;

use super::{AnyCasting, Assumption, Basis, Decision, Settings, Tables};
use crate::keys::Mark::{Host, Ruling};
use crate::words::count;
use casting::Bash;

pub(super) static BASIS: Basis = Basis {
    name: "bash",
    procedure: include_str!("bash.rules"),
    tables: || Tables {
        caster: keys::Caster::keys(),
        ritual: keys::Ritual::keys(),
        situation: keys::Situation::keys(),
        plan: Vec::new(),
        rules: keys::Rules::keys(),
    },
    assumptions: &[
        Assumption {
            we_play: "A roll is 2d6; doubles add a d6, and another for as long as the new die matches.",
            mark: Host,
            switch: None,
        },
        Assumption {
            we_play: "A specialty rolls twice and keeps the better; an attack hits if it beats the defense.",
            mark: Host,
            switch: None,
        },
        Assumption {
            we_play: "Under best play, Hero Points add 1 each to the progress, after the page's attacks.",
            mark: Ruling("It does not say when in a page they are spent."),
            switch: Some("plan.play"),
        },
        Assumption {
            we_play: "A wizard usually burns charges on every page, needed or not, and always keeps one.",
            mark: Ruling("The caster can spend further charges for a bonus; it does not say when."),
            switch: Some("ritual.burn_charges"),
        },
    ],
    casting: AnyCasting::of::<Bash>(),
    decisions,
    exchange_rate: None,
};

fn decisions(settings: &Settings) -> Vec<Decision> {
    let caster: keys::Caster = settings.table("caster");
    let spare = if caster.wizardry { (caster.charges - 1).max(0) } else { 0 };
    vec![Decision::among("ritual.burn_charges", 0..=spare, |burnt| {
        format!("burn {} a page", count(burnt, "charges"))
    })]
}
