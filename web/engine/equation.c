#include "web/engine/equation.h"

#include <glib.h>
#include <string.h>

#include "sim/text/json.h"
#include "sim/text/phrase.h"
#include "web/engine/exchange.h"

static bool may_be_nonzero(const Scene *scene, int parameter) {
    return scene->plan->parameter[parameter] != 0 || scene_axis_of(scene, parameter) >= 0 ||
           scene_formula(scene, parameter);
}

static void write_qubit(GString *line, const Scene *scene) {
    const QubitSettings *qubit = &scene->plan->qubit;
    g_autoptr(GString) drive = g_string_new(" + A\\,");
    if (qubit->shape == SHAPE_COSINE || qubit->shape == SHAPE_SINE)
        g_string_append(drive, qubit->shape == SHAPE_COSINE ? "\\cos\\theta" : "\\sin\\theta");
    else
        g_string_append_printf(drive, "\\text{%s}(\\theta)", scene_keyword(scene, "drive.shape"));
    if (may_be_nonzero(scene, PARAMETER_AMPLITUDE2))
        g_string_append_printf(drive, " + A_2\\,\\cos(%d\\theta + \\varphi_2)", qubit->harmonic);
    if (qubit->drive_axis == DRIVE_ALONG_Z)
        g_string_append_printf(line, "$H = -½[(\\varepsilon%s)\\,\\sigma_z + \\Delta\\,\\sigma_x]$",
                               drive->str);
    else
        g_string_append_printf(line, "$H = -½[\\varepsilon\\,\\sigma_z + (\\Delta%s)\\,\\sigma_x]$",
                               drive->str);
}

static void write_name(GString *line, const Scene *scene, const char *name) {
    int parameter = scene_find_parameter(scene, name);
    const char *symbol = parameter >= 0 ? scene->parameter[parameter].symbol : NULL;
    if (strcmp(name, "theta") == 0 || strcmp(name, "pi") == 0)
        g_string_append_printf(line, "$\\%s$", name);
    else
        g_string_append(line, symbol ? symbol : name);
}

// As the scene has it, but with the symbols of the sliders and the axes. An expression holds no $.
static void write_expression(GString *line, const Scene *scene, const char *text) {
    while (*text) {
        size_t length = 0;
        while (g_ascii_isalnum(text[length]) || text[length] == '_')
            length++;
        g_autofree char *word = g_strndup(text, MAX(length, 1));
        if (length)
            write_name(line, scene, word);
        else
            g_string_append(line, *word == '*' ? "\u2009·\u2009" : *word == '-' ? "−" : word);
        text += strlen(word);
    }
}

static bool is_a_sum(const char *text) {
    int depth = 0;
    for (const char *at = text; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        if (at > text && depth == 0 && strchr("+-", *at))
            return true;
    }
    return false;
}

// A named operator stands as the scene has it. A matrix is only numbered.
static void write_term(GString *line, const Scene *scene, const cJSON *term, bool is_first, int *matrices) {
    const cJSON *given = json_find(term, "coefficient");
    const Phrase number = number_phrase(cJSON_IsNumber(given) ? given->valuedouble : 1);
    const char *coefficient = cJSON_IsString(given) ? given->valuestring : number.text;
    const char *name = cJSON_GetStringValue(json_find(term, "operator"));
    const bool bracketed = is_a_sum(coefficient), subtracted = !bracketed && *coefficient == '-';
    g_string_append(line, is_first ? "$H$ = " : "\u2003");
    g_string_append(line, subtracted ? "− " : is_first ? "" : "+ ");
    if (strcmp(coefficient + subtracted, "1") != 0) {
        g_string_append(line, bracketed ? "[" : "");
        write_expression(line, scene, coefficient + subtracted);
        g_string_append(line, bracketed ? "] " : "\u2009·\u2009");
    }
    if (name)
        g_string_append_printf(line, strpbrk(name, " +-") ? "(%s)" : "%s", name);
    else
        g_string_append_printf(line, "$M_{%d}$", ++*matrices);
}

// A line for each term. Tells whether any has θ.
static bool reply_model(cJSON *lines, const Scene *scene) {
    g_autofree char *text = scene_to_json(scene);
    cJSON *json = cJSON_Parse(text);
    const cJSON *term, *terms = json_find(json, "model.hamiltonian");
    int matrices = 0;
    bool has_theta = false;
    cJSON_ArrayForEach(term, terms) {
        g_autoptr(GString) line = g_string_new(NULL);
        write_term(line, scene, term, term == terms->child, &matrices);
        reply_label(lines, NULL, line->str);
        has_theta |= strstr(line->str, "\\theta") != NULL;
    }
    if (matrices)
        reply_label(lines, NULL, "Each $M$ is a matrix in the scene.");
    cJSON_Delete(json);
    return has_theta;
}

void reply_equations(cJSON *lines, const Scene *scene) {
    bool has_theta = true;
    if (scene->plan->model == MODEL_QUBIT) {
        g_autoptr(GString) line = g_string_new(NULL);
        write_qubit(line, scene);
        reply_label(lines, NULL, line->str);
    } else {
        has_theta = reply_model(lines, scene);
    }
    if (has_theta)
        reply_label(lines, NULL, "$\\theta = \\omega t + \\varphi$");
    FOR_EACH_PARAMETER(p, scene->plan->derived) {
        if (strchr(scene->parameter[p].name, '.')) // the σ of a slow noise
            continue;
        g_autoptr(GString) line = g_string_new(NULL);
        write_name(line, scene, scene->parameter[p].name);
        g_string_append(line, " = ");
        write_expression(line, scene, scene_formula(scene, p));
        reply_label(lines, NULL, line->str);
    }
}
