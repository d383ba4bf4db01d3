/** One short journey in Firefox and in WebKit, as the system has them. Playwright drives only its own builds of those. */

import { spawn } from "node:child_process";
import { expect, test } from "@playwright/test";
import { Builder, Key, type WebDriver, type WebElement } from "selenium-webdriver";
import { waitForServer } from "selenium-webdriver/http/util.js";
import { findFreePort } from "selenium-webdriver/net/portprober.js";
import { findProgram } from "../../scripts/run.ts";
import { geckodriver } from "../../scripts/toolchain.ts";
import { startSite } from "./site-server.ts";
import { fragmentFor, leaning } from "./support.ts";

const firefox = findProgram("firefox-esr", "firefox");
const browsers = {
  Firefox: {
    isThere: Boolean(firefox),
    command: async (port: number) => [await geckodriver(), `--port=${port}`],
    capabilities: { browserName: "firefox", "moz:firefoxOptions": { binary: firefox, args: ["-headless"] } },
  },
  WebKit: {
    isThere: Boolean(findProgram("WebKitWebDriver") && findProgram("xvfb-run")),
    command: async (port: number) => ["xvfb-run", "--auto-servernum", "WebKitWebDriver", `--port=${port}`],
    capabilities: { browserName: "MiniBrowser" },
  },
};

/** The first element, in any shadow tree, that matches the selector and whose text or value holds the words. */
async function find(driver: WebDriver, selector: string, words = ""): Promise<WebElement> {
  const search = `const [selector, words] = arguments;
    const all = (root) => [...root.querySelectorAll("*")].flatMap((one) => [one, ...(one.shadowRoot ? all(one.shadowRoot) : [])]);
    return all(document).find((one) =>
      one.matches(selector) && (one.value || (one.shadowRoot ?? one).textContent).includes(words)) ?? null;`;
  return driver.wait(
    () => driver.executeScript(search, selector, words),
    45_000,
    `no ${selector} with "${words}"`,
  );
}

for (const [name, { isThere, command, capabilities }] of Object.entries(browsers)) {
  test(`in ${name}: an edit, an illegal step, its repair and a share link`, async () => {
    test.skip(!isThere && !process.env.CI, `${name} is not installed`);
    const port = await findFreePort("127.0.0.1");
    const [program, ...words] = await command(port);
    const server = spawn(program, words, { detached: true, stdio: "ignore" });
    const site = await startSite();
    let driver: WebDriver | undefined;
    try {
      const url = `http://127.0.0.1:${port}`;
      await waitForServer(url, 30_000);
      driver = await new Builder().usingServer(url).withCapabilities(capabilities).build();
      await driver.manage().window().setRect({ width: 1280, height: 900 });
      await driver.get(site.url + fragmentFor({ source: leaning }));

      const type = async (label: string, text: string) => {
        await (await find(driver, `[role=textbox][aria-label=${label}]`)).click();
        await driver
          .actions()
          .keyDown(Key.CONTROL)
          .sendKeys(Key.END)
          .keyUp(Key.CONTROL)
          .sendKeys(text)
          .perform();
      };
      await type("Program", "// edited");
      await type("Steps", "interchange i j ");
      await find(driver, "pp-verdict", "S(2,0)");
      await (await find(driver, "button", "Repair")).click();
      await find(driver, "pp-verdict", "Legal.");

      await (await find(driver, "button.share")).click();
      const link = await (await find(driver, "textarea", "#v1=")).getProperty("value");
      await driver.executeScript("localStorage.clear()");
      await driver.get("about:blank");
      await driver.get(link);
      await find(driver, "pp-verdict", "Legal.");
      expect(
        await (await find(driver, "[aria-label=Program]", "edited")).getProperty("textContent"),
      ).toContain("A[i - 1]");
      await find(driver, "[aria-label=Steps]", "skew j by=i");
      await find(driver, '[aria-label="Generated code"]', "for (");
    } finally {
      await driver?.quit();
      process.kill(-server.pid);
      site.close();
    }
  });
}
