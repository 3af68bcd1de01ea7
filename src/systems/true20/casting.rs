//! What follows from a True20 scenario before any roll: whether it is legal, its DCs, costs and times.

use super::keys::{self, Action, Challenge, ChallengeDc, Circle, Complexity, Feat, Kind, Learn};
use super::keys::{LASTING_HOURS, LearningDc};
use crate::engine::{Plan, Sheet, Term, Working};
use crate::keys::Problems;
use crate::systems::{Casting, Fact, MOST_SILVER, Settings};

pub(super) struct True20 {
    pub(super) ritual: keys::Ritual,
    pub(super) situation: keys::Situation,
    pub(super) rules: keys::Rules,
    pub(super) complexity: Complexity,
    pub(super) performance: Performance,
    /// The action, unless it is performing.
    pub(super) study: Option<Study>,
    /// What `plan.learn` puts before the performing.
    pub(super) learning: Option<Study>,
}

pub(super) struct Performance {
    /// For Concentration, Craft and Fortitude.
    pub(super) ritual_dc: Working,
    pub(super) check_dc: Working,
    pub(super) components: Components,
    pub(super) focus: Components,
    pub(super) minutes: f64,
    pub(super) power_rank: Option<Working>,
    pub(super) careful_bonus: i32,
}

/// Recognising, transcribing or researching: one Ritual check.
pub(super) struct Study {
    pub(super) action: Action,
    pub(super) dc: Working,
    pub(super) components: Components,
    pub(super) minutes: f64,
    pub(super) bonus: i32,
}

/// A cost is a purchase difficulty, which the exchange rate turns into silver.
pub(super) struct Components {
    pub(super) cost: Working,
    pub(super) silver: f64,
}

impl Components {
    fn new(cost: Working, rules: &keys::Rules) -> Self {
        let decades = f64::from(cost.total() - 10) / rules.silver_tenfold_every;
        let silver = (rules.silver_at_cost_10 * pxfm::f_pow(10.0, decades)).round();
        Self { silver: if cost.total() > 0 { silver } else { 0.0 }, cost }
    }
}

impl Kind {
    fn complexity(self, circle: Circle) -> Option<Complexity> {
        Some(match (self, circle) {
            (Self::Custom | Self::Power, _) => return None,
            (Self::Identify, _) => Complexity::Simple,
            (Self::ChargeItem | Self::Symbol, _) | (Self::MagicCircle, Circle::Normal) => {
                Complexity::Complex
            }
            (Self::ImbueFeat | Self::ImbuePower, _) | (Self::MagicCircle, Circle::Greater) => {
                Complexity::Advanced
            }
            _ => Complexity::Moderate,
        })
    }

    fn locates(self) -> bool {
        matches!(self, Self::LocateCreature | Self::LocateObject)
    }

    /// The kinds that are based on no power.
    fn is_unique(self) -> bool {
        self.locates() || matches!(self, Self::AttuneFocus | Self::ImbueFeat | Self::Identify)
    }
}

impl Challenge {
    fn is_for_any_ritual(self) -> bool {
        matches!(self, Self::Fast | Self::Careful | Self::Masterwork | Self::Efficient)
    }
}

/// The keys, while the figures are worked out from them.
struct Formula<'a> {
    caster: &'a keys::Caster,
    ritual: &'a keys::Ritual,
    situation: &'a keys::Situation,
    rules: &'a keys::Rules,
    complexity: Complexity,
}

impl Casting for True20 {
    const FACTS: &[Fact<Self>] = &[
        ("check_dc", |it| it.performance.check_dc.total().into()),
        ("ritual_dc", |it| it.performance.ritual_dc.total().into()),
        ("components_cost", |it| it.performance.components.cost.total().into()),
        ("components_silver", |it| it.performance.components.silver.into()),
        ("focus_cost", |it| it.performance.focus.cost.total().into()),
        ("focus_silver", |it| it.performance.focus.silver.into()),
        ("ritual_minutes", |it| it.performance.minutes.into()),
        ("power_rank", |it| it.performance.power_rank.as_ref().map_or(0, Working::total).into()),
        ("careful_bonus", |it| it.performance.careful_bonus.into()),
        ("study_dc", |it| it.any_study().map(|study| study.dc.total()).into()),
        ("study_cost", |it| it.any_study().map(|study| study.components.cost.total()).into()),
        ("study_silver", |it| it.any_study().map(|study| study.components.silver).into()),
        ("study_minutes", |it| it.any_study().map(|study| study.minutes).into()),
        ("study_bonus", |it| it.any_study().map(|study| study.bonus).into()),
    ];

    fn new(settings: &Settings, plan: Plan, problems: &mut Problems) -> Self {
        let (caster, situation) = (settings.table("caster"), settings.table("situation"));
        let (ritual, rules): (keys::Ritual, keys::Rules) =
            (settings.table("ritual"), settings.table("rules"));
        let keys::Learning { learn, .. } = settings.table("plan");

        let kind = ritual.kind;
        let own = kind.complexity(ritual.circle);
        match (own, ritual.complexity) {
            (None, None) => problems.add(
                "ritual.complexity",
                format!("a {kind} ritual needs a complexity"),
                "under [ritual], add complexity = \"simple\", \"moderate\", \"complex\" or \"advanced\"",
            ),
            (Some(own), Some(given)) if own != given && rules.fixed_complexity => problems.add(
                "ritual.complexity",
                format!("this {kind} ritual is {own}, and cannot be made {given}"),
                "remove `complexity`, or allow it with `fixed_complexity = false` under [rules]",
            ),
            _ => {}
        }
        let complexity = ritual.complexity.or(own).unwrap_or(Complexity::Simple);
        let formula = Formula {
            caster: &caster,
            ritual: &ritual,
            situation: &situation,
            rules: &rules,
            complexity,
        };
        formula.forbid(learn, plan, problems);

        let performance = formula.performance();
        let study = formula.study(ritual.action);
        let learning = formula.study(match learn {
            Learn::Known => Action::Perform,
            Learn::Transcribe => Action::Transcribe,
            Learn::Research => Action::Research,
        });
        let purchases = if caster.take_20 { f64::from(rules.take_20_purchases) } else { 1.0 };
        let studied = study.iter().chain(&learning).map(|study| (&study.components, purchases));
        for (components, purchases) in studied
            .chain([(&performance.components, 1.0)])
            .chain(Some((&performance.focus, 1.0)).filter(|_| formula.situation.buy_focus))
        {
            let within_reach = components.cost.total() <= caster.wealth + 20;
            if within_reach && components.silver * purchases > MOST_SILVER {
                problems.add(
                    "ritual.cost",
                    format!(
                        "a cost of {} is worth over a billion sp, which is the limit",
                        components.cost.total()
                    ),
                    "lower the cost, or `rules.silver_at_cost_10`",
                );
            }
        }
        Self { ritual, situation, rules, complexity, performance, study, learning }
    }

    fn terms(&self) -> Vec<Term> {
        match &self.study {
            Some(study) => vec![
                Term::dc(&study.dc),
                Term::price(study.components.silver, "sp"),
                Term::time(study.minutes),
            ],
            None => {
                let Performance { check_dc, components, minutes, .. } = &self.performance;
                vec![Term::dc(check_dc), Term::price(components.silver, "sp"), Term::time(*minutes)]
            }
        }
    }

    fn describe(&self, sheet: &mut Sheet) {
        self.show(sheet);
    }

    fn describe_play(&self, sheet: &mut Sheet) {
        sheet.halts = super::sheet::halts(sheet);
    }
}

impl True20 {
    /// Learning comes only before performing, so there is one at most.
    fn any_study(&self) -> Option<&Study> {
        self.study.as_ref().or(self.learning.as_ref())
    }
}

impl Formula<'_> {
    fn has(&self, challenge: Challenge) -> bool {
        self.ritual.challenges.contains(&challenge)
    }

    fn of_rank(&self, factor: f64) -> i32 {
        // The nudge keeps 0.29 × 100 from rounding down to 28.
        (f64::from(self.caster.rank) * factor + 1e-9) as i32
    }

    fn forbid(&self, learn: Learn, plan: Plan, problems: &mut Problems) {
        let Self { caster, ritual, situation, rules, .. } = self;
        let (kind, performs) = (ritual.kind, ritual.action == Action::Perform);
        problems.forbid(
            self.has(Challenge::Careful) && self.complexity == Complexity::Advanced,
            "ritual.challenges",
            || "Careful cannot be taken on an Advanced ritual".into(),
            "take \"careful\" out of the challenges",
        );
        for challenge in ritual.challenges.iter().filter(|challenge| !challenge.is_for_any_ritual())
        {
            let (fits, owner) = match challenge {
                Challenge::Visualise => (kind.locates(), "locate-creature and locate-object"),
                _ => (kind == Kind::MagicCircle, "magic-circle"),
            };
            let rule =
                || format!("the {challenge} challenge belongs to {owner}, not to a {kind} ritual");
            problems.forbid(
                !fits,
                "ritual.challenges",
                rule,
                "take it out of the challenges, or change the kind",
            );
        }
        let most_charges = self.of_rank(rules.charges_per_rank).max(1);
        problems.forbid(
            ritual.charges > most_charges,
            "ritual.charges",
            || format!("a caster of rank {} can add at most {most_charges} charges", caster.rank),
            "lower `charges`, or raise `caster.rank`",
        );
        problems.forbid(
            caster.fatigue >= rules.unconscious_at,
            "caster.fatigue",
            || format!("a caster with {} levels of fatigue is unconscious", rules.unconscious_at),
            "lower `fatigue`",
        );
        problems.forbid(
            situation.helpers + situation.helper_bonuses.len() as u16 > rules.most_helpers,
            if situation.helper_bonuses.is_empty() {
                "situation.helpers"
            } else {
                "situation.helper_bonuses"
            },
            || format!("at most {} helpers can Aid a ritual", rules.most_helpers),
            "lower `helpers`, or raise `rules.most_helpers`",
        );
        problems.forbid(
            situation.synergy_check + situation.synergy_cost > rules.most_synergy,
            if situation.synergy_check > 0 {
                "situation.synergy_check"
            } else {
                "situation.synergy_cost"
            },
            || {
                format!(
                    "synergies give at most {} points, check and cost together",
                    rules.most_synergy
                )
            },
            "lower `synergy_check` or `synergy_cost`, or raise `rules.most_synergy`",
        );
        problems.forbid(
            situation.library > rules.most_library,
            "situation.library",
            || format!("a library gives at most +{}", rules.most_library),
            "lower `library`, or raise `rules.most_library`",
        );
        problems.forbid(
            caster.take_20 && performs && learn == Learn::Known,
            "caster.take_20",
            || "Take 20 cannot be used to perform a ritual".into(),
            "use `take_10`; Take 20 is for recognising, transcribing and research",
        );
        problems.forbid(
            !performs && learn != Learn::Known,
            "plan.learn",
            || format!("learning comes before performing, but the action is {}", ritual.action),
            "remove `learn`, or set `ritual.action` to \"perform\"",
        );
        problems.forbid(
            ritual.action == Action::Recognise && plan.tries > 1,
            "plan.tries",
            || "an attempt to recognise a ritual cannot be retried".into(),
            "set `tries` to 1",
        );
        problems.forbid(
            kind == Kind::PowerWord && performs && plan.successes > 1,
            "plan.successes",
            || "a power word is implanted once; a second word is another ritual".into(),
            "set `successes` to 1, and use `ritual.word` for the second and third",
        );
    }

    fn base(&self, complexity: Complexity) -> (Working, Working) {
        let start = |given: Option<i32>, usual: i32| match given {
            Some(figure) => Working::new(figure, "as set"),
            None => Working::new(usual, complexity),
        };
        (
            start(self.ritual.dc, self.rules.dc[&complexity]),
            start(self.ritual.cost, self.rules.cost[&complexity]),
        )
    }

    fn with_challenges(
        &self,
        figures: (Working, Working),
        for_any_ritual: bool,
    ) -> (Working, Working) {
        let taken =
            self.ritual.challenges.iter().filter(|c| c.is_for_any_ritual() == for_any_ritual);
        taken.fold(figures, |(dc, cost), challenge| {
            (
                dc.plus(self.rules.challenge_dcs[challenge], challenge),
                cost.plus(self.rules.challenge_costs[challenge], challenge),
            )
        })
    }

    /// The DC and cost with the kind's changes and its own challenges.
    fn with_kind(&self, (dc, cost): (Working, Working)) -> (Working, Working) {
        let Self { ritual, rules, .. } = self;
        let lasting = LASTING_HOURS.iter().position(|&hours| Some(hours) == ritual.lasting_hours);
        let dc = dc
            .plus(lasting.map_or(0, |step| rules.lasting_dc[step]), "lasting power")
            .plus(ritual.extra_properties * rules.property_dc, "extra properties")
            .plus_if(
                ritual.kind.locates(),
                rules.familiarity_dc[&ritual.familiarity],
                ritual.familiarity,
            )
            .plus((ritual.charges - 1) * rules.charge_dc, "extra charges")
            .plus_if(
                ritual.kind == Kind::PowerWord,
                rules.word_dc[ritual.word - 1],
                "further word",
            );
        let cost = cost
            .plus(ritual.stored_powers * rules.stored_power_cost, "stored powers")
            .plus((ritual.charges - 1) * rules.charge_cost, "extra charges");
        self.with_challenges((dc, cost), false)
    }

    fn performance(&self) -> Performance {
        let Self { caster, ritual, rules, .. } = self;
        let (own_dc, cost) = self.with_kind(self.base(self.complexity));
        let (check_dc, cost) = self.with_challenges((own_dc.clone(), cost), true);
        let cost = cost.plus(-self.situation.synergy_cost, "synergy").at_least(rules.least_cost);

        let mut times = [&rules.fastest_minutes].into_iter().chain(rules.perform_minutes.values());
        let careful = self.has(Challenge::Careful);
        let step = self.complexity as usize + 1 + usize::from(careful)
            - usize::from(self.has(Challenge::Fast));

        let by_rank = |factor: f64| {
            Working::new(self.of_rank(factor), format_args!("for rank {} × {factor}", caster.rank))
        };
        let power_rank = match ritual.kind {
            Kind::Power => Some(by_rank(rules.power_rank_factor[&self.complexity]).plus_if(
                caster.knows_power,
                rules.known_power_bonus,
                "known power",
            )),
            kind if kind == Kind::Custom || kind.is_unique() => None,
            _ if caster.knows_power
                && caster.power_rank > self.of_rank(rules.imbue_rank_factor) =>
            {
                Some(Working::new(caster.power_rank, "the caster's own rank in the power"))
            }
            _ => Some(by_rank(rules.imbue_rank_factor)),
        };
        Performance {
            ritual_dc: if rules.challenge_dc == ChallengeDc::All {
                check_dc.clone()
            } else {
                own_dc
            },
            check_dc,
            focus: Components::new(
                Working::new(cost.total(), "components").plus(rules.focus_cost, "focus"),
                rules,
            ),
            components: Components::new(cost, rules),
            minutes: ritual.minutes.or(times.nth(step).copied()).unwrap_or_default(),
            power_rank,
            careful_bonus: if careful { rules.careful_bonus } else { 0 },
        }
    }

    fn study(&self, action: Action) -> Option<Study> {
        let Self { caster, ritual, rules, .. } = self;
        let complexity = match (action, ritual.kind) {
            (Action::Research, Kind::Power) => Complexity::Moderate,
            _ => self.complexity,
        };
        let (dc, cost) = match rules.learning_dc {
            LearningDc::Base => self.base(complexity),
            LearningDc::Ritual => self.with_kind(self.base(complexity)),
        };
        let unique = ritual.unique.unwrap_or(ritual.kind.is_unique());
        let eidetic =
            if caster.feats.contains(&Feat::EideticMemory) { rules.eidetic_bonus } else { 0 };
        let (dc, cost, minutes, bonus) = match action {
            Action::Perform => return None,
            Action::Recognise => (
                dc.plus_if(ritual.inscribed, rules.inscribed_dc, "inscribed"),
                Working::new(0, "free"),
                rules.recognise_minutes,
                eidetic,
            ),
            Action::Transcribe => (
                dc.plus(rules.transcribe_dc, "transcribing"),
                cost.plus(rules.transcribe_cost, "transcribing"),
                rules.transcribe_minutes[&complexity],
                0,
            ),
            Action::Research => (
                dc.plus(rules.research_dc, "research").plus_if(unique, rules.unique_dc, "unique"),
                cost.plus(rules.research_cost, "research").plus_if(
                    unique,
                    rules.unique_cost,
                    "unique",
                ),
                rules.research_minutes[&complexity],
                self.situation.library,
            ),
        };
        let minutes = if caster.take_20 { minutes * rules.take_20_time } else { minutes };
        Some(Study {
            action,
            dc,
            components: Components::new(cost.at_least(0), rules),
            minutes,
            bonus,
        })
    }
}
