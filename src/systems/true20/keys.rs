//! True20's keys, tables and constants.

use crate::keys::shapes::*;
use crate::keys::{Key, Shape};
use std::collections::BTreeMap;

choices! {
    enum Action { Perform = "perform", Recognise = "recognise", Transcribe = "transcribe", Research = "research" }
    enum Learn { Known = "known", Transcribe = "transcribe", Research = "research" }
    enum Complexity { Simple = "simple", Moderate = "moderate", Complex = "complex", Advanced = "advanced" }
    enum Kind {
        Custom = "custom", Power = "power", AttuneFocus = "attune-focus", ImbueFeat = "imbue-feat",
        ImbuePower = "imbue-power", Identify = "identify", LocateCreature = "locate-creature",
        LocateObject = "locate-object", BrewPotion = "brew-potion", ChargeItem = "charge-item",
        MagicCircle = "magic-circle", PowerWord = "power-word", ScribeScroll = "scribe-scroll",
        Symbol = "symbol",
    }
    enum Challenge {
        Fast = "fast", Careful = "careful", Masterwork = "masterwork", Efficient = "efficient",
        Visualise = "visualise", Subtle = "subtle", Invisible = "invisible", Intangible = "intangible",
    }
    enum Familiarity {
        Present = "present", Very = "very-familiar", Familiar = "familiar",
        Somewhat = "somewhat-familiar", Casually = "casually-familiar", Slightly = "slightly-familiar",
    }
    enum Circle { Lesser = "lesser", Normal = "normal", Greater = "greater" }
    enum Feat { RitualFortitude = "ritual-fortitude", EideticMemory = "eidetic-memory" }
    enum ChallengeDc { CheckOnly = "check-only", All = "all" }
    enum Purchase { Take20 = "take-20", Roll = "roll" }
    enum LearningDc { Base = "base", Ritual = "ritual" }
}

pub(super) const LASTING_HOURS: [i64; 3] = [1, 4, 24];
const LOCATING: &[&str] = &["locate-creature", "locate-object"];

keys! {
    struct Caster {
        /// Ranks in the Ritual skill.
        rank: i32 = whole(1..=100).required(8),
        /// The key ability of the caster's tradition.
        ability: i32 = modifier().or(0).starting_at(3),
        /// The bonus on Fortitude saves.
        fortitude: i32 = modifier().or(0).starting_at(3),
        /// The bonus on Toughness saves, without armour.
        toughness: i32 = modifier().or(0),
        /// The bonus on Concentration checks.
        concentration: i32 = modifier().or(0),
        /// The bonus on Craft checks, for brewing potions.
        craft: i32 = modifier().or(0),
        /// The Wealth bonus.
        wealth: i32 = whole(0..=100).or(5).starting_at(9),
        /// Conviction points. Usually they reroll failed Ritual checks; best play may reroll any failed check or save.
        conviction: i32 = whole(0..=100).or(0),
        /// The levels of fatigue at the start.
        fatigue: i32 = whole(0..=99).or(0),
        /// The feats that bear on rituals.
        feats: Vec<Feat> = set_of::<Feat>(),
        /// Whether the caster also knows the power that the ritual is based on.
        knows_power: bool = switch(),
        /// The caster's rank in that power.
        power_rank: i32 = whole(0..=100).or(0),
        /// Take 10 on every Ritual check.
        take_10: bool = switch(),
        /// Take 20 to recognise, transcribe or research; never to perform.
        take_20: bool = switch(),
    }

    struct Ritual {
        /// What the caster does with the ritual.
        action: Action = choice::<Action>().or("perform").no_lever(),
        /// Which of the source's rituals this is.
        kind: Kind = choice::<Kind>().or("custom").no_lever().speaks_for_itself(),
        /// Needed for a custom or power ritual; the other kinds have their own.
        complexity: Option<Complexity> = choice::<Complexity>().starting_at("moderate").speaks_for_itself(),
        /// Replaces the complexity's base DC.
        dc: Option<i32> = dc().example(22),
        /// Replaces the complexity's base cost.
        cost: Option<i32> = whole(0..=100).example(8),
        /// Replaces the minutes that performing takes.
        minutes: Option<f64> = minutes().example(30),
        /// The challenges taken. Visualise is for locating; subtle, invisible and intangible are for circles.
        challenges: Vec<Challenge> = set_of::<Challenge>(),
        /// Whether research counts it as unique. By default attune-focus, imbue-feat, identify and the locate kinds are.
        unique: Option<bool> = Key::from(Shape::Switch).example(true),
        /// Whether the ritual to recognise is in the caster's own book.
        inscribed: bool = switch(),
        /// The hours for which the power lasts without concentration.
        lasting_hours: Option<i64> = Key::from(Shape::OneOf(&LASTING_HOURS)).example(1).only_for("kind", &["power"]),
        /// The Difficulty of a power check that follows the Ritual check.
        power_difficulty: Option<i32> = dc().example(15).only_for("kind", &["power"]),
        /// Powers already stored in the focus.
        stored_powers: i32 = whole(0..=100).or(0).only_for("kind", &["attune-focus"]),
        /// Properties to identify beyond the first.
        extra_properties: i32 = whole(0..=100).or(0).only_for("kind", &["identify"]),
        /// How well the caster knows what is sought.
        familiarity: Familiarity = choice::<Familiarity>().or("present").only_for("kind", LOCATING),
        /// Charges to add: up to half the rank, and at least 1.
        charges: i32 = whole(1..=100).or(1).only_for("kind", &["charge-item"]),
        /// The circle's power, which sets its complexity and duration.
        circle: Circle = choice::<Circle>().or("lesser").only_for("kind", &["magic-circle"]),
        /// Whether this is the first, second or third word in the caster's mind.
        word: usize = whole(1..=3).or(1).only_for("kind", &["power-word"]),
    }

    struct Situation {
        /// Other casters who Aid: 3 at most, unless `rules.most_helpers` says otherwise.
        helpers: u16 = whole(0..=100).or(0),
        /// Each helper's Ritual bonus.
        helper_bonus: i32 = modifier().or(0),
        /// The Ritual bonus of each further helper, where they differ.
        helper_bonuses: Vec<i32> = list(modifier(), 0..=100).or(json!([])),
        /// Whether a ritual focus is bought before the first try. Give its synergy with the two keys below.
        buy_focus: bool = switch(),
        /// Points of synergy added to the Ritual check.
        synergy_check: i32 = whole(0..=100).or(0),
        /// Points of synergy taken off the cost.
        synergy_cost: i32 = whole(0..=100).or(0),
        /// A library's bonus on research: 4 at most, unless `rules.most_library` says otherwise.
        library: i32 = whole(0..=100).or(0),
        /// Occasions in each try on which the caster may be disturbed.
        distractions: u16 = whole(0..=1000).or(0),
        /// The chance that each of them happens.
        distraction_chance: f64 = chance().or(1),
        /// The chance that the caster must break off and wind the ritual down.
        wind_down_chance: f64 = chance().or(0),
    }

    struct Learning {
        /// How the ritual is learned before the first try.
        learn: Learn = choice::<Learn>().or("known"),
        /// The most attempts at learning it.
        learn_tries: u16 = whole(1..=1000).or(10),
    }

    struct Rules {
        /// A failed Fortitude save costs one more level for each full step by which it is missed.
        extra_fatigue: bool = switch(),
        /// A natural 1 fails the Fortitude save and a natural 20 passes it.
        natural_saves: bool = switch().host(),
        /// Whether fast, masterwork and efficient change only the Ritual check's DC, or also those of Concentration, Craft and Fortitude.
        challenge_dc: ChallengeDc = choice::<ChallengeDc>().or("check-only").ruling("These challenges change the Difficulty of the Ritual check; saves use the Difficulty of the ritual."),
        /// Whether a cost above Wealth is bought by taking 20 or by a roll.
        purchase: Purchase = choice::<Purchase>().or("take-20").host(),
        /// The exchange rate: what a cost of 10 is worth in silver pieces.
        silver_at_cost_10: f64 = number(0.01..=1e6, 10.0).or(60).ruling("Costs are Wealth difficulties, and no price in coins is given."),
        /// The points of cost over which a price in silver grows tenfold.
        silver_tenfold_every: f64 = number(1.0..=100.0, 1.0).or(8).ruling("No price in coins is given; the curve fits d20 Modern's purchase table."),
        /// The most synergy on one ritual, check and cost together.
        most_synergy: i32 = whole(0..=100).or(12).ruling("Each of three kinds of synergy gives 1 to 4; it does not say whether they stack."),
        /// The least that components can cost.
        least_cost: i32 = whole(0..=100).or(1).ruling("It gives a least cost of 1 for Efficient alone."),
        /// The share of its time that a disrupted or wound-down try takes.
        broken_off_time: f64 = chance().or(1).ruling("It does not say when in the ritual a distraction comes."),
        /// Whether a disrupted or wound-down try calls for the Fortitude save too.
        broken_off_fatigue: bool = switch().ruling("Performing calls for a save; unfinished rituals are not mentioned."),
        /// Whether recognising, transcribing and research start from the complexity's base DC and cost, or from those with the kind's changes.
        learning_dc: LearningDc = choice::<LearningDc>().or("base").ruling("They start from the Difficulty of the ritual, which it does not define further."),
        /// How many times the components are bought when taking 20.
        take_20_purchases: u8 = whole(1..=20).or(1).ruling("Take 20 is allowed, and each attempt has its cost."),
        /// How many times as long taking 20 takes.
        take_20_time: f64 = number(1.0..=20.0, 1.0).or(20).host(),
        /// Whether each kind keeps its own complexity. If not, `ritual.complexity` replaces it.
        fixed_complexity: bool = switch().or(true),
        /// The base DC of each complexity.
        dc: BTreeMap<Complexity, i32> = by::<Complexity>(dc(), json!([15, 20, 25, 30])),
        /// The base cost of each complexity.
        cost: BTreeMap<Complexity, i32> = by::<Complexity>(whole(0..=100), json!([5, 10, 15, 20])),
        /// Minutes to perform a ritual.
        perform_minutes: BTreeMap<Complexity, f64> = by::<Complexity>(minutes(), json!([10, 60, 480, 1440])),
        /// Minutes of work to transcribe one.
        transcribe_minutes: BTreeMap<Complexity, f64> = by::<Complexity>(minutes(), json!([60, 240, 480, 960])),
        /// Minutes of work to research one.
        research_minutes: BTreeMap<Complexity, f64> = by::<Complexity>(minutes(), json!([480, 1920, 7680, 15360])),
        /// Minutes to perform a simple ritual fast.
        fastest_minutes: f64 = minutes().or(2),
        /// Minutes to recognise a ritual.
        recognise_minutes: f64 = minutes().or(0.1),
        /// The effective power rank of a power ritual, for each Ritual rank.
        power_rank_factor: BTreeMap<Complexity, f64> = by::<Complexity>(number(0.0..=10.0, 0.25), json!([0.25, 0.5, 1, 1.5])),
        /// The effective power rank of an imbue ritual, for each Ritual rank.
        imbue_rank_factor: f64 = number(0.0..=10.0, 0.25).or(0.5),
        /// Added to a power ritual's effective rank when the power is known.
        known_power_bonus: i32 = modifier().or(4),
        /// What each challenge adds to the DC.
        challenge_dcs: BTreeMap<Challenge, i32> = by::<Challenge>(modifier(), json!([10, 0, -5, 5, 5, 5, 10, 10])),
        /// What each challenge adds to the cost.
        challenge_costs: BTreeMap<Challenge, i32> = by::<Challenge>(modifier(), json!([0, 0, 5, -2, 0, 0, 5, 5])),
        /// What Careful adds to the Ritual check.
        careful_bonus: i32 = modifier().or(2),
        /// What a power that lasts 1, 4 or 24 hours adds to the DC.
        lasting_dc: [i32; 3] = list(modifier(), 3..=3).or(json!([5, 10, 15])),
        /// What familiarity adds to the DC of locating.
        familiarity_dc: BTreeMap<Familiarity, i32> = by::<Familiarity>(modifier(), json!([0, 5, 10, 15, 20, 25])).host(),
        /// What the first, second and third power word add to the DC.
        word_dc: [i32; 3] = list(modifier(), 3..=3).or(json!([0, 5, 10])),
        /// What each extra property adds to the DC of identifying.
        property_dc: i32 = modifier().or(5),
        /// What each stored power adds to the cost of attuning.
        stored_power_cost: i32 = modifier().or(2),
        /// What each charge after the first adds to the DC.
        charge_dc: i32 = modifier().or(1),
        /// What each charge after the first adds to the cost.
        charge_cost: i32 = modifier().or(1),
        /// The most charges in one ritual, for each Ritual rank.
        charges_per_rank: f64 = number(0.0..=10.0, 0.25).or(0.5),
        /// What a ritual focus costs at least, above the components.
        focus_cost: i32 = modifier().or(5),
        /// Added to the Concentration check to wind a ritual down.
        wind_down_bonus: i32 = modifier().or(4),
        /// The most helpers.
        most_helpers: u16 = whole(0..=100).or(3),
        /// The totals at which a helper gives each of the bonuses in `aid_bonus`.
        aid_dc: [i32; 3] = list(dc(), 3..=3).or(json!([10, 20, 30])).host(),
        /// What a helper adds to the Ritual check.
        aid_bonus: [i32; 3] = list(modifier(), 3..=3).or(json!([2, 3, 4])).host(),
        /// A Conviction reroll at or below this has it added.
        conviction_lift: i32 = whole(0..=10).or(10).host(),
        /// What Ritual fortitude adds to Fortitude saves.
        feat_fortitude: i32 = modifier().or(5),
        /// What Ritual fortitude adds to Toughness against backlash.
        feat_toughness: i32 = modifier().or(2),
        /// The step of `extra_fatigue`.
        extra_fatigue_step: i32 = whole(1..=100).or(5),
        /// The level of fatigue at which the caster falls unconscious.
        unconscious_at: i32 = whole(1..=100).or(4).host(),
        /// The DC of the Toughness save against backlash: 15, and 5 for its damage.
        backlash_dc: i32 = dc().or(20).host(),
        /// Each so many points by which that save is missed make the injury one grade worse.
        injury_step: i32 = whole(1..=100).or(5).host(),
        /// Taken off Toughness for each earlier hurt or wounded result.
        hurt_penalty: i32 = whole(0..=100).or(1).host(),
        /// Taken off a wounded caster's checks and Fortitude saves.
        wounded_penalty: i32 = whole(0..=100).or(2).host(),
        /// A cost this far above Wealth, or further, takes each of the losses in `wealth_loss`.
        wealth_loss_at: [i32; 3] = list(whole(1..=100), 3..=3).or(json!([1, 11, 16])).host(),
        /// The points of Wealth that a purchase takes.
        wealth_loss: [i32; 3] = list(whole(0..=100), 3..=3).or(json!([1, 2, 3])).host(),
        /// A cost of this or more takes `costly_loss` too.
        costly_from: i32 = whole(1..=200).or(15).host(),
        /// The further points of Wealth that a costly purchase takes.
        costly_loss: i32 = whole(0..=100).or(1).host(),
        /// A cost of this or more cannot be bought at Wealth 0.
        beyond_the_penniless: i32 = whole(1..=200).or(10).host(),
        /// What having the ritual inscribed adds to the DC of recognising it.
        inscribed_dc: i32 = modifier().or(-5),
        /// What Eidetic memory adds to the check to recognise a ritual.
        eidetic_bonus: i32 = modifier().or(5),
        /// What transcribing adds to the DC.
        transcribe_dc: i32 = modifier().or(-5),
        /// What transcribing adds to the cost.
        transcribe_cost: i32 = modifier().or(-5),
        /// What research adds to the DC.
        research_dc: i32 = modifier().or(5),
        /// What research adds to the cost.
        research_cost: i32 = modifier().or(10),
        /// What a unique ritual adds to the DC of research.
        unique_dc: i32 = modifier().or(5),
        /// What a unique ritual adds to the cost of research.
        unique_cost: i32 = modifier().or(5),
        /// The largest bonus from a library.
        most_library: i32 = whole(0..=100).or(4),
    }
}
