// The spectral baths in terms of the harmonics X_abk of ⟨u_a(t)|X|u_b(t)⟩ = Σ X_abk·exp(ikωt), which meet the
// spectrum at w = ε_b − ε_a − kω.
#pragma once

#include "kernels/propagator/lanes/modes.h"

// w/(1 − exp(−w/T)). Its series saves the cancellation near 0.
LANEWISE real ohmic_of(real w, real temperature) {
    real x = w / temperature, s = x * x;
    real near =
        temperature * (1 + K(0.5) * x +
                       s * (K(1.0 / 12) - s * (K(1.0 / 720) - s * (K(1.0 / 30240) - s * K(1.0 / 1209600)))));
    real far = choose(x < BY_PRECISION(K(-80), K(-700)), splat(0), w / (1 - real_exp(-x)));
    return choose(w == 0, temperature, choose(real_abs(x) < K(0.1), near, far));
}

LANEWISE_CALLED real operate_on_each_lane(Operation operation, real a, real b) {
    real result;
    SET_LANES(result, operate(operation, (double)LANE(a, lane), (double)LANE(b, lane)));
    return result;
}

LANEWISE real operate_on_lanes(Operation operation, real a, real b) {
    switch (operation) {
    case OPERATION_NEGATE: return -a;
    case OPERATION_ABS: return real_abs(a);
    case OPERATION_ADD: return a + b;
    case OPERATION_SUBTRACT: return a - b;
    case OPERATION_MULTIPLY: return a * b;
    case OPERATION_DIVIDE: return a / b;
    case OPERATION_OHMIC: return ohmic_of(a, b);
    case OPERATION_EXP: return real_exp(a);
    default: return operate_on_each_lane(operation, a, b);
    }
}

// With w in multiples of the drive's frequency.
LANEWISE real unchecked_spectrum(const PointWork *work, int bath, real multiples) {
    const BathChannel *channel = problem_channel(work->problem, work->problem->jumps + bath);
    const SpectrumStep *step =
        (const SpectrumStep *)work->problem->array[ARRAY_SPECTRUM_STEPS] + channel->first_step;
    real value[MAX_SPECTRUM_INSTRUCTIONS + 1];
    value[0] = multiples * work->frequency;
#define OPERAND(index) ((index) >= 0 ? value[index] : FAR(work->amplitude, -1 - (index)))
    for (int s = 0; s < channel->steps; s++)
        value[s + 1] = operate_on_lanes(step[s].operation, OPERAND(step[s].left), OPERAND(step[s].right));
    return OPERAND(channel->result);
#undef OPERAND
}

// S(w) for each span. Where it may not be, single precision gives NaN, so that double decides.
LANEWISE_CALLED real bath_spectrum(const PointWork *work, int bath, real multiples) {
    const real spectrum = unchecked_spectrum(work, bath, multiples), w = multiples * work->frequency;
    mask refused = mask_not((spectrum >= 0) & (spectrum < BY_PRECISION(FLT_MAX, DBL_MAX)));
    if (any(refused) && is_last_precision(work)) {
        report_channel_fault(work, spectrum < 0, FAULT_NEGATIVE_SPECTRUM, work->problem->jumps + bath, w);
        report_channel_fault(work, refused, FAULT_SPECTRUM_NOT_FINITE, work->problem->jumps + bath, w);
    }
    return choose(refused, splat(K(NAN)), spectrum * work->span);
}

// Under a drive with corners |X_abk|² falls only as 1/k⁴, so a peak of the spectrum may count although it
// lies beyond the harmonics of both tries. It shows as a rise of S/k⁴.
LANEWISE_CALLED mask spectrum_peaks_farther_out(const PointWork *work) {
    enum { FARTHEST_PEAK = 1024 };
    real has_corners;
    SET_LANES(has_corners, work->timetable[lane]->has_corners);
    mask rises = no_lanes();
    ROLLED
    for (int side = 0; side < 2 * work->problem->spectra && any(has_corners > 0); side++) {
        real nearer = splat(K(INFINITY));
        for (int k = sample_count(work, TRY_COARSE) / 2 - 2; k <= FARTHEST_PEAK; k++) {
            const scalar squared = (scalar)(k * k);
            const real here =
                unchecked_spectrum(work, side / 2, splat((scalar)(side % 2 ? k : -k))) / (squared * squared);
            rises = rises | ((here > nearer) & (here < BY_PRECISION(FLT_MAX, DBL_MAX)));
            nearer = here;
        }
    }
    return rises & (has_corners > 0);
}

LANEWISE Complex twiddle(const PointWork *work, int index, bool forward) {
    const scalar *parts = (const scalar *)work->launch->numbers + work->launch->twiddles + 2 * index;
    return complex_of(splat(parts[0]), splat(forward ? parts[1] : -parts[1]));
}

// Two of a transform's stages, on four numbers that lie `quarter` apart. Forwards it decimates in frequency,
// and backwards it undoes that, but for a factor of 4.
LANEWISE void butterfly(const PointWork *work, real *x, int quarter, int turn, const bool forward) {
    const size_t apart = (size_t)quarter;
    Complex a = far_complex(x, 0), b = far_complex(x, apart), c = far_complex(x, 2 * apart),
            d = far_complex(x, 3 * apart);
    Complex once = twiddle(work, turn, forward), twice = twiddle(work, 2 * turn, forward);
    Complex across = forward ? complex_of(once.im, -once.re) : complex_of(-once.im, once.re);
    if (forward) {
        Complex e = complex_sum(a, c), f = complex_sum(b, d);
        c = complex_product(complex_difference(a, c), once),
        d = complex_product(complex_difference(b, d), across);
        a = complex_sum(e, f), b = complex_product(complex_difference(e, f), twice);
        e = complex_sum(c, d), d = complex_product(complex_difference(c, d), twice), c = e;
    } else {
        b = complex_product(b, twice), d = complex_product(d, twice);
        Complex e = complex_sum(a, b), f = complex_difference(a, b);
        Complex g = complex_product(complex_sum(c, d), once),
                h = complex_product(complex_difference(c, d), across);
        a = complex_sum(e, g), b = complex_sum(f, h), c = complex_difference(e, g),
        d = complex_difference(f, h);
    }
    set_far_complex(x, 0, a), set_far_complex(x, apart, b), set_far_complex(x, 2 * apart, c),
        set_far_complex(x, 3 * apart, d);
}

LANEWISE void transform_pairs(const PointWork *work, real *x, int numbers) {
    FOR_EACH_OF(TEAM(work), pair, numbers / 2) {
        Complex a = far_complex(x, 2 * (size_t)pair), b = far_complex(x, 2 * (size_t)pair + 1);
        set_far_complex(x, 2 * (size_t)pair, complex_sum(a, b)),
            set_far_complex(x, 2 * (size_t)pair + 1, complex_difference(a, b));
    }
    work_wait(work);
}

// Fourier transforms of `count` series that follow each other. Harmonics stand in the order of reversed bits.
LANEWISE void transform_series(const PointWork *work, real *x, int count, int level, const bool forward) {
    const int passes = level / 2, numbers = count << level;
    if (level % 2 && !forward)
        transform_pairs(work, x, numbers);
    ROLLED
    for (int pass = 0; pass < passes; pass++) {
        const int bits = level - 2 * (forward ? pass + 1 : passes - pass), quarter = 1 << bits;
        FOR_EACH_OF(TEAM(work), item, numbers / 4) {
            int within = item & (quarter - 1);
            butterfly(work, &FAR(x, 2 * (4 * (size_t)(item - within) + (size_t)within)), quarter,
                      within << (stage_level(work->launch->stage) - bits - 2), forward);
        }
        work_wait(work);
    }
    if (level % 2 && forward)
        transform_pairs(work, x, numbers);
}

// The k that stands at a place, from −2^level/2 up.
LANEWISE scalar harmonic_at(uint32_t place, int level) {
#ifdef __CUDACC__
    uint32_t reversed = __brev(place);
#else
    uint32_t reversed = __builtin_bswap32(place);
    reversed = (reversed & 0x0F0F0F0Fu) << 4 | (reversed >> 4 & 0x0F0F0F0Fu);
    reversed = (reversed & 0x33333333u) << 2 | (reversed >> 2 & 0x33333333u);
    reversed = (reversed & 0x55555555u) << 1 | (reversed >> 1 & 0x55555555u);
#endif
    const int32_t harmonic = (int32_t)reversed / (1 << (32 - level));
    return (scalar)harmonic;
}

// One thread finishes a series while it is in the cache, and a team takes all of them together.
LANEWISE int series_at_once(const PointWork *work) {
    return TEAM(work).size > 1 ? problem_series(work->problem) : 1;
}

// Turns the sampled series into those of Λ_ab(t) = ½·Σ S_abk·X_abk·exp(ikωt).
LANEWISE_CALLED void filter_series(const PointWork *work, Try which, const Modes *modes) {
    const int levels = LEVELS(work), level = stage_level(work->launch->stage) - (which == TRY_COARSE),
              count = series_at_once(work);
    ROLLED
    for (int first = 0; first < problem_series(work->problem); first += count) {
        real *x = &FAR(work->bulk, (size_t)(2 * first) << level);
        transform_series(work, x, count, level, true);
        FOR_EACH_OF(TEAM(work), item, count << level) {
            int series = first + (item >> level), a = series % levels, b = series / levels % levels;
            real spectrum = bath_spectrum(work, series / ENTRIES(work),
                                          modes->turns[b] - modes->turns[a] -
                                              harmonic_at((uint32_t)item & ((1u << level) - 1), level));
            set_far_complex(
                x, (size_t)item,
                complex_scaled(spectrum * (K(0.5) / (scalar)(1 << level)), far_complex(x, (size_t)item)));
        }
        work_wait(work);
        transform_series(work, x, count, level, false);
    }
}

// Adds W(a←b) = Σ S_abk·|X_abk|² at [b·levels + a]. A harmonic counts only above what rounding, by mixing
// each mode by its `noise`, could have made.
LANEWISE_CALLED void add_spectral_rates(const PointWork *work, Try which, const Modes *modes,
                                        const real *noise, real *rates) {
    const int levels = LEVELS(work), level = stage_level(work->launch->stage) - (which == TRY_COARSE),
              count = series_at_once(work);
    const scalar scale = 1 / (scalar)(1 << level);
    ROLLED
    for (int first = 0; first < problem_series(work->problem); first += count)
        transform_series(work, &FAR(work->bulk, (size_t)(2 * first) << level), count, level, true);
    FOR_EACH_OF(TEAM(work), e, ENTRIES(work)) {
        const int a = e % levels, b = e / levels;
        for (int bath = 0; a < b && bath < work->problem->spectra; bath++) {
            const size_t series = (size_t)series_number(work, bath, a, b) << level;
            const ProductSum sum = problem_channel(work->problem, work->problem->jumps + bath)->sum;
            const Moment no_time = {NULL, 0};
            const real least = square((noise[a] + noise[b]) * sum_bound(work, sum, no_time, false));
            for (uint32_t place = 0; place < 1u << level; place++) {
                real weight =
                    squared_size(complex_scaled(splat(scale), far_complex(work->bulk, series + place)));
                if (!any(weight > least))
                    continue;
                real w = modes->turns[b] - modes->turns[a] - harmonic_at(place, level);
                rates[e] += choose(weight > least, weight * bath_spectrum(work, bath, w), splat(0));
                rates[a * levels + b] +=
                    choose(weight > least, weight * bath_spectrum(work, bath, -w), splat(0));
            }
        }
    }
    work_wait(work);
}

LANEWISE Complex series_sample(const PointWork *work, const StepPanel *panel, size_t series, int samples,
                               int node, int shift) {
    if (panel->shared)
        return far_complex(work->bulk,
                           series + (size_t)(((int)panel->at[0][PANEL_CELL + node] + shift) & (samples - 1)));
    Complex value = complex_zero();
    for (int lane = 0; lane < LANES; lane++) {
        size_t at =
            2 * (series + (size_t)(((int)panel->at[lane][PANEL_CELL + node] + shift) & (samples - 1)));
        LANE(value.re, lane) = LANE(FAR(work->bulk, at), lane),
                       LANE(value.im, lane) = LANE(FAR(work->bulk, at + 1), lane);
    }
    return value;
}

// Between two samples, by the cubic through four.
LANEWISE_CALLED Complex series_between(const PointWork *work, const StepPanel *panel, size_t series,
                                       int samples, int node) {
    const real f = panel_number(panel, PANEL_FRACTION + node);
    const real weight[4] = {f * (1 - f) * (f - 2) * K(1.0 / 6), (f + 1) * (f - 1) * (f - 2) * K(0.5),
                            (f + 1) * f * (2 - f) * K(0.5), (f + 1) * f * (f - 1) * K(1.0 / 6)};
    Complex value = complex_zero();
    for (int i = 0; i < 4; i++)
        value = plus_scaled(value, weight[i], series_sample(work, panel, series, samples, node, i - 1));
    return value;
}

// ⟨ψ_a|Λ|ψ_b⟩ at a node, where `phase` holds exp(iε_a·t).
LANEWISE void lambda_at_node(const PointWork *work, const StepPanel *panel, Try which, int node, int bath,
                             const Complex *phase, Complex *lambda) {
    const int levels = LEVELS(work), samples = sample_count(work, which);
    const bool on_a_sample = (LANES == 1 || panel->shared) && panel->at[0][PANEL_FRACTION + node] == 0;
    EACH(work, e, ENTRIES(work)) {
        size_t series = (size_t)(bath * ENTRIES(work) + e) * (size_t)samples;
        Complex value = on_a_sample ? series_sample(work, panel, series, samples, node, 0)
                                    : series_between(work, panel, series, samples, node);
        lambda[e] = complex_product(value, complex_product(phase[e % levels], conjugate(phase[e / levels])));
    }
    work_wait(work);
}
