//! A rule file may give its metrics and outcomes the names that Augury's own output uses.

use crate::support::{Desk, assert_close, figure, files_in, find, rows};
use std::collections::BTreeSet;

/// Its one metric is 7 in every trial.
fn desk(metric: &str, loss: &str) -> Desk {
    let desk = Desk::new();
    desk.write(
        "it.rules",
        format!(
            "system('It')\nritual.dc = key(4, 'To beat.', min=1, max=4)\nfact.dc = ritual.dc\nfact.price = 3\nfact.goal = 2\n\
             {metric} = metric('things')\nwin = outcome('Yes.', wins=True)\n{loss} = outcome('No.')\n\
             def attempt():\n    add({metric}, 7)\n    return win if d(4) >= fact.dc else {loss}\n"
        ),
    );
    desk.write("two.toml", "system = 'it.rules'\n[[step]]\nrepeat = 2");
    desk
}

#[test]
fn no_metric_repeats_a_column_or_a_row_or_takes_its_name() {
    let names = "price dc goal is_exact won reached ritual_ caster_ system_ cost_unit exact ci_low allowed \
                 nearest in_reach choices on_frontier trials mean value unit";
    for name in names.split(' ').map(|name| name.trim_end_matches('_')) {
        let desk = desk(name, "lose");
        if desk.augury("trace it.rules").code != 0 {
            assert!(["ritual", "caster"].contains(&name), "{name} is refused");
            continue;
        }
        for (number, command) in (1..).zip([
            "run it.rules two.toml --endings".to_string(),
            format!("sweep it.rules --vary ritual.dc=1..2 --metric {name}"),
            format!("tune it.rules --vary ritual.dc=1..2 --target {name}=7"),
            format!("tune it.rules --vary ritual.dc=1..2 --for plan.tries=1,2 --target {name}>=7"),
            format!("best it.rules --minimize {name}"),
        ]) {
            desk.prints(&format!("{command} --trials 100 --out out/{number}"));
        }
        for (file, bytes) in
            files_in(&desk.path("out")).iter().filter(|(file, _)| file.ends_with(".csv"))
        {
            let text = String::from_utf8_lossy(bytes);
            let heads = Vec::from_iter(text.lines().next().unwrap().split(','));
            assert_eq!(
                BTreeSet::from_iter(&heads).len(),
                heads.len(),
                "{name} in {file}: {heads:?}"
            );
        }
        let steps = rows(&desk.read("out/1/steps.csv"));
        let figures = BTreeSet::from_iter(steps.iter().map(|row| (&row["step"], &row["metric"])));
        assert_eq!(figures.len(), steps.len(), "{name}");
        let table = &rows(&desk.read("out/1/table.csv"))[0];
        assert_eq!(
            [&table["price"], &table["dc"], &table["is_exact"]],
            ["3", "4", "true"],
            "{name}"
        );
        assert_eq!(table.get(&format!("own.{name}")).unwrap_or_else(|| &table[name]), "7");
        assert_eq!(rows(&desk.read("out/2/sweep.csv"))[0]["allowed"], "true", "{name}");
    }
}

#[test]
fn a_loss_is_told_from_the_campaigns_own_outcome_of_that_name() {
    for (loss, own_chance) in [("completed", 1.0 / 16.0), ("skipped", 0.0)] {
        let desk = desk("things", loss);
        desk.prints("run two.toml --trials 10000");
        let outcomes = rows(&desk.read("reports/outcomes.csv"));
        let of = |outcome: &str| find(&outcomes, &[("outcome", outcome)]);
        assert_eq!(outcomes.len(), 3);
        assert_close(figure(of(loss), "exact"), own_chance);
        assert_close(figure(of(&format!("own.{loss}")), "exact"), 15.0 / 16.0);
        assert!(figure(of(&format!("own.{loss}")), "count") > 9000.0);
        desk.prints(&format!("trace two.toml --outcome own.{loss}"));
    }
}
