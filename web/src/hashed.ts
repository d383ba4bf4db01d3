/** Whether a path in the site names its content by a hash, so that no other build has other content there. */
export const isHashed = (path: string) =>
  /^(assets\/[\w.-]+-[\w-]{8}\.(js|css)|wasm\/\w{12}\/\w+\.(js|wasm))$/.test(path);
