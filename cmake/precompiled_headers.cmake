# Parsing the standard library takes about half of a clean build. Compiler caches and clang-tidy
# cannot use GCC's precompiled headers, so they are for builds that start from nothing.
set(standard_headers
  <algorithm> <array> <atomic> <chrono> <cmath> <deque> <filesystem> <fstream> <functional> <map>
  <memory> <mutex> <numeric> <optional> <set> <span> <string> <string_view> <unordered_map>
  <variant> <vector> <fmt/format.h>)
target_precompile_headers(pinch PRIVATE ${standard_headers})
target_precompile_headers(pinch_program PRIVATE ${standard_headers} <nlohmann/json.hpp>)

# These files have flags of their own.
file(GLOB own_flags src/certificate/*.cpp)
set_source_files_properties(${own_flags} TARGET_DIRECTORY pinch PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

if(PINCH_TESTS)
  get_directory_property(test_programs DIRECTORY tests DEFINITION test_programs)
  list(REMOVE_ITEM test_programs kernels_tests)
  target_precompile_headers(kernels_tests PRIVATE ${standard_headers} <gmock/gmock.h> <nlohmann/json.hpp>)
  foreach(program IN LISTS test_programs)
    target_precompile_headers(${program} REUSE_FROM kernels_tests)
  endforeach()
endif()
