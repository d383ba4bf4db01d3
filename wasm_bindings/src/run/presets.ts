/** Caches to choose from, on the command line and on the page. */

import type { CacheLevel } from "../protocol.js";

const level = (kibibytes: number, line: number, ways: number): CacheLevel => ({
  bytes: kibibytes * 1024,
  line,
  ways,
});

export const cachePresets: { name: string; title: string; levels: CacheLevel[] }[] = [
  { name: "toy", title: "Toy: 8 lines of 32 bytes", levels: [{ bytes: 256, line: 32, ways: 0 }] },
  { name: "l1", title: "One level of 32 KiB", levels: [level(32, 64, 8)] },
  { name: "phone", title: "Phone: 64 KiB, 512 KiB", levels: [level(64, 64, 4), level(512, 64, 8)] },
  {
    name: "desktop",
    title: "Desktop: 32 KiB, 1 MiB, 32 MiB",
    levels: [level(32, 64, 8), level(1024, 64, 16), level(32_768, 64, 16)],
  },
];

/** A preset's name, or levels as `BYTES,LINE,WAYS` between semicolons; bytes may end in `k` or `m`. */
export function parseCache(text: string): CacheLevel[] | undefined {
  const preset = cachePresets.find(({ name }) => name === text);
  if (preset) return preset.levels;
  const levels: CacheLevel[] = [];
  for (const part of text.toLowerCase().replace(/\s/g, "").split(";")) {
    const [, bytes, unit, line, ways] = /^(\d+)([km]?),(\d+),(\d+)$/.exec(part) ?? [];
    if (!bytes) return undefined;
    const scale = unit === "k" ? 2 ** 10 : unit === "m" ? 2 ** 20 : 1;
    levels.push({ bytes: Number(bytes) * scale, line: Number(line), ways: Number(ways) });
  }
  return levels;
}
