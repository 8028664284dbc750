#include "app/window/state/source.h"

bool sources_open(Sources *sources, const RunnerOptions *options, Error *error) {
    *sources = (Sources){.options = *options};
    return (sources->runner = runner_create(options, error)) &&
           (sources->home = home_open(HOST_MEMORY, 1, error));
}

void sources_close(Sources *sources) {
    runner_destroy(sources->processors);
    runner_destroy(sources->runner);
    home_close(sources->home); // last, since a cancelled task may hold a snapshot until its runner ends
}

static Runner *runner_for(Sources *sources, const Plan *plan) {
    RunnerOptions options = sources->options;
    if (!falls_back(&sources->fallback, plan, options.devices))
        return sources->runner;
    options.devices = "cpu";
    options.ranks = NULL;
    Error unheard; // the GPU then says what it lacks
    if (!sources->processors)
        sources->processors = runner_create(&options, &unheard);
    return sources->processors ? sources->processors : sources->runner;
}

Source source_of_scene(Sources *sources, const Scene *scene, Stored *stored) {
    return (Source){runner_for(sources, scene->plan), stored, sources->home};
}
