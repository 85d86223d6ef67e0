# A project of its own, since libFuzzer needs clang and instrumented copies of the readers.
# scripts/fuzz builds and runs it.
cmake_minimum_required(VERSION 3.25)
project(PinchFuzzers LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
cmake_path(SET root NORMALIZE "${PROJECT_SOURCE_DIR}/../..")
include(${root}/cmake/dependencies.cmake)

add_compile_options(-O1 -g1 -D_GLIBCXX_ASSERTIONS -fsanitize=fuzzer-no-link,address,undefined
                    -fno-sanitize-recover=all)
set_source_files_properties(${root}/src/io/limits.cpp PROPERTIES
  COMPILE_DEFINITIONS FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
add_link_options(-fsanitize=fuzzer,address,undefined)

function(glob_sources variable)
  list(TRANSFORM ARGN PREPEND ${root}/src/)
  file(GLOB found CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

glob_sources(model_sources
  model/blocks.cpp model/belief.cpp model/model.cpp model/names.cpp model/parallel.cpp
  model/sparse.cpp solvers/memory.cpp io/atomic_file.cpp io/escape.cpp io/limits.cpp
  io/mixed_names.cpp io/model_*.cpp io/pomdp/*.cpp io/pomdpx/*.cpp io/printing.cpp io/source.cpp
  io/values.cpp io/words.cpp)
add_library(model_io STATIC ${model_sources})
target_include_directories(model_io PUBLIC ${root}/src ${root}/tests)
target_link_libraries(model_io PUBLIC
  Boost::iostreams FastFloat::fast_float fmt::fmt pugixml::pugixml TBB::tbb)

add_executable(model_fuzzer model_fuzzer.cpp)
target_link_libraries(model_fuzzer PRIVATE model_io)

# Reading a controller evaluates it, which takes the backups too.
glob_sources(policy_sources
  io/json_*.cpp io/policy/*_reader.cpp io/policy/alpha.cpp io/policy/dense_*.cpp
  io/policy/reading.cpp io/policy/scanner.cpp io/policy/state_rows.cpp value/anderson.cpp
  value/backup.cpp
  value/controller.cpp value/fixed_point.cpp value/policy.cpp value/policy_value.cpp
  value/simplex_grid.cpp)
add_executable(policy_fuzzer policy_fuzzer.cpp ${policy_sources})
target_link_libraries(policy_fuzzer PRIVATE model_io Eigen3::Eigen nlohmann_json::nlohmann_json)
