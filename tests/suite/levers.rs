//! `levers`, on figures that were worked out by other means.

use crate::support::{Desk, assert_close, figure, find};

#[test]
fn levers_are_ranked_and_rulings_stand_apart() {
    let desk = Desk::with_examples();
    let rows = desk.csv("levers true20-moderate.toml");
    assert_close(figure(find(&rows, &[("key", "caster.rank"), ("to", "9")]), "change"), 0.05);
    assert_close(figure(find(&rows, &[("key", "ritual.challenges.fast")]), "change"), -0.5);
    // One distraction is passed only on a 20, which leaves 3% of the 60%.
    assert_eq!([&rows[0]["key"], &rows[0]["change"]], ["situation.distractions", "-0.57"]);
    assert_eq!(find(&desk.csv("levers armor-3.toml"), &[("group", "ruling")])["key"], "rules.awry");
    assert_close(
        figure(
            find(&desk.csv("levers magic-circle.toml"), &[("key", "caster.skill"), ("to", "12")]),
            "value",
        ),
        0.55 * 0.55,
    );
}
