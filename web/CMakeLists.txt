# The page: one HTML file with its styles, its script and its engine, which is the core compiled to WebAssembly.
# It sets PAGE_TEMPLATE to that file, or leaves it unset where a tool is missing.
set(QFRINGE_PAGE_SOURCES ${PROJECT_SOURCE_DIR}/build-sources CACHE PATH
    "A folder with the sources of cJSON and KISS FFT in cjson/ and kissfft/, as scripts/page-sources makes it")
find_program(WASM_CLANG clang)
find_program(WASM_LINKER wasm-ld)
find_program(ESBUILD esbuild)
find_file(WASI_LIBC libc.a PATHS /usr/lib/wasm32-wasi NO_DEFAULT_PATH)
set(libraries ${QFRINGE_PAGE_SOURCES}/cjson/cJSON.c ${QFRINGE_PAGE_SOURCES}/kissfft/kiss_fft.c)
if(WASM_CLANG)
  execute_process(COMMAND ${WASM_CLANG} --target=wasm32-wasi -print-libgcc-file-name OUTPUT_VARIABLE runtime
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
foreach(needed IN ITEMS ${WASM_CLANG} ${WASM_LINKER} ${ESBUILD} ${WASI_LIBC} ${runtime} ${libraries})
  if(NOT EXISTS ${needed})
    message(STATUS "Building without pages for browsers, for want of ${needed}; scripts/run sets up their tools")
    return()
  endif()
endforeach()

set(root ${PROJECT_SOURCE_DIR})
find_sources(own_sources engine/*.c)
# The core's own lists, less what needs a GPU or threads, or serves only the benchmark or a fit.
get_target_property(kernel_sources kernels SOURCES)
get_target_property(core_sources core SOURCES)
get_target_property(lane_sources lanes_baseline_32 SOURCES)
find_sources(sources port/*.c)
list(APPEND sources ${kernel_sources} ${core_sources})
set(left_out "TARGET_OBJECTS|asset_table|/(kernels/cuda|kernels/baseline|sim/fit)/[^/]*$|/(lanes/baseline|threads)\\.c$")
list(FILTER sources EXCLUDE REGEX ${left_out})
list(FILTER lane_sources EXCLUDE REGEX ${left_out})
foreach(name changes knob motion readout)
  list(APPEND sources ${root}/render/controls/${name}.c)
endforeach()
foreach(name axis_cells colormap contours equations formula_curves fullest_levels labels numeral overlay packed_data panel_list range tex tex_symbols ticks)
  list(APPEND sources ${root}/render/figure/${name}.c)
endforeach()
foreach(name fit/agreement fit/background fit/linear_terms fit/median job/ledger job/passes result/table)
  list(APPEND sources ${root}/sim/${name}.c)
endforeach()
list(APPEND sources ${own_sources})

file(GLOB colormaps RELATIVE ${root} ${root}/assets/colormaps/*)
add_custom_command(OUTPUT asset_table.c VERBATIM
  COMMAND ${CMAKE_COMMAND} -DROOT=${root} "-DFILES=${colormaps}" -DOUTPUT=asset_table.c -P ${root}/cmake/Embed.cmake)

set(target --target=wasm32-wasi -msimd128 -mnontrapping-fptoint -msign-ext)
set(flags ${target} -std=c11 -fno-math-errno -D_GNU_SOURCE -DHAVE_CUDA=0 -DQFRINGE_VERSION="${PROJECT_VERSION}"
    -I${root} -I${root}/web/port -isystem ${QFRINGE_PAGE_SOURCES}/cjson -isystem ${QFRINGE_PAGE_SOURCES}/kissfft
    -Wall -Wno-pass-failed $<$<BOOL:${QFRINGE_WERROR}>:-Werror>)
# Adds to `objects`. The compiler is not the project's own, so CMake's rules for C do not serve.
macro(compile_for_page source name)
  string(MAKE_C_IDENTIFIER ${name} object)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${object}.o)
  add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d COMMAND_EXPAND_LISTS VERBATIM
    COMMAND ${CMAKE_C_COMPILER_LAUNCHER} ${WASM_CLANG} "${flags}" ${ARGN} -MD -MF ${object}.d -c ${source} -o ${object}
    COMMENT "Building ${name} for the page")
  list(APPEND objects ${object})
endmacro()
foreach(source IN LISTS sources)
  file(RELATIVE_PATH name ${root} ${source})
  if(name MATCHES "^(kernels|sim/process|web)/|/range")
    compile_for_page(${source} ${name} -O2)
  else()
    compile_for_page(${source} ${name} -Os)
  endif()
endforeach()
foreach(source IN LISTS lane_sources)
  cmake_path(GET source STEM name)
  foreach(bits 32 64) # port/emmintrin.h stands for SSE2
    compile_for_page(${source} lanes/${name}_${bits} -O2 -DLANES_ISA=baseline -DREAL_BITS=${bits} -D__SSE2__)
  endforeach()
endforeach()
foreach(source IN LISTS libraries ITEMS ${CMAKE_CURRENT_BINARY_DIR}/asset_table.c)
  cmake_path(GET source STEM name)
  compile_for_page(${source} ${name} -O2 -w -DNDEBUG)
endforeach()

# The stack is as large as a thread's on Linux, and comes first, so that its overflow traps.
add_custom_command(OUTPUT engine.wasm DEPENDS ${objects} VERBATIM
  COMMAND ${WASM_CLANG} ${target} -mexec-model=reactor -o engine.wasm ${objects}
          -Wl,--export=engine_call,--export=malloc,--export=free,--strip-all,--stack-first,-z,stack-size=8388608
  COMMENT "Linking the page's engine")

find_sources(front_end src/* page.css page.html)
set(template ${CMAKE_CURRENT_BINARY_DIR}/template.html)
add_custom_command(OUTPUT ${template} DEPENDS engine.wasm ${front_end} Assemble.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} -DWEB=${CMAKE_CURRENT_SOURCE_DIR} -DESBUILD=${ESBUILD} -DOUTPUT=${template}
          -DSOURCES=${QFRINGE_PAGE_SOURCES} -P ${CMAKE_CURRENT_SOURCE_DIR}/Assemble.cmake)
add_custom_target(page_template ALL DEPENDS ${template})
set(PAGE_TEMPLATE ${template} PARENT_SCOPE)

# Never built: it gives clang-tidy the commands for the engine's files.
if(QFRINGE_TESTS AND QFRINGE_PROGRAM)
  add_library(page_engine OBJECT EXCLUDE_FROM_ALL ${own_sources})
  target_link_libraries(page_engine PRIVATE figure)
endif()
