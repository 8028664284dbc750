file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/assets/* ${PROJECT_SOURCE_DIR}/scenes/*.json
     ${PROJECT_SOURCE_DIR}/scenes/*.csv)
list(TRANSFORM embedded PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE embedded_paths)
add_custom_command(
  OUTPUT asset_table.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${embedded}" -DOUTPUT=asset_table.c
          -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  DEPENDS ${embedded_paths} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  VERBATIM)

# The core goes into libqfringe, so it uses no GLib, MPI or files.
compile_for_library()
find_sources(core_sources assets.c text/*.c expression/*.c process/*.c scene/*.c evaluator/*.c fit/*.c)
add_library(core STATIC ${core_sources} asset_table.c)
target_link_libraries(core PUBLIC kernels PkgConfig::CJSON PkgConfig::CMINPACK)
add_subdirectory(library)
if(NOT QFRINGE_PROGRAM)
  return()
endif()

pkg_check_modules(SIM_LIBRARIES REQUIRED IMPORTED_TARGET ${NEEDS_GLIB} ${NEEDS_LIBZIP})
find_sources(sources *.c *.cpp)
list(REMOVE_ITEM sources ${core_sources})
list(FILTER sources EXCLUDE REGEX "/sim/library/[^/]*$")
if(QFRINGE_MPI)
  find_package(MPI ${NEEDS_MPI_STANDARD} COMPONENTS C QUIET)
endif()
if(QFRINGE_MPI AND MPI_C_FOUND)
  list(FILTER sources EXCLUDE REGEX "/sim/cluster/alone\\.c$")
  set(mpi MPI::MPI_C)
else()
  message(STATUS "Building without MPI: qfringe will compute in one process")
  list(FILTER sources EXCLUDE REGEX "/sim/cluster/")
  list(APPEND sources cluster/alone.c)
endif()
add_library(sim STATIC ${sources})
target_compile_definitions(sim PUBLIC ${LIBRARY_VERSION_LIMITS})
target_link_libraries(sim PUBLIC core PkgConfig::SIM_LIBRARIES PRIVATE ${mpi})
load_when_needed(sim HDF5 ${NEEDS_HDF5})
load_when_needed(sim NETCDF ${NEEDS_NETCDF})
load_when_needed(sim MATIO ${NEEDS_MATIO})
