// A step of the fourth-order splitting alternates seven turns about z, in which
// time passes and the drive is integrated exactly, with six stages of everything else at a frozen time.
#pragma once

#include "kernels/math/splitting_weights.h"
#include "kernels/qubit/drive.h"

// The share of the step in the j-th turn about z, for j from 0 to STAGES.
PORTABLE double turn_share(int j) {
    int i = j < 3 ? j : STAGES - j;
    return i == 0 ? TURN_1 : i == 1 ? TURN_2 : i == 2 ? TURN_3 : 1 - 2 * (TURN_1 + TURN_2 + TURN_3);
}

// The method is symmetric, so stages j and 5 − j are of one kind.
enum { STAGE_KINDS = 3 };
PORTABLE int stage_kind(int j) {
    return j < STAGE_KINDS ? j : STAGES - 1 - j;
}

PORTABLE double stage_share(int j) {
    return stage_kind(j) == 0 ? STAGE_1 : stage_kind(j) == 1 ? STAGE_2 : STAGE_3;
}

// Where stage j is frozen, with the step running from −1 to 1. Stages −1 and STAGES are its ends.
PORTABLE double stage_node(int j) {
    int i = j < STAGE_KINDS ? j : STAGES - 1 - j;
    double node =
        -1 + 2 * ((i >= 0 ? turn_share(0) : 0) + (i >= 1 ? turn_share(1) : 0) + (i >= 2 ? turn_share(2) : 0));
    return j < STAGE_KINDS ? node : -node;
}

// A stage that damps too is a turn about x, the damping, and another turn about x. With this share of the
// step in the first turn, the whole is a composition of one first-order method and its adjoint, and keeps its
// order.
PORTABLE double opening_share(int j) {
    double earlier_stages = (j > 0 ? stage_share(0) : 0) + (j > 1 ? stage_share(1) : 0) +
                            (j > 2 ? stage_share(2) : 0) + (j > 3 ? stage_share(3) : 0) +
                            (j > 4 ? stage_share(4) : 0);
    return (stage_node(j) + 1) / 2 - earlier_stages;
}

// The turns about x that open each stage. The one that closes stage j opens stage 5 − j.
typedef struct {
    Turn opening[STAGES];
} SideTurns;

LANEWISE SideTurns side_turns(real angle_a_step) {
    SideTurns turns;
    UNROLLED
    for (int j = 0; j < STAGES; j++)
        turns.opening[j] = small_turn(K(opening_share(j)) * angle_a_step);
    return turns;
}

// The integral of the field over each turn about z, times `scale` over the step's width.
LANEWISE void turn_angles(Profile field, real scale, real *angle) {
    real mean = field.mean * scale, tilt = field.tilt * scale, bend = field.bend * scale;
    UNROLLED
    for (int j = 0; j <= STAGE_KINDS; j++) {
        double s0 = stage_node(j - 1), s1 = stage_node(j);
        real even = K(turn_share(j)) * mean + K((s1 * s1 * s1 - s1 - s0 * s0 * s0 + s0) / 4) * bend;
        scalar odd = K((s1 * s1 - s0 * s0) / 4);
        angle[STAGES - j] = j == STAGE_KINDS ? even : even - odd * tilt;
        angle[j] = j == STAGE_KINDS ? even : even + odd * tilt;
    }
}

// mean + tilt·s + bend·(3s² − 1)/2, at the stage's node s.
LANEWISE real field_at_stage(Profile field, int j) {
    double s = stage_node(j);
    return field.mean + K(s) * field.tilt + K(1.5 * s * s - 0.5) * field.bend;
}
