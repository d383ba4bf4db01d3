# Builds the engine: to WebAssembly under emcmake, else natively with its tests.
# `npm run build` and `npm test` run this with the pinned dependencies.
cmake_minimum_required(VERSION 3.20)
project(polyplay LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(ISL_PREFIX "" CACHE PATH "Where isl 0.27 is installed for this target")
set(JSON_INCLUDE_DIR "" CACHE PATH "The folder that holds nlohmann/json.hpp")
option(POLYPLAY_FUZZ "Build the fuzz targets in place of the tests; needs Clang")

file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS engine/*.cpp)
list(FILTER engine_sources EXCLUDE REGEX "/engine/llvm/")
add_library(engine STATIC ${engine_sources})
# With CMAKE_UNITY_BUILD each stage is one translation unit, which compiles several times faster than its
# files apart. Names must therefore be unique within a stage, also those in anonymous namespaces.
set_target_properties(engine PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source ${engine_sources})
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR}/engine ${source})
  string(REGEX MATCH "^[^/]+" stage ${path})
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${stage})
endforeach()
target_include_directories(engine PUBLIC engine)
target_include_directories(engine SYSTEM PUBLIC ${ISL_PREFIX}/include ${JSON_INCLUDE_DIR})
target_link_libraries(engine PUBLIC ${ISL_PREFIX}/lib/libisl.a)
# Whatever links the engine gets isl with the repairs of isl_repairs.cpp. Apple's linker cannot wrap a symbol.
if(APPLE)
  set_source_files_properties(engine/support/isl_repairs.cpp PROPERTIES HEADER_FILE_ONLY ON)
else()
  target_link_options(engine PUBLIC
    -Wl,--wrap=isl_map_coalesce,--wrap=isl_set_coalesce -Wl,--undefined=__wrap_isl_map_coalesce)
endif()
target_compile_options(engine PUBLIC -Wall -Wextra -Wno-missing-field-initializers)
target_precompile_headers(engine PRIVATE cmake/precompiled.h)

if(EMSCRIPTEN)
  include(cmake/wasm.cmake)
elseif(POLYPLAY_FUZZ)
  include(cmake/fuzz.cmake)
else()
  include(cmake/native.cmake)
endif()
