//! What the built-in systems declare is every user's, and a house rule can change their facts and catalogues.

use crate::support::{Desk, SYSTEMS, assert_close, assert_says, attempt, figure, find, rules};

fn house_rule(base: &str, lines: &str) -> Desk {
    let desk = Desk::new();
    desk.write("house.rules", format!("extends('{base}')\n{lines}\n"));
    desk.write("plain.toml", desk.prints(&format!("new {base}")));
    desk
}

fn mean(desk: &Desk, arguments: &str, metric: &str) -> f64 {
    figure(find(&desk.csv(&format!("run {arguments} --exact")), &[("metric", metric)]), "exact")
}

#[test]
fn a_printed_system_has_the_keys_facts_and_choices_of_the_built_in_one() {
    for system in SYSTEMS {
        let desk = Desk::new();
        desk.prints(&format!("new {system} --rules --out own.rules"));
        assert!(
            !desk.read("own.rules").contains("keys=")
                && !desk.read("own.rules").contains("include(")
        );
        assert_eq!(desk.prints("keys own.rules"), desk.prints(&format!("keys {system}")));
        desk.write("ours/it.toml", desk.prints(&format!("new {system}")));
        desk.write("it.toml", "extends = 'ours/it.toml'\nsystem = 'own.rules'");
        for command in ["trace", "best --minimize minutes --no-report", "levers --no-report"] {
            let [own, ours] =
                ["it.toml", "ours/it.toml"].map(|file| desk.prints(&format!("{command} {file}")));
            assert_eq!(own, ours, "{system}");
        }
    }
}

#[test]
fn the_procedures_that_an_earlier_release_printed_play_alike() {
    let desk = Desk::with_examples().copying("tests/formats/2/procedures", "");
    let examples = ["true20-moderate", "light-globe", "armor-3", "imbue-moderate", "sending"];
    for (system, example) in SYSTEMS.into_iter().zip(examples) {
        desk.write("own.toml", format!("extends = '{example}.toml'\nsystem = '{system}.rules'"));
        for metric in ["success", "cost", "minutes"] {
            assert_close(
                mean(&desk, "own.toml", metric),
                mean(&desk, &format!("{example}.toml"), metric),
            );
        }
        assert!(!desk.prints("run own.toml --no-report --exact").contains("Nothing in the rules"));
    }
}

#[test]
fn a_replaced_fact_is_played_checked_and_shown() {
    // The Goal is declared before the Time Frame, and the key only in the house rule.
    let desk = house_rule(
        "bash",
        "rules.each = key(12, 'For each page.')\nfact.goal = rules.each * fact.time_frame",
    );
    assert_close(
        mean(&desk, "house.rules", "success"),
        mean(&desk, "plain.toml --set ritual.goal=60", "success"),
    );
    assert_says(
        &desk.prints("trace house.rules"),
        &["Goal: 60 = 12 each × 5 time_frame", "a page needs: 12 ", " of 60"],
    );

    let desk = house_rule("bash", "fact.time_frame = fact.time_frame - 5");
    assert_says(&desk.exits(2, "run house.rules"), &["the Time Frame would be 0 pages"]);
}

#[test]
fn later_facts_follow_a_replaced_one_through_every_house_rule() {
    let desk = house_rule("true20", "was = fact.components_cost\nfact.components_cost = was + 2");
    desk.write(
        "more.rules",
        "extends('house.rules')\nif caster.rank > 5:\n    fact.components_cost += 6",
    );
    // A cost of 18 is worth ten times as much as one of 10.
    assert_close(mean(&desk, "more.rules", "silver"), 600.0);
    assert_says(
        &desk.prints("trace more.rules"),
        &["Cost: 18 (house rule)", "focus: 23 = 18 components + 5 focus"],
    );
    let swept = desk.csv("sweep more.rules --vary caster.rank=5,6 --metric silver");
    assert_eq!(
        Vec::from_iter(
            swept.iter().filter(|row| row["metric"] == "silver").map(|row| figure(row, "exact"))
        ),
        [107.0, 600.0]
    );
}

#[test]
fn each_fact_of_each_system_can_be_replaced() {
    for system in SYSTEMS {
        let text = Desk::new().prints(&format!("new {system} --rules"));
        let facts = Vec::from_iter(
            text.lines()
                .filter(|line| line.starts_with("fact."))
                .filter_map(|line| line.split(' ').next()),
        );
        assert!(facts.len() >= 2);
        let desk = house_rule(
            system,
            &String::from_iter(facts.iter().map(|fact| format!("{fact} = {fact}\n"))),
        );
        assert_close(mean(&desk, "house.rules", "success"), mean(&desk, "plain.toml", "success"));
    }
}

#[test]
fn a_fact_cannot_be_replaced_by_what_follows_from_it() {
    let desk = house_rule("true20", "fact.components_cost = fact.focus_cost");
    assert_says(
        &desk.exits(2, "run house.rules"),
        &["needs something that follows from it", "house.rules:2"],
    );
}

#[test]
fn a_house_rule_adds_to_a_catalogue() {
    let desk = house_rule(
        "skill-ritual",
        "catalogue.rituals['banish'] = {'successes': 1, 'failures': 1, 'price_gp': 7}",
    );
    // +11 passes a moderate DC of 15 on 4 to 20.
    assert_close(mean(&desk, "house.rules --set ritual.kind=banish", "success"), 0.85);
    assert_close(mean(&desk, "house.rules --set ritual.kind=banish", "cost"), 7.0);

    let desk = house_rule("tier", "catalogue.materials['metal'][1].append('Star iron')");
    let trace = desk.prints(
        "trace house.rules --set ritual.tier=1 --set 'ritual.materials=[{name=\"star-irons\"}]'",
    );
    assert_says(&trace, &["star-irons (metal 1)"]);

    let desk = house_rule("immu", "catalogue.keywords.update({'unmake': {'level': 4}})");
    assert_says(
        &desk.exits(2, "run house.rules --set ritual.keyword=unmake"),
        &["Unmake needs 4 dots"],
    );
}

#[test]
fn a_house_rule_keeps_what_it_does_not_make_untrue() {
    let other_reading = "never says how they are rolled";
    let out_of_reach = "run house.rules --set ritual.tier=6 --no-report --exact";
    assert_says(&house_rule("tier", "").prints(out_of_reach), &[other_reading]);
    let changed = house_rule("tier", "def casting_roll():\n    return d(100)").prints(out_of_reach);
    assert!(!crate::support::unwrapped(&changed).contains(other_reading));
}

#[test]
fn tier_takes_a_flat_price_unless_a_house_rule_has_a_key_of_that_name() {
    let desk = house_rule(
        "tier",
        "ritual.price = key(5, 'A tip.')\ndef attempt():\n    add(silver, ritual.price)\n    return base.attempt()",
    );
    assert_close(mean(&desk, "plain.toml --set ritual.price=12.5", "silver"), 12.5);
    assert_close(
        mean(
            &desk,
            "plain.toml --set ritual.price=50 --set situation.materials_discount=0.1",
            "silver",
        ),
        45.0,
    );
    assert_close(mean(&desk, "house.rules --set ritual.price=20", "silver"), 343.0 + 20.0);
}

#[test]
fn an_included_file_keeps_its_private_names() {
    let desk = Desk::new();
    desk.write(
        "parts/keys.rules",
        "_SIDES = 4\ndef _sides():\n    return _SIDES\ncaster.die = key(_sides(), 'The die.')",
    );
    desk.write("parts/all.rules", "include('keys.rules')\nfact.most = caster.die");
    let own = "_SIDES = 1\ndef _sides():\n    return _SIDES";
    let text = attempt(own, "return won if d(fact.most) <= _sides() else lost");
    desk.write(
        "it.rules",
        text.replace("('It')", "('It')\ninclude('parts/all.rules')\ninclude('parts/keys.rules')"),
    );
    assert_close(mean(&desk, "it.rules", "success"), 0.25);

    desk.write("parts/keys.rules", "include('all.rules')");
    assert_says(&desk.exits(2, "run it.rules"), &["a cycle", "remove one include()"]);
    desk.write("parts/keys.rules", "include('../secret.txt')");
    assert_says(&desk.exits(2, "run it.rules"), &["only a rule file can be included"]);
}

#[test]
fn a_key_takes_each_shape() {
    let keys = "
caster.die = key(8, 'A die.', kind='die', required=True)
caster.feats = key([], 'Feats.', choices=['calm', 'bold'])
caster.arts = key(None, 'Arts.', entries='any', min=1, max=5)
ritual.kind = key('ward', 'Its kind.', choices=['ward', 'curse'])
ritual.victims = key(1, 'Victims.', only_for={'kind': ['curse']})
ritual.parts = key([], 'Parts.', fields={'name': field('Ash', 'Its name.', kind='text', required=True), 'price': field(2, 'Its price.')})
rules.times = key({'slow': 9, 'fast': 1}, 'Times.')";
    let sum = "sum(part['price'] for part in ritual.parts) + sum((caster.arts or {}).values()) + len(caster.feats)";
    let desk = Desk::new();
    let lines = format!(
        "add(cost, caster.die + {sum} + ritual.victims)\nadd(minutes, list(rules.times.values())[0] + rules.times.fast / 2)\nreturn won"
    );
    desk.write("it.rules", attempt(keys, &lines));
    let scenario = "system = 'it.rules'\ncaster = { die = 'd6', feats = ['Bold'], arts = { Fire = 3 } }\nritual.parts = [{ name = 'Salt' }, { name = 'Ink', price = 10 }]";
    desk.write("it.toml", scenario);
    assert_close(mean(&desk, "it.toml", "cost"), 6.0 + 12.0 + 3.0 + 1.0 + 1.0);
    assert_close(mean(&desk, "it.toml", "minutes"), 9.5);
    for (change, complaint) in [
        ("caster.die=default", "`caster.die` is required"),
        ("caster.die=7", "a die of 4, 6, 8, 10, 12 or 20 sides"),
        ("ritual.victims=2", "`victims` belongs to curse, not to ward"),
        ("'ritual.parts=[{price=1}]'", "`ritual.parts.1.name` is required"),
    ] {
        assert_says(&desk.exits(2, &format!("run it.toml --set {change}")), &[complaint]);
    }
}

#[test]
fn a_wrong_declaration_is_told_at_its_line() {
    for (line, complaint) in [
        ("caster.a = key(7, 'A.', kind='die')", "does not suit this key"),
        ("caster.a = key([1, 2], 'A.', length=3)", "does not suit this key"),
        ("caster.a = key(None, 'A.', required=True, min=1)", "needs an example"),
        ("caster.a = key(None, 'A.', fields={'b': 3})", "is no field"),
        (
            "caster.a = key(1, 'A.', only_for={'kind': ['ward']})",
            "must name a key of the same table",
        ),
        ("forbid(False, 'no', key='plan.trys')", "did you mean `plan.tries`?"),
        ("assume(f'{plan.tries}', host=True)", "cannot depend on a key"),
        ("assume('So it is.')", "a ruling, or a rule of the host game"),
        ("column('DC', 'high')", "a column holds numbers"),
        ("show('DC', 3, working={'base': 'three'})", "a term of a working is a number"),
        ("offer([('fast', 3)])", "offer() takes a list of options"),
        ("note('Mind.', about='weather')", "is no topic of a note"),
        ("for _ in range(10000): warn(True, 'Again.')", "over 1,000 declarations"),
        ("x = is_replaced('atempt')", "not the name of one of this system's functions"),
        ("include('late.rules')", "stands at the top of a file"),
    ] {
        let error = rules(&attempt(line, "return won")).expect_err(line).to_string();
        assert_says(&error, &[complaint, "it.rules:5"]);
    }
}

#[test]
fn a_working_that_does_not_add_up_is_left_out() {
    let lines = "show('A', 7, working={'base': 5, 'idle': 0, 'haste': 3, 'calm': -1})\nshow('B', 9, working={'base': 5})";
    let scenario = rules(&attempt(lines, "return won")).unwrap();
    let facts = Vec::from_iter(scenario.ritual().sheet().facts().iter().map(|fact| fact.value()));
    assert_eq!(facts, ["7 = 5 base + 3 haste − 1 calm", "9"]);
}

#[test]
fn a_scenario_that_changes_a_constant_list_leaves_it_as_it_was_for_the_next() {
    let top = "caster.more = key(1, 'More.')\nbase_list = [1]\nalias = base_list if caster.more else []\nalias.append(caster.more)";
    let scenario = rules(&attempt(top, "add(cost, sum(base_list))\nreturn won")).unwrap();
    let cost = |more| crate::support::solved(&scenario.with("caster.more", more).unwrap(), "cost");
    assert_eq!(["5", "0", "2"].map(cost), [6.0, 1.0, 3.0]);
}

#[test]
fn a_lever_starts_from_its_key_and_not_from_the_fact_that_a_house_rule_adjusts() {
    let desk = house_rule("bash", "fact.goal += 20");
    let goal = |file: &str| {
        let levers = desk.csv(&format!("levers {file}"));
        Vec::from_iter(
            levers
                .into_iter()
                .filter(|row| row["key"] == "ritual.goal")
                .map(|row| (row["from"].clone(), row["to"].clone())),
        )
    };
    assert!(!goal("plain.toml").is_empty());
    assert_eq!(goal("house.rules"), goal("plain.toml"));
}

#[test]
fn a_working_is_shown_only_if_it_gives_the_last_value() {
    let desk = house_rule("bash", "fact.goal = fact.time_frame * 10\nfact.time_frame = 7");
    assert_says(&desk.prints("trace house.rules"), &["Goal: 50 (house rule)"]);
    let desk = house_rule("true20", "if caster.rank > 50:\n    fact.components_cost += 6");
    assert!(!desk.prints("trace house.rules").contains("(house rule)"));
}

#[test]
fn a_wrong_entry_of_a_catalogue_is_told_at_the_house_rule() {
    for (base, line, complaint) in [
        (
            "true20",
            "catalogue.rituals['x'] = {'compexity': 'simple'}",
            "did you mean `complexity`?",
        ),
        ("true20", "catalogue.rituals['x'] = {'dc': caster.rank}", "cannot depend on a key"),
        ("skill-ritual", "catalogue.rituals['x'] = {'failures': 0}", "from 1 to 1,000"),
        ("immu", "catalogue.keywords['x'] = {'task': 'mind'}", "has no `level`"),
        ("tier", "catalogue.materials['metal'][8] = ['Star iron']", "cannot have"),
        ("tier", "catalogue.materials['metal'][1] = 'Tin'", "give a list"),
        ("bash", "fact.time_frame = 'long'", "house.rules"),
    ] {
        assert_says(
            &house_rule(base, line).exits(2, "run house.rules"),
            &[complaint, "house.rules:2"],
        );
    }
}

#[test]
fn a_card_of_the_source_can_be_given_a_price() {
    let desk = house_rule("skill-ritual", "catalogue.rituals['knock']['price_gp'] = 7");
    assert_close(mean(&desk, "house.rules --set ritual.kind=knock", "cost"), 7.0);
}

#[test]
fn a_misspelt_fact_is_named() {
    let answer = house_rule("bash", "fact.gaol = 70").prints("run house.rules --exact --no-report");
    assert_says(&answer, &["Nothing in the rules reads fact.gaol", "Its base has fact.goal."]);
}

#[test]
fn a_reading_that_its_key_does_not_take_is_refused() {
    let top = "rules.hard = key(False, 'Hard.')\nother_reading('rules.hard', 7, 'It may be.')";
    let error = rules(&attempt(top, "return won")).unwrap_err().to_string();
    assert_says(&error, &["other_reading() sets `rules.hard`"]);
}

#[test]
fn tier_knows_a_worked_material_by_name() {
    let desk = house_rule("tier", "");
    let materials = "'ritual.materials=[{name=\"Worked leather\"}]'";
    let trace = desk.prints(&format!("trace plain.toml --set ritual.tier=1 --set {materials}"));
    assert_says(&trace, &["Worked leather (worked 1)"]);
}

#[test]
fn a_working_that_would_read_as_code_is_left_out() {
    let top = "ritual.rank = key(0, 'Rank.')\nentry = {'rank': 2}\nfact.rank = ritual.rank or entry['rank']";
    let scenario = crate::support::rules(&crate::support::attempt(top, "return won")).unwrap();
    assert_eq!(scenario.ritual().sheet().facts()[0].value(), "2");
}
