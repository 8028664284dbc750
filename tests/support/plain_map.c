#include "tests/support/plain_map.h"

#include <glib.h>
#include <math.h>

#include "tests/support/equation.h"

enum { ORDERS = 6, MOST_STEPS = 100000 };

// States are the columns of a matrix that is stored by rows.
typedef struct {
    Equation equation;
    Wide step_error;
    int steps_left;
    Wide *matrix, *change, *before, *now, *table[ORDERS], *period_map; // each has room for a square
    bool has_period_map;
} Integrator;

// product = a·b, where a is square.
static void multiply(int size, int columns, const Wide *a, const Wide *b, Wide *product) {
    for (int i = 0; i < size; i++) {
        int filled[MAX_COMPONENTS], count = 0;
        for (int k = 0; k < size; k++)
            if (a[i * size + k] != 0)
                filled[count++] = k;
        for (int j = 0; j < columns; j++) {
            Wide sum = 0;
            for (int k = 0; k < count; k++)
                sum += a[i * size + filled[k]] * b[filled[k] * columns + j];
            product[i * columns + j] = sum;
        }
    }
}

static void find_change(Integrator *work, Wide t, int columns, const Wide *states) {
    equation_matrix(&work->equation, t, t, work->matrix);
    multiply(work->equation.size, columns, work->matrix, states, work->change);
}

// Gragg's midpoint rule, whose error has only even powers of the substep.
static void midpoint_rule(Integrator *work, Wide from, Wide to, int parts, int columns, const Wide *states,
                          Wide *result) {
    int count = work->equation.size * columns;
    Wide h = (to - from) / parts;
    memcpy(work->before, states, count * sizeof *states);
    memcpy(work->now, states, count * sizeof *states);
    for (int part = 0; part < parts; part++) {
        find_change(work, from + part * h, columns, work->now);
        for (int i = 0; i < count; i++) {
            Wide next = work->before[i] + (part ? 2 * h : h) * work->change[i];
            work->before[i] = work->now[i];
            work->now[i] = next;
        }
    }
    find_change(work, to, columns, work->now);
    for (int i = 0; i < count; i++)
        result[i] = (work->before[i] + work->now[i] + h * work->change[i]) / 2;
}

// Neville's extrapolation to a substep of zero. Leaves the states in table[0], and returns their error.
static Wide try_step(Integrator *work, Wide from, Wide to, int columns, const Wide *states) {
    int count = work->equation.size * columns;
    for (int order = 1; order <= ORDERS; order++) {
        midpoint_rule(work, from, to, 2 * order, columns, states, work->table[order - 1]);
        for (int lower = order - 1; lower > 0; lower--) {
            Wide *coarse = work->table[lower - 1], *fine = work->table[lower];
            Wide weight = (Wide)(lower * lower) / (order * order - lower * lower);
            for (int i = 0; i < count; i++)
                coarse[i] = fine[i] + weight * (fine[i] - coarse[i]);
        }
    }
    Wide error = 0;
    for (int i = 0; i < count; i++) {
        Wide each = fabsl(work->table[0][i] - work->table[1][i]) / (1 + fabsl(work->table[0][i]));
        error = each > error ? each : error;
    }
    return error;
}

// Pulls *end back to the last time in the piece that holds `from`. Returns where the next step begins.
static Wide stop_at_corner(const Equation *equation, Wide from, Wide *end) {
    uint64_t piece = equation_piece(equation, from);
    Wide beyond = *end;
    if (equation_piece(equation, beyond) == piece)
        return beyond;
    *end = from;
    for (int halving = 0; halving < 64; halving++) {
        Wide middle = (*end + beyond) / 2;
        *(equation_piece(equation, middle) == piece ? end : &beyond) = middle;
    }
    return beyond;
}

// The times are in periods.
static void integrate(Integrator *work, Wide from, Wide to, int columns, Wide *states) {
    const Equation *equation = &work->equation;
    Wide t = from * equation->period, last = to * equation->period, h = equation->longest_step / 4;
    while (t < last && --work->steps_left > 0) {
        Wide end = fminl(t + h, last), next = stop_at_corner(equation, t, &end);
        Wide excess = try_step(work, t, end, columns, states) / work->step_error;
        Wide fitting = (end - t) * fminl(3, 0.8L * powl(excess + 1e-30L, -1.0L / (2 * ORDERS - 1)));
        // A field that only touches zero can flicker in its last bits.
        if (excess <= 1 || end - t < 1e-17L * last) {
            memcpy(states, work->table[0], sizeof *states * equation->size * columns);
            h = fminl(equation->longest_step, next > end ? h : fmaxl(fitting, 1e-18L * last));
            t = next;
        } else {
            h = fmaxl(fitting, (end - t) / 10);
        }
    }
}

static const Wide *period_map(Integrator *work) {
    int size = work->equation.size;
    if (!work->has_period_map) {
        for (int i = 0; i < size; i++)
            work->period_map[i * size + i] = 1;
        integrate(work, 0, 1, size, work->period_map);
        work->has_period_map = true;
    }
    return work->period_map;
}

static void pass_periods(Integrator *work, uint64_t periods, Wide *state) {
    int size = work->equation.size;
    for (; periods > 0 && periods < (uint64_t)size / 2; periods--)
        integrate(work, 0, 1, 1, state);
    if (periods == 0)
        return;
    g_autofree Wide *power = g_memdup2(period_map(work), sizeof(Wide) * size * size);
    for (; periods > 0; periods /= 2) {
        if (periods % 2) {
            multiply(size, 1, power, state, work->change);
            memcpy(state, work->change, sizeof *state * size);
        }
        multiply(size, size, power, power, work->change);
        memcpy(power, work->change, sizeof *power * size * size);
    }
}

static void advance(Integrator *work, Wide from, Wide to, Wide *state) {
    Wide first = work->equation.periodic ? floorl(from) : 0, last = work->equation.periodic ? floorl(to) : 0;
    if (first < last && from > first) {
        integrate(work, from - first, 1, 1, state);
        from = ++first;
    }
    pass_periods(work, (uint64_t)(last - first), state);
    integrate(work, from - first, to - last, 1, state);
}

static Wide dot(int size, const Wide *a, const Wide *b) {
    Wide sum = 0;
    for (int i = 0; i < size; i++)
        sum += a[i] * b[i];
    return sum;
}

// Gauss-Jordan elimination with full pivoting. Replaces `state` by x, where
// ((1 + leak)·I − M + pin·start·traceᵀ)·x = state and M is the period's map. Returns the smallest pivot.
static Wide solve(Integrator *work, Wide leak, Wide pin, Wide *state) {
    const Equation *equation = &work->equation;
    int size = equation->size, n = size - 1, row_of[MAX_COMPONENTS] = {0};
    const Wide *map = period_map(work);
    Wide *a = work->matrix, smallest = INFINITY;
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            a[i * size + j] = ((i == j) - map[i * size + j]) + leak * (i == j) +
                              pin * equation->start[i] * equation->trace[j];
        a[i * size + n] = state[i];
    }
    bool used[MAX_COMPONENTS] = {0};
    for (int done = 0; done < n; done++) {
        int row = 0, column = 0;
        Wide pivot = 0;
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n && !used[i]; j++)
                if (fabsl(a[i * size + j]) > fabsl(pivot))
                    pivot = a[i * size + j], row = i, column = j;
        if (pivot == 0)
            return 0;
        smallest = fminl(smallest, fabsl(pivot));
        used[row] = true;
        row_of[column] = row;
        for (int i = 0; i < n; i++) {
            Wide factor = a[i * size + column] / pivot;
            for (int j = 0; j <= n && i != row; j++)
                a[i * size + j] = j == column ? 0 : a[i * size + j] - factor * a[row * size + j];
        }
    }
    for (int j = 0; j < n; j++)
        state[j] = a[row_of[j] * size + n] / a[row_of[j] * size + j];
    return smallest;
}

// With no damping, the mean over an exponential spread of 1/LEAK periods, taken again and again, leaves
// the part of the start that the map keeps.
static bool settle_undamped(Integrator *work, Wide *state) {
    const Wide LEAK = 1e-6L;
    int n = work->equation.size - 1;
    Wide moved = 0, before[MAX_COMPONENTS];
    for (int repeat = 0; repeat < 8; repeat++) {
        memcpy(before, state, sizeof *state * n);
        solve(work, LEAK, 0, state);
        moved = 0;
        for (int i = 0; i < n; i++) {
            state[i] *= LEAK;
            moved += fabsl(state[i] - before[i]);
        }
    }
    return moved < 30 * work->step_error / LEAK;
}

static Wide value_of(Integrator *work) {
    const Equation *equation = &work->equation;
    const Plan *plan = equation->plan;
    int size = equation->size, integral = size - 1;
    Wide state[MAX_COMPONENTS], periods = equation->periods;
    memcpy(state, equation->start, sizeof state);
    if (plan->mode == MODE_STEADY) {
        bool known = equation->damped ? solve(work, 0, 1, state) > 300 * work->step_error
                                      : settle_undamped(work, state);
        return known ? dot(size, period_map(work) + integral * size, state) / equation->period : NAN;
    }
    if (plan->mode == MODE_MEAN && periods > 0) {
        Wide opens = periods * (Wide)plan->skip;
        advance(work, 0, opens, state);
        state[integral] = 0;
        advance(work, opens, periods, state);
        return state[integral] / ((periods - opens) * equation->period);
    }
    advance(work, 0, periods, state);
    Wide end = (equation->periodic ? periods - floorl(periods) : periods) * equation->period;
    equation_matrix(equation, end, end + 1e-13L * equation->period, work->matrix);
    return dot(size, work->matrix + integral * size, state);
}

double plain_map_value(const Plan *plan, MapPoint at, double step_error) {
    Integrator work = {
        .equation = equation_at(plan, at), .step_error = (Wide)step_error, .steps_left = MOST_STEPS};
    int square = work.equation.size * work.equation.size;
    g_autofree Wide *room = g_new0(Wide, (ORDERS + 5) * square);
    Wide **others[] = {&work.matrix, &work.change, &work.before, &work.now, &work.period_map};
    for (int i = 0; i < ORDERS + 5; i++)
        *(i < ORDERS ? &work.table[i] : others[i - ORDERS]) = room + i * square;
    Wide value = value_of(&work);
    equation_free(&work.equation);
    return work.steps_left > 0 ? (double)value : (double)NAN;
}
