#include "tests/support/climb.h"

#include "tests/support/dice.h"
#include "tests/support/equation.h"

enum { MOST_NUMBERS = MAX_PARAMETERS + 4 };

// A number in the scene's JSON, and the range that keeps the scene valid and about as cheap as it began.
typedef struct {
    cJSON *item;
    double low, high;
    double best; // its value in the highest scene so far
} Number;

typedef struct {
    Device *device;
    GRand *random;
    Goal goal;
    int attempts_left;
    cJSON *draft;
    Number number[MOST_NUMBERS];
    int count;
    Number *from, *to, *epsilon; // NULL where there is none
    Attempt best;
} Climber;

double height_of(const Attempt *attempt, Goal goal) {
    if (!attempt->scene)
        return -1;
    double tolerance = attempt->scene->plan->tolerance, estimate = attempt->solution.error_estimate;
    if (goal == OVER_TOLERANCE)
        return estimate > tolerance ? 0 : attempt->error / tolerance;
    return attempt->error / (estimate + attempt->guide_error + 1e-12);
}

static void parameters_at_worst(const Attempt *attempt, double parameter[MAX_PARAMETERS]) {
    Tile tile = tile_of_plan(attempt->scene->plan);
    parameters_at(attempt->scene->plan, tile_point(&tile, attempt->worst), parameter);
}

// The scene with its axes from `first_axis` on fixed at the worst point.
static cJSON *cut_down(const Attempt *attempt, int first_axis) {
    const Plan *plan = attempt->scene->plan;
    cJSON *json = cJSON_Duplicate(attempt->json, true), *parameters = cJSON_GetObjectItem(json, "parameters");
    double worst[MAX_PARAMETERS];
    parameters_at_worst(attempt, worst);
    for (int a = 0; a < plan->axis_count; a++) {
        int index = plan->axis[a].parameter;
        cJSON_DeleteItemFromObject(parameters, attempt->scene->parameter[index].name);
        if (a < first_axis)
            continue;
        cJSON_AddNumberToObject(parameters, attempt->scene->parameter[index].name, worst[index]);
        cJSON_DeleteItemFromObject(cJSON_GetObjectItem(json, "sweep"), axis_key(a));
    }
    return json;
}

static Number *add_number(Climber *climber, cJSON *item, double low, double high) {
    if (!item)
        return NULL;
    climber->number[climber->count] = (Number){item, low, high, item->valuedouble};
    return &climber->number[climber->count++];
}

static Number *add_parameter(Climber *climber, cJSON *item, const char *name) {
    double size = fabs(item->valuedouble);
    bool is_signed = g_str_equal(name, "epsilon") || g_str_equal(name, "delta") ||
                     g_str_has_prefix(name, "amplitude") || g_str_has_prefix(name, "phase");
    if (is_signed)
        return add_number(climber, item, -fmax(2 * size, 12), fmax(2 * size, 12));
    bool sets_the_cost =
        g_str_equal(name, "frequency") || g_str_equal(name, "time") || g_str_equal(name, "width");
    double reach = sets_the_cost ? 2 : 30;
    return add_number(climber, item, size / reach, fmax(2 * size, fmin(size * reach, size < 1 ? 1 : 1e9)));
}

static void list_numbers(Climber *climber) {
    cJSON *draft = climber->draft, *x = cJSON_GetObjectItem(cJSON_GetObjectItem(draft, "sweep"), "x");
    for (cJSON *item = cJSON_GetObjectItem(draft, "parameters")->child; item; item = item->next) {
        Number *number = add_parameter(climber, item, item->string);
        climber->epsilon = g_str_equal(item->string, "epsilon") ? number : climber->epsilon;
    }
    if (x) {
        const char *name = cJSON_GetObjectItem(x, "parameter")->valuestring;
        climber->from = add_parameter(climber, cJSON_GetObjectItem(x, "from"), name);
        climber->to = add_parameter(climber, cJSON_GetObjectItem(x, "to"), name);
    }
    add_number(climber, cJSON_GetObjectItem(cJSON_GetObjectItem(draft, "measure"), "skip"), 0, 1 - 1e-6);
    add_number(climber, cJSON_GetObjectItem(cJSON_GetObjectItem(draft, "solver"), "tolerance"), 1e-6, 3e-2);
}

static void move_to(Number *number, double value) {
    cJSON_SetNumberHelper(number->item, CLAMP(value, number->low, number->high));
}

// Solves the draft, and keeps it if it is higher or else undoes its changes.
static bool try_draft(Climber *climber) {
    bool changed = false;
    for (int i = 0; i < climber->count; i++)
        changed |= climber->number[i].item->valuedouble != climber->number[i].best;
    if (!changed)
        return false;
    climber->attempts_left--;
    Attempt attempt = attempt_scene(climber->device, cJSON_Duplicate(climber->draft, true));
    bool higher = !(height_of(&attempt, climber->goal) <= height_of(&climber->best, climber->goal));
    attempt_free(higher ? &climber->best : &attempt);
    climber->best = higher ? attempt : climber->best;
    for (Number *number = climber->number; number < climber->number + climber->count; number++) {
        number->best = higher ? number->item->valuedouble : number->best;
        cJSON_SetNumberHelper(number->item, number->best);
    }
    return higher;
}

static double either_way(GRand *random, double low, double high) {
    double size = spread(random, low, high);
    return chance(random, 0.5) ? size : -size;
}

// Moves every point's bias alike, or else the whole row along its axis.
static void shift(Climber *climber, double by) {
    if (climber->epsilon) {
        move_to(climber->epsilon, climber->epsilon->best + by);
    } else if (climber->from) {
        move_to(climber->from, climber->from->best + by);
        move_to(climber->to, climber->to->best + by);
    }
}

// A line may be a millionth of the frequency wide. Steps double for as long as they go up its flank.
static void creep(Climber *climber) {
    double by = either_way(climber->random, 1e-8, 3e-2);
    do {
        shift(climber, by);
        by *= 2;
    } while (try_draft(climber) && climber->attempts_left > 0);
}

// Puts the worst point's bias, or its gap, on a multiple of the frequency or of half the frequency.
static void tune_to_resonance(Climber *climber) {
    double at[MAX_PARAMETERS];
    parameters_at_worst(&climber->best, at);
    double spacing = at[PARAMETER_FREQUENCY] * PICK_NUMBER(climber->random, 1, 1, 0.5);
    double across = chance(climber->random, 0.5) ? 0 : at[PARAMETER_DELTA], bias = at[PARAMETER_EPSILON];
    double gap = spacing * (round(hypot(bias, across) / spacing) + PICK_NUMBER(climber->random, -1, 0, 0, 1));
    shift(climber, copysign(sqrt(fmax(gap * gap - across * across, 0)), bias) - bias);
    try_draft(climber);
}

// The error is largest just before the solver adds a step, and drops there. This halves its way to the drop.
static void approach_edge(Climber *climber, Number *number, double factor) {
    for (int halving = 0; halving < 5; halving++) {
        move_to(number, number->best * factor);
        try_draft(climber);
        factor = sqrt(factor);
    }
}

static void make_a_move(Climber *climber) {
    GRand *random = climber->random;
    Number *number = &climber->number[g_rand_int_range(random, 0, climber->count)];
    double which = g_rand_double(random);
    if (which < 0.2) {
        creep(climber);
    } else if (which < 0.3) {
        tune_to_resonance(climber);
    } else if (which < 0.33) {
        approach_edge(climber, &climber->number[climber->count - 1], 0.5); // the tolerance
    } else if (which < 0.36) {
        approach_edge(climber, number, 1.1);
    } else {
        bool adds = which < 0.5;
        double by = adds ? either_way(random, 1e-6, 0.5) : either_way(random, 1e-2, 1.5);
        move_to(number, adds ? number->best + by : number->best * exp(by));
        try_draft(climber);
    }
}

Attempt climb(Device *device, Attempt start, Goal goal, bool one_point, int attempts, GRand *random) {
    if (!start.scene)
        return start;
    Climber climber = {.device = device, .random = random, .goal = goal, .attempts_left = attempts};
    climber.draft = cut_down(&start, one_point ? AXIS_X : AXIS_Y);
    climber.best = attempt_scene(device, cJSON_Duplicate(climber.draft, true));
    if (!one_point && height_of(&climber.best, goal) < height_of(&start, goal) / 2) {
        // The error depends on the other rows, which are dearer to carry along.
        cJSON_Delete(climber.draft);
        attempt_free(&climber.best);
        climber.draft = cut_down(&start, MAX_AXES);
        climber.best = attempt_scene(device, cJSON_Duplicate(climber.draft, true));
        climber.attempts_left = attempts / 3;
    }
    list_numbers(&climber);
    while (climber.attempts_left > 0 && climber.best.scene)
        make_a_move(&climber);
    cJSON_Delete(climber.draft);
    bool gained = !(height_of(&climber.best, goal) <= height_of(&start, goal));
    attempt_free(gained ? &start : &climber.best);
    return gained ? climber.best : start;
}
