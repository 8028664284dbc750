# The least version of each library, and the call that needs it. docs/install.md lists them too.
set(NEEDS_GLIB glib-2.0>=2.68)            # g_string_replace, g_memdup2
set(NEEDS_CJSON libcjson>=1.7.13)         # cJSON_SetValuestring
set(NEEDS_LIBZIP libzip>=1.5)             # zip_source_buffer_fragment
set(NEEDS_KISS_FFT kissfft-float>=131.1)  # its pkg-config file
set(NEEDS_CMINPACK cminpack>=1.3)         # its pkg-config file
set(NEEDS_CAIRO cairo>=1.16)              # cairo_pdf_surface_set_metadata
set(NEEDS_PANGO pangocairo>=1.46)         # pango_attr_overline_new
set(NEEDS_LIBPNG libpng>=1.6)
set(NEEDS_SDL sdl2>=2.0.18)               # a wheel's preciseY
set(NEEDS_GLEW glew>=2.0)                 # core profiles
set(NEEDS_IMGUI imgui>=1.86)
set(NEEDS_FONTCONFIG fontconfig>=2.13)
set(NEEDS_HDF5 hdf5>=1.10)                # virtual data sets, which it must refuse
set(NEEDS_NETCDF netcdf>=4.6)             # nc_open_mem
set(NEEDS_MATIO matio>=1.5.12)            # Mat_LogInitFunc
set(NEEDS_CMOCKA cmocka>=1.1)
set(NEEDS_MPI_STANDARD 3.0)               # MPI_Win_allocate_shared

# With these, GLib and Pango have the compiler warn of any call that is newer.
set(LIBRARY_VERSION_LIMITS
    GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_68 GLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_68
    PANGO_VERSION_MIN_REQUIRED=PANGO_VERSION_1_46 PANGO_VERSION_MAX_ALLOWED=PANGO_VERSION_1_46)

# All that libqfringe needs. Someone who runs pip sees only this message, so it says what to install.
macro(require_core_libraries)
  pkg_check_modules(CJSON IMPORTED_TARGET ${NEEDS_CJSON})
  pkg_check_modules(KISS_FFT IMPORTED_TARGET ${NEEDS_KISS_FFT})
  pkg_check_modules(CMINPACK IMPORTED_TARGET ${NEEDS_CMINPACK})
  if(NOT CJSON_FOUND)
    message(SEND_ERROR "qfringe needs cJSON (${NEEDS_CJSON}): install libcjson-dev, or cjson-devel")
  endif()
  if(NOT KISS_FFT_FOUND)
    message(SEND_ERROR "qfringe needs KISS FFT (${NEEDS_KISS_FFT}): install libkissfft-dev, or kiss-fft-devel")
  endif()
  if(NOT CMINPACK_FOUND)
    message(SEND_ERROR "qfringe needs C/C++ Minpack (${NEEDS_CMINPACK}): install libcminpack-dev, or cminpack-devel")
  endif()
  if(NOT CJSON_FOUND OR NOT KISS_FFT_FOUND OR NOT CMINPACK_FOUND)
    return()
  endif()
endmacro()

# For a library that dlopen loads: the target gets its headers, and its soname as NAME_SONAME, but does not link it.
function(load_when_needed target name module)
  pkg_check_modules(${name} REQUIRED ${module})
  list(GET ${name}_LINK_LIBRARIES 0 file)
  set_property(GLOBAL APPEND PROPERTY LOADED_WHEN_NEEDED ${file})
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${file} OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "SONAME +([^ \n]+)" soname "${headers}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(GLOB readers measured/*.c)
  set_property(SOURCE ${readers} APPEND PROPERTY COMPILE_DEFINITIONS ${name}_SONAME="${CMAKE_MATCH_1}")
  list(TRANSFORM ${name}_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE includes)
  list(REMOVE_ITEM includes -isystem/usr/include)
  set_property(SOURCE ${readers} APPEND PROPERTY COMPILE_OPTIONS ${includes})
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
endfunction()
