/** poly-play.js. Its name has no hash, so it holds no code that a part of another build could import. */

export { PolyPlay } from "./poly-play.ts";
