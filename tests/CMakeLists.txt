include(GoogleTest)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(pinch_test_support STATIC ${support_sources})
target_include_directories(pinch_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(pinch_test_support
  PUBLIC pinch GTest::gmock nlohmann_json::nlohmann_json PkgConfig::Clp ZLIB::ZLIB)
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "PINCH_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";PINCH_MODELS_DIR=\"${PINCH_MODELS_DIR}\";PINCH_BIN_DIR=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}\"")

add_custom_target(unit_tests)
add_custom_target(tests)

# One program and one label per folder. Those in `cli` run the built programs, and those in `races`
# bring their own threads; the rest are unit tests.
foreach(folder base model kernels policy controllers bounds exact certificate solvers fitting agents io library races cli)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    continue()
  endif()
  set(target ${folder}_tests)
  add_executable(${target} ${sources})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${target} PRIVATE pinch_test_support GTest::gtest_main)
  # Assertion macros are slow to optimise, and the work under test is in the library.
  target_compile_options(${target} PRIVATE -O0)
  list(APPEND test_programs ${target})
  add_dependencies(tests ${target})
  if(folder STREQUAL cli)
    add_dependencies(${target} programs)
  elseif(NOT folder STREQUAL races)
    add_dependencies(unit_tests ${target})
  endif()
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES LABELS ${folder} TIMEOUT 300)
endforeach()
