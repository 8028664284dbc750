#include "sim/fit/background.h"

#include <math.h>
#include <stdlib.h>

#include "sim/scene/fit_settings.h"

// Sums run in this many independent parts, which the compiler turns into vectors.
enum { STRANDS = 8 };
enum { COLUMNS_AT_ONCE = 256, MOST_ALTERNATIONS = 500 };

double weighted_dot(const double *weight, const double *a, const double *b, size_t count) {
    double strand[STRANDS] = {0}, sum = 0;
    size_t i = 0;
    for (; i + STRANDS <= count; i += STRANDS)
#pragma GCC unroll 8
        for (int k = 0; k < STRANDS; k++)
            strand[k] += weight[i + k] * a[i + k] * b[i + k];
    for (; i < count; i++)
        sum += weight[i] * a[i] * b[i];
    for (int k = 0; k < STRANDS; k++)
        sum += strand[k];
    return sum;
}

static double weighted_sum(const double *weight, const double *values, size_t count) {
    double strand[STRANDS] = {0}, sum = 0;
    size_t i = 0;
    for (; i + STRANDS <= count; i += STRANDS)
#pragma GCC unroll 8
        for (int k = 0; k < STRANDS; k++)
            strand[k] += weight[i + k] * values[i + k];
    for (; i < count; i++)
        sum += weight[i] * values[i];
    for (int k = 0; k < STRANDS; k++)
        sum += strand[k];
    return sum;
}

// Each of these three returns the weighted sum of the squares of what it took away.
static double remove_mean(const double *weight, double total_weight, double *values, size_t count) {
    double mean = total_weight > 0 ? weighted_sum(weight, values, count) / total_weight : 0;
    size_t i = 0;
    for (; i + STRANDS <= count; i += STRANDS)
#pragma GCC unroll 8
        for (int k = 0; k < STRANDS; k++)
            values[i + k] -= mean;
    for (; i < count; i++)
        values[i] -= mean;
    return total_weight * mean * mean;
}

static double remove_row_means(const Background *background, double *values) {
    double removed = 0;
    for (size_t row = 0, columns = background->columns; row < background->rows; row++)
        removed += remove_mean(background->weight + row * columns, background->row_weight[row],
                               values + row * columns, columns);
    return removed;
}

static double remove_column_means(const Background *background, double *values) {
    double removed = 0;
    for (size_t first = 0, columns = background->columns; first < columns; first += COLUMNS_AT_ONCE) {
        size_t count = columns - first < COLUMNS_AT_ONCE ? columns - first : COLUMNS_AT_ONCE;
        double mean[COLUMNS_AT_ONCE] = {0};
        for (size_t at = first; at < background->points; at += columns)
            for (size_t i = 0; i < count; i++)
                mean[i] += background->weight[at + i] * values[at + i];
        for (size_t i = 0; i < count; i++) {
            double weight = background->column_weight[first + i];
            mean[i] = weight > 0 ? mean[i] / weight : 0;
            removed += weight * mean[i] * mean[i];
        }
        for (size_t at = first; at < background->points; at += columns)
            for (size_t i = 0; i < count; i++)
                values[at + i] -= mean[i];
    }
    return removed;
}

// Rows and columns are independent only under even weights. Otherwise they take turns until nothing is left.
static void remove_offsets(const Background *background, double *values) {
    bool rows = background->kinds & BACKGROUND_ROWS, columns = background->kinds & BACKGROUND_COLUMNS;
    if (!background->even || !(rows || columns)) // an empty row gets the offset alone
        remove_mean(background->weight, background->total_weight, values, background->points);
    double first = 0;
    for (int turn = 0; turn < MOST_ALTERNATIONS; turn++) {
        double removed = rows ? remove_row_means(background, values) : 0;
        removed += columns ? remove_column_means(background, values) : 0;
        first = turn == 0 ? removed : first;
        if (background->even || !(rows && columns) || !(removed > 1e-24 * first))
            break;
    }
}

void background_remove(const Background *background, double *values) {
    remove_offsets(background, values);
    for (int s = 0; s < background->slope_count; s++) {
        const double *slope = background->slope[s];
        double share = weighted_dot(background->weight, slope, values, background->points);
        for (size_t i = 0; i < background->points; i++)
            values[i] -= share * slope[i];
    }
}

static bool has_slope(const Background *background, int axis) {
    return background->at[axis] &&
           background->kinds & (axis == AXIS_X ? BACKGROUND_SLOPE_X : BACKGROUND_SLOPE_Y);
}

static void add_slope(Background *background, int axis) {
    double *slope = background->slope[background->slope_count];
    const double *at = background->at[axis];
    for (size_t row = 0; row < background->rows; row++)
        for (size_t column = 0; column < background->columns; column++)
            slope[row * background->columns + column] = at[axis == AXIS_X ? column : row] - at[0];
    double whole = weighted_dot(background->weight, slope, slope, background->points);
    background_remove(background, slope);
    double left = weighted_dot(background->weight, slope, slope, background->points);
    if (!(left > 1e-14 * whole))
        return;
    for (size_t i = 0; i < background->points; i++)
        slope[i] /= sqrt(left);
    background->slope_count++;
}

void background_weigh(Background *background, const double *weight) {
    background->weight = weight;
    background->total_weight = 0;
    background->even = true;
    for (size_t column = 0; column < background->columns; column++)
        background->column_weight[column] = 0;
    for (size_t row = 0, i = 0; row < background->rows; row++) {
        background->row_weight[row] = 0;
        for (size_t column = 0; column < background->columns; column++, i++) {
            background->row_weight[row] += weight[i];
            background->column_weight[column] += weight[i];
            background->even &= weight[i] == weight[0];
        }
        background->total_weight += background->row_weight[row];
    }
    background->slope_count = 0;
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++)
        if (has_slope(background, axis))
            add_slope(background, axis);
}

static size_t count_filled(const double *weight, size_t count) {
    size_t filled = 0;
    for (size_t i = 0; i < count; i++)
        filled += weight[i] > 0;
    return filled;
}

size_t background_terms(const Background *background) {
    size_t terms = 1 + (size_t)background->slope_count;
    if (background->kinds & BACKGROUND_ROWS)
        terms += count_filled(background->row_weight, background->rows) - 1;
    if (background->kinds & BACKGROUND_COLUMNS)
        terms += count_filled(background->column_weight, background->columns) - 1;
    return terms;
}

bool background_create(Background *background, const Grid *grid, unsigned kinds, Error *error) {
    *background = (Background){.columns = grid->axis[AXIS_X].points,
                               .rows = grid->axis[AXIS_Y].points,
                               .points = grid_frame_points(grid),
                               .kinds = kinds,
                               .at = {grid->axis[AXIS_X].at, grid->axis[AXIS_Y].at}};
    background->row_weight = malloc(background->rows * sizeof(double));
    background->column_weight = malloc(background->columns * sizeof(double));
    bool made = background->row_weight && background->column_weight;
    for (int s = 0; made && s < has_slope(background, AXIS_X) + has_slope(background, AXIS_Y); s++)
        made = (background->slope[s] = malloc(background->points * sizeof(double))) != NULL;
    return made || error_out_of_memory(error);
}

void background_free(Background *background) {
    free(background->row_weight);
    free(background->column_weight);
    free(background->slope[0]);
    free(background->slope[1]);
    *background = (Background){0};
}
