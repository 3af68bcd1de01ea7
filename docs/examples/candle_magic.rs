//! A sixth system, written against Augury's public API alone.
//!
//! Candle magic: the witch pays 3 pennies for a candle, and chants once an hour while it burns.
//! Each chant is a d6 plus her craft. A total of 6 or more ties a knot, and the spell takes hold
//! at so many knots. A natural 1 singes her, and a second singe in one candle snuffs it out.
//! A candle burns for 4 hours.

use augury::{Error, Metric, Options, Outcome, Plan, Ritual, Sheet, System, Table};

const PENNIES: Metric = Metric::COST.counted_in("pennies");
const SINGES: Metric = Metric::BACKLASH.counted_in("singes");
const KNOTS: Metric = Metric::own(0, "knots", "knots");

const BOUND: &Outcome = &Outcome::success("bound", "The last knot is tied, and the spell holds.");
const SNUFFED: &Outcome = &Outcome::failure("snuffed", "A second singe puts the candle out.");
const BURNT_DOWN: &Outcome = &Outcome::failure("burnt-down", "The candle is gone too soon.");

const CANDLE_PRICE: u32 = 3;
const CANDLE_HOURS: u8 = 4;

/// What never changes during a trial.
struct CandleMagic {
    craft: i32,
    knots_needed: u8,
    purse: u32,
}

/// What carries from one try to the next.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Witch {
    pennies: u32,
}

/// How far one try has come.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Candle {
    hours: u8,
    knots: u8,
    singes: u8,
}

impl System for CandleMagic {
    type Caster = Witch;
    type Progress = Candle;

    fn sheet(&self) -> Sheet {
        let metrics = [PENNIES, SINGES, Metric::MINUTES, KNOTS];
        let outcomes = [BOUND, SNUFFED, BURNT_DOWN, Outcome::UNAFFORDABLE];
        let mut sheet = Sheet::new("candle-magic", &metrics, &outcomes);
        sheet.fact("Knots needed", self.knots_needed);
        sheet
    }

    fn caster(&self) -> Witch {
        Witch { pennies: self.purse }
    }

    fn begin(&self, witch: &mut Witch, table: &mut impl Table) -> Option<Candle> {
        witch.pennies = witch.pennies.checked_sub(CANDLE_PRICE)?;
        table.tell(|_| "The witch lights a candle.".into());
        table.add(PENNIES, CANDLE_PRICE);
        Some(Candle::default())
    }

    fn step(
        &self,
        _: &mut Witch,
        candle: &mut Candle,
        table: &mut impl Table,
    ) -> Option<&'static Outcome> {
        let face = table.die(6);
        table.tell(|faces| format!("Chant: d6 {faces} + {} craft against 6", self.craft));
        table.add(Metric::MINUTES, 60);
        candle.hours += 1;
        if face == 1 {
            candle.singes += 1;
            table.add(SINGES, 1);
        } else if face + self.craft >= 6 {
            candle.knots += 1;
            table.add(KNOTS, 1);
        }

        if candle.knots == self.knots_needed {
            Some(BOUND)
        } else if candle.singes == 2 {
            Some(SNUFFED)
        } else {
            (candle.hours == CANDLE_HOURS).then_some(BURNT_DOWN)
        }
    }
}

fn main() -> Result<(), Error> {
    let ritual = Ritual::new(CandleMagic { craft: 2, knots_needed: 3, purse: 7 }, Plan::new(3, 1)?);
    println!("{}", ritual.trace(1));

    let results = ritual.analyze("Love knot", Options::default())?;
    for metric in ["success", "outcome.unaffordable", "cost_per_success", "knots.p95"] {
        println!("{metric}: {:?}", results.estimate(metric)?.value());
    }
    println!("The summary has the columns {:?}", results.summary().get_column_names());
    Ok(())
}

#[test]
fn the_love_knot_is_sampled_solved_traced_and_tabulated() -> Result<(), Error> {
    let ritual = Ritual::new(CandleMagic { craft: 2, knots_needed: 3, purse: 7 }, Plan::new(3, 1)?);
    let results = ritual.analyze("Love knot", Options::default())?;

    // A chant ties a knot half the time, so one candle works 5 times in 16. The purse buys two.
    let success = results.estimate("success")?;
    assert!((success.exact().unwrap() - (1.0 - (11.0f64 / 16.0).powi(2))).abs() < 1e-12);
    // Six standard errors: a false alarm once in 500 million seeds.
    assert!((success.sampled().unwrap() - success.exact().unwrap()).abs() < 0.003);
    assert!(ritual.trace(1).to_string().contains("Chant: d6 ["));
    assert_eq!(results.outcomes().height(), 4);
    Ok(())
}
