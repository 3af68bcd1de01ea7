//! Seven-tier rituals, from the Equran setting.

mod casting;
mod catalogue;
mod formula;
mod keys;
mod materials;
mod sheet;

use super::{AnyCasting, Assumption, Basis, Decision, Pick, Settings, Tables};
use crate::keys::Mark::Ruling;
use crate::words::count;
use casting::Tier;

pub(super) static BASIS: Basis = Basis {
    name: "tier",
    procedure: include_str!("tier.rules"),
    tables: || Tables {
        caster: keys::Caster::keys(),
        ritual: keys::Ritual::keys(),
        situation: keys::Situation::keys(),
        plan: keys::Learning::keys(),
        rules: keys::Rules::keys(),
    },
    assumptions: &[Assumption {
        we_play: "An upgrade uses up two base components, and a downgrade or a boost one.",
        mark: Ruling("One change is allowed for each tier; it does not say what a change uses up."),
        switch: None,
    }],
    casting: AnyCasting::of::<Tier>(),
    decisions,
    exchange_rate: None,
};

fn decisions(settings: &Settings) -> Vec<Decision> {
    let tier = settings.table::<keys::Ritual>("ritual").tier;
    let changes =
        |key, most, name: &'static str| Decision::among(key, 0..=most, |n: i32| count(n, name));
    let extras = |label: &str, extras: i32, condensed: bool| Pick {
        label: label.to_string(),
        settings: vec![
            ("ritual.extras", extras.into()),
            ("ritual.condense_extras", condensed.into()),
            // A changed formula keeps those of the named materials that it still needs.
            ("ritual.estimate_unlisted", true.into()),
        ],
    };
    vec![
        changes("ritual.upgrades", tier / 2, "upgrades"),
        changes("ritual.downgrades", tier, "downgrades"),
        changes("ritual.boosts", tier, "boosts"),
        Decision(vec![
            extras("no extra", 0, false),
            extras("1 extra", 1, false),
            extras("2 extras", 2, false),
            extras("2 extras condensed", 2, true),
        ]),
        Decision::whether("prolonged preparation", "ritual.prolonged_preparation"),
        Decision::whether("prolonged casting", "ritual.prolonged_casting"),
    ]
}
