# The gallery, colour tables and shaders are inside the program, so it needs no file of these to run.
include(GNUInstallDirs)
include(Library.cmake)
if(NOT QFRINGE_PROGRAM)
  return()
endif()

# A cluster's MPI is often outside the loader's usual folders.
set_target_properties(qfringe PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS qfringe)

configure_file(qfringe.1.in qfringe.1 @ONLY)
set(manual_page ${CMAKE_CURRENT_BINARY_DIR}/qfringe.1)
execute_process(COMMAND gzip -9 --no-name --force --keep ${manual_page} COMMAND_ERROR_IS_FATAL ANY)
install(FILES ${manual_page}.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

file(READ ../LICENSE licence)
file(READ ../NOTICE notices)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/copyright "${licence}\n\n${notices}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ../LICENSE ../NOTICE)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/copyright TYPE DOC)
install(DIRECTORY ../docs TYPE DOC)

set(CPACK_DEBIAN_PACKAGE_DEPENDS "fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ffmpeg, fonts-liberation")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "openmpi-bin")
# The program does not link these, so dpkg-shlibdeps cannot see them.
get_property(loaded GLOBAL PROPERTY LOADED_WHEN_NEEDED)
foreach(link IN LISTS loaded)
  file(REAL_PATH ${link} library)
  execute_process(COMMAND dpkg-query --search ${library} OUTPUT_VARIABLE owner ERROR_QUIET)
  if(owner MATCHES "^([^: ]+):")
    string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS ", ${CMAKE_MATCH_1}")
  endif()
endforeach()
if(QFRINGE_WINDOW)
  install(FILES qfringe.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
  install(FILES qfringe.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
  # SDL loads EGL by name, for Wayland and for screenshots with no display.
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libegl1")
  string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS ", fonts-inter")
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/Maintainer.cmake)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/DebianPolicy.cmake)
set(CPACK_PACKAGE_DESCRIPTION
    "qfringe computes Landau-Zener-Stückelberg maps by quantum jumps and by the
master equation, on processors and NVIDIA GPUs. It shows them live in a window,
fits them to measured data, and exports figures, movies, pages and data. Its
solvers are also here as a C library.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
