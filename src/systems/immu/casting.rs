//! What follows from an Immu scenario before any roll: whether it is legal, its pool, cost and threshold.

use super::keys::{self, Duration, Keyword, MOST_DICE, Speed, Task};
use crate::engine::{Plan, Sheet, Term, Working};
use crate::keys::Problems;
use crate::systems::{Casting, Fact, Settings};
use crate::words::{capitalised, count};

/// The rows of the table of costs and thresholds. The first that fits applies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Strike,
    Healing,
    Spell,
    /// A ward or an enchantment.
    Lasting,
    Ritual,
}

pub(super) struct Immu {
    pub(super) caster: keys::Caster,
    pub(super) ritual: keys::Ritual,
    pub(super) rules: keys::Rules,
    pub(super) form: Form,
    pub(super) is_spell: bool,
    pub(super) dots: i32,
    pub(super) best: i32,
    pub(super) difficulty: Working,
    pub(super) pool: i32,
    pub(super) dodge: i32,
    pub(super) rolls: i32,
    pub(super) waka: i32,
    /// Paid as a try begins.
    pub(super) willpower: Working,
    /// The duration that sets the threshold, after the Willpower steps.
    pub(super) eased: Duration,
    pub(super) threshold: i32,
    pub(super) warnings: Vec<String>,
}

impl Casting for Immu {
    const FACTS: &[Fact<Self>] = &[
        ("form", |it| ["strike", "healing", "spell", "lasting", "ritual"][it.form as usize].into()),
        ("is_a_spell", |it| it.is_spell.into()),
        ("best_dots", |it| it.best.into()),
        ("pool_dice", |it| it.pool.into()),
        ("pool_difficulty", |it| it.difficulty.total().into()),
        ("rolls_allowed", |it| it.rolls.into()),
        ("successes_needed", |it| it.threshold.into()),
        ("waka_cost", |it| it.waka.into()),
        ("willpower_cost", |it| it.willpower.total().into()),
    ];

    fn new(settings: &Settings, plan: Plan, problems: &mut Problems) -> Self {
        let (caster, ritual): (keys::Caster, keys::Ritual) =
            (settings.table("caster"), settings.table("ritual"));
        let (situation, rules): (keys::Situation, keys::Rules) =
            (settings.table("situation"), settings.table("rules"));
        let keyword = ritual.keyword;
        let is_spell = keyword == Keyword::Strike || ritual.speed == Speed::Spell;
        let form = match keyword {
            Keyword::Strike => Form::Strike,
            Keyword::Mend if ritual.health_levels.is_some() => Form::Healing,
            _ if is_spell => Form::Spell,
            Keyword::Ward | Keyword::Enchant => Form::Lasting,
            _ => Form::Ritual,
        };
        let dots: i32 = ritual.immu.values().sum();
        let best =
            ritual.immu.keys().filter_map(|path| caster.immu.get(path)).copied().max().unwrap_or(0);

        let (base, task) = match form {
            Form::Healing => (
                Working::new(rules.healing_difficulty[&ritual.damage_type], ritual.damage_type),
                Some(Task::Healing),
            ),
            _ => (Working::new(ritual.difficulty, "base"), ritual.task.or(keyword.usual_task())),
        };
        let is_specialised =
            !is_spell && task.is_some_and(|task| ritual.immu.contains_key(&rules.task_immu[&task]));
        let difficulty = base
            .plus_if(is_specialised, -rules.specialisation_bonus, "specialisation")
            .at_least(rules.least_difficulty)
            .at_most(rules.most_difficulty);

        let waka = ritual.waka.unwrap_or(match form {
            Form::Strike => rules.strike_waka,
            Form::Healing => 0,
            Form::Lasting if keyword == Keyword::Ward => {
                (dots * rules.waka_per_dot).min(rules.most_ward_waka)
            }
            _ => dots * rules.waka_per_dot,
        });
        let eased = (ritual.duration as i32 - ritual.willpower_steps).max(0) as usize;
        let eased = [Duration::Short, Duration::Moderate, Duration::Long][eased];
        let threshold = ritual.threshold.unwrap_or(match form {
            Form::Spell => rules.spell_threshold,
            Form::Ritual => waka * rules.threshold_factor[&eased],
            _ => waka,
        });
        let willpower = Working::new(ritual.willpower_steps * rules.step_willpower, "for steps")
            .plus(ritual.sustain_days * rules.sustain_willpower, "to sustain")
            .plus_if(ritual.has(Keyword::Birth), rules.birth_willpower, "for birth");

        let mut immu = Self {
            pool: caster.attribute + best,
            dodge: situation.dodge_pool,
            rolls: ritual.rolls.unwrap_or(if is_spell { 1 } else { dots * rules.rolls_per_dot }),
            warnings: Vec::new(),
            caster,
            ritual,
            rules,
            form,
            is_spell,
            dots,
            best,
            difficulty,
            waka,
            willpower,
            eased,
            threshold,
        };
        immu.forbid_dots(&situation, problems);
        immu.forbid(plan, problems);
        immu.warnings = immu.idle_keys(settings);
        immu
    }

    fn terms(&self) -> Vec<Term> {
        let minutes = if self.is_spell {
            self.rules.spell_minutes
        } else {
            f64::from(self.rolls) * self.rules.roll_minutes
        };
        vec![Term::dc(&self.difficulty), Term::price(self.waka, "Waka"), Term::time(minutes)]
    }

    fn describe(&self, sheet: &mut Sheet) {
        self.show(sheet);
    }
}

impl Immu {
    fn forbid_dots(&self, situation: &keys::Situation, problems: &mut Problems) {
        let Self { caster, ritual, .. } = self;
        let ((keyword, level), highest) =
            (ritual.highest(&self.rules), ritual.immu.values().copied().max().unwrap_or(0));
        let is_small_ward = keyword == Keyword::Ward && highest > 0 && self.best >= level;
        problems.forbid(
            highest < level && !is_small_ward,
            "ritual.immu",
            || {
                format!(
                    "{} needs {} in one Immu, and the ritual uses {highest}",
                    capitalised(&keyword.to_string()),
                    count(level, "dots")
                )
            },
            "use more dots, or a keyword of a lower level",
        );
        for (path, &used) in &ritual.immu {
            let has = [Some(&caster.immu), situation.assistant_immu.as_ref()]
                .into_iter()
                .flatten()
                .filter_map(|dots| dots.get(path));
            problems.forbid(
                has.max().is_none_or(|&has| has < used),
                "ritual.immu",
                || format!("the ritual uses {path} {used}, which neither the caster nor an assistant has"),
                "raise `caster.immu`, add `situation.assistant_immu`, or use fewer dots",
            );
        }
        problems.forbid(
            self.pool > MOST_DICE,
            "caster.attribute",
            || format!("the pool would be {} dice, and the limit is {MOST_DICE}", self.pool),
            "lower `attribute`",
        );
    }

    fn forbid(&self, plan: Plan, problems: &mut Problems) {
        let Self { caster, ritual, rules, form, .. } = self;
        let (keyword, level) = ritual.highest(rules);
        problems.forbid(
            ritual.has(Keyword::Purify) && self.is_spell,
            "ritual.speed",
            || "Purify can never be cast at spell speed".into(),
            "remove `speed`",
        );
        let steps = ritual.duration as i32;
        problems.forbid(
            ritual.willpower_steps > steps,
            "ritual.willpower_steps",
            || format!("a {} ritual's threshold can be lowered by {}", ritual.duration, if steps == 0 { "no step" } else { "only one step" }),
            "lower `willpower_steps`: a long ritual has two steps, a moderate one has one, and a short one none",
        );
        problems.forbid(
            ritual.sustain_days > 0 && level < rules.sustain_level,
            "ritual.sustain_days",
            || {
                format!(
                    "only keywords of level {} or more can be sustained, and {keyword} is level {}",
                    rules.sustain_level, level
                )
            },
            "remove `sustain_days`",
        );
        problems.forbid(
            *form == Form::Healing && ritual.waka.is_some(),
            "ritual.waka",
            || "healing costs Waka by the levels healed".into(),
            "remove `waka`; `rules.healing_waka` changes the rate",
        );
        problems.forbid(
            matches!(form, Form::Healing | Form::Strike) && ritual.threshold.is_some(),
            "ritual.threshold",
            || "healing needs a success for each wound, and a strike needs to beat the dodge: neither has a threshold".into(),
            "remove `threshold`",
        );
        problems.forbid(
            ritual.stored && plan.successes as i32 > caster.waka,
            "plan.successes",
            || format!("a caster with {} Waka can store no more rituals than that", caster.waka),
            "lower `successes`, or raise `caster.waka`",
        );
    }

    /// Keys that are legal here, but that this ritual gives no effect.
    fn idle_keys(&self, settings: &Settings) -> Vec<String> {
        let ritual = &self.ritual;
        let (what, idle): (&str, &[&str]) = match self.form {
            Form::Strike if ritual.speed == Speed::Ritual => ("a strike", &["duration", "speed"]),
            Form::Strike => ("a strike", &["duration"]),
            Form::Healing => ("healing", &["difficulty", "task", "duration"]),
            Form::Spell => {
                ("a spell", &["duration", "extra_lifeforce", "extra_willpower", "damage_type"])
            }
            Form::Lasting => ("a ward or an enchantment", &["duration"]),
            Form::Ritual => ("a mend without `health_levels`", &["damage_type"]),
        };
        let given = idle.iter().filter(|key| settings.is_given(&format!("ritual.{key}")));
        let mut warnings =
            Vec::from_iter(given.map(|key| format!("`ritual.{key}` has no effect on {what}")));
        if ritual.willpower_steps > 0 && (self.form != Form::Ritual || ritual.threshold.is_some()) {
            warnings.push(
                "`ritual.willpower_steps` is paid for, but cannot lower this threshold".into(),
            );
        }
        if self.threshold == 0 && !matches!(self.form, Form::Strike | Form::Healing) {
            warnings
                .push("no success is needed, so only a botch on the first roll can fail it".into());
        }
        warnings
    }
}
