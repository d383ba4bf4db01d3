/** The shape of gallery/index.json. Each entry's program is the file `gallery/<file>`. */

import index from "./gallery/index.json";

export interface Example {
  /** Stable, so that links may use it. */
  id: string;
  /** Its extension tells the input form. */
  file: string;
  title: string;
  /** One line of plain text. */
  description: string;
  /** The first is the heading under which the example is listed. */
  tags: string[];
  steps: string;
  /** Values that make a good picture. */
  parameters: Record<string, number>;
  /** View settings that show the point of the example, as in a state's `view`. */
  view?: Record<string, string | number | boolean>;
  /** The script is there to be refused. */
  illegal?: boolean;
}

/** In the order of the gallery. The page opens with the first. */
export const examples = index.examples as unknown as Example[];
