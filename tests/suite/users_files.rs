//! No command deletes, overwrites or claims a file of the user's.

use crate::support::{Desk, files_in};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use std::collections::BTreeMap;

const AWKWARD: [&str; 12] = [
    ".augury-config",
    ".augury-backup/1",
    ".augury-backup/2.old",
    ".augury-aB3xYz/staging",
    ".augury-report.old",
    ".gitattributes",
    "0",
    "charts/mine.svg",
    "explorers/9.html",
    " notes, \"old\" é.csv",
    "-rf",
    "index.html.bak",
];

/// Each writes into `out`, and gives other files once the scenario has changed.
const COMMANDS: [&str; 14] = [
    "run it.toml --endings --xlsx --trials 100 --out out",
    "sweep it.toml --vary caster.rank=4..5 --exact --out out",
    "tune it.toml --vary caster.rank=4..20 --target success=50% --out out",
    "compare it.toml purse.toml --exact --out out",
    "diff it.toml --change caster.rank=4 --out out",
    "convert it.toml --as tier-3.toml --vary ritual.dc=5..9 --out out",
    "best it.toml --maximize success --for caster.rank=4,5 --out out",
    "levers it.toml --out out",
    "best it.toml --maximize success --out out",
    "advise it.toml --set caster.conviction=1 --out out",
    "publish post.md --out out",
    "publish out/post.md --out out",
    "check it.toml --accept --baseline out/baseline.csv --junit out/balance.xml",
    "schema true20 --out out/schema.json",
];

fn desk() -> Desk {
    let desk = Desk::with_cases();
    desk.write(".git/HEAD", "");
    desk.write("it.toml", desk.read("glyph.toml"));
    for (post, up, down) in [("post.md", "", "out/"), ("out/post.md", "../", "")] {
        let pictures = format!("![a]({down}pictures/1.svg) ![b]({down}pictures/2.svg)");
        desk.write(
            post,
            format!("{pictures}\n\n```augury\nsweep {up}it.toml --vary caster.rank=4..5\n```\n"),
        );
    }
    ["1", "2"].iter().for_each(|name| {
        desk.write(format!("out/pictures/{name}.svg"), format!("<svg>{name}</svg>"))
    });
    desk
}

#[test]
fn every_command_leaves_every_file_of_the_users_as_it_was() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for command in COMMANDS {
        let first = desk();
        first.prints(command);
        let written = files_in(&first.path("out"));
        // First with awkward names alone, and then with files in the way: Augury's own to the byte, or others.
        for round in 0..4 {
            let desk = desk();
            let mut mine = BTreeMap::from_iter(
                AWKWARD.map(|name| (name.to_string(), format!("<svg>{name}</svg>").into_bytes())),
            );
            mine.extend(
                files_in(&desk.path("out"))
                    .into_iter()
                    .filter(|(name, _)| name.starts_with("pictures/")),
            );
            let may_be_mine = |name: &String| {
                !["post.md", "baseline.csv", "balance.xml", "schema.json"].contains(&name.as_str())
            };
            for (name, bytes) in written.iter().filter(|(name, _)| round > 0 && may_be_mine(name)) {
                let is_a_copy = round < 3 && name != ".augury-report";
                if is_a_copy && random.random_bool(0.7) || round == 3 && random.random_bool(0.3) {
                    mine.entry(name.clone()).or_insert(if is_a_copy {
                        bytes.clone()
                    } else {
                        b"mine".into()
                    });
                }
            }
            mine.iter().for_each(|(name, bytes)| desk.write(format!("out/{name}"), bytes));
            let ran = desk.augury(command);
            assert!(
                ran.code == 0 || round == 3 && ran.err.contains("overwrite"),
                "{command}: {ran:?}"
            );

            desk.edit("it.toml", "ability = 2", "ability = 5");
            desk.edit("post.md", "![a](out/pictures/1.svg) ", "");
            desk.edit("out/post.md", "![a](pictures/1.svg) ", "");
            let ran = desk.augury(command);
            let is_in_the_way = round > 0 || command.starts_with("publish post.md");
            assert!(
                ran.code == 0 || is_in_the_way && ran.err.contains("overwrite"),
                "{command}: {ran:?}"
            );
            // Another report has no use for most of the last one's files.
            desk.augury("advise it.toml --set caster.conviction=1 --out out");
            let left = files_in(&desk.path("out"));
            for (name, bytes) in &mine {
                assert_eq!(left.get(name), Some(bytes), "{name} after {command}, in round {round}");
            }
        }
    }
}

#[test]
fn pictures_that_an_earlier_release_took_for_its_own_are_given_back() {
    for command in ["publish out/post.md --out out", "run it.toml --exact --out out"] {
        let desk = desk();
        let line = |name: &str| {
            format!(
                "{:08x} {name}\n",
                crc32fast::hash(desk.read(&format!("out/{name}")).as_bytes())
            )
        };
        let heading = "# The files that Augury wrote here. It replaces or removes no others.\n";
        desk.write(
            "out/.augury-report",
            [heading, &line("pictures/1.svg"), &line("pictures/2.svg")].concat(),
        );
        desk.edit("out/post.md", "![a](pictures/1.svg) ", "");
        desk.prints(command);
        assert_eq!(
            ["1", "2"].map(|name| desk.read(&format!("out/pictures/{name}.svg"))),
            ["<svg>1</svg>", "<svg>2</svg>"]
        );
        assert!(
            command.starts_with("run")
                || desk.read("out/README.md").contains("![b](pictures/2.svg)")
        );
        assert!(!desk.read("out/.augury-report").contains("pictures"));
    }
}

#[test]
fn new_writes_only_a_file_that_is_not_there() {
    let desk = Desk::new();
    desk.prints("new bash --rules --out mine/bash.rules");
    assert_eq!(desk.read("mine/bash.rules"), desk.prints("new bash --rules"));
    desk.write("notes.toml", "mine");
    assert!(desk.exits(2, "new bash --out notes.toml").contains("will not overwrite notes.toml"));
    assert_eq!(desk.read("notes.toml"), "mine");
}
