//! These snapshot tests pin the bytecode that some rule files compile to.

use super::scenario;

const START: &str =
    "system('It')\nimport random\nwon = outcome('Won.', wins=True)\nlost = outcome('Lost.')\n";

fn compiled(lines: &str, is_for_the_solver: bool) -> String {
    scenario(&format!("{START}{lines}"))
        .campaign
        .scripts()
        .next()
        .unwrap()
        .disassemble(is_for_the_solver)
}

const CHECK: &str = "
caster.skill = key(3, 'Skill.')
rules.is_gritty = key(False, 'Gritty.')
def check(bonus):
    die = d(20)
    say(f'{die} + {bonus}')
    return die + bonus >= 10 + 5
def attempt():
    if rules.is_gritty:
        add(minutes, d(6))
    add(minutes, 2 * caster.skill)
    return won if check(caster.skill - 1) else lost
";

#[test]
fn keys_are_folded_calls_inlined_and_dead_code_gone() {
    insta::assert_snapshot!(compiled(CHECK, false));
}

#[test]
fn a_function_that_only_rolls_stays_a_call_for_the_solver() {
    insta::assert_snapshot!(compiled(CHECK, true));
}

#[test]
fn a_pause_saves_only_what_can_still_matter() {
    let lines = "
def attempt():
    dice, rolls = [], 0
    for _ in range(8):
        dice.append(d(6))
        rolls += 1
        add(minutes, 1)
    say(rolls)
    return won if dice.count(6) > 1 else lost
";
    insta::assert_snapshot!(compiled(lines, true));
}

#[test]
fn a_shuffled_card_is_revealed_where_it_is_looked_at() {
    let lines = "
state.deck = list(range(52))
def attempt():
    random.shuffle(state.deck)
    state.deck.pop()
    return won if state.deck.pop() > 25 else lost
";
    insta::assert_snapshot!(compiled(lines, true));
}
