// `process`: each step's quantities are in the units that the steps before it have left on the axes.
#include "sim/scene/draft.h"

static const char *const axis_names[] = {"x", "y"};

static bool read_step_axis(const Draft *draft, const Node *node, int a, Kind kind, ProcessStep *step,
                           Error *error) {
    Node member = node_member(node, axis_names[a]);
    Units units = draft->scene.units;
    Range range = ANY_NUMBER;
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
    const Key *forms = key_at("process")->item->members;
    StepOp op = 0;
    while (!g_str_equal(forms[op].name, resolved_text(node, "op")))
        op++;
    return op;
}

static Kind conjugate(Kind kind) {
    return kind == KIND_ENERGY || kind == KIND_RATE ? KIND_TIME : kind == KIND_TIME ? KIND_RATE : KIND_NUMBER;
}

static void follow_step(const ProcessStep *step, Kind kind[2]) {
    Kind x = kind[0], y = kind[1];
    if (step->op == STEP_TRANSPOSE)
        kind[0] = y, kind[1] = x;
    if (step->op == STEP_FOURIER)
        kind[0] = conjugate(x), kind[1] = conjugate(y);
    if (step->op == STEP_CUT)
        kind[0] = step->given[0] ? y : x, kind[1] = KIND_NUMBER;
}

bool read_steps(Draft *draft, Error *error) {
    Scene *scene = &draft->scene;
    Node process = node_member(&draft->root, "process");
    Kind kind[2] = {KIND_NUMBER, KIND_NUMBER};
    for (int a = 0; a < MIN(draft->plan->axis_count, 2); a++)
        kind[a] = scene->parameter[draft->plan->axis[a].parameter].kind;
    FOR_EACH_ITEM(node, &process) {
        ProcessStep *step = &scene->step[scene->step_count++];
        step->op = step_op(&node);
        for (int a = 0; a < 2; a++) {
            draft->step_kind[node.index][a] = kind[a];
            if (!read_step_axis(draft, &node, a, kind[a], step, error))
                return false;
        }
        if (step->op == STEP_CUT && step->given[0] == step->given[1])
            return node_refuse(&node, error, "a cut at either x or y, such as {\"op\": \"cut\", \"y\": 2}");
        follow_step(step, kind);
    }
    return true;
}
