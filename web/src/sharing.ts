// A link to the whole workbench, or a frame with only some keys.

import { button, make, part } from "./dom";
import type { Field } from "./engine";
import { groupName } from "./form";
import { toHash } from "./link";
import { copy } from "./saving";
import { nameOf, type Work } from "./work";

export async function linkTo(work: Work): Promise<string> {
  return new URL(await toHash(work), location.href).href;
}

export async function share(work: Work, fields: Field[]): Promise<void> {
  const dialog = part<HTMLDialogElement>("sharing");
  const link = make("textarea", { id: "link", readOnly: true, rows: 3, value: await linkTo(work), ariaLabel: "The link" });
  const frame = make("textarea", { id: "frame", readOnly: true, rows: 3, ariaLabel: "The frame's HTML" });
  const offered = [...fields].sort((a, b) => Number(b.matters) - Number(a.matters));
  const boxes = offered.map(({ key, group, matters }) => make("input", { id: `embed:${key}`, type: "checkbox", value: key, checked: matters && group === "caster" }));
  const ticks = offered.map(({ group, label }, at) => make("label", { className: "tick" }, boxes[at], ` ${groupName(group)}: ${label}`));
  const showFrame = async () => {
    const embed = boxes.filter((box) => box.checked).map((box) => box.value);
    const src = await linkTo({ ...work, embed });
    frame.value = make("iframe", { src, title: "Ritual odds", width: "100%", height: String(560 + 56 * embed.length) }).outerHTML;
  };
  await showFrame();
  const few = offered.filter(({ matters }) => matters).length;
  const copier = (name: string, area: HTMLTextAreaElement) => {
    const action = button(`Copy the ${name}`, () => copy(`The ${name}`, area.value).then(() => area.select()));
    return make("div", { className: "actions" }, action);
  };
  dialog.replaceChildren(
    make("h2", {}, "Share"),
    make("p", {}, `The link holds your question and all the text of ${Object.keys(work.desk.files).map(nameOf).join(", ")}. Nothing is sent to any server.`),
    make("p", { className: "note", hidden: location.protocol !== "file:" }, "This page is a file on your computer, so its links open only here. Put augury.html on any web site, and share from there."),
    link,
    copier("link", link),
    make("fieldset", { onchange: showFrame }, make("legend", {}, "Embed it, and let readers change"), ...ticks.slice(0, few), make("details", {}, make("summary", {}, "Other keys"), ...ticks.slice(few))),
    frame,
    copier("frame", frame),
    make("div", { className: "actions" }, button("Close", () => dialog.close(), "primary")),
  );
  dialog.showModal();
}
