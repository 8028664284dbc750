// The propagator's kernels, of which each precision has a general and a two-level build.
#pragma once

#include "kernels/propagator/launch.h"

// An item is a point, or so many of its trajectories as a team holds. Each team takes every so-manyth item.
struct TeamLaunch {
    Launch launch;
    uint32_t first_item, items;
    uint32_t parts; // of a point's trajectories
    int team_size;
    size_t near_reals, far_reals;
    bool near_is_shared;
    void *memory; // for each team, its far reals and then any near ones that are not shared
};

using TeamKernel = void (*)(TeamLaunch);
extern const TeamKernel propagator_kernel_32, propagator_kernel_64, two_level_kernel_32, two_level_kernel_64;

enum { TWO_LEVEL_BLOCK = 128 };
