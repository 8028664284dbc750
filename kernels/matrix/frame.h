// The kernels behind `process`, on a frame of doubles in a Device's memory. No output may overlap its input.
#pragma once

#include "kernels/device.h"

BEGIN_C

typedef struct {
    const double *values; // row by row
    size_t rows, columns; // neither is 0
} MatrixFrame;

typedef enum { ALONG_X, ALONG_Y } Direction;

PORTABLE size_t frame_length(MatrixFrame frame, Direction along) {
    return along == ALONG_X ? frame.columns : frame.rows;
}

typedef struct {
    double mean, low, high;
    double narrow_line; // the height of the tallest peak or dip that is about one point wide
} FrameSurvey;

// Lines are looked for only where `lines_along` is not NULL. The result is the same for any threads.
bool frame_survey(Device *device, MatrixFrame frame, const Direction *lines_along, FrameSurvey *survey,
                  Error *error);

// Subtracts the mean, then multiplies by a symmetric Hann window on each axis.
bool frame_window(Device *device, MatrixFrame frame, double *out, Error *error);
// A Gaussian mean, with σ > 0 in points and the weights renormalised at the edges.
bool frame_blur(Device *device, MatrixFrame frame, Direction along, double sigma, double *out, Error *error);
// `positions`, in the host's memory, are those of two or more points. They need not be evenly spaced.
bool frame_derivative(Device *device, MatrixFrame frame, Direction along, const double *positions,
                      double *out, Error *error);
// The arrays are for x and y.
bool frame_crop(Device *device, MatrixFrame frame, const size_t first[2], const size_t count[2], double *out,
                Error *error);
// `kept` holds the indices of count[0] columns, then those of count[1] rows.
bool frame_pick(Device *device, MatrixFrame frame, const uint32_t *kept, const size_t count[2], double *out,
                Error *error);

END_C
