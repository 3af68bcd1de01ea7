// These helpers open the built workbench from disk in each browser, for the tests and the benchmark.
import { execFileSync } from "node:child_process";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const target = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");
export const file = join(target, "web/augury.html");
export const address = pathToFileURL(file).href;

const findProgram = (...names) => execFileSync("sh", ["-c", names.map((name) => `command -v ${name}`).join(" || ")]).toString().trim();

export const BROWSERS = {
  Chromium: () => puppeteer.launch({
    executablePath: process.env.CHROMIUM ?? findProgram("chromium"),
    args: ["--disable-component-update", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])],
  }),
  Firefox: () => puppeteer.launch({ browser: "firefox", executablePath: process.env.FIREFOX ?? findProgram("firefox-esr", "firefox") }),
};

export function augury(program, words, cwd = root) {
  return execFileSync(program, words, { cwd, maxBuffer: 2 ** 28, stdio: ["ignore", "pipe", "ignore"] }).toString();
}

export const id = (name) => `[id="${name}"]`;

/** A driver acts on one browser page as a user would. */
export class PageDriver {
  pageErrors = [];

  static async of(browser, url = address, width = 1280, height = 860) {
    const driver = Object.assign(new PageDriver(), { page: await browser.newPage() });
    driver.page.on("pageerror", (error) => driver.pageErrors.push(error.message));
    driver.page.setDefaultTimeout(Number(process.env.AUGURY_PATIENCE_MS ?? 60_000));
    await driver.page.setViewport({ width, height });
    await driver.go(url);
    return driver;
  }

  async go(url) {
    await this.page.goto(url);
    await this.ready();
  }

  ready() {
    return this.until(() => document.querySelector("#open optgroup") && document.querySelector("#answer[data-state]"));
  }

  until(predicate, ...details) {
    return this.page.waitForFunction(predicate, { polling: 10, timeout: Number(process.env.AUGURY_PATIENCE_MS ?? 60_000) }, ...details);
  }

  text(selector) {
    return this.page.$eval(selector, (element) => element.textContent);
  }

  /** Waits for a finished answer that has these words. */
  async waitForAnswer(words) {
    const has = (words) => document.querySelector("#answer[data-state=done]")?.textContent.includes(words);
    await this.until(has, words).catch(async () => Promise.reject(new Error(`no "${words}" in: ${await this.text("#result")}`)));
  }

  /** Presses and releases the mouse on an element. */
  async click(selector, options = {}) {
    const element = await this.page.waitForSelector(selector, { visible: true });
    await element.evaluate((element) => element.scrollIntoView({ block: "center" }));
    await element.click(options);
    await this.drawn();
  }

  /** The page is drawn a moment after a button is released. */
  drawn() {
    return this.page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 10)));
  }

  async press(text) {
    const shown = (text) => [...document.querySelectorAll("button")].find((button) => button.textContent === text && !button.disabled && button.offsetParent && (!document.querySelector("dialog[open]") || button.closest("dialog[open]")));
    await this.until(shown, text);
    // A press is made at a place, so the page must not be about to change there.
    await this.until(() => !document.querySelector("#answer[data-state=working]"));
    await (await this.until(shown, text)).click();
    await this.drawn();
  }

  /** Goes to a question by its group's tab and its own. */
  async ask(question) {
    const groups = { Odds: "run trace", Explore: "sweep levers compare", Balance: "tune convert diff", Choices: "best advise", Dice: "roll" };
    await this.click(id(`groups:${Object.keys(groups).find((group) => groups[group].split(" ").includes(question))}`));
    await this.click(id(`questions:${question}`));
  }

  value(name) {
    return this.page.$eval(id(name), (box) => box.value);
  }

  async drop(...paths) {
    await (await this.page.$("#files")).uploadFile(...paths);
  }

  async choose(name, value) {
    await this.page.waitForSelector(`${id(name)} option[value="${value}"]`);
    await this.page.select(id(name), value);
  }

  async type(name, text) {
    await this.page.waitForSelector(id(name));
    await this.page.$eval(id(name), (box) => (box.focus(), box.select()));
    await (text === "" ? this.page.keyboard.press("Backspace") : this.page.keyboard.type(text));
  }

  /** Replaces the editor's text, as a paste would. */
  async paste(text) {
    await (await this.page.waitForSelector(".cm-content", { visible: true })).focus();
    await this.page.keyboard.down("Control");
    await this.page.keyboard.press("a");
    await this.page.keyboard.up("Control");
    await this.page.$eval(".cm-content", (editor, text) => {
      const paste = Object.assign(new Event("paste", { bubbles: true, cancelable: true }), { clipboardData: { getData: () => text } });
      editor.dispatchEvent(paste);
    }, text);
  }

  /** Presses a button, and returns the bytes that it would have downloaded. */
  async download(button) {
    await this.page.evaluate(() => {
      window.saved = null;
      URL.createObjectURL = (blob) => ((window.saved = blob), "");
      HTMLAnchorElement.prototype.click = () => {};
    });
    await this.press(button);
    await this.until(() => window.saved);
    const read = () => new Promise((resolve) => {
      const reader = Object.assign(new FileReader(), { onload: () => resolve(reader.result) });
      reader.readAsDataURL(window.saved);
    });
    return Buffer.from((await this.page.evaluate(read)).split("base64,")[1], "base64");
  }

  /** Presses a button, and returns the text that it would have copied. */
  async copied(button) {
    await this.page.evaluate(() => {
      window.copied = null;
      navigator.clipboard.write = async ([item]) => (window.copied = await (await item.getType("text/plain")).text());
    });
    await this.press(button);
    await this.until(() => window.copied);
    return this.page.evaluate(() => window.copied);
  }

  /** Waits until the answer is no longer being worked out, and returns its state. */
  async settled() {
    return (await this.until(() => ["done", "stale"].find((state) => document.querySelector(`#answer[data-state=${state}]`)))).jsonValue();
  }

  /** Returns the address after a pause, because the page updates it asynchronously. */
  async link() {
    await this.until(() => !document.querySelector("#answer[data-state=working]"));
    await new Promise((resolve) => setTimeout(resolve, 300));
    return this.page.evaluate(() => location.href);
  }
}
