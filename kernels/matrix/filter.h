// What the frame kernels compute at one point, once, for both back ends.
#pragma once

#include <math.h>

#include "kernels/matrix/frame.h"

typedef enum { FILTER_WINDOW, FILTER_BLUR, FILTER_DERIVATIVE, FILTER_CROP, FILTER_PICK } FilterKind;

typedef struct {
    FilterKind kind;
    MatrixFrame in;
    double *out;
    size_t rows, columns; // of the output
    // window: a weight for each column, then for each row
    // blur: a weight for each offset from -radius to radius, then 1/Σweights for each point along the axis
    // derivative: for each point along the axis, the weights of the differences before and after it
    // pick: the index of each column that is kept, then of each row
    const double *table;
    Direction along; // blur, derivative
    size_t radius;   // blur
    double mean;     // window
    size_t corner;   // crop: the index of the first point kept
} Filter;

// A point, and the row or column through it.
typedef struct {
    const double *at;
    ptrdiff_t stride;
    size_t index, length;
} FrameLine;

PORTABLE FrameLine frame_line(MatrixFrame frame, Direction along, size_t row, size_t column) {
    FrameLine line = {frame.values + row * frame.columns + column,
                      along == ALONG_X ? 1 : (ptrdiff_t)frame.columns, along == ALONG_X ? column : row,
                      frame_length(frame, along)};
    return line;
}

// How far a blur reaches each way before it meets an edge.
PORTABLE ptrdiff_t reach_before(FrameLine line, size_t radius) {
    return (ptrdiff_t)(line.index < radius ? line.index : radius);
}

PORTABLE ptrdiff_t reach_after(FrameLine line, size_t radius) {
    size_t room = line.length - 1 - line.index;
    return (ptrdiff_t)(room < radius ? room : radius);
}

PORTABLE const double *blur_weights(const Filter *filter) {
    return filter->table + filter->radius;
}

PORTABLE const double *blur_scales(const Filter *filter) {
    return filter->table + 2 * filter->radius + 1;
}

PORTABLE double blur_point(const Filter *filter, FrameLine line) {
    double sum = 0;
    for (ptrdiff_t k = -reach_before(line, filter->radius); k <= reach_after(line, filter->radius); k++)
        sum += blur_weights(filter)[k] * line.at[k * line.stride];
    return sum * blur_scales(filter)[line.index];
}

PORTABLE double derivative_point(const Filter *filter, FrameLine line) {
    double before = line.index > 0 ? line.at[0] - line.at[-line.stride] : 0;
    double after = line.index + 1 < line.length ? line.at[line.stride] - line.at[0] : 0;
    return filter->table[2 * line.index] * before + filter->table[2 * line.index + 1] * after;
}

PORTABLE double filter_point(const Filter *filter, size_t row, size_t column) {
    FrameLine line = frame_line(filter->in, filter->along, row, column);
    switch (filter->kind) {
    case FILTER_WINDOW:
        return (*line.at - filter->mean) * filter->table[column] * filter->table[filter->columns + row];
    case FILTER_BLUR: return blur_point(filter, line);
    case FILTER_DERIVATIVE: return derivative_point(filter, line);
    case FILTER_PICK:
        return filter->in.values[(size_t)filter->table[filter->columns + row] * filter->in.columns +
                                 (size_t)filter->table[column]];
    default: return line.at[filter->corner];
    }
}

// A survey is taken in this many parts, which the host then merges in order.
enum { SURVEY_PARTS = 256 };

typedef struct {
    MatrixFrame frame;
    bool seek_lines;
    Direction along;
} SurveyRequest;

// These two, unlike fmin and fmax, are single instructions. They pass over a NaN in `b`.
PORTABLE double lesser(double a, double b) {
    return b < a ? b : a;
}

PORTABLE double greater(double a, double b) {
    return b > a ? b : a;
}

// The height of a peak or dip whose top is `width` points from here on, if it is narrow: nearly all its fall
// comes in the first step down. A Lorentzian passes where its full width is under about 1.2 points.
PORTABLE double narrow_line_height(FrameLine line, ptrdiff_t width) {
    if (line.index < 2 || line.index + (size_t)width + 1 >= line.length)
        return 0;
    const double *first = line.at, *last = first + (width - 1) * line.stride;
    double before = first[-line.stride], after = last[line.stride];
    double sign = *first > before ? 1 : -1;
    double height = lesser(sign * (*first - before), sign * (*last - after));
    double skirt = sign * (before - first[-2 * line.stride] + after - last[2 * line.stride]) / 2;
    return skirt < height / 4 ? height : 0;
}

PORTABLE FrameSurvey survey_of_nothing(void) {
    FrameSurvey survey = {0, HUGE_VAL, -HUGE_VAL, 0};
    return survey;
}

// Until a survey is finished, its `mean` holds a sum.
PORTABLE FrameSurvey survey_merge(FrameSurvey a, FrameSurvey b) {
    FrameSurvey both = {a.mean + b.mean, lesser(a.low, b.low), greater(a.high, b.high),
                        greater(a.narrow_line, b.narrow_line)};
    return both;
}

PORTABLE FrameSurvey survey_add(FrameSurvey survey, const SurveyRequest *request, size_t row, size_t column) {
    FrameLine line = frame_line(request->frame, request->along, row, column);
    FrameSurvey point = {*line.at, *line.at, *line.at, 0};
    // Few points step far enough from their neighbour to beat the tallest line so far.
    if (request->seek_lines && line.index > 0 &&
        fabs(line.at[0] - line.at[-line.stride]) > survey.narrow_line)
        point.narrow_line = greater(narrow_line_height(line, 1), narrow_line_height(line, 2));
    return survey_merge(survey, point);
}
