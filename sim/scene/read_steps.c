// `process`: each step's quantities are in the units that the steps before it have left on the axes.
#include <string.h>

#include "sim/process/step_grid.h"
#include "sim/scene/document.h"
#include "sim/scene/quantity.h"

static bool read_step_axis(const SceneDocument *document, const Node *node, int a, ProcessStep *step,
                           Error *error) {
    Node member = node_member(node, axis_key(a));
    Units units = document->scene.units;
    Kind kind = document->step_kind[node->index][a];
    AllowedRange range = ANY_NUMBER;
    step->given[a] = member.json || resolved_keyword(node, "along") == a;
    if (step->op == STEP_BLUR)
        range.minimum = 0;
    if (step->op != STEP_CROP)
        return !member.json || node_read_quantity(&member, units, kind, range, &step->value[a], error);
    FOR_EACH_ITEM(end, &member) {
        if (!node_read_quantity(&end, units, kind, range, &step->span[a][end.index], error))
            return false;
    }
    return true;
}

static StepOp step_op(const Node *node) {
    StepOp op = 0;
    while (strcmp(step_names[op], resolved_text(node, "op")) != 0)
        op++;
    return op;
}

static Kind kind_of_axis(const GridAxis *axis) {
    return strcmp(axis->unit, "rad/ns") == 0 ? KIND_RATE : quantity_kind(phrase("1 %s", axis->unit).text);
}

// Reads a step and turns the grid into the one that it leaves.
static bool read_step(SceneDocument *document, const Node *node, Grid *grid, Error *error) {
    ProcessStep *step = &document->scene.step[document->scene.step_count++];
    step->op = step_op(node);
    for (int a = AXIS_X; a <= AXIS_Y; a++) {
        document->step_kind[node->index][a] = kind_of_axis(&grid->axis[a]);
        if (!read_step_axis(document, node, a, step, error))
            return false;
    }
    size_t first[2];
    return step_grid(step, grid, first, error) ||
           error_prefix(error, "%s (%s)", node_path(node).text, resolved_text(node, "op"));
}

bool read_steps(SceneDocument *document, Error *error) {
    Node process = node_member(&document->root, "process");
    Grid grid = process.json ? grid_of_scene(&document->scene) : (Grid){0};
    bool sound = grid_is_whole(&grid, error);
    FOR_EACH_ITEM(node, &process) {
        sound = sound && read_step(document, &node, &grid, error);
    }
    grid_free(&grid);
    return sound;
}
