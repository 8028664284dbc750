// What the commands that compute share: their runner, waiting at the terminal, and the summary.
// Under an MPI launcher a command runs on rank 0 alone, and needs no care of its own.
#pragma once

#include "app/command.h"
#include "render/movies/movies.h"
#include "sim/fit/fit.h"
#include "sim/job/compute.h"

// From --device and --threads. The text stays in the arguments.
bool runner_options_read(const Arguments *arguments, RunnerOptions *options, Error *error);
// These three warn of GPUs that are skipped. `usual` stands for a --device that was not given.
Runner *runner_at_terminal(const RunnerOptions *options, Error *error);
bool choose_at_terminal(const Arguments *arguments, const char *usual, DeviceChoice *choice, Error *error);
Runner *runner_from_arguments(const Arguments *arguments, Error *error);
// The same, on the processors where the GPUs that `auto` would take cannot solve the plan.
Runner *runner_for_plan(const Arguments *arguments, const Plan *plan, Error *error);
// For a command that needs no runner. It takes both options, so that a script can give them to every command.
bool check_device_options(const Arguments *arguments, Error *error);

// From this call on, SIGINT and SIGTERM raise the Cancel instead of ending the program.
const Cancel *catch_interrupts(void);

// Both show a progress bar unless --quiet is given, fail with STATUS_INTERRUPTED at a signal, and end with a
// summary of the workers. `unit` names what the job's rates count, such as "tiles".
bool wait_at_terminal(const Arguments *arguments, Runner *runner, Job *job, const char *unit, Error *error);
// `checkpoint` may be NULL.
Result *compute_at_terminal(const Arguments *arguments, Runner *runner, const Scene *scene,
                            const char *checkpoint, Error *error);
bool slider_movie_at_terminal(const Arguments *arguments, SliderMovie movie, const char *path, Error *error);
// A signal ends it with the best so far, where there is one.
Fit *fit_at_terminal(const Arguments *arguments, Runner *runner, const Scene *scene, Error *error);
