#include "sim/measured/lookup.h"

#include <string.h>

#include "sim/matrix/numbers.h"

typedef enum { BY_NAME, BY_LEAF, BY_LABEL, BY_COLUMN, BY_ANY_CASE, WAYS_TO_MATCH } Way;

static bool matches(const Variable *variable, const char *name, Way way) {
    switch (way) {
    case BY_NAME: return g_str_equal(variable->name, name);
    case BY_LEAF: return g_str_equal(variable_leaf(variable), name);
    case BY_LABEL: return g_strcmp0(variable->label, name) == 0;
    case BY_COLUMN: return variable->column && g_str_equal(phrase("%zu", variable->column).text, name);
    default:
        return g_ascii_strcasecmp(variable_leaf(variable), name) == 0 ||
               (variable->label && g_ascii_strcasecmp(variable->label, name) == 0);
    }
}

Variable *holdings_find(const Holdings *holdings, const char *name, const Variable *near) {
    name += name[0] == '/';
    for (int anywhere = !near; anywhere < 2; anywhere++) {
        for (Way way = 0; way < WAYS_TO_MATCH; way++) {
            Variable *found = NULL;
            size_t count = 0;
            EACH_VARIABLE (variable, holdings) {
                if ((anywhere || variables_share_group(variable, near)) && matches(variable, name, way)) {
                    found = variable;
                    count++;
                }
            }
            if (count > 0)
                return count == 1 ? found : NULL;
        }
    }
    return NULL;
}

// A part's word stands alone, or is set off by a capital or by something that is no letter.
static bool is_word_at(const char *name, size_t at, size_t length) {
    bool starts = at == 0 || !g_ascii_isalpha(name[at - 1]) ||
                  (g_ascii_islower(name[at - 1]) && g_ascii_isupper(name[at]));
    return starts && !g_ascii_islower(name[at + length]);
}

bool names_are_parts(const char *real, const char *imaginary) {
    static const char *const words[][2] = {{"i", "q"}, {"re", "im"}, {"real", "imag"}, {"real", "imaginary"}};
    for (size_t at = 0; real[at] && strncmp(real, imaginary, at) == 0; at++) {
        for (size_t i = 0; i < COUNT_OF(words); i++) {
            size_t first = strlen(words[i][0]), second = strlen(words[i][1]);
            if (g_ascii_strncasecmp(real + at, words[i][0], first) == 0 &&
                g_ascii_strncasecmp(imaginary + at, words[i][1], second) == 0 &&
                g_str_equal(real + at + first, imaginary + at + second) && is_word_at(real, at, first))
                return true;
        }
    }
    return false;
}

bool name_counts_repeats(const char *name) {
    return g_regex_match_simple("^(n_?|i_?)?(rep|repeat|repetition|shot|run|pass|iteration|avg|average)s?"
                                "([ _]?(id|idx|index|no|nr|number))?$",
                                name, G_REGEX_CASELESS, 0);
}

bool name_counts_points(const char *name) {
    return g_regex_match_simple("time|date|elapsed|index|idx|^(unnamed.*|point|count(er)?|no\\.?|id|[int#])$",
                                name, G_REGEX_CASELESS, 0);
}

void list_name(Phrase *list, const Variable *variable) {
    size_t length = strlen(list->text);
    const char *comma = length ? ", " : "";
    if (g_str_has_suffix(list->text, "..."))
        return;
    if (length + strlen(variable->name) + 12 > sizeof list->text)
        phrase_add(list, "%s...", comma);
    else
        phrase_add(list, "%s\"%s\"", comma, variable->name);
}

Phrase holdings_names(const Holdings *holdings) {
    Phrase names = {""};
    EACH_VARIABLE (variable, holdings) {
        if (!variable->refusal)
            list_name(&names, variable);
    }
    return names;
}

GStrv holdings_choices(const Holdings *holdings) {
    GStrv choices = g_new0(char *, holdings->variables->len + 1), next = choices;
    EACH_VARIABLE (variable, holdings) {
        bool has_twin = variable->column && holdings_find(holdings, variable->name, NULL) != variable;
        if (!variable->refusal)
            *next++ = g_strdup(has_twin ? phrase("%zu", variable->column).text : variable->name);
    }
    return choices;
}

void holdings_describe(const Holdings *holdings, GString *text) {
    EACH_VARIABLE (variable, holdings) {
        g_string_append(text, "  ");
        if (variable->column && !g_str_equal(variable->name, phrase("%zu", variable->column).text))
            g_string_append_printf(text, "%zu  ", variable->column);
        g_string_append(text, variable->name);
        if (variable->label && !variable->column)
            g_string_append_printf(text, ", \"%s\"", variable->label);
        if (variable->unit)
            g_string_append_printf(text, " (%s)", variable->unit);
        Array array = {.rank = variable->rank};
        memcpy(array.shape, variable->shape, sizeof array.shape);
        if (variable->refusal)
            g_string_append_printf(text, ": not read, since %s\n", variable->refusal);
        else
            g_string_append_printf(text, ": %s %snumbers\n", array_shape_phrase(&array).text,
                                   variable->is_complex ? "complex " : "");
    }
}
