# libqfringe, shared and static. Both hold the core and the kernels, and export only what qfringe.h declares.
find_sources(sources *.c)
add_library(library OBJECT ${sources})
target_link_libraries(library PUBLIC core)

add_library(qfringe_shared SHARED)
target_link_libraries(qfringe_shared PRIVATE library)
target_link_options(qfringe_shared PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
set_target_properties(qfringe_shared PROPERTIES OUTPUT_NAME qfringe VERSION ${PROJECT_VERSION} SOVERSION 0
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# An archive cannot hide names such as phrase or plan_copy, so all is first linked into one object.
set(archives $<TARGET_FILE:core> $<TARGET_FILE:kernels> $<$<BOOL:${HAVE_CUDA}>:${CUDA_cudart_static_LIBRARY}>)
add_custom_command(
  OUTPUT qfringe.o
  COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -Wl,--force-group-allocation -o qfringe.o
          $<TARGET_OBJECTS:library> ${archives}
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=qf_* qfringe.o
  DEPENDS library $<TARGET_OBJECTS:library> core kernels
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(qfringe_static STATIC ${CMAKE_CURRENT_BINARY_DIR}/qfringe.o)
set_target_properties(qfringe_static PROPERTIES OUTPUT_NAME qfringe LINKER_LANGUAGE C
                      ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
