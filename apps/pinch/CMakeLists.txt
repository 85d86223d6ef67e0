file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
pinch_add_program(pinch ${sources})
target_include_directories(pinch_program SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(pinch_program PRIVATE Boost::headers)
# The work is in the library, and more optimisation here would only slow the build.
target_compile_options(pinch_program PRIVATE $<$<CONFIG:Release>:-O1>)
install(TARGETS pinch_program)
