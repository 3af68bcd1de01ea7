//! Prints the licence notices of every crate that is linked into the program on this machine.
//! Any arguments go to `cargo tree`, to name another package or target.

use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::path::Path;
use std::process::Command;

fn cargo(arguments: &str) -> Result<String, Box<dyn Error>> {
    let output = Command::new(env!("CARGO")).args(arguments.split(' ')).output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// The texts of the licence files in a crate, a font's included.
fn licences(folder: &Path) -> Result<Vec<String>, Box<dyn Error>> {
    let mut texts = Vec::new();
    for entry in walkdir::WalkDir::new(folder).max_depth(3).sort_by_file_name() {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_uppercase();
        let is_notice = ["LICEN", "COPYING", "NOTICE"].iter().any(|start| name.starts_with(start));
        if is_notice && entry.file_type().is_file() {
            texts.push(String::from_utf8_lossy(&std::fs::read(entry.path())?).into_owned());
        }
    }
    Ok(texts)
}

/// Some crates name their licence, and ship no file of it.
fn standard_licence(package: &Value) -> Result<String, Box<dyn Error>> {
    let (name, licence) = (&package["name"], package["license"].as_str().unwrap_or_default());
    if licence.contains(" AND ") || !licence.split([' ', '/']).any(|choice| choice == "MIT") {
        return Err(format!("{name} has no licence file, and is not offered under MIT").into());
    }
    let authors = package["authors"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let holders = match Vec::from_iter(authors).join(", ") {
        nobody if nobody.is_empty() => format!("the authors of {name}"),
        authors => authors,
    };
    Ok(format!("Copyright (c) {holders}\n\n{}", include_str!("MIT.txt")))
}

fn main() -> Result<(), Box<dyn Error>> {
    let usual = "tree --locked --edges normal,no-proc-macro --prefix none --format {p}".to_owned();
    let tree = cargo(&std::env::args().skip(1).fold(usual, |all, word| all + " " + &word))?;
    let linked =
        BTreeSet::from_iter(tree.lines().skip(1).map(|line| line.trim_end_matches(" (*)")));
    let metadata: Value = serde_json::from_str(&cargo("metadata --locked --format-version 1")?)?;

    let mut crates_by_text = BTreeMap::<String, Vec<String>>::new();
    println!("Augury is linked with these crates.\n");
    for package in metadata["packages"].as_array().into_iter().flatten() {
        let field = |name: &str| package[name].as_str().unwrap_or_default();
        let name = format!("{} v{}", field("name"), field("version"));
        if linked.contains(name.as_str()) {
            println!("{name}: {} {}", field("license"), field("repository"));
            let mut texts = licences(&Path::new(field("manifest_path")).with_file_name(""))?;
            if texts.is_empty() {
                texts.push(standard_licence(package)?);
            }
            for text in texts {
                crates_by_text.entry(text).or_default().push(name.clone());
            }
        }
    }
    for (text, crates) in crates_by_text {
        println!("\n==== {} ====\n\n{text}", crates.join(", "));
    }
    Ok(())
}
