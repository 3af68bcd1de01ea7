// This module draws the tabs that choose a question, and the controls for that question's settings.

import { button, byId, createElement, options, replaceContent, tabs, type Choice } from "./dom";
import type { Catalogue, Description, Field } from "./engine";
import { groupName } from "./scenario-form";
import { DEFAULT_QUERY, QUESTIONS, isList, isRules, type KeyValues, type Query, type Question, type Rival, type Work } from "./work";

const QUESTION_LABELS: Record<Question, [tab: string, prompt: string]> = {
  run: ["Odds", ""],
  sweep: ["Sweep", "How does a figure change with a key? Write 1..10 for a range, or a list with commas."],
  tune: ["Tune", "Which value of a key reaches a target?"],
  compare: ["Compare", "Which is surer, cheaper or quicker?"],
  levers: ["Levers", "What is one step of each key worth?"],
  best: ["Best choices", "Which choices should a player make beforehand?"],
  advise: ["When to spend", "When should a player spend Conviction, Willpower or the like?"],
  trace: ["Trace", "What happens at the table, die by die?"],
};
const MAX_VARIED_KEYS = 3;

export interface QueryFormContext {
  description: Description;
  catalogue: Catalogue;
  /** `isTyped` means that the controls already show the change, and need not be redrawn. */
  changeQuery(change: Partial<Query>, isTyped?: boolean): void;
  /** Adds an example's files to the workspace, so that it can be compared with the scenario. */
  addExample(path: string): Promise<void>;
}

/** Suggests values to sweep: every choice, or a range around the scenario's own number. */
function defaultValues({ input, value, otherwise }: Field): string {
  if (input.kind === "switch") return "false,true";
  if (input.kind === "choice") return input.options.join(",");
  if (input.kind === "set") return ["none", ...input.options].join(",");
  if (input.kind !== "number") return value ?? "";
  const center = Number(value ?? otherwise ?? Math.max(input.min, 0));
  const [low, high] = [Math.max(input.min, center - 10 * input.step), Math.min(input.max, center + 10 * input.step)];
  return `${+low.toFixed(6)}..${+high.toFixed(6)}${input.step === 1 ? "" : `:${input.step}`}`;
}

function pickUnusedKey(fields: Field[], taken: KeyValues[], wanted = /./): KeyValues {
  const free = fields.filter(({ key, input }) => input.kind !== "text" && !taken.some((entry) => entry.key === key));
  const field = free.find(({ key }) => wanted.test(key)) ?? free.find(({ input, matters }) => matters && input.kind === "number") ?? free[0];
  return field ? { key: field.key, values: defaultValues(field) } : { key: "", values: "" };
}

/** Fills in enough settings for a newly chosen question to have an answer at once. */
function defaultQuery(question: Question, { workspace }: Work, fields: Field[]): Query {
  const vary = { sweep: [pickUnusedKey(fields, [], /^$/)], tune: [pickUnusedKey(fields, [], /ritual\.(dc|goal|threshold)$/)] }[question as string] ?? [];
  const numericField = fields.find(({ input, value }) => input.kind === "number" && value !== null);
  const rival = { file: workspace.main, key: numericField?.key ?? "", values: String(Number(numericField?.value) + 1) };
  return { ...DEFAULT_QUERY, question, vary, rivals: question === "compare" && !isList(workspace.main) ? [rival] : [] };
}

const labelled = (text: string, control: HTMLElement): HTMLElement => createElement("label", {}, text, control);
const line = (...parts: (HTMLElement | false)[]): HTMLElement => createElement("div", { className: "row" }, ...parts);

function menu(id: string, choices: Choice[], chosen: string, choose: (value: string) => void): HTMLElement {
  const select = createElement("select", { id, onchange: () => choose(select.value) }, ...options(choices, chosen));
  return select;
}

function textBox(id: string, value: string, onInput: (value: string) => void, placeholder = ""): HTMLElement {
  const input = createElement("input", { id, value, placeholder, oninput: () => onInput(input.value) });
  return input;
}

export function showQueryForm(current: () => Work, { description, catalogue, changeQuery: change, addExample }: QueryFormContext): void {
  const { query, workspace } = current();
  const { fields, figures, outcomes } = description;
  const keys = fields.map(({ key, group, label }): Choice => [key, `${groupName(group)}: ${label}`]);
  const text = (name: "target" | "demand" | "title", label: string, placeholder = "") =>
    labelled(label, textBox(`ask:${name}`, query[name], (value) => change({ [name]: value }, true), placeholder));
  const metric = () => labelled("Figure", menu("ask:metric", figures ?? [], query.metric, (metric) => change({ metric })));
  const title = () => text("title", "Your own title for the chart");
  const goal = () => labelled("Make it", menu("ask:goal", [["", "as high as can be"], ["low", "as low as can be"]], query.minimize ? "low" : "", (direction) => change({ minimize: direction !== "" })));

  const variedKeyRows = (first: string, further: string) => {
    const withChange = (index: number, patch: Partial<KeyValues>) => ({ vary: current().query.vary.map((entry, other) => (other === index ? { ...entry, ...patch } : entry)) });
    const rows = query.vary.map((entry, index) => line(
      labelled(index ? further : first, menu(`ask:key:${index}`, keys, entry.key, (key) => change(withChange(index, { key, values: fields.filter((field) => field.key === key).map(defaultValues).join() })))),
      labelled("Values", textBox(`ask:values:${index}`, entry.values, (values) => change(withChange(index, { values }), true))),
      index > 0 && button("Remove", () => change({ vary: current().query.vary.filter((_, other) => other !== index) }), "link"),
    ));
    const add = () => change({ vary: [...current().query.vary, pickUnusedKey(fields, current().query.vary, /^$/)] });
    return [...rows, query.vary.length < MAX_VARIED_KEYS && Object.assign(button(`${further}…`, add, "link"), { id: "ask:add" })];
  };

  const rivals = () => {
    const withChange = (index: number, patch: Partial<Rival>) => ({ rivals: current().query.rivals.map((rival, other) => (other === index ? { ...rival, ...patch } : rival)) });
    const own = Object.keys(workspace.files).filter((file) => !isRules(file)).map((file): Choice => [file, file === workspace.main ? "This scenario" : file]);
    const files = [...own, ...catalogue.examples.filter(({ path }) => !(path in workspace.files)).map(({ path, name }): Choice => [path, name])];
    const rows = query.rivals.map((rival, index) => line(
      labelled("Against", menu(`ask:file:${index}`, files, rival.file, (file) => void addExample(file).then(() => change(withChange(index, { file, key: "" }))))),
      labelled("With a change to", menu(`ask:key:${index}`, [["", "nothing"], ...keys], rival.key, (key) => {
        const field = fields.find((field) => field.key === key);
        change(withChange(index, { key, values: field?.value ?? field?.otherwise ?? "" }));
      })),
      rival.key !== "" && labelled("Set to", textBox(`ask:values:${index}`, rival.values, (values) => change(withChange(index, { values }), true))),
      button("Remove", () => change({ rivals: current().query.rivals.filter((_, other) => other !== index) }), "link"),
    ));
    const add = () => change({ rivals: [...current().query.rivals, { file: workspace.main, key: "", values: "" }] });
    return [...rows, query.rivals.length < 2 * MAX_VARIED_KEYS && Object.assign(button("And against…", add, "link"), { id: "ask:add" })];
  };

  const outcomeChoices = [["", "any"] as Choice, ...(outcomes ?? []).map((name): Choice => [name, name])];
  const controls: Record<Question, () => (HTMLElement | false)[]> = {
    run: () => [],
    sweep: () => [...variedKeyRows("Vary", "And vary"), line(metric(), title())],
    tune: () => [...variedKeyRows("Tune", "For each"), line(metric(), text("target", "Target"), title())],
    compare: () => [...rivals(), line(title())],
    levers: () => [line(metric())],
    best: () => [line(metric(), goal(), text("demand", "With success of at least", "any"))],
    advise: () => [line(metric(), goal())],
    trace: () => [line(
      labelled("Outcome", menu("ask:outcome", outcomeChoices, query.outcome, (outcome) => change({ outcome }))),
      Object.assign(button("Roll again", () => change({ seed: current().query.seed + 1 })), { id: "ask:again" }),
    )],
  };
  const choose = (question: string) => change(defaultQuery(question as Question, current(), fields));
  tabs(byId("questions"), QUESTIONS.map((question) => [question, QUESTION_LABELS[question][0]]), query.question, choose);
  replaceContent(byId("setup"), [query.question !== "run" && createElement("p", {}, QUESTION_LABELS[query.question][1]), ...controls[query.question]()]);
}
