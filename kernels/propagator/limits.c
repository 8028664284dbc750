#include "kernels/propagator/limits.h"

#include "kernels/model/point_sample.h"
#include "kernels/propagator/first_guess.h"
#include "kernels/sweep.h"

// The factors of 2 are for the coarse try, and for the points that need another stage.
Cost point_cost(const Problem *problem, int level, double spans) {
    const double levels = problem->levels, entries = levels * levels, product = 4 * levels * entries;
    const double channels = problem->jumps + problem->spectra, steps = exp2(level);
    const double step =
        problem->levels == 2 && problem->has_one_coupling
            ? 500
            : STAGES * levels * (80 + levels * problem->columns * (problem->has_one_coupling ? 4 : 20));
    const double modes = 20 * product + 2000,
                 samples = steps * (step + (1 + channels) * 2 * product + 100 * problem->spectra * entries);
    if (level == STAGE_GIVEN)
        return (Cost){.per_point = 2 * modes};
    switch (problem->route) {
    case ROUTE_TRAJECTORIES:
        return (Cost){.per_point = modes + steps * spans * (step + (2 + 4 * channels) * product),
                      .per_trajectory = (steps * spans / PANELS_A_HOP + 200) * (8 * entries + 50)};
    case ROUTE_STEPPING:
        return (Cost){.per_point = 2 * steps * spans * (step + (channels ? 10 * product : 8 * entries))};
    case ROUTE_MAP:
        return (Cost){.per_point = 2 * (modes + 2 * samples +
                                        (4 * steps + 40) * entries * entries * (entries + 2 * channels))};
    default:
        return (Cost){
            .per_point =
                2 * (modes + steps * step * 0.4 +
                     (problem->quantity == FLOQUET_OBSERVABLE || problem->quantity == FLOQUET_LOSS ? samples
                                                                                                   : 0))};
    }
}

// It is written for STAGE_FIRST_GUESS, and holds until the next.
static const Timetable *timetable_at(Timetables *timetables, PointIndex at, Error *error) {
    uint32_t number;
    return timetables_begin(timetables, STAGE_FIRST_GUESS, error) &&
                   timetables_add(timetables, at, &number, error)
               ? (const Timetable *)timetables->headers.data
               : NULL;
}

static bool explain_steps(const PropagatorSetup *setup, const Timetable *timetable, const double *parameter,
                          Error *error) {
    const Problem *problem = &setup->problem;
    const int most = 1 << (int)fmax(most_level(problem, timetable, false), 0);
    if (problem->spectra)
        return model_explain_harmonics(setup->plan, parameter, most / 2, error);
    bool in_a_period =
        setup->periodic && (problem_has_modes(problem) || 2 * most * timetable->periods <= MAX_MODEL_STEPS);
    return model_explain_steps(setup->plan, parameter,
                               in_a_period || !setup->periodic ? most : MAX_MODEL_STEPS / 2, in_a_period, 0,
                               error);
}

bool explain_launch_fault(Timetables *timetables, PointIndex at, const LaunchReport *report, Error *error) {
    const PropagatorSetup *setup = timetables->setup;
    const Problem *problem = &setup->problem;
    double parameter[MAX_PARAMETERS];
    parameters_at_point(setup->plan, at, parameter);
    if (report->fault == FAULT_STEPS) {
        const Timetable *timetable = timetable_at(timetables, at, error);
        return timetable && explain_steps(setup, timetable, parameter, error);
    }
    double unit = report->fault == FAULT_NEGATIVE_RATE ? problem_amplitude(problem, problem->span, at) : 1;
    return model_explain(setup->plan, parameter, report->fault,
                         problem_channel(problem, report->fault_channel)->root, report->fault_place * unit,
                         error);
}

// At w = 0, and on a grid out to the largest energy that the bath can take.
static bool check_spectra(const PropagatorSetup *setup, const double *parameter, double largest,
                          Error *error) {
    enum { ENERGIES = 16 };
    for (int s = 0; s < setup->problem.spectra; s++)
        for (int k = 0; k <= 2 * ENERGIES; k++) {
            double w = largest * (k % 2 ? -(k + 1) : k) / (2 * ENERGIES),
                   spectrum = model_spectrum(setup->plan, parameter, s, w);
            if (!(spectrum >= 0 && isfinite(spectrum)))
                return model_explain(
                    setup->plan, parameter,
                    spectrum < 0 && isfinite(spectrum) ? FAULT_NEGATIVE_SPECTRUM : FAULT_SPECTRUM_NOT_FINITE,
                    problem_channel(&setup->problem, setup->problem.jumps + s)->root, w, error);
        }
    return true;
}

// The launches meet every rate that the steps do. This only makes the usual mistake quick to find.
static bool check_rates(const PropagatorSetup *setup, const double *parameter, double span, Error *error) {
    const Plan *plan = setup->plan;
    double values[MAX_INSTRUCTIONS];
    for (int k = 0; k < 8 && span > 0 && setup->problem.jumps; k++) {
        const double time = span * (k + 0.381966) / 8;
        model_evaluate(plan, parameter, time, model_theta(plan, parameter, time), values);
        for (int j = 0; j < setup->problem.jumps; j++)
            if (values[problem_channel(&setup->problem, j)->root] < -1e-12 / span)
                return model_explain(plan, parameter, FAULT_NEGATIVE_RATE,
                                     problem_channel(&setup->problem, j)->root, time, error);
    }
    return true;
}

static bool survey_point(Timetables *timetables, PointIndex at, PropagatorSurvey *survey, Error *error) {
    const PropagatorSetup *setup = timetables->setup;
    const Problem *problem = &setup->problem;
    const Timetable *timetable = timetable_at(timetables, at, error);
    if (!timetable)
        return false;
    double parameter[MAX_PARAMETERS];
    parameters_at_point(setup->plan, at, parameter);
    const int stage = first_stage(problem, timetable, at);
    if (stage == STAGE_REFUSED)
        return explain_steps(setup, timetable, parameter, error);
    const MotionBounds motion = motion_at_point(problem, timetable, at);
    if (problem->route == ROUTE_TRAJECTORIES && motion.damping * timetable->periods > MAX_MODEL_JUMPS)
        return model_explain(setup->plan, parameter, FAULT_JUMPS, 0, 0, error);
    const Cost cost = point_cost(problem, stage_level(stage), timetable->periods);
    const double on_the_host =
        setup->timetable_axes == (1u << setup->plan->axis_count) - 1 ? 1e6 : 0; // its own timetables
    survey->cost.per_point += cost.per_point + on_the_host,
        survey->cost.per_trajectory += cost.per_trajectory;
    survey->dearest =
        fmax(survey->dearest,
             cost.per_point + cost.per_trajectory * fmin(setup->plan->trajectories, MOST_HELD_TRAJECTORIES));
    survey->spans = fmax(survey->spans, timetable->periods);
    return check_rates(setup, parameter, problem_amplitude(problem, problem->span, at), error) &&
           check_spectra(setup, parameter, (motion.spread / TWO_PI + 1) * parameter[PARAMETER_FREQUENCY],
                         error);
}

bool propagator_survey(const PropagatorSetup *setup, PropagatorSurvey *survey, Error *error) {
    *survey = (PropagatorSurvey){0};
    Timetables *timetables = calloc(1, sizeof *timetables);
    if (!timetables)
        return error_out_of_memory(error);
    timetables->setup = setup;
    PointSample sample;
    sample_points(setup->plan, UINT64_MAX, &sample);
    bool within = true;
    for (uint32_t i = 0; within && i < sample.count; i++)
        within = survey_point(timetables, sample.at[i], survey, error);
    survey->cost.per_point /= sample.count, survey->cost.per_trajectory /= sample.count;
    timetables_free(timetables);
    free(timetables);
    return within;
}
