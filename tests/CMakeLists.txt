if(QFRINGE_FUZZ)
  # Each fuzz/fuzz_NAME.c gets a short seeded run from the samples in fuzz/seeds/NAME/.
  set(QFRINGE_FUZZ_RUNS 20000 CACHE STRING "Inputs that each fuzzer tries")
  find_sources(fuzzers fuzz/fuzz_*.c)
  foreach(source IN LISTS fuzzers)
    cmake_path(GET source STEM name)
    string(REPLACE fuzz_ "" subject ${name})
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE figure)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/corpus/${subject})
    add_test(NAME ${name} COMMAND ${name} -seed=1 -runs=${QFRINGE_FUZZ_RUNS} -verbosity=0
             corpus/${subject} ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/seeds/${subject})
    set_tests_properties(${name} PROPERTIES LABELS fuzz)
  endforeach()
endif()
if(NOT QFRINGE_TESTS)
  return()
endif()

# A test that needs a GPU and finds none exits with 77, and CTest reports it skipped.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET ${NEEDS_CMOCKA})
add_subdirectory(library)
if(NOT QFRINGE_PROGRAM)
  return()
endif()

find_sources(support_sources support/*.c)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC figure PkgConfig::CMOCKA)

find_sources(unit_tests unit/test_*.c)
foreach(source IN LISTS unit_tests)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS unit SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()

if(HAVE_CUDA)
  add_subdirectory(stand_in)
endif()

# These use the program as a user would. The system's Python is the one that has the system's NumPy.
find_program(QFRINGE_PYTHON python3 HINTS /usr/bin REQUIRED)
find_sources(program_tests cli/test_*.py)
foreach(source IN LISTS program_tests)
  cmake_path(GET source STEM name)
  string(REPLACE test_ cli_ name ${name})
  add_test(NAME ${name} COMMAND ${QFRINGE_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${source})
  set_tests_properties(${name} PROPERTIES LABELS cli TIMEOUT 900 SKIP_RETURN_CODE 77
                       ENVIRONMENT QFRINGE=$<TARGET_FILE:qfringe>)
endforeach()
