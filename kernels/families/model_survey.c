#include "kernels/families/model_survey.h"

#include "kernels/cpu/model_engine.h"
#include "kernels/families/model_step_count.h"

enum {
    MOST_TABLE_BYTES = 32 << 20,
    STEPPED_CAPACITY = 2048, // where a table is used only once, a larger one saves nothing
};

static uint32_t largest_capacity(const ModelForm *form) {
    uint32_t capacity = STEPPED_CAPACITY;
    while (4 * (size_t)capacity * (size_t)(form->levels * form->components) * sizeof(double) <=
           MOST_TABLE_BYTES)
        capacity *= 2;
    return capacity;
}

// Arithmetic operations for a step of one column.
static double step_cost(const Equations *equations) {
    const double flows = 20, turns = 7;
    const ModelForm *form = &equations->form;
    return 2 * flows * (equations->flow.end[form->rows - 1] + (double)form->rows) + 6 * turns * form->pairs +
           500;
}

static bool refuse(const Engine *engine, uint32_t point, FaultKind fault, Error *error) {
    StageReport report = {
        .fault = fault, .fault_point = point, .fault_time = engine->batch.evolutions[point].time};
    return setup_explain(engine->setup, &engine->batch.tile, &report, error);
}

static bool survey_jumps(const Engine *engine, uint32_t point, double steps, ModelSurvey *survey,
                         Error *error) {
    const ModelForm *form = engine->batch.form;
    const Evolution *evolution = &engine->batch.evolutions[point];
    double duration = evolution->window_start + evolution->window, jumps = 0;
    for (int k = 0; k < form->terms; k++)
        if (form->effect[k].is_jump)
            jumps += batch_numbers(&engine->batch, point)[k] * form->effect[k].mixing * duration;
    if (jumps > MAX_MODEL_JUMPS)
        return refuse(engine, point, FAULT_JUMPS, error);

    const double spare = 1.25; // for the points between those of the sample
    bool repeats = evolution->mapped && steps <= largest_capacity(form);
    while (survey->capacity < fmin(spare * steps, repeats ? largest_capacity(form) : STEPPED_CAPACITY))
        survey->capacity *= 2;
    double all_steps = evolution->mapped ? steps * duration / evolution->period : steps;
    if (!repeats && all_steps > MAX_MODEL_STEPS)
        return refuse(engine, point, FAULT_STEPS, error);
    double stops = 1 + jumps + (engine->batch.plan.mode == MODE_MEAN ? MEAN_SAMPLES : 0);
    double hops = 2 * stops * log2(2 + all_steps / stops) + (repeats ? 0 : all_steps / STEPPED_CAPACITY);
    survey->cost.per_point +=
        (repeats ? steps : all_steps) * form->levels * step_cost(engine->setup->equations);
    survey->cost.per_trajectory += hops * (16 * form->levels * form->levels + 100);
    return true;
}

static bool survey_point(Engine *engine, uint32_t point, ModelSurvey *survey, Error *error) {
    bool mapped = engine->batch.evolutions[point].mapped;
    double steps;
    if (!count_steps(engine, point, &steps, error))
        return false;
    if (engine->batch.plan.method == METHOD_JUMPS)
        return survey_jumps(engine, point, steps, survey, error);
    survey->cost.per_point += (1 + (1 + engine->batch.evolutions[point].next_ratio) * steps) *
                              (mapped ? engine->batch.form->components : 1) *
                              step_cost(engine->setup->equations);
    return true;
}

bool model_survey(const Plan *plan, ModelSurvey *survey, Error *error) {
    *survey = (ModelSurvey){.capacity = 64};
    ModelSetup *setup = setup_create(plan, true, error);
    if (!setup)
        return false;
    Tile tile = tile_of_plan(&setup->batch.plan);
    Engine *engine = thread_engine_create(setup, tile.count, 0, error);
    StageReport needs;
    if (engine)
        engine->batch.tile = tile;
    bool surveyed = engine && engine_begin(engine, &needs, error);
    for (uint32_t point = 0; surveyed && point < tile.count; point++)
        surveyed = survey_point(engine, point, survey, error);
    survey->cost.per_point /= tile.count;
    survey->cost.per_trajectory /= tile.count;
    thread_engine_destroy(engine);
    setup_destroy(setup);
    return surveyed;
}
