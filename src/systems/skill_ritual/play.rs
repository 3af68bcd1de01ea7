//! One try at a skill ritual, check by check.

use super::casting::SkillRitual;
use super::keys::{CircleBurst, Kind, Support};
use super::outcomes::{FLAWLESS_BREW, IMPROVED_BREW, PLAIN_BREW};
use crate::dice::Check;
use crate::engine::{Metric, Outcome, Sheet, System, Table};

pub(super) const GOLD: Metric = Metric::COST.counted_in("gp");
pub(super) const CHECKS: Metric = Metric::own(0, "checks", "checks");
// A ritual has at most one of these two.
pub(super) const BURST: Metric = Metric::own(1, "burst", "squares");
pub(super) const SQUARES: Metric = Metric::own(1, "squares", "squares");

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Progress {
    passed: i32,
    failed: i32,
    has_checked: bool,
    /// What Support gives the next check, once it has been rolled.
    support: Option<i32>,
    /// The totals of a jump's passed checks.
    leap: i32,
    /// The checks made, where a brew's time depends on them.
    timed_checks: i32,
}

impl System for SkillRitual {
    type Caster = ();
    type Progress = Progress;

    fn sheet(&self) -> Sheet {
        self.describe()
    }

    #[inline(always)]
    fn caster(&self) {}

    #[inline(always)]
    fn begin(&self, (): &mut (), _: &mut impl Table) -> Option<Progress> {
        Some(Progress::default())
    }

    #[inline(always)]
    fn step(
        &self,
        (): &mut (),
        progress: &mut Progress,
        table: &mut impl Table,
    ) -> Option<&'static Outcome> {
        match self.supporter(progress) {
            Some((name, skill)) => {
                let passed =
                    table.roll(&Check::new(name, &[(skill, "skill")], self.support_dc.total()));
                progress.support = Some(if passed { self.rules.support_bonus } else { 0 });
                progress.failed += i32::from(!passed & self.rules.support_failure_counts);
            }
            None => self.check(progress, table),
        }
        let is_over = (progress.passed == self.successes) | (progress.failed == self.failures);
        is_over.then(|| self.finish(progress, table))
    }

    #[inline(always)]
    fn between_tries(&self, (): &mut (), _: Option<f64>, table: &mut impl Table) {
        if self.wait > 0.0 {
            table.tell(|_| "The caster waits until the ritual can be used again.".into());
            table.add(Metric::MINUTES, self.wait);
        }
    }
}

impl SkillRitual {
    /// Who rolls Support before the next check, if that is still to be done.
    #[inline(always)]
    fn supporter(&self, progress: &Progress) -> Option<(&'static str, i32)> {
        match self.situation.support {
            Support::None => None,
            _ if progress.support.is_some() => None,
            Support::Ally | Support::Both if !progress.has_checked => {
                Some(("Ally's Support", self.ally_skill))
            }
            Support::Ally => None,
            _ if self.card.supports_alone && progress.has_checked => None,
            Support::Caster | Support::Both => Some(("Support", self.support_skill)),
        }
    }

    #[inline(always)]
    fn check(&self, progress: &mut Progress, table: &mut impl Table) {
        let modifiers =
            [(self.skill.total(), "skill"), (progress.support.take().unwrap_or(0), "Support")];
        let check = Check::new("Check", &modifiers, self.dc.total());
        let passed = if self.kind == Kind::AwesomeJump {
            let face = check.face(table);
            progress.leap += if check.passes_on(face) { check.total(face) } else { 0 };
            check.passes_on(face)
        } else {
            table.roll(&check)
        };
        progress.passed += i32::from(passed);
        progress.failed += i32::from(!passed);
        progress.has_checked = true;
        progress.timed_checks += i32::from(self.rules.minutes_per_check);
        table.add(CHECKS, 1);
        if self.situation.combat {
            table.add(Metric::MINUTES, self.rules.combat_minutes);
        }
    }

    #[inline(always)]
    fn finish(&self, progress: &Progress, table: &mut impl Table) -> &'static Outcome {
        let (rules, &Progress { passed, failed, .. }) = (&self.rules, progress);
        let won = passed == self.successes;
        table.tell(|_| {
            format!(
                "{passed} passed and {failed} failed: the challenge is {}.",
                if won { "won" } else { "lost" }
            )
        });

        let mut minutes = self.minutes
            * f64::from(if rules.minutes_per_check { progress.timed_checks } else { 1 });
        let mut price = self.price;
        let mut outcome = &self.results
            [usize::from(!won) * 2 + usize::from(if won { failed > 0 } else { passed == 0 })];
        match self.kind {
            Kind::MagicCircle => {
                table.add(BURST, passed + i32::from(rules.circle_burst == CircleBurst::Expanded))
            }
            Kind::AwesomeJump if won => table
                .add(SQUARES, (rules.jump_bonus + progress.leap).max(0) / rules.jump_per_square),
            Kind::AwesomeJump => table.add(SQUARES, rules.failed_jump_squares),
            Kind::BrewPotion => {
                let hastened =
                    minutes - f64::from(passed / rules.hasten_every) * rules.hasten_minutes;
                minutes = hastened.max(rules.least_brew_minutes.min(minutes));
                price *= (1.0 - f64::from(passed / rules.discount_every) * rules.discount).max(0.0);
                if failed == 0 {
                    outcome = FLAWLESS_BREW;
                } else if won || rules.brew_always_succeeds {
                    outcome = if passed >= rules.hasten_every { IMPROVED_BREW } else { PLAIN_BREW };
                }
            }
            _ => {}
        }
        if price > 0.0 {
            table.add(GOLD, price);
            table.add(Metric::SILVER, price * rules.silver_per_gold);
        }
        if !self.situation.combat {
            table.add(Metric::MINUTES, minutes);
        }
        outcome
    }
}
