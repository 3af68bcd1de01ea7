// This module has the templates of the plain controls that the page's forms are made of.

import { html, nothing, type TemplateResult } from "lit-html";
import { live } from "lit-html/directives/live.js";

export type Choice = [value: string, text: string];
export type View = TemplateResult | typeof nothing;

export const valueOf = (event: Event): string => (event.target as HTMLInputElement).value;

/** The second click of a double click is passed over, since another control may by then stand under the pointer. */
export function action(id: string, text: string, act: () => unknown, className = ""): View {
  return html`<button type="button" id=${id} class=${className} @click=${(event: MouseEvent) => (className.includes("remove") && event.detail > 1) || act()}>${text}</button>`;
}

export function options(choices: Choice[], chosen: string): View[] {
  return choices.map(([value, text]) => html`<option value=${value} .selected=${live(value === chosen)}>${text}</option>`);
}

/** A menu always has its chosen value among its choices, so that it never shows another. */
export function menu(id: string, choices: Choice[], chosen: string, choose: (value: string) => void, label?: string): View {
  const all: Choice[] = choices.some(([value]) => value === chosen) ? choices : [[chosen, chosen || "Choose…"], ...choices];
  return html`<select id=${id} aria-label=${label ?? nothing} @change=${(event: Event) => choose(valueOf(event))}>${options(all, chosen)}</select>`;
}

export function textBox(id: string, value: string, type: (value: string) => void, placeholder = ""): View {
  return html`<input id=${id} autocomplete="off" spellcheck="false" placeholder=${placeholder} .value=${live(value)} @input=${(event: Event) => type(valueOf(event))} />`;
}

export function tick(id: string, text: string, isTicked: boolean, toggle: () => void): View {
  return html`<label class="tick"><input id=${id} type="checkbox" .checked=${live(isTicked)} @change=${toggle} /> ${text}</label>`;
}

export function tabs(id: string, choices: Choice[], chosen: string, choose: (value: string) => void, className = ""): View {
  const tab = ([value, text]: Choice) => html`<button type="button" id="${id}:${value}" aria-pressed=${value === chosen} @click=${() => choose(value)}>${text}</button>`;
  return html`<div id=${id} class="tabs ${className}">${choices.map(tab)}</div>`;
}

export const labelled = (text: string, control: View): View => html`<label>${text}${control}</label>`;
export const line = (...parts: View[]): View => html`<div class="row">${parts}</div>`;
export const when = (condition: unknown, view: () => View): View => (condition ? view() : nothing);
export const toggled = (all: string[], one: string): string[] => (all.includes(one) ? all.filter((other) => other !== one) : [...all, one]);
export const without = <Item>(all: Item[], index: number): Item[] => all.filter((_, other) => other !== index);
