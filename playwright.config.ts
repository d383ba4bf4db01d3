/** The browser tests run on the built site, in one Chromium: POLYPLAY_CHROMIUM, or else the one on PATH. */

import { defineConfig } from "@playwright/test";
import { findProgram } from "./scripts/run.ts";

export default defineConfig({
  testDir: "tests/browser",
  testMatch: /\.(spec|test)\.ts$/,
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  timeout: 180_000,
  expect: { timeout: 45_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    actionTimeout: 45_000,
    serviceWorkers: "block",
    launchOptions: {
      executablePath:
        process.env.POLYPLAY_CHROMIUM || findProgram("chromium", "chromium-browser", "google-chrome"),
      args: ["--disable-quic", "--enable-unsafe-swiftshader"],
    },
  },
});
