file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(pinch STATIC ${sources})
add_library(Pinch::pinch ALIAS pinch)
target_include_directories(pinch PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include;${CMAKE_CURRENT_SOURCE_DIR}>")
target_compile_features(pinch PUBLIC cxx_std_20)
target_link_libraries(pinch
  PUBLIC "$<BUILD_INTERFACE:fmt::fmt;TBB::tbb>"
  PRIVATE fmt::fmt hwy::hwy pugixml::pugixml simdjson::simdjson TBB::tbb ZLIB::ZLIB
          "$<BUILD_INTERFACE:Boost::headers;Eigen3::Eigen;FastFloat::fast_float;nlohmann_json::nlohmann_json>")

file(GLOB proof_sources certificate/*.cpp)
set_source_files_properties(${proof_sources} PROPERTIES COMPILE_OPTIONS -frounding-math)

# The kernels keep vectors in arrays and members, which SVE forbids, so on arm64 they use NEON.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  target_compile_definitions(pinch PRIVATE
    "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
endif()
