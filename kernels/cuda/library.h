// Finds the CUDA libraries that are loaded on first use. None of this needs a GPU.
#pragma once

#include "kernels/error.h"

BEGIN_C

typedef enum { LIBRARY_NVRTC, LIBRARY_CUFFT } CudaLibrary;

// Opens the file that QFRINGE_NVRTC or QFRINGE_CUFFT names. Otherwise it looks in CUDA_HOME, on the loader's
// path and in /usr/local/cuda, and in each for the newest version that a driver for CUDA `driver_major` runs.
// The handle is for dlsym, and stays open. The error says which file cannot be loaded.
void *cuda_library_open(CudaLibrary which, int driver_major, Error *error);

END_C
