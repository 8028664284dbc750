#include "sim/scene/operators.h"

#include <string.h>

#include "sim/text/ascii.h"

static const char factor_names[] = "ixyz-+";
static const Amplitude factors[][2][2] = {
    {{{1, 0}, {0, 0}}, {{0, 0}, {1, 0}}},  {{{0, 0}, {1, 0}}, {{1, 0}, {0, 0}}},
    {{{0, 0}, {0, -1}}, {{0, 1}, {0, 0}}}, {{{1, 0}, {0, 0}}, {{0, 0}, {-1, 0}}},
    {{{0, 0}, {1, 0}}, {{0, 0}, {0, 0}}},  {{{0, 0}, {0, 0}}, {{1, 0}, {0, 0}}},
};

static int factor_count(const char *text) {
    int count = 0;
    for (; *text; text++)
        count += *text != ' ';
    return count;
}

int operator_levels(const Node *node) {
    const char *text = cJSON_GetStringValue(node->json);
    const cJSON *rows = cJSON_IsObject(node->json) ? node->json->child : node->json;
    double levels = text ? exp2(factor_count(text)) : cJSON_GetArraySize(rows);
    return (int)fmin(fmax(levels, MIN_LEVELS), MAX_LEVELS);
}

// In place, from a matrix of `size` levels in the corner of one of `levels`.
static void kronecker(Amplitude *matrix, int levels, int size, const Amplitude right[2][2]) {
    for (int i = 2 * size - 1; i >= 0; i--)
        for (int j = 2 * size - 1; j >= 0; j--) {
            Amplitude a = matrix[i / 2 * levels + j / 2], b = right[i % 2][j % 2];
            matrix[i * levels + j] =
                (Amplitude){a.re * b.re - a.im * b.im + 0.0, a.re * b.im + a.im * b.re + 0.0};
        }
}

static bool read_product(const Node *node, int levels, Amplitude *matrix, Error *error) {
    const char *text = node->json->valuestring;
    size_t known = strspn(text, "IXYZixyz-+ ");
    if (text[known])
        return node_refuse(node, error, "a matrix, or a product of I, X, Y, Z, - and +: see character %zu",
                           known + 1);
    int count = factor_count(text), needed = ilogb(levels);
    if (levels != 1 << needed)
        return node_refuse(node, error, "a matrix of size %d, since no product of 2×2 factors has %d levels",
                           levels, levels);
    if (count != needed)
        return node_fail(
            node, error, "is %s, of the wrong size: it has %d factor%s, but %d levels need %d%s",
            quoted_phrase(text).text, count, count == 1 ? "" : "s", levels, needed,
            count > needed && *text == '-' ? " (- is the factor |0⟩⟨1|; put a sign in the coefficient)" : "");
    matrix[0] = (Amplitude){1, 0};
    for (int size = 1; *text; text++)
        if (*text != ' ') {
            kronecker(matrix, levels, size, factors[strchr(factor_names, to_lower(*text)) - factor_names]);
            size *= 2;
        }
    return true;
}

static bool check_size(const Node *list, int levels, const char *things, Error *error) {
    int count = cJSON_GetArraySize(list->json);
    return count == levels ||
           node_fail(list, error, "has the wrong size: it needs %d %s for %d levels, and has %d", levels,
                     things, levels, count);
}

static bool read_amplitudes(const Node *list, int levels, Amplitude *amplitudes, Error *error) {
    if (!check_size(list, levels, "entries", error))
        return false;
    FOR_EACH_ITEM(entry, list) {
        const cJSON *pair = entry.json->child;
        amplitudes[entry.index] = pair ? (Amplitude){pair->valuedouble, pair->next->valuedouble}
                                       : (Amplitude){entry.json->valuedouble, 0};
    }
    return true;
}

static bool read_diagonal(const Node *node, int levels, Amplitude *matrix, Error *error) {
    Node list = node_member(node, "diagonal");
    Amplitude diagonal[MAX_LEVELS] = {0};
    if (!read_amplitudes(&list, levels, diagonal, error))
        return false;
    for (int i = 0; i < levels; i++)
        matrix[i * levels + i] = diagonal[i];
    return true;
}

bool read_operator(const Node *node, int levels, Amplitude *matrix, Error *error) {
    memset(matrix, 0, (size_t)levels * levels * sizeof *matrix);
    if (!cJSON_IsArray(node->json))
        return (cJSON_IsString(node->json) ? read_product : read_diagonal)(node, levels, matrix, error);
    if (!check_size(node, levels, "rows", error))
        return false;
    FOR_EACH_ITEM(row, node) {
        if (!read_amplitudes(&row, levels, matrix + (size_t)row.index * levels, error))
            return false;
    }
    return true;
}

static Phrase amplitude_phrase(Amplitude a) {
    return a.im == 0 ? phrase("%.15g", a.re) : phrase("[%.15g, %.15g]", a.re, a.im);
}

bool read_hermitian(const Node *node, int levels, Amplitude *matrix, Error *error) {
    if (!read_operator(node, levels, matrix, error))
        return false;
    double rounding = 0;
    for (int i = 0; i < levels; i++)
        for (int j = 0; j < levels; j++)
            rounding = fmax(rounding, 1e-12 * hypot(matrix[i * levels + j].re, matrix[i * levels + j].im));
    for (int i = 0; i < levels; i++)
        for (int j = i; j < levels; j++) {
            Amplitude a = matrix[i * levels + j], b = matrix[j * levels + i];
            if (i == j && 2 * fabs(a.im) > rounding)
                return node_fail(node, error,
                                 "is not Hermitian: entry [%d][%d] is %s, but the diagonal must be real", i,
                                 i, amplitude_phrase(a).text);
            if (hypot(a.re - b.re, a.im + b.im) > rounding)
                return node_fail(
                    node, error,
                    "is not Hermitian: entry [%d][%d] is %s, so entry [%d][%d] must be %s, not %s", i, j,
                    amplitude_phrase(a).text, j, i, amplitude_phrase((Amplitude){a.re, -a.im}).text,
                    amplitude_phrase(b).text);
            matrix[i * levels + j] = (Amplitude){(a.re + b.re) / 2, (a.im - b.im) / 2};
            matrix[j * levels + i] = (Amplitude){(a.re + b.re) / 2, (b.im - a.im) / 2};
        }
    return true;
}

bool read_density(const Node *node, int levels, Amplitude *matrix, Error *error) {
    const double typed_digits = 1e-6; // which may leave a pure state a little negative
    if (!read_hermitian(node, levels, matrix, error))
        return false;
    double trace = 0, weights[MAX_LEVELS];
    for (int i = 0; i < levels; i++)
        trace += matrix[i * levels + i].re;
    hermitian_eigenvalues(matrix, levels, weights);
    if (weights[0] < -typed_digits * weights[levels - 1])
        return node_fail(node, error, "has the eigenvalue %.6g, but a density matrix must be positive",
                         weights[0]);
    if (!isnormal(trace))
        return node_fail(node, error, "is all zeros, but a density matrix needs a trace above 0");
    for (int i = 0; i < levels * levels; i++)
        matrix[i] = (Amplitude){matrix[i].re / trace, matrix[i].im / trace};
    return true;
}

bool read_state(const Node *node, int levels, Amplitude *state, Error *error) {
    if (!read_amplitudes(node, levels, state, error))
        return false;
    double length = 0;
    for (int i = 0; i < levels; i++)
        length = hypot(length, hypot(state[i].re, state[i].im));
    if (!isnormal(length))
        return node_fail(node, error, "is all zeros, but a state needs an amplitude that is not");
    for (int i = 0; i < levels; i++)
        state[i] = (Amplitude){state[i].re / length, state[i].im / length};
    return true;
}
