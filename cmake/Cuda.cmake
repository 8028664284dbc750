# Sets HAVE_CUDA, and the GPU architectures, where a toolkit of version 12 or newer exists.

# The architectures of this machine's GPUs, such as 86;90.
function(find_installed_gpus result)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE listed RESULT_VARIABLE failed ERROR_QUIET)
  set(found "")
  if(NOT failed)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]" found "${listed}")
    string(REPLACE "." "" found "${found}")
    list(REMOVE_DUPLICATES found)
  endif()
  set(${result} "${found}" PARENT_SCOPE)
endfunction()

# What the toolkit compiles for, oldest first.
function(find_known_architectures result)
  execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --list-gpu-code OUTPUT_VARIABLE known)
  string(REGEX MATCHALL "[0-9]+" known "${known}")
  list(FILTER known INCLUDE REGEX "^(7[5-9]|[89][0-9]|[1-9][0-9][0-9])$")
  list(SORT known COMPARE NATURAL)
  set(${result} ${known} PARENT_SCOPE)
endfunction()

# A bare number stands for machine code and PTX, which the driver compiles for any later GPU.
function(choose_architectures result installed)
  find_known_architectures(known)
  set(native "")
  foreach(gpu IN LISTS installed)
    if(gpu IN_LIST known)
      list(APPEND native ${gpu})
    endif()
  endforeach()
  if(QFRINGE_GPU STREQUAL "release")
    list(POP_BACK known newest)
    list(TRANSFORM known APPEND -real)
    set(chosen ${known} ${newest})
  elseif(NOT QFRINGE_GPU MATCHES "^(auto|one)$")
    set(chosen ${QFRINGE_GPU})
  elseif(native AND native STREQUAL installed)
    set(chosen ${native})
  elseif(QFRINGE_GPU STREQUAL "one")
    set(chosen 75)
  else()
    set(chosen 75 80-real 90-real) # as on a cluster's login node, whose GPUs are elsewhere
  endif()
  set(${result} ${chosen} PARENT_SCOPE)
endfunction()

set(HAVE_CUDA OFF)
if(QFRINGE_CUDA)
  find_installed_gpus(installed_gpus)
  find_package(CUDAToolkit 12 QUIET)
  if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
    set(HAVE_CUDA ON)
  else()
    # Forget a toolkit that is too old, so that the next run finds its successor.
    get_cmake_property(remembered CACHE_VARIABLES)
    list(FILTER remembered INCLUDE REGEX "^(CUDAToolkit_(BIN_DIR|NVCC_EXECUTABLE|SENTINEL_FILE)|CUDA_CUDART)$")
    foreach(name IN LISTS remembered)
      unset(${name} CACHE)
    endforeach()
    if(installed_gpus)
      message(NOTICE
        "This machine has an NVIDIA GPU, but no CUDA toolkit of version 12 or newer, so qfringe will compute\n"
        "on the processors. To use the GPU, install the package nvidia-cuda-toolkit (Ubuntu 24.04, Debian 13\n"
        "or later) or cuda-toolkit from https://developer.nvidia.com/cuda-downloads, and build again.")
    endif()
  endif()
endif()
add_compile_definitions(HAVE_CUDA=$<BOOL:${HAVE_CUDA}>)
if(NOT HAVE_CUDA)
  message(STATUS "Building without CUDA: qfringe will compute on processors")
  return()
endif()

choose_architectures(CMAKE_CUDA_ARCHITECTURES "${installed_gpus}")
message(STATUS "CUDA ${CUDAToolkit_VERSION} for ${CMAKE_CUDA_ARCHITECTURES}")

set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static) # so that the program starts where there is no driver
enable_language(CUDA)
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra,-Wshadow>")
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-Xfatbin=-compress-all>") # or each architecture adds 11 MB
if(QFRINGE_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings;-Xcompiler=-Werror>")
endif()
