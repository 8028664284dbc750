// Affine maps of the Bloch vector, with a row that integrates one of its components.
#pragma once

#include "kernels/qubit/bath.h"

typedef struct {
    real x, y, z, integral;
} State;

// The images of the three unit vectors, and then what a bath's source of unit strength adds.
enum { SOURCE = 3, COLUMNS };
typedef struct {
    State column[COLUMNS];
} BlochMap;

LANEWISE State state_of(Vector r) {
    State state = {r.x, r.y, r.z, splat(0)};
    return state;
}

LANEWISE Vector vector_of(State state) {
    Vector r = {state.x, state.y, state.z};
    return r;
}

LANEWISE State choose_state(mask m, State a, State b) {
    State chosen = {choose(m, a.x, b.x), choose(m, a.y, b.y), choose(m, a.z, b.z),
                    choose(m, a.integral, b.integral)};
    return chosen;
}

LANEWISE BlochMap identity_map(void) {
    real o = splat(0), l = splat(1);
    BlochMap map = {{{l, o, o, o}, {o, l, o, o}, {o, o, l, o}, {o, o, o, o}}};
    return map;
}

LANEWISE BlochMap zero_map(void) {
    real o = splat(0);
    BlochMap map = {{{o, o, o, o}, {o, o, o, o}, {o, o, o, o}, {o, o, o, o}}};
    return map;
}

LANEWISE BlochMap choose_map(mask m, BlochMap a, BlochMap b) {
    UNROLLED
    for (int c = 0; c < COLUMNS; c++)
        a.column[c] = choose_state(m, a.column[c], b.column[c]);
    return a;
}

LANEWISE State add_multiple(State sum, State term, real factor) {
    State total = {sum.x + term.x * factor, sum.y + term.y * factor, sum.z + term.z * factor,
                   sum.integral + term.integral * factor};
    return total;
}

// r ← Mr and integral ← integral + w·r, for the map's 3×3 part M and its row w.
LANEWISE State apply_linear(const BlochMap *map, State state) {
    const State *c = map->column;
    State image = {c[0].x * state.x, c[0].y * state.x, c[0].z * state.x,
                   state.integral + c[0].integral * state.x};
    return add_multiple(add_multiple(image, c[1], state.y), c[2], state.z);
}

// The same, plus source_strength times the source's column.
LANEWISE State apply(const BlochMap *map, State state, real source_strength) {
    return add_multiple(apply_linear(map, state), map->column[SOURCE], source_strength);
}

// later ∘ earlier
LANEWISE BlochMap compose(const BlochMap *later, BlochMap earlier) {
    UNROLLED
    for (int c = 0; c < SOURCE; c++)
        earlier.column[c] = apply_linear(later, earlier.column[c]);
    earlier.column[SOURCE] = apply(later, earlier.column[SOURCE], splat(1));
    return earlier;
}

// The map under the same drive played backwards, where the integrated component is the source's own.
// The generator is its own transpose but for the sign of y, and transposing swaps the source with the
// integral.
LANEWISE BlochMap mirror(const BlochMap *map) {
    const State *c = map->column;
    BlochMap mirrored = {{{c[0].x, -c[1].x, c[2].x, c[3].x},
                          {-c[0].y, c[1].y, -c[2].y, -c[3].y},
                          {c[0].z, -c[1].z, c[2].z, c[3].z},
                          {c[0].integral, -c[1].integral, c[2].integral, c[3].integral}}};
    return mirrored;
}

// Pⁿ·state for a whole n = `times`, by squaring P for as long as that is cheaper.
LANEWISE State apply_repeatedly(BlochMap map, real times, State state, real source_strength) {
    while (any(times > 0)) {
        mask halving = times >= 4;
        real half = real_floor(K(0.5) * times);
        mask applying = times > choose(halving, 2 * half, splat(0));
        if (any(applying))
            state = choose_state(applying, apply(&map, state, source_strength), state);
        times = choose(halving, half, times - 1);
        if (!any(halving))
            continue;
        BlochMap squared = compose(&map, map);
        map = __builtin_expect(all(halving), 1) ? squared : choose_map(halving, squared, map);
    }
    return state;
}
