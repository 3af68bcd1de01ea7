// Choosing a question, and setting it up by picking keys.

import { button, make, options, part, refill, tabs, type Choice } from "./dom";
import type { Catalogue, Description, Field } from "./engine";
import { groupName } from "./form";
import { FIRST_ASK, QUESTIONS, isList, isRules, type Ask, type Pick, type Question, type Rival, type Work } from "./work";

const WORDS: Record<Question, [tab: string, asks: string]> = {
  run: ["Odds", ""],
  sweep: ["Sweep", "How does a figure change with a key? Write 1..10 for a range, or a list with commas."],
  tune: ["Tune", "Which value of a key reaches a target?"],
  compare: ["Compare", "Which is surer, cheaper or quicker?"],
  levers: ["Levers", "What is one step of each key worth?"],
  best: ["Best choices", "Which choices should a player make beforehand?"],
  advise: ["When to spend", "When should a player spend Conviction, Willpower or the like?"],
  trace: ["Trace", "What happens at the table, die by die?"],
};
const MOST_PICKS = 3;

export interface Offer {
  description: Description;
  catalogue: Catalogue;
  /** `isTyped` says that the controls already show it. */
  ask(change: Partial<Ask>, isTyped?: boolean): void;
  /** Opens an example beside the scenario. */
  bring(path: string): Promise<void>;
}

/** Values to start from, around the scenario's own. */
function around({ input, value, otherwise }: Field): string {
  if (input.kind === "switch") return "false,true";
  if (input.kind === "choice") return input.options.join(",");
  if (input.kind === "set") return ["none", ...input.options].join(",");
  if (input.kind !== "number") return value ?? "";
  const here = Number(value ?? otherwise ?? Math.max(input.min, 0));
  const [low, high] = [Math.max(input.min, here - 10 * input.step), Math.min(input.max, here + 10 * input.step)];
  return `${+low.toFixed(6)}..${+high.toFixed(6)}${input.step === 1 ? "" : `:${input.step}`}`;
}

function unused(fields: Field[], taken: Pick[], wanted = /./): Pick {
  const free = fields.filter(({ key, input }) => input.kind !== "text" && !taken.some((pick) => pick.key === key));
  const field = free.find(({ key }) => wanted.test(key)) ?? free.find(({ input, matters }) => matters && input.kind === "number") ?? free[0];
  return field ? { key: field.key, values: around(field) } : { key: "", values: "" };
}

/** A question that has an answer at once. */
function opening(question: Question, { desk }: Work, fields: Field[]): Ask {
  const vary = { sweep: [unused(fields, [], /^$/)], tune: [unused(fields, [], /ritual\.(dc|goal|threshold)$/)] }[question as string] ?? [];
  const lever = fields.find(({ input, value }) => input.kind === "number" && value !== null);
  const rival = { file: desk.main, key: lever?.key ?? "", values: String(Number(lever?.value) + 1) };
  return { ...FIRST_ASK, question, vary, rivals: question === "compare" && !isList(desk.main) ? [rival] : [] };
}

const labelled = (text: string, control: HTMLElement): HTMLElement => make("label", {}, text, control);
const line = (...parts: (HTMLElement | false)[]): HTMLElement => make("div", { className: "row" }, ...parts);

function menu(id: string, choices: Choice[], chosen: string, choose: (value: string) => void): HTMLElement {
  const select = make("select", { id, onchange: () => choose(select.value) }, ...options(choices, chosen));
  return select;
}

function box(id: string, value: string, typed: (value: string) => void, placeholder = ""): HTMLElement {
  const input = make("input", { id, value, placeholder, oninput: () => typed(input.value) });
  return input;
}

export function showQuestion(current: () => Work, { description, catalogue, ask: change, bring }: Offer): void {
  const { ask, desk } = current();
  const { fields, figures, outcomes } = description;
  const keys = fields.map(({ key, group, label }): Choice => [key, `${groupName(group)}: ${label}`]);
  const text = (name: "target" | "demand" | "title", label: string, placeholder = "") =>
    labelled(label, box(`ask:${name}`, ask[name], (value) => change({ [name]: value }, true), placeholder));
  const metric = () => labelled("Figure", menu("ask:metric", figures ?? [], ask.metric, (metric) => change({ metric })));
  const title = () => text("title", "Your own title for the chart");
  const goal = () => labelled("Make it", menu("ask:goal", [["", "as high as can be"], ["low", "as low as can be"]], ask.minimize ? "low" : "", (way) => change({ minimize: way !== "" })));

  const picks = (first: string, further: string) => {
    const amend = (at: number, part: Partial<Pick>) => ({ vary: current().ask.vary.map((pick, place) => (place === at ? { ...pick, ...part } : pick)) });
    const rows = ask.vary.map((pick, at) => line(
      labelled(at ? further : first, menu(`ask:key:${at}`, keys, pick.key, (key) => change(amend(at, { key, values: fields.filter((field) => field.key === key).map(around).join() })))),
      labelled("Values", box(`ask:values:${at}`, pick.values, (values) => change(amend(at, { values }), true))),
      at > 0 && button("Remove", () => change({ vary: current().ask.vary.filter((_, place) => place !== at) }), "link"),
    ));
    const add = () => change({ vary: [...current().ask.vary, unused(fields, current().ask.vary, /^$/)] });
    return [...rows, ask.vary.length < MOST_PICKS && Object.assign(button(`${further}…`, add, "link"), { id: "ask:add" })];
  };

  const rivals = () => {
    const amend = (at: number, part: Partial<Rival>) => ({ rivals: current().ask.rivals.map((rival, place) => (place === at ? { ...rival, ...part } : rival)) });
    const own = Object.keys(desk.files).filter((file) => !isRules(file)).map((file): Choice => [file, file === desk.main ? "This scenario" : file]);
    const files = [...own, ...catalogue.examples.filter(({ path }) => !(path in desk.files)).map(({ path, name }): Choice => [path, name])];
    const rows = ask.rivals.map((rival, at) => line(
      labelled("Against", menu(`ask:file:${at}`, files, rival.file, (file) => void bring(file).then(() => change(amend(at, { file, key: "" }))))),
      labelled("With a change to", menu(`ask:key:${at}`, [["", "nothing"], ...keys], rival.key, (key) => {
        const field = fields.find((field) => field.key === key);
        change(amend(at, { key, values: field?.value ?? field?.otherwise ?? "" }));
      })),
      rival.key !== "" && labelled("Set to", box(`ask:values:${at}`, rival.values, (values) => change(amend(at, { values }), true))),
      button("Remove", () => change({ rivals: current().ask.rivals.filter((_, place) => place !== at) }), "link"),
    ));
    const add = () => change({ rivals: [...current().ask.rivals, { file: desk.main, key: "", values: "" }] });
    return [...rows, ask.rivals.length < 2 * MOST_PICKS && Object.assign(button("And against…", add, "link"), { id: "ask:add" })];
  };

  const ends = [["", "any"] as Choice, ...(outcomes ?? []).map((name): Choice => [name, name])];
  const controls: Record<Question, () => (HTMLElement | false)[]> = {
    run: () => [],
    sweep: () => [...picks("Vary", "And vary"), line(metric(), title())],
    tune: () => [...picks("Tune", "For each"), line(metric(), text("target", "Target"), title())],
    compare: () => [...rivals(), line(title())],
    levers: () => [line(metric())],
    best: () => [line(metric(), goal(), text("demand", "With success of at least", "any"))],
    advise: () => [line(metric(), goal())],
    trace: () => [line(
      labelled("Outcome", menu("ask:outcome", ends, ask.outcome, (outcome) => change({ outcome }))),
      Object.assign(button("Roll again", () => change({ seed: current().ask.seed + 1 })), { id: "ask:again" }),
    )],
  };
  const choose = (question: string) => change(opening(question as Question, current(), fields));
  tabs(part("questions"), QUESTIONS.map((question) => [question, WORDS[question][0]]), ask.question, choose);
  refill(part("setup"), [ask.question !== "run" && make("p", {}, WORDS[ask.question][1]), ...controls[ask.question]()]);
}
