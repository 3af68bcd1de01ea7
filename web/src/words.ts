// This module puts the engine's messages in the words of the form, for a user who has seen no flag and no file.

import type { Field, Problem } from "./engine";

const GROUPS: Record<string, string> = { caster: "Caster", ritual: "Ritual", situation: "Situation", plan: "Plan", rules: "House rules" };

export function groupName(group: string): string {
  const [table, name = ""] = group.split(".");
  if (table === "party") return name.replace(/(^|-)(.)/gu, (_, gap: string, first: string) => `${gap && " "}${first.toUpperCase()}`);
  return GROUPS[group] ?? group.replace("step.", "Step ");
}

export const fieldName = ({ group, label }: Field): string => `${groupName(group)}: ${label}`;

const FLAGS: [RegExp, string][] = [
  [/(add|with) --column "[^"]*=none"/g, "choose “Your own” under its heading"],
  [/(add|as in) --column "[^"]*"/g, "choose its key under its heading"],
  [/name a caster's scenario with --with FILE.*/, "tick a caster above the table, or add one"],
  [/no --with file/, "no ticked caster"],
  [/add --vary.*/, "choose a key above"],
  [/add --target.*/, "give a target above"],
];

/** Rewords what a control stands for, and drops each other clause that speaks of the command line. */
export function plainly(text: string): string {
  const clauses = FLAGS.reduce((said, [flag, words]) => said.replace(flag, words), text).split(/(?<=[;.?]) /);
  const kept = clauses.filter((clause) => !/(^|\s)--[a-z]|`augury /.test(clause));
  return kept.join(" ").replace(/;$/, "").replace(/`([^`]*)`/g, "“$1”");
}

export interface Wording {
  title: string;
  details: string[];
  field?: Field;
}

export function worded({ key, message, fix, notes = [] }: Problem, fields: Field[]): Wording {
  const field = fields.find((field) => key === field.key || key?.startsWith(`${field.key}.`));
  const subject = field ? fieldName(field) : key?.startsWith("population") ? "Casters who differ" : key;
  const speaksOfTheFile = field && /\[\w+\]|\w = /.test(fix ?? "");
  const advice = speaksOfTheFile ? `change ${field.label} in the form` : (fix ?? "");
  const said = plainly(message) || message;
  return { title: subject ? `${subject}: ${said}` : said, details: [advice, ...notes].map(plainly).filter(Boolean), field };
}
