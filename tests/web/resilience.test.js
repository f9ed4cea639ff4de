// The page keeps drawing, keeps edits and tells the truth when a browser is slow, refuses or fails.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { EMPTY, PHONE, exposeDevice, launch } from "./support.js";

const { visit, close } = await launch();
after(close);

const BOARD_AREA = { x: 0, y: 120, width: 900, height: 440 };

/** Returns the canvas once it has not changed for three seconds. */
async function waitForStillCanvas(page) {
  for (let previous, equalCount = 0; ; ) {
    await page.waitForTimeout(1000);
    const current = await page.screenshot({ clip: BOARD_AREA });
    equalCount = previous?.equals(current) ? equalCount + 1 : 0;
    if (equalCount === 3) return current;
    previous = current;
  }
}

test("a glide finishes after one input and then none", () =>
  visit("?pattern=pulsar&paused&zoom=1&center=6,6", async (tab) => {
    await tab.until(/Population 48.*Paused/);
    const start = await waitForStillCanvas(tab.page);
    await tab.page.keyboard.press("f");
    const unprompted = await waitForStillCanvas(tab.page);
    await tab.press("Shift", "Shift");
    assert.ok(!unprompted.equals(start) && unprompted.equals(await waitForStillCanvas(tab.page)));
  }));

test("unsaved edits are offered after a reload, but not in a second tab", () =>
  visit(EMPTY, async (tab) => {
    const countCopies = () => tab.page.evaluate(async () => (await (await caches.open((await caches.keys())[0])).keys()).length);
    await tab.until(/Population 0/);
    await tab.click(300, 300);
    while ((await countCopies()) === 0) await tab.frames();

    const secondPage = await tab.page.context().newPage();
    await secondPage.goto(tab.page.url());
    assert.doesNotMatch(await new tab.constructor(secondPage).until(/Population 0/), /Unsaved edits/);
    await secondPage.close();

    tab.page.on("dialog", (dialog) => dialog.accept());
    await tab.page.reload();
    await tab.until(/Population 0.*Unsaved edits/);
    await tab.press("h");
    await tab.click(540, 610);
    await tab.until(/Population 1\./);
    assert.match((await tab.save("a")).bytes.toString(), /T64,64\no!/);
    while ((await countCopies()) > 0) await tab.frames();
  }));

test("a link keeps its size on a phone, reloads when it is current, and yields its theme", async () => {
  const link = await visit(`${EMPTY}&theme=paper`, (tab) => tab.until(/Population 0/).then(() => tab.share()));
  await visit(link, async (tab) => {
    await tab.until(/Population 0/);
    assert.match(await tab.share(), /zoom=40&.*scale=2/);
    await tab.until(/Copied a link/);
    await tab.press("c");
    await tab.page.waitForURL((url) => !url.searchParams.has("theme"));
    await tab.page.reload();
    await tab.until(/Population 0/);
    assert.match(await tab.share(), /theme=colour-blind/);
  }, PHONE);
  const patternLink = await visit("?pattern=pulsar&paused", (tab) => tab.until(/Population 48/).then(() => tab.share()));
  await visit(patternLink, async (tab) => {
    await tab.until(/Population 48/);
    await tab.press("Space");
    await tab.until(/Generation 1\./);
    await tab.page.evaluate((text) => navigator.clipboard.writeText(text), patternLink);
    await tab.page.keyboard.press("Control+v");
    await tab.until(/Generation 0\. Population 48/);
  });
});

test("a refused copy is not reported as done", () =>
  visit("?rule=Hilife", async (tab) => {
    await tab.until(/Hilife.rule is not in the files that the page has been given; open it first/);
    await tab.press("Shift+L");
    await tab.page.click("#copy");
    await tab.until(/did not let the page copy/);
  }, { before: () => (Clipboard.prototype.writeText = () => Promise.reject(new Error("refused"))) }));

test("a script that fails to load is reported", () =>
  visit(EMPTY, async (tab) => {
    await tab.until(/Population 0/);
    for (const name of ["main.js", "host.js"]) {
      await tab.page.route(`**/${name}`, (route) => route.abort(), { times: 1 });
      await tab.page.reload();
      await tab.page.waitForSelector("#unloaded");
      assert.equal(await tab.page.isVisible("#what"), false);
    }
  }, { mayThrow: true }));

test("a link in the comments opens another tab", () =>
  visit(EMPTY, async (tab) => {
    await tab.until(/Population 0/);
    await tab.transfer("drop", "a.rle", "#C https://example.invalid/a/long/path\nx = 3, y = 1\n3o!");
    await tab.until(/Population 3/);
    await tab.press("i");
    await waitForStillCanvas(tab.page);
    await tab.click(80, 503);
    await tab.page.waitForFunction(() => window.opened);
    assert.deepEqual(await tab.page.evaluate(() => window.opened), ["https://example.invalid/a/long/path", "_blank"]);
  }, { before: () => (window.open = (...values) => (window.opened = values) && null) }));

test("an internal GPU error is explained", () =>
  visit(EMPTY, async (tab) => {
    await tab.until(/Population 0/);
    await tab.page.evaluate(() => {
      const error = new window.GPUInternalError("the compiler crashed");
      window.device.dispatchEvent(new window.GPUUncapturedErrorEvent("uncapturederror", { error }));
    });
    await tab.until(/was lost \(the compiler crashed\)/);
  }, { before: exposeDevice }));

test("it runs where finished work is reported only by a later submission, as in Firefox", () => {
  function deferCompletion() {
    const { submit, onSubmittedWorkDone } = GPUQueue.prototype;
    const finished = [];
    GPUQueue.prototype.submit = function (commands) {
      finished.splice(0).forEach((resolve) => resolve());
      submit.call(this, commands);
    };
    GPUQueue.prototype.onSubmittedWorkDone = function () {
      return onSubmittedWorkDone.call(this).then(() => new Promise((resolve) => finished.push(resolve)));
    };
  }
  const options = { before: deferCompletion, userAgent: "Mozilla/5.0 (X11; Linux x86_64) Gecko/20100101 Firefox/150.0" };
  return visit("?pattern=r-pentomino&paused&goto=1103&engine=gpu", (tab) => tab.until(/1,103\. Population 116/), options);
});
