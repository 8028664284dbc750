# The package, as pip has it installed. Without pip: cmake --install build --component python --prefix FOLDER
set(into_package DESTINATION qfringe COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY qfringe/ ../assets/colormaps ${into_package} PATTERN __pycache__ EXCLUDE)
install(PROGRAMS $<TARGET_FILE:qfringe_shared> RENAME libqfringe.so ${into_package})
if(PAGE_TEMPLATE)
  install(FILES ${PAGE_TEMPLATE} RENAME page.html ${into_package})
  add_dependencies(qfringe_shared page_template)
endif()

if(SKBUILD)
  # Where NVIDIA's wheels put NVRTC and cuFFT, for CUDA 13 and for 12.
  set(beside $ORIGIN/../nvidia)
  set_target_properties(qfringe_shared PROPERTIES LINK_FLAGS -s
                        BUILD_RPATH "${beside}/cu13/lib;${beside}/cuda_nvrtc/lib;${beside}/cufft/lib")
endif()
