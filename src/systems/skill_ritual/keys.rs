//! The skill rituals' keys, tables and constants.

use crate::keys::shapes::*;
use crate::keys::{Key, Shape};
use std::collections::BTreeMap;

choices! {
    enum Kind {
        Knock = "knock", MagicCircle = "magic-circle", Sending = "sending", Tongues = "tongues",
        BrewPotion = "brew-potion", AwesomeJump = "awesome-jump", Infiltration = "infiltration", Custom = "custom",
    }
    enum Difficulty { Easy = "easy", Moderate = "moderate", Hard = "hard" }
    enum Usage { AtWill = "at-will", Encounter = "encounter", Daily = "daily" }
    enum Support { None = "none", Caster = "self", Ally = "ally", Both = "both" }
    enum DcTable { Compendium = "compendium", Errata = "errata" }
    enum CircleBurst { Result = "result", Expanded = "expanded" }
}

pub(super) type DcsByLevel = BTreeMap<Difficulty, Vec<i32>>;

fn level() -> Key {
    whole(1..=30)
}

fn dc_table(easy_moderate_hard: [[i32; 30]; 3]) -> Key {
    by::<Difficulty>(list(dc(), 30..=30), json!(easy_moderate_hard)).host().no_lever()
}

#[rustfmt::skip]
const COMPENDIUM: [[i32; 30]; 3] = [
    [ 8,  9,  9, 10, 10, 11, 11, 12, 12, 13, 13, 14, 14, 15, 15, 16, 16, 17, 17, 18, 19, 20, 20, 21, 21, 22, 22, 23, 23, 24],
    [12, 13, 13, 14, 15, 15, 16, 16, 17, 18, 19, 20, 20, 21, 22, 22, 23, 23, 24, 25, 26, 27, 27, 28, 29, 29, 30, 30, 31, 32],
    [19, 20, 21, 21, 22, 23, 23, 24, 25, 26, 27, 28, 29, 29, 30, 31, 31, 32, 33, 34, 35, 36, 37, 37, 38, 39, 39, 40, 41, 42],
];

/// One figure for every three levels.
#[rustfmt::skip]
const ERRATA: [[i32; 10]; 3] = [
    [ 5,  7,  8, 10, 11, 13, 14, 16, 17, 19],
    [10, 12, 14, 16, 18, 20, 22, 24, 26, 28],
    [15, 17, 19, 21, 23, 25, 27, 29, 31, 33],
];

/// A card, by what sets it apart from a blank one.
fn card(differences: serde_json::Value) -> Key {
    let mut card = json!({
        "level": 1, "usage": "encounter", "minutes": 1, "in_combat": true, "check": "moderate",
        "support": "moderate", "supports_alone": false, "successes": 2, "failures": 3,
    });
    differences
        .as_object()
        .into_iter()
        .flatten()
        .for_each(|(key, value)| card[key] = value.clone());
    table(Card::keys()).or(card)
}

impl Rules {
    pub(super) fn card(&self, kind: Kind) -> &Card {
        match kind {
            Kind::Knock => &self.knock,
            Kind::MagicCircle => &self.magic_circle,
            Kind::Sending => &self.sending,
            Kind::Tongues => &self.tongues,
            Kind::BrewPotion => &self.brew_potion,
            Kind::AwesomeJump => &self.awesome_jump,
            Kind::Infiltration => &self.infiltration,
            Kind::Custom => &self.custom,
        }
    }
}

keys! {
    struct Card {
        /// The level that a caster must have reached.
        level: i32 = level(),
        /// How often it can be used.
        usage: Usage = choice::<Usage>(),
        /// The minutes that it takes.
        minutes: f64 = number(0.0..=5e4, 1.0),
        /// Whether it can be cast in combat.
        in_combat: bool = Key::from(Shape::Switch),
        /// The difficulty of the check.
        check: Difficulty = choice::<Difficulty>(),
        /// The difficulty of Support.
        support: Difficulty = choice::<Difficulty>(),
        /// Whether only the caster can Support, and only once.
        supports_alone: bool = Key::from(Shape::Switch),
        /// The successes that win.
        successes: i32 = whole(1..=1000),
        /// The failures that lose.
        failures: i32 = whole(1..=1000),
    }

    struct Caster {
        /// The caster's level.
        level: i32 = level().required(5),
        /// The ability modifier. By default 4, and 1 more at levels 8, 14, 21 and 28.
        ability: Option<i32> = modifier().example(4),
        /// The whole bonus on the check. By default half the level + 5 + the ability.
        skill: Option<i32> = modifier().example(11),
        /// The bonus on the caster's own Support rolls. By default half the level + 5, or `skill` for a potion.
        support_skill: Option<i32> = modifier().example(7),
        /// Whether the caster is trained in the skills, as the source demands. If not, the default bonuses lack the 5 for training.
        trained: bool = switch().or(true),
        /// The gold pieces in the purse. By default there is no limit.
        gold: Option<f64> = number(0.0..=1e12, 10.0).example(200),
        /// Whether the caster has Ritual Caster, and so knows one more ritual.
        ritual_caster: bool = switch(),
    }

    struct Ritual {
        /// Which of the source's cards this is.
        kind: Kind = choice::<Kind>().required("magic-circle").no_lever().speaks_for_itself(),
        /// Replaces the card's difficulty.
        difficulty: Option<Difficulty> = choice::<Difficulty>().example("hard"),
        /// Replaces the DC from the table.
        dc: Option<i32> = dc().example(18),
        /// Replaces the successes that win.
        successes: Option<i32> = whole(1..=1000).example(4),
        /// Replaces the failures that lose.
        failures: Option<i32> = whole(1..=1000).example(3),
        /// Replaces the card's difficulty for Support.
        support_difficulty: Option<Difficulty> = choice::<Difficulty>().example("moderate"),
        /// Replaces the DC for Support.
        support_dc: Option<i32> = dc().example(15),
        /// Replaces the card's time.
        minutes: Option<f64> = number(0.0..=5e4, 1.0).example(10),
        /// Replaces how often it can be used.
        usage: Option<Usage> = choice::<Usage>().example("encounter"),
        /// The price in gold. By default 0, or `rules.potion_gp` for a potion.
        price_gp: Option<f64> = number(0.0..=1e7, 10.0).example(25),
    }

    struct Situation {
        /// Who makes Support rolls.
        support: Support = choice::<Support>().or("none"),
        /// The allies who can Support, each once in a try, where `support` has any.
        allies: i32 = whole(0..=20).or(1),
        /// The Thievery bonus of an ally who tries the lock once, at the check's DC, after a Knock fails.
        thievery: Option<i32> = modifier().example(9),
        /// The ally's bonus on Support. By default half the level + 5.
        ally_skill: Option<i32> = modifier().example(7),
        /// Whether it is cast in combat, at a check a round.
        combat: bool = switch(),
        /// The level whose DCs apply. By default the caster's.
        dc_level: Option<i32> = level().example(7),
    }

    struct Rules {
        /// Which table of DCs by level is used: the Rules Compendium's (2010) or the errata's (2008).
        dc_table: DcTable = choice::<DcTable>().or("compendium").ruling("It names Easy, Moderate and Hard DCs, and gives no figures."),
        /// Whether a missed Support roll counts as a failure.
        support_failure_counts: bool = switch().ruling("It does not say what a missed Support roll does."),
        /// Whether Magic Circle's burst is its successes, or 1 more.
        circle_burst: CircleBurst = choice::<CircleBurst>().or("result").ruling("The card's result lines give the successes; its check line expands a burst of 1 by them."),
        /// The least time that a potion takes.
        least_brew_minutes: f64 = minutes().or(0).ruling("Six successes take a full hour off an hour's work."),
        /// Whether every brew counts as a success, or only one that reaches its successes.
        brew_always_succeeds: bool = switch().or(true).ruling("A failed brew still yields a potion."),
        /// Whether a card's minutes are for each check, not for the whole ritual.
        minutes_per_check: bool = switch().ruling("A card reads \"1 minute or 1 standard action per check\"."),
        /// The minutes to wait before another try, by usage.
        wait_minutes: BTreeMap<Usage, f64> = by::<Usage>(minutes(), json!([0, 5, 1440])).ruling("An encounter ritual is ready in 5 minutes; a milestone can bring a daily one back sooner."),
        /// The card of Knock.
        knock: Card = card(json!({})),
        /// The card of Magic Circle.
        magic_circle: Card = card(json!({ "level": 5, "usage": "daily", "check": "hard", "support": "hard", "failures": 1 })),
        /// The card of Sending.
        sending: Card = card(json!({ "level": 5, "usage": "daily", "minutes": 5, "support": "hard" })),
        /// The card of Tongues.
        tongues: Card = card(json!({ "usage": "daily", "in_combat": false, "support": "hard" })),
        /// The card of Brew Potion.
        brew_potion: Card = card(json!({ "minutes": 60, "in_combat": false, "check": "hard", "successes": 6, "failures": 1 })),
        /// The card of Awesome Jump.
        awesome_jump: Card = card(json!({ "level": 5, "support": "hard", "supports_alone": true })),
        /// The card of Infiltration, whose check is the DM's to set.
        infiltration: Card = card(json!({ "usage": "daily", "minutes": 10, "in_combat": false, "support": "hard", "supports_alone": true })),
        /// The card that a custom ritual starts from.
        custom: Card = card(json!({})),
        /// The Compendium's DCs, for levels 1 to 30.
        compendium: DcsByLevel = dc_table(COMPENDIUM),
        /// The errata's DCs, for levels 1 to 30.
        errata: DcsByLevel = dc_table(ERRATA.map(|row| std::array::from_fn(|level| row[level / 3]))),
        /// What a passed Support roll adds to the next check.
        support_bonus: i32 = modifier().or(2),
        /// What a partial Knock adds to the next Thievery check.
        knock_bonus: i32 = modifier().or(2),
        /// What training adds to a skill.
        trained_bonus: i32 = modifier().or(5).host(),
        /// The usual ability modifier at level 1.
        starting_ability: i32 = modifier().or(4).host(),
        /// The levels at which it rises by 1.
        ability_rises_at: Vec<i32> = list(level(), 0..=30).or(json!([8, 14, 21, 28])).host().no_lever(),
        /// The minutes that a check takes in combat.
        combat_minutes: f64 = number(0.0..=5e4, 0.1).or(0.1).host(),
        /// The silver pieces in a gold piece.
        silver_per_gold: f64 = number(0.0..=100.0, 1.0).or(10).host(),
        /// The usual price of a potion in gold: a Potion of Healing's.
        potion_gp: f64 = number(0.0..=1e7, 10.0).or(50).host(),
        /// The successes that hasten a brew once, and make it improved.
        hasten_every: i32 = whole(1..=1000).or(2),
        /// The minutes that each hastening saves.
        hasten_minutes: f64 = minutes().or(20),
        /// The successes that cut a potion's price once.
        discount_every: i32 = whole(1..=1000).or(3),
        /// The share of the price that each cut saves.
        discount: f64 = chance().or(0.2),
        /// Added to the totals of an Awesome Jump's passed checks.
        jump_bonus: i32 = modifier().or(10),
        /// The points of that sum for each square jumped.
        jump_per_square: i32 = whole(1..=100).or(5).host(),
        /// The squares of a failed jump.
        failed_jump_squares: i32 = whole(0..=100).or(4),
        /// A caster learns another ritual every so many levels.
        ritual_every_levels: i32 = level().or(5),
    }
}
