/** The design tokens, as custom properties that a root element sets and every view inherits. */

import { signal } from "@preact/signals-core";
import { css, unsafeCSS } from "lit";
import { palettes, type Theme } from "./palette.ts";

function colours(theme: Theme) {
  const properties = Object.entries(palettes[theme]).map(([name, value]) => `--${name}: ${value};`);
  return unsafeCSS(`--theme: ${theme}; color-scheme: ${theme}; ${properties.join("")}`);
}

/** For a root element, whose `theme` attribute is `light`, `dark`, or absent to follow the system. */
export const tokens = css`
  :host {
    ${colours("light")}
    --font: -apple-system, BlinkMacSystemFont, "Segoe UI", Inter, Roboto, system-ui, sans-serif;
    --mono: ui-monospace, "SF Mono", "JetBrains Mono", "Cascadia Code", Menlo, Consolas, monospace;
    --math: "STIX Two Text", "Cambria Math", Cambria, Georgia, serif;
    --text-xs: 12px;
    --text-s: 13px;
    --text-m: 14px;
    --text-l: 16px;
    --text-xl: 22px;
    --space-1: 4px;
    --space-2: 8px;
    --space-3: 12px;
    --space-4: 16px;
    --space-5: 24px;
    --radius: 6px;
    --radius-l: 10px;
    --shadow: 0 8px 28px rgb(0 0 0 / 0.16), 0 1px 3px rgb(0 0 0 / 0.1);
    --motion: 160ms;
  }
  :host([theme="dark"]) { ${colours("dark")} }
  @media (prefers-color-scheme: dark) {
    :host(:not([theme="light"])) { ${colours("dark")} }
  }
  @media (prefers-reduced-motion: reduce) {
    :host { --motion: 0ms; }
  }
`;

/** The theme in force at an element, for drawing on a canvas with `palettes`. */
export function themeOf(element: Element): Theme {
  return getComputedStyle(element).getPropertyValue("--theme").trim() === "dark" ? "dark" : "light";
}

/** Changes whenever any element's theme may have. A view that draws on a canvas watches it. */
export const themeChanges = signal(0);

export function announceThemeChange(): void {
  themeChanges.value++;
}

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", announceThemeChange);
