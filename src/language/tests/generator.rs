//! The generator writes random rule files that use all of the language. Each pattern's `<x>` stands
//! for a further part of kind x.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Generator;

/// Each kind has its plain parts, and then those that hold further parts.
fn patterns(kind: char) -> (&'static [&'static str], &'static [&'static str]) {
    match kind {
        // Kind `n` is a whole number.
        'n' => (
            &[
                "a",
                "b",
                "a",
                "b",
                "0",
                "1",
                "2",
                "3",
                "-1",
                "True",
                "state.n",
                "caster.level",
                "<r>",
                "<r>",
            ],
            &[
                "(<n> + <n>)",
                "(<n> - <n>)",
                "(<n> * <n>)",
                "(<n> // 2)",
                "(<n> % -3)",
                "(-<n>)",
                "(<n> ** 2)",
                "(<n> and <n>)",
                "(<n> or <n>)",
                "(<n> if <c> else <n>)",
                "<c>",
                "min(<n>, <n>)",
                "max(<n>, <n>, 1)",
                "abs(<n>)",
                "int(<n> / 2)",
                "round(<n> / 2)",
                "math.floor(<n> * 0.75)",
                "math.ceil(math.sqrt(abs(<n>)))",
                "math.comb(4, abs(<n>))",
                "divmod(<n>, 3)[1]",
                "(b := <n> % 4)",
                "len(<l>)",
                "len(<v>)",
                "sum(<l>)",
                "sum(<v>)",
                "<v>.count(<n>)",
                "max(<l>, default=0)",
                "min(<v> + [2])",
                "(<l> + [0])[0]",
                "(<v>[-1] if <w> else 0)",
                "(<v> + [1]).index(1)",
                "sorted(<v> + [0])[-1]",
                "max(<v> + [0], key=lambda x: x % 2)",
                "min(<l> + [1], key=abs)",
                "max(*<l>, 0, 1)",
                "sum(x * <n> for x in <l>)",
                "sum(1 for x in <v> if x > <n>)",
                "sum(i * x for i, x in enumerate(<l>))",
                "sum(x - y for x, y in zip(<l>, <l>))",
                "next((x for x in <l> if x > 1), 0)",
                "len(<s>)",
                "len(set(<v>))",
                "(<v> == [])",
                "max(Counter(<v>).values(), default=0)",
                "sum(<s>)",
                "len(<d>)",
                "<d>.get(<n>, 0)",
                "sum(<d>.values())",
                "max(<d>.values(), default=0)",
                "sum(k * v for k, v in <d>.items())",
                "(list(<d>) + [0])[0]",
                "max(table, key=table.get, default=0)",
                "Counter(<l>)[1]",
                "Counter(<v> + [0]).most_common(1)[0][<b>]",
                "len(<t>)",
                "TABLE[<n> % 3]",
                "PAIRS[<b>][<b>]",
                "(<v>.pop() if <w> else 0)",
                "(<v>.pop(0) if <w> else 0)",
                "(<v>.pop(random.randrange(len(<w>))) if <w> else 0)",
                "table.pop(<n>, 0)",
                "table.setdefault(<n>, 1)",
                "<f>",
                "<f>",
                "<f>",
            ],
        ),
        'r' => (
            &[
                "d(2)",
                "d(2)",
                "d(3)",
                "(d(9) // 4)",
                "d([0, 0, 2])",
                "chance(0.25)",
                "random.randint(0, 1)",
                "random.randrange(1, 5, 2)",
                "random.choice(TABLE)",
                "random.choices([0, 3], weights=[1, 3])[0]",
                "random.choice(xs + [1])",
            ],
            &[],
        ),
        'b' => (&["0", "1"], &[]),
        // Kind `c` is a condition.
        'c' => (
            &["a", "xs", "(a > b)", "chance(0.5)", "(not ys)", "(d(2) == 1)"],
            &[
                "(<n> < <n>)",
                "(<n> == <n>)",
                "(0 <= <n> < <n>)",
                "(not <n>)",
                "(<n> in <l>)",
                "(<n> not in <v>)",
                "(<n> in <s>)",
                "(<n> in <d>)",
                "(<l> == <l>)",
                "(<l> < <l>)",
                "(<s> <= <s>)",
                "(<d> == <d>)",
                "(table.get(<n>) is None)",
                "bool(<l>)",
                "any(x == <n> for x in <l>)",
                "all([x > <n> for x in <v>])",
                "<t>.startswith('1')",
                "(<t> == <t>)",
                "('a' in <t>)",
                "((<n>, <n>) >= (1, 1))",
                "<s>.isdisjoint(<l>)",
            ],
        ),
        // Kind `v` is a variable that holds a list. `<w>` repeats the last one.
        'v' => (&["xs", "xs", "xs", "ys", "ys", "state.deck"], &[]),
        // Kind `l` is a list of whole numbers.
        'l' => (
            &[
                "<v>",
                "<v>",
                "<v>",
                "[1, 2]",
                "[]",
                "list(TABLE)",
                "pool(2, 2)",
                "[d(2) for _ in range(2)]",
                "random.sample(TABLE, 2)",
            ],
            &[
                "[<n>, <n>]",
                "(<l> + <l>)",
                "([<n>] * 2)",
                "[*<l>, <n>]",
                "<l>[1:]",
                "<l>[:2]",
                "<l>[::-1]",
                "<l>.copy()",
                "list(<l>)",
                "sorted(<l>)",
                "sorted(<l>, reverse=True)",
                "sorted(<l>, key=lambda x: x % 2)",
                "list(reversed(<l>))",
                "[x for x in <l> if x != <n>]",
                "[x + <n> for x in <v>]",
                "[x if x == 2 else d(2) for x in <v>[:3]]",
                "[x + y for x in <l> for y in (0, 1) if x > y]",
                "list(map(abs, <l>))",
                "list(filter(lambda x: x > 1, <l>))",
                "list(range(<n> % 3))",
                "list(<s>)",
                "list(<d>)",
                "list(<d>.values())",
                "list(tuple(<l>))",
                "(<l> if <c> else <l>)",
                "(<l> or [1])",
                "random.sample(<v>, min(2, len(<w>)))",
                "pool(<n> % 3, [0, 1, 1])",
                "[int(x) for x in '1 2'.split()]",
            ],
        ),
        // Kind `s` is a set.
        's' => (
            &["seen", "seen", "{1, 2}", "set(<v>)"],
            &[
                "set(<l>)",
                "{<n>, <n>}",
                "{x % 2 for x in <l>}",
                "(<s> | <s>)",
                "(<s> & <s>)",
                "(<s> - <s>)",
                "(<s> ^ <s>)",
                "<s>.union(<l>)",
            ],
        ),
        // Kind `d` is a dict of whole numbers.
        'd' => (
            &["table", "table", "{1: 2, 0: 1}", "dict(Counter(<v>))"],
            &[
                "{<n>: <n>, 2: 1}",
                "{x: <n> for x in <l>}",
                "dict(zip(<l>, <l>))",
                "<d>.copy()",
                "dict(enumerate(<l>))",
            ],
        ),
        // Kind `t` is a text.
        't' => (
            &["'a'", "'Ab c'", "str(a)", "f'{xs}'"],
            &[
                "f'{<n>}a'",
                "(<t> + <t>)",
                "<t>.upper()",
                "<t>.lower().title()",
                "<t>.strip()",
                "<t>.replace('1', 'a')",
                "'-'.join(str(x) for x in <l>)",
                "''.join(sorted(map(str, <l>)))",
                "<t>[:1]",
            ],
        ),
        // The remaining kind is a statement.
        _ => (
            &[
                "a = <n> % 4",
                "b = <n> % 3",
                "a = <n> % 4",
                "b: int = <r>",
                "a, b = b, a",
                "a += <r>",
                "a = b = <n> % 2",
                "say(f'{xs} {a}')",
                "xs = <l>[:4]",
                "ys = <l>[:4]",
                "ys = xs",
                "xs, ys = ys, xs",
                "xs = <l>",
                "<v>.append(<r>)",
                "<v>.append(<n> % 3)",
                "<v> += [<r>]",
                "<v>.extend(<l>[:2])",
                "<v>.insert(<n>, 1)",
                "<v>.sort()",
                "<v>.sort(key=lambda x: -x % 2, reverse=True)",
                "<v>.reverse()",
                "<v>.clear()",
                "del <v>[2:]",
                "<v>[:1] = [<n>, 0]",
                "if <v>: <w>[0] = <n> % 3",
                "if <v>: <w>[-1] += 1",
                "if <v>: del <w>[0]",
                "if 1 in <v>: <w>.remove(1)",
                "if <v>: <w>.remove(random.choice(<w>))",
                "if <v>: <w>.remove(max(<w>))",
                "random.shuffle(<v>)",
                "random.shuffle(<v>)",
                "if <v>: a = <w>.pop()",
                "a, *ys = <l> + [0]",
                "a, (b, _) = <n> % 3, PAIRS[<b>]",
                "table[<n> % 3] = <n> % 3",
                "table[a] = table.get(a, 0) + 1",
                "table.update(<d>)",
                "table = <d>",
                "if a in table: del table[a]",
                "seen.add(<n> % 3)",
                "seen.discard(<n>)",
                "seen |= <s>",
                "seen = <s>",
                "both = [xs, ys]\nboth[<n> % 2].append(1)",
                "lists = defaultdict(list)\nlists[<n> % 2].append(<n>)\nb = len(lists[0]) + len(lists)",
                "assert len(<v>) < 40, 'too long'",
                "<e>",
                "<e>",
                "<e>",
            ],
            &[
                "if <c>:<B>",
                "if <c>:<B>\nelse:<B>",
                "if <c>:<B>\nelif <c>:<B>\nelse:<B>",
                "for b in range(2):<B>",
                "for a in list(<l>)[:3]:<B>",
                "for b in <v>:\n    a = (a + b) % 4",
                "for b in <v>:\n    a = (2 * a + b) % 5",
                "for b in <v>:\n    table[b] = table.get(b, 0) + 1",
                "for b in <v>:\n    seen.add(b)",
                "for b in <v>:\n    if b == 1: <w>.remove(b)",
                "for b in <l>:\n    if b > <n>: break\nelse:<B>",
                "for b in (1, 2):\n    if <c>: continue<B>",
                "for a, b in list(table.items()):<B>",
                "k = 0\nwhile k < 2 and <c>:\n    k += 1\n    <s1>",
                "while len(<v>) > 2:\n    a = <w>.pop()",
                "if <c>: <x>",
                "match <n>:\n    case 0 | 1: <s1>\n    case b if b > 2: <s1>\n    case _: <s1>",
                "match (<n>, <n>):\n    case (1, b): <s1>\n    case (_, 2): <s1>",
                "match <l>:\n    case []: <s1>\n    case [a, *_]: <s1>",
            ],
        ),
    }
}

struct Author {
    random: Generator,
    /// This many functions have been written, and can be called.
    functions: usize,
    last_list: String,
    /// If set, the function that is being written may add to the total and change the caster.
    acts: bool,
    is_the_hook: bool,
}

impl Author {
    fn part(&mut self, kind: char, depth: u32) -> String {
        let (plain, nested) = patterns(kind);
        let is_plain = depth == 0
            || nested.is_empty()
            || self.random.random_bool(if kind == 'S' { 0.7 } else { 0.3 });
        let pattern = *if is_plain { plain } else { nested }.choose(&mut self.random).unwrap();
        self.filled(pattern, if kind == 'S' && is_plain { 2 } else { depth.saturating_sub(1) })
    }

    fn filled(&mut self, pattern: &str, depth: u32) -> String {
        let Some(at) = pattern
            .as_bytes()
            .windows(2)
            .position(|it| it[0] == b'<' && it[1].is_ascii_alphabetic())
        else {
            return pattern.into();
        };
        let (name, rest) = pattern[at + 1..].split_once('>').unwrap();
        let part = match name {
            "v" => {
                self.last_list = self.part('v', 0);
                self.last_list.clone()
            }
            "w" => self.last_list.clone(),
            "B" => format!("\n{}", self.block(depth, 2)).replace('\n', "\n    "),
            "s1" => std::iter::repeat_with(|| self.part('S', 0))
                .find(|it| !it.contains('\n') && !it.starts_with("if"))
                .unwrap(),
            "x" => self.filled(
                if self.is_the_hook { "return won if <c> else lost" } else { "return <n>" },
                1,
            ),
            "e" if self.acts => {
                let act = ["add(cost, <n>)", "add(cost, <n>)", "state.n = <n> % 3"]
                    .choose(&mut self.random)
                    .unwrap();
                self.filled(act, 2)
            }
            "e" => "pass".into(),
            "f" if self.functions > 0 => {
                let call =
                    ["f#(<n>, <l>)", "f#(<n>, <v>, b=<n>)", "f#(xs=<v>, a=1)", "climb(<n> % 2)"]
                        .choose(&mut self.random)
                        .unwrap();
                let call =
                    call.replace('#', &self.random.random_range(0..self.functions).to_string());
                self.filled(&call, depth)
            }
            "f" => "climb(1)".into(),
            _ => {
                let list = self.last_list.clone();
                let part = self.part(name.chars().next().unwrap(), depth);
                self.last_list = list;
                // A condition that is a list is no number.
                if pattern == "<c>" { format!("bool({part})") } else { part }
            }
        };
        format!("{}{part}{}", &pattern[..at], self.filled(rest, depth))
    }

    fn block(&mut self, depth: u32, most_lines: usize) -> String {
        Vec::from_iter((0..self.random.random_range(1..=most_lines)).map(|_| self.part('S', depth)))
            .join("\n")
    }

    fn function(&mut self, head: &str, start: &str, most_lines: usize, end: &str) -> String {
        let (start, lines) = (self.filled(start, 0), self.block(2, most_lines));
        let body = format!(
            "{head}:\ntable, seen = {{}}, set()\n{start}\n{lines}\n{}",
            self.filled(end, 2)
        );
        body.replace('\n', "\n    ") + "\n"
    }
}

/// The file has the outcomes `won` and `lost`, and the total `cost`.
pub fn program(seed: u64) -> String {
    let random = Generator::seed_from_u64(seed);
    let mut author =
        Author { random, functions: 0, last_list: String::new(), acts: false, is_the_hook: false };
    let mut text = String::from(
        "import math, random\nfrom collections import Counter, defaultdict\nsystem('It')\n\
         won = outcome('Won.', wins=True)\nlost = outcome('Lost.')\ncost = metric('coins', signed=True)\n\
         caster.level = key(2, 'Level.')\nTABLE = [2, 1]\nTABLE.append(1)\nPAIRS = [(n, 2 - n) for n in range(2)]\n\
         state.n = 0\nstate.deck = [1, 2, 1]\n\
         def climb(steps):\n    return 1 + climb(steps - 1) if steps > 0 and d(2) == 2 else 0\n",
    );
    for number in 0..author.random.random_range(0..3) {
        author.acts = author.random.random_bool(0.3);
        text += &author.function(
            &format!("def f{number}(a, xs, *, b=1)"),
            "ys = [2, 0]",
            2,
            "return <n>",
        );
        author.functions += 1;
    }
    (author.acts, author.is_the_hook) = (true, true);
    let start = ["[d(3) for _ in range(2)]", "[d(2), d(2), d(2)]", "[3, 1, 2]", "[]", "state.deck"]
        .choose(&mut author.random)
        .unwrap();
    let start = format!("a, b, xs, ys = 0, 1, {start}, [2, 0]");
    text + &author.function(
        "def attempt()",
        &start,
        4,
        "add(cost, <n>)\nreturn won if <c> else lost",
    )
}
