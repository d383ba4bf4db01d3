/** Finds things on a plot as a reader does: by the numbers on its axes. */

import type { Locator, Page } from "@playwright/test";
import { expect } from "./support.ts";

export const pane = (page: Page, side: "before" | "after") => page.locator(`pp-plot [data-side=${side}]`);

/** Where the column and the row with these labels meet, once the plot is still. */
export async function spot(plot: Locator, across: number | string, down: number | string) {
  await expect(plot).not.toHaveAttribute("morphing");
  const middleOf = async (anchor: string, label: number | string) => {
    const tick = plot.locator(`.surface text[text-anchor=${anchor}]`, { hasText: new RegExp(`^${label}$`) });
    const box = await tick.last().boundingBox();
    if (!box) throw new Error(`The label ${label} is not shown.`);
    return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  };
  return { x: (await middleOf("middle", across)).x, y: (await middleOf("end", down)).y };
}

/** Waits until the marks with a role, such as `points`, come to a number. */
export async function expectMarks(within: Locator, role: string, count: number): Promise<void> {
  const total = (paths: Element[]) =>
    paths.reduce((sum, path) => sum + Number(path.getAttribute("data-count")), 0);
  await expect.poll(() => within.locator(`[data-role="${role}"]`).evaluateAll(total), role).toBe(count);
}

/** Leaves the button down. */
export async function dragTo(page: Page, from: { x: number; y: number }, to: { x: number; y: number }) {
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(to.x, to.y, { steps: 4 });
}

export const product = `for (int i = 0; i < n; i++)
  for (int j = 0; j < n; j++)
    for (int k = 0; k < n; k++)
      S: C[i][j] += A[i][k] * B[k][j];
`;

export const twoLoops = `for (int i = 0; i < n; i++)
  P: B[i] = A[i];
for (int i = 0; i < n - 1; i++)
  Q: C[i] = B[i + 1];
`;
