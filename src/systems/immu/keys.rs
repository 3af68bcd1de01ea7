//! The Immu system's keys, tables and constants.

use crate::keys::shapes::*;
use std::collections::BTreeMap;

choices! {
    enum Path { Saudade = "saudade", Alitu = "alitu", Sandaru = "sandaru", Respiro = "respiro" }
    enum Keyword {
        Touch = "touch", Imbue = "imbue", Divine = "divine", Weaken = "weaken",
        Grasp = "grasp", Ward = "ward", Strike = "strike", Mend = "mend",
        Hold = "hold", Enchant = "enchant", Empower = "empower", Purify = "purify",
        Birth = "birth", Create = "create", Command = "command", Destroy = "destroy",
        Rebirth = "rebirth", Awaken = "awaken", Dominate = "dominate", Cataclysm = "cataclysm",
    }
    enum Task {
        Healing = "healing", Light = "light", Entropy = "entropy", Faith = "faith",
        Divination = "divination", Blessings = "blessings", Destruction = "destruction", Purification = "purification",
        Defense = "defense", Body = "body", Creation = "creation", Death = "death",
        Knowledge = "knowledge", Cleansing = "cleansing", Mind = "mind", Spirits = "spirits",
    }
    enum Speed { Ritual = "ritual", Spell = "spell" }
    enum Duration { Short = "short", Moderate = "moderate", Long = "long" }
    enum Wound { Bashing = "bashing", Lethal = "lethal", Aggravated = "aggravated" }
    enum Botch { Revised = "revised", Classic = "classic", None = "none" }
    enum OnBotch { Ends = "ends", Resets = "resets" }
    enum WardDots { Used = "used", Caster = "caster" }
    enum Tens { Single = "single", Double = "double", Reroll = "reroll" }
}

impl Ritual {
    pub(super) fn has(&self, keyword: Keyword) -> bool {
        self.keyword == keyword || self.further_keywords.contains(&keyword)
    }

    /// The keyword of the highest level, and that level.
    pub(super) fn highest(&self, rules: &Rules) -> (Keyword, i32) {
        let all = self
            .further_keywords
            .iter()
            .chain([&self.keyword])
            .map(|keyword| (*keyword, rules.keyword_level[keyword]));
        all.max_by_key(|(_, level)| *level).unwrap_or((self.keyword, 0))
    }
}

impl Keyword {
    pub(super) fn usual_task(self) -> Option<Task> {
        match self {
            Self::Divine => Some(Task::Divination),
            Self::Ward => Some(Task::Defense),
            Self::Purify => Some(Task::Purification),
            Self::Create => Some(Task::Creation),
            Self::Destroy => Some(Task::Destruction),
            _ => None,
        }
    }
}

pub(super) type Dots = BTreeMap<Path, i32>;
pub(super) const MOST_DICE: i32 = 100;

fn dots() -> crate::keys::Key {
    for_each::<Path>(whole(1..=5))
}

fn difficulty() -> crate::keys::Key {
    whole(2..=10)
}

const LASTING: &[&str] = &["ward", "enchant"];

keys! {
    struct Caster {
        /// The attribute that the Storyteller calls for.
        attribute: i32 = whole(0..=MOST_DICE.into()).required(3),
        /// The caster's dots in each Immu.
        immu: Dots = dots().required(json!({ "alitu": 3 })),
        /// The Waka at hand.
        waka: i32 = whole(0..=10_000).or(10),
        /// The Willpower at hand.
        willpower: i32 = whole(0..=1000).or(5),
    }

    struct Ritual {
        /// What the ritual does.
        keyword: Keyword = choice::<Keyword>().required("imbue").no_lever().speaks_for_itself(),
        /// Further keywords in the same ritual. Their levels, limits and tolls apply; `keyword` sets its cost and threshold.
        further_keywords: Vec<Keyword> = set_of::<Keyword>().no_lever(),
        /// The dots used of each Immu.
        immu: Dots = dots().required(json!({ "alitu": 3 })),
        /// The task, which is easier at ritual speed if it belongs to an Immu used.
        task: Option<Task> = choice::<Task>().example("blessings").no_lever(),
        /// A ritual has a roll for each dot; a spell has one. A strike is always a spell.
        speed: Speed = choice::<Speed>().or("ritual"),
        /// Whether it lasts a minute, an hour or a day for each Waka.
        duration: Duration = choice::<Duration>().or("short").starting_at("moderate"),
        /// The difficulty that the Storyteller sets. Healing has its own.
        difficulty: i32 = whole(1..=20).or(6),
        /// Willpower spent to lower the threshold by steps: long to moderate to short.
        willpower_steps: i32 = whole(0..=2).or(0),
        /// On so many of a try's first rolls, Willpower usually buys a success.
        willpower_successes: i32 = whole(0..=1000).or(0),
        /// Days for which Willpower sustains a ritual of level 3 or more.
        sustain_days: i32 = whole(0..=1000).or(0),
        /// The wounds to heal, which makes the ritual a healing.
        health_levels: Option<i32> = whole(1..=100).example(3).only_for("keyword", &["mend"]),
        /// The kind of the wounds healed or dealt.
        damage_type: Wound = choice::<Wound>().or("lethal").only_for("keyword", &["mend", "strike"]),
        /// Lifeforce poured in afterwards, to make it last.
        extra_lifeforce: i32 = whole(0..=10_000).or(0).only_for("keyword", LASTING),
        /// Willpower poured in afterwards, which counts as lifeforce does.
        extra_willpower: i32 = whole(0..=10_000).or(0).only_for("keyword", LASTING),
        /// Whether each success is stored in an object for later.
        stored: bool = switch(),
        /// Replaces the number of rolls.
        rolls: Option<i32> = whole(1..=1000).example(4),
        /// Replaces the cost in Waka.
        waka: Option<i32> = whole(0..=1000).example(2),
        /// Replaces the successes needed.
        threshold: Option<i32> = whole(1..=100_000).example(5),
    }

    struct Situation {
        /// The dice with which the target of a strike dodges.
        dodge_pool: i32 = whole(0..=MOST_DICE.into()).or(0),
        /// The difficulty of that dodge.
        dodge_difficulty: i32 = difficulty().or(6),
        /// The dots that helpers supply.
        assistant_immu: Option<Dots> = dots().example(json!({ "sandaru": 2 })),
    }

    struct Rules {
        /// A botch is a 1 with no success (revised), more 1s than successes (classic), or never (none).
        botch: Botch = choice::<Botch>().or("revised").host(),
        /// Whether a botch ends the try, or resets its successes to 0.
        on_botch: OnBotch = choice::<OnBotch>().or("ends").host(),
        /// Whether a 10 is one success, two, or one and another die.
        tens: Tens = choice::<Tens>().or("single").host(),
        /// Whether each 1 cancels a success. A botch is judged alike either way.
        ones_cancel: bool = switch().or(true).host(),
        /// Whether a ward's strength is the dots used, or the caster's own in the best Immu used.
        ward_dots: WardDots = choice::<WardDots>().or("used").ruling("Its strength is the user's dots, and its cost the dots used."),
        /// Taken off the difficulty of a task that belongs to an Immu used.
        specialisation_bonus: i32 = whole(0..=10).or(2).ruling("Its rule says 2; its healing example works out to 1."),
        /// The Waka that a strike costs.
        strike_waka: i32 = whole(0..=1000).or(1).ruling("Its rule says 1; its Flame Bolt example pays 2."),
        /// The successes that a spell needs.
        spell_threshold: i32 = whole(1..=1000).or(1).ruling("A spell lasts a round for each success; no threshold is given."),
        /// Whether a ritual that ends early takes only the time of the rolls made.
        early_finish: bool = switch().ruling("A ritual takes 10 minutes a dot; finishing early is not mentioned."),
        /// Whether a healing that ends in a botch keeps the levels healed before it.
        botch_keeps_healing: bool = switch().ruling("Botches are not mentioned."),
        /// The dots in one Immu that each keyword needs.
        keyword_level: BTreeMap<Keyword, i32> = by::<Keyword>(whole(1..=5), json!([1, 2, 3, 4, 5].map(|level| [level; 4]).concat())),
        /// The Immu to which each task belongs.
        task_immu: BTreeMap<Task, Path> = by::<Task>(choice::<Path>(), json!(["saudade", "alitu", "sandaru", "respiro"].map(|immu| [immu; 4]).concat())),
        /// The successes needed for each Waka, by duration.
        threshold_factor: BTreeMap<Duration, i32> = by::<Duration>(whole(1..=100), json!([1, 2, 5])),
        /// The difficulty of healing each kind of wound.
        healing_difficulty: BTreeMap<Wound, i32> = by::<Wound>(difficulty(), json!([4, 6, 8])),
        /// The Waka for each level healed.
        healing_waka: i32 = whole(0..=100).or(1),
        /// The Waka for each dot used.
        waka_per_dot: i32 = whole(0..=50).or(1),
        /// The most Waka that a ward costs.
        most_ward_waka: i32 = whole(0..=1000).or(5),
        /// A ritual's rolls for each dot used.
        rolls_per_dot: i32 = whole(1..=50).or(1),
        /// The minutes for each roll of a ritual.
        roll_minutes: f64 = number(0.0..=1e4, 1.0).or(10),
        /// The minutes that a spell takes.
        spell_minutes: f64 = minutes().or(0.05).host(),
        /// The lowest difficulty.
        least_difficulty: i32 = difficulty().or(2).host(),
        /// The highest difficulty.
        most_difficulty: i32 = difficulty().or(10).host(),
        /// The Willpower for each step by which the threshold is lowered.
        step_willpower: i32 = whole(0..=100).or(1),
        /// The successes that a point of Willpower adds to a roll.
        successes_per_willpower: i32 = whole(1..=10).or(1).host(),
        /// The Willpower for each day sustained.
        sustain_willpower: i32 = whole(0..=100).or(1),
        /// The lowest level of keyword that can be sustained.
        sustain_level: i32 = whole(1..=5).or(3),
        /// The Willpower that birth costs.
        birth_willpower: i32 = whole(0..=100).or(1),
        /// The backlash that destroy always does.
        destroy_backlash: i32 = whole(0..=100).or(1),
        /// The extra lifeforce that turns a ward's days to weeks, its weeks to months, and so on.
        lifeforce_step: i32 = whole(1..=1000).or(10),
        /// The dots at which a ward stops each kind of wound.
        ward_stops: BTreeMap<Wound, i32> = by::<Wound>(whole(1..=20), json!([1, 3, 5])),
    }
}
