/** The colours of both themes, as data: for the style sheet, for canvases, and for exported figures. */

export type Theme = "light" | "dark";

const light = {
  /** The page, a card on it, and a well in a card. */
  page: "#f5f4f0",
  surface: "#ffffff",
  sunken: "#f6f5f2",
  line: "#e3e1da",
  "line-strong": "#8a8880",
  text: "#1d2129",
  muted: "#5c616c",
  accent: "#2456c9",
  "accent-soft": "#e8eefc",
  "on-accent": "#ffffff",
  good: "#12693f",
  "good-soft": "#e5f4eb",
  /** Errors and violated dependences, and nothing else. */
  bad: "#c01c28",
  "bad-soft": "#fdeceb",
  warn: "#7d5400",
  "warn-soft": "#fdf3d9",
  /** Behind, and around, what is linked to the pointer. */
  lit: "#fff0b8",
  "lit-strong": "#1d2129",
  keyword: "#7a36b1",
  number: "#9a4a00",
  string: "#12693f",
  /** For marks, not text. Hues after Okabe and Ito's set, less its red, which would pass for an error. */
  "cat-0": "#0072b2",
  "cat-1": "#e69f00",
  "cat-2": "#009e73",
  "cat-3": "#cc79a7",
  "cat-4": "#56b4e9",
  "cat-5": "#5d3a9b",
  "cat-6": "#8c6d1f",
  "cat-7": "#6b7280",
};

export type Colour = keyof typeof light;

const dark: Record<Colour, string> = {
  page: "#111318",
  surface: "#1a1d24",
  sunken: "#14171d",
  line: "#2d323c",
  "line-strong": "#737a88",
  text: "#e7e9ee",
  muted: "#a0a7b4",
  accent: "#8db1ff",
  "accent-soft": "#212c47",
  "on-accent": "#0e1526",
  good: "#6fd6a0",
  "good-soft": "#152b22",
  bad: "#ff8585",
  "bad-soft": "#381d21",
  warn: "#f0c264",
  "warn-soft": "#322914",
  lit: "#403817",
  "lit-strong": "#ffffff",
  keyword: "#cfa6f7",
  number: "#f3b47c",
  string: "#8bd8ad",
  "cat-0": "#4aa3e8",
  "cat-1": "#f2b134",
  "cat-2": "#2fc49a",
  "cat-3": "#e394c1",
  "cat-4": "#a5dcf7",
  "cat-5": "#9d83e8",
  "cat-6": "#efe76a",
  "cat-7": "#9ca3af",
};

export const palettes: Record<Theme, Record<Colour, string>> = { light, dark };

const categoryCount = 8;

/** The colour of the `index`th statement, tile or other category: `var(--${category(index)})`. */
export function category(index: number): Colour {
  return `cat-${((index % categoryCount) + categoryCount) % categoryCount}` as Colour;
}
