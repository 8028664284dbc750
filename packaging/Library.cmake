# Installs libqfringe, with the files by which CMake and pkg-config find it.
include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)

set(static_needs ${CJSON_LIBRARIES} ${KISS_FFT_LIBRARIES} cminpack m pthread ${CMAKE_DL_LIBS})
if(HAVE_CUDA) # whose runtime is inside the archive
  list(APPEND static_needs rt stdc++)
endif()
set_target_properties(qfringe_shared PROPERTIES EXPORT_NAME qfringe INSTALL_RPATH_USE_LINK_PATH ON)
set_target_properties(qfringe_static PROPERTIES EXPORT_NAME static INTERFACE_LINK_LIBRARIES "${static_needs}")
install(TARGETS qfringe_shared qfringe_static EXPORT qfringe INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ../include/qfringe.h TYPE INCLUDE)

set(cmake_files ${CMAKE_INSTALL_LIBDIR}/cmake/qfringe)
write_basic_package_version_file(qfringe-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT qfringe NAMESPACE qfringe:: FILE qfringe-config.cmake DESTINATION ${cmake_files})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/qfringe-config-version.cmake DESTINATION ${cmake_files})

# Its paths start from its own folder, since --prefix is chosen only when it is installed.
file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN static_needs " -l" static_flags)
configure_file(qfringe.pc.in qfringe.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/qfringe.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
