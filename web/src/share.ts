// This module builds the Share dialog, which offers a link to the work and an iframe that shows only the chosen keys.

import { button, byId, createElement } from "./dom";
import type { Field } from "./engine";
import { copy } from "./export";
import { toHash } from "./link";
import { groupName } from "./scenario-form";
import { baseName, type Work } from "./work";

export async function linkTo(work: Work): Promise<string> {
  return new URL(await toHash(work), location.href).href;
}

export async function showShareDialog(work: Work, fields: Field[]): Promise<void> {
  const dialog = byId<HTMLDialogElement>("sharing");
  const link = createElement("textarea", { id: "link", readOnly: true, rows: 3, value: await linkTo(work), ariaLabel: "The link" });
  const frame = createElement("textarea", { id: "frame", readOnly: true, rows: 3, ariaLabel: "The frame's HTML" });
  const offered = [...fields].sort((a, b) => Number(b.matters) - Number(a.matters));
  const boxes = offered.map(({ key, group, matters }) => createElement("input", { id: `embed:${key}`, type: "checkbox", value: key, checked: matters && group === "caster" }));
  const labels = offered.map(({ group, label }, index) => createElement("label", { className: "tick" }, boxes[index], ` ${groupName(group)}: ${label}`));
  const showFrame = async () => {
    const embed = boxes.filter((box) => box.checked).map((box) => box.value);
    const src = await linkTo({ ...work, embed });
    frame.value = createElement("iframe", { src, title: "Ritual odds", width: "100%", height: String(560 + 56 * embed.length) }).outerHTML;
  };
  await showFrame();
  const prominentCount = offered.filter(({ matters }) => matters).length;
  const copyButton = (name: string, area: HTMLTextAreaElement) => {
    const action = button(`Copy the ${name}`, () => copy(`The ${name}`, area.value).then(() => area.select()));
    return createElement("div", { className: "actions" }, action);
  };
  dialog.replaceChildren(
    createElement("h2", {}, "Share"),
    createElement("p", {}, `The link holds your question and all the text of ${Object.keys(work.workspace.files).map(baseName).join(", ")}. Nothing is sent to any server.`),
    createElement("p", { className: "note", hidden: location.protocol !== "file:" }, "This page is a file on your computer, so its links open only here. Put augury.html on any web site, and share from there."),
    link,
    copyButton("link", link),
    createElement("fieldset", { onchange: showFrame }, createElement("legend", {}, "Embed it, and let readers change"), ...labels.slice(0, prominentCount), createElement("details", {}, createElement("summary", {}, "Other keys"), ...labels.slice(prominentCount))),
    frame,
    copyButton("frame", frame),
    createElement("div", { className: "actions" }, button("Close", () => dialog.close(), "primary")),
  );
  dialog.showModal();
}
