// This module has the small DOM helpers for the parts of the page that are not drawn from a template.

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

/** Shows a message about the page itself, as opposed to the scenario. An empty text hides it. */
export function notify(text: string): void {
  Object.assign(byId("notice"), { textContent: text, hidden: !text });
}

/** Confirms something for a moment, over the page, so that nothing moves. */
export function notifyBriefly(text: string): void {
  const toast = Object.assign(byId("toast"), { textContent: text });
  toast.showPopover?.();
  setTimeout(() => toast.hidePopover?.(), 2000);
}
