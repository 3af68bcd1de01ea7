//! The disassembler writes a program as text, so that a change to the compiler shows in a snapshot.

use super::Script;
use super::bytecode::{Instruction, Program, Purpose, Register};
use super::ir::{FIRST_CARRIED, FIRST_STATIC, Op};
use super::values::Heap;
use std::fmt::Write;

struct Disassembler<'a> {
    script: &'a Script,
    program: &'a Program,
    heap: Heap,
}

impl Script {
    /// Returns the program that the solver plays, or else the one that throws each die.
    pub(crate) fn disassemble(&self, is_for_the_solver: bool) -> String {
        let (program, constants) =
            self.program(if is_for_the_solver { Purpose::Solving } else { Purpose::Throwing });
        let disassembler = Disassembler { script: self, program, heap: Heap::on(constants) };
        let mut text = String::new();
        for at in 0..program.ops.len() {
            if let Some(function) =
                program.entries.iter().position(|entry| *entry == Some(at as u32))
            {
                let _ = writeln!(text, "{}:", self.rulebook.resolved.code.functions[function].name);
            }
            let _ = writeln!(text, "{}", disassembler.line(at).trim_end());
        }
        text
    }
}

impl Disassembler<'_> {
    fn name(&self, register: Register) -> String {
        match register {
            ..FIRST_CARRIED => format!("r{register}"),
            FIRST_STATIC.. => {
                let constant = self.program.constants[(register - FIRST_STATIC) as usize];
                crate::words::shortened(&self.heap.written(constant), 30)
            }
            _ => {
                self.script.rulebook.resolved.carried[(register - FIRST_CARRIED) as usize].0.clone()
            }
        }
    }

    fn names(&self, registers: impl IntoIterator<Item = Register>) -> String {
        Vec::from_iter(registers.into_iter().map(|register| self.name(register))).join(", ")
    }

    /// A line has the address, the instruction, its operation, and what a pause there saves.
    fn line(&self, at: usize) -> String {
        let (op, code) = (&self.program.ops[at], &self.script.rulebook.resolved.code);
        let instruction = match self.program.instructions[at] {
            Instruction::General => "·".into(),
            typed => variant_name(&typed),
        };
        let (reads, results) = (self.names(op.reads()), self.names(op.results().iter().copied()));
        let action = match *op {
            Op::Move { .. } => reads,
            Op::Combine { operator, left, right, .. }
            | Op::Update { operator, left, right, .. } => {
                format!("{} {} {}", self.name(left), operator.sign(), self.name(right))
            }
            Op::Test { left, comparison, right, when, .. } => {
                format!(
                    "{} {} {} {}",
                    if when { "if" } else { "unless" },
                    self.name(left),
                    comparison.sign(),
                    self.name(right)
                )
            }
            Op::Branch { when, .. } => format!("{} {reads}", if when { "if" } else { "unless" }),
            Op::Apply { function, .. } => format!("{function:?}({reads})"),
            Op::Roll { roll, .. } => format!("{roll:?}({reads})"),
            Op::Call { function, .. } => {
                format!("{}({reads})", code.functions[function as usize].name)
            }
            _ => format!("{} {reads}", variant_name(op).to_lowercase()),
        };
        let mut line = format!(
            "{at:5}  {instruction:13}{results}{}{}",
            if results.is_empty() { "" } else { " = " },
            action.trim_end()
        );
        line.extend(op.target().map(|target| format!(" → {target}")));
        let (live, type_only) = self.program.registers(self.program.saved[at][0]);
        for (what, registers) in
            [("saves", live), ("type of", type_only)].into_iter().filter(|it| !it.1.is_empty())
        {
            line += &format!(
                "  ; {what} {}",
                self.names(registers.iter().map(|&register| register.into()))
            );
        }
        line
    }
}

fn variant_name(value: &impl std::fmt::Debug) -> String {
    format!("{value:?}").chars().take_while(char::is_ascii_alphabetic).collect()
}
