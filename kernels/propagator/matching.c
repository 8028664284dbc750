// Kuhn and Munkres's method: each row in turn joins the matching along the path that loses least.
#include "kernels/propagator/matching.h"

#include <math.h>
#include <stdbool.h>

enum { UNMATCHED = -1 };

// row_price + column_price ≥ gain everywhere, and they are equal for a matched pair.
typedef struct {
    const double *gain;
    int size;
    double row_price[MAX_LEVELS], column_price[MAX_LEVELS];
    int row_of[MAX_LEVELS];
} Matching;

// Dijkstra's search from a new row to a free column, which it returns. `before` has the column that leads to
// each.
static int find_path(Matching *matching, int first_row, int *before) {
    const int size = matching->size;
    double slack[MAX_LEVELS];
    bool reached[MAX_LEVELS] = {false};
    for (int c = 0; c < MAX_LEVELS; c++)
        slack[c] = HUGE_VAL, before[c] = UNMATCHED;
    for (int row = first_row, from = UNMATCHED;; row = matching->row_of[from]) {
        int nearest = UNMATCHED;
        for (int c = 0; c < size; c++) {
            if (reached[c])
                continue;
            double loss =
                matching->row_price[row] + matching->column_price[c] - matching->gain[row * size + c];
            if (loss < slack[c])
                slack[c] = loss, before[c] = from;
            nearest = nearest == UNMATCHED || slack[c] < slack[nearest] ? c : nearest;
        }
        const double step = slack[from = nearest];
        matching->row_price[first_row] -= step;
        for (int c = 0; c < size; c++)
            if (reached[c])
                matching->row_price[matching->row_of[c]] -= step, matching->column_price[c] += step;
            else
                slack[c] -= step;
        reached[from] = true;
        if (matching->row_of[from] == UNMATCHED)
            return from;
    }
}

void best_matching(const double *gain, int size, int *column) {
    Matching matching = {.gain = gain, .size = size};
    for (int c = 0; c < size; c++)
        matching.row_of[c] = UNMATCHED;
    for (int row = 0; row < size; row++) {
        int before[MAX_LEVELS];
        for (int c = find_path(&matching, row, before); c != UNMATCHED; c = before[c])
            matching.row_of[c] = before[c] == UNMATCHED ? row : matching.row_of[before[c]];
    }
    for (int c = 0; c < size; c++)
        column[matching.row_of[c]] = c;
}
