# These know only qfringe.h, so they also run where only the library is built, or for another processor.
foreach(kind shared static)
  add_executable(test_library_${kind} test_library.c)
  target_include_directories(test_library_${kind} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(test_library_${kind} PRIVATE qfringe_${kind} PkgConfig::CMOCKA Threads::Threads m)
  add_test(NAME test_library_${kind} COMMAND test_library_${kind})
  set_tests_properties(test_library_${kind} PROPERTIES LABELS unit TIMEOUT 600)
endforeach()
