pkg_check_modules(WINDOW_LIBRARIES REQUIRED IMPORTED_TARGET ${NEEDS_IMGUI} ${NEEDS_FONTCONFIG})

find_sources(sources *.c *.cpp)
target_sources(qfringe PRIVATE ${sources})
target_link_libraries(qfringe PRIVATE screen PkgConfig::WINDOW_LIBRARIES)
