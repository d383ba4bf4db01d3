import type { Region } from "../../../wasm_bindings/src/index.ts";

/** How menus and buttons name a region: `f, line 3`. */
export function regionTitle({ function: name, source }: Region, index: number): string {
  return [name, source && `line ${source.line}`].filter(Boolean).join(", ") || `Region ${index + 1}`;
}
