/** Builds the site into dist/site: the playground, the iframe page, the widget's script, the service worker and the manual. */

import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";
import { manual } from "./web/plugins/manual.ts";
import { siteFiles } from "./web/plugins/site-files.ts";
import { thumbnails } from "./web/plugins/thumbnails.ts";

const path = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));

/** Other pages and the browser name these two, so their names hold no hash. */
const scripts = {
  "poly-play": path("web/src/widget/entry.ts"),
  "service-worker": path("web/src/service-worker.ts"),
};

export default defineConfig({
  root: path("web"),
  base: "./",
  plugins: [thumbnails(path(".")), manual(path(".")), siteFiles(path("."))],
  build: {
    outDir: path("dist/site"),
    emptyOutDir: true,
    target: "es2022",
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 800,
    reportCompressedSize: false,
    modulePreload: { polyfill: false },
    rolldownOptions: {
      input: { index: path("web/index.html"), embed: path("web/embed.html"), ...scripts },
      output: { entryFileNames: ({ name }) => (name in scripts ? "[name].js" : "assets/[name]-[hash].js") },
    },
  },
});
