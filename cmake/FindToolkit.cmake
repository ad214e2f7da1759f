# Sets BRISK_CUDA_ROOT, whose headers the build needs. The search follows src/api/toolkit.c, so briskcc finds the same
# toolkit. Where there is none, NVIDIA's wheels go into the build folder.
set(brisk_libdevice nvvm/libdevice/libdevice.10.bc)
set(brisk_wheels ${CMAKE_BINARY_DIR}/wheels)

function(brisk_search_toolkit)
  find_program(ptxas ptxas NO_CACHE NO_DEFAULT_PATH PATHS ENV PATH)
  if(ptxas)
    file(REAL_PATH ${ptxas} ptxas)
    cmake_path(GET ptxas PARENT_PATH tools)
    cmake_path(GET tools PARENT_PATH on_path)
  endif()
  foreach(root "${BRISK_CUDA_ROOT}" "$ENV{CUDA_HOME}" "$ENV{CUDA_PATH}" "${on_path}" /usr/local/cuda /opt/cuda
               ${brisk_wheels}/nvidia/cu13)
    if(root AND EXISTS ${root}/${brisk_libdevice})
      set(BRISK_CUDA_ROOT ${root} CACHE PATH "The CUDA toolkit" FORCE)
      return()
    endif()
  endforeach()
  unset(BRISK_CUDA_ROOT CACHE)
endfunction()

function(brisk_provide_wheels)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  execute_process(COMMAND ${Python3_EXECUTABLE} -c "import nvidia.cu13 as wheels; print(wheels.__path__[0], end='')"
                  OUTPUT_VARIABLE installed ERROR_QUIET)
  if(EXISTS "${installed}/${brisk_libdevice}" AND EXISTS "${installed}/include/crt")
    file(MAKE_DIRECTORY ${brisk_wheels}/nvidia)
    file(CREATE_LINK ${installed} ${brisk_wheels}/nvidia/cu13 SYMBOLIC)
    return()
  endif()
  message(STATUS "Found no CUDA toolkit; fetching NVIDIA's wheels into ${brisk_wheels}")
  file(REMOVE_RECURSE ${brisk_wheels} ${brisk_wheels}.partial)
  execute_process(COMMAND ${Python3_EXECUTABLE} -m pip install --quiet --no-deps --target ${brisk_wheels}.partial
                          --requirement ${PROJECT_SOURCE_DIR}/cmake/toolkit-wheels.txt COMMAND_ERROR_IS_FATAL ANY)
  file(CREATE_LINK lib ${brisk_wheels}.partial/nvidia/cu13/lib64 SYMBOLIC) # where the wheels' nvcc looks
  file(RENAME ${brisk_wheels}.partial ${brisk_wheels})
endfunction()

brisk_search_toolkit()
if(NOT BRISK_CUDA_ROOT)
  brisk_provide_wheels()
  brisk_search_toolkit()
endif()
message(STATUS "CUDA toolkit: ${BRISK_CUDA_ROOT}")
