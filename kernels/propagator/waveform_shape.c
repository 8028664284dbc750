// Reads the fitted waveforms: their values, and what the steps must know of them.
#include "kernels/propagator/waveform_fits.h"

WaveShape waveforms_shape(const Waveforms *waveforms) {
    return waveforms->shape;
}

int waveforms_find(Waveforms *waveforms, double time) {
    const WaveInterval *interval = waveforms->shape.interval;
    int found = waveforms->last_found;
    while (found > 0 && time < interval[found].start)
        found--;
    while (found + 1 < waveforms->shape.intervals && time >= interval[found + 1].start)
        found++;
    return waveforms->last_found = found;
}

static double place_in(const WaveInterval *interval, double time) {
    return (time - interval->start) / interval->half - 1;
}

double waveform_value(const Waveforms *waveforms, int interval, int waveform, double time) {
    const double *power = polynomial_at(waveforms, interval, waveform)->power;
    double u = place_in(&waveforms->shape.interval[interval], time), sum = 0;
    for (int m = SERIES_LENGTH - 1; m >= 0; m--)
        sum = sum * u + power[m];
    return sum;
}

double waveform_integral(const Waveforms *waveforms, int interval, int waveform, double time) {
    const WavePolynomial *polynomial = polynomial_at(waveforms, interval, waveform);
    double u = place_in(&waveforms->shape.interval[interval], time), sum = 0;
    UNROLLED
    for (int m = SERIES_LENGTH - 1; m >= 0; m--)
        sum = sum * u + polynomial->power[m] * (1.0 / (m + 1));
    return polynomial->integral + waveforms->shape.interval[interval].half * u * sum;
}

void waveform_powers(const Waveforms *waveforms, int interval, int waveform, double start, double length,
                     double *powers) {
    const WaveInterval *within = &waveforms->shape.interval[interval];
    memcpy(powers, polynomial_at(waveforms, interval, waveform)->power, SERIES_LENGTH * sizeof *powers);
    double u = place_in(within, start), scale = 1;
    for (int m = 0; m < SERIES_LENGTH; m++, scale *= length / within->half) {
        for (int k = SERIES_LENGTH - 2; k >= m; k--)
            powers[k] += u * powers[k + 1];
        powers[m] *= scale;
    }
}

// The m-th derivative by u, at u = ±1.
static double derivative_at_end(const WavePolynomial *polynomial, int m, double end) {
    double sum = 0;
    for (int k = SERIES_LENGTH - 1; k >= m; k--) {
        double term = polynomial->power[k];
        for (int factor = k; factor > k - m; factor--)
            term *= factor;
        sum = sum * end + term;
    }
    return sum;
}

// Whether a waveform or one of its first three derivatives jumps between two intervals.
static bool is_corner(const Waveforms *waveforms, int before, int after) {
    const WaveInterval *interval = waveforms->shape.interval;
    double shorter = fmin(interval[before].half, interval[after].half);
    for (int w = 0; w < waveforms->count; w++) {
        double left = 1, right = 1;
        for (int m = 0; m <= 3;
             m++, left *= shorter / interval[before].half, right *= shorter / interval[after].half)
            if (fabs(left * derivative_at_end(polynomial_at(waveforms, before, w), m, 1) -
                     right * derivative_at_end(polynomial_at(waveforms, after, w), m, -1)) >
                (m ? 1e5 : 100) * waveforms->curve[w].allowed)
                return true;
    }
    return false;
}

static bool is_even(Waveforms *waveforms) {
    for (int i = 0; i < waveforms->shape.intervals; i++)
        for (int j = 1; j < SERIES_LENGTH; j += 3) {
            double time =
                waveforms->shape.interval[i].start + waveforms->shape.interval[i].half * (1 + series_node(j));
            int mirrored = waveforms_find(waveforms, 1 - time);
            for (int w = 0; w < waveforms->setup->problem.hamiltonian_waveforms; w++)
                if (!(fabs(waveform_value(waveforms, i, w, time) -
                           waveform_value(waveforms, mirrored, w, 1 - time)) <=
                      waveforms->curve[w].allowed / 10))
                    return false;
        }
    return true;
}

// A cosine of frequency ν and size a has an m-th derivative of a·νᵐ. The eighth shows a faint, fast ripple.
void describe_waveforms(Waveforms *waveforms) {
    WaveShape *shape = &waveforms->shape;
    WaveInterval *interval = (WaveInterval *)waveforms->intervals.data;
    for (int i = 0; i < shape->intervals; i++) {
        for (int w = 0; w < waveforms->count; w++) {
            const WavePolynomial *polynomial = polynomial_at(waveforms, i, w);
            double size = fmax((waveforms->curve[w].highest - waveforms->curve[w].lowest) / 2, DBL_MIN);
            double frequency = sqrt(sqrt(fmax(polynomial->fourth / size, sqrt(polynomial->eighth / size))));
            interval[i].sharpness = fmax(interval[i].sharpness, frequency / interval[i].half);
        }
        shape->frequency += interval[i].sharpness * 2 * interval[i].half;
    }
    shape->frequency = fmax(shape->frequency, waveforms->count ? TWO_PI : 0);
    for (int i = 0; i < shape->intervals && waveforms->count; i++)
        interval[i].sharpness /= 2 * shape->frequency;
    for (int i = 0; i < shape->intervals; i++) {
        int before = (i ? i : shape->intervals) - 1;
        bool corner = is_corner(waveforms, before, i);
        shape->has_corners |= corner;
        interval[i].is_cut = corner || fmax(interval[before].sharpness, interval[i].sharpness) > 1;
    }
    shape->is_even = waveforms->setup->periodic && is_even(waveforms);
}
