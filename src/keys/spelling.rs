//! Reads names and numbers as people type them.

use crate::error::{Fault, Fix};
use crate::words;

/// Gives what is left of a name without its case, the separators between its words, and British or
/// American spelling. Signs stay, and so does all that is part of a number.
pub(crate) fn folded(name: &str) -> String {
    let (mut kept, mut gap) = (String::new(), String::new());
    for c in name.chars() {
        if c.is_alphanumeric() {
            let (before, between) = (kept.chars().next_back(), std::mem::take(&mut gap));
            kept += &of_a_gap(before, &between, Some(c));
            kept.extend(c.to_lowercase().map(|c| if c == 'z' { 's' } else { c }));
        } else {
            gap.push(if "−–—‒―‐‑﹣－⁻₋➖˗".contains(c) {
                '-'
            } else if "＋⁺₊➕".contains(c) {
                '+'
            } else {
                c
            });
        }
    }
    let name = kept.clone() + &of_a_gap(kept.chars().next_back(), &gap, None);
    name.replace("defence", "defense")
        .replace("speciality", "specialty")
        .replace("aluminium", "aluminum")
}

/// Gives what counts of the marks between two letters or digits, or at either end of a name.
fn of_a_gap(before: Option<char>, gap: &str, after: Option<char>) -> String {
    let [is_after_a_digit, is_before_a_digit] =
        [before, after].map(|c| c.is_some_and(char::is_numeric));
    let is_a_minus = |at: usize| {
        let ends_a_word = at == 0 && before.is_some();
        before.is_none()
            || after.is_none()
            || is_before_a_digit && !ends_a_word && at + 1 == gap.len()
    };
    let counts = |&(at, mark): &(usize, char)| match mark {
        // `+2` is 2.
        '+' => before.is_some() || !is_before_a_digit,
        '-' => is_a_minus(at) || is_after_a_digit && is_before_a_digit,
        // It ends a title, but stands for "not" before a word and for exploding after a die.
        '!' => after.is_some() || is_after_a_digit,
        '<' | '>' | '=' | '≤' | '≥' | '≠' | '±' | '~' | '¬' | '×' | '÷' | '^' => true,
        '%' => is_after_a_digit,
        '.' | ',' | '/' | ':' | '*' => is_before_a_digit && (is_after_a_digit || before.is_none()),
        _ => false,
    };
    let marks = String::from_iter(gap.char_indices().filter(counts).map(|(_, mark)| mark));
    // `1 2` is not 12, though it may be 1-2.
    let parts_two_numbers =
        marks.is_empty() && !gap.is_empty() && is_after_a_digit && is_before_a_digit;
    if parts_two_numbers { "-".into() } else { marks }
}

/// Finds which of `names` was meant, if the user wrote one of them, and only one.
pub(crate) fn position<'a>(
    typed: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Option<usize> {
    names.clone().position(|name| name == typed).or_else(|| {
        let typed = folded(typed);
        let mut alike = names.enumerate().filter(|(_, name)| folded(name) == typed);
        let (place, first) = alike.next()?;
        alike.all(|(_, other)| other == first).then_some(place)
    })
}

/// Gives the name nearest to a misspelt one, if any is near.
pub(crate) fn nearest<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let typed = folded(&words::shortened(typed, 60));
    let likeness = names.map(|name| {
        let known = folded(name);
        let slips = strsim::normalized_damerau_levenshtein(&typed, &known);
        (slips.max(strsim::jaro_winkler(&typed, &known) - 0.25), name)
    });
    likeness
        .filter(|like| like.0 >= 0.6)
        .reduce(|a, b| if b.0 > a.0 { b } else { a })
        .map(|like| like.1)
}

/// Gives the nearest name, or else the names to choose from.
pub(crate) fn suggestion<'a>(typed: &str, names: impl Iterator<Item = &'a str> + Clone) -> Fix {
    match nearest(typed, names.clone()) {
        Some(name) => Fix::Nearest(name.to_string()),
        None => Fix::ChooseFrom(names.map(String::from).collect()),
    }
}

/// Says whether `mark` stands in a number where it could set off thousands, as in `1,500` or
/// `100.000`.
pub(crate) fn is_grouped(typed: &str, mark: char) -> bool {
    typed.trim_start_matches(['+', '-', '−']).split_once(mark).is_some_and(|(whole, part)| {
        whole.bytes().chain(part.bytes()).all(|byte| byte.is_ascii_digit())
            && (1..=3).contains(&whole.len())
            && !whole.starts_with('0')
            && part.len() == 3
    })
}

/// Refuses a number such as `100.000` if it could also be meant as thousands. `fits` says whether
/// that larger number would be allowed.
pub(crate) fn refuse_a_grouping_point(
    typed: &str,
    fits: impl Fn(f64) -> bool,
) -> Result<(), Fault> {
    let typed = typed.trim();
    // A decimal that does not end in 0, such as 1.125, needs all three digits.
    let is_ambiguous = is_grouped(typed, '.') && typed.ends_with('0');
    match number(typed).zip(number(&typed.replace('.', ""))) {
        Some((small, large)) if is_ambiguous && fits(large) => Err((
            format!("the point in {typed} may be a decimal point or set off thousands"),
            format!("write {large} or {small}").into(),
        )),
        _ => Ok(()),
    }
}

/// Gives a name of the user's own, in lower case with hyphens: `Power/Forces` is `power-forces`.
pub(crate) fn slug(name: &str) -> String {
    let name = name.to_lowercase();
    let parts = name.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join("-")
}

/// Reads a finite number, such as `8`, `+3`, `−2`, `0.25`, `1e7`, `1_000`.
pub(crate) fn number(typed: &str) -> Option<f64> {
    let plain = typed.trim().replace('_', "").replace('−', "-");
    plain.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Reads a number, or a percentage as its fraction.
pub(crate) fn fraction(typed: &str) -> Option<f64> {
    match typed.trim().strip_suffix('%') {
        // This moves the point, since dividing would round a second time.
        Some(percent) => number(&format!("{}e-2", percent.trim())),
        None => number(typed),
    }
}

/// Reads a whole number, to the last digit even past 2^53: `8`, `8.0`, `1e7`.
pub(crate) fn whole(typed: &str) -> Option<i128> {
    let exact = typed.trim().replace('_', "").parse().ok();
    exact.or_else(|| {
        number(typed).filter(|number| number.fract() == 0.0).map(|number| number as i128)
    })
}

/// Reads a whole number that may end in k, M, B or T, or have its thousands set off: `10M`,
/// `1,000,000`.
pub(crate) fn count(typed: &str) -> Option<i128> {
    let typed = typed.trim();
    let mut groups = typed.split([',', ' ']);
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let first = groups.next().filter(|first| (1..=3).contains(&first.len()) && is_digits(first));
    if first.is_some() && groups.all(|group| group.len() == 3 && is_digits(group)) {
        return whole(&typed.replace([',', ' '], ""));
    }
    let powers =
        [(['k', 'K'], 3), (['m', 'M'], 6), (['b', 'B'], 9), (['g', 'G'], 9), (['t', 'T'], 12)];
    let scaled = powers.iter().find_map(|(letters, power)| {
        Some(format!("{}e{power}", typed.strip_suffix(letters)?.trim()))
    });
    whole(scaled.as_deref().unwrap_or(typed))
}

/// Reads a time in minutes, as reports write it: `90`, `2h`, `1 h 40 min`, `30 s`.
pub(crate) fn minutes(typed: &str) -> Option<f64> {
    if let Some(minutes) = number(typed) {
        return Some(minutes);
    }
    let (mut rest, mut minutes) = (typed.trim(), 0.0);
    loop {
        let (amount, after) = rest.split_at(rest.find(char::is_alphabetic)?);
        rest = after.trim_start_matches(char::is_alphabetic);
        let size = match after[..after.len() - rest.len()].to_lowercase().as_str() {
            "s" | "sec" | "second" | "seconds" => 1.0 / 60.0,
            "m" | "min" | "mins" | "minute" | "minutes" => 1.0,
            "h" | "hour" | "hours" => 60.0,
            _ => return None,
        };
        minutes += number(amount)? * size;
        if rest.is_empty() {
            return Some(minutes).filter(|minutes| minutes.is_finite());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_read_as_people_write_them() {
        for typed in ["10M", "1e7", "10_000_000", "10,000,000", "10000k", "0.01B", " 10 m"] {
            assert_eq!(count(typed), Some(10_000_000), "{typed}");
        }
        for typed in ["", "M", "1,5", "1.5", "nan", "inf", "1e400", "10,00"] {
            assert_eq!(count(typed), None, "{typed}");
        }
    }

    #[test]
    fn times_are_read_as_reports_write_them() {
        let read = ["100", "1 h 40 min", "1h40m", "1.5 Hours", "30 s", "2 days", "1 h 40", "h"]
            .map(minutes);
        assert_eq!(
            read,
            [Some(100.0), Some(100.0), Some(100.0), Some(90.0), Some(0.5), None, None, None]
        );
    }

    #[test]
    fn a_point_before_three_digits_is_refused_where_both_readings_fit() {
        let is_refused = |text| refuse_a_grouping_point(text, |large| large < 500_000.0).is_err();
        assert_eq!(["100.000", "1.500", "-2.250"].map(is_refused), [true; 3]);
        assert_eq!(
            ["0.250", "1.5", "1.125", "1000.000", "1.500M", "1.000%", "600.000"].map(is_refused),
            [false; 7]
        );
    }

    #[test]
    fn a_sign_is_never_forgiven() {
        let among = |typed, names: &[&'static str]| position(typed, names.iter().copied());
        for (typed, name) in [
            ("-2", "+2"),
            ("‒2", "+2"),
            ("⁻2", "2"),
            ("-2", "2"),
            ("A-", "a"),
            ("a+", "a-"),
            ("d6-1", "d6+1"),
            ("shift -1", "shift 1"),
            ("1.5", "15"),
            ("1/2", "1.2"),
            ("/2", "*2"),
            ("d6!", "d6"),
            ("!won", "won"),
            ("<3", ">3"),
        ] {
            assert_eq!(
                [among(typed, &[name]), among(name, &[typed])],
                [None; 2],
                "{typed} and {name}"
            );
        }
        for (typed, name) in [
            ("−1", "-1"),
            ("2", "+2"),
            ("Take 20", "take-20"),
            ("BASH!", "bash"),
            ("Power/Forces", "power-forces"),
            ("D6 + 1", "d6+1"),
            ("Cost (sp)", "cost_sp"),
        ] {
            assert_eq!(among(typed, &["+1", name]), Some(1), "{typed}");
        }
        assert_eq!(among("AB", &["a b", "a-b"]), None);
    }

    #[test]
    fn a_percentage_is_the_same_number_as_its_fraction() {
        assert_eq!(fraction("0.7%"), Some(0.007));
        assert_eq!(fraction("25 %"), Some(0.25));
    }
}
