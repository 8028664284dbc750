#include "app/window/state/source.h"

#include "sim/model/fallback.h"

bool sources_open(Sources *sources, const RunnerOptions *options, Error *error) {
    *sources = (Sources){.options = *options};
    return (sources->runner = runner_create(options, error)) &&
           (sources->home = home_open(HOST_MEMORY, 1, error));
}

void sources_close(Sources *sources) {
    if (sources->model_runner != sources->runner)
        runner_destroy(sources->model_runner);
    runner_destroy(sources->runner);
    home_close(sources->home); // last, since a cancelled task may hold a snapshot until its runner ends
}

static Runner *choose_model_runner(Sources *sources, const Plan *plan) {
    RunnerOptions options = sources->options;
    if (!model_falls_back(plan, options.devices, &sources->notice))
        return sources->runner;
    options.devices = "cpu";
    options.alone = true;
    Error unheard; // the GPU then says what it lacks
    Runner *processors = runner_create(&options, &unheard);
    return processors ? processors : sources->runner;
}

Source source_of_scene(Sources *sources, const Scene *scene, Stored *stored) {
    if (scene->plan->model == MODEL_QUBIT)
        return (Source){sources->runner, stored, sources->home};
    if (!sources->model_runner)
        sources->model_runner = choose_model_runner(sources, scene->plan);
    return (Source){sources->model_runner, stored, sources->home};
}
