cmake_minimum_required(VERSION 3.25)
project(Pinch VERSION 0.1.1 DESCRIPTION "A fast POMDP solver with guaranteed bounds" LANGUAGES CXX)

option(PINCH_WERROR "Treat compiler warnings as errors" OFF)
option(PINCH_PRECOMPILE "Precompile common headers, which speeds up a clean build" OFF)
option(PINCH_UNITY "Compile each folder of the library as one file" OFF)
option(PINCH_TESTS "Offer the targets that build tests and microbenchmarks" ${PROJECT_IS_TOP_LEVEL})
option(PINCH_PYTHON "Build the Python module; `scripts/setup python` prepares for it" OFF)
set(PINCH_MODELS_DIR "${PROJECT_SOURCE_DIR}/../shared/models"
    CACHE PATH "Public benchmark models; tests that need them are skipped if it is missing")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# The library is linked into shared modules too. Hidden symbols keep its calls direct there.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                    $<$<BOOL:${PINCH_WERROR}>:-Werror>)

# Where the tarball keeps its libraries, seen from bin/ and from libexec/pinch/.
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib/pinch;$ORIGIN/../../lib/pinch")
# Otherwise the build pads its own RPATH with empty entries, which mean the current folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
add_link_options(LINKER:--as-needed,--disable-new-dtags)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)

if(PINCH_TESTS)
  enable_testing()
endif()
add_subdirectory(src)
add_subdirectory(apps)
include(cmake/packaging.cmake)
if(PINCH_TESTS)
  add_subdirectory(tests EXCLUDE_FROM_ALL)
  add_subdirectory(benchmarks EXCLUDE_FROM_ALL)
endif()
if(PINCH_UNITY)
  include(cmake/unity_build.cmake)
endif()
if(PINCH_PRECOMPILE)
  include(cmake/precompiled_headers.cmake)
endif()
