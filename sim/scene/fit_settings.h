// A scene's `fit`.
#pragma once

#include <stdbool.h>

enum { MAX_FREE_PARAMETERS = 32 };

typedef struct {
    int parameter;
    double least, greatest;
    bool logarithmic;
} FreeParameter;

// Bits, in the order of the keywords of `fit.background`.
enum { BACKGROUND_ROWS = 1, BACKGROUND_COLUMNS = 2, BACKGROUND_SLOPE_X = 4, BACKGROUND_SLOPE_Y = 8 };

typedef enum { LOSS_SQUARES, LOSS_ROBUST } Loss;

// All zero where the scene has no `fit`.
typedef struct {
    int free_count;
    FreeParameter free[MAX_FREE_PARAMETERS];
    unsigned background;
    Loss loss;
} FitSettings;
