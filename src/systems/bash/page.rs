//! The rolls of one page. None depends on the progress so far, so their odds are worked out once.

use super::casting::Bash;
use super::keys::Awry;
use super::roll::TwoDice;
use crate::dice::{Dice, Odds, Roll};
use crate::words::term;
use std::sync::OnceLock;

/// The odds of a ritual's rolls, each worked out when the solver first asks.
pub(super) struct KnownOdds {
    skill: OnceLock<Odds<i32>>,
    attack: OnceLock<Odds<bool>>,
    damage: OnceLock<Odds<i32>>,
    /// By the charges burnt, without and with a Hero Die.
    pages: Vec<[OnceLock<Odds<PageResult>>; 2]>,
}

impl KnownOdds {
    pub(super) fn new(most_burnt: i32) -> Self {
        let pages = (0..=most_burnt).map(|_| Default::default()).collect();
        Self { skill: OnceLock::new(), attack: OnceLock::new(), damage: OnceLock::new(), pages }
    }
}

pub(super) struct Page<'a> {
    pub(super) bash: &'a Bash,
    pub(super) hero_die: bool,
    pub(super) burnt: i32,
}

/// What a page comes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct PageResult {
    pub(super) awry: bool,
    /// The change in the progress, which damage can make negative.
    pub(super) change: i32,
}

impl Roll for Page<'_> {
    type Result = PageResult;

    #[inline(always)]
    fn throw(&self, dice: &mut impl Dice) -> PageResult {
        let Bash { caster, ritual, situation, rules, .. } = self.bash;
        let roll = if self.hero_die { rules.hero_die_roll } else { dice.roll(&Skill(self.bash)) };
        let rolled = |faces: &str| match (self.hero_die, caster.specialty) {
            (true, _) => format!("A Hero Die counts as {roll}"),
            (_, true) => format!("Second roll {faces}, and the better is {roll}"),
            _ => format!("Roll {faces} = {roll}"),
        };

        let awry = !self.hero_die & (roll == rules.awry_roll);
        if awry && rules.awry == Awry::Ends {
            dice.tell(|faces| format!("{}: the ritual goes awry.", rolled(faces)));
            return PageResult { awry, change: 0 };
        }

        let assisted = situation.assistants * rules.assistant_dice_bonus;
        let charged = self.burnt * rules.charge_bonus;
        let resisted = if ritual.unwilling { -rules.unwilling_penalty } else { 0 };
        let multiplied = (roll + caster.dice_bonus + assisted) * caster.multiplier;
        let result = (multiplied + caster.result_bonus + charged + resisted).max(0);
        dice.tell(|faces| {
            let before = term(caster.dice_bonus, "dice bonus") + &term(assisted, "assistants");
            let dice =
                if before.is_empty() { roll.to_string() } else { format!("({roll}{before})") };
            let after = [
                (caster.result_bonus, "result bonus"),
                (charged, "charges"),
                (resisted, "unwilling"),
            ];
            let after: String = after.map(|(amount, why)| term(amount, why)).concat();
            let twist = if awry { ", which goes awry" } else { "" };
            format!("{}{twist}; {dice} × {}{after} = {result}", rolled(faces), caster.multiplier)
        });

        let change = if !dice.chance(situation.attack_chance) {
            result
        } else if !dice.roll(&Attack(self.bash)) {
            let kept = (f64::from(result) * rules.distracted_share + 1e-9) as i32;
            dice.tell(|_| {
                format!("A miss, but the caster is distracted: {result} counts as {kept}.")
            });
            kept
        } else {
            dice.tell(|_| "A hit: the page's result is lost.".into());
            if situation.damage > 0 { -dice.roll(&Damage(self.bash)) } else { 0 }
        };
        PageResult { awry, change }
    }

    fn odds(&self) -> impl AsRef<[(PageResult, f64)]> {
        self.bash.odds.pages[self.burnt as usize][usize::from(self.hero_die)]
            .get_or_init(|| Odds::of(self))
    }

    fn is_open_ended(&self) -> bool {
        !self.hero_die || self.bash.situation.attack_chance > 0.0
    }
}

struct Skill<'a>(&'a Bash);

impl Roll for Skill<'_> {
    type Result = i32;

    #[inline(always)]
    fn throw(&self, dice: &mut impl Dice) -> i32 {
        let roll = dice.roll(&TwoDice);
        if !self.0.caster.specialty {
            return roll;
        }
        dice.tell(|faces| format!("A specialty rolls twice. First roll {faces} = {roll}"));
        roll.max(dice.roll(&TwoDice))
    }

    fn odds(&self) -> impl AsRef<[(i32, f64)]> {
        self.0.odds.skill.get_or_init(|| Odds::of(self))
    }
}

/// A plain roll times a multiplier.
#[inline(always)]
fn multiplied(name: &str, multiplier: i32, dice: &mut impl Dice) -> i32 {
    let roll = dice.roll(&TwoDice);
    dice.tell(|faces| format!("{name}: {faces} = {roll}, × {multiplier} = {}", roll * multiplier));
    roll * multiplier
}

/// Whether an attack hits.
struct Attack<'a>(&'a Bash);

impl Roll for Attack<'_> {
    type Result = bool;

    #[inline(always)]
    fn throw(&self, dice: &mut impl Dice) -> bool {
        multiplied("Attack", self.0.situation.attack, dice)
            > multiplied("Defense", self.0.caster.defense, dice)
    }

    fn odds(&self) -> impl AsRef<[(bool, f64)]> {
        self.0.odds.attack.get_or_init(|| Odds::of(self))
    }
}

struct Damage<'a>(&'a Bash);

impl Roll for Damage<'_> {
    type Result = i32;

    #[inline(always)]
    fn throw(&self, dice: &mut impl Dice) -> i32 {
        let damage = multiplied("Damage", self.0.situation.damage, dice);
        let taken = (damage - multiplied("Soak", self.0.caster.soak, dice)).max(0);
        dice.tell(|_| format!("{taken} damage comes off the progress, down to 0 at the least."));
        taken
    }

    fn odds(&self) -> impl AsRef<[(i32, f64)]> {
        self.0.odds.damage.get_or_init(|| Odds::of(self))
    }
}
