add_library(pinch_appl STATIC belief_graph.cpp options.cpp playback.cpp)
target_link_libraries(pinch_appl PUBLIC pinch_app_common)

foreach(name pomdpsol pomdpsim pomdpeval polgraph pomdpconvert)
  pinch_add_program(${name} ${name}.cpp)
  target_link_libraries(${name}_program PRIVATE pinch_appl)
  # Off the search path, so that they shadow the originals only for those who ask.
  install(TARGETS ${name}_program DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/pinch)
endforeach()
