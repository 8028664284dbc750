cmake_minimum_required(VERSION 3.22)
project(qfringe VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "Interference maps of a driven qubit")

option(QFRINGE_CUDA "Use CUDA where version 12 or newer is installed" ON)
option(QFRINGE_MPI "Use MPI where it is installed" ON)
option(QFRINGE_WINDOW "Build the window (SDL2, OpenGL, Dear ImGui)" ON)
option(QFRINGE_TESTS "Build the tests" OFF)
option(QFRINGE_FUZZ "Build the fuzzers (needs clang)" OFF)
option(QFRINGE_WERROR "Treat warnings as errors" OFF)
set(QFRINGE_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")
set(QFRINGE_GPU auto CACHE STRING "GPU code: auto, one, release, or architectures such as 80;90")

include(cmake/Compilers.cmake)
include(cmake/Cuda.cmake)
include(cmake/Libraries.cmake)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# Includes and links point one way: app -> render -> sim -> kernels.
add_subdirectory(kernels)
if(QFRINGE_FUZZ) # not in kernels/, which read no user's text and would slow to a crawl
  add_compile_options($<$<COMPILE_LANGUAGE:C>:-fsanitize=fuzzer-no-link>)
endif()
add_subdirectory(sim)
add_subdirectory(render)
add_subdirectory(app)
add_subdirectory(packaging)

if(QFRINGE_TESTS OR QFRINGE_FUZZ)
  enable_testing()
  add_subdirectory(tests)
endif()
