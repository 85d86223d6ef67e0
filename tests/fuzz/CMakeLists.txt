# A project of its own, since libFuzzer needs clang and instrumented copies of the readers.
# scripts/fuzz builds and runs it.
cmake_minimum_required(VERSION 3.25)
project(PinchFuzzers LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
cmake_path(SET root NORMALIZE "${PROJECT_SOURCE_DIR}/../..")
include(${root}/cmake/dependencies.cmake)

add_compile_options(-O1 -g1 -D_GLIBCXX_ASSERTIONS -fsanitize=fuzzer-no-link,address,undefined
                    -fno-sanitize-recover=all)
set_source_files_properties(${root}/src/io/text/limits.cpp PROPERTIES
  COMPILE_DEFINITIONS FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
add_link_options(-fsanitize=fuzzer,address,undefined)

function(add_folders target)
  list(TRANSFORM ARGN REPLACE "(.+)" "${root}/src/\\1/*.cpp")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${target} STATIC ${sources})
endfunction()

add_folders(model_io base model io/text io/models)
target_include_directories(model_io PUBLIC ${root}/include ${root}/src ${root}/tests)
target_link_libraries(model_io PUBLIC
  Boost::headers Eigen3::Eigen FastFloat::fast_float fmt::fmt nlohmann_json::nlohmann_json
  pugixml::pugixml simdjson::simdjson TBB::tbb ZLIB::ZLIB)

add_executable(model_fuzzer model_fuzzer.cpp)
target_link_libraries(model_fuzzer PRIVATE model_io)

# Reading a controller evaluates it, which takes the backups too.
add_folders(policy_io kernels policy controllers bounds io/policies)
target_link_libraries(policy_io PUBLIC model_io hwy::hwy)

add_executable(policy_fuzzer policy_fuzzer.cpp)
target_link_libraries(policy_fuzzer PRIVATE policy_io)
