// This module draws a scenario's form from the engine's description of each key, and from what is typed in it.

import { html, nothing } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { repeat } from "lit-html/directives/repeat.js";
import { action, menu, options, tick, toggled, valueOf, when, without, type Choice, type View } from "./controls";
import type { Field, Input } from "./engine";
import { defaultValues } from "./query-defaults";
import { fieldName, groupName, worded } from "./words";
import type { Rows } from "./work";
import type { Workbench } from "./workbench";

/** The form treats the population as one key, whose rows each have a key, its values and their weights. */
const POPULATION = "population";

/** A key stays in or out of its group's fold while its work is open, so that no control moves while it is in use. */
const layout = { opened: 0, isInView: new Map<string, boolean>(), unfolded: new Set<string>() };

function problemAt({ answering, file }: Workbench, key: string): string | undefined {
  const problem = answering.problems.find((it) => (it.key === key || it.key?.startsWith(`${key}.`)) && (it.typed?.file ?? file) === file);
  return problem && worded({ ...problem, key: null }, []).title;
}

/** Settles a box, or a table of boxes, when the focus leaves it. */
const onLeaving = (bench: Workbench) => (event: FocusEvent) => {
  if (!(event.currentTarget as Element).contains(event.relatedTarget as Node | null)) void bench.settle();
};

function choose(bench: Workbench, key: string, value: string | Rows): void {
  bench.type(key, value);
  void bench.settle();
}

/** The box is one of text, since a number box hides or drops what it does not take for a number, such as 25%. */
function textBox(bench: Workbench, { key, input, otherwise, value }: Field, shown: string, isInvalid: boolean): View {
  const onKey = (event: KeyboardEvent) => {
    if (event.key === "Enter") void bench.settle();
    const [steps, now] = [{ ArrowUp: 1, ArrowDown: -1 }[event.key], Number(valueOf(event) || (value ?? otherwise ?? 0))];
    if (input.kind !== "number" || !steps || Number.isNaN(now)) return;
    event.preventDefault();
    bench.type(key, String(+Math.min(Math.max(now + steps * input.step, input.min), input.max).toFixed(6)));
  };
  return html`<input id="key:${key}" autocomplete="off" aria-describedby="help:${key}" aria-invalid=${isInvalid || nothing} placeholder=${value ?? otherwise ?? ""}
    .value=${live(shown)} @input=${(event: Event) => bench.type(key, valueOf(event))} @keydown=${onKey} @focusout=${onLeaving(bench)} />`;
}

function rowsControl(bench: Workbench, key: string, { columns, most }: Input & { kind: "rows" }, saved: Rows, firstCell?: (row: string[], set: (row: string[]) => void, id: string) => View): View {
  const rowsNow = () => (bench.typedIn(key) as Rows | undefined) ?? saved;
  const rows = rowsNow();
  const row = (cells: string[], index: number) => {
    const set = (cells: string[]) => bench.type(key, rowsNow().toSpliced(index, 1, cells));
    const cell = ({ label, example }: (typeof columns)[number], column: number) => {
      const id = `key:${key}:${index}:${column}`;
      const type = (event: Event) => set(columns.map((_, other) => (other === column ? valueOf(event) : (rowsNow()[index]?.[other] ?? ""))));
      if (firstCell && column === 0) return firstCell(cells, set, id);
      return html`<input id=${id} aria-label="${label}, row ${index + 1}" list="offers:${key}:${column}" autocomplete="off" placeholder=${index === 0 ? example : ""} .value=${live(cells[column] ?? "")} @input=${type} />`;
    };
    return html`${columns.map(cell)}${action(`key:${key}:${index}:remove`, "Remove", () => choose(bench, key, without(rowsNow(), index)), "link remove")}`;
  };
  const add = async () => {
    bench.type(key, [...rowsNow(), columns.map(() => "")]);
    await new Promise(requestAnimationFrame);
    document.getElementById(`key:${key}:${rowsNow().length - 1}:0`)?.focus();
  };
  return html`<div id="key:${key}" class="rows" style="--columns: ${columns.length}" role="group" @focusout=${onLeaving(bench)}>
    ${when(rows.length > 0 && columns.length > 1, () => html`${columns.map(({ label }) => html`<small>${label}</small>`)}<span></span>`)}
    ${rows.map(row)}${when(rows.length < most, () => action(`key:${key}:add`, "Add a row", add, "link"))}
    ${columns.map(({ offers }, column) => html`<datalist id="offers:${key}:${column}">${offers.map((name) => html`<option value=${name}></option>`)}</datalist>`)}
  </div>`;
}

function control(bench: Workbench, field: Field, isInvalid: boolean): View {
  const { key, input, value, otherwise } = field;
  const typed = bench.typedIn(key);
  const shown = typeof typed === "string" ? typed : (value ?? "");
  switch (input.kind) {
    case "switch": {
      const isOn = (shown || otherwise) === "true";
      return html`<input id="key:${key}" type="checkbox" aria-describedby="help:${key}" .checked=${live(isOn)} @change=${(event: Event) => choose(bench, key, String((event.target as HTMLInputElement).checked))} />`;
    }
    case "choice": {
      const choices: Choice[] = [["", otherwise ? `${otherwise} (usual)` : "not set"], ...input.options.map((name): Choice => [name, name])];
      return html`<select id="key:${key}" aria-describedby="help:${key}" aria-invalid=${isInvalid || nothing} @change=${(event: Event) => choose(bench, key, valueOf(event))}>${options(choices, shown)}</select>`;
    }
    case "set": {
      const ticked = () => String(bench.typedIn(key) ?? value ?? otherwise ?? "").split("+").filter((name) => input.options.includes(name));
      const box = (name: string) => tick(`key:${key}:${name}`, name, ticked().includes(name), () => choose(bench, key, toggled(ticked(), name).join("+") || "none"));
      return html`<div id="key:${key}" role="group" aria-label=${field.label}>${input.options.map(box)}</div>`;
    }
    case "rows":
      return rowsControl(bench, key, input, field.rows);
    default:
      return textBox(bench, field, shown, isInvalid);
  }
}

function fieldRow(bench: Workbench, field: Field): View {
  const problem = problemAt(bench, field.key);
  // The control itself shows what these keys take.
  const help = ["number", "text"].includes(field.input.kind) ? field.help : field.help.replace(/ Takes .*$/, "");
  return html`<div class="field">
    <label for="key:${field.key}">${field.label}</label>${control(bench, field, problem !== undefined)}
    <small id="help:${field.key}">${when(problem, () => html`<b>${problem}. </b>`)}${help.replace(/`([^`]*)`/g, "“$1”")}</small>
  </div>`;
}

function group(bench: Workbench, name: string, fields: Field[], mayRemove: boolean): View {
  const place = (key: string) => `${bench.file} ${key}`;
  const [inView, folded] = [true, false].map((wanted) => fields.filter(({ key }) => layout.isInView.get(place(key)) === wanted));
  if (folded.some(({ key }) => problemAt(bench, key))) layout.unfolded.add(place(name));
  const rows = (some: Field[]) => html`${repeat(some, ({ key }) => key, (field) => fieldRow(bench, field))}`;
  const isUnfolded = layout.unfolded.has(place(name));
  const onToggle = () => {
    layout.unfolded[isUnfolded ? "delete" : "add"](place(name));
    bench.draw();
  };
  const [table, which] = name.split(".");
  const remove = () => bench.editFile(table === "step" ? { change: "remove-step", number: Number(which) } : { change: "remove-member", name: which });
  // A long campaign has thousands of keys, so a group's further controls are drawn only when it is unfolded.
  return html`<fieldset>
    <legend>${groupName(name)}${when(mayRemove, () => action(`remove:${name}`, "Remove", remove, "link remove"))}</legend>
    ${rows(inView)}
    ${when(folded.length, () => html`<button type="button" id="more:${name}" class="link" aria-expanded=${isUnfolded} @click=${onToggle}>${isUnfolded ? "Hide" : "Show"} ${folded.length}${inView.length ? " more" : ""} keys</button>`)}
    ${when(isUnfolded, () => rows(folded))}
  </fieldset>`;
}

function population(bench: Workbench, fields: Field[]): View {
  const drawable = fields.filter(({ input }) => !["text", "rows"].includes(input.kind));
  const columns = [["Key", ""], ["Values", "4..12"], ["Weights, if any", ""]].map(([label, example]) => ({ label, example, offers: [] }));
  const keyMenu = ([key]: string[], set: (row: string[]) => void, id: string) => {
    const choose = (key: string) => set([key, drawable.filter((field) => field.key === key).map(defaultValues).join(), ""]);
    return menu(id, drawable.map((field) => [field.key, fieldName(field)]), key ?? "", choose, "The key that is drawn");
  };
  const problem = problemAt(bench, POPULATION);
  return html`<fieldset><legend>Casters who differ</legend><div class="field">
    ${rowsControl(bench, POPULATION, { kind: "rows", columns, most: 20 }, bench.description(bench.file)?.population ?? [], keyMenu)}
    <small>${when(problem, () => html`<b>${problem}. </b>`)}Each trial draws its own value of these keys. Weights such as 1, 2, 1 make some values likelier.</small>
  </div></fieldset>`;
}

function additions(bench: Workbench): View {
  const system = bench.catalogue.systems.find(({ name }) => name === bench.description(bench.file)?.system)?.name;
  const addMember = (event: SubmitEvent) => {
    const form = event.target as HTMLFormElement;
    event.preventDefault();
    void bench.editFile({ change: "add-member", name: String(new FormData(form).get("member")) });
    form.reset();
  };
  return html`<form class="actions" @submit=${addMember}>
      <input id="member" name="member" required autocomplete="off" placeholder="A member's name" aria-label="The name of a new member of the party" /><button>Add to the party</button>
    </form>
    <div class="actions">
      ${action("add-step", "Add a campaign step", () => bench.editFile({ change: "add-step" }))}
      ${system ? action("own-rules", "Change the rules", () => bench.editFile({ change: "copy-rules", system })) : nothing}
    </div>`;
}

export function scenarioForm(bench: Workbench): View {
  const { embed, workspace: { main } } = bench.work;
  if (layout.opened !== bench.opened) Object.assign(layout, { opened: bench.opened, isInView: new Map(), unfolded: new Set() });
  if (bench.description(bench.file)?.fields === null) {
    return html`<p>The form appears once this file and its rules can be read. The message beside it says what is wrong.</p>`;
  }
  // A caster's ritual comes from the list.
  const isOnlyACaster = bench.file !== main && bench.fields(bench.file).every(({ group, value }) => !/^(ritual|step)/.test(group) || value === null);
  const fields = bench.fields(bench.file).filter(({ key, group }) => embed?.includes(key) ?? !(isOnlyACaster && group === "ritual"));
  for (const { key, matters } of fields) {
    if (!layout.isInView.has(`${bench.file} ${key}`)) layout.isInView.set(`${bench.file} ${key}`, matters || embed !== null);
  }
  const groups = new Map<string, Field[]>();
  for (const field of fields) groups.set(field.group, [...(groups.get(field.group) ?? []), field]);
  const mayRemove = (name: string) => !embed && (name.startsWith("party.") || (name.startsWith("step.") && groups.has("step.2")));
  return html`${repeat(groups, ([name]) => `${bench.file} ${name}`, ([name, own]) => group(bench, name, own, mayRemove(name)))}
    ${when(!embed && fields.length > 0, () => html`${population(bench, fields)}${when(!isOnlyACaster, () => additions(bench))}`)}`;
}
