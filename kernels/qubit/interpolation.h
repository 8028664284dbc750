// A Bloch map as a polynomial in one parameter, through its values at Chebyshev's nodes on [0, 1].
#pragma once

#include <stdalign.h>

#include "kernels/qubit/bloch_map.h"

typedef struct {
    alignas(16) scalar column[COLUMNS][4];
} NodeMap;

typedef struct {
    NodeMap at[SPAN_NODES];
} Nodes;

// sin²(πj/30). Both ends are nodes.
LANEWISE double node_place(int j) {
    static const double place[SPAN_NODES] = {
        0,    0.010926199633097178, 0.043227271178699546, 0.09549150281252627, 0.16543469682057085,
        0.25, 0.3454915028125263,   0.4477357683661733,   0.5522642316338265,  0.6545084971874737,
        0.75, 0.834565303179429,    0.9045084971874736,   0.9567727288213006,  0.9890738003669027,
        1};
    return place[j];
}

// 1/∏(x_j − x_k) over the other nodes, as they are rounded. The compiler works it out.
LANEWISE double lagrange_factor(int j) {
    double product = 1;
    UNROLLED
    for (int k = 0; k < SPAN_NODES; k++)
        product *= k == j ? 1 : (double)K(node_place(j)) - (double)K(node_place(k));
    return 1 / product;
}

typedef struct {
    real place, factor;
} NodeConstants;

// Of the nodes from `first` on, one a lane.
LANEWISE NodeConstants node_constants(int first) {
    NodeConstants nodes = {splat(0), splat(0)};
    UNROLLED
    for (int j = 0; j < SPAN_NODES; j++) {
        mask here = lane_numbers() == (scalar)(j - first);
        nodes.place = choose(here, splat(K(node_place(j))), nodes.place);
        nodes.factor = choose(here, splat(K(lagrange_factor(j))), nodes.factor);
    }
    return nodes;
}

// Each lane's map into its own node, from `first` on.
LANEWISE void store_maps(Nodes *nodes, int first, BlochMap map) {
    for (int lane = 0; lane < LANES; lane++) {
        UNROLLED
        for (int c = 0; c < COLUMNS; c++) {
            scalar *to = nodes->at[first + lane].column[c];
            to[0] = LANE(map.column[c].x, lane);
            to[1] = LANE(map.column[c].y, lane);
            to[2] = LANE(map.column[c].z, lane);
            to[3] = LANE(map.column[c].integral, lane);
        }
    }
}

// *sum += weight·node, in every lane.
LANEWISE void add_node(BlochMap *sum, const NodeMap *node, real weight) {
    UNROLLED
    for (int c = 0; c < COLUMNS; c++) {
        const scalar *e = node->column[c];
        State column = {splat(e[0]), splat(e[1]), splat(e[2]), splat(e[3])};
        sum->column[c] = add_multiple(sum->column[c], column, weight);
    }
}

// A node holds its map less the identity, so that the rounding of the weights is relative to what the map
// changes, and times its lagrange_factor.
LANEWISE void store_nodes(Nodes *nodes, int first, BlochMap map) {
    map.column[0].x -= 1;
    map.column[1].y -= 1;
    map.column[2].z -= 1;
    const State none = {splat(0), splat(0), splat(0), splat(0)};
    UNROLLED
    for (int c = 0; c < COLUMNS; c++)
        map.column[c] = add_multiple(none, map.column[c], node_constants(first).factor);
    store_maps(nodes, first, map);
}

// The polynomial's coefficient of Chebyshev's T₁₅(2x − 1), or else of T₁₄. These are the divided differences
// of P(x) and of P(x)·(x − ½) over all the nodes, over the leading coefficients 2²⁹ and 2²⁷.
LANEWISE BlochMap highest_coefficient(const Nodes *nodes, bool last) {
    BlochMap sum = zero_map();
    UNROLLED_ON_GPU
    for (int j = 0; j < SPAN_NODES; j++)
        add_node(&sum, &nodes->at[j], splat(last ? K(0x1p-29) : K(0x1p-27 * (node_place(j) - 0.5))));
    return sum;
}

// Lagrange's formula, P(x) = 1 + Σⱼ (Pⱼ − 1)·∏ (x − xₖ)/(xⱼ − xₖ) over k ≠ j. Each product is taken as the
// part before its node and the part after.
LANEWISE BlochMap interpolate(const Nodes *nodes, real place) {
    real after[SPAN_NODES], before = splat(1);
    after[SPAN_NODES - 1] = splat(1);
    UNROLLED
    for (int j = SPAN_NODES - 1; j > 0; j--)
        after[j - 1] = after[j] * (place - K(node_place(j)));
    BlochMap map = zero_map();
    // Unrolled, gcc would finish one entry's sum before the next, and wait for each term.
    UNROLLED_ON_GPU
    for (int j = 0; j < SPAN_NODES; j++) {
        add_node(&map, &nodes->at[j], before * after[j]);
        before *= place - K(node_place(j));
    }
    map.column[0].x += 1;
    map.column[1].y += 1;
    map.column[2].z += 1;
    return map;
}
