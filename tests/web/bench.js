// Times the page: its dense rate beside the desktop program's, and how long each heavy job holds up the page's thread.
// An argument keeps the rows that have it in their name.

import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launch, native } from "./support.js";

const { visit, close } = await launch();
const folder = mkdtempSync(join(tmpdir(), "teralife-"));
const isWanted = (name) => name.includes(process.argv[2] ?? "");
/** The driver that the page gets, where Debian has it. */
const SWIFTSHADER = "/usr/lib/chromium/vk_swiftshader_icd.json";
const IDLE = /Paused/;

async function goTo(tab, generation) {
  await tab.click(415, 16);
  await tab.page.keyboard.type(String(generation));
  await tab.page.keyboard.press("Enter");
  const began = performance.now();
  await tab.until(new RegExp(`Generation ${generation.toLocaleString("en")}\\. Population [\\d,]+\\. .*Paused`));
  return (performance.now() - began) / 1000;
}

// The first run compiles the kernel, and is not timed.
for (const [side, warm, timed] of [[4096, 24, 4800], [16384, 24, 480]].filter(() => isWanted("dense"))) {
  const options = [`--size=${side}`, "--seed=1", "--tuning=sleep=0"];
  const inPage = await visit(`?${options.map((option) => option.slice(2)).join("&")}&paused&goto=${warm}`, async (tab) => {
    await tab.until(new RegExp(`Generation ${warm}\\..*Paused`));
    return goTo(tab, warm + timed);
  });
  const rate = (seconds) => `${((side * side * timed) / seconds / 1e9).toFixed(1)} G cells/s`;
  console.log(`dense ${side}: page ${rate(inPage)}`);
  for (const driver of [{}, ...(existsSync(SWIFTSHADER) ? [{ VK_ICD_FILENAMES: SWIFTSHADER }] : [])]) {
    const words = ["run", ...options, `--gens=${timed}`, "--json"];
    const { seconds, adapter } = JSON.parse(execFileSync(process.env.TERALIFE, words, { env: { ...process.env, ...driver } }));
    console.log(`  desktop ${rate(seconds)} on ${adapter}; the page has ${(seconds / inPage).toFixed(2)} of that`);
  }
}

const open = (name, ...options) => async (tab) => {
  native("run", "--gens=0", "--seed=1", "-o", join(folder, name), ...options);
  const [chooser] = await Promise.all([tab.page.waitForEvent("filechooser"), tab.press("Control+o")]);
  await chooser.setFiles(join(folder, name));
  await tab.until(/Population [\d,]{7}.*Paused/);
};
const keys = (...keys) => async (tab) => {
  for (const key of keys) {
    await tab.press(key);
    await tab.page.waitForTimeout(600);
    await tab.until(IDLE);
  }
};
const run = (seconds) => (tab) => tab.press("Enter").then(() => tab.page.waitForTimeout(1000 * seconds));

for (const [name, address, job] of [
  ["run 16384", "size=16384&speed=max", run(8)],
  ["new soup 16384", "size=16384", keys("n", "Control+z")],
  ["run HashLife", "size=2048&edges=unbounded&engine=hashlife&speed=max&memory=256", run(30)],
  ["run the reference", "size=2048&engine=cpu&speed=max", run(5)],
  ["run auto", "size=2048&edges=unbounded&speed=max", run(15)],
  ["run a rule table", "size=512&edges=unbounded&rule=LifeSuper&speed=max", run(8)],
  ["open RLE", "pattern=glider", open("soup.rle", "--size=8192")],
  ["open macrocell", "pattern=glider", open("soup.mc", "--size=4096", "--edges=unbounded")],
  ["save RLE", "size=8192", (tab) => tab.save("a.rle")],
  ["save macrocell", "size=4096", (tab) => tab.save("a.mc")],
  ["copy, turn and paste", "size=4096", keys("a", "Control+c", ".", "v", "Enter", "Control+z")],
  ["objects", "size=512", keys("F7")],
  ["identify", "size=64&edges=unbounded", keys("F6")],
  ["record", "size=512", async (tab) => {
    await tab.press("Shift+F12", "Enter");
    await run(5)(tab);
    await tab.download(() => tab.press("Shift+F12"));
  }],
].filter(([name]) => isWanted(name))) {
  await visit(`?${address}&paused${address.includes("size") ? "&seed=1" : ""}`, async (tab) => {
    await tab.until(IDLE);
    await tab.frames();
    await tab.page.evaluate(() => {
      window.longest = 0;
      const note = (list) => (longest = Math.max(longest, ...list.getEntries().map(({ duration }) => duration)));
      new PerformanceObserver(note).observe({ type: "longtask" });
    });
    const began = performance.now();
    await job(tab);
    const [seconds, longest] = [(performance.now() - began) / 1000, await tab.page.evaluate(() => longest)];
    console.log(`${name}: ${seconds.toFixed(1)} s, longest task ${longest || "under 50"} ms`);
  });
}
await close();
rmSync(folder, { recursive: true });
