# The LLVM module: a project of its own, since it links LLVM and never isl.
# scripts/llvm.ts builds it to WebAssembly. Natively, against an installed LLVM 19:
#     cmake -S engine/llvm -B build/llvm-native && cmake --build build/llvm-native
cmake_minimum_required(VERSION 3.20)
project(polyplay-llvm LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(polyplay-llvm ${sources} ../../wasm_bindings/llvm.cpp)
target_include_directories(polyplay-llvm PRIVATE ..)
target_compile_options(polyplay-llvm PRIVATE -Wall -Wextra -Wno-missing-field-initializers -fno-rtti -fno-exceptions)

if(EMSCRIPTEN)
  set(LLVM_SOURCE "" CACHE PATH "The llvm folder of LLVM's sources")
  set(LLVM_BUILD "" CACHE PATH "Where they were configured and compiled")
  set(LLVM_OBJECTS "" CACHE STRING "The object files of llvm-sources.txt")
  target_include_directories(polyplay-llvm SYSTEM PRIVATE ${LLVM_SOURCE}/include ${LLVM_BUILD}/include)
  # The objects are named one by one and not archived: an archive would pull in what only their dead code uses.
  target_link_libraries(polyplay-llvm PRIVATE ${LLVM_OBJECTS})
  # With the stack below the data, an overflow traps and cannot corrupt a result.
  target_link_options(polyplay-llvm PRIVATE
    --no-entry -Wl,--stack-first -sSTACK_SIZE=4MB -sALLOW_MEMORY_GROWTH -sFILESYSTEM=0 -sWASM_BIGINT
    -sMODULARIZE -sEXPORT_ES6 -sDYNAMIC_EXECUTION=0 -sENVIRONMENT=web,worker,node
    -sEXPORTED_FUNCTIONS=_polyplay_request,_malloc,_free
    -sEXPORTED_RUNTIME_METHODS=stringToNewUTF8,UTF8ToString)
  # LLVM's headers are most of the time to compile, so read them once.
  set_target_properties(polyplay-llvm PROPERTIES OUTPUT_NAME llvm UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
else()
  find_program(LLVM_CONFIG NAMES llvm-config-19 llvm-config REQUIRED)
  foreach(question includedir libfiles)
    execute_process(COMMAND ${LLVM_CONFIG} --${question} OUTPUT_VARIABLE llvm_${question}
                    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  endforeach()
  separate_arguments(llvm_libfiles)
  target_include_directories(polyplay-llvm SYSTEM PRIVATE ${llvm_includedir})
  target_link_libraries(polyplay-llvm PRIVATE ${llvm_libfiles})
  target_precompile_headers(polyplay-llvm PRIVATE llvm_api.h)
endif()
