// This module has the small DOM helpers that the rest of the page is built with.

type Child = Node | string | false | undefined | null;

/** Creates an element. String children become text nodes, so they are never parsed as HTML. */
export function createElement<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child): child is Node | string => Boolean(child)));
  return element;
}

export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

export function button(text: string, onclick: () => unknown, className = ""): HTMLButtonElement {
  return createElement("button", { type: "button", onclick, className }, text);
}

export type Choice = [value: string, text: string];

export function options(choices: Choice[], chosen?: string): HTMLOptionElement[] {
  return choices.map(([value, text]) => createElement("option", { value, selected: value === chosen }, text));
}

export function tabs(row: HTMLElement, choices: Choice[], chosen: string, choose: (value: string) => void): void {
  const tab = ([value, text]: Choice) =>
    Object.assign(button(text, () => choose(value)), { id: `${row.id}:${value}`, ariaPressed: String(value === chosen) });
  replaceContent(row, choices.map(tab));
}

/** Replaces an element's children, and gives the focus back to the control with the same id, so that keyboard users keep their place. */
export function replaceContent(parent: HTMLElement, children: Child[]): void {
  const active = parent.contains(document.activeElement) ? document.activeElement : null;
  parent.replaceChildren(...createElement("div", {}, ...children).childNodes);
  if (active && active !== document.activeElement) {
    (document.getElementById(active.id) ?? parent.querySelector<HTMLElement>("button, select, input"))?.focus({ preventScroll: true });
  }
}

/** Shows a message about the page itself, as opposed to the scenario. An empty text hides it. */
export function notify(text: string): void {
  Object.assign(byId("notice"), { textContent: text, hidden: !text });
}
