//! Skill rituals for D&D 4e, from Homebrew Skill Rituals, part 1.

mod casting;
mod keys;

use super::{AnyCasting, Assumption, Basis, Decision, Tables};
use crate::keys::Choice;
use crate::keys::Mark::{Host, Ruling};
use casting::SkillRitual;

pub(super) static BASIS: Basis = Basis {
    name: "skill-ritual",
    procedure: include_str!("skill-ritual.rules"),
    tables: || Tables {
        caster: keys::Caster::keys(),
        ritual: keys::Ritual::keys(),
        situation: keys::Situation::keys(),
        plan: Vec::new(),
        rules: keys::Rules::keys(),
    },
    assumptions: &[
        Assumption {
            we_play: "A natural 1 or 20 is not special on a check.",
            mark: Host,
            switch: None,
        },
        Assumption {
            we_play: "A check has at most one Support roll. Allies usually give theirs before the first checks.",
            mark: Ruling("An ally can support once; it does not say whether Support stacks."),
            switch: Some("situation.support"),
        },
        Assumption {
            we_play: "Magic Circle may be cast in combat.",
            mark: Ruling(
                "Its card has a combat time, though Preparation rituals are said to have none.",
            ),
            switch: Some("situation.combat"),
        },
    ],
    casting: AnyCasting::of::<SkillRitual>(),
    decisions: |_| {
        let names = keys::Support::NAMES.iter().copied();
        vec![Decision::among("situation.support", names, |by| format!("Support: {by}"))]
    },
    exchange_rate: None,
};
