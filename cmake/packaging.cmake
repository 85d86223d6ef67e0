# Installing and packaging. The programs install themselves, in apps/.
include(CMakePackageConfigHelpers)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Pinch)
write_basic_package_version_file(PinchConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS pinch EXPORT PinchTargets COMPONENT development
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/pinch TYPE INCLUDE COMPONENT development)
install(EXPORT PinchTargets NAMESPACE Pinch:: DESTINATION ${config_dir} COMPONENT development)
install(FILES cmake/PinchConfig.cmake ${PROJECT_BINARY_DIR}/PinchConfigVersion.cmake
        DESTINATION ${config_dir} COMPONENT development)

add_custom_command(OUTPUT pinch.1 pinch.bash DEPENDS pinch_program
                   COMMAND pinch_program manual man > pinch.1
                   COMMAND pinch_program manual bash > pinch.bash)
add_custom_target(manual ALL DEPENDS pinch.1 pinch.bash)
install(FILES ${PROJECT_BINARY_DIR}/pinch.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/pinch.bash RENAME pinch
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY problems DESTINATION ${CMAKE_INSTALL_DATADIR}/pinch)
install(FILES scripts/batch.slurm DESTINATION ${CMAKE_INSTALL_DATADIR}/pinch)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/pinch)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/pinch)

# The tarball carries every shared library but the C library, where the programs' RPATH finds them.
install(CODE [[
  file(GET_RUNTIME_DEPENDENCIES EXECUTABLES $<TARGET_FILE:pinch_program>
       RESOLVED_DEPENDENCIES_VAR libraries
       PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|pthread|rt)\\.so")
  file(INSTALL ${libraries} DESTINATION "${CMAKE_INSTALL_PREFIX}/lib/pinch" FOLLOW_SYMLINK_CHAIN)
]] COMPONENT bundled EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME pinch)
set(CPACK_PACKAGE_CONTACT "The Pinch project")
set(CPACK_PACKAGE_DESCRIPTION
    "Solves partially observable Markov decision processes, and plays their policies back.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/package_contents.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS graphviz)
include(CPack)
