//! The tier system's keys, tables and constants.

use crate::keys::Die;
use crate::keys::shapes::*;
use crate::keys::{Key, Shape};
use std::collections::BTreeMap;

choices! {
    enum Group {
        Metal = "metal", Gem = "gem", Herb = "herb", Alchemy = "alchemy", CreaturePart = "creature-part",
        LifeEssence = "life-essence", NaturalEnergy = "natural-energy", Worked = "worked",
    }
    enum Learn { Known = "known", Research = "research" }
    enum DiceRule { Sum = "sum", Highest = "highest" }
    enum ResearchHours { Example = "example", Formula = "formula" }
}

/// The highest tier, school rank and potency.
pub(super) const TOP: i32 = 7;

fn rank() -> Key {
    whole(1..=TOP.into())
}

fn die(example: i32) -> Key {
    Key::from(Shape::Die).required(example)
}

fn schools(least_rank: i128) -> Key {
    Key::from(Shape::Named(Box::new(Shape::Whole(least_rank..=TOP.into())), 20))
        .example(json!({ "power-forces": 2, "time": 3 }))
}

fn silver() -> Key {
    number(0.0..=1e9, 100.0)
}

const EASINGS: &str =
    "Its example lowers the difficulty by 5 with four easings, and does not give each one's share.";

keys! {
    struct Caster {
        /// The Ritual Casting die.
        skill_die: Die = die(12),
        /// The Intelligence die.
        attribute_die: Die = die(10),
        /// Added to the roll.
        bonus: i32 = modifier().or(0).starting_at(2),
        /// The silver pieces in the purse. By default there is no limit.
        silver: Option<f64> = number(0.0..=1e12, 100.0).example(5000),
        /// The caster's rank in each school. By default, all that the ritual asks.
        schools: Option<BTreeMap<String, i32>> = schools(0),
        /// Whether the caster owns a magical library, which makes research cheaper.
        library: bool = switch(),
        /// Whether the caster owns a laboratory, which makes research cheaper.
        laboratory: bool = switch(),
    }

    struct Material {
        /// What it is called. A name from the source's lists brings its group and potency.
        name: String = Key::from(Shape::Text(100)).required("Gold"),
        /// Its group.
        group: Option<Group> = choice::<Group>(),
        /// Its potency.
        potency: Option<i32> = rank(),
        /// Its price in sp, in place of the estimate.
        price: Option<f64> = silver(),
    }

    struct Ritual {
        /// The ritual's tier.
        tier: i32 = rank().required(3),
        /// The rank that the formula asks in each school. By default, one school at the tier's rank.
        schools: Option<BTreeMap<String, i32>> = schools(1),
        /// Times that two base components become one of the next potency up.
        upgrades: i32 = whole(0..=7).or(0),
        /// Times that one base component becomes two of the next potency down.
        downgrades: i32 = whole(0..=7).or(0),
        /// Base components raised by one potency, to ease the casting.
        boosts: i32 = whole(0..=7).or(0),
        /// Components added to ease the casting: 2 at most, unless `rules.most_extras` says otherwise.
        extras: i32 = whole(0..=20).or(0),
        /// Whether two extras are condensed into one of the next potency up.
        condense_extras: bool = switch(),
        /// Whether the effect is permanent.
        permanent: bool = switch(),
        /// Whether the preparation is prolonged.
        prolonged_preparation: bool = switch(),
        /// Whether the casting is prolonged.
        prolonged_casting: bool = switch(),
        /// Whether the formula requires mastery of a further skill.
        required_mastery: bool = switch(),
        /// The components by name. Their potencies must be those that the formula needs.
        materials: Option<Vec<Material>> = list(table(Material::keys()), 0..=100)
            .example(json!([{ "name": "Gold" }, { "name": "Alexandrite" }, { "name": "Tamariske", "price": 90 }])),
        /// Lets `materials` differ from the formula: those not needed are dropped, and the rest estimated.
        estimate_unlisted: bool = switch(),
        /// Replaces the base difficulty.
        dc: Option<i32> = dc().example(14),
        /// Replaces the tier's preparation time.
        preparation_minutes: Option<f64> = number(0.0..=1e5, 1.0).example(9),
        /// Replaces the tier's casting time.
        casting_rounds: Option<f64> = number(0.0..=1e5, 1.0).example(5),
    }

    struct Crafter {
        /// The crafter's skill die: a d10 or better.
        skill_die: Die = die(12),
        /// The crafter's attribute die.
        attribute_die: Die = die(10),
        /// Added to the crafter's roll.
        bonus: i32 = modifier().or(0),
        /// The fee for each attempt, in sp.
        fee: f64 = silver().or(0),
    }

    struct Situation {
        /// Added to the difficulty, for weather, light and the like.
        difficulty_adjust: i32 = modifier().or(0),
        /// Multiplies the hours of research, for a poor place to work.
        research_time_factor: f64 = number(0.0..=100.0, 0.25).or(1),
        /// The share of the price saved by making or gathering materials oneself.
        materials_discount: f64 = chance().or(0),
        /// Helpers, who shorten the preparation.
        helpers: i32 = whole(0..=100).or(0),
        /// Whether the caster has a master's item for a permanent effect already, or the effect needs none.
        has_item: bool = switch(),
        /// The master who must first make the item to be enchanted.
        crafter: Option<Crafter> = table(Crafter::keys())
            .example(json!({ "skill_die": 12, "attribute_die": 10, "bonus": 4, "fee": 500 })),
    }

    struct Learning {
        /// Whether the formula must be researched before the first try.
        learn: Learn = choice::<Learn>().or("known"),
    }

    struct Rules {
        /// Whether the skill and attribute dice are added, or the higher is kept.
        dice: DiceRule = choice::<DiceRule>().or("sum").ruling("It never says how the dice are rolled."),
        /// Whether a die that shows its top face is rolled again and added.
        exploding: bool = switch().ruling("It never says how the dice are rolled."),
        /// The chance that a failed casting uses the materials up.
        materials_lost: f64 = chance().or(1).ruling("On a failure the materials are \"possibly\" lost."),
        /// Whether research hours follow the source's example, or its formula, which also multiplies by the tier.
        research_hours: ResearchHours = choice::<ResearchHours>().or("example").ruling("Its formula multiplies by the tier; its worked example does not."),
        /// Whether a crafted item is left along with the materials of a failed try.
        item_kept: bool = switch().or(true).ruling("It does not say what a failure does to the item."),
        /// Whether extras also count as surplus components, which raise the difficulty.
        extras_are_surplus: bool = switch().ruling("Surplus components raise the difficulty, yet two extras are said to give a full −2."),
        /// Whether a component of potency p is estimated at base^p / p, so that a plain formula costs base^tier, or at base^p.
        price_shared: bool = switch().or(true).ruling("It prices a whole ritual at 7^tier, and no single component."),
        /// Taken off the difficulty for each boost.
        boost_easing: i32 = modifier().or(1).ruling(EASINGS),
        /// Taken off the difficulty for each prolonged time.
        prolonged_easing: i32 = modifier().or(1).ruling(EASINGS),
        /// Taken off the difficulty for required mastery.
        mastery_easing: i32 = modifier().or(2).ruling(EASINGS),
        /// Minutes of preparation, by tier.
        preparation_minutes: [f64; 7] = list(number(0.0..=1e5, 1.0), 7..=7).or(json!([1, 3, 6, 12, 20, 35, 60])).ruling("Its table of times is missing; only tiers 1, 3 and 7 are given."),
        /// Rounds of casting, by tier.
        casting_rounds: [f64; 7] = list(number(0.0..=1e5, 1.0), 7..=7).or(json!([1, 2, 4, 6, 10, 15, 20])).ruling("Its table of times is missing; only tiers 1, 3 and 7 are given."),
        /// Minutes of preparation added for each shortfall.
        shortfall_minutes: f64 = number(0.0..=1e4, 1.0).or(0).ruling("Shortfalls add time from the missing table, but its example adds none."),
        /// Rounds of casting added for each shortfall.
        shortfall_rounds: f64 = number(0.0..=1e4, 1.0).or(0).ruling("Shortfalls add time from the missing table, but its example adds none."),
        /// The share of the caster's own work of preparation that each helper does in the same time.
        helper_share: f64 = chance().or(0.5).ruling("Helpers can alter the preparation time; it gives no figure."),
        /// The base of prices: a plain formula costs this to the power of its tier, in sp.
        price_base: f64 = number(1.0..=100.0, 1.0).or(7),
        /// The base difficulty for each tier.
        difficulty_per_tier: i32 = whole(0..=100).or(5),
        /// The surplus components that add 1 to the difficulty.
        surplus_per_point: i32 = whole(1..=100).or(2),
        /// Taken off the difficulty for each component under the base number.
        fewer_easing: i32 = modifier().or(1),
        /// Taken off the difficulty for each extra.
        extra_easing: i32 = modifier().or(1),
        /// The most extras.
        most_extras: i32 = whole(0..=20).or(2),
        /// The most schools in which the caster may fall short.
        most_shortfalls: usize = whole(0..=20).or(2),
        /// The most ranks by which the caster may fall short in a school.
        most_ranks_short: i32 = whole(0..=7).or(1),
        /// Added to the difficulty of a permanent effect.
        permanent_difficulty: i32 = modifier().or(4),
        /// The rank in Time that a permanent effect asks.
        permanent_time: i32 = whole(0..=7).or(6),
        /// The rank in Primal Essence that a permanent effect asks.
        permanent_essence: i32 = whole(0..=7).or(3),
        /// What the crafter must roll.
        crafter_dc: i32 = dc().or(20),
        /// The least skill die of a master crafter.
        crafter_least_die: Die = Key::from(Shape::Die).or(10),
        /// How many times as long a prolonged time is.
        prolonged_factor: f64 = number(1.0..=10.0, 1.0).or(3),
        /// The length of a round, in seconds.
        round_seconds: f64 = number(0.0..=600.0, 1.0).or(6),
        /// Hours of research for each school rank.
        research_hours_per_rank: f64 = number(0.0..=1000.0, 1.0).or(30),
        /// The cost of an hour of research, in sp.
        research_rate: f64 = number(0.0..=1e4, 1.0).or(20),
        /// What a library saves in each hour of research, in sp.
        library_saving: f64 = number(0.0..=1e4, 1.0).or(2),
        /// What a laboratory saves in each hour of research, in sp.
        laboratory_saving: f64 = number(0.0..=1e4, 1.0).or(2),
    }
}
