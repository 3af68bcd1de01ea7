//! BASH! rituals, from Awesome Powers 16.

mod casting;
mod keys;
mod page;
mod play;
mod roll;

use super::{Assumption, Decision, RuleSet, Settings, Tables};
use crate::engine::Ritual;
use crate::keys::Mark::{Host, Ruling};
use crate::words::count;
use casting::Bash;
use std::sync::LazyLock;

pub(super) static RULE_SET: RuleSet = RuleSet {
    name: "bash",
    title: "BASH!",
    credit: "Rituals, from Awesome Powers 16 for BASH!, by BASHMAN",
    outcomes: &["success", "out-of-time", "awry"],
    keys: LazyLock::new(|| {
        Tables {
            caster: keys::Caster::keys(),
            ritual: keys::Ritual::keys(),
            situation: keys::Situation::keys(),
            plan: Vec::new(),
            rules: keys::Rules::keys(),
        }
        .file_keys()
    }),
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
            we_play: "A wizard burns charges on every page, needed or not, and always keeps one.",
            mark: Ruling("The caster can spend further charges for a bonus; it does not say when."),
            switch: Some("ritual.burn_charges"),
        },
    ],
    build: |settings, plan, problems| Some(Ritual::new(Bash::new(settings, problems), plan)),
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
