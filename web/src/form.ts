// The form, made from the keys' own definitions.

import { button, make, options, part, refill, type Choice } from "./dom";
import type { Edit, Field, Problem } from "./engine";
import { isList, isScenario, type Work } from "./work";

export interface FormActions {
  edit(edit: Edit): void;
  playFor(casters: string[]): void;
}

const GROUPS: Record<string, string> = { caster: "Caster", ritual: "Ritual", situation: "Situation", plan: "Plan", rules: "House rules" };
export const groupName = (group: string): string => GROUPS[group] ?? group.replace("step.", "Step ");

const open = new Set<string>();
/** A key keeps its place for as long as a scenario is open, so that no control moves while it is in use. */
const isFirst = new Map<string, boolean>();
let layout = "";

export function forgetLayout(): void {
  isFirst.clear();
  open.clear();
  layout = "";
}

function control({ key, input }: Field, set: (value: string) => void): HTMLElement {
  const id = `key:${key}`;
  switch (input.kind) {
    case "switch": {
      const box = make("input", { id, type: "checkbox", onchange: () => set(String(box.checked)) });
      return box;
    }
    case "choice": {
      const choices = input.options.map((name): Choice => [name, name]);
      const menu = make("select", { id, onchange: () => set(menu.value || "default") }, ...options([["", ""], ...choices]));
      return menu;
    }
    case "set": {
      const boxes = input.options.map((value) => make("input", { id: `${id}:${value}`, type: "checkbox", value }));
      const onchange = () => set(boxes.flatMap((box) => (box.checked ? [box.value] : [])).join("+") || "none");
      return make("div", { id, role: "group", onchange }, ...boxes.map((box) => make("label", {}, box, ` ${box.value}`)));
    }
    default: {
      const range = input.kind === "number" && { type: "number", min: String(input.min), max: String(input.max), step: input.step === 1 ? "1" : "any" };
      // A lone minus sign is not yet a value, and not an empty field either.
      const box = make("input", { id, ...range, oninput: () => box.validity.badInput || set(box.value.trim() || "default") });
      return box;
    }
  }
}

function row(field: Field, actions: FormActions): HTMLElement {
  const input = control(field, (value) => actions.edit({ change: "set", key: field.key, value }));
  input.setAttribute("aria-describedby", `help:${field.key}`);
  input.setAttribute("aria-label", field.label);
  const help = make("small", { id: `help:${field.key}`, title: field.help }, field.help);
  return make("div", { className: "field" }, make("label", { htmlFor: input.id }, field.label), input, help);
}

function showValue({ key, input, value, otherwise }: Field): void {
  const shown = document.getElementById(`key:${key}`);
  if (shown instanceof HTMLSelectElement) {
    shown.options[0].text = otherwise ? `${otherwise} (usual)` : "not set";
    shown.value = value ?? "";
  } else if (shown instanceof HTMLInputElement) {
    Object.assign(shown, { checked: (value ?? otherwise) === "true", placeholder: otherwise ?? "" });
    if (input.kind !== "switch" && shown !== document.activeElement) shown.value = value ?? "";
  } else {
    shown?.querySelectorAll("input").forEach((box) => (box.checked = (value ?? otherwise ?? "").split("+").includes(box.value)));
  }
}

function group(name: string, fields: Field[], mayRemove: boolean, actions: FormActions): HTMLElement {
  const [first, rest] = [true, false].map((wanted) => fields.filter(({ key }) => isFirst.get(key) === wanted));
  const more = make("details", { open: open.has(name) }, make("summary", { id: `more:${name}` }, `${rest.length}${first.length ? " more" : ""} keys`));
  // A long campaign has thousands of keys, so each group's are made when they are asked for.
  const unfold = () => {
    open[more.open ? "add" : "delete"](name);
    if (!more.open || more.children.length > 1) return;
    more.append(...rest.map((field) => row(field, actions)));
    queueMicrotask(() => latest.filter((field) => field.group === name).forEach(showValue));
  };
  more.ontoggle = unfold;
  unfold();
  const remove = () => actions.edit({ change: "remove-step", number: Number(name.split(".")[1]) });
  const legend = make("legend", {}, groupName(name), mayRemove && name.startsWith("step.") && button("Remove", remove, "link"));
  return make("fieldset", {}, legend, ...first.map((field) => row(field, actions)), rest.length > 0 && more);
}

function casters({ desk }: Work, actions: FormActions): HTMLElement {
  const tick = (file: string) => {
    const onchange = () => actions.playFor(desk.with.includes(file) ? desk.with.filter((other) => other !== file) : [...desk.with, file]);
    return make("label", { className: "tick" }, make("input", { id: `with:${file}`, type: "checkbox", checked: desk.with.includes(file), onchange }), ` ${file}`);
  };
  const hint = make("p", { className: "note" }, "Open or drop a scenario for each caster. The list itself is under Text.");
  return make("fieldset", {}, make("legend", {}, "Play each row for"), ...Object.keys(desk.files).filter(isScenario).map(tick), hint);
}

let latest: Field[] = [];

export function showForm(work: Work, fields: Field[], actions: FormActions): void {
  if (isList(work.desk.main)) {
    layout = "";
    return refill(part("form"), work.embed ? [] : [casters(work, actions)]);
  }
  latest = fields.filter(({ key }) => work.embed?.includes(key) ?? true);
  for (const { key, matters } of latest) if (!isFirst.has(key)) isFirst.set(key, matters || work.embed !== null);
  const newLayout = JSON.stringify(latest.map(({ key, help }) => [key, help]));
  if (newLayout !== layout) {
    layout = newLayout;
    const names = [...new Set(latest.map((field) => field.group))];
    const mayRemove = names.includes("step.2");
    refill(part("form"), names.map((name) => group(name, latest.filter((field) => field.group === name), mayRemove, actions)));
  }
  latest.forEach(showValue);
}

export function markFields(problems: Problem[]): void {
  part("form").querySelectorAll("[aria-invalid]").forEach((control) => control.removeAttribute("aria-invalid"));
  for (const { key } of problems) document.getElementById(`key:${key}`)?.setAttribute("aria-invalid", "true");
}
