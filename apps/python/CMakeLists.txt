# Lays the package out in python/ of the build tree, so that it can be imported from there.
if(NOT PINCH_PYTHON)
  return()
endif()

if(NOT SKBUILD)
  set(Python_EXECUTABLE ${PROJECT_SOURCE_DIR}/build/venv/bin/python
      CACHE FILEPATH "A Python with the packages of tests/python/requirements.txt")
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind REQUIRED CONFIG)

set(import_dir ${PROJECT_BINARY_DIR}/python)
set(package_dir ${import_dir}/pinch_pomdp)
file(MAKE_DIRECTORY ${package_dir})
file(GLOB python_sources CONFIGURE_DEPENDS pinch_pomdp/*.py)
foreach(source IN LISTS python_sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package_dir}/${name} SYMBOLIC)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(python_module NB_SUPPRESS_WARNINGS NB_DOMAIN pinch ${sources})
target_include_directories(python_module PRIVATE ..)
target_compile_definitions(python_module PRIVATE PINCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(python_module PRIVATE pinch)
set_target_properties(python_module PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package_dir})
target_compile_options(nanobind-static PRIVATE -w)
# A clean build of either is mostly the parsing of the same headers.
if(PINCH_PRECOMPILE OR SKBUILD)
  set_target_properties(python_module nanobind-static PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()

nanobind_add_stub(python MODULE pinch_pomdp._core OUTPUT ${package_dir}/_core.pyi
                  MARKER_FILE ${package_dir}/py.typed PYTHON_PATH ${import_dir} DEPENDS python_module)

# What a wheel holds.
set(wheel COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS python_module LIBRARY DESTINATION pinch_pomdp ${wheel})
install(FILES ${python_sources} ${package_dir}/_core.pyi ${package_dir}/py.typed
        DESTINATION pinch_pomdp ${wheel})
if(SKBUILD)
  install(TARGETS pinch_program RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR} ${wheel})
endif()

if(PINCH_TESTS)
  add_test(NAME python.pytest COMMAND ${Python_EXECUTABLE} -m pytest)
  file(GLOB_RECURSE examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.py)
  add_test(NAME python.types COMMAND ${Python_EXECUTABLE} -m mypy --cache-dir ${PROJECT_BINARY_DIR}/mypy
                                     ${package_dir} scripts/benchmark_python.py ${examples})
  set_tests_properties(python.pytest python.types PROPERTIES LABELS python TIMEOUT 300
                       WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} ENVIRONMENT PYTHONPATH=${import_dir})
endif()
