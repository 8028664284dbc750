// A scene's own formulas, `view.formulas`, along a cut or a curve.
#pragma once

#include "render/figure/range.h"
#include "sim/scene/scene.h"

enum { FORMULA_SAMPLES = 1025 };

typedef struct {
    int count;
    double x[FORMULA_SAMPLES], y[MAX_DRAWN_FORMULAS][FORMULA_SAMPLES];
} FormulaCurves;

typedef struct {
    const Grid *grid; // of the values as they are drawn
    int along;
    uint32_t through; // the index along the grid's other axis
    uint32_t frame;
    bool processed;
} DrawnLine;

// For g_free. NULL where the scene has no formula, or `process` has made other quantities of its values.
FormulaCurves *formula_curves(const Scene *scene, DrawnLine line, Range range);

// For theme_series. The earlier colours belong to the values, the data and the probes.
static inline int formula_color(int formula) {
    return 2 + formula;
}
