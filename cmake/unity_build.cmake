# Compiles each folder of the library as one file, which takes a third of the time. The checks that
# build it yet again use this, so the files of a folder must not share a private name.
set_target_properties(pinch PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
get_target_property(sources pinch SOURCES)
# These have flags or macros of their own, or are replaced by a test when it links.
list(FILTER sources EXCLUDE REGEX "/src/(base/parallel\\.cpp|certificate/|kernels/|io/text/source\\.cpp)")
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
  string(MAKE_C_IDENTIFIER ${folder} group)
  set_source_files_properties(${source} TARGET_DIRECTORY pinch PROPERTIES UNITY_GROUP ${group})
endforeach()
