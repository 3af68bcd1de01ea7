//! Rule files lack these names of Python's. Each has its own hint, since the nearest spelling would
//! mean something else.

/// Returns what to write in place of a function, a method, a module's member or an argument.
pub(super) fn instead_of(name: &str) -> Option<&'static str> {
    Some(match name {
        "pow" => "write base ** power",
        "exp" => "write 2.718281828459045 ** power",
        "pi" | "e" | "tau" => "write its digits",
        "inf" => "use a large number, such as 10**9, or None",
        "log2" | "log10" => "write math.log(number, base)",
        "isqrt" => "write int(math.sqrt(number))",
        "trunc" => "write int(number)",
        "fabs" => "write abs(number)",
        "factorial" | "prod" | "perm" => "multiply in a loop",
        "frozenset" => "use set(…), or a sorted tuple as the key of a dict",
        "isinstance" | "type" => "give each variable one kind of value, or test it with `is None`",
        "repr" | "format" => "write f\"… {value}\"",
        "uniform" | "gauss" | "triangular" => {
            "rolls have whole results: use randint(), choices() or chance()"
        }
        "cum_weights" => "give each item's own weight, and not the running sum, as weights=[…]",
        "seed" => "leave it out, and give the seed with --seed",
        "deque" => "use a list, with pop(0) and insert(0, item)",
        "OrderedDict" => "use a dict, which keeps its order",
        "namedtuple" => "use a tuple or a dict",
        "find" | "rfind" => "test with `in`, and then use index()",
        "ord" | "chr" | "iter" | "input" | "open" | "eval" | "exec" | "hash" | "id" | "getattr"
        | "hasattr" | "slice" | "lstrip" | "rstrip" | "rsplit" | "rindex" | "splitlines"
        | "partition" | "removeprefix" | "removesuffix" | "isdigit" | "isalpha" | "isupper"
        | "islower" | "zfill" | "ljust" | "rjust" | "center" | "gcd" | "lcm" | "sin" | "cos"
        | "tan" => {
            "it is part of Python, but not of the rule language; write a small function for it"
        }
        _ => return None,
    })
}
