#include "render/figure/equations.h"

#include <glib.h>
#include <string.h>

#include "render/figure/labels.h"
#include "sim/text/ascii.h"
#include "sim/text/json.h"
#include "sim/text/phrase.h"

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
    g_autofree char *symbol = parameter >= 0 ? label_of_bare_symbol(scene, parameter) : NULL;
    if (strcmp(name, "theta") == 0 || strcmp(name, "pi") == 0)
        g_string_append_printf(line, "$\\%s$", name);
    else
        g_string_append(line, symbol && *symbol ? symbol : name);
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
            g_string_append(line, *word == '*'    ? "\u2009·\u2009"
                                  : *word == '-'  ? "−"
                                  : *word == '\n' ? " "
                                                  : word);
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

// The number or the expression at a key, which is 1 where there is none.
static Phrase text_at(const cJSON *object, const char *key, const char **text) {
    const cJSON *given = json_find(object, key);
    *text = cJSON_GetStringValue(given);
    return number_phrase(cJSON_IsNumber(given) ? given->valuedouble : 1);
}

static void write_value_at(GString *line, const Scene *scene, const cJSON *object, const char *key) {
    const char *text;
    const Phrase number = text_at(object, key, &text);
    write_expression(line, scene, text ? text : number.text);
}

// The scene's - and + are spelt out, since they would read as signs, and σ₋ has two conventions.
static void write_kronecker_product(GString *line, const char *letters) {
    static const char names[] = "ixyz-+";
    static const char *const factors[] = {"I",         "\\sigma_x",        "\\sigma_y",
                                          "\\sigma_z", "\\ket{0}\\bra{1}", "\\ket{1}\\bra{0}"};
    const char *joint = "$";
    for (; *letters; letters++) {
        const char *name = strchr(names, to_lower(*letters));
        if (!name) // a space
            continue;
        g_string_append_printf(line, "%s%s", joint, factors[name - names]);
        joint = "\\otimes ";
    }
    g_string_append_c(line, '$');
}

// A matrix is only numbered.
static void write_operator(GString *line, const cJSON *term, int *matrices) {
    const char *name = cJSON_GetStringValue(json_find(term, "operator"));
    if (name)
        write_kronecker_product(line, name);
    else
        g_string_append_printf(line, "$M_{%d}$", ++*matrices);
}

static void write_term(GString *line, const Scene *scene, const cJSON *term, bool is_first, int *matrices) {
    const char *text;
    const Phrase number = text_at(term, "coefficient", &text);
    const char *coefficient = text ? text : number.text;
    const bool bracketed = is_a_sum(coefficient), subtracted = !bracketed && *coefficient == '-';
    g_string_append(line, subtracted ? "− " : is_first ? "" : "+ ");
    if (strcmp(coefficient + subtracted, "1") != 0) {
        g_string_append(line, bracketed ? "[" : "");
        write_expression(line, scene, coefficient + subtracted);
        g_string_append(line, bracketed ? "] " : "\u2009·\u2009");
    }
    write_operator(line, term, matrices);
}

static void write_sum(GString *text, const Scene *scene, const cJSON *terms, const char *joint,
                      int *matrices) {
    const cJSON *term;
    cJSON_ArrayForEach(term, terms) {
        g_string_append(text, term == terms->child ? "" : joint);
        write_term(text, scene, term, term == terms->child, matrices);
    }
    g_string_append(text, cJSON_GetArraySize(terms) ? "" : "0");
}

static void write_model_jumps(GString *text, const Scene *scene, const cJSON *jumps, int *matrices) {
    const cJSON *jump;
    cJSON_ArrayForEach(jump, jumps) {
        g_string_append(text, "\nJumps by ");
        if (json_find(jump, "terms"))
            write_sum(text, scene, json_find(jump, "terms"), " ", matrices);
        else
            write_operator(text, jump, matrices);
        g_string_append(text, " at the rate ");
        write_value_at(text, scene, jump, "rate");
    }
}

typedef struct {
    const char *low, *high;
} StatePair;

static StatePair pair_of_basis(const char *basis) {
    return strcmp(basis, "fixed") == 0    ? (StatePair){"0", "1"}
           : strcmp(basis, "static") == 0 ? (StatePair){"g", "e"}
                                          : (StatePair){"\\text{lower}", "\\text{upper}"};
}

// The jump operators of docs/physics.md.
static void write_qubit_jumps(GString *text, const Scene *scene) {
    const Plan *plan = scene->plan;
    const bool relaxes = plan->uses_t1 || may_be_nonzero(scene, PARAMETER_RELAXATION),
               dephases = plan->uses_t2 || may_be_nonzero(scene, PARAMETER_DEPHASING),
               is_warm = may_be_nonzero(scene, PARAMETER_TEMPERATURE);
    StatePair pair = pair_of_basis(scene_keyword(scene, "bath.basis"));
    if (relaxes)
        g_string_append_printf(text, "\n$L_\\downarrow = \\sqrt{\\Gamma_1%s}\\,\\ket{%s}\\bra{%s}$",
                               is_warm ? "(1 + p)/2" : "", pair.low, pair.high);
    if (relaxes && is_warm)
        g_string_append_printf(text,
                               "\n$L_\\uparrow = \\sqrt{\\Gamma_1(1 - p)/2}\\,\\ket{%s}\\bra{%s}$"
                               "\n$p = \\tanh(E/2k_\\mathrm{B}T)$, at the gap $E$",
                               pair.high, pair.low);
    pair = pair_of_basis(scene_keyword(scene, "bath.dephasing_basis"));
    if (dephases && *pair.low == '0')
        g_string_append(text, "\n$L_\\varphi = \\sqrt{\\Gamma_\\varphi/2}\\,\\sigma_z$");
    else if (dephases)
        g_string_append_printf(
            text, "\n$L_\\varphi = \\sqrt{\\Gamma_\\varphi/2}\\,(\\ket{%s}\\bra{%s} - \\ket{%s}\\bra{%s})$",
            pair.low, pair.low, pair.high, pair.high);
    if (plan->uses_t1)
        g_string_append(text, "\n$\\Gamma_1 = 1/T_1$");
    if (plan->uses_t2)
        g_string_append(text, "\n$\\Gamma_\\varphi = 1/T_2 - \\Gamma_1/2$");
}

static void write_spectra_and_noise(GString *text, const Scene *scene, const cJSON *json, int *matrices) {
    const cJSON *each;
    cJSON_ArrayForEach(each, json_find(json, "bath.spectra")) {
        g_string_append(text, "\nA bath on ");
        write_operator(text, each, matrices);
        g_string_append(text, " with $S$(w) = ");
        write_value_at(text, scene, each, "spectrum");
    }
    cJSON_ArrayForEach(each, json_find(json, "bath.slow")) {
        g_string_append(text, "\nSlow noise in ");
        write_value_at(text, scene, each, "parameter");
        g_string_append(text, ", of standard deviation ");
        write_value_at(text, scene, each, "sigma");
    }
}

static void write_derived_parameters(GString *text, const Scene *scene) {
    FOR_EACH_PARAMETER(p, scene->plan->derived) {
        if (p >= scene->parameter_count) // the σ of a slow noise
            continue;
        g_string_append_c(text, '\n');
        write_name(text, scene, scene->parameter[p].name);
        g_string_append(text, " = ");
        write_expression(text, scene, scene_formula(scene, p));
    }
}

bool parameter_is_worth_naming(const Scene *scene, int parameter) {
    if (!scene_uses_parameter(scene, parameter) || scene_axis_of(scene, parameter) >= 0 ||
        scene_formula(scene, parameter))
        return false;
    const Plan *plan = scene->plan;
    if ((plan->mode == MODE_STEADY || plan->mode == MODE_FLOQUET) &&
        (parameter == PARAMETER_PERIODS || parameter == PARAMETER_TIME))
        return false;
    return plan->parameter[parameter] != 0 || parameter >= BUILT_IN_PARAMETERS ||
           parameter == PARAMETER_DELTA || parameter == PARAMETER_EPSILON || parameter == PARAMETER_AMPLITUDE;
}

char *label_of_parameters(const Scene *scene) {
    GString *text = g_string_new(NULL);
    for (int p = 0; p < scene->parameter_count; p++) {
        if (!parameter_is_worth_naming(scene, p))
            continue;
        g_autofree char *part = label_of_parameter_value(scene, p, scene->plan->parameter[p]);
        g_string_append_printf(text, "%s%s", text->len ? ",  " : "", part);
    }
    return g_string_free(text, FALSE);
}

char *equations_of_scene(const Scene *scene) {
    g_autofree char *resolved = scene_to_json(scene), *values = label_of_parameters(scene);
    cJSON *json = cJSON_Parse(resolved);
    GString *text = g_string_new(NULL);
    const bool is_qubit = !json_find(json, "model");
    int matrices = 0;
    if (is_qubit) {
        write_qubit(text, scene);
    } else {
        g_string_append(text, "$H$ = ");
        write_sum(text, scene, json_find(json, "model.hamiltonian"), "\n", &matrices);
    }
    if (strstr(text->str, "\\theta"))
        g_string_append(text, may_be_nonzero(scene, PARAMETER_PHASE) ? "\n$\\theta = \\omega t + \\varphi$"
                                                                     : "\n$\\theta = \\omega t$");
    if (is_qubit)
        write_qubit_jumps(text, scene);
    write_model_jumps(text, scene, json_find(json, "model.jumps"), &matrices);
    write_spectra_and_noise(text, scene, json, &matrices);
    if (matrices)
        g_string_append(text, "\nEach $M$ is a matrix in the scene.");
    write_derived_parameters(text, scene);
    g_string_append_printf(text, "%s%s", *values ? "\n" : "", values);
    cJSON_Delete(json);
    return g_string_free(text, FALSE);
}
