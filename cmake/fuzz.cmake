# The libFuzzer targets of tests/fuzz, under AddressSanitizer and UBSan. `npm run fuzz` builds and runs them.
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
set(checks ${sanitizers} -gline-tables-only -D_GLIBCXX_ASSERTIONS)

# Steps spend their time in isl, so the engine is not optimised, which would take minutes.
target_compile_options(engine PUBLIC ${checks})
foreach(name steps forms)
  add_executable(fuzz-${name} tests/fuzz/${name}.cpp)
  target_link_libraries(fuzz-${name} PRIVATE engine)
  target_link_options(fuzz-${name} PRIVATE ${sanitizers})
endforeach()

file(GLOB_RECURSE reader_sources CONFIGURE_DEPENDS engine/frontend/*.cpp engine/program/*.cpp)
list(APPEND reader_sources
  engine/support/quoted.cpp engine/support/sorting.cpp engine/support/source.cpp engine/support/utf8.cpp)
add_executable(fuzz-readers tests/fuzz/readers.cpp ${reader_sources})
set_target_properties(fuzz-readers PROPERTIES UNITY_BUILD_MODE GROUP)
target_include_directories(fuzz-readers PRIVATE engine)
target_compile_options(fuzz-readers PRIVATE ${checks} -O1)
target_link_options(fuzz-readers PRIVATE ${sanitizers})
