//! Checks that nothing is leaked: a thousand edits of a rule file hold no more memory than ten.
//!
//! This test is a program of its own, since it counts all that the program allocates.

use augury::{Draft, Error, Options, Study};
use std::alloc::{GlobalAlloc, Layout, System};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The thread pool's queues may grow by so many bytes. One name kept for each edit would take more.
const SLACK: usize = 8 * 1024;

static LIVE_BYTES: AtomicUsize = AtomicUsize::new(0);

struct CountingAllocator;

// SAFETY: Each call is passed on unchanged to the system's allocator.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE_BYTES.fetch_add(layout.size(), Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

/// Each edit puts its own number in place of every `@`.
const SYSTEM: &str = r#"
system("Candle magic @", credit="Book @")

caster.craft_@ = key(2, "Added to chant @.", choices=[2, 1@], ruling="Page @ is silent.")
ritual.wax_@ = key("red @", "The wax of candle @.", choices=["red @", "white @"])
wicks_@ = metric("wicks of kind @")
bound_@ = outcome("Knot @ is tied.", wins=True)
burnt_@ = outcome("Candle @ is gone.")

state.luck_@ = 1
fact.goal_@ = 4 + caster.craft_@
note(f"Candle @ is {ritual.wax_@}.")
assume("Candle @ is lit.", ruling="Page @ says nothing.")

def chant_@():
    roll_@ = d(6) + caster.craft_@
    if state.luck_@ > 0 and choose("Spend luck @?", usually=True, knowing={"roll @": roll_@}):
        state.luck_@ -= 1
        roll_@ += 1
    return roll_@

def attempt():
    add(wicks_@, 1)
    return bound_@ if chant_@() >= fact.goal_@ else burnt_@
"#;

const HOUSE_RULE: &str = r#"
extends("bash")
rules.toll_@ = key(1, "The toll of house @.")
fact.toll_of_house_@ = rules.toll_@ + 1
"#;

const CAMPAIGN: &str = "
system = 'candle.rules'
step = [{ name = 'Dusk @', ritual.wax_@ = 'white @' }, { name = 'Dawn @' }]
";

/// These lines have an error for each phase: parsing, resolving, and running the top level.
const WRONG_LINES: [&str; 3] =
    ["def broken_@(:", "lost_@ = unknown_@", "caster.odd_@ = key('@', '')"];

fn edit_and_play(edit: usize) -> Result<(), Error> {
    let wrong = format!("{SYSTEM}{}\n", WRONG_LINES[edit % WRONG_LINES.len()]);
    let files = [
        ("candle.rules", SYSTEM),
        ("house.rules", HOUSE_RULE),
        ("campaign.toml", CAMPAIGN),
        ("wrong.rules", &wrong),
    ];
    let edited =
        |(name, text): (&str, &str)| (name.into(), text.replace('@', &(1000 + edit).to_string()));
    let files = BTreeMap::<PathBuf, _>::from(files.map(edited));
    let options = Options::default().trials(20);
    let play = |name| Draft::read_from(&files, name)?.scenario()?.analyze(options);

    assert!(play("wrong.rules").is_err());
    play("candle.rules")?;
    // These take longer, and a leak would show in a tenth of the edits too.
    if edit % 10 == 1 {
        play("house.rules")?;
        play("campaign.toml")?;
        let candle = Draft::read_from(&files, "candle.rules")?;
        Study::new(options).roll(&[&format!("d6 + {edit}")], Some(&candle))?;
    }
    Ok(())
}

#[test]
fn a_thousand_edits_hold_no_more_memory_than_ten() -> Result<(), Error> {
    (0..10).try_for_each(edit_and_play)?;
    let after_ten = LIVE_BYTES.load(Relaxed);
    (10..1000).try_for_each(edit_and_play)?;
    let after_a_thousand = LIVE_BYTES.load(Relaxed);
    assert!(
        after_a_thousand <= after_ten + SLACK,
        "{after_ten} bytes were live after ten edits, and {after_a_thousand} after a thousand"
    );
    Ok(())
}
