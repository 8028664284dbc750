// The quantities that the window can show, and how each comes from snapshots.
#pragma once

#include "sim/job/runner.h"
#include "sim/process/process.h"

enum { MOST_POINTS_ALONG_AN_AXIS = 8192 }; // of what is shown, since it must fit a texture

typedef enum {
    QUANTITY_NONE,
    QUANTITY_VALUE, // after the scene's `process`
    QUANTITY_RAW,
    QUANTITY_ERROR,
    QUANTITY_HELD, // the held scene's value
    // The rest are computed from snapshots, on the device that holds them.
    QUANTITY_FOURIER, // of the value
    // These three are in the units of the scene's data.
    QUANTITY_DATA,
    QUANTITY_MODEL, // the value, with the gain, the offset and the background that suit the data best
    QUANTITY_RESIDUAL,
    // And these need a second map, the reference.
    QUANTITY_JUMPS_MINUS_MASTER,
    QUANTITY_MINUS_HELD,
    QUANTITY_TIMES_HELD,
    QUANTITY_MASKED,
} MapQuantity;

static inline bool quantity_is_derived(MapQuantity quantity) {
    return quantity >= QUANTITY_FOURIER;
}

static inline bool quantity_needs_data(MapQuantity quantity) {
    return quantity >= QUANTITY_DATA && quantity <= QUANTITY_RESIDUAL;
}

static inline bool quantity_needs_reference(MapQuantity quantity) {
    return quantity >= QUANTITY_JUMPS_MINUS_MASTER;
}

static inline bool quantity_needs_held(MapQuantity quantity) {
    return quantity >= QUANTITY_MINUS_HELD;
}

// Whether a derived quantity has the live map's standard errors.
static inline bool quantity_keeps_errors(MapQuantity quantity) {
    return quantity == QUANTITY_JUMPS_MINUS_MASTER;
}

// How it is coloured, given the scene's view.
View quantity_view(MapQuantity quantity, const View *view);
// For g_free.
char *quantity_label(const Scene *scene, MapQuantity quantity);

typedef struct {
    MapQuantity quantity;
    const Snapshot *live, *reference; // the data alone needs neither
    const Scene *measured;            // with the data, the background and the loss; or NULL
    double threshold[2];              // of the live map and the reference, for the mask
    bool tinted;                      // by worker
    double done;                      // the share of the work that the snapshots have
} Recipe;

static inline bool recipe_is_empty(const Recipe *recipe) {
    return !recipe->live && !recipe->measured;
}

// Retains what it refers to, and releases those that *to had. A NULL `from` empties it.
void recipe_assign(Recipe *to, const Recipe *from);
bool recipe_equal(const Recipe *a, const Recipe *b);

// Values on a grid, which stay their owner's.
typedef struct {
    const Grid *grid;
    const double *values, *errors; // `errors` is the live snapshot's, or NULL
    int gpu;
    Extent extent;
    double rms; // of a residual
} Picture;

// Of a quantity that is not derived.
Picture picture_of_snapshot(const Snapshot *snapshot, MapQuantity quantity);

// The grid on which a quantity of this scene lies, without z.
bool quantity_grid(const Scene *scene, MapQuantity quantity, Grid *grid, Error *error);
bool same_grid(const Grid *a, const Grid *b);

// Window, then transform.
Steps fourier_steps(void);
