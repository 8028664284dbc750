// Parameters that are expressions of others.
#include "sim/scene/formulas.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/sweep.h"
#include "sim/scene/edit.h"
#include "sim/scene/quantity.h"
#include "sim/text/ascii.h"

// "2/s" is a rate, unless it cannot be one and there is a parameter s.
static bool divides_by_a_parameter(const SceneDocument *document, const char *name, const char *text) {
    const char *slash = strchr(text, '/');
    int built_in = built_in_parameter(name);
    if (!slash || (document->scene.units == UNITS_GHZ &&
                   (built_in < 0 || built_in_parameters[built_in].kind == KIND_RATE)))
        return false;
    Phrase divisor = trimmed_phrase(slash + 1, strlen(slash + 1));
    const cJSON *axis;
    cJSON_ArrayForEach(axis, json_find(document->root.json, "sweep")) {
        if (strcmp(cJSON_GetStringValue(json_find(axis, "parameter")), divisor.text) == 0)
            return true;
    }
    return cJSON_GetObjectItemCaseSensitive(json_find(document->root.json, "parameters"), divisor.text);
}

// A number with a misspelt unit or a decimal comma is not one, and gets the message for numbers.
bool is_formula(const SceneDocument *document, const cJSON *member) {
    const char *text = cJSON_GetStringValue(member);
    double number;
    if (!text || number_parse(text, &number))
        return false;
    if (quantity_kind(text) != KIND_NUMBER)
        return divides_by_a_parameter(document, member->string, text);
    text += strspn(text, ASCII_BLANKS "+-");
    if (is_letter(*text) || *text == '_' || starts_with(text, "−"))
        return true;
    text += strspn(text, ASCII_DIGITS ".");
    if (to_lower(*text) == 'e' && text[1] && strchr("+-", text[1]))
        text += 2;
    return strpbrk(text, "+-*/^(") || strstr(text, "−");
}

bool has_formulas(const SceneDocument *document) {
    const cJSON *member;
    cJSON_ArrayForEach(member, json_find(document->root.json, "parameters")) {
        if (is_formula(document, member))
            return true;
    }
    cJSON_ArrayForEach(member, json_find(document->root.json, "bath.slow")) {
        if (is_formula(document, json_find(member, "sigma")))
            return true;
    }
    return false;
}

// Either of a pair may be named, whichever the scene gives.
Vocabulary document_vocabulary(const SceneDocument *document) {
    const Plan *plan = document->plan;
    Vocabulary vocabulary = {.count = document->scene.parameter_count};
    for (int p = 0; p < vocabulary.count; p++)
        vocabulary.name[p] = document->scene.parameter[p].name;
    const char **definition = vocabulary.definition;
    bool in_cycles = document->scene.units == UNITS_GHZ;
    if (plan->uses_t1)
        definition[PARAMETER_RELAXATION] = "1/t1";
    else
        definition[PARAMETER_T1] = "1/relaxation";
    if (plan->uses_t2)
        definition[PARAMETER_DEPHASING] = "1/t2 - relaxation/2";
    else
        definition[PARAMETER_T2] = "1/(relaxation/2 + dephasing)";
    if (plan->uses_time)
        definition[PARAMETER_PERIODS] = in_cycles ? "time*frequency" : "time*frequency/(2*pi)";
    else
        definition[PARAMETER_TIME] = in_cycles ? "periods/frequency" : "2*pi*periods/frequency";
    return vocabulary;
}

uint64_t with_their_inputs(const SceneDocument *document, uint64_t parameters, uint64_t through) {
    for (uint64_t before = 0; before != parameters;) {
        before = parameters;
        FOR_EACH_PARAMETER(p, before & through) {
            parameters |= document->inputs[p];
        }
    }
    return parameters;
}

bool check_rate_units(const SceneDocument *document, const Node *node, uint64_t parameters, Error *error) {
    const uint64_t added = ~(parameter_bit(BUILT_IN_PARAMETERS) - 1);
    FOR_EACH_PARAMETER(p, with_their_inputs(document, parameters, added & document->plan->derived)) {
        double value = document->plan->parameter[p];
        if (document->in_hertz[p])
            return node_fail(
                node, error,
                "uses %s, which is given in Hz, and a rate in Hz is ambiguous; write \"%.6g /ns\" if it is "
                "1/T, or \"%.6g /ns\" if it is Γ/2π",
                document->scene.parameter[p].name, value, TWO_PI * value);
    }
    return true;
}

typedef struct {
    SceneDocument *document;
    Node parameters;
    Vocabulary vocabulary;
    Formulas formulas;
    uint64_t compiled;
    int waiting[MAX_PARAMETERS], waiting_count; // each for the next one's value
    Listing listing;
} FormulaReading;

static Node node_of(const FormulaReading *reading, int parameter) {
    const SceneDocument *document = reading->document;
    bool is_sigma = parameter >= document->scene.parameter_count;
    return (Node){.parent = is_sigma ? &document->root : &reading->parameters,
                  .name = document->scene.parameter[parameter].name};
}

static bool parse(FormulaReading *reading, int parameter, Error *error) {
    Node node = node_of(reading, parameter);
    Expression expression;
    Error cause;
    if (!expression_parse(reading->document->formula[parameter], &reading->vocabulary, parameter,
                          &reading->listing, &expression, &cause))
        return node_fail(&node, error, "%s", cause.message);
    reading->formulas.root[parameter] = expression.root;
    reading->document->inputs[parameter] = expression.parameters;
    return true;
}

static bool refuse_cycle(const FormulaReading *reading, int first, Error *error) {
    const ParameterInfo *info = reading->document->scene.parameter;
    Node node = node_of(reading, reading->waiting[first]);
    Phrase cycle = {""};
    for (int i = first; i < reading->waiting_count; i++)
        phrase_add(&cycle, "%s → ", info[reading->waiting[i]].name);
    return node_fail(&node, error, "depends on itself, in the cycle %s%s; give one of these a number",
                     cycle.text, node.name);
}

// After those that it uses.
static bool compile(FormulaReading *reading, int parameter, Error *error) {
    if (reading->compiled & parameter_bit(parameter))
        return true;
    for (int i = 0; i < reading->waiting_count; i++)
        if (reading->waiting[i] == parameter)
            return refuse_cycle(reading, i, error);
    SceneDocument *document = reading->document;
    reading->waiting[reading->waiting_count++] = parameter;
    FOR_EACH_PARAMETER(input, document->inputs[parameter] & document->plan->derived) {
        if (!compile(reading, input, error))
            return false;
    }
    reading->waiting_count--;
    reading->compiled |= parameter_bit(parameter);
    Node node = node_of(reading, parameter);
    return parse(reading, parameter, error) &&
           (document->scene.parameter[parameter].kind != KIND_RATE ||
            check_rate_units(document, &node, document->inputs[parameter], error));
}

// A first reading finds what each one uses. An axis replaces the expression of its parameter and its partner.
static bool compile_all(FormulaReading *reading, Error *error) {
    SceneDocument *document = reading->document;
    for (int p = 0; p < MAX_PARAMETERS; p++) {
        reading->listing.count = 0;
        if (document->formula[p] && !parse(reading, p, error))
            return false;
        if (document->formula[p] && document_axis_of_pair(document, p) < 0)
            document->plan->derived |= parameter_bit(p);
    }
    reading->listing.count = 0;
    reading->formulas = (Formulas){0};
    FOR_EACH_PARAMETER(p, document->plan->derived) {
        if (!compile(reading, p, error))
            return false;
    }
    if (!document->plan->derived)
        return true;
    reading->formulas.instructions = reading->listing.count;
    size_t bytes = (size_t)reading->listing.count * sizeof(Instruction);
    Formulas *formulas = document_add_section(document, SECTION_FORMULAS, sizeof *formulas + bytes, error);
    if (!formulas)
        return false;
    *formulas = reading->formulas;
    memcpy(formulas + 1, reading->listing.instruction, bytes);
    plan_derive(document->plan);
    return true;
}

bool read_formulas(SceneDocument *document, Error *error) {
    if (!has_formulas(document))
        return true;
    FormulaReading *reading = calloc(1, sizeof *reading);
    if (!reading)
        return error_out_of_memory(error);
    reading->document = document;
    reading->parameters = node_member(&document->root, "parameters");
    reading->vocabulary = document_vocabulary(document);
    reading->vocabulary.scope = SCOPE_PARAMETER;
    bool read = compile_all(reading, error);
    free(reading);
    return read;
}

static bool text_mentions(const cJSON *json, const char *name) {
    return cJSON_IsString(json) && expression_mentions(json->valuestring, name);
}

bool formulas_mention(const cJSON *scene, const char *name) {
    const cJSON *each;
    cJSON_ArrayForEach(each, json_find(scene, "parameters")) {
        if (text_mentions(each, name))
            return true;
    }
    cJSON_ArrayForEach(each, json_find(scene, "bath.slow")) {
        for (const cJSON *text = each->child; text; text = text->next)
            if (text_mentions(text, name))
                return true;
    }
    cJSON_ArrayForEach(each, json_find(scene, "bath.spectra")) {
        if (text_mentions(json_find(each, "spectrum"), name))
            return true;
    }
    cJSON_ArrayForEach(each, json_find(scene, "view.formulas")) {
        if (text_mentions(json_find(each, "expression"), name))
            return true;
    }
    return text_mentions(json_find(scene, "measure.observable.coefficient"), name);
}

static bool is_named(const cJSON *scene, const char *name, Edits edits) {
    const cJSON *each;
    cJSON_ArrayForEach(each, json_find(scene, "sweep")) {
        const char *swept = cJSON_GetStringValue(json_find(each, "parameter"));
        if (swept && expression_mentions(swept, name))
            return true;
    }
    for (size_t i = 0; i < edits.count; i++)
        if (strcmp(edit_parameter(edits.text[i]).text, name) == 0)
            return true;
    return formulas_mention(scene, name);
}

static void drop_items_of(cJSON *list, const char *name) {
    for (cJSON *item = list ? list->child : NULL, *next; item; item = next) {
        const char *named = cJSON_GetStringValue(json_find(item, "parameter"));
        next = item->next;
        if (named && strcmp(edit_parameter(named).text, name) == 0)
            cJSON_Delete(cJSON_DetachItemViaPointer(list, item));
    }
}

void drop_unused_inputs(cJSON *scene, const Scene *before, Edits edits) {
    cJSON *parameters = json_find(scene, "parameters");
    for (bool dropped = !json_find(scene, "model"); dropped;) {
        dropped = false;
        for (int p = BUILT_IN_PARAMETERS; p < before->parameter_count; p++) {
            const char *name = before->parameter[p].name;
            if (before->plan->model == MODEL_QUBIT && cJSON_GetObjectItemCaseSensitive(parameters, name) &&
                !is_named(scene, name, edits)) {
                cJSON_DeleteItemFromObjectCaseSensitive(parameters, name);
                drop_items_of(json_find(scene, "controls"), name);
                drop_items_of(json_find(scene, "fit.free"), name);
                dropped = true;
            }
        }
    }
}
