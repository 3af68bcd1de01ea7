//! Teomallki Immu rituals, from Shadows Over The South, a World of Darkness game.

mod casting;
mod keys;
mod sheet;

use super::{AnyCasting, Assumption, Basis, Casting, Decision, Settings, Tables};
use crate::keys::Mark::{Host, Ruling};
use crate::words::count;
use casting::Immu;

pub(super) static BASIS: Basis = Basis {
    name: "immu",
    procedure: include_str!("immu.rules"),
    tables: || Tables {
        caster: keys::Caster::keys(),
        ritual: keys::Ritual::keys(),
        situation: keys::Situation::keys(),
        plan: Vec::new(),
        rules: keys::Rules::keys(),
    },
    assumptions: &[
        Assumption {
            we_play: "A point of Willpower adds a success after the 1s have cancelled, and the roll cannot botch.",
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
    casting: AnyCasting::of::<Immu>(),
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
