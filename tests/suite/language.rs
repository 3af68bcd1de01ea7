//! What rule files mean, and what is said of those that are wrong.

use crate::support::{assert_close, attempt, root, rules, solved};
use augury::{Method, Options};

fn said(top: &str, lines: &str) -> String {
    let trace = rules(&attempt(top, &format!("{lines}\nreturn won")))
        .unwrap_or_else(|error| panic!("{error}"))
        .ritual()
        .trace(1);
    match trace.fault() {
        Some(_) => "error".into(),
        None => trace.to_string().lines().nth(1).unwrap()[2..].into(),
    }
}

#[test]
fn expressions_come_to_what_they_do_in_cpython() {
    let table = std::fs::read_to_string(
        std::env::var_os("AUGURY_EXPRESSIONS")
            .map_or(root().join("tests/reference/python.tsv"), Into::into),
    )
    .unwrap();
    let cases = table.lines().filter_map(|line| line.strip_suffix('|')?.split_once('\t'));
    let wrong = Vec::from_iter(cases.clone().filter_map(|(expression, value)| {
        let found = said("", &format!("value = {expression}\nsay(value)"));
        (found != value).then(|| format!("{expression} is {value}, not {found}"))
    }));
    assert!(wrong.is_empty() && cases.count() >= 700, "{}", wrong.join("\n"));
}

#[test]
fn statements_do_what_they_do_in_python() {
    let twice = "state.calls = 0\ndef next():\n    state.calls += 1\n    return state.calls";
    for (top, lines, line) in [
        ("", "a, b = 1, 2\na, b = b, a\nsay((a, b))", "(2, 1)"),
        ("", "a = (b, [c, e]) = 1, (2, 3)\nsay([a, b, c, e])", "[(1, (2, 3)), 1, 2, 3]"),
        ("", "x = 5\ny = [x for x in range(x)]\nsay((x, y))", "(5, [0, 1, 2, 3, 4])"),
        ("", "n = 3\nfor i in range(n):\n    n += 1\n    i += 10\nsay((i, n))", "(12, 6)"),
        (
            "",
            "t = 0\nfor i in range(9):\n    if i % 2: continue\n    if i > 4: break\n    t += i\nsay(t)",
            "6",
        ),
        ("", "say([[y * x for y in range(x)] for x in (1, 2, 3)])", "[[0], [0, 2], [0, 3, 6]]"),
        ("", "x = 0\nx = 3 and x\nsay(x); say(1)", "0"),
        ("", "x = 2\nx = x + 1 if x > 5 else (0 or x * 3)\nx = 1 < x < 9\nsay(x)", "True"),
        ("T = {'a': 1, 'b': 2}", "say([(k, T[k]) for k in T])", "[('a', 1), ('b', 2)]"),
        (
            "N = 2\ndef f(a, b=N * 2, c=0):\n    return a - b + c",
            "say((f(1), f(c=1, a=f(9)), f(f(1), f(2))))",
            "(-3, 2, -1)",
        ),
        (twice, "x = 0 < next() < 2\nsay((x, state.calls))", "(True, 1)"),
        (
            twice,
            "x = False and next() or any(next() == 2 for _ in range(9))\nsay(state.calls)",
            "2",
        ),
        (twice, "x = any([next() == 2 for _ in range(9)])\nsay(state.calls)", "9"),
        (twice, "state.calls += next()\nsay(state.calls + next())", "3"),
        ("", "roll = chance = progress = 4\nsay(roll + chance + progress)", "12"),
        ("", "say(len([0 for _ in range(10000)]))", "10000"),
        (
            "",
            "say((2 ** 62 + (2 ** 62 - 1), -2 ** 2, 2 ** -1, 1e16, 1e-5))",
            "(9223372036854775807, -4, 0.5, 1e+16, 1e-05)",
        ),
    ] {
        assert_eq!(said(top, lines), line, "{lines}");
    }
}

#[test]
fn a_chance_of_0_or_1_is_sure() {
    for (chance, mean) in [
        ("0", 0.0),
        ("0.0", 0.0),
        ("False", 0.0),
        ("NEVER", 0.0),
        ("1", 1.0),
        ("1.0", 1.0),
        ("True", 1.0),
        ("0.25", 0.25),
        ("d([0, 1])", 0.5),
    ] {
        let lines = format!("add(cost, chance({chance}) is True)\nreturn won");
        let scenario = rules(&attempt("NEVER = 0.0", &lines)).unwrap();
        assert_close(solved(&scenario, "cost"), mean);
        crate::conformance::assert_conforms(&scenario, 500, chance).unwrap();
    }
    assert_eq!(said("", "x = chance(0)").split(": ").last(), Some("no"));
}

#[test]
fn a_variable_that_only_a_trace_reads_makes_no_states() {
    let lines = "faces, total = [], 0\nfor _ in range(40):\n    face = d(20)\n    faces += [face]\n    state.seen += face\n    add(cost, face == 1)\n\
                 if len(faces) > 0:\n    say(f'{faces} {state.seen}')\nreturn won";
    assert_close(solved(&rules(&attempt("state.seen = 0", lines)).unwrap(), "cost"), 2.0);
}

#[test]
fn loops_with_no_end_in_sight_are_solved() {
    let until = |sides| {
        format!("def wait():\n    n = 1\n    while d({sides}) > 1:\n        n += 1\n    return n")
    };
    for (top, lines, mean) in [
        (String::new(), "while d(6) > 1:\n    add(cost, 1)\nreturn won", 5.0),
        (until(6), "add(cost, wait())\nreturn won", 6.0),
        (String::new(), "n = 0\nwhile chance(0.5):\n    n += 1\nadd(cost, n * n)\nreturn won", 3.0),
        (
            "def wait():\n    while not chance(0.001):\n        pass\n    return 2".into(),
            "add(cost, wait())\nreturn won",
            2.0,
        ),
    ] {
        let scenario = rules(&attempt(&top, lines)).unwrap();
        assert_close(solved(&scenario, "cost"), mean);
        crate::conformance::assert_conforms(&scenario, 500, lines).unwrap();
    }
}

fn refusal(text: &str, method: Method) -> String {
    let played = rules(text)
        .and_then(|scenario| scenario.analyze(Options::default().method(method).trials(20)));
    played.err().unwrap_or_else(|| panic!("this was accepted:\n{text}")).to_string()
}

#[test]
fn each_mistake_is_told_at_its_line_with_its_fix() {
    let in_a_try = [
        "x = 2d6",
        "x = d20",
        "x = roll('2d6 / 2')",
        "x = roll('{n}d6')",
        "x = d('2d6')",
        "x = chance(25)",
        "x = chance(25%)",
        "return wno",
        "return 'won'",
        "x = 1",
        "if d(6) = 1:\n    pass",
        "if d(6) > 1\n    pass",
        "if d(6) > 1:\npass",
        "if 1:\n    pass\nelse if 2:\n    pass",
        "x = 1\n  y = 2",
        "x = “a”",
        "x = (1 +",
        "x = true",
        "retrun won",
        "x = 1 && 2",
        "x++",
        "cost += 1",
        "add(fatigue, 1)",
        "add(cost, -1)",
        "add(1, cost)",
        "x = [1]\nx.push(2)",
        "x = (1, 2)\nx[0] = 2",
        "x = [1]\nx[1] = 2",
        "assert d(6) < 6, 'no six'\nreturn won",
        "caster.skill = 2",
        "x = caster.skil",
        "x = ritual.skill",
        "x = state.purse",
        "import os",
        "return attempt()",
        "x = 1 // (d(6) - d(6))\nreturn won",
        "x = [1, 2][d(3) - 1]\nreturn won",
        "x = 2 ** 63",
        "if d(2) == 1:\n    x = 1\nadd(cost, x)\nreturn won",
        "while True:\n    pass",
        "while True:\n    d(6)",
        "x = [0]\nwhile True:\n    x += x",
        "x = max(1, 2, key=3)",
        "x = {1, 2}[0]",
        "x = choose('Which?', [1, 2], usually=3)",
    ];
    let at_the_top = [
        "X = d(6)",
        "X = Y\nY = 1",
        "skill = key(1, 'A.')",
        "caster.a = 3",
        "caster.a = key(9, 'A.', max=5)",
        "caster.a = key('x', 'A.')",
        "caster.a = key(1, 'A.', max=caster.skill)",
        "tries = metric('tries')",
        "fact.x = 1 // (caster.skill - 2)",
        "forbid(caster.skill < 3, 'too weak')",
        "if True:\n    caster.a = key(1, 'A.')",
        "def can_go_on():\n    return True",
    ];
    let skill = "caster.skill = key(2, 'Skill.')";
    let files = in_a_try.map(|lines| attempt(skill, lines)).into_iter();
    let files =
        files.chain(at_the_top.map(|top| attempt(&format!("{skill}\n{top}"), "return won")));
    let files = files.chain(
        [
            "",
            "extends('teir')",
            "extends('it.rules')",
            "extends('../secret.toml')",
            "system('It')\ndef atempt():\n    pass",
            "extends('tier')\ndef casting_roll():\n    return casting_roll()",
        ]
        .map(String::from),
    );
    insta::assert_snapshot!(
        Vec::from_iter(files.map(|text| refusal(&text, Method::Both))).join("\n\n")
    );
}

#[test]
fn the_solver_finds_a_fault_that_no_trial_meets() {
    let rare = attempt("def rare():\n    return 1 // (roll('9d6') - 9)", "rare()\nreturn won");
    crate::support::assert_says(
        &refusal(&rare, Method::Both),
        &["divides by 0", "it.rules:6", "roll('9d6') gave 9"],
    );
}

#[test]
fn past_a_limit_a_file_is_refused() {
    let nested = |depth| {
        (0..depth).map(|level| format!("{}if 1:\n", " ".repeat(level))).collect::<String>()
            + &" ".repeat(depth)
            + "pass"
    };
    let chain = |calls: &str| {
        (0..45)
            .map(|n| {
                format!("def f{n}():\n    return {}\n", calls.replace('f', &format!("f{}", n + 1)))
            })
            .collect::<String>()
            + "def f45():\n    return 1"
    };
    let deep: String =
        (0..500).map(|n| format!("def f{n}():\n    return f{}()\n", n + 1)).collect();
    let held: String = (0..250).map(|n| format!("x{n} = [{n}] * 9999\n")).collect();
    for (top, lines, limit) in [
        (
            String::new(),
            format!("x = {}1{}", "(".repeat(100_000), ")".repeat(100_000)),
            "nested over 50",
        ),
        (String::new(), format!("x = {}1", "-".repeat(100_000)), "200 operators"),
        (String::new(), format!("x = 1{}", " + 1".repeat(100_000)), "200 operators"),
        (String::new(), nested(200), "nested over 50"),
        (deep + "def f500():\n    pass", "f0()".into(), "nested over 200"),
        (chain("f() + f()"), "f0()".into(), "10 million operations"),
        (String::new(), "x = []\nwhile True:\n    x = [x]".into(), "nested over 50"),
        ("def f(n):\n    return f(n + 1) + d(2)".into(), "f(0)".into(), "nested over 200"),
        (
            "def f(n):\n    return n and f(n - 1) + f(n - 1)".into(),
            "f(99)".into(),
            "10 million operations",
        ),
        (
            String::new(),
            "x, y = [], []\nx.append(x)\ny.append(y)\nadd(cost, x == y)".into(),
            "nested over 50",
        ),
        (
            String::new(),
            "x = []\nfor _ in x + [1]:\n    while True: x.append(0)".into(),
            "10,000 items",
        ),
        (String::new(), "x = {}\nwhile True:\n    x[len(x)] = 0".into(), "1,000"),
        (
            String::new(),
            "x = [0]\nfor _ in range(40):\n    x = [x, x]\nadd(cost, len(str(x)))".into(),
            "limit",
        ),
        (
            String::new(),
            "x = []\nwhile True:\n    x.append(pool(10000, 6))".into(),
            "2 million items",
        ),
        (String::new(), "x = 'ab' * 10 ** 15".into(), "10,000 items"),
        (String::new(), "x = sorted(range(10 ** 15))".into(), "10,000 items"),
        (String::new(), "x = roll('99999999d6')".into(), "10,000 dice"),
        (String::new(), held + "return won", "2 million items"),
        (
            String::new(),
            "for _ in range(1000):\n    add(cost, 1e11)\nreturn won".into(),
            "9 trillion",
        ),
        ("#".repeat(1 << 20), "pass".into(), "1 MB"),
    ] {
        let text = attempt(&top, &lines);
        let options = Options::default()
            .method(Method::Sampled)
            .path(augury::internals::Path::Direct)
            .trials(1);
        let error =
            rules(&text).and_then(|scenario| scenario.analyze(options)).map(drop).expect_err(limit);
        crate::support::assert_says(&error.to_string(), &[limit]);
    }
}

#[test]
fn results_that_end_alike_but_for_a_total_or_the_state_are_kept_apart() {
    let lines = "if state.luck: return won\nface = d(100)\nadd(cost, face // 30)\n\
                 state.luck = face // 80\nreturn won if face == 45 else lost";
    let twice = rules(&attempt("state.luck = 0", lines)).unwrap().with("plan.tries", "2").unwrap();
    // 21 faces bring luck, and 78 leave all as it was.
    assert_close(solved(&twice, "success"), 0.01 + 0.21 + 0.78 * 0.01);
    assert_close(solved(&twice, "cost"), 1.78 * (30.0 + 2.0 * 30.0 + 3.0 * 11.0) / 100.0);
}

#[test]
fn a_value_that_outgrows_its_limit_is_a_fault_even_if_nothing_reads_it() {
    let desk = crate::support::Desk::new();
    for (first, grown, says) in [
        ("1", "x + x", "grows too large"),
        ("1", "x - -x", "grows too large"),
        ("1", "sum([x, x])", "grows too large"),
        ("1", "abs(x) + max(x, 1)", "grows too large"),
        ("0", "x + 10**18", "grows too large"),
        ("1e300", "x + x", "grows too large"),
        ("'a'", "x + x", "over 10,000 items"),
        ("'a'", "f'{x}{x}'", "over 10,000 items"),
        ("[1]", "x + [0] * 200", "over 10,000 items"),
        ("[1]", "[x]", "nested over 50 deep"),
    ] {
        let lines = format!(
            "x = {first}\nfor _ in range(70):\n    x = {grown}\n    add(cost, d(20))\nreturn won"
        );
        desk.write("it.rules", attempt("", &lines));
        for command in ["run --no-report", "run --no-report --exact", "trace"] {
            let said = desk.exits(2, &format!("{command} it.rules"));
            assert!(said.contains(says), "{command} with {grown}: {said}");
        }
    }
}

/// The workbench's tests ask the same of its build.
#[test]
fn a_power_is_rounded_as_python_rounds_it() {
    for (power, floor) in
        [("125 ** (1/3)", 4.0), ("64 ** (1/3)", 3.0), ("27 ** (1/3)", 3.0), ("(-2.0) ** 2", 4.0)]
    {
        let file = attempt("", &format!("add(cost, floor({power}))\nreturn won"));
        assert_eq!(solved(&rules(&file).unwrap(), "cost"), floor, "{power}");
    }
}
