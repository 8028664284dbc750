// The point of a sweep that traces follow, as a scene of its own.
#pragma once

#include "sim/scene/scene.h"

// x and y at view.probe where there is one, z at a frame, and other swept parameters as in `parameters`.
const Scene *scene_at_probe(const Scene *scene, uint32_t frame, Error *error);

// A figure marks its probe, so where view.probe gives no coordinate along x or y, it takes the middle.
double probe_coordinate(const Scene *scene, int swept);
const Scene *scene_at_drawn_probe(const Scene *scene, uint32_t frame, Error *error);

enum { DEFAULT_TRACE_SAMPLES = 1000, MAX_TRACE_SAMPLES = 10000000 };

// For a trace by itself, which takes z from `parameters` too. `edits` are those that the scene was read with.
const Scene *scene_for_trace(const Scene *scene, Edits edits, Error *error);
