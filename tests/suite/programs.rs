//! Generated rule files, on which the solver and every way of sampling must agree.

use crate::conformance::assert_conforms;
use crate::support::{attempt, rules, solved};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Generator;

struct Author {
    random: Generator,
    functions: usize,
}

impl Author {
    fn pick<'a>(&mut self, options: &[&'a str]) -> &'a str {
        options.choose(&mut self.random).unwrap()
    }

    fn number(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self
                .pick(&[
                    "a",
                    "b",
                    "a",
                    "b",
                    "1",
                    "2",
                    "state.s",
                    "d(2)",
                    "d(3)",
                    "d([0, 0, 2])",
                    "roll('2d3kh1')",
                    "chance(0.25)",
                ])
                .into();
        }
        let (x, y) = (self.number(depth - 1), self.number(depth - 1));
        match self.random.random_range(0..9) {
            0 | 1 => format!("({x} {} {y})", self.pick(&["+", "-", "*", "and", "or", "<", "=="])),
            2 => format!("({x} if {} else {y})", self.number(0)),
            3 => format!("{}({x}, {y})", self.pick(&["min", "max"])),
            4 => format!(
                "{}({x} + i > 2 for i in range(2))",
                self.pick(&["sum", "any", "all", "max"])
            ),
            5 => format!("sorted([{x} for i in range(2)])[{y} % 2]"),
            6 | 7 if self.functions > 0 => {
                format!("f{}({x}, b={y})", self.random.random_range(0..self.functions))
            }
            _ => x,
        }
    }

    fn block(&mut self, depth: u32, acts: bool) -> String {
        let lines = (0..self.random.random_range(1..=3)).map(|_| {
            let (x, name) = (self.number(1), self.pick(&["a", "b"]));
            let mut inner = || {
                self.block(depth - 1, acts)
                    .lines()
                    .map(|line| format!("\n    {line}"))
                    .collect::<String>()
            };
            let (first, second) = if depth > 0 { (inner(), inner()) } else { Default::default() };
            match self.random.random_range(0..9) {
                0 | 1 if depth > 0 => format!("if {x}:{first}\nelse:{second}"),
                2 if depth > 0 => format!(
                    "for k in range(2):{first}\n    if {x} > 1: {}",
                    self.pick(&["break", "continue"])
                ),
                3 if depth > 1 => format!("while chance(0.125):{first}"),
                4 | 5 if acts => format!("add(cost, abs({x}))"),
                6 if acts => format!("state.s = ({x}) % 2"),
                7 => format!("say(f'{{{name}}}')\na, b = b, a"),
                _ => format!("{name} = ({x}) % 3"),
            }
        });
        Vec::from_iter(lines).join("\n")
    }

    fn file(&mut self) -> String {
        let mut top = "state.s = 0\n".to_string();
        for acts in [false, true] {
            let body = format!("{}\nreturn {} % 3", self.block(1, acts), self.number(1))
                .replace('\n', "\n    ");
            top += &format!("def f{}(a, b):\n    {body}\n", self.functions);
            self.functions += 1;
        }
        top += self.pick(&[
            "",
            "def can_go_on(resting):\n    return resting or state.s or chance(0.5)",
            "def rest():\n    state.s = d(2) - 1",
        ]);
        attempt(
            &top,
            &format!(
                "a = b = 0\n{}\nreturn won if {} > 0 else lost",
                self.block(2, true),
                self.number(2)
            ),
        )
    }
}

pub fn generated(seed: u64) -> String {
    Author { random: Generator::seed_from_u64(seed), functions: 0 }.file()
}

#[test]
fn the_solver_and_every_path_agree_on_generated_programs() {
    let programs = 80 * std::env::var("AUGURY_FUZZ").map_or(1, |times| times.parse().unwrap());
    let agreeing = (0..programs).filter(|&seed| {
        let text = generated(seed);
        let scenario = rules(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let scenario = scenario
            .with("plan.tries", "2")
            .unwrap()
            .with("plan.rest", &(seed % 2 == 0).to_string())
            .unwrap();
        assert_conforms(&scenario, 2_000, &text).is_some()
    });
    assert!(agreeing.count() as u64 >= programs * 9 / 10);
}

/// The solver takes a wide roll's results together where they end alike, and a coin's never.
/// `ROLL` stands for a number from 0 to 31, and `PAIR` for one of as many `PAIRS`.
fn assert_solves_as_with_coins(top: &str, body: &str) {
    const COINS: &str = "(16 * d(2) + 8 * d(2) + 4 * d(2) + 2 * d(2) + d(2) - 31)";
    let [wide, coins] =
        [("(d(32) - 1)", "d(PAIRS)"), (COINS, "PAIRS[ROLL]")].map(|(roll, pair)| {
            let text = attempt(top, body)
                .replace("= PAIR\n", &format!("= {pair}\n"))
                .replace("ROLL", roll);
            (rules(&text).unwrap().with("plan.tries", "2").unwrap(), text)
        });
    for figure in ["success", "cost", "cost.sd"] {
        let gap = solved(&wide.0, figure) - solved(&coins.0, figure);
        assert!(gap.abs() < 1e-9, "{figure} is out by {gap} in\n{}", wide.1);
    }
}

#[test]
fn results_of_a_wide_roll_are_taken_together_only_where_they_end_alike() {
    let top = "state.s = 0\nPAIRS = [(n, n % 31) for n in range(32)]";
    for body in [
        "return won if ROLL == 9 else lost",
        "return won if ROLL - 9 else lost",
        "return won if ROLL % 31 else lost",
        "a = ROLL - 15\nreturn won if a * a > 9 else lost",
        "return won if 99 // (2 * ROLL - 31) < 50 else lost",
        "a = ROLL\nb = 1 if a < 9 else 5\nadd(cost, b if a < 20 else 1)\nreturn lost",
        "a, b = PAIR\nreturn won if b > 0 else lost",
        "for _ in range(ROLL): add(cost, 1)\nreturn lost",
        "if state.s: return won\nstate.s = ROLL\nreturn lost",
        "return won if min(max(ROLL, True), True) is True else lost",
    ] {
        assert_solves_as_with_coins(top, body);
    }
    assert_solves_as_with_coins(
        "def can_go_on(resting):\n    return ROLL",
        "add(cost, 1)\nreturn lost",
    );
}
