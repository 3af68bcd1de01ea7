//! A system of one's own, played through the library with no file on any disk.

use augury::{Draft, Error, Fit, Options, Study};
use std::collections::BTreeMap;
use std::path::PathBuf;

const RULES: &str = r#"
system("Candle magic")

caster.craft = key(2, "Added to each chant.", min=-5, max=20)
cost = metric("pennies")

bound = outcome("The third knot is tied.", wins=True)
burnt_down = outcome("The candle is gone too soon.")

def attempt():
    add(cost, 3)
    knots = 0
    for hour in range(4):
        add(minutes, 60)
        knots += d(6) + caster.craft >= 6
        if knots == 3:
            return bound
    return burnt_down
"#;

const SCENARIO: &str = "system = 'candle.rules'\nplan.tries = 2";

fn love_knot() -> Result<Draft, Error> {
    let files = [("candle.rules", RULES), ("love-knot.toml", SCENARIO)];
    let files = BTreeMap::from(files.map(|(name, text)| (PathBuf::from(name), text)));
    Draft::read_from(&files, "love-knot.toml")
}

fn main() -> Result<(), Error> {
    let draft = love_knot()?;
    let scenario = draft.scenario()?;
    println!("{}", scenario.ritual().trace(1));

    let results = scenario.analyze(Options::default())?;
    for metric in ["success", "cost_until_success", "minutes.p95"] {
        println!("{metric}: {:?}", results.estimate(metric)?.value());
    }

    let study = Study::new(Options::default());
    let answer = study.tune(&draft, "caster.craft=0..5", "success=80%", &[], Fit::Nearest)?;
    println!("{}", answer.sentence());
    Ok(())
}

#[test]
fn a_candle_works_5_times_in_16() -> Result<(), Error> {
    let success = love_knot()?.scenario()?.analyze(Options::default())?.estimate("success")?;
    assert!((success.exact().unwrap() - (1.0 - (11.0f64 / 16.0).powi(2))).abs() < 1e-12);
    main()
}
