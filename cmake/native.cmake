# The native engine, and one test program for each folder of tests/engine.
add_executable(polyplay-engine wasm_bindings/native.cpp)
target_link_libraries(polyplay-engine PRIVATE engine)

find_package(GTest REQUIRED)
enable_testing()

file(GLOB support_sources CONFIGURE_DEPENDS tests/engine/support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC tests/engine/support)
target_link_libraries(test_support PUBLIC engine GTest::gtest_main)
target_compile_definitions(test_support PUBLIC POLYPLAY_ROOT="${PROJECT_SOURCE_DIR}")

foreach(stage frontend model dependence transform codegen run driver)
  file(GLOB sources CONFIGURE_DEPENDS tests/engine/${stage}/*.cpp)
  if(sources)
    add_executable(${stage}_tests ${sources})
    target_link_libraries(${stage}_tests PRIVATE test_support)
    add_test(NAME ${stage} COMMAND ${stage}_tests)
  endif()
endforeach()
