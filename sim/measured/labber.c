// Data/Data has the shape (inner, channel, outer), with the stepped channels first. A complex channel takes
// two places. Traces/NAME has the shape (sample, part, trace), and Traces/NAME_t0dt the first x and its step.
#include "sim/measured/labber.h"

#include <stdlib.h>

#include "sim/result/memory.h"
#include "sim/text/phrase.h"

enum { MOST_STEPS = 256, MOST_NUMBERS = 1 << 27 };

typedef struct {
    hid_t dataset;
    size_t shape[MAX_ARRAY_RANK];
    double *numbers; // once a channel has been loaded
} Block;

static void free_block(void *block) {
    free(((Block *)block)->numbers);
    g_free(block);
}

static hid_t open_path(hid_t file, const char *path) {
    const char *refusal;
    return hdf5_open(file, path, &refusal);
}

static Block *open_block(Holdings *holdings, hid_t file, const char *path) {
    Block block = {.dataset = open_path(file, path)};
    if (block.dataset < 0 || hdf5_shape(block.dataset, block.shape) != 3)
        return NULL;
    return holdings_keep(holdings, g_memdup2(&block, sizeof block), free_block);
}

static char **read_texts(hid_t file, const char *path, const char *member) {
    hid_t dataset = open_path(file, path);
    char **texts = dataset < 0 ? NULL : hdf5_read_texts(dataset, member);
    return texts ? texts : g_strsplit("", ",", 0);
}

bool is_labber_log(hid_t file) {
    return open_path(file, "Data/Data") >= 0 && open_path(file, "Data/Channel names") >= 0;
}

static bool load_channel(const Variable *variable, double *real, double *imaginary, Error *error) {
    Block *block = (Block *)variable->source;
    size_t inner = block->shape[0], channels = block->shape[1], outer = block->shape[2];
    if (!block->numbers) {
        bool fits = (double)inner * (double)channels * (double)outer <= MOST_NUMBERS;
        if (!fits || !(block->numbers = memory_allocate(inner * channels * outer * sizeof(double))))
            return error_set(error, STATUS_BAD_INPUT, "its channels have more than %d numbers in all",
                             MOST_NUMBERS);
        if (!hdf5_read_numbers(block->dataset, NULL, NULL, block->numbers, error)) {
            g_clear_pointer(&block->numbers, free);
            return false;
        }
    }
    for (size_t i = 0; i < inner * outer; i++) {
        const double *number = block->numbers + (i % inner * channels + variable->index) * outer + i / inner;
        real[i] = number[0];
        if (imaginary)
            imaginary[i] = number[outer];
    }
    return true;
}

// A slash in a channel's name parts no groups.
static Variable *add_channel(Holdings *holdings, const char *name, Block *block, size_t index, bool is_flat) {
    size_t shape[] = {block->shape[2], block->shape[0]}, count = shape[0] * shape[1];
    Variable *variable = holdings_add(holdings, name, is_flat ? 1 : 2, is_flat ? &count : shape);
    g_strdelimit(variable->name, "/", '|');
    variable->load = load_channel;
    variable->source = block;
    variable->index = index;
    return variable;
}

static bool load_samples(const Variable *variable, double *real, double *imaginary, Error *error) {
    (void)imaginary;
    double start_and_step[2];
    if (!hdf5_read_numbers(*(const hid_t *)variable->source, NULL, NULL, start_and_step, error))
        return false;
    for (size_t i = 0; i < variable->shape[0]; i++)
        real[i] = start_and_step[0] + (double)i * start_and_step[1];
    return true;
}

static Variable *add_trace(Holdings *holdings, hid_t file, const char *name) {
    Block *block = open_block(holdings, file, phrase("Traces/%s", name).text);
    if (!block || block->shape[1] == 0)
        return NULL;
    Variable *trace = add_channel(holdings, name, block, 0, false);
    trace->is_complex = block->shape[1] == 2;
    trace->role = ROLE_VALUE;
    hid_t spacing = open_path(file, phrase("Traces/%s_t0dt", name).text);
    size_t shape[MAX_ARRAY_RANK];
    if (spacing < 0 || hdf5_shape(spacing, shape) != 2 || shape[0] != 1 || shape[1] != 2)
        return trace;
    g_autofree char *x_name = attribute_text(hdf5_attributes(&block->dataset), "x, name");
    trace->dimension[1] = g_strdup_printf("%s - %s", trace->name, x_name ? x_name : "x");
    Variable *x = holdings_add(holdings, trace->dimension[1], 1, block->shape);
    x->label = g_steal_pointer(&x_name);
    x->unit = attribute_text(hdf5_attributes(&block->dataset), "x, unit");
    x->role = ROLE_AXIS;
    x->load = load_samples;
    x->source = holdings_keep(holdings, g_memdup2(&spacing, sizeof spacing), g_free);
    return trace;
}

static void take_units(const Holdings *holdings, hid_t file) {
    g_auto(GStrv) names = read_texts(file, "Channels", "name");
    g_auto(GStrv) units = read_texts(file, "Channels", "unitPhys");
    for (size_t i = 0; names[i] && units[i]; i++) {
        g_strdelimit(names[i], "/", '|');
        EACH_VARIABLE (variable, holdings) {
            if (!variable->unit && g_str_equal(variable->name, names[i]))
                variable->unit = g_strdup(units[i]);
        }
    }
}

bool holdings_of_labber(Holdings *holdings, hid_t file, Error *error) {
    holdings->format = "Labber";
    Block *block = open_block(holdings, file, "Data/Data");
    g_auto(GStrv) names = read_texts(file, "Data/Channel names", "name");
    g_auto(GStrv) parts = read_texts(file, "Data/Channel names", "info");
    g_auto(GStrv) logged = read_texts(file, "Log list", "channel_name");
    if (!block || g_strv_length(names) != block->shape[1] || g_strv_length(parts) != block->shape[1])
        return error_set(error, STATUS_BAD_INPUT, "its channels do not fit its data");
    double indices[MOST_STEPS];
    size_t steps = hdf5_attribute_numbers(open_path(file, "Data"), "Step index", indices, MOST_STEPS);
    for (size_t i = 0; names[i] && i < MAX_VARIABLES; i++) {
        Variable *channel = add_channel(holdings, names[i], block, i, true);
        bool is_logged = g_strv_contains((const char *const *)logged, names[i]);
        channel->role = is_logged ? ROLE_VALUE : i < steps || *logged ? ROLE_AXIS : ROLE_UNKNOWN;
        channel->is_complex =
            names[i + 1] && g_str_equal(parts[i], "Real") && g_str_equal(parts[i + 1], "Imaginary");
        i += channel->is_complex;
    }
    for (char **name = logged; *name && holdings->variables->len < MAX_VARIABLES; name++)
        add_trace(holdings, file, *name);
    take_units(holdings, file);
    return true;
}
