// These end-to-end tests use the built workbench in each browser, and check its figures against the command line's.
// Usage, after web/build: node web/tests/workbench.mjs AUGURY
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, before, describe, test } from "node:test";
import { deflateSync, inflateSync } from "node:zlib";
import { strFromU8, unzipSync } from "fflate";
import { BROWSERS, PageDriver, address, augury, file, id, root } from "./support.mjs";

const program = resolve(process.argv[2]);
const scratch = mkdtempSync(join(tmpdir(), "augury-"));
after(() => rmSync(scratch, { recursive: true }));

const QUERY = { question: "run", vary: [], rivals: [], metric: "", target: "", minimize: false, demand: "", outcome: "", seed: 1, title: "" };
const encodeLink = (text) => `${address}#1.${deflateSync(text).toString("base64url")}`;
const linkTo = (files, embed = null) => encodeLink(JSON.stringify({ desk: { files, main: Object.keys(files)[0], with: [] }, ask: QUERY, embed }));
const CIRCLE = '# Our house game\nsystem = "skill-ritual"\n\n[caster]\nLevel = 5   # after the dragon\n\n[ritual]\nkind = "magic-circle"\n';
const circle = linkTo({ "circle.toml": CIRCLE });

test("the file is under 4.5 MB", () => assert.ok(statSync(file).size < 4.5e6));

for (const [name, launch] of Object.entries(BROWSERS)) {
  describe(name, () => {
    let browser;
    before(async () => (browser = await launch()));
    after(() => browser.close());

    /** Each test starts with no saved work, and fails if the page throws an error. */
    const pageTest = (title, url, body, width) => test(title, async () => {
      const user = await PageDriver.of(browser, url, width);
      try {
        await body(user);
        assert.deepEqual(user.pageErrors, []);
      } finally {
        await user.page.evaluate(() => localStorage.clear());
        await user.page.close();
      }
    });

    pageTest("every example has the command line's exact figures and its very counts", address, async (user) => {
      const examples = await user.page.$$eval('#open option[value$=".toml"]', (all) => all.map((option) => [option.value, option.text]));
      const [heads, ...rows] = augury(program, ["run", "scenarios", "--no-report", "--format", "csv"]).trim().split("\n");
      const cells = (row) => row.split(/,(?=(?:[^"]*"[^"]*")*[^"]*$)/);
      assert.equal(examples.length, new Set(rows.map((row) => cells(row)[0])).size);
      const counted = ["trials", "mean", "min", "median", "max"].map((head) => cells(heads).indexOf(head));
      for (const [path, example] of examples) {
        await user.choose("open", path);
        await user.until((example) => document.title === `${example} · Augury`, example);
        const ours = (await user.download("Download CSV")).toString().trim().split("\n").slice(1).map(cells);
        const theirs = rows.map(cells).filter((row) => row[0] === ours[0][0]);
        assert.deepEqual([ours[0][0].replaceAll('"', ""), ours.length], [example, theirs.length]);
        ours.forEach((row, line) => row.forEach((cell, column) => {
          const other = theirs[line][column];
          const isNear = !counted.includes(column) && Math.abs(cell - other) <= 1e-10 * Math.abs(other);
          assert.ok(cell === other || isNear, `${example}, ${row[2]}, ${cells(heads)[column]}: ${cell} is not ${other}`);
        }));
      }
    });

    pageTest("from an empty page through editing, asking, sharing and reopening", address, async (user) => {
      await user.waitForAnswer("Works 3 times in 5 (60.0%)");
      await user.type("key:caster.rank", "10");
      await user.waitForAnswer("(70.0%)");
      await user.ask("tune");
      await user.type("ask:target", "50%");
      await user.waitForAnswer("DC 24 brings success nearest to 50%");
      await user.press("Share…");
      const link = await user.copied("Copy the link");
      assert.equal(link, await user.link());
      for (const url of [link, address]) {
        const other = await PageDriver.of(browser, url);
        await other.waitForAnswer("DC 24 brings");
        assert.equal(await other.page.$eval(id("key:caster.rank"), (box) => box.value), "10");
        await other.page.close();
      }
      await user.page.reload();
      await user.waitForAnswer("DC 24 brings");
    });

    pageTest("a link, a frame and the address hold only the files that the answer reads", address, async (user) => {
      const files = { "private.toml": `# A secret\n${CIRCLE}`, "base.toml": CIRCLE, "public.toml": "# Not private.toml\nextends = 'base.toml'\ncaster.level = 8" };
      for (const [name, words] of [["private.toml", "(25.0%)"], ["base.toml", "(25.0%)"], ["public.toml", "(30.3%)"]]) {
        writeFileSync(join(scratch, name), files[name]);
        await (await user.page.$("#files")).uploadFile(join(scratch, name));
        await user.until((name) => document.querySelector("#name").placeholder === name, name.replace(".toml", ""));
        await user.waitForAnswer(words);
      }
      await user.press("Share…");
      const [, frame] = /src="([^"]*)"/.exec(await user.copied("Copy the frame"));
      for (const link of [await user.copied("Copy the link"), frame, await user.link()]) {
        const { workspace } = JSON.parse(inflateSync(Buffer.from(link.split("#2.")[1], "base64url")));
        assert.deepEqual(Object.keys(workspace.files).sort(), ["base.toml", "public.toml"]);
      }
      await user.page.reload();
      await user.ready();
      assert.match(await user.text("#file-tabs"), /private\.toml/);
    });

    const root125 = "system('It')\nwon = outcome('Yes.', wins=True)\nlost = outcome('No.')\ndef attempt():\n    return won if d(10) <= floor(125 ** (1/3)) else lost\n";
    pageTest("a power is rounded as on the command line", linkTo({ "it.rules": root125 }), (user) => user.waitForAnswer("(40.0%)"));

    pageTest("Back undoes an edit", circle, async (user) => {
      await user.waitForAnswer("(25.0%)");
      await user.choose("key:ritual.kind", "knock");
      await user.waitForAnswer("98.8% success");
      await user.link();
      await user.page.evaluate(() => history.back());
      await user.waitForAnswer("(25.0%)");
      await user.until((menu) => document.querySelector(menu).value === "magic-circle", id("key:ritual.kind"));
    });

    pageTest("a link, even edited, never overwrites one's own work", address, async (user) => {
      await user.type("key:caster.rank", "12");
      await user.waitForAnswer("(80.0%)");
      await user.link();
      const reader = await PageDriver.of(browser, circle);
      await reader.type("key:caster.level", "8");
      await reader.waitForAnswer("(30.3%)");
      await reader.link();
      await reader.press("Your work");
      assert.equal(await reader.page.$$eval("#kept li", (all) => all.length), 2);
      await reader.click(id("kept:1"));
      await reader.waitForAnswer("(80.0%)");
      await reader.page.close();
    });

    pageTest("form and text stay in step, and comments survive", circle, async (user) => {
      await user.type("key:caster.level", "8");
      await user.type("key:plan.tries", "2");
      await user.waitForAnswer("(51.3%)");
      const saved = (await user.download("Download the files")).toString();
      assert.equal(saved, `${CIRCLE.replace("= 5", "= 8")}\n[plan]\ntries = 2\n`);
      await user.press("Text");
      await user.paste(CIRCLE.replace("= 5", "= 30"));
      await user.waitForAnswer("(12.3%)");
      await user.page.keyboard.type("diffi");
      await user.until(() => document.querySelector(".cm-tooltip-autocomplete")?.textContent.includes("difficulty"));
      await user.press("Form");
      await user.until((box) => document.querySelector(box)?.value === "30", id("key:caster.level"));
    });

    pageTest("a changed rule moves the odds, and a wrong one keeps the last answer as stale", address, async (user) => {
      await user.press("Change the rules");
      await user.until(() => document.querySelector(".cm-content").textContent.includes("True20 arcane"));
      const procedure = augury(program, ["new", "true20", "--rules"]);
      await user.paste(procedure.replace("    return d(20)\n", "    return max(d(20), d(20))\n"));
      await user.waitForAnswer("(84.0%)");
      await user.paste("extends('true20')\ndef ritual_die():\n    return 2d6\n");
      await user.until(() => document.querySelector("#answer[data-state=stale]") && document.querySelector(".cm-lintRange-error"));
      assert.match(await user.text("#problems"), /roll\("2d6"\).*my-true20.rules, line 3/s);
      assert.match(await user.text("#answer"), /84\.0%/);
      assert.equal(await user.text(".cm-lintRange-error"), "2d6");
    });

    pageTest("a value out of range is marked at its field", circle, async (user) => {
      await user.waitForAnswer("(25.0%)");
      await user.type("key:caster.level", "99");
      await user.page.waitForSelector(`${id("key:caster.level")}[aria-invalid]`);
      await user.settled();
      assert.match(await user.text("#result"), /stale.*from 1 to 30/s);
    });

    pageTest("a long run shows its exact figure first, and an edit or Stop cancels it", linkTo({ "long.toml": `trials = 1e12\n${CIRCLE}` }), async (user) => {
      await user.page.waitForSelector("#answer[data-state=preview]");
      await user.type("key:caster.level", "8");
      await user.until(() => document.querySelector("#answer[data-state=preview]")?.textContent.includes("(30.3%)"));
      await user.press("Stop");
      assert.match(await user.text("#state"), /Stopped/);
      assert.match((await user.download("Download CSV")).toString(), /^scenario/);
      await user.press("Run it again");
      await user.page.waitForSelector("#stop");
      await user.ask("trace");
      await user.waitForAnswer("Outcome:");
    });

    pageTest("every question has an answer, and its command gives the same CSV", linkTo({ "it.toml": `${augury(program, ["new", "true20"])}` }), async (user) => {
      await user.click(id("more:caster"));
      await user.type("key:caster.conviction", "1");
      await user.waitForAnswer("Always works");
      await user.type("key:caster.rank", "2");
      await user.waitForAnswer("(72.0%)");
      writeFileSync(join(scratch, "it.toml"), await user.download("Download the files"));
      const questions = [["sweep", "rises from"], ["tune", "nearest to 70%"], ["compare", "more reliable"], ["levers", "lever"], ["best", "--set"], ["advise", "spend Conviction?"], ["diff", "72"], ["roll", "12.2"]];
      for (const [question, words] of questions) {
        await user.ask(question);
        await user.waitForAnswer(words);
        const command = (await user.copied("Copy the command")).replace("augury", `"${program}"`);
        const rounded = (csv) => csv.toString().replace(/\d*\.\d+(e-?\d+)?/g, (figure) => Number(figure).toFixed(7));
        assert.equal(rounded(await user.download("Download CSV")), rounded(execSync(`${command} --format csv -q`, { cwd: scratch })), command);
      }
    });

    pageTest("a campaign is built step by step", circle, async (user) => {
      await user.press("Add a campaign step");
      await user.waitForAnswer("of 2 steps");
      await user.choose("key:step.2.ritual.kind", "knock");
      await user.waitForAnswer("wins 1.24 of 2 steps");
      await user.press("Add a campaign step");
      await user.waitForAnswer("wins 2.23 of 3 steps");
      await user.click(id("remove:step.1"), { count: 2, delay: 60 });
      await user.waitForAnswer("wins 1.98 of 2 steps");
    });

    pageTest("a list is opened with its casters, and all can be saved", address, async (user) => {
      const files = ["spells.csv", "novice.toml", "master.toml"].map((name) => join(root, "docs/examples/list", name));
      await (await user.page.$("#files")).uploadFile(...files);
      await user.waitForAnswer("Of 30 rituals for 2 casters");
      assert.match(await user.copied("Copy this table"), /\nWard the camp\t20\t60 sp\t1 h\t35.0%\t100%/);
      assert.match((await user.download("Save as SVG")).toString(), /^<svg.*Ward the camp/s);
      const png = await user.download("Save as PNG");
      assert.deepEqual([png.toString("latin1", 1, 4), png.readUInt32BE(16)], ["PNG", 1000]);
      assert.match(strFromU8(unzipSync(await user.download("Download the report"))["index.html"]), /Of 30 rituals/);
    });

    pageTest("an embed shows only the author's keys, and keeps nothing", circle, async (user) => {
      await user.waitForAnswer("(25.0%)");
      await user.press("Share…");
      const [, src] = /src="([^"]*)"/.exec(await user.copied("Copy the frame"));
      const reader = await PageDriver.of(browser, src, 360);
      await reader.type("key:caster.level", "8");
      await reader.waitForAnswer("(30.3%)");
      await reader.link();
      const shown = await reader.page.$$eval("input, select, button", (all) => all.filter((control) => control.offsetParent).map((control) => control.id));
      assert.deepEqual([shown, await reader.page.evaluate(() => localStorage.length)], [["key:caster.level"], 0]);
      await reader.page.close();
    });

    for (const [what, link, words] of [
      ["that was cut short", circle.slice(0, -12), /damaged/],
      ["of the wrong shape", encodeLink('{"desk":{"files":[],"main":1}}'), /damaged/],
      ["that unpacks to 50 MB", encodeLink(" ".repeat(5e7)), /over 4 MB/],
      ["from a later release", `${address}#3.abc`, /newer Augury/],
    ]) {
      pageTest(`a link ${what} gets a message`, link, async (user) => {
        assert.match(await user.text("#notice"), words);
        await user.waitForAnswer("Works");
      });
    }

    const injection = "<img src=x onerror=document.title=1>";
    const rules = `system('${injection}')\ncaster.a = key(1, '${injection}')\nwon = outcome('${injection}', wins=True)\ndef attempt():\n    while caster.a > 1:\n        pass\n    return won\n`;
    pageTest("a stranger's text stays text, and their rules cannot hang the page", linkTo({ [`${injection}.toml`]: "system = 'a.rules'\ncaster.a = 1", "a.rules": rules }), async (user) => {
      await user.waitForAnswer(injection);
      await user.type("key:caster.a", "2");
      await user.page.waitForSelector("#answer[data-state=stale]");
      assert.match(await user.text("#problems"), /a.rules, line 5/);
      assert.equal(await user.page.$("img"), null);
    });

    pageTest("a link of format 1 still opens", address + readFileSync(join(root, "web/tests/links/1.txt"), "utf8").trim(), (user) => user.waitForAnswer("DC 15 brings success nearest to 70%"));

    pageTest("a link of format 2 still opens", address + readFileSync(join(root, "web/tests/links/2.txt"), "utf8").trim(), (user) => user.waitForAnswer("DC 15 brings success nearest to 70%"));

    pageTest("work that the first release kept opens, and all work can be exported and imported", address, async (user) => {
      const entry = { id: "augury:1-0.5", name: "Old circle", hash: circle.slice(address.length), time: 1 };
      await user.page.evaluate((entry) => localStorage.setItem(entry.id, JSON.stringify(entry)), entry);
      await user.press("Your work");
      await user.press("Old circle");
      await user.waitForAnswer("(25.0%)");
      await user.type("name", "My circle");
      await user.link();
      await user.press("Your work");
      writeFileSync(join(scratch, "work.json"), await user.download("Export all"));
      await user.page.evaluate(() => localStorage.clear());
      await user.drop(join(scratch, "work.json"));
      await user.until(() => document.querySelector("#notice").textContent.startsWith("Imported 1 of 1"));
      await user.press("Check a ritual");
      await user.waitForAnswer("(60.0%)");
      await user.ask("compare");
      await user.choose("ask:file:0", await user.page.evaluate(() => Object.keys(localStorage)[0]));
      await user.waitForAnswer("60.0% against 25.0%");
      await user.page.waitForSelector(`${id("ask:key:0")} option[value="caster.level"]`);
    });

    pageTest("what a key refuses stays in its box, out of the file, and keeps the answer stale", address, async (user) => {
      await user.choose("open", "tier");
      await user.page.waitForSelector(id("key:caster.skill_die"));
      const before = (await user.download("Download the files")).toString();
      await user.type("key:caster.bonus", "200");
      // The press lands although the box before it is being left.
      await user.click(id("more:plan"), { delay: 150 });
      await user.page.waitForSelector(`${id("more:plan")}[aria-expanded=true]`);
      await user.ask("levers");
      await user.link();
      await user.page.reload();
      await user.page.waitForSelector(`${id("key:caster.bonus")}[aria-invalid]`);
      assert.deepEqual([await user.value("key:caster.bonus"), await user.settled()], ["200", "stale"]);
      assert.match(await user.text("#problems"), /Caster: Bonus: [^`]*$/);
      assert.equal((await user.download("Download the files")).toString(), before);
      await user.press("Go back to the last value");
      await user.waitForAnswer("lever");
    });

    pageTest("a table is filled in as rows, with the catalogue's names offered", address, async (user) => {
      await user.choose("open", "tier");
      await user.click(id("key:ritual.schools:add"));
      await user.type("key:ritual.schools:0:0", "Time");
      await user.type("key:ritual.schools:0:1", "9");
      await user.until(() => /in row 1.*from 1 to 7/s.test(document.querySelector("#problems").textContent));
      await user.type("key:ritual.schools:0:1", "1");
      assert.match((await user.download("Download the files")).toString(), /schools = \{ time = 1 \}/);
      assert.ok(await user.page.$(`${id("offers:ritual.materials:0")} option[value=Alexandrite]`));
      await user.click(id("key:ritual.schools:0:remove"));
      assert.doesNotMatch((await user.download("Download the files")).toString(), /^schools/m);
    });

    pageTest("each kind of ritual has an answer, and shows its own keys", address, async (user) => {
      await user.waitForAnswer("(60.0%)");
      for (const kind of ["identify", "imbue-feat", "symbol", "locate-object"]) {
        await user.choose("key:ritual.kind", kind);
        assert.equal(await user.settled(), "done", kind);
      }
      await user.page.waitForSelector(id("key:ritual.familiarity"));
      assert.equal(await user.page.$(id("key:ritual.complexity")), null);
    });

    pageTest("each question keeps its set-up, a tab makes no entry, and Undo is on the page", address, async (user) => {
      await user.ask("sweep");
      await user.waitForAnswer("rises from");
      await user.link();
      assert.equal(await user.page.evaluate(() => localStorage.length), 0);
      await user.type("ask:values:0", "3..5");
      await user.ask("roll");
      await user.type("ask:dice", "2d6+3");
      await user.waitForAnswer("2d6+3");
      await user.ask("sweep");
      await user.until((box) => document.querySelector(box)?.value === "3..5", id("ask:values:0"));
      await user.ask("run");
      await user.type("key:caster.rank", "10");
      await user.waitForAnswer("(70.0%)");
      await user.press("Undo");
      await user.waitForAnswer("(60.0%)");
      await user.press("Redo");
      await user.waitForAnswer("(70.0%)");
    });

    pageTest("a system of one's own starts from a template, and can be renamed", address, async (user) => {
      await user.press("Write a rule");
      await user.waitForAnswer("(55.0%)");
      assert.match(await user.text("#reference"), /The language/);
      await user.type("file-name", "runes");
      await user.page.keyboard.press("Enter");
      await user.page.waitForSelector(id("file-tabs:runes.rules"));
      await user.click(id("file-tabs:my-ritual.toml"));
      await user.type("key:caster.skill", "6");
      await user.waitForAnswer("(65.0%)");
      await user.click(id("file-tabs:runes.rules"));
      await user.paste("system('It')\nwon = outcome('Yes.', wins=True)\ndef attempt():\n    a = nope\n    return wonn\n");
      await user.until(() => document.querySelectorAll(".cm-lintRange-error").length === 2);
    });

    pageTest("casters who differ, a figure of one's own and a party need no text", circle, async (user) => {
      await user.click(id("key:population:add"));
      await user.choose("key:population:0:0", "caster.level");
      await user.type("key:population:0:1", "5, 8");
      await user.type("key:population:0:2", "3, 1");
      await user.waitForAnswer("(26.3%)");
      await user.click(id("key:population:0:remove"));
      await user.waitForAnswer("(25.0%)");
      await user.press("A figure of your own…");
      await user.type("figure:name:0", "twice");
      await user.type("figure:formula:0", "2 * success");
      await user.waitForAnswer("Twice");
      for (const member of ["Ana", "Old Bo"]) {
        await user.type("member", member);
        await user.page.keyboard.press("Enter");
      }
      await user.choose("key:step.2.caster", "old-bo");
      await user.waitForAnswer("for a party of 2");
      await user.click(id("remove:party.old-bo"));
      await user.until(() => !document.querySelector("#answer[data-state=done]")?.textContent.includes("party of 2"));
      assert.equal(await user.settled(), "done");
    });

    pageTest("a dropped workbook is edited, tuned and converted, and gets patch notes", address, async (user) => {
      await user.drop(join(root, "docs/examples/list/adept.toml"));
      await user.until(() => document.title.startsWith("Adept"));
      await user.drop(join(root, "web/tests/spells.xlsx"));
      await user.waitForAnswer("Of 2 rituals");
      await user.choose("column:2", "ritual.dc");
      await user.type("cell:1:2", "22");
      await user.waitForAnswer("50.0%");
      await user.ask("diff");
      await user.waitForAnswer("Ward");
      await user.ask("convert");
      await user.choose("ask:as:0", "caster:tier");
      await user.page.waitForSelector("#use-result");
      await user.ask("tune");
      await user.waitForAnswer("2 of 2 targets are met");
      await user.press("Work on with the result");
      await user.waitForAnswer("Of 2 rituals");
      await user.until((cell) => document.querySelector(cell)?.value === "18", id("cell:1:2"));
    });

    pageTest("an embed offers only keys that change the answer, and fits its frame", address, async (user) => {
      for (const example of ["true20", "tier", "bash", "immu", "skill-ritual"]) {
        await user.choose("open", example);
        await user.until((example) => document.title.startsWith(`my-${example} `), example);
        await user.press("Share…");
        const [, src, height] = /src="([^"]*)".*height="(\d+)"/.exec(await user.copied("Copy the frame"));
        if (example === "true20") assert.deepEqual(await Promise.all(["caster.rank", "situation.library"].map(async (key) => Boolean(await user.page.$(id(`embed:${key}`))))), [true, false]);
        await user.press("Close");
        const reader = await PageDriver.of(browser, src, 360, Number(height));
        await reader.settled();
        await reader.page.waitForSelector("#form :is(input, select)");
        const overflows = () => ["html", "#scenario", "#result", "#answer"].map((name) => document.querySelector(name)).filter((box) => box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1).map((box) => box.id);
        assert.deepEqual(await reader.page.evaluate(overflows), [], example);
        await reader.page.close();
        await user.page.bringToFront();
      }
    });

    pageTest("through random edits, tabs, Backs and reloads, the answer is that of the form", address, async (user) => {
      let seed = 7;
      const pick = (all) => all[(seed = (seed * 48271) % 2147483647) % all.length];
      const moves = {
        rank: () => user.type("key:caster.rank", pick(["3", "11", "7", "9", "5", "1200"])),
        ability: () => user.type("key:caster.ability", pick(["-2", "4", "", "1", "-"])),
        complexity: () => user.choose("key:ritual.complexity", pick(["simple", "moderate", "complex"])),
        tab: async () => (await user.ask(pick(["levers", "trace", "roll"])), user.ask("run")),
        undo: () => user.click("#undo"),
        back: async () => (await user.link(), await user.page.evaluate(() => navigation.canGoBack && navigation.entries()[navigation.currentEntry.index - 1].sameDocument && history.back()), user.link()),
        reload: async () => (await user.link(), await user.page.reload(), user.ready()),
      };
      const seen = new Set();
      for (let turn = 0; turn < 40; turn++) {
        const move = pick(["rank", "ability", ...Object.keys(moves)]);
        await moves[move]();
        await user.ask("run");
        await user.page.waitForSelector(id("key:caster.rank"));
        await user.link();
        const state = await user.settled();
        const [rank, ability, complexity] = await Promise.all(["caster.rank", "caster.ability", "ritual.complexity"].map((key) => user.value(`key:${key}`)));
        const isSound = /^\d\d?$/.test(rank) && /^(-?\d)?$/.test(ability);
        seen.add(state);
        assert.equal(state, isSound ? "done" : "stale", `turn ${turn}, ${move}: ${rank}, ${ability}`);
        const chance = Math.min(Math.max(21 + Number(rank) + Number(ability) - { simple: 15, moderate: 20, complex: 25 }[complexity], 0), 20) * 5;
        const cells = await user.page.$$eval("#answer td", (all) => all.map((cell) => cell.textContent));
        const shown = cells.includes("success") ? parseFloat(cells[cells.indexOf("success") + 1]) : 0;
        if (isSound) assert.equal(shown, chance, `turn ${turn}, ${move}: ${rank}, ${ability}, ${complexity}`);
      }
      assert.deepEqual([...seen].sort(), ["done", "stale"]);
    });

    pageTest("it fits a phone, and works by keyboard alone", circle, async (user) => {
      await user.waitForAnswer("(25.0%)");
      const tabTo = async (wanted) => {
        for (let presses = 0; (await user.page.evaluate(() => document.activeElement.id)) !== wanted; presses++) {
          assert.ok(presses < 60, `the keyboard never reaches ${wanted}`);
          await user.page.keyboard.press("Tab");
        }
      };
      await tabTo("key:caster.level");
      for (let presses = 0; presses < 3; presses++) await user.page.keyboard.press("ArrowUp");
      await user.waitForAnswer("(30.3%)");
      assert.match(await user.text("#headline"), /30\.3%/);
      await tabTo("groups:Explore");
      await user.page.keyboard.press("Enter");
      await user.waitForAnswer("is highest at");
      await tabTo("ask:values:0");
      assert.ok(await user.page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    }, 360);
  });
}
