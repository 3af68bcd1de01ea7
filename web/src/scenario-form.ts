// This module builds the scenario form from the engine's description of each key, and reports the user's changes as edits.

import { button, byId, createElement, options, replaceContent, type Choice } from "./dom";
import type { Edit, Field, Problem } from "./engine";
import { isList, isScenario, type Work } from "./work";

export interface FormActions {
  edit(edit: Edit): void;
  setCasters(casters: string[]): void;
}

const GROUPS: Record<string, string> = { caster: "Caster", ritual: "Ritual", situation: "Situation", plan: "Plan", rules: "House rules" };
export const groupName = (group: string): string => GROUPS[group] ?? group.replace("step.", "Step ");

const openGroups = new Set<string>();
/** A key stays in or out of the "more keys" section while a scenario is open, so that no control moves while it is in use. */
const isProminent = new Map<string, boolean>();
let layout = "";

export function resetLayout(): void {
  isProminent.clear();
  openGroups.clear();
  layout = "";
}

function control({ key, input }: Field, set: (value: string) => void): HTMLElement {
  const id = `key:${key}`;
  switch (input.kind) {
    case "switch": {
      const box = createElement("input", { id, type: "checkbox", onchange: () => set(String(box.checked)) });
      return box;
    }
    case "choice": {
      const choices = input.options.map((name): Choice => [name, name]);
      const menu = createElement("select", { id, onchange: () => set(menu.value || "default") }, ...options([["", ""], ...choices]));
      return menu;
    }
    case "set": {
      const boxes = input.options.map((value) => createElement("input", { id: `${id}:${value}`, type: "checkbox", value }));
      const onchange = () => set(boxes.flatMap((box) => (box.checked ? [box.value] : [])).join("+") || "none");
      return createElement("div", { id, role: "group", onchange }, ...boxes.map((box) => createElement("label", {}, box, ` ${box.value}`)));
    }
    default: {
      const range = input.kind === "number" && { type: "number", min: String(input.min), max: String(input.max), step: input.step === 1 ? "1" : "any" };
      // A lone minus sign reads as an empty value, and must not reset the key.
      const box = createElement("input", { id, ...range, oninput: () => box.validity.badInput || set(box.value.trim() || "default") });
      return box;
    }
  }
}

function row(field: Field, actions: FormActions): HTMLElement {
  const input = control(field, (value) => actions.edit({ change: "set", key: field.key, value }));
  input.setAttribute("aria-describedby", `help:${field.key}`);
  input.setAttribute("aria-label", field.label);
  const help = createElement("small", { id: `help:${field.key}`, title: field.help }, field.help);
  return createElement("div", { className: "field" }, createElement("label", { htmlFor: input.id }, field.label), input, help);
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
  const [prominent, rest] = [true, false].map((wanted) => fields.filter(({ key }) => isProminent.get(key) === wanted));
  const more = createElement("details", { open: openGroups.has(name) }, createElement("summary", { id: `more:${name}` }, `${rest.length}${prominent.length ? " more" : ""} keys`));
  // A long campaign has thousands of keys, so a group's further controls are created only when it is opened.
  const onToggle = () => {
    openGroups[more.open ? "add" : "delete"](name);
    if (!more.open || more.children.length > 1) return;
    more.append(...rest.map((field) => row(field, actions)));
    queueMicrotask(() => currentFields.filter((field) => field.group === name).forEach(showValue));
  };
  more.ontoggle = onToggle;
  onToggle();
  const remove = () => actions.edit({ change: "remove-step", number: Number(name.split(".")[1]) });
  const legend = createElement("legend", {}, groupName(name), mayRemove && name.startsWith("step.") && button("Remove", remove, "link"));
  return createElement("fieldset", {}, legend, ...prominent.map((field) => row(field, actions)), rest.length > 0 && more);
}

function casters({ workspace }: Work, actions: FormActions): HTMLElement {
  const checkbox = (file: string) => {
    const onchange = () => actions.setCasters(workspace.with.includes(file) ? workspace.with.filter((other) => other !== file) : [...workspace.with, file]);
    return createElement("label", { className: "tick" }, createElement("input", { id: `with:${file}`, type: "checkbox", checked: workspace.with.includes(file), onchange }), ` ${file}`);
  };
  const hint = createElement("p", { className: "note" }, "Open or drop a scenario for each caster. The list itself is under Text.");
  return createElement("fieldset", {}, createElement("legend", {}, "Play each row for"), ...Object.keys(workspace.files).filter(isScenario).map(checkbox), hint);
}

let currentFields: Field[] = [];

export function showForm(work: Work, fields: Field[], actions: FormActions): void {
  if (isList(work.workspace.main)) {
    layout = "";
    return replaceContent(byId("form"), work.embed ? [] : [casters(work, actions)]);
  }
  currentFields = fields.filter(({ key }) => work.embed?.includes(key) ?? true);
  for (const { key, matters } of currentFields) if (!isProminent.has(key)) isProminent.set(key, matters || work.embed !== null);
  const newLayout = JSON.stringify(currentFields.map(({ key, help }) => [key, help]));
  if (newLayout !== layout) {
    layout = newLayout;
    const names = [...new Set(currentFields.map((field) => field.group))];
    const mayRemove = names.includes("step.2");
    replaceContent(byId("form"), names.map((name) => group(name, currentFields.filter((field) => field.group === name), mayRemove, actions)));
  }
  currentFields.forEach(showValue);
}

export function markFields(problems: Problem[]): void {
  byId("form").querySelectorAll("[aria-invalid]").forEach((control) => control.removeAttribute("aria-invalid"));
  for (const { key } of problems) document.getElementById(`key:${key}`)?.setAttribute("aria-invalid", "true");
}
