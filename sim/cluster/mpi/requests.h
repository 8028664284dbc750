// MPI itself, for the files of this folder alone.
#pragma once

#include <mpi.h>

#include "sim/cluster/mpi/ranks.h"

void requests_wait(MPI_Request *requests, int count, Waiting waiting);
