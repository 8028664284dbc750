pkg_check_modules(FIGURE_LIBRARIES REQUIRED IMPORTED_TARGET ${NEEDS_CAIRO} ${NEEDS_PANGO} ${NEEDS_LIBPNG})

# Figures link no GL, so that they need no display.
find_sources(figure_sources figure/*.c controls/*.c movies/*.c)
add_library(figure STATIC ${figure_sources})
target_link_libraries(figure PUBLIC sim PkgConfig::FIGURE_LIBRARIES)
if(PAGE_TEMPLATE)
  set_source_files_properties(figure/html_file.c PROPERTIES COMPILE_DEFINITIONS PAGE_TEMPLATE="${PAGE_TEMPLATE}"
                              OBJECT_DEPENDS ${PAGE_TEMPLATE})
  add_dependencies(figure page_template)
endif()
if(QFRINGE_SANITIZE) # in each program itself, since the linker takes nothing unasked for from a library
  target_sources(figure INTERFACE leak_suppressions.c)
endif()

if(QFRINGE_WINDOW)
  add_subdirectory(gl)
endif()
