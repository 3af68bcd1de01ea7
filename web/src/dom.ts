type Child = Node | string | false | undefined | null;

/** An element. Its text is only ever text. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child): child is Node | string => Boolean(child)));
  return element;
}

export function part<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

export function button(text: string, onclick: () => unknown, className = ""): HTMLButtonElement {
  return make("button", { type: "button", onclick, className }, text);
}

export type Choice = [value: string, text: string];

export function options(choices: Choice[], chosen?: string): HTMLOptionElement[] {
  return choices.map(([value, text]) => make("option", { value, selected: value === chosen }, text));
}

export function tabs(row: HTMLElement, choices: Choice[], chosen: string, choose: (value: string) => void): void {
  const tab = ([value, text]: Choice) =>
    Object.assign(button(text, () => choose(value)), { id: `${row.id}:${value}`, ariaPressed: String(value === chosen) });
  refill(row, choices.map(tab));
}

/** Replaces what an element holds. The control in use keeps the keyboard, known by its id. */
export function refill(parent: HTMLElement, children: Child[]): void {
  const active = parent.contains(document.activeElement) ? document.activeElement : null;
  parent.replaceChildren(...make("div", {}, ...children).childNodes);
  if (active && active !== document.activeElement) {
    (document.getElementById(active.id) ?? parent.querySelector<HTMLElement>("button, select, input"))?.focus({ preventScroll: true });
  }
}

/** A message about the page itself, not about the scenario. */
export function notify(text: string): void {
  Object.assign(part("notice"), { textContent: text, hidden: !text });
}
