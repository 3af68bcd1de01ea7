//! A formula's components and difficulty, and the changes that the rules forbid.

use super::keys::{Caster, Ritual, Rules, Situation, TOP};
use crate::engine::Working;
use crate::keys::Problems;
use crate::words::count;

pub(super) struct Formula {
    /// The potency of each component, in rising order.
    pub(super) potencies: Vec<i32>,
    pub(super) shortfalls: i32,
    pub(super) school_ranks: i32,
    pub(super) difficulty: Working,
}

impl Formula {
    pub(super) fn new(
        caster: &Caster,
        ritual: &Ritual,
        situation: &Situation,
        rules: &Rules,
        problems: &mut Problems,
    ) -> Self {
        let Ritual { tier, upgrades, downgrades, boosts, extras, .. } = *ritual;
        let ranks = ritual
            .schools
            .as_ref()
            .map_or(vec![tier], |schools| schools.values().copied().collect());
        let highest_rank = ranks.iter().copied().max().unwrap_or(tier);
        let mut potencies = shortfalls(caster, ritual, rules, problems);
        let shortfalls = potencies.len() as i32;
        forbid(ritual, shortfalls, rules, problems);

        let condensed = i32::from(ritual.condense_extras);
        for (potency, components) in [
            (tier, tier - 2 * upgrades - downgrades - boosts),
            (tier + 1, upgrades + boosts),
            (tier - 1, 2 * downgrades),
            (highest_rank, extras - 2 * condensed),
            (highest_rank + 1, condensed),
        ] {
            potencies.extend((0..components).map(|_| potency.clamp(1, TOP)));
        }
        potencies.sort_unstable();

        let surplus = downgrades - upgrades
            + shortfalls
            + if rules.extras_are_surplus { extras - condensed } else { 0 };
        let base = match ritual.dc {
            Some(dc) => Working::new(dc, "as set"),
            None => Working::new(rules.difficulty_per_tier * tier, format_args!("for tier {tier}")),
        };
        let difficulty = base
            .plus_if(surplus > 0, surplus / rules.surplus_per_point, "surplus components")
            .plus_if(surplus < 0, surplus * rules.fewer_easing, "fewer components")
            .plus(-extras * rules.extra_easing, "extras")
            .plus(-boosts * rules.boost_easing, "boosts")
            .plus_if(ritual.permanent, rules.permanent_difficulty, "permanent")
            .plus_if(ritual.prolonged_preparation, -rules.prolonged_easing, "prolonged preparation")
            .plus_if(ritual.prolonged_casting, -rules.prolonged_easing, "prolonged casting")
            .plus_if(ritual.required_mastery, -rules.mastery_easing, "required mastery")
            .plus(situation.difficulty_adjust, "situation");
        Self { potencies, shortfalls, school_ranks: ranks.iter().sum(), difficulty }
    }
}

/// The rank asked in each school where the caster falls short.
fn shortfalls(
    caster: &Caster,
    ritual: &Ritual,
    rules: &Rules,
    problems: &mut Problems,
) -> Vec<i32> {
    let Some(known) = &caster.schools else { return Vec::new() };
    let Some(asked) = &ritual.schools else {
        let rule = "the caster's schools count only against those that the ritual asks";
        problems.add(
            "caster.schools",
            rule,
            "add `schools` under [ritual], or remove the caster's",
        );
        return Vec::new();
    };
    let mut ranks = Vec::new();
    for (school, &rank) in asked {
        let has = known.get(school).copied().unwrap_or(0);
        problems.forbid(
            rank - has > rules.most_ranks_short,
            "caster.schools",
            || {
                let most = count(rules.most_ranks_short, "ranks");
                format!("the ritual asks {school} {rank} and the caster has {has}, but materials make up for a shortfall of only {most}")
            },
            "raise the caster's rank, or check that the school is spelt alike in both tables",
        );
        ranks.extend((has < rank).then_some(rank));
    }
    problems.forbid(
        ranks.len() > rules.most_shortfalls,
        "caster.schools",
        || {
            format!(
                "the caster falls short in {} schools, and a formula allows {} shortfalls",
                ranks.len(),
                rules.most_shortfalls
            )
        },
        "raise one of the caster's ranks",
    );
    ranks
}

fn forbid(ritual: &Ritual, shortfalls: i32, rules: &Rules, problems: &mut Problems) {
    let Ritual { tier, upgrades, downgrades, boosts, extras, .. } = *ritual;
    let changes = [
        ("ritual.upgrades", upgrades, TOP),
        ("ritual.downgrades", downgrades, 1),
        ("ritual.boosts", boosts, TOP),
    ];
    for (key, times, barred_tier) in changes {
        let rule = || {
            format!("a tier {tier} component has no potency to change to: they run from 1 to {TOP}")
        };
        problems.forbid(times > 0 && tier == barred_tier, key, rule, "set it to 0");
    }
    let used = 2 * upgrades + downgrades + boosts;
    problems.forbid(
        used > tier,
        changes.iter().find(|change| change.1 > 0).map_or("ritual.tier", |change| change.0),
        || {
            format!(
                "these changes use up {used} base components, and a tier {tier} formula has {tier}"
            )
        },
        "make fewer changes: an upgrade uses two components, a downgrade or a boost one",
    );
    problems.forbid(
        extras > rules.most_extras,
        "ritual.extras",
        || format!("a formula takes at most {} extras", rules.most_extras),
        "lower `extras`, or raise `rules.most_extras`",
    );
    problems.forbid(
        extras > 0 && shortfalls > 0,
        "ritual.extras",
        || "extras can be added only by a caster with no shortfall in any school".into(),
        "remove `extras`, or raise the caster's schools",
    );
    problems.forbid(
        ritual.condense_extras && extras < 2,
        "ritual.condense_extras",
        || "it takes two extras to condense into one".into(),
        "set `extras = 2`, or remove `condense_extras`",
    );
    problems.forbid(
        ritual.schools.as_ref().is_some_and(|schools| schools.is_empty()),
        "ritual.schools",
        || "a formula asks at least one school".into(),
        "name one, as in { time = 3 }, or remove `schools`",
    );
    let asks = |school| {
        ritual.schools.as_ref().and_then(|schools| schools.get(school)).copied().unwrap_or(0)
    };
    let (time, essence) = (rules.permanent_time, rules.permanent_essence);
    problems.forbid(
        ritual.permanent && (asks("time") < time || asks("primal-essence") < essence),
        "ritual.permanent",
        || format!("a permanent effect needs time {time} and primal-essence {essence} among the ritual's schools"),
        "add them to `schools` under [ritual], or remove `permanent`",
    );
}
