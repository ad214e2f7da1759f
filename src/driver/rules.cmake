file(GLOB_RECURSE driver_sources CONFIGURE_DEPENDS src/driver/*.c)
add_executable(briskcc ${driver_sources})
target_link_libraries(briskcc PRIVATE brisk_core)
add_dependencies(briskcc brisk_emu)
# Programs that link a sanitized emulator need the sanitizers' libraries.
set_property(SOURCE src/driver/link.c PROPERTY COMPILE_DEFINITIONS BRISK_SANITIZE="${BRISK_SANITIZE}")
target_link_options(briskcc PRIVATE -no-pie) # so that starting it relocates nothing
