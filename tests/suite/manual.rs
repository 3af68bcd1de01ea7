//! The manual is run, page by page, in a scratch folder that holds `scenarios/` and `docs/`.
//!
//! - A `toml` or `python` block that starts `# file: NAME` is saved under that name, as is any block after `<!-- file: NAME -->`.
//! - In a `console` block, each `$ augury …` is run, and may end in `> FILE`. Lines shown under it
//!   must be what it prints, where a line of `...` skips any; `[exit 1]` gives its exit code.
//! - Between `<!-- output: augury … -->` and `<!-- end -->` stands what that command prints.
//! - After `<!-- from: FILE -->`, the next image must be a copy of that file.
//!
//! With `AUGURY_ACCEPT=1`, outputs with no `...` and images are brought up to date.

use crate::support::{Desk, SYSTEMS, files_in, root};
use std::path::Path;

fn is_accepting() -> bool {
    std::env::var_os("AUGURY_ACCEPT").is_some()
}

fn matches(shown: &[&str], printed: &[&str]) -> bool {
    match shown {
        [] => printed.is_empty(),
        ["...", rest @ ..] => (0..=printed.len()).any(|skipped| matches(rest, &printed[skipped..])),
        [line, rest @ ..] => printed.first() == Some(line) && matches(rest, &printed[1..]),
    }
}

struct Reader<'a> {
    page: &'a Path,
    desk: Desk,
    /// The page as it should be.
    text: String,
    faults: Vec<String>,
}

impl Reader<'_> {
    fn keep<'a>(&mut self, lines: impl IntoIterator<Item = &'a str>) {
        self.text.extend(lines.into_iter().flat_map(|line| [line, "\n"]));
    }

    fn run(&mut self, command: &str, shown: &[&str], must_show: bool) {
        let code = shown
            .last()
            .and_then(|line| line.strip_prefix("[exit ")?.strip_suffix(']')?.parse().ok());
        let (shown, exit) = shown.split_at(shown.len() - usize::from(code.is_some()));
        let (arguments, file) = command
            .split_once(" > ")
            .map_or((command, None), |(arguments, file)| (arguments, Some(file)));
        let ran = self.desk.augury(arguments);
        if ran.code != code.unwrap_or(0) {
            self.faults.push(format!("`augury {command}` exits {}: {}", ran.code, ran.err));
        }
        let output = if ran.code == 2 { ran.err } else { ran.out };
        file.iter().for_each(|file| self.desk.write(file, &output));
        let printed: Vec<&str> = output.lines().collect();
        if shown.contains(&"...") && !matches(shown, &printed) {
            self.faults.push(format!("`augury {command}` prints:\n{output}"));
        }
        let is_whole = must_show || !shown.is_empty() && !shown.contains(&"...");
        self.keep(if is_whole { &printed } else { shown }.iter().chain(exit).copied());
    }

    fn console(&mut self, lines: &[&str]) {
        for part in lines.chunk_by(|_, next| !next.starts_with("$ ")) {
            self.keep([part[0]]);
            match part[0].strip_prefix("$ augury ") {
                Some(command) => self.run(command, &part[1..], false),
                None => self
                    .faults
                    .push(format!("a console block holds only augury commands, not `{}`", part[0])),
            }
        }
    }

    fn image(&mut self, made: &str, rest: &[&str]) {
        let link = rest
            .iter()
            .find_map(|line| line.strip_prefix("![")?.rsplit_once("](")?.1.strip_suffix(')'));
        let (made, copy) =
            (self.desk.read(made), self.page.with_file_name(link.expect("an image follows")));
        if is_accepting() {
            std::fs::create_dir_all(copy.parent().unwrap()).unwrap();
            std::fs::write(copy, made).unwrap();
        } else if std::fs::read_to_string(&copy).ok() != Some(made) {
            self.faults.push(format!("{} is out of date", copy.display()));
        }
    }

    fn read(&mut self, mut lines: &[&str]) {
        while let [line, rest @ ..] = lines {
            self.keep([*line]);
            let up_to = |end| {
                rest.split_at(rest.iter().position(|line| *line == end).expect("the block ends"))
            };
            let comment =
                |word| line.strip_prefix("<!-- ")?.strip_prefix(word)?.strip_suffix(" -->");
            lines = rest;
            if *line == "```console" {
                self.console(up_to("```").0);
                lines = up_to("```").1;
            } else if let Some(command) = comment("output: augury ") {
                self.run(command, &[], true);
                lines = up_to("<!-- end -->").1;
            } else if let Some(name) = comment("file: ") {
                let fence = rest[0].trim_end_matches(char::is_alphabetic);
                self.desk.write(
                    name,
                    Vec::from_iter(rest[1..].iter().copied().take_while(|line| *line != fence))
                        .join("\n"),
                );
            } else if let Some(made) = comment("from: ") {
                self.image(made, rest);
            } else if let Some(name) = rest
                .first()
                .and_then(|first| first.strip_prefix("# file: "))
                .filter(|_| ["```toml", "```python"].contains(line))
            {
                self.desk.write(name, up_to("```").0.join("\n"));
            }
        }
    }
}

fn faults_of(name: &str) -> Vec<String> {
    let page = root().join(name);
    let written = std::fs::read_to_string(&page).unwrap();
    let desk = Desk::new().copying("scenarios", "scenarios").copying("docs", "docs");
    let mut reader = Reader { page: &page, desk, text: String::new(), faults: Vec::new() };
    reader.read(&written.lines().collect::<Vec<_>>());
    let Reader { text, mut faults, .. } = reader;

    if text != written && is_accepting() {
        std::fs::write(&page, &text).unwrap();
    } else if text != written {
        let (new, old) =
            text.lines().zip(written.lines()).find(|(new, old)| new != old).unwrap_or_default();
        faults.push(format!("an output is out of date: `{old}` is now `{new}`"));
    }
    let links = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
    let broken = links.filter(|link| {
        !link.is_empty() && !link.contains(':') && !page.with_file_name(link).exists()
    });
    faults.extend(broken.map(|link| format!("the link to {link} is broken")));
    faults.iter().map(|fault| format!("{name}: {fault}")).collect()
}

fn check_pages(is_wanted: impl Fn(&str) -> bool) {
    let docs = files_in(&root().join("docs")).into_keys().map(|name| format!("docs/{name}"));
    let pages: Vec<String> = docs
        .chain(["README.md".into()])
        .filter(|name| name.ends_with(".md") && !name.ends_with("/post.md") && is_wanted(name))
        .collect();
    assert!(!pages.is_empty());
    let faults: Vec<String> = pages.iter().flat_map(|page| faults_of(page)).collect();
    assert!(
        faults.is_empty(),
        "{}\n\nAUGURY_ACCEPT=1 cargo test manual  accepts new outputs and charts",
        faults.join("\n")
    );
}

#[test]
fn the_readme_is_current() {
    check_pages(|name| name == "README.md");
}

#[test]
fn the_pages_are_current() {
    check_pages(|name| name.starts_with("docs/"));
}

#[test]
fn every_key_is_documented() {
    let page = |name: &str| std::fs::read_to_string(root().join("docs").join(name)).unwrap();
    for system in SYSTEMS {
        let schema: serde_json::Value =
            serde_json::from_str(&Desk::new().prints(&format!("schema {system}"))).unwrap();
        for (name, key) in schema["properties"].as_object().unwrap() {
            let Some(keys) = key["properties"].as_object() else {
                assert!(page("scenarios.md").contains(name), "{name} is not in docs/scenarios.md");
                continue;
            };
            let text = page(&format!("systems/{system}.md"));
            for (inner, key) in keys {
                assert!(
                    text.contains(&format!("| `{inner}` |")),
                    "{name}.{inner} is not in the page of {system}"
                );
                assert!(
                    key["description"].as_str().unwrap().len() > 20,
                    "{name}.{inner} has no meaning"
                );
            }
        }
    }
}
