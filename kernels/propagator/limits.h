// What a plan will cost the propagator's solvers, and the messages for one that asks too much.
#pragma once

#include "kernels/propagator/timetables.h"
#include "kernels/solver.h"

BEGIN_C

// Rough arithmetic operations of one point at a level, with a duration of so many spans.
Cost point_cost(const Problem *problem, int level, double spans);

typedef struct {
    Cost cost;
    double dearest; // of a point, with as many trajectories as it holds at once
    double spans;   // in the longest duration
} PropagatorSurvey;

// Looks at a sample of the points, and refuses what it can tell will fail.
bool propagator_survey(const PropagatorSetup *setup, PropagatorSurvey *survey, Error *error);

// Says why a launch could not solve a point. Returns false.
bool explain_launch_fault(Timetables *timetables, PointIndex at, const LaunchReport *report, Error *error);

END_C
