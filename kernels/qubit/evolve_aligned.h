// The master equation's map over an interval, where the damping and the integrated component lie along z.
// Damping then commutes with the turns about z and joins them, and a stage is a bare turn about x.
#pragma once

#include "kernels/qubit/bloch_map.h"
#include "kernels/qubit/decay.h"
#include "kernels/qubit/splitting.h"

// The damping during a turn about z. A turn about x follows, as cos·[1, tan; −tan, 1], and its cosine is
// folded in here, which saves two products a column.
typedef struct {
    real x_kept, y_kept, z_kept, z_gained, gathered, fed;
} AlignedDamping;

LANEWISE AlignedDamping aligned_damping(real transverse_kept, Decay along_z, real next_cos) {
    AlignedDamping damping = {transverse_kept,         transverse_kept * next_cos,
                              along_z.kept * next_cos, along_z.gathered * next_cos,
                              along_z.gathered,        along_z.fed};
    return damping;
}

// x + iy ← (x + iy)·exp(−i·angle − t/T2), while z follows dz/dt = −z/T1 + source for the same time t.
LANEWISE void turn_and_damp(BlochMap *map, real angle, AlignedDamping damping) {
    Turn turn = small_turn(angle);
    real xx = damping.x_kept * turn.cos, xy = damping.x_kept * turn.sin;
    real yy = damping.y_kept * turn.cos, yx = damping.y_kept * turn.sin;
    UNROLLED
    for (int c = 0; c < COLUMNS; c++) {
        State was = map->column[c];
        State now = {xx * was.x + xy * was.y, yy * was.y - yx * was.x,
                     c == SOURCE ? damping.z_kept * was.z + damping.z_gained : damping.z_kept * was.z,
                     (c == SOURCE ? was.integral + damping.fed : was.integral) + damping.gathered * was.z};
        map->column[c] = now;
    }
}

// (y, z) ← (y + tan·z, z − tan·y): a turn about x, divided by its cosine.
LANEWISE void shear_about_x(BlochMap *map, real tan) {
    UNROLLED
    for (int c = 0; c < COLUMNS; c++) {
        State was = map->column[c];
        map->column[c].y = was.y + tan * was.z;
        map->column[c].z = was.z - tan * was.y;
    }
}

// What all the steps of a run share. A step's last turn about z merges with the next one's first, as the
// joint.
typedef struct {
    AlignedDamping inner[STAGES], joint, last;
    real tan[STAGE_KINDS];
} AlignedRun;

LANEWISE AlignedRun prepare_aligned(const Point *point, real width) {
    AlignedRun run;
    real cos[STAGE_KINDS];
    UNROLLED
    for (int j = 0; j < STAGE_KINDS; j++) {
        Turn turn = small_turn(K(stage_share(j)) * width * point->transverse);
        cos[j] = turn.cos;
        run.tan[j] = turn.sin / turn.cos;
    }
    UNROLLED
    for (int j = 0; j < STAGES; j++) {
        real time = K(turn_share(j)) * width, kept = decay_over(decoherence(point), time).kept;
        Decay along_z = decay_over(point->relaxation, time);
        run.inner[j] = aligned_damping(kept, along_z, cos[stage_kind(j)]);
        if (j == 0) {
            run.last = aligned_damping(kept, along_z, splat(1));
            run.joint = aligned_damping(square(kept), decay_over(point->relaxation, 2 * time), cos[0]);
        }
    }
    return run;
}

LANEWISE_CALLED BlochMap evolve_aligned(const Program *program, const Point *point, Stepping stepping,
                                        real from, real to) {
    BlochMap map = identity_map();
    for (real at = from; any(at < to) && !interrupted(program);) {
        Run run = take_run(program, point, stepping, false, &at, to);
        AlignedRun shared = prepare_aligned(point, run.width);
        AlignedDamping opening = shared.inner[0];
        real owed = splat(0); // the last turn of the step before
        Profile field = step_field(program, point, &run, 0);
        for (int step = 0; any((scalar)step < run.count) && !interrupted(program); step++) {
            real angle[STAGES + 1];
            turn_angles(field, run.width, angle);
            if (any((scalar)(step + 1) < run.count)) // early, so that no stage waits for it
                field = step_field(program, point, &run, (scalar)(step + 1));
            BlochMap next = map;
            UNROLLED
            for (int j = 0; j < STAGES; j++) {
                turn_and_damp(&next, j ? angle[j] : angle[0] + owed, j ? shared.inner[j] : opening);
                shear_about_x(&next, shared.tan[stage_kind(j)]);
            }
            mask stepped = (scalar)step < run.count;
            map = __builtin_expect(all(stepped), 1) ? next : choose_map(stepped, next, map);
            owed = choose(stepped, angle[STAGES], owed);
            opening = shared.joint;
        }
        turn_and_damp(&map, owed, shared.last);
    }
    return map;
}
