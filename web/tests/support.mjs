// The built workbench, opened from disk in each browser.
import { execFileSync } from "node:child_process";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const target = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");
export const file = join(target, "web/augury.html");
export const address = pathToFileURL(file).href;

const found = (...names) => execFileSync("sh", ["-c", names.map((name) => `command -v ${name}`).join(" || ")]).toString().trim();

export const BROWSERS = {
  Chromium: () => puppeteer.launch({
    executablePath: process.env.CHROMIUM ?? found("chromium"),
    args: ["--disable-component-update", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])],
  }),
  Firefox: () => puppeteer.launch({ browser: "firefox", executablePath: process.env.FIREFOX ?? found("firefox-esr", "firefox") }),
};

export function augury(program, words, cwd = root) {
  return execFileSync(program, words, { cwd, maxBuffer: 2 ** 28, stdio: ["ignore", "pipe", "ignore"] }).toString();
}

export const id = (name) => `[id="${name}"]`;

/** A page, with what a user does there. */
export class Visitor {
  faults = [];

  static async of(browser, url = address, width = 1280) {
    const visitor = Object.assign(new Visitor(), { page: await browser.newPage() });
    visitor.page.on("pageerror", (error) => visitor.faults.push(error.message));
    await visitor.page.setViewport({ width, height: 860 });
    await visitor.go(url);
    return visitor;
  }

  async go(url) {
    await this.page.goto(url);
    await this.ready();
  }

  ready() {
    return this.until(() => document.querySelector("#open option") && document.querySelector("#answer[data-state]"));
  }

  until(holds, ...details) {
    return this.page.waitForFunction(holds, { polling: 10, timeout: 60_000 }, ...details);
  }

  text(selector) {
    return this.page.$eval(selector, (element) => element.textContent);
  }

  /** Waits for a finished answer that has these words. */
  async reads(words) {
    const has = (words) => document.querySelector("#answer[data-state=done]")?.textContent.includes(words);
    await this.until(has, words).catch(async () => Promise.reject(new Error(`no "${words}" in: ${await this.text("#result")}`)));
  }

  async press(text) {
    const pressed = (text) => {
      const button = [...document.querySelectorAll("button")].find((button) => button.textContent === text && !button.disabled);
      button?.click();
      return Boolean(button);
    };
    await this.until(pressed, text);
  }

  async choose(name, value) {
    await this.page.waitForSelector(`${id(name)} option[value="${value}"]`);
    await this.page.select(id(name), value);
  }

  async type(name, text) {
    await this.page.waitForSelector(id(name));
    await this.page.$eval(id(name), (box) => (box.focus(), box.select()));
    await this.page.keyboard.type(text);
  }

  /** Replaces the editor's text, as a paste would. */
  async paste(text) {
    await this.page.focus(".cm-content");
    await this.page.keyboard.down("Control");
    await this.page.keyboard.press("a");
    await this.page.keyboard.up("Control");
    await this.page.$eval(".cm-content", (editor, text) => {
      const paste = Object.assign(new Event("paste", { bubbles: true, cancelable: true }), { clipboardData: { getData: () => text } });
      editor.dispatchEvent(paste);
    }, text);
  }

  /** The bytes that a button saves. */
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

  /** The text that a button copies. */
  async copied(button) {
    await this.page.evaluate(() => {
      window.copied = null;
      navigator.clipboard.write = async ([item]) => (window.copied = await (await item.getType("text/plain")).text());
    });
    await this.press(button);
    await this.until(() => window.copied);
    return this.page.evaluate(() => window.copied);
  }

  /** The address, once it has caught up. */
  async link() {
    await new Promise((resolve) => setTimeout(resolve, 200));
    return this.page.evaluate(() => location.href);
  }
}
