// They are built in here and not in the library, so that editing a scenario only relinks.
static EXAMPLES: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/scenarios");

// A small solve spends about a fifth of its time in the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    augury::cli::main(&EXAMPLES)
}
