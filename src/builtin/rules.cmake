# The table of built-ins is generated from table/*.cuh.
add_executable(generate_builtins ${CMAKE_CURRENT_LIST_DIR}/generate.c)
file(GLOB builtin_tables CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/table/*.cuh)
set(builtin_table ${CMAKE_BINARY_DIR}/generated/builtin_table.inc)
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${builtin_table}
  COMMAND generate_builtins ${builtin_table} ${builtin_tables}
  DEPENDS generate_builtins ${builtin_tables})
target_sources(brisk_core PRIVATE ${builtin_table})
