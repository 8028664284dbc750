#include "sim/scene/read_noise.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

#include "kernels/sweep.h"
#include "sim/scene/formulas.h"
#include "sim/scene/quantity.h"

uint64_t noisy_parameters(const SceneDocument *document) {
    uint64_t noisy = 0;
    for (int k = 0; k < document->noise_count; k++)
        noisy |= parameter_bit(document->noise[k].parameter);
    return noisy;
}

uint64_t sigma_parameters(const SceneDocument *document) {
    uint64_t sigmas = 0;
    for (int k = 0; k < document->noise_count; k++)
        sigmas |= parameter_bit(document->noise[k].sigma);
    return sigmas;
}

// σ is of its parameter's kind. A parameter of the scene's own that has no unit takes any.
static Kind kind_of_sigma(const SceneDocument *document, int parameter, const cJSON *sigma) {
    Kind kind = document->scene.parameter[parameter].kind;
    const char *text = cJSON_GetStringValue(sigma);
    return parameter >= BUILT_IN_PARAMETERS && kind == KIND_NUMBER && text && !is_formula(document, sigma)
               ? quantity_kind(text)
               : kind;
}

static bool read_sigma(SceneDocument *document, const Node *item, Error *error) {
    Node name = node_member(item, "parameter"), sigma = node_member(item, "sigma");
    NoiseSource *source = &document->noise[document->noise_count++];
    int parameter, slot = MAX_PARAMETERS - document->noise_count;
    if (!document_read_parameter_name(document, &name, &parameter, error))
        return false;
    *source = (NoiseSource){parameter, slot};
    if (!document->used[parameter])
        return node_refuse(&name, error, "\"%s\", which this scene has in its place",
                           built_in_parameters[parameter_partner(parameter)].name);
    if (slot < document->scene.parameter_count)
        return node_fail(item, error,
                         "is one too many; a scene may have %d added parameters and noises in all",
                         MAX_PARAMETERS - BUILT_IN_PARAMETERS);
    ParameterInfo *info = &document->scene.parameter[slot];
    *info = (ParameterInfo){.kind = kind_of_sigma(document, parameter, sigma.json), .maximum = HUGE_VAL};
    snprintf(info->name, sizeof info->name, "bath.slow[%d].sigma", item->index);
    if (!is_formula(document, sigma.json))
        return node_read_quantity(&sigma, document->scene.units, info->kind, parameter_range(info),
                                  &document->plan->parameter[slot], error);
    document->formula[slot] = sigma.json->valuestring;
    return true;
}

bool read_sigmas(SceneDocument *document, Error *error) {
    Node list = node_member(&document->root, "bath.slow");
    FOR_EACH_ITEM(item, &list) {
        if (!read_sigma(document, &item, error))
            return false;
    }
    return true;
}

// A formula's root comes after those of the parameters that it follows.
static int order_of(const Plan *plan, NoiseSource source) {
    const Formulas *formulas = plan_section(plan, SECTION_FORMULAS);
    return plan->derived & parameter_bit(source.parameter) ? formulas->root[source.parameter] : -1;
}

static void insert_source(const Plan *plan, SlowNoise *noise, NoiseSource source) {
    int64_t at = noise->sources++;
    for (; at > 0 && order_of(plan, noise->source[at - 1]) > order_of(plan, source); at--)
        noise->source[at] = noise->source[at - 1];
    noise->source[at] = source;
}

// A row's points can share the nodes of the first source alone.
static void put_x_first(const SceneDocument *document, SlowNoise *noise) {
    const Plan *plan = document->plan;
    uint64_t earlier = 0;
    for (int k = 0; k < noise->sources; k++) {
        const NoiseSource source = noise->source[k];
        const uint64_t own = parameter_bit(source.parameter);
        if (parameter_dependence(plan, source.parameter).axes & FOLLOWS_X &&
            !(with_their_inputs(document, own, plan->derived) & earlier)) {
            memmove(noise->source + 1, noise->source, (size_t)k * sizeof source);
            noise->source[0] = source;
            return;
        }
        earlier |= own;
    }
}

static void copy_ranges(const Scene *scene, SlowNoise *noise) {
    for (int p = 0; p < scene->parameter_count; p++) {
        const ParameterInfo *info = &scene->parameter[p];
        ParameterRange *range = &noise->range[p];
        snprintf(range->name, sizeof range->name, "%s", info->name);
        range->least = info->above_minimum ? info->minimum + DBL_MIN : info->minimum;
        range->greatest = info->maximum;
    }
}

// A σ of zero gives the plan, and so the bits, of a scene without that source.
bool read_noise(SceneDocument *document, Error *error) {
    SlowNoise noise = {.read = document->read};
    for (int k = 0; k < document->noise_count; k++) {
        const NoiseSource source = document->noise[k];
        if (!document->used[source.parameter])
            document_warn(document, "bath.slow[%d] has no effect, since nothing uses %s", k,
                          document->scene.parameter[source.parameter].name);
        else if (document->formula[source.sigma] || document->plan->parameter[source.sigma] > 0)
            insert_source(document->plan, &noise, source);
    }
    if (noise.sources == 0)
        return true;
    put_x_first(document, &noise);
    copy_ranges(&document->scene, &noise);
    SlowNoise *section = document_add_section(document, SECTION_SLOW_NOISE, sizeof noise, error);
    if (section)
        *section = noise;
    return section != NULL;
}
