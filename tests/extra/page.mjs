// page.mjs CHECK FILE: open an HTML report in Chromium, and run one of the checks below on it.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const { chromium } = createRequire(import.meta.url)("playwright-core");
const visible = (page) => page.locator(".bug:not([hidden]) .title").allTextContents();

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

const checks = {
  async one(page) {
    assert.equal(await page.locator("pre").first().innerText(), "\nint x;");
    assert.ok(await page.locator("#controls").isHidden());
    await page.getByRole("button", { name: "Copy" }).click();
    await page.getByRole("button", { name: "Copied" }).waitFor();
    console.log(await page.evaluate(() => navigator.clipboard.readText()));
    await checkLooks(page);
  },

  async many(page) {
    assert.deepEqual(await page.locator(".funnel dd").allTextContents(), [
      "9,000", "4,000", "2,400", "1,200", "1,080", "12",
    ]);
    assert.equal((await visible(page)).length, 1000);
    assert.match(await page.locator("#limit").innerText(), /first 1,000 of 1,200/);
    assert.match(await page.locator("#discovery").textContent(), /power 0\.\d\d \(95% interval/);
    assert.equal(await page.locator("#coverage .curve").count(), 1);
    assert.match(await page.locator("#cost").innerText(), /big\s+1\s+\$24\.00\s+1,200\s+\$0\.0200\s+12\s+\$2\.00/);
    assert.match(await page.locator("#method").innerText(), /cat @@ \(build abc\)[^]*at least 0\.8/);

    await page.getByRole("button", { name: "good" }).click();
    assert.equal(await page.locator("output").innerText(), "12 of 1,000");
    await page.getByRole("searchbox").fill("INT v301;");
    assert.deepEqual(await visible(page), ["SIGSEGV in f301"]);

    const bug = page.locator(".bug:not([hidden])");
    await bug.locator("summary").click();
    assert.match(await bug.locator(".duplicates").innerText(), /^1501 by signature/);
    await bug.getByRole("link", { name: "SIGSEGV in f299" }).click();
    await page.getByText("int v299;", { exact: true }).waitFor();
    await checkLooks(page);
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

  page.setDefaultTimeout(120_000);
  page.on("request", (request) => request.url() === url || surprises.push(request.url()));
  for (const event of ["pageerror", "console", "dialog"]) page.on(event, (what) => surprises.push(what));
  await page.goto(url);
  await checks[process.argv[2]](page);
  assert.deepEqual(surprises, []);
} finally {
  await browser.close();
}
