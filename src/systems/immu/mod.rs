//! Teomallki Immu rituals, from Shadows Over The South, a World of Darkness game.

mod casting;
mod keys;
mod play;
mod pool;
mod sheet;

use super::{Assumption, Decision, RuleSet, Settings, Tables};
use crate::engine::Ritual;
use crate::keys::Mark::{Host, Ruling};
use crate::words::count;
use casting::Immu;
use std::sync::LazyLock;

pub(super) static RULE_SET: RuleSet = RuleSet {
    name: "immu",
    title: "Immu",
    credit: "Teomallki Immu rituals, from the Shadows Over The South wiki, by Glyff, Hoots and its Storytellers",
    outcomes: &["success", "partial", "failed", "botched"],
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
            we_play: "Each 1 cancels a success. A point of Willpower adds one after that, and the roll cannot botch.",
            mark: Host,
            switch: None,
        },
        Assumption {
            we_play: "Divine, ward, purify, create and destroy have the task that their name suggests.",
            mark: Ruling("It ties tasks to each Immu, but not to keywords."),
            switch: Some("ritual.task"),
        },
        Assumption {
            we_play: "A ward or an enchantment needs as many successes as its Waka, without the extra lifeforce.",
            mark: Ruling("It gives their cost and duration, but no threshold."),
            switch: Some("ritual.threshold"),
        },
        Assumption {
            we_play: "A ritual costs the dots that it uses.",
            mark: Ruling(
                "Its rule says so; some examples charge the caster's dots, or 1 in self-defense.",
            ),
            switch: Some("ritual.waka"),
        },
    ],
    build: |settings, plan, problems| Some(Ritual::new(Immu::new(settings, plan, problems), plan)),
    decisions,
    exchange_rate: None,
};

fn decisions(settings: &Settings) -> Vec<Decision> {
    let ritual: keys::Ritual = settings.table("ritual");
    let rolls = Immu::new(settings, Default::default(), &mut Default::default()).rolls;
    let willpower = settings.table::<keys::Caster>("caster").willpower;
    vec![
        Decision::among("ritual.willpower_steps", 0..=ritual.duration as i32, |steps| {
            count(steps, "Willpower steps")
        }),
        Decision::among("ritual.willpower_successes", 0..=rolls.min(willpower), |rolls| {
            format!("Willpower on {}", count(rolls, "rolls"))
        }),
    ]
}
