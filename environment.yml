# The WebAssembly toolchain. `npm start`, `npm test` and `npm run build` install it in the user's cache.
name: polyplay
channels:
  - conda-forge
dependencies:
  - emscripten=3.1.58
  - nlohmann_json=3.12.0
  - cmake=4
  - ninja=1.13
  - make=4.4
