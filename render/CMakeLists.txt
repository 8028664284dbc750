pkg_check_modules(FIGURE_LIBRARIES REQUIRED IMPORTED_TARGET pangocairo libpng)

# Figures link no GL, so that they need no display.
find_sources(figure_sources figure/*.c)
add_library(figure STATIC ${figure_sources})
target_link_libraries(figure PUBLIC sim PkgConfig::FIGURE_LIBRARIES)

if(QFRINGE_WINDOW)
  add_subdirectory(gl)
endif()
