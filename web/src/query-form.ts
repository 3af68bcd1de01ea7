// This module draws the tabs that choose a question, and the controls of that question's set-up.

import { html, nothing } from "lit-html";
import { action, labelled, line, menu, tabs, textBox, tick, when, without, type Choice, type View } from "./controls";
import type { Field } from "./engine";
import { fileChoices, withChosenFile } from "./files";
import { defaultValues, pickChange, pickUnusedKey } from "./query-defaults";
import { fieldName } from "./words";
import { isList, isScenario, queryOf, stem, withQuery, withWorkspace, type KeyValues, type Query, type Question } from "./work";
import type { Workbench } from "./workbench";

const GROUPS: Record<string, Question[]> = {
  Odds: ["run", "trace"],
  Explore: ["sweep", "levers", "compare"],
  Balance: ["tune", "convert", "diff"],
  Choices: ["best", "advise"],
  Dice: ["roll"],
};
const LABELS: Record<Question, [tab: string, prompt: string]> = {
  run: ["Odds and costs", ""],
  trace: ["Trace", "What happens at the table, die by die?"],
  sweep: ["Sweep", "How does a figure change with a key? Write 1..10 for a range, or a list with commas."],
  levers: ["Levers", "What is one step of each key worth?"],
  compare: ["Compare", "Which is surer, cheaper or quicker?"],
  tune: ["Tune", "Which value of a key reaches a target?"],
  convert: ["Convert", "Which numbers give the same odds and price in another system?"],
  diff: ["Patch notes", "What does a change do to each ritual?"],
  best: ["Best choices", "Which choices should a player make beforehand, and who should cast what?"],
  advise: ["When to spend", "When should a player spend Conviction, Willpower or the like?"],
  roll: ["Roll", "What does a roll come to? Try 2d6+3, 4d6kh3 or 10d10>=8. Put a semicolon between rolls to compare them."],
};
const MAX_ROWS = 6;

/** Each group opens on the question that was last asked in it. */
const lastAsked = new Map<string, Question>();

const keyChoices = (fields: Field[]): Choice[] => fields.filter(({ input }) => input.kind !== "rows").map((field) => [field.key, fieldName(field)]);
const currentValue = (fields: Field[], key: string): string => fields.filter((field) => field.key === key).map(({ value, otherwise }) => value ?? otherwise ?? "").join();

class SetUp {
  private readonly query: Query;
  private readonly isBook: boolean;

  constructor(private readonly bench: Workbench) {
    this.query = queryOf(bench.work);
    this.isBook = isList(bench.work.workspace.main);
  }

  /** Changes one row of the set-up as it is now, which may be newer than what was drawn. */
  private changeRow(list: "vary" | "targets" | "rivals", index: number, change: Partial<KeyValues>, control = ""): void {
    const rows = queryOf(this.bench.work)[list].map((row, other) => (other === index ? { ...row, ...change } : row));
    this.bench.changeQuery({ [list]: rows }, control);
  }

  private remove(list: "vary" | "targets" | "rivals", index: number): View {
    return action(`ask:remove:${list}:${index}`, "Remove", () => this.bench.changeQuery({ [list]: without(this.query[list], index) }), "link remove");
  }

  private text(name: "target" | "demand" | "title" | "dice", label: string, placeholder = ""): View {
    return labelled(label, textBox(`ask:${name}`, this.query[name], (value) => this.bench.changeQuery({ [name]: value }, name), placeholder));
  }

  private figures(): Choice[] {
    const own = this.bench.work.workspace.figures.filter(({ key }) => key.trim()).map(({ key }): Choice => [key.trim(), key]);
    return [...(this.bench.description()?.figures ?? []), ...own];
  }

  private metric(): View {
    const isOfTheSweep = this.bench.work.question === "sweep" && this.query.vary.length === 0;
    const choices: Choice[] = isOfTheSweep ? [["", "That of the saved sweep"], ...this.figures()] : this.figures();
    return labelled("Figure", menu("ask:metric", choices, this.query.metric || (isOfTheSweep ? "" : "success"), (metric) => this.bench.changeQuery({ metric })));
  }

  private title(): View {
    return this.text("title", "Your own title for the chart");
  }

  private goal(): View {
    const choices: Choice[] = [["", "as high as can be"], ["low", "as low as can be"]];
    return labelled("Make it", menu("ask:goal", choices, this.query.minimize ? "low" : "", (goal) => this.bench.changeQuery({ minimize: goal !== "" })));
  }

  private ritual(): View {
    const rituals = (this.bench.description()?.rituals ?? []).map((name, row): Choice => [String(row), name]);
    const row = String(this.query.row < rituals.length ? this.query.row : 0);
    return when(this.isBook, () => labelled("Ritual", menu("ask:row", rituals, row, (row) => this.bench.changeQuery({ row: Number(row) }))));
  }

  /** Draws a row for each varied key, of which the first `least` must stay. */
  private keys([first, further]: [string, string], least: number, fields = this.bench.fields()): View[] {
    const isChange = this.bench.work.question === "diff";
    const valuesFor = (key: string) => (isChange ? currentValue(fields, key) : fields.filter((field) => field.key === key).map(defaultValues).join());
    const rows = this.query.vary.map(({ key, values }, index) => line(
      labelled(index ? further : first, menu(`ask:key:${index}`, keyChoices(fields), key, (key) => this.changeRow("vary", index, { key, values: valuesFor(key) }))),
      labelled(isChange ? "To" : "Values", textBox(`ask:values:${index}`, values, (values) => this.changeRow("vary", index, { values }, `values:${index}`))),
      when(index >= least, () => this.remove("vary", index)),
    ));
    const add = () => this.bench.changeQuery({ vary: [...this.query.vary, isChange ? pickChange(fields) : pickUnusedKey(fields, this.query.vary)] });
    return [...rows, when(rows.length < MAX_ROWS, () => action("ask:add", `${rows.length ? further : first}…`, add, "link"))];
  }

  private targets(): View[] {
    const rows = this.query.targets.map(({ key, values }, index) => line(
      labelled("And the figure", menu(`ask:figure:${index}`, this.figures(), key, (key) => this.changeRow("targets", index, { key }))),
      labelled("Target", textBox(`ask:targets:${index}`, values, (values) => this.changeRow("targets", index, { values }, `targets:${index}`))),
      this.remove("targets", index),
    ));
    const add = () => this.bench.changeQuery({ targets: [...this.query.targets, { key: "", values: "" }] });
    return [...rows, when(rows.length < MAX_ROWS, () => action("ask:add-target", "Another target…", add, "link"))];
  }

  /** Draws a menu of files. To choose other work, an example or a new caster brings its files in. */
  private fileMenu(id: string, label: string, choices: Choice[], chosen: string, change: (file: string, query: Query) => Partial<Query>): View {
    const choose = (choice: string) => this.bench.transform(async (before) => {
      const { work, file } = await withChosenFile(before, choice);
      return withQuery(work, change(file, queryOf(work)));
    });
    return labelled(label, menu(id, choices, chosen, choose));
  }

  private rivals(): View[] {
    const { main } = this.bench.work.workspace;
    const rows = this.query.rivals.map(({ file, key, values }, index) => {
      const fields = this.bench.fields(file);
      const against = (file: string, { rivals }: Query) => ({ rivals: rivals.with(index, { file, key: "", values: "" }) });
      const changeKey = (key: string) => this.changeRow("rivals", index, { key, values: currentValue(fields, key) });
      return line(
        this.fileMenu(`ask:file:${index}`, "Against", fileChoices(this.bench, "rival"), file, against),
        when(!this.isBook, () => labelled("With a change to", menu(`ask:key:${index}`, [["", "nothing"], ...keyChoices(fields)], key, changeKey))),
        when(key && !this.isBook, () => labelled("Set to", textBox(`ask:values:${index}`, values, (values) => this.changeRow("rivals", index, { values }, `values:${index}`)))),
        this.remove("rivals", index),
      );
    });
    const add = () => this.bench.changeQuery({ rivals: [...this.query.rivals, { file: main, key: "", values: "" }] });
    return [...rows, when(rows.length < MAX_ROWS, () => action("ask:add", rows.length ? "And against…" : "Against other work…", add, "link"))];
  }

  private characters(): View[] {
    const { with: casters } = this.bench.work.workspace;
    const names = this.isBook && casters.length > 0 ? casters.map(stem) : ["The caster"];
    const character = (name: string, index: number) => {
      const choose = (file: string, { characters }: Query) => ({ characters: names.map((_, other) => (other === index ? file : (characters[other] ?? ""))) });
      return this.fileMenu(`ask:as:${index}`, `${name} becomes`, fileChoices(this.bench, "caster"), this.query.characters[index] ?? "", choose);
    };
    const [first] = this.query.characters.filter(isScenario);
    const hint = html`<p>Each caster has a tab of their own on the left, where you can set their numbers.</p>`;
    return [line(...names.map(character)), ...(first ? [hint, ...this.keys(["Set only", "And"], 0, this.bench.fields(first))] : [])];
  }

  private patch(): View[] {
    const [old] = this.query.rivals;
    const choices: Choice[] = [["", "This, before the changes below"], ...fileChoices(this.bench, "rival").slice(1)];
    const older = this.fileMenu("ask:old", "The old version", choices, old?.file ?? "", (file) => ({ rivals: file ? [{ file, key: "", values: "" }] : [] }));
    return [line(older), ...(old ? [] : this.keys(["Change", "And change"], 1))];
  }

  controls(): View[] {
    const { bench, query, isBook } = this;
    switch (bench.work.question) {
      case "run":
        return [isBook
          ? line(labelled("Sort by", menu("ask:sort", [["", "the list's own order"], ...this.figures()], query.sort, (sort) => bench.changeQuery({ sort }))))
          : tick("ask:all", "Show every figure", query.all, () => bench.changeQuery({ all: !query.all }))];
      case "trace": {
        const outcomes = (bench.description()?.outcomes ?? []).map((name): Choice => [name, name]);
        const outcome = menu("ask:outcome", [["", "any"], ...outcomes], query.outcome, (outcome) => bench.changeQuery({ outcome }));
        return [line(this.ritual(), labelled("Outcome", outcome), action("ask:again", "Roll again", () => bench.changeQuery({ seed: queryOf(bench.work).seed + 1 }, "seed")))];
      }
      case "sweep": {
        const hasSweep = bench.description()?.hasSweep ?? false;
        const saved = when(hasSweep && query.vary.length === 0, () => html`<p>This is the sweep that the scenario has saved.</p>`);
        return [saved, ...this.keys(["Vary", "And vary"], Number(!hasSweep)), line(this.metric(), this.title())];
      }
      case "tune":
        return [...this.keys(["Tune", isBook ? "And tune" : "For each"], 1), line(this.metric(), this.text("target", "Target"), this.title()), ...(isBook ? this.targets() : [])];
      case "convert":
        return this.characters();
      case "diff":
        return this.patch();
      case "compare":
        return [...this.rivals(), line(this.title())];
      case "levers":
        return [line(this.metric())];
      case "best":
        return [line(this.metric(), this.goal(), this.text("demand", "With success of at least", "any"))];
      case "advise":
        return [line(this.ritual(), this.metric(), this.goal())];
      case "roll":
        return [line(this.text("dice", "Roll", "2d6+3"))];
    }
  }
}

/** The user's own figures belong to the work, so every question can ask for them. */
function ownFigures(bench: Workbench): View {
  const { figures } = bench.work.workspace;
  const change = (figures: KeyValues[], control = "") => bench.edit(withWorkspace(bench.work, { figures }), control);
  const type = (index: number, part: keyof KeyValues) => (text: string) => {
    const now = bench.work.workspace.figures;
    change(now.with(index, { ...now[index], [part]: text }), `figure:${part}:${index}`);
  };
  const rows = figures.map(({ key, values }, index) => line(
    labelled("Name", textBox(`figure:name:${index}`, key, type(index, "key"), "clean")),
    labelled("Formula", textBox(`figure:formula:${index}`, values, type(index, "values"), "share(success and fatigue == 0)")),
    action(`figure:remove:${index}`, "Remove", () => change(without(figures, index)), "link remove"),
  ));
  return html`<div>${rows}${action("figure:add", "A figure of your own…", () => change([...figures, { key: "", values: "" }]), "link")}</div>`;
}

export function queryForm(bench: Workbench): View {
  const { question } = bench.work;
  const [group, siblings] = Object.entries(GROUPS).find(([, questions]) => questions.includes(question)) ?? ["", []];
  const [, prompt] = LABELS[question];
  lastAsked.set(group, question);
  return html`
    ${tabs("groups", Object.keys(GROUPS).map((name) => [name, name]), group, (name) => bench.ask(lastAsked.get(name) ?? GROUPS[name][0]))}
    ${tabs("questions", siblings.map((name) => [name, LABELS[name][0]]), question, (name) => bench.ask(name as Question), "small")}
    <div id="setup">
      ${prompt ? html`<p>${prompt}</p>` : nothing}${new SetUp(bench).controls()}${when(question !== "roll", () => ownFigures(bench))}
    </div>
  `;
}
