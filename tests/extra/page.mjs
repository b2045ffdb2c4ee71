// page.mjs CHECK FILE: open an HTML report in Chromium, and run one of the checks below on it.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const { chromium } = createRequire(import.meta.url)("playwright-core");
const visible = (page) => page.locator(".list").first().locator(".bug:not([hidden]) .title").allTextContents();

/** Text is readable against its background in both schemes, and fits a phone. */
async function checkLooks(page) {
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    const [ink, paper] = await page.evaluate(() => {
      const { color, backgroundColor } = getComputedStyle(document.body);
      return [color, backgroundColor].map((rgb) => Number(rgb.match(/\d+/)[0]));
    });
    assert.ok((colorScheme === "light" ? paper - ink : ink - paper) > 180);
  }
  await page.setViewportSize({ width: 360, height: 700 });
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
}

/** The heading of the list counts what the list shows. */
async function checkCount(page, text) {
  await page.locator("output").first().and(page.getByText(text, { exact: true })).waitFor();
  assert.equal((await visible(page)).length, Number(text.split(" ")[0].replace(",", "")));
}

/** Presses the buttons of the block under a heading, and keeps what they give in files. */
async function take(page, heading, name) {
  const buttons = page.locator("h3", { hasText: heading });
  const download = page.waitForEvent("download");

  await buttons.getByRole("button", { name: "Download" }).click();
  await (await download).saveAs(`${name}.downloaded`);
  await page.evaluate(() => navigator.clipboard.writeText("nothing"));
  await buttons.getByRole("button", { name: "Copy" }).click();
  await buttons.getByRole("button", { name: /Copied|Not text/ }).waitFor();
  writeFileSync(`${name}.copied`, await page.evaluate(() => navigator.clipboard.readText()));
}

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

const checks = {
  async one(page) {
    assert.equal(await page.locator("pre").first().innerText(), "\nint x;");
    assert.ok(await page.locator("#controls").isHidden());
    assert.equal(await page.locator("figure").count(), 0);
    await page.locator("h3", { hasText: "Replay" }).getByRole("button", { name: "Copy" }).click();
    await page.getByRole("button", { name: "Copied" }).waitFor();
    console.log(await page.evaluate(() => navigator.clipboard.readText()));
    await checkLooks(page);
  },

  async bytes(page) {
    await take(page, "Program", "program");
    await page.getByText("The issue, ready to post").click();
    await take(page, "Markdown", "issue");
  },

  async many(page) {
    assert.equal(await page.locator("h1").innerText(), "1,200 bugs in 5 minutes of fuzzing");
    assert.equal(await page.locator("#target").innerText(), "cat 9.1");
    assert.deepEqual(
      (await page.locator(".counts li").allInnerTexts()).map((text) => text.split("\n")[0]),
      ["9,000 runs", "2,500 hits", "2,400 findings", "1,200 bugs"],
    );
    await checkCount(page, "1,000");
    assert.match(await page.locator("#limit").innerText(), /first 1,000 of 1,200/);
    assert.match(await page.locator("#discovery").textContent(), /power 0\.\d\d \(95% interval/);
    assert.equal(await page.locator("#coverage .curve").count(), 1);
    assert.match(await page.locator("#cost").innerText(), /big\s+1\s+\$24\.00\s+1,200\s+\$0\.0200\s+12\s+\$2\.00/);
    assert.match(await page.locator("#method").innerText(), /cat @@ \(build abc\)[^]*at least 0\.8/);

    await press(page, "good");
    await page.getByRole("searchbox").fill("INT v301;");
    assert.deepEqual(await visible(page), ["SIGSEGV in f301"]);

    const bug = page.locator(".bug:not([hidden])");
    await bug.locator("summary").first().click();
    assert.match(await bug.locator(".duplicates").innerText(), /^1501 by signature/);
    await bug.getByRole("link", { name: "SIGSEGV in f299" }).click();
    await page.getByText("int v299;", { exact: true }).waitFor();
    await checkCount(page, "1,000");
    await page.goBack();
    await checkCount(page, "1 of 1,000");

    await checkLooks(page);
    const labels = await page.locator("svg text").evaluateAll((all) => all.map((label) => label.getBoundingClientRect().toJSON()));
    const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    for (const label of labels)
      assert.ok(label.height >= 11 && label.left >= 0 && label.right <= 360 && !labels.some((other) => overlap(label, other)));
  },

  async filters(page) {
    await page.setViewportSize({ width: 360, height: 700 });
    assert.ok((await page.locator("pre").first().boundingBox()).y < 600);
    assert.deepEqual(await visible(page), ["new", "older", "plain", "hang", "oom", "flaky"]);
    await press(page, "crash");
    await press(page, "hang");
    await checkCount(page, "5 of 6");
    await press(page, "regression");
    await page.getByRole("searchbox").fill("olde");
    await page.reload();
    await checkCount(page, "1 of 6");
    assert.equal(await page.getByRole("searchbox").inputValue(), "olde");
    assert.deepEqual(await page.locator("[aria-pressed=true]").allTextContents(), ["crash", "hang", "regression"]);

    assert.ok(await page.locator("#nothing").isHidden());
    await page.getByRole("searchbox").fill("a&b #c");
    await checkCount(page, "0 of 6");
    await press(page, "Clear the search and filters");
    await checkCount(page, "6");
    await page.goBack();
    await checkCount(page, "0 of 6");
    assert.equal(await page.getByRole("searchbox").inputValue(), "a&b #c");
    await page.goForward();
    await page.getByRole("combobox").selectOption("newest");
    assert.deepEqual(await visible(page), ["oom", "hang", "new", "older", "flaky", "plain"]);
  },

  async hostile(page) {
    assert.equal(await page.locator("img, b, a:not([href^='#'])").count(), 0);
    assert.equal(await page.locator("script").count(), 1);
    assert.match(await page.locator("pre").first().innerText(), /^<\/script><\/pre><img src=x/);
    await page.getByRole("searchbox").fill("false <img");
    assert.deepEqual(await visible(page), []);
    await checkLooks(page);
  },
};

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
try {
  const page = await browser.newPage({ permissions: ["clipboard-read", "clipboard-write"] });
  const url = pathToFileURL(process.argv[3]).href;
  const surprises = [];

  page.setDefaultTimeout(60_000);
  page.on("request", (request) => request.url().split("#")[0] === url || surprises.push(request.url()));
  for (const event of ["pageerror", "console", "dialog"]) page.on(event, (what) => surprises.push(what));
  await page.goto(url);
  await checks[process.argv[2]](page);
  assert.deepEqual(surprises, []);
} finally {
  await browser.close();
}
