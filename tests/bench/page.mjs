// page.mjs FILE: time a report of 1,000 bugs in Chromium, and print the medians in milliseconds.
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const { chromium } = createRequire(import.meta.url)("playwright-core");
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
const times = {};

for (let trial = 0; trial < 5; trial++) {
  const page = await browser.newPage();
  const tools = await page.context().newCDPSession(page);
  const steps = {
    open: () => page.goto(pathToFileURL(process.argv[2]).href),
    "first search": () => page.locator("#controls input").fill("f1"),
    "next search": () => page.locator("#controls input").fill("f12"),
    clear: () => page.locator("#controls input").fill(""),
    filter: () => page.evaluate(() => document.querySelector("#filters button").click()),
  };
  let before = 0;

  // CPU time of the page's own thread, so that other work on the machine does not count.
  await tools.send("Performance.enable", { timeDomain: "threadTicks" });
  for (const [name, step] of Object.entries(steps)) {
    await step();
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
    const { metrics } = await tools.send("Performance.getMetrics");
    const now = 1000 * metrics.find((metric) => metric.name === "TaskDuration").value;

    (times[name] ??= []).push(now - before);
    before = now;
  }
  await page.close();
}
for (const [name, all] of Object.entries(times)) console.log(`${name}: ${Math.round(all.sort((a, b) => a - b)[2])} ms`);
await browser.close();
