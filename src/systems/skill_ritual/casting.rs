//! What follows from a skill-ritual scenario before any roll: whether it is legal, its bonuses and DCs.

use super::keys::{self, Card, DcTable, Difficulty, Kind, Support};
use crate::engine::{Plan, Sheet, Term, Working};
use crate::keys::Problems;
use crate::systems::{Casting, Fact, Settings};
use crate::words::{count, duration};

pub(super) struct SkillRitual {
    caster: keys::Caster,
    rules: keys::Rules,
    kind: Kind,
    card: Card,
    ability: i32,
    skill: Working,
    support_skill: i32,
    ally_skill: i32,
    dc: Working,
    support_dc: Working,
    successes: i32,
    failures: i32,
    minutes: f64,
    wait: f64,
    price: f64,
}

impl Casting for SkillRitual {
    const FACTS: &[Fact<Self>] = &[
        ("check_bonus", |it| it.skill.total().into()),
        ("check_dc", |it| it.dc.total().into()),
        ("support_bonus", |it| it.support_skill.into()),
        ("ally_bonus", |it| it.ally_skill.into()),
        ("support_dc", |it| it.support_dc.total().into()),
        ("supports_alone", |it| it.card.supports_alone.into()),
        ("successes_to_win", |it| it.successes.into()),
        ("failures_to_lose", |it| it.failures.into()),
        ("card_minutes", |it| it.minutes.into()),
        ("card_price", |it| it.price.into()),
        ("wait_minutes", |it| it.wait.into()),
    ];

    fn new(settings: &Settings, _: Plan, problems: &mut Problems) -> Self {
        let (caster, ritual): (keys::Caster, keys::Ritual) =
            (settings.table("caster"), settings.table("ritual"));
        let (situation, rules): (keys::Situation, keys::Rules) =
            (settings.table("situation"), settings.table("rules"));
        let (kind, card) = (ritual.kind, rules.card(ritual.kind).clone());
        problems.forbid(
            caster.level < card.level,
            "caster.level",
            || {
                format!(
                    "{kind} is a level {} ritual, beyond a caster of level {}",
                    card.level, caster.level
                )
            },
            "raise `level`, or use kind = \"custom\"",
        );
        problems.forbid(
            situation.combat && !card.in_combat,
            "situation.combat",
            || format!("{kind} cannot be cast in combat"),
            "remove `combat`",
        );
        problems.forbid(
            card.supports_alone && matches!(situation.support, Support::Ally | Support::Both),
            "situation.support",
            || format!("allies cannot Support {kind}"),
            "use support = \"self\" or \"none\"",
        );

        let rises = rules.ability_rises_at.iter().filter(|&&level| caster.level >= level).count();
        let ability = caster.ability.unwrap_or(rules.starting_ability + rises as i32);
        let trained = Working::new(caster.level / 2, "half level").plus_if(
            caster.trained,
            rules.trained_bonus,
            "trained",
        );
        let skill = caster.skill.map_or(trained.clone().plus(ability, "ability"), |skill| {
            Working::new(skill, "as set")
        });
        let is_brew = kind == Kind::BrewPotion;

        let level = situation.dc_level.unwrap_or(caster.level);
        let table =
            if rules.dc_table == DcTable::Errata { &rules.errata } else { &rules.compendium };
        let dc = |given: Option<i32>, difficulty: Difficulty| match given {
            Some(dc) => Working::new(dc, "as set"),
            None => Working::new(
                table[&difficulty][level as usize - 1],
                format_args!("{difficulty} at level {level}, {}", rules.dc_table),
            ),
        };
        Self {
            dc: dc(ritual.dc, ritual.difficulty.unwrap_or(card.check)),
            support_dc: dc(ritual.support_dc, ritual.support_difficulty.unwrap_or(card.support)),
            support_skill: caster.support_skill.unwrap_or(if is_brew {
                skill.total()
            } else {
                trained.total()
            }),
            ally_skill: situation.ally_skill.unwrap_or(caster.level / 2 + rules.trained_bonus),
            successes: ritual.successes.unwrap_or(card.successes),
            failures: ritual.failures.unwrap_or(card.failures),
            minutes: ritual.minutes.unwrap_or(card.minutes),
            wait: rules.wait_minutes[&ritual.usage.unwrap_or(card.usage)],
            price: ritual.price_gp.unwrap_or(if is_brew { rules.potion_gp } else { 0.0 }),
            caster,
            rules,
            kind,
            card,
            ability,
            skill,
        }
    }

    fn terms(&self) -> Vec<Term> {
        vec![Term::dc(&self.dc), Term::price(self.price, "gp"), Term::time(self.minutes)]
    }

    fn describe(&self, sheet: &mut Sheet) {
        sheet.fact("DC", &self.dc);
        sheet.fact("Skill bonus", &self.skill);
        sheet.fact(
            "Challenge",
            format!(
                "{} before {}",
                count(self.successes, "successes"),
                count(self.failures, "failures")
            ),
        );
        sheet.fact("Support DC", &self.support_dc);
        sheet.fact("Wait before another try", duration(self.wait));
        let known = 1
            + self.caster.level / self.rules.ritual_every_levels
            + i32::from(self.caster.ritual_caster);
        if self.kind == Kind::MagicCircle {
            sheet.fact("Duration", "1 h if the challenge is won, and else 30 min");
        }
        sheet.fact("Rituals known", known);

        if self.kind == Kind::BrewPotion && self.rules.brew_always_succeeds {
            sheet.success_note = Some("Every brew yields a potion, and so counts as a success. The DC shows in outcome.flawless, the cost and the time.".into());
        }
        sheet.warnings.extend(
            (!self.caster.trained)
                .then(|| "the source lets only a trained caster use a skill ritual".into()),
        );
        sheet.implied = vec![
            ("caster.ability", self.ability),
            ("caster.skill", self.skill.total()),
            ("caster.support_skill", self.support_skill),
            ("ritual.dc", self.dc.total()),
            ("ritual.support_dc", self.support_dc.total()),
            ("ritual.successes", self.successes),
            ("ritual.failures", self.failures),
            ("situation.ally_skill", self.ally_skill),
            ("situation.dc_level", self.caster.level),
        ];
    }

    fn describe_play(&self, sheet: &mut Sheet) {
        let faces = (21 + self.skill.total() - self.dc.total()).clamp(0, 20);
        sheet.fact("Chance of one check", format!("{}% without Support", 5 * faces));
        sheet.facts[2..].rotate_right(1);
    }
}
