# The component `runtime` is what the wheel holds. The libraries with NVRTC's name go into a folder of their own, where
# no program finds them unasked.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS briskcc COMPONENT runtime)
install(TARGETS brisk_emu nvrtc12 nvrtc13 DESTINATION lib/brisk COMPONENT runtime)

install(TARGETS brisk EXPORT Brisk)
install(FILES include/brisk.h TYPE INCLUDE)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Brisk)
write_basic_package_version_file(BriskConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT Brisk NAMESPACE Brisk:: FILE BriskConfig.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_BINARY_DIR}/BriskConfigVersion.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH headers_from_pkgconfig /${CMAKE_INSTALL_LIBDIR}/pkgconfig /${CMAKE_INSTALL_INCLUDEDIR})
configure_file(cmake/brisk.pc.in brisk.pc @ONLY)
install(FILES ${CMAKE_BINARY_DIR}/brisk.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(option_docs ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/cmake/option_docs.py)
add_custom_command(
  OUTPUT briskcc.1 briskcc.bash
  COMMAND ${option_docs} man $<TARGET_FILE:briskcc> briskcc.1
  COMMAND ${option_docs} bash $<TARGET_FILE:briskcc> briskcc.bash
  DEPENDS briskcc cmake/option_docs.py)
add_custom_target(manual ALL DEPENDS briskcc.1 briskcc.bash)
install(FILES ${CMAKE_BINARY_DIR}/briskcc.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${CMAKE_BINARY_DIR}/briskcc.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME briskcc)
