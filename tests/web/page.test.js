// The page, as its users have it. The cells that it is held to are those of the native CPU reference.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { EMPTY, PHONE, SITE, exposeDevice, launch, native } from "./support.js";

const { visit, close } = await launch();
const folder = mkdtempSync(join(tmpdir(), "teralife-"));
after(() => close().finally(() => rmSync(folder, { recursive: true })));

const GLIDER = "#N Glider\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n";
const FADE = "@RULE Fade\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:permute\n1,0,0,0,0,2\n0,2,0,0,0,1\n";

/** A file's position, generation, rule and cells. */
const board = (rle) => rle.toString().replace(/^#[NC] .*\n/gm, "");

function reference(...options) {
  native("run", "--engine", "cpu", "-o", join(folder, "reference.rle"), ...options);
  return board(readFileSync(join(folder, "reference.rle")));
}

const option = (link, name) => new URL(link).searchParams.get(name);

test("the files take at most 3 MiB gzipped", () => {
  const bytes = readdirSync(SITE).reduce((sum, name) => sum + gzipSync(readFileSync(join(SITE, name))).length, 0);
  assert.ok(bytes <= 3 * 2 ** 20, `${bytes} bytes`);
});

for (const [engine, generations, options] of [
  ["GPU", 203, "size=700x300"],
  ["GPU", 61, "size=9000x130&edges=klein&rule=HighLife"],
  ["GPU", 61, "size=200x9000&edges=dead&rule=B2-a/S12"],
  ["GPU", 61, "size=150&edges=sphere&rule=345/2/4"],
  ["GPU", 33, "size=130&rule=B013/S2"],
  ["GPU", 33, "size=130&rule=LifeHistory"],
  ["GPU", 20, "size=130&rule=LifeSuper"],
  ["GPU", 20, "size=300&rule=Bugs"],
  ["GPU", 3, "size=200&edges=dead&rule=R20,C3,S300-900,B500-700,NC"],
  ["GPU", 61, "size=301x200&edges=klein&tuning=kernel=tile"],
  ["GPU", 61, "size=300&edges=dead&rule=B013/S2&tuning=kernel=tile"],
  ["GPU", 1500, "size=64&edges=unbounded&symmetry=D4"],
  ["HashLife", 1500, "size=300&edges=unbounded"],
  ["HashLife", 100, "size=64&edges=unbounded&rule=WireWorld"],
]) {
  test(`${engine} equals the reference on ${options}`, () =>
    visit(`?${options}&seed=7&engine=${engine}&paused&goto=${generations}`, async (tab) => {
      await tab.until(new RegExp(`Generation ${generations.toLocaleString("en")}\\..*Engine ${engine}.*Paused`));
      const flags = options.split("&").map((option) => `--${option}`);
      assert.ok(await tab.figure("Population"));
      assert.equal(board((await tab.save("board")).bytes), reference(...flags, "--seed=7", `--gens=${generations}`));
    }));
}

test("a board of 16384 by 16384 has the reference's population", () =>
  visit("?size=16384&seed=7&paused&goto=2", async (tab) => {
    await tab.until(/Generation 2\. Population [\d,]+\. .*Paused/);
    const { population } = JSON.parse(native("run", "--engine=cpu", "--size=16384", "--seed=7", "--gens=2", "--json"));
    assert.equal(await tab.figure("Population"), population);
  }));

test("HashLife runs to 10^12, and collects in a small memory", async () => {
  await visit("?pattern=gosper-glider-gun&paused&goto=1e12", (tab) => tab.until(/Population 166,666,666,713\./));
  await visit("?pattern=acorn&paused&goto=5206&engine=hashlife&memory=1", (tab) => tab.until(/5,206\. Population 633\./));
});

test("a file is opened, edited, run and downloaded, and only unsaved edits make leaving ask", () =>
  visit(EMPTY, async (tab) => {
    const asks = () => tab.page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
    await tab.until(/Population 0/);
    await tab.choose({ "glider.rle": GLIDER });
    await tab.until(/Population 5\./);
    assert.equal(await asks(), false);
    await tab.click(60, 200);
    await tab.until(/Population 6\./);
    await tab.press("Control+z");
    await tab.until(/Population 5\./);
    await tab.press("Control+y");
    await tab.until(/Population 6\./);
    assert.equal(await asks(), true);
    writeFileSync(join(folder, "edited.rle"), (await tab.save("edited")).bytes);
    await tab.until(/Saved edited.rle/);
    assert.equal(await asks(), false);
    await tab.press("Enter");
    await tab.until(/Generation \d\d.*Running/);
    await tab.press("Enter");
    await tab.until(/Paused/);
    const { name, bytes } = await tab.save("later.rle");
    assert.equal(name, "later.rle");
    assert.equal(board(bytes), reference(join(folder, "edited.rle"), `--gens=${await tab.figure("Generation")}`));
  }));

test("files open by drop and paste, with their rules, and as folders", () =>
  visit(EMPTY, async (tab) => {
    await tab.until(/Population 0/);
    await tab.transfer("drop", "a.rle", GLIDER);
    await tab.until(/Population 5\./);
    await tab.transfer("paste", "b.cells", "OOO\r\n");
    await tab.until(/Population 3\./);
    await tab.page.evaluate(() => navigator.clipboard.writeText("x = 2, y = 2\n2o$2o!"));
    await tab.press("Control+v");
    await tab.until(/Paste 2x2/);
    await tab.click(60, 200);
    await tab.until(/Population 7\./);
    await tab.choose({ "one.rle": "x = 1, y = 1, rule = Fade\nA!" });
    await tab.until(/Fade.rule is not in.*open it first/);
    await tab.choose({ "one.rle": "x = 1, y = 1, rule = Fade\nA!", "Fade.rule": FADE });
    await tab.until(/Population 1\..*Rule Fade/);
    await tab.choose({ "1.rle": GLIDER, "2.rle.gz": gzipSync("4o!") });
    await tab.until(/Population 5\./);
    await tab.press("PageDown");
    await tab.until(/Population 4\./);

    mkdirSync(join(folder, "many/deeper"), { recursive: true });
    writeFileSync(join(folder, "many/deeper/nine.rle"), "9o!");
    const [chooser] = await Promise.all([tab.page.waitForEvent("filechooser"), tab.click(1070, 88)]);
    await chooser.setFiles(join(folder, "many"));
    await tab.until(/Population 9\./);
  }));

test("screenshots and recordings download", () =>
  visit("?pattern=pulsar&paused", async (tab) => {
    await tab.until(/Population 48/);
    const picture = await tab.download(() => tab.press("F12"));
    await tab.press("Shift+F12", "Enter", "Enter");
    await tab.until(/Recorded (\d\d|[3-9])/);
    const film = await tab.download(() => tab.press("Shift+F12"));
    assert.deepEqual([picture.name, film.name], ["teralife-001.png", "life.gif"]);
    const probe = ["-v", "error", "-count_frames", "-show_entries", "stream=width,nb_read_frames", "-of", "csv=p=0", "-"];
    const [still, moving] = [picture, film].map(({ bytes }) => String(execFileSync("ffprobe", probe, { input: bytes })).split(","));
    assert.ok(still[0] > 600 && still[0] === moving[0] && moving[1] >= 3, `${still} and ${moving}`);
  }));

test("objects are counted", () =>
  visit("?pattern=r-pentomino&paused", async (tab) => {
    await tab.until(/Population 5/);
    await tab.press("F7");
    await tab.until(/Generation 1,103\..*Paused/);
  }));

test("a shared link comes back the same", async () => {
  const state = async (tab) => [await tab.share(), board((await tab.save("board")).bytes)];
  for (const isEdited of [false, true]) {
    const first = await visit("?size=100&seed=7&rule=HighLife&paused&goto=20&zoom=8&theme=paper", async (tab) => {
      await tab.until(/Generation 20\..*Paused/);
      await tab.press("m");
      if (isEdited) await tab.click(300, 300);
      return state(tab);
    });
    assert.equal(first[0].includes("#rle="), isEdited);
    assert.deepEqual(["zoom", "center", "theme"].map((name) => option(first[0], name)), ["8", "0,0", "paper"]);
    assert.deepEqual(await visit(first[0], (tab) => tab.until(/Generation 20\..*Paused/).then(() => state(tab))), first);
  }
});

test("text from a link or a file stays text, and too much is refused", async () => {
  const markup = "<img src=x onerror=alert(1)>";
  await visit(`?pattern=${encodeURIComponent(markup)}`, async (tab) => {
    await tab.until(/cannot be opened.*<img/);
    await tab.transfer("drop", `${markup}.rle`, markup);
    await tab.until(/is not RLE/);
    assert.equal(await tab.page.locator("img").count(), 0);
  });
  await visit(`#rle=${"A".repeat(70_000)}`, (tab) => tab.until(/Population 0.*too long/));
  await visit("?size=1000000", (tab) => tab.until(/Population 0.*cannot be opened.*fit/));
});

test("a pasted link is followed", () =>
  visit("?pattern=pulsar&paused", async (tab) => {
    await tab.until(/Population 48/);
    await tab.share();
    await tab.transfer("drop", "a.rle", GLIDER);
    await tab.until(/Population 5\./);
    await tab.page.keyboard.press("Control+v");
    await tab.page.waitForURL(/#rle=/);
    await tab.until(/Population 48/);
  }));

test("a field keeps the keyboard while the board runs", () =>
  visit("?size=2048&speed=max", async (tab) => {
    await tab.until(/Generation [1-9]/);
    await tab.click(415, 16);
    await tab.page.waitForFunction(() => document.activeElement.tagName === "INPUT");
    await tab.page.evaluate(() => addEventListener("focusout", () => (window.wasLost = true)));
    for (let count = 0; count < 8; count++) await tab.frames();
    assert.equal(await tab.page.evaluate(() => window.wasLost), undefined);
  }));

test("settings are remembered", () =>
  visit(EMPTY, async (tab) => {
    await tab.until(/Population 0/);
    const first = option(await tab.share(), "theme");
    await tab.press("c");
    const next = option(await tab.share(), "theme");
    await tab.page.reload();
    await tab.until(/Population 0/);
    assert.notEqual(next, first);
    assert.equal(option(await tab.share(), "theme"), next);
  }));

test("it follows the tab's size, and rests while that is hidden", () =>
  visit("?size=64&seed=7&speed=max", async (tab) => {
    const hide = (hidden) => tab.page.evaluate((hidden) => {
      Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, hidden);
    await tab.until(/Generation [1-9]/);
    await tab.page.setViewportSize({ width: 500, height: 400 });
    await tab.page.waitForFunction(() => board.width === 750 && board.height === 600);
    await hide(true);
    // What was under way ends first.
    await tab.page.waitForFunction(() => {
      const text = document.getElementById("status").textContent;
      window.alike = text === window.last ? window.alike + 1 : 0;
      window.last = text;
      return window.alike === 10;
    }, null, { polling: 200 });
    const rested = await tab.figure("Generation");
    await hide(false);
    await tab.until(new RegExp(`Generation (?!${rested.toLocaleString("en")}\\.)`));
  }, { deviceScaleFactor: 1.5 }));

test("it follows the pixel ratio while paused", () =>
  visit(EMPTY, async (tab) => {
    await tab.until(/Paused/);
    const session = await tab.page.context().newCDPSession(tab.page);
    await session.send("Emulation.setDeviceMetricsOverride", { width: 1280, height: 640, deviceScaleFactor: 2, mobile: false });
    await tab.page.waitForFunction(() => board.width === 2560);
  }));

test("fingers drag, pinch and draw, and the panel folds away", () =>
  visit(EMPTY.replace("64", "500"), async (tab) => {
    const view = () => tab.share().then((link) => [option(link, "center"), Math.round(option(link, "zoom"))]);
    await tab.until(/Population 0/);
    await tab.touch([[200, 400]], [[100, 350]]);
    assert.deepEqual(await view(), ["10,5", 20]);
    const [draw, panel] = [[145, 20], [340, 20]];
    await tab.touch([draw]);
    await tab.touch([[150, 400], [250, 400]], [[100, 400], [300, 400]]);
    assert.equal((await view())[1], 40);
    assert.equal(await tab.figure("Population"), 0);
    await tab.touch([[200, 300]]);
    await tab.until(/Population 1\./);
    await tab.touch([[100, 400]], [[180, 400]]);
    await tab.until(/Population 6\./);
    await tab.touch([panel]);
    await tab.touch([[370, 500]]);
    assert.equal(await tab.figure("Population"), 6);
    await tab.touch([panel]);
    await tab.touch([[370, 500]]);
    await tab.until(/Population 7\./);
  }, PHONE));

test("without WebGPU, or without an adapter, it says what to do", async () => {
  for (const before of [() => delete Navigator.prototype.gpu, () => (GPU.prototype.requestAdapter = async () => null)]) {
    await visit("", async (tab) => {
      await tab.until(/WebGPU.*does not offer it.*Use a current/);
      assert.ok(await tab.page.isVisible("#remedy"));
    }, { before });
  }
});

test("a lost device is explained, and unsaved edits are downloaded", () =>
  visit(EMPTY, async (tab) => {
    await tab.until(/Population 0/);
    await tab.click(300, 300);
    await tab.until(/Population 1\./);
    const { bytes } = await tab.download(() => tab.page.evaluate(() => device.destroy()));
    assert.match(bytes.toString(), /\no!/);
    await tab.until(/was lost.*downloaded as teralife-rescued.*Reload/);
    await tab.page.click("#reload");
    await tab.until(/Population 0/);
  }, { before: exposeDevice }));

test("it runs in a browser that cannot suspend WebAssembly", () =>
  visit("?pattern=r-pentomino&paused&goto=1103&engine=gpu", (tab) => tab.until(/Generation 1,103\. Population 116/), {
    before: () => delete WebAssembly.Suspending && delete WebAssembly.promising,
  }));
