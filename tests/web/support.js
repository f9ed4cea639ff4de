// Serves the built page from a folder of a plain server, and drives it in headless Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const SITE = fileURLToPath(new URL("../../target/web", import.meta.url));
export const EMPTY = "?size=64&density=0&paused&zoom=20&center=0,0";
export const PHONE = { viewport: { width: 390, height: 780 }, deviceScaleFactor: 2, hasTouch: true, isMobile: true };

/** WebGPU on the processor. The first flag alone loses the device. */
const SOFTWARE = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
  "--use-webgpu-adapter=swiftshader",
];
const PATIENCE = Number(process.env.PATIENCE_MS ?? 120_000);

/** Runs the desktop program, and gives what it prints. */
export const native = (...words) => execFileSync(process.env.TERALIFE, words, { encoding: "utf8" });

/** A `before` script that puts the page's GPU device in `window.device`. */
export function exposeDevice() {
  const request = GPUAdapter.prototype.requestDevice;
  GPUAdapter.prototype.requestDevice = async function (...options) {
    return (window.device = await request.apply(this, options));
  };
}

export async function launch() {
  const server = createServer(async (request, response) => {
    const name = basename(new URL(request.url, "http://host").pathname.replace(/^\/any\/folder\/$/, "index.html"));
    const type = { ".html": "text/html", ".js": "text/javascript" }[extname(name)] ?? "application/octet-stream";
    const bytes = await readFile(join(SITE, name)).catch(() => null);
    response.writeHead(bytes ? 200 : 404, { "Content-Type": type }).end(bytes);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const home = `http://127.0.0.1:${server.address().port}/any/folder/`;
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  // With a display that it cannot reach, even a headless Chromium has no GPU.
  const { DISPLAY, ...env } = process.env;
  const browser = await chromium.launch({ executablePath, env, args: SOFTWARE });

  /** Opens `address` in a new profile, runs `work`, and fails if the page throws or asks any other server. */
  async function visit(address, work, { before, mayThrow, ...options } = {}) {
    const permissions = ["clipboard-read", "clipboard-write"];
    const context = await browser.newContext({ viewport: { width: 1280, height: 640 }, permissions, ...options });
    context.setDefaultTimeout(PATIENCE);
    const [page, faults] = [await context.newPage(), []];
    // Playwright starts to intercept file choosers asynchronously, so a listener that is added just before one can miss it.
    page.on("filechooser", () => {});
    page.on("pageerror", (error) => mayThrow || faults.push(error.stack));
    page.on("console", (line) => line.type() === "error" && (mayThrow || faults.push(line.text())));
    page.on("request", (request) => request.url().replace("blob:", "").startsWith(new URL(home).origin) || faults.push(request.url()));
    try {
      if (before) await page.addInitScript(before);
      await page.goto(new URL(address, home).href);
      return await work(new Tab(page));
    } finally {
      await context.close();
      assert.deepEqual(faults, []);
    }
  }
  return { visit, close: () => browser.close().finally(() => server.close()) };
}

class Tab {
  constructor(page) {
    this.page = page;
  }

  status = () => this.page.textContent("#status");

  /** Waits for the status to match, and gives it. */
  async until(pattern) {
    const matches = (source) => new RegExp(source).test(document.getElementById("status").textContent);
    await this.page.waitForFunction(matches, pattern.source, { polling: 20 }).catch(async () => {
      assert.fail(`the status is '${await this.status()}', and never matched ${pattern}`);
    });
    return this.status();
  }

  /** A figure of the status, such as Generation. */
  figure = async (name) => Number((await this.status()).match(new RegExp(`${name} ([\\d,]+)`))[1].replaceAll(",", ""));

  /** Waits until the interface has seen all input so far. */
  frames = () => this.page.evaluate(async () => {
    for (let count = 0; count < 4; count++) await new Promise(requestAnimationFrame);
  });

  async press(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
      await this.frames();
    }
  }

  async click(x, y) {
    await this.page.mouse.move(x, y);
    await this.frames();
    await this.page.mouse.click(x, y);
    await this.frames();
  }

  /** Gives the name and the bytes of the file that `cause` has downloaded. */
  async download(cause) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), cause()]);
    return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
  }

  save = (name) => this.download(async () => {
    await this.press("Control+s");
    await this.page.keyboard.type(name);
    await this.press("Enter");
  });

  /** `files` has each one's contents under its name. */
  async choose(files) {
    const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), this.press("Control+o")]);
    await chooser.setFiles(Object.entries(files).map(([name, contents]) => ({ name, mimeType: "", buffer: Buffer.from(contents) })));
  }

  /** Sends a drop or a paste of one file. */
  transfer = (type, name, text) => this.page.evaluate(([type, name, text]) => {
    const data = new DataTransfer();
    data.items.add(new File([text], name));
    const event = type === "drop" ? new DragEvent(type, { dataTransfer: data }) : new ClipboardEvent(type, { clipboardData: data });
    document.getElementById("board").dispatchEvent(event);
  }, [type, name, text]);

  async share() {
    await this.page.evaluate(() => navigator.clipboard.writeText(""));
    await this.press("Shift+L");
    for (let tries = 0; tries < PATIENCE / 20; tries++) {
      const link = await this.page.evaluate(() => navigator.clipboard.readText());
      if (link) return link;
      await this.page.waitForTimeout(20);
    }
    assert.fail(`no link was copied: ${await this.status()}`);
  }

  /** Moves fingers from some places to others. */
  async touch(from, to = from) {
    const session = await this.page.context().newCDPSession(this.page);
    const at = (share) => from.map(([x, y], id) => ({ id, x: x + (to[id][0] - x) * share, y: y + (to[id][1] - y) * share }));
    const moves = to === from ? [] : [0.2, 0.4, 0.6, 0.8, 1].map((share) => ["touchMove", at(share)]);
    const landings = from.map((_, id) => ["touchStart", at(0).slice(0, id + 1)]);
    for (const [type, touchPoints] of [...landings, ...moves, ["touchEnd", []]]) {
      await session.send("Input.dispatchTouchEvent", { type, touchPoints });
      // egui takes a press of over 0.8 s for a long touch, and a slow machine's frames take that long.
      if (to !== from || type === "touchEnd") await this.frames();
    }
  }
}
