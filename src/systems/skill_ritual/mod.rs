//! Skill rituals for D&D 4e, from Homebrew Skill Rituals, part 1.

mod casting;
mod keys;
mod outcomes;
mod play;

use super::{Assumption, Decision, RuleSet, Tables};
use crate::engine::Ritual;
use crate::keys::Choice;
use crate::keys::Mark::{Host, Ruling};
use casting::SkillRitual;
use std::sync::LazyLock;

pub(super) static RULE_SET: RuleSet = RuleSet {
    name: "skill-ritual",
    title: "Skill ritual",
    credit: "Homebrew Skill Rituals, part 1, a blog post for D&D 4e whose author is not named in our copy",
    outcomes: &["flawless", "success", "partial", "failed", "improved", "plain"],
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
            we_play: "A natural 1 or 20 is not special on a check.",
            mark: Host,
            switch: None,
        },
        Assumption {
            we_play: "A check has at most one Support roll. An ally's comes before the first check.",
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
    build: |settings, plan, problems| Some(Ritual::new(SkillRitual::new(settings, problems), plan)),
    decisions: |_| {
        let names = keys::Support::NAMES.iter().copied();
        vec![Decision::among("situation.support", names, |by| format!("Support: {by}"))]
    },
    exchange_rate: None,
};
