//! BASH!'s keys and constants.

use crate::keys::shapes::*;

choices! {
    enum Awry { Ends = "ends", Continues = "continues" }
}

pub(super) const MOST_PAGES: i32 = 1000;

keys! {
    struct Caster {
        /// The multiplier of the Occultism/Rituals skill.
        multiplier: i32 = whole(1..=100).required(3),
        /// Whether rituals are the caster's specialty: roll twice and keep the better.
        specialty: bool = switch(),
        /// Added to the dice, before the multiplier.
        dice_bonus: i32 = modifier().or(0),
        /// Added to the result, after the multiplier.
        result_bonus: i32 = whole(-1000..=1000).or(0),
        /// Hero Points, for Power Tricks. Best play also adds them to the progress.
        hero_points: i32 = whole(0..=1000).or(0),
        /// Hero Dice. Usually one is spent on each page until they run out.
        hero_dice: i32 = whole(0..=1000).or(0),
        /// Whether the ritual invokes the Wizardry power.
        wizardry: bool = switch(),
        /// Wizardry charges.
        charges: i32 = whole(0..=100).or(5),
        /// The multiplier of Defense or Mental Defense.
        defense: i32 = whole(0..=100).or(1),
        /// The multiplier of Soak.
        soak: i32 = whole(0..=100).or(1),
    }

    struct Ritual {
        /// The Rank of the power.
        rank: i32 = whole(1..=1000).required(3),
        /// Complications: each counts as a Rank, and gains a point of Rank or Enhancement.
        complications: i32 = whole(0..=1000).or(0),
        /// Whether an unwilling creature or artifact fuels the ritual.
        unwilling: bool = switch(),
        /// Whether the ritual is a Power Trick, paid for with a Hero Point.
        power_trick: bool = switch(),
        /// Whether a second Hero Point makes the Power Trick last.
        extended: bool = switch(),
        /// Wizardry charges to burn on each page.
        burn_charges: i32 = whole(0..=100).or(0),
        /// How long a sustained power lasts, which is also the wait before another try.
        duration_hours: Option<f64> = number(1.0..=168.0, 1.0).example(24),
        /// Replaces the Goal.
        goal: Option<i32> = whole(1..=1_000_000).example(100),
        /// Replaces the Time Frame.
        pages: Option<i32> = whole(1..=MOST_PAGES.into()).example(6),
    }

    struct Situation {
        /// Assistants who help conduct the ritual.
        assistants: i32 = whole(0..=100).or(0),
        /// Foes who may each attack on a page.
        attackers: i32 = whole(0..=20).or(1),
        /// The first page on which they can.
        attack_from_page: i32 = whole(1..=MOST_PAGES.into()).or(1),
        /// The chance that each of them attacks, on each page.
        attack_chance: f64 = chance().or(0),
        /// The attacker's multiplier.
        attack: i32 = whole(0..=100).or(1),
        /// The multiplier of the attack's damage; 0 for one that only distracts.
        damage: i32 = whole(0..=100).or(0),
    }

    struct Rules {
        /// Whether a roll that goes awry ends the try, or only twists a ritual that goes on.
        awry: Awry = choice::<Awry>().or("ends").ruling("On a 3 the outcome is twisted; it does not say whether the check goes on."),
        /// What each assistant adds to the dice.
        assistant_dice_bonus: i32 = modifier().or(1).ruling("The magician may have assistants; their effect is not given."),
        /// The length of a page, in seconds.
        page_seconds: f64 = number(0.0..=1e6, 1.0).or(6).ruling("Time is counted in pages, which have no fixed length."),
        /// The Goal for each Rank and complication.
        goal_per_rank: i32 = whole(1..=1000).or(30),
        /// The pages of the Time Frame before any Rank.
        base_pages: i32 = whole(0..=1000).or(2),
        /// The pages for each Rank and complication.
        pages_per_rank: i32 = whole(0..=1000).or(1),
        /// The points of Rank or Enhancement that a ritual gains before complications.
        points_gained: i32 = whole(0..=100).or(1),
        /// A roll of this goes awry. No roll is below 3, so 0 means never.
        awry_roll: i32 = whole(0..=20).or(3),
        /// Taken off each result when the source is unwilling.
        unwilling_penalty: i32 = whole(0..=1000).or(10),
        /// Added to the result for each charge burnt.
        charge_bonus: i32 = whole(0..=1000).or(10),
        /// The charges that a failed Wizardry ritual uses.
        failure_charges: i32 = whole(0..=100).or(1),
        /// The Hero Points that a Power Trick costs.
        trick_points: i32 = whole(0..=100).or(1),
        /// The Hero Points that extending it costs.
        extension_points: i32 = whole(0..=100).or(1),
        /// The share of a page's result that is kept when an attack misses.
        distracted_share: f64 = chance().or(0.5),
        /// What the roll counts as when a Hero Die is spent.
        hero_die_roll: i32 = whole(0..=100).or(20).host(),
        /// What a Hero Die adds to the cost, in Hero Points.
        hero_die_cost: i32 = whole(0..=100).or(5).host(),
    }
}
