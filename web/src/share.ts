// This module draws the Share dialog, which offers a link to the work and a frame that shows only the chosen keys.

import { html, render } from "lit-html";
import { action, tick, toggled, when } from "./controls";
import { byId, createElement } from "./dom";
import { Engine, type Field } from "./engine";
import { copy } from "./export";
import { toLinkHash } from "./link";
import { shareable } from "./resolve";
import { fieldName } from "./words";
import { baseName, isList, queryOf, type Work } from "./work";
import type { Workbench } from "./workbench";

/** An embed at 360 px has this width within its margins, and these heights: of all but its chart and keys, of one key, and of two ticks of a set. */
const FRAME = { width: 344, text: 300, key: 42, ticks: 26 };
const FIRST_TICKED = 3;

let engine: Engine | undefined;

export async function linkTo(work: Work): Promise<string | null> {
  const hash = await toLinkHash(work);
  return hash && new URL(hash, location.href).href;
}

async function frameOf(work: Work, fields: Field[]): Promise<string> {
  const src = (await linkTo({ ...work, embed: fields.map(({ key }) => key) })) ?? "";
  const chart = document.querySelector<SVGSVGElement>("#answer figure > svg")?.viewBox.baseVal;
  const answer = FRAME.text + Math.round(chart ? (FRAME.width * chart.height) / chart.width : FRAME.width);
  const height = fields.reduce((sum, { input }) => sum + FRAME.key + (input.kind === "set" ? Math.ceil(input.options.length / 2) * FRAME.ticks : 0), answer);
  const frame = createElement("iframe", { src, title: "Ritual odds", width: "100%", height: String(height) });
  frame.style.border = "0";
  return frame.outerHTML;
}

/** Finds the keys that change the answer. It gives null if the dialog was closed first. */
async function keysToOffer(bench: Workbench, work: Work): Promise<Field[] | null> {
  if (isList(work.workspace.main) || work.question === "roll") return [];
  const reply = await (engine ??= new Engine()).run("keys-that-matter", { workspace: work.workspace, query: { ...queryOf(work), question: work.question } });
  return reply && bench.fields().filter(({ key }) => "keys" in reply && reply.keys.includes(key));
}

export async function showShareDialog(bench: Workbench): Promise<void> {
  const [dialog, work] = [byId<HTMLDialogElement>("sharing"), await shareable(bench.work)];
  const link = await linkTo(work);
  const copyable = (name: string, text: string) => html`
    <textarea id=${name} readonly rows="3" aria-label="The ${name}" .value=${text}></textarea>
    <div class="actions">${action(`copy-${name}`, `Copy the ${name}`, () => copy(`The ${name}`, text))}</div>`;
  const draw = async (offered: Field[] | null, ticked: string[]) => {
    const frame = offered && (await frameOf(work, offered.filter(({ key }) => ticked.includes(key))));
    const box = (field: Field) => tick(`embed:${field.key}`, fieldName(field), ticked.includes(field.key), () => draw(offered, toggled(ticked, field.key)));
    render(html`
      <h2>Share</h2>
      ${link ? html`
        <p>The link holds your question and all the text of ${Object.keys(work.workspace.files).map(baseName).join(", ")}. Nothing is sent to any server.</p>
        ${when(location.protocol === "file:", () => html`<p class="note">This page is a file on your computer, so its links open only here. Put augury.html on any web site, and share from there.</p>`)}
        ${copyable("link", link)}
        <fieldset><legend>Embed it, and let readers change</legend>${offered?.map(box) ?? "Finding the keys that change the answer…"}</fieldset>
        ${when(frame, () => copyable("frame", frame ?? ""))}
      ` : html`<p>This work is too large for a link. Download its files, and send those.</p>`}
      <form method="dialog" class="actions"><button class="primary">Close</button></form>
    `, dialog);
  };
  await draw(null, []);
  dialog.onclose = () => engine?.cancel();
  dialog.showModal();
  const offered = link ? await keysToOffer(bench, work) : null;
  if (offered) await draw(offered, offered.filter(({ matters, group }) => matters && group === "caster").slice(0, FIRST_TICKED).map(({ key }) => key));
}
