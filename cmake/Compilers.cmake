# Language levels, warnings and sanitizers, the same for every target.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(_GNU_SOURCE QFRINGE_VERSION="${PROJECT_VERSION}")

set(host_flags -Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wvla -fno-math-errno)
if(QFRINGE_WERROR)
  list(APPEND host_flags -Werror)
endif()
if(QFRINGE_SANITIZE)
  list(APPEND host_flags -fsanitize=${QFRINGE_SANITIZE} -fno-sanitize-recover=all -g1 -O1
       -fno-omit-frame-pointer)
  add_compile_definitions(SANITIZED)
  add_link_options(-fsanitize=${QFRINGE_SANITIZE})
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${host_flags}>"
                    "$<$<COMPILE_LANGUAGE:C>:-Wpedantic;-Wstrict-prototypes;-Wmissing-prototypes>"
                    "$<$<COMPILE_LANG_AND_ID:C,GNU>:-Wdouble-promotion>") # clang flags every NAN

# Sets `result` to the files below the current folder that match the patterns.
function(find_sources result)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${ARGN})
  set(${result} ${found} PARENT_SCOPE)
endfunction()

# The targets that follow in this folder go into the shared library too. Hidden names keep them as fast as in a program.
macro(compile_for_library)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  set(CMAKE_C_VISIBILITY_PRESET hidden)
endmacro()
