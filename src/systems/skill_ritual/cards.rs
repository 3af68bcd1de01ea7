//! The seven cards, and a blank one.

use super::keys::Difficulty::{self, Hard, Moderate};
use super::keys::{Kind, Usage};
use crate::engine::Outcome;

pub(super) struct Card {
    pub(super) level: i32,
    pub(super) usage: Usage,
    pub(super) minutes: f64,
    pub(super) in_combat: bool,
    pub(super) check: Difficulty,
    pub(super) support: Difficulty,
    /// Only the caster can Support, and only once.
    pub(super) supports_alone: bool,
    pub(super) successes: i32,
    pub(super) failures: i32,
    pub(super) results: &'static Results,
}

/// Won with no failure, won, lost with a success, and lost with none.
pub(super) type Results = [Outcome; 4];

const fn results([flawless, success, partial, failed]: [&'static str; 4]) -> Results {
    [
        Outcome::success("flawless", flawless),
        Outcome::success("success", success),
        Outcome::failure("partial", partial),
        Outcome::failure("failed", failed),
    ]
}

const BLANK: Card = Card {
    level: 1,
    usage: Usage::Encounter,
    minutes: 1.0,
    in_combat: true,
    check: Moderate,
    support: Moderate,
    supports_alone: false,
    successes: 2,
    failures: 3,
    results: &results([
        "The ritual works, with no failure on the way.",
        "The ritual works, after a failure or more.",
        "The ritual fails, though a check passed.",
        "The ritual fails, and no check passed.",
    ]),
};

const KNOCK: Card = Card {
    results: &results([
        "The lock opens without a slip.",
        "The lock opens, after a slip or more.",
        "The lock holds, but the next ally to pick it has +2.",
        "The lock holds.",
    ]),
    ..BLANK
};

const MAGIC_CIRCLE: Card = Card {
    level: 5,
    usage: Usage::Daily,
    check: Hard,
    support: Hard,
    failures: 1,
    results: &results([
        "For an hour, only enemies above the caster's level can enter, and they are weakened.",
        "The full circle stands for an hour, despite a failure.",
        "A smaller circle stands for 30 minutes, and bars only enemies of a lower level.",
        "The circle gains nothing from the checks, and fades in 30 minutes.",
    ]),
    ..BLANK
};

const SENDING: Card = Card {
    level: 5,
    usage: Usage::Daily,
    minutes: 5.0,
    support: Hard,
    results: &results([
        "The message arrives at the first attempt, and can be answered.",
        "The message arrives, and can be answered.",
        "A check passed, but the message may be garbled and cannot be answered.",
        "The message may be garbled, and cannot be answered.",
    ]),
    ..BLANK
};

const TONGUES: Card = Card {
    usage: Usage::Daily,
    in_combat: false,
    support: Hard,
    results: &results([
        "The caster speaks and writes the language until the next extended rest.",
        "The caster speaks the language until the next extended rest.",
        "A check passed, but only one text or conversation is understood.",
        "Only one text or conversation is understood.",
    ]),
    ..BLANK
};

const BREW_POTION: Card =
    Card { minutes: 60.0, in_combat: false, check: Hard, successes: 6, failures: 1, ..BLANK };

pub(super) const FLAWLESS_BREW: &Outcome =
    &Outcome::success("flawless", "Every check passes: the quickest, cheapest and best potion.");
const IMPROVED: &str = "The potion is brewed sooner, and perhaps for less.";
const PLAIN: &str = "An ordinary potion, at the full price and time.";
/// Plain and improved brews: as failures, and as successes.
pub(super) static LESSER_BREWS: [[Outcome; 2]; 2] = [
    [Outcome::failure("plain", PLAIN), Outcome::failure("improved", IMPROVED)],
    [Outcome::success("plain", PLAIN), Outcome::success("improved", IMPROVED)],
];

const AWESOME_JUMP: Card = Card {
    level: 5,
    support: Hard,
    supports_alone: true,
    results: &results([
        "A huge leap, in any direction, at the first attempt.",
        "A huge leap, in any direction.",
        "A check passed, but the leap is a short one.",
        "The leap is a short one.",
    ]),
    ..BLANK
};

const INFILTRATION: Card = Card {
    usage: Usage::Daily,
    minutes: 10.0,
    in_combat: false,
    support: Hard,
    supports_alone: true,
    results: &results([
        "The area is crossed unseen, without a slip.",
        "The area is crossed unseen.",
        "The caster gets partway, and may yet slip away uncaught.",
        "The caster gets nowhere, but may yet slip away uncaught.",
    ]),
    ..BLANK
};

impl Kind {
    pub(super) fn card(self) -> &'static Card {
        match self {
            Self::Knock => &KNOCK,
            Self::MagicCircle => &MAGIC_CIRCLE,
            Self::Sending => &SENDING,
            Self::Tongues => &TONGUES,
            Self::BrewPotion => &BREW_POTION,
            Self::AwesomeJump => &AWESOME_JUMP,
            Self::Infiltration => &INFILTRATION,
            Self::Custom => &BLANK,
        }
    }
}
