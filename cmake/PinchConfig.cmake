include(CMakeFindDependencyMacro)
# The library is static, so programs link to these too. They include none of their headers.
foreach(package fmt hwy pugixml simdjson TBB ZLIB)
  find_dependency(${package})
endforeach()
include("${CMAKE_CURRENT_LIST_DIR}/PinchTargets.cmake")
