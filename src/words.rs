//! Writes numbers, times and lists as people say them.

use std::fmt::Display;

/// Writes a number with its thousands separated, and exactly so many decimals.
pub(crate) fn fixed(value: f64, decimals: usize) -> String {
    // Halves go up, as people round them, even where a long sum has left them a hair short.
    let nudge = (value.abs() * 1e-12).min(1e-4 / 10f64.powi(decimals as i32));
    let digits = format!("{:.decimals$}", value.abs() + nudge);
    let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
    let groups: Vec<_> = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    let sign = if value < 0.0 && digits.contains(|c| matches!(c, '1'..='9')) { "−" } else { "" };
    format!("{sign}{}{fraction}", groups.join(","))
}

/// Writes a number with up to so many decimals.
pub(crate) fn trimmed(value: f64, decimals: usize) -> String {
    // Each cell of a sweep words its facts, and most are small and whole.
    if value.fract() == 0.0 && (0.0..1000.0).contains(&value) {
        return (value as u16).to_string();
    }
    let text = fixed(value, decimals);
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_string() }
}

/// Writes a figure that is known exactly, such as a price.
pub(crate) fn number(value: f64) -> String {
    trimmed(value, 4)
}

/// Rounds a number to so many significant digits.
pub(crate) fn significant(value: f64, digits: usize) -> f64 {
    if value.fract() == 0.0 && value.abs() < 10f64.powi(digits as i32) {
        return value + 0.0;
    }
    format!("{value:.0$e}", digits - 1).parse().unwrap_or(value)
}

/// Writes a trillion or more as people say it.
pub(crate) fn vast(value: f64) -> String {
    let names = [(1e18, "quintillion"), (1e15, "quadrillion"), (1e12, "trillion")];
    let (size, name) = names.into_iter().find(|(size, _)| value >= *size).unwrap_or(names[2]);
    match significant(value / size, 2) {
        1e3.. if size == 1e18 => format!("over 1,000 {name}"),
        amount => format!("{} {name}", trimmed(amount, 1)),
    }
}

/// Writes a number for a program to read, with every digit, and an exponent only where it is tiny.
pub(crate) fn plain(value: f64) -> String {
    if value != 0.0 && value.abs() < 1e-6 { format!("{value:e}") } else { value.to_string() }
}

/// Says whether a spreadsheet would run this text in place of showing it.
pub(crate) fn looks_like_a_formula(text: &str) -> bool {
    text.trim_start().starts_with(['=', '+', '-', '@'])
}

/// Marks a name from a rule file, where one of Augury's own is the same.
pub(crate) fn own_name(name: &str) -> String {
    format!("own.{name}")
}

/// Gives a written number with its unit, which is given in the plural.
pub(crate) fn with_unit(number: &str, unit: &str) -> String {
    match (number, unit) {
        (_, "") => number.to_string(),
        ("1", _) => format!("1 {}", singular(unit)),
        _ => format!("{number} {unit}"),
    }
}

/// Gives the singular of a unit, which a rule file may have named: `torches`, `drops of blood`.
fn singular(unit: &str) -> String {
    /// Words that the endings below would get wrong.
    const WORDS: &str = "dice:die feet:foot teeth:tooth mice:mouse men:man women:woman children:child oxen:ox \
        lives:life knives:knife wives:wife staves:staff axes:axe dies:die lies:lie pies:pie ties:tie \
        caches:cache niches:niche aches:ache headaches:headache zombies:zombie pixies:pixie cookies:cookie \
        calories:calorie brownies:brownie faeries:faerie genies:genie heroes:hero echoes:echo potatoes:potato \
        bonuses:bonus focuses:focus gases:gas lenses:lens chaos:chaos gas:gas series:series species:species";
    const ENDINGS: [(&str, &str); 15] = [
        ("sses", "ss"),
        ("ches", "ch"),
        ("shes", "sh"),
        ("xes", "x"),
        ("zzes", "zz"),
        ("ies", "y"),
        ("elves", "elf"),
        ("olves", "olf"),
        ("halves", "half"),
        ("eaves", "eaf"),
        ("oaves", "oaf"),
        ("ss", "ss"),
        ("us", "us"),
        ("is", "is"),
        ("s", ""),
    ];
    let (head, rest) = unit.split_at(unit.find(" of ").unwrap_or(unit.len()));
    let (before, noun) = head.split_at(head.rfind(' ').map_or(0, |space| space + 1));
    let mut words = WORDS.split_whitespace().filter_map(|pair| pair.split_once(':'));
    let known = words.find(|(plural, _)| plural.eq_ignore_ascii_case(noun));
    let by_its_ending = || {
        ENDINGS
            .iter()
            .find_map(|(plural, one)| Some(format!("{}{one}", noun.strip_suffix(plural)?)))
    };
    // The first letter keeps its case.
    let one = known.map(|(_, one)| format!("{}{}", &noun[..1], &one[1..])).or_else(by_its_ending);
    format!("{before}{}{rest}", one.as_deref().filter(|one| !one.is_empty()).unwrap_or(noun))
}

pub(crate) fn count(amount: impl Into<f64>, unit: &str) -> String {
    with_unit(&number(amount.into()), unit)
}

/// Writes a time, such as `1 h 40 min`. Days are not used, since a day's work and a day's wait
/// differ.
pub(crate) fn duration(minutes: f64) -> String {
    let pair = |small: f64, large_unit, small_unit| {
        let (large, small) = (fixed((small / 60.0).floor(), 0), small % 60.0);
        let rest = if small > 0.0 { format!(" {small} {small_unit}") } else { String::new() };
        format!("{large} {large_unit}{rest}")
    };
    let seconds = minutes * 60.0;
    match minutes {
        0.0 => "0 min".to_string(),
        _ if seconds < 0.05 => "under 0.1 s".to_string(),
        _ if seconds < 59.95 => format!("{} s", trimmed(seconds, 1)),
        _ if seconds.round() < 3600.0 => pair(seconds.round(), "min", "s"),
        ..6000.0 => pair(minutes.round(), "h", "min"),
        ..1e14 => format!("{} h", fixed(minutes / 60.0, 0)),
        _ => format!("{} h", vast(minutes / 60.0)),
    }
}

/// Writes one term of a sum, such as ` + 2 ability`, or nothing for 0.
pub(crate) fn term(amount: f64, why: &str) -> String {
    match amount {
        0.0 => String::new(),
        _ => format!(" {} {} {why}", if amount < 0.0 { '−' } else { '+' }, number(amount.abs())),
    }
}

/// Joins some items, as in `a, b or c`.
pub(crate) fn list(items: impl IntoIterator<Item = impl Display>, last_word: &str) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {last_word} {last}", items.join(", ")) }
}

/// Lists the first few items, as in `a, b and 3 more`.
pub(crate) fn first_few(items: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let more = (items.len() > most).then(|| format!("{} more", items.len() - most));
    list(items.take(most).chain(more), "and")
}

pub(crate) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().map(|first| first.to_uppercase().chain(letters).collect()).unwrap_or_default()
}

/// Words the name of a party's member, which is kept as a slug: `old-bo` is `Old Bo`.
pub(crate) fn person(name: &str) -> String {
    Vec::from_iter(name.split('-').map(capitalised)).join(" ")
}

/// Puts a user's text on one line, with nothing that a terminal would act on or XML would refuse.
pub(crate) fn printable(text: &str) -> String {
    let is_blank = |c: char| c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}');
    text.replace(is_blank, " ")
}

pub(crate) fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.to_string(),
    }
}

/// A long name loses its middle, where names differ least.
pub(crate) fn abridged(name: &str, most: usize) -> String {
    match name.char_indices().nth_back(most / 2) {
        Some((tail, _)) if name.chars().count() > most => {
            shortened(name, most / 2) + name[tail..].trim_start()
        }
        _ => name.to_string(),
    }
}

/// Gives a key that sorts `level=2` before `level=10`.
pub(crate) fn natural_order(text: &str) -> Vec<(String, i64)> {
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let (mut key, mut rest) = (Vec::new(), text);
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let (word, after) = rest.split_at(start);
        rest = after.trim_start_matches(is_numeric);
        let number: f64 = after[..after.len() - rest.len()].parse().unwrap_or_default();
        let (word, sign) =
            word.strip_suffix("=-").map_or((word.trim_end_matches('='), 1e6), |word| (word, -1e6));
        key.push((word.to_string(), (sign * number) as i64));
    }
    key.push((rest.to_string(), i64::MIN));
    key
}

/// Quotes a user's text for use inside a message.
pub(crate) fn quoted(text: &str) -> String {
    format!("`{}`", printable(&shortened(text, 60)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_read_as_people_say_them() {
        let said = [0.0, 0.05, 0.9999, 6.4, 59.999, 100.0, 1440.0, 21606.4].map(duration);
        assert_eq!(
            said,
            ["0 min", "3 s", "1 min", "6 min 24 s", "1 h", "1 h 40 min", "24 h", "360 h"]
        );
    }

    #[test]
    fn vast_times_have_no_exponent() {
        assert_eq!(
            [1.8e19 * 60.0, 1e300].map(duration),
            ["18 quintillion h", "over 1,000 quintillion h"]
        );
    }

    #[test]
    fn numbers_in_names_sort_by_size() {
        let sorted = ["", "bonus=-2", "bonus=-1", "bonus=0.25", "bonus=0.5", "bonus=2", "bonus=10"];
        assert!(sorted.map(natural_order).is_sorted());
    }

    #[test]
    fn numbers_are_grouped_and_never_minus_zero() {
        assert_eq!(fixed(-1234567.891, 1), "−1,234,567.9");
        assert_eq!(fixed(-0.0001, 2), "0.00");
        assert_eq!(number(100.0), "100");
        assert_eq!([6.25, 20.249_999_999_999_996].map(|half| fixed(half, 1)), ["6.3", "20.3"]);
    }

    #[test]
    fn one_of_a_unit_is_in_the_singular() {
        let plurals = "torches,tries,successes,Hero Dice,rubies,boxes,knives,wolves,drops of blood,glass,focus,doses,zombies,sp,s";
        let ones = "torch,try,success,Hero Die,ruby,box,knife,wolf,drop of blood,glass,focus,dose,zombie,sp,s";
        assert_eq!(Vec::from_iter(plurals.split(',').map(singular)).join(","), ones);
    }
}
