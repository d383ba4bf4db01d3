/** Gives Node an empty `localStorage`. Setting `full` on the result makes it refuse to store. */
export function installStorage() {
  const control = { full: false };
  const methods = {
    getItem: (key) => storage[key] ?? null,
    removeItem: (key) => delete storage[key],
    setItem(key, text) {
      if (control.full) throw new DOMException("full", "QuotaExceededError");
      storage[key] = text;
    },
  };
  const storage = Object.create(methods);
  Object.defineProperty(globalThis, "localStorage", { value: storage, configurable: true });
  return control;
}
