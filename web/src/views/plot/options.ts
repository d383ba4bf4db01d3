/** How the iteration space is shown. Part of the page's state, so it travels in links. */

export type Side = "before" | "after";

export const showChoices = ["auto", "before", "after", "both"] as const;
export const colourChoices = ["statement", "tile", "time", "wavefront"] as const;

export interface PlotOptions {
  /** `auto` shows both orders once there are steps. */
  show: (typeof showChoices)[number];
  dimensions: 2 | 3;
  colour: (typeof colourChoices)[number];
  arrows: boolean;
  tiles: boolean;
  /** A line through the points in the order in which they run. */
  order: boolean;
  /** Names of the loops to draw across, down and in depth. The plot chooses those that are missing. */
  axes: { before?: string[]; after?: string[] };
  /** The value at which to cut each loop that is not an axis, by name. */
  slices: Record<string, number>;
}

export const defaultPlotOptions: PlotOptions = {
  show: "auto",
  dimensions: 2,
  colour: "statement",
  arrows: true,
  tiles: true,
  order: false,
  axes: {},
  slices: {},
};

function fields(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
}

/** Keeps what is valid in stored options, and takes the defaults for the rest. */
export function parsePlotOptions(value: unknown): PlotOptions {
  const given = fields(value);
  const flag = (key: "arrows" | "tiles" | "order") =>
    typeof given[key] === "boolean" ? given[key] : defaultPlotOptions[key];
  const axes: PlotOptions["axes"] = {};
  for (const side of ["before", "after"] as const) {
    const names = fields(given.axes)[side];
    if (Array.isArray(names)) axes[side] = names.filter((name) => typeof name === "string").slice(0, 3);
  }
  const slices = Object.entries(fields(given.slices)).filter((entry): entry is [string, number] =>
    Number.isSafeInteger(entry[1]),
  );
  return {
    show: showChoices.find((choice) => choice === given.show) ?? defaultPlotOptions.show,
    dimensions: given.dimensions === 3 ? 3 : 2,
    colour: colourChoices.find((choice) => choice === given.colour) ?? defaultPlotOptions.colour,
    arrows: flag("arrows"),
    tiles: flag("tiles"),
    order: flag("order"),
    axes,
    slices: Object.fromEntries(slices),
  };
}
