set_property(SOURCE src/api/brisk.c PROPERTY COMPILE_DEFINITIONS BRISK_VERSION="${PROJECT_VERSION}")

# libbrisk.so exports only what brisk.h declares.
add_library(brisk SHARED src/api/brisk.c)
target_link_libraries(brisk PRIVATE brisk_core)
target_include_directories(brisk INTERFACE $<INSTALL_INTERFACE:include>)
set_target_properties(brisk PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR})
