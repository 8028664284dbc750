find_sources(sources *.c)
list(FILTER sources EXCLUDE REGEX "/app/window/")
add_executable(qfringe ${sources})
target_link_libraries(qfringe PRIVATE figure library)
target_compile_definitions(qfringe PRIVATE HAVE_WINDOW=$<BOOL:${QFRINGE_WINDOW}>)

if(QFRINGE_WINDOW)
  add_subdirectory(window)
endif()
