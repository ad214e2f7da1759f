cmake_minimum_required(VERSION 3.21)
project(Brisk VERSION 0.1.0 LANGUAGES C DESCRIPTION "An optimizing CUDA C++ compiler")

set(BRISK_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
option(BRISK_WERROR "Make warnings errors, as CI does" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release or Debug" FORCE)
endif()
include(cmake/FindToolkit.cmake)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
add_compile_options(-Wall -Wextra $<$<BOOL:${BRISK_WERROR}>:-Werror> -Wno-missing-field-initializers -ffp-contract=off)
add_compile_definitions(_GNU_SOURCE)
string(APPEND CMAKE_SHARED_LINKER_FLAGS " -Wl,-z,nodelete") # unloading would leak what is kept between compiles
include_directories(src include ${CMAKE_BINARY_DIR}/generated)
if(BRISK_SANITIZE)
  add_compile_options(-fsanitize=${BRISK_SANITIZE} -fno-omit-frame-pointer -g1)
  # An empty array's end is NULL + 0. gcc defines that, as the next C standard does; this has clang define it too.
  add_compile_options($<$<C_COMPILER_ID:Clang>:-fno-delete-null-pointer-checks>)
  if(BRISK_SANITIZE MATCHES fuzzer) # tracing comparisons takes half of the time, and a dictionary serves better
    add_compile_options(-fno-sanitize-coverage=trace-cmp)
  endif()
  add_link_options(-fsanitize=${BRISK_SANITIZE})
endif()

# Everything below briskcc and the NVRTC library. A generate*.c is a program that runs during the build.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER core_sources EXCLUDE REGEX "/src/(driver|nvrtc|emu)/|/generate[a-z_]*\\.c$")
add_library(brisk_core STATIC ${core_sources})
target_link_libraries(brisk_core PUBLIC m pthread ${CMAKE_DL_LIBS})

file(GLOB tool_sources CONFIGURE_DEPENDS tests/tools/*.c)
foreach(source ${tool_sources})
  get_filename_component(tool ${source} NAME_WE)
  add_executable(${tool} ${source})
  target_link_libraries(${tool} PRIVATE brisk_core)
  set_target_properties(${tool} PROPERTIES RUNTIME_OUTPUT_DIRECTORY tools)
endforeach()

file(GLOB folder_rules CONFIGURE_DEPENDS src/*/rules.cmake)
foreach(rules ${folder_rules})
  include(${rules})
endforeach()

include(cmake/Install.cmake)
