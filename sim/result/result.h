// A finished computation in the host's memory: what files store and figures draw.
#pragma once

#include "sim/process/field.h"
#include "sim/scene/scene.h"

typedef struct {
    const Scene *scene;
    Field raw;       // as computed
    Field processed; // after the scene's `process`; its values are NULL where there is none
    char *devices;   // their names, one a line; for g_free
    double error_estimate;
    uint32_t cautions;
    double *covariance;  // of the scene's fit.free, where a fit gave their values; otherwise NULL
    bool derived;        // by arithmetic on results, so that its values are not the scene's observable
    bool backed_by_file; // see result_rest_frames
} Result;

// Makes room for all the scene's values, or refuses at once where the memory at hand is too little.
// The result retains the scene, and has its grids filled in. `raw` has errors where the method is jumps.
Result *result_create(const Scene *scene, Error *error);
void result_free(Result *result); // NULL is allowed

// For a result that is made from another: takes over what is known of its values, and drops the room for
// standard errors where the other has none.
void result_inherit(Result *result, const Result *from);

// For the result of a fitted scene. Copies a row for each of fit.free, each with as many numbers.
void result_set_covariance(Result *result, const double *covariance);
// Drops the covariance unless the other scene fits the same parameters to the same data.
void result_check_covariance(Result *result, const Scene *other);

// Says that these frames will not be used again soon. A long stack is backed by a file, and they leave
// memory.
void result_rest_frames(const Result *result, uint32_t first, uint32_t count);

static inline const Field *result_shown(const Result *result) {
    return result->processed.values ? &result->processed : &result->raw;
}
