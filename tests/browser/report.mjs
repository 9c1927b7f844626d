// Uses an HTML report as a person would. Arguments: Chromium, playwright-core's folder, a scenario, the report.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const [executablePath, playwright, scenario, file] = process.argv.slice(2);
const { chromium } = createRequire(import.meta.url)(playwright);
const url = pathToFileURL(file).href;

const column = (page, list, number) => page.locator(`${list} tbody tr:visible td:nth-child(${number})`).allInnerTexts();
const pager = (page) => page.locator("#edits output").innerText();
const background = (page) => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
const tabTo = async (page, selector) => {
  for (let presses = 0; presses < 20; presses++) {
    await page.keyboard.press("Tab");
    if (await page.evaluate((wanted) => document.activeElement.matches(wanted), selector)) return;
  }
  assert.fail(`the keyboard does not reach ${selector}`);
};

const scenarios = {
  async small(page) {
    assert.match((await column(page, "#edits", 4))[1], /^<\/script><img src=x onerror=alert\(1\)>/);
    assert.equal(await page.locator("img").count(), 0);
    assert.deepEqual(await column(page, "#edits", 1), ["100 days", "31 days", "9 days"]);

    await tabTo(page, "#edits th:nth-child(1) button");
    await page.keyboard.press("Enter");
    assert.deepEqual(await column(page, "#edits", 1), ["9 days", "31 days", "100 days"]);
    await tabTo(page, "#edits th:nth-child(2) button");
    await page.keyboard.press("Space");
    assert.deepEqual(await column(page, "#edits", 2), ["Ann", "Ann", "Robert Ray"]);

    await page.getByLabel("Author").selectOption("Robert Ray");
    assert.equal(await pager(page), "Showing 1 of 1");
    await page.getByLabel("Author").selectOption("");
    await page.getByRole("searchbox").fill("ZERO float");
    assert.deepEqual(await column(page, "#edits", 1), ["100 days"]);

    await page.goto("about:blank");
    await page.goto(url);
    await tabTo(page, '[data-folder="prompts/web/"]');
    await page.keyboard.press("Enter");
    assert.deepEqual(await column(page, "#units", 2), ["prompts/web/feed_python.prompt"]);
    await page.keyboard.press("Tab");
    assert.equal(await page.evaluate(() => document.activeElement.type), "search");

    const light = await background(page);
    await page.emulateMedia({ colorScheme: "dark" });
    assert.notEqual(await background(page), light);
  },

  async large(page, browser) {
    assert.equal(await page.locator("#map rect").count(), 10000);
    assert.equal(await pager(page), "Showing 50 of 1000");
    await page.locator("#edits .pager button").click();
    assert.equal(await pager(page), "Showing 100 of 1000");
    await page.getByRole("searchbox").fill("unit9990.py");
    assert.equal(await pager(page), "Showing 1 of 1");

    const plain = await browser.newPage({ javaScriptEnabled: false });
    await plain.goto(url);
    assert.ok(await plain.locator("#edits tbody tr").last().isVisible());
  },
};

const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
try {
  const page = await browser.newPage();
  const surprises = [];
  page.on("request", (request) => request.url() === url || surprises.push(`request: ${request.url()}`));
  page.on("console", (message) => surprises.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => surprises.push(`error: ${error}`));
  await page.goto(url);
  await scenarios[scenario](page, browser);
  assert.deepEqual(surprises, []);
} finally {
  await browser.close();
}
