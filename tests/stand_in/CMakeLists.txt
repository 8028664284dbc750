# The stand-in has the driver's name, so that the program finds it when it opens the driver. Being first on a
# program's link line, it also takes the place of the runtime. If it lacks a function that the program calls,
# the linker takes the whole real runtime instead, and the tests find no GPU.
pkg_check_modules(STAND_IN_GLIB REQUIRED IMPORTED_TARGET glib-2.0)
add_library(stand_in SHARED devices.c kernels.cu launches.c libraries.c memory.c)
set_target_properties(stand_in PROPERTIES OUTPUT_NAME cuda SOVERSION 1 CUDA_RUNTIME_LIBRARY None)
target_include_directories(stand_in SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(stand_in PRIVATE PkgConfig::STAND_IN_GLIB m)
target_link_options(stand_in INTERFACE LINKER:--no-as-needed) # its callers are in libraries that come later

add_executable(qfringe_stand_in $<TARGET_OBJECTS:qfringe>)
get_target_property(program_libraries qfringe LINK_LIBRARIES)
set_target_properties(qfringe_stand_in PROPERTIES LINKER_LANGUAGE CXX
                      LINK_LIBRARIES "stand_in;${program_libraries}")

foreach(name IN ITEMS test_launches test_cuda_libraries)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE stand_in test_support)
  add_test(NAME ${name} COMMAND ${name} $<TARGET_FILE:stand_in> WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 600)
endforeach()
