/** Generates one file on several workers. The engine says where the file can be cut, and does each part alone. */

import type { CallOptions, Engine } from "./api.js";
import type { CodegenRequest, CodegenResult } from "./protocol.js";

/** A worker takes about as long to start as this many small functions do to transform. */
const leastPartsForAWorker = 3;
/** Enough for one slow part not to leave the other workers idle. Each part costs a copy of the request. */
const mostPartsForAWorker = 8;

function merged(parts: CodegenResult[]): CodegenResult {
  let earlierRegions = 0;
  const renumbered = parts.map(({ diagnostics, nests = [], part }) => {
    const first = earlierRegions;
    earlierRegions += part?.regions ?? 0;
    const renumber = <T extends { region?: number }>(item: T) =>
      item.region === undefined ? item : { ...item, region: first + item.region };
    return { diagnostics: diagnostics.map(renumber), nests: nests.map(renumber) };
  });
  // A mistake in the script is one of every part.
  const diagnostics = new Map(
    renumbered.flatMap((part) => part.diagnostics).map((one) => [JSON.stringify(one), one]),
  );
  const { part, code, nests, ...first } = parts[0];
  const failure = parts.find(({ status }) => status === 4) ?? parts.find(({ status }) => status !== 0);
  const result = { ...first, status: failure?.status ?? 0, diagnostics: [...diagnostics.values()] };
  if (failure) return result;
  return {
    ...result,
    code: parts.map((each) => each.code).join(""),
    ...(nests && { nests: renumbered.flatMap((each) => each.nests) }),
  };
}

/**
 * `codegen`, with the file's functions shared out among engines that each have a host of their own. The code is
 * the same for any number of engines. A request whose steps are meant for one region uses only the first.
 */
export async function codegenOnWorkers(
  engines: [Engine, ...Engine[]],
  request: CodegenRequest,
  options?: CallOptions,
): Promise<CodegenResult> {
  const { parts = 1 } =
    engines.length > 1 && !request.printAfter ? await engines[0].read(request, options) : {};
  const used = engines.slice(0, Math.floor(parts / leastPartsForAWorker));
  if (used.length < 2) return engines[0].codegen(request, options);

  const count = Math.min(parts, mostPartsForAWorker * used.length);
  const results: CodegenResult[] = [];
  let next = 0;
  const work = async (engine: Engine) => {
    // The limit on time bounds all that one worker does for the file.
    for (let spent = 0; next < count; ) {
      const index = next++;
      const result = await engine.codegen({ ...request, part: { index, count, spent } }, options);
      results[index] = result;
      spent = result.part?.spent ?? spent;
      if (result.status === 4) next = count;
    }
  };
  await Promise.all(used.map(work));
  return merged(results);
}
