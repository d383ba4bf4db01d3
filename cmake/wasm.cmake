# The engine as an ES module for a worker, in the browser or in Node: engine.js and engine.wasm.
add_executable(engine-wasm wasm_bindings/wasm.cpp wasm_bindings/allocator.cpp wasm_bindings/clock.cpp)
set_target_properties(engine-wasm PROPERTIES OUTPUT_NAME engine)
target_link_libraries(engine-wasm PRIVATE engine)

# Nearly all of the time is spent in isl, whose hot files are built for speed. Our own code is built for size.
target_compile_options(engine PUBLIC -Oz -fwasm-exceptions -fno-rtti -DNDEBUG
  "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=" "-ffile-prefix-map=${ISL_PREFIX}/include/=")
# The cache simulator is the exception: it sees every access of a run.
set_source_files_properties(engine/run/cache.cpp PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
# Without -fno-builtin, the compiler would turn calloc's own body into a call of calloc.
set_source_files_properties(wasm_bindings/allocator.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-builtin" SKIP_UNITY_BUILD_INCLUSION ON)
file(STRINGS engine/support/limits.h memory_limit REGEX "kMemoryMiB =")
string(REGEX MATCH "[0-9]+" memory_limit "${memory_limit}")
target_link_options(engine-wasm PRIVATE
  -Oz -fwasm-exceptions --no-entry
  -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=web,worker,node -sFILESYSTEM=0
  -sINCOMING_MODULE_JS_API=instantiateWasm,locateFile,printErr
  -sEXPORTED_FUNCTIONS=_polyplay_request,_polyplay_feed,_malloc,_free
  -sEXPORTED_RUNTIME_METHODS=stringToNewUTF8,UTF8ToString
  # For clock.cpp.
  -Wl,--wrap=isl_ctx_next_operation
  # No eval, so that a strict Content-Security-Policy will do.
  -sDYNAMIC_EXECUTION=0
  # The stack lies below all data, so an overflow traps and corrupts nothing.
  -sSTACK_SIZE=8MB -Wl,--stack-first
  -sINITIAL_MEMORY=32MB -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=${memory_limit}MB)
