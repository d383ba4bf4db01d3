/** A function that returns its last result for as long as it is given the same keys, by identity. */
export function remembered<T>(): (keys: unknown[], compute: () => T) => T {
  let last: { keys: unknown[]; value: T } | undefined;
  return (keys, compute) => {
    if (!last?.keys.every((key, k) => key === keys[k])) last = { keys, value: compute() };
    return last.value;
  };
}
