#include "web/engine/equation.h"

#include <glib.h>
#include <string.h>

#include "sim/text/json.h"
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

// Coefficients and named operators stand as the scene has them. A matrix is only numbered.
static void write_model(GString *line, const Scene *scene) {
    g_autofree char *text = scene_to_json(scene);
    cJSON *json = cJSON_Parse(text);
    const cJSON *term, *terms = json_find(json, "model.hamiltonian");
    int matrices = 0;
    g_string_append(line, cJSON_GetArraySize(terms) ? "$H$ = " : "$H$ = 0");
    cJSON_ArrayForEach(term, terms) {
        const cJSON *coefficient = json_find(term, "coefficient");
        const char *name = cJSON_GetStringValue(json_find(term, "operator"));
        if (coefficient)
            g_string_append_printf(line, "[%s]\u2009",
                                   cJSON_IsString(coefficient) ? coefficient->valuestring
                                                               : json_phrase(coefficient).text);
        if (name)
            g_string_append_printf(line, strpbrk(name + 1, " +-") ? "(%s)" : "%s", name);
        else
            g_string_append_printf(line, "$M_{%d}$", ++matrices);
        g_string_append(line, term->next ? " + " : "");
    }
    cJSON_Delete(json);
}

void reply_equations(cJSON *lines, const Scene *scene) {
    bool is_qubit = scene->plan->model == MODEL_QUBIT;
    g_autoptr(GString) hamiltonian = g_string_new(NULL);
    (is_qubit ? write_qubit : write_model)(hamiltonian, scene);
    reply_label(lines, NULL, hamiltonian->str);
    if (is_qubit || strstr(hamiltonian->str, "theta"))
        reply_label(lines, NULL,
                    is_qubit ? "$\\theta = \\omega t + \\varphi$" : "theta = $\\omega t + \\varphi$");
    FOR_EACH_PARAMETER(p, scene->plan->derived) {
        g_autofree char *line = g_strconcat(scene->parameter[p].name, " = ", scene_formula(scene, p), NULL);
        reply_label(lines, NULL, line);
    }
}
