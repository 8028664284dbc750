pkg_check_modules(SCREEN_LIBRARIES REQUIRED IMPORTED_TARGET ${NEEDS_SDL} ${NEEDS_GLEW})

find_sources(sources *.c)
add_library(screen STATIC ${sources})
target_link_libraries(screen PUBLIC figure PkgConfig::SCREEN_LIBRARIES)
target_compile_definitions(screen PUBLIC GLEW_NO_GLU)
