# brisk_emulator is the emulated device, for tools. brisk_emu adds the runtime API and takes the place of cudart:
# one object that holds all it needs of the compiler, and exports only CUDA's names.
file(GLOB_RECURSE emulator_sources CONFIGURE_DEPENDS src/emu/*.c)
list(FILTER emulator_sources EXCLUDE REGEX "/src/emu/runtime/")
add_library(brisk_emulator STATIC ${emulator_sources})
target_link_libraries(brisk_emulator PUBLIC brisk_core)
target_compile_options(brisk_emulator PRIVATE -O2 -ftree-vectorize -fno-trapping-math -fno-math-errno) # in a debug build too, since most tests spend their time here

file(GLOB runtime_sources CONFIGURE_DEPENDS src/emu/runtime/*.c)
add_library(brisk_emu_runtime OBJECT ${runtime_sources})
target_include_directories(brisk_emu_runtime SYSTEM PRIVATE ${BRISK_CUDA_ROOT}/include)
set_target_properties(brisk_emu_runtime PROPERTIES C_VISIBILITY_PRESET default)

add_custom_command(
  OUTPUT brisk_emu.o
  COMMAND ${CMAKE_LINKER} -r -o brisk_emu.o $<TARGET_OBJECTS:brisk_emu_runtime> $<TARGET_FILE:brisk_emulator>
          $<TARGET_FILE:brisk_core>
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=cuda* --keep-global-symbol=__cuda* brisk_emu.o
  DEPENDS brisk_emu_runtime $<TARGET_OBJECTS:brisk_emu_runtime> brisk_emulator brisk_core
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(brisk_emu STATIC ${CMAKE_BINARY_DIR}/brisk_emu.o)
set_target_properties(brisk_emu PROPERTIES LINKER_LANGUAGE C)

foreach(tool brisk-run emu-arithmetic)
  if(TARGET ${tool})
    target_link_libraries(${tool} PRIVATE brisk_emulator)
  endif()
endforeach()
