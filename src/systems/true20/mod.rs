//! True20 arcane rituals, by elf23.

mod casting;
mod keys;
mod sheet;

use super::{AnyCasting, Assumption, Basis, Decision, Pick, Settings, Tables};
use crate::keys::Mark::{Host, Ruling};
use casting::True20;

pub(super) static BASIS: Basis = Basis {
    name: "true20",
    procedure: include_str!("true20.rules"),
    tables: || Tables {
        caster: keys::Caster::keys(),
        ritual: keys::Ritual::keys(),
        situation: keys::Situation::keys(),
        plan: keys::Learning::keys(),
        rules: keys::Rules::keys(),
    },
    assumptions: &[
        Assumption {
            we_play: "Fast and Careful together leave the time as it was.",
            mark: Ruling("It does not say whether they can be combined."),
            switch: Some("ritual.challenges"),
        },
        Assumption {
            we_play: "Fatigue lowers only Strength and Dexterity, so it changes no roll here.",
            mark: Host,
            switch: None,
        },
        Assumption {
            we_play: "Conviction usually rerolls only a failed Ritual check that a 20 would pass.",
            mark: Host,
            switch: Some("plan.play"),
        },
    ],
    casting: AnyCasting::of::<True20>(),
    decisions,
    exchange_rate: Some(super::ExchangeRate {
        key: "rules.silver_at_cost_10",
        buys: "a True20 cost of 10",
    }),
};

fn decisions(settings: &Settings) -> Vec<Decision> {
    let take_10 = Decision::whether("Take 10", "caster.take_10");
    if settings.table::<keys::Ritual>("ritual").action != keys::Action::Perform {
        return vec![take_10, Decision::whether("Take 20", "caster.take_20")];
    }
    let situation: keys::Situation = settings.table("situation");
    let synergy = situation.synergy_check + situation.synergy_cost;
    let to_cost = |points: i32| Pick {
        label: format!("{points} synergy to cost"),
        settings: vec![
            ("situation.synergy_cost", points.into()),
            ("situation.synergy_check", (synergy - points).into()),
        ],
    };
    vec![
        Decision::whether("Fast", "ritual.challenges.fast"),
        Decision::whether("Careful", "ritual.challenges.careful"),
        Decision::whether("Masterwork", "ritual.challenges.masterwork"),
        Decision::whether("Efficient", "ritual.challenges.efficient"),
        take_10,
        Decision((0..=synergy).map(to_cost).collect()),
    ]
}
