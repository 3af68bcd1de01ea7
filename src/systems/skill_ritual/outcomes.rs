//! What each outcome means on each card.

use super::keys::Kind;
use crate::engine::{Outcome, Tone};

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

static BLANK: Results = results([
    "The ritual works, with no failure on the way.",
    "The ritual works, after a failure or more.",
    "The ritual fails, though a check passed.",
    "The ritual fails, and no check passed.",
]);

static KNOCK: Results = results([
    "The lock opens without a slip.",
    "The lock opens, after a slip or more.",
    "The lock holds, but the next ally to pick it has +2.",
    "The lock holds.",
]);

static MAGIC_CIRCLE: Results = results([
    "For an hour, only enemies above the caster's level can enter, and they are weakened.",
    "The full circle stands for an hour, despite a failure.",
    "A smaller circle stands for 30 minutes, and bars only enemies of a lower level.",
    "The circle gains nothing from the checks, and fades in 30 minutes.",
]);

static SENDING: Results = results([
    "The message arrives at the first attempt, and can be answered.",
    "The message arrives, and can be answered.",
    "A check passed, but the message may be garbled and cannot be answered.",
    "The message may be garbled, and cannot be answered.",
]);

static TONGUES: Results = results([
    "The caster speaks and writes the language until the next extended rest.",
    "The caster speaks the language until the next extended rest.",
    "A check passed, but only one text or conversation is understood.",
    "Only one text or conversation is understood.",
]);

static AWESOME_JUMP: Results = results([
    "A huge leap, in any direction, at the first attempt.",
    "A huge leap, in any direction.",
    "A check passed, but the leap is a short one.",
    "The leap is a short one.",
]);

static INFILTRATION: Results = results([
    "The area is crossed unseen, without a slip.",
    "The area is crossed unseen.",
    "The caster gets partway, and may yet slip away uncaught.",
    "The caster gets nowhere, but may yet slip away uncaught.",
]);

pub(super) const FLAWLESS_BREW: &Outcome =
    &Outcome::success("flawless", "Every check passes: the quickest, cheapest and best potion.");
pub(super) const IMPROVED_BREW: &Outcome =
    &Outcome::success("improved", "The potion is brewed sooner, and perhaps for less.")
        .with_tone(Tone::LesserSuccess);
pub(super) const PLAIN_BREW: &Outcome =
    &Outcome::success("plain", "An ordinary potion, at the full price and time.")
        .with_tone(Tone::LesserSuccess);

impl Kind {
    pub(super) fn results(self) -> &'static Results {
        match self {
            Self::Knock => &KNOCK,
            Self::MagicCircle => &MAGIC_CIRCLE,
            Self::Sending => &SENDING,
            Self::Tongues => &TONGUES,
            Self::AwesomeJump => &AWESOME_JUMP,
            Self::Infiltration => &INFILTRATION,
            Self::BrewPotion | Self::Custom => &BLANK,
        }
    }
}
