// This module fills in enough of a question's set-up for it to have an answer at once.

import type { Description, Field } from "./engine";
import { DEFAULT_QUERY, isList, type KeyValues, type Query, type Work } from "./work";

const numberOf = ({ value, otherwise }: Field): number => Number(value ?? otherwise ?? NaN);

/** Suggests values to sweep: every choice, or a range around the scenario's own number. */
export function defaultValues(field: Field): string {
  const { input } = field;
  if (input.kind === "switch") return "false,true";
  if (input.kind === "choice") return input.options.join(",");
  if (input.kind === "set") return ["none", ...input.options].join(",");
  if (input.kind !== "number") return field.value ?? "";
  const center = numberOf(field);
  const [from, to] = Number.isNaN(center) ? [Math.max(input.min, 0), Math.max(input.min, 0) + 40 * input.step] : [center - 10 * input.step, center + 10 * input.step];
  return `${+Math.max(input.min, from).toFixed(6)}..${+Math.min(input.max, to).toFixed(6)}${input.step === 1 ? "" : `:${input.step}`}`;
}

export function pickUnusedKey(fields: Field[], taken: KeyValues[], wanted = /^$/): KeyValues {
  const free = fields.filter(({ key, input }) => !["text", "rows"].includes(input.kind) && !taken.some((entry) => entry.key === key));
  const field = free.find(({ key }) => wanted.test(key)) ?? free.find(({ input, matters }) => matters && input.kind === "number") ?? free[0];
  return field ? { key: field.key, values: defaultValues(field) } : { key: "", values: "" };
}

/** Suggests a change of one number by one step. */
export function pickChange(fields: Field[]): KeyValues {
  const numbers = fields.filter((field) => field.input.kind === "number" && !Number.isNaN(numberOf(field)));
  const field = numbers.find(({ value }) => value !== null) ?? numbers[0];
  if (field?.input.kind !== "number") return { key: "", values: "" };
  const [now, { step, max }] = [numberOf(field), field.input];
  return { key: field.key, values: String(+(now + step > max ? now - step : now + step).toFixed(6)) };
}

/** Gives null for a question that cannot be set up without a description of the main file. */
export function defaultQuery({ question, workspace }: Work, description: Description | undefined): Query | null {
  if (!["sweep", "tune", "compare", "diff"].includes(question)) return DEFAULT_QUERY;
  if (!description) return null;
  const fields = description.fields ?? [];
  switch (question) {
    case "sweep":
      return { ...DEFAULT_QUERY, vary: description.hasSweep ? [] : [pickUnusedKey(fields, [])] };
    case "tune":
      return { ...DEFAULT_QUERY, vary: [pickUnusedKey(fields, [], /ritual\.(dc|goal|threshold|difficulty)$/)] };
    case "diff":
      return { ...DEFAULT_QUERY, vary: [pickChange(fields)] };
    default:
      return { ...DEFAULT_QUERY, rivals: isList(workspace.main) ? [] : [{ file: workspace.main, ...pickChange(fields) }] };
  }
}
