#include "sim/result/table.h"

#include <glib.h>
#include <string.h>

#include "sim/result/output.h"
#include "sim/text/decimal.h"

enum { BLOCK_BYTES = 1 << 16, LONGEST_ROW = MAX_TRACE_COLUMNS * DECIMAL_SIZE + 4 };

// Gathers rows into blocks: stdio's calls would cost more than the digits.
typedef struct {
    FILE *stream;
    const char *name;
    TableForm form;
    const Cancel *cancel;
    bool in_row;
    size_t used;
    char block[BLOCK_BYTES + LONGEST_ROW];
} Writer;

typedef struct {
    char text[DECIMAL_SIZE];
    size_t length;
} Cell;

static char *start_cell(Writer *writer) {
    if (writer->in_row)
        writer->block[writer->used++] = writer->form == TABLE_CSV ? ',' : ' ';
    writer->in_row = true;
    return writer->block + writer->used;
}

static void put_number(Writer *writer, double value) {
    size_t length = decimal_format(value, start_cell(writer));
    writer->used += length;
}

static void put_text(Writer *writer, const char *text, size_t length) {
    memcpy(start_cell(writer), text, length);
    writer->used += length;
}

static bool flush(Writer *writer, Error *error) {
    fwrite(writer->block, 1, writer->used, writer->stream);
    fflush(writer->stream);
    writer->used = 0;
    return stream_check(writer->stream, writer->name, error) && cancel_check(writer->cancel, error);
}

static bool end_row(Writer *writer, Error *error) {
    writer->block[writer->used++] = '\n';
    writer->in_row = false;
    return writer->used < BLOCK_BYTES || flush(writer, error);
}

static void end_gnuplot_block(Writer *writer) {
    if (writer->form == TABLE_GNUPLOT)
        writer->block[writer->used++] = '\n';
}

// A measured file's names may hold anything.
static void put_name(Writer *writer, const char *name) {
    g_autoptr(GString) text = g_string_new(name);
    if (strpbrk(name, ",;\"") || *name == '#') {
        g_string_replace(text, "\"", "\"\"", 0);
        g_string_append_c(g_string_prepend_c(text, '"'), '"');
    }
    put_text(writer, text->str, text->len);
}

static bool put_header(Writer *writer, const char *const *names, int count, Error *error) {
    if (writer->form != TABLE_CSV)
        return true;
    for (int i = 0; i < count; i++)
        put_name(writer, names[i]);
    return end_row(writer, error);
}

static bool put_field_header(Writer *writer, const Field *field, const char *value_name, Error *error) {
    const char *names[MAX_AXES + 2];
    int count = 0;
    for (int a = 0; a < MAX_AXES; a++)
        if (grid_has_axis(&field->grid, a))
            names[count++] = field->grid.axis[a].name;
    names[count++] = value_name;
    if (field->errors)
        names[count++] = "stderr";
    return put_header(writer, names, count, error);
}

// NULL for an absent axis.
static Cell *format_axis(const GridAxis *axis) {
    Cell *cells = axis->at ? g_new(Cell, axis->points) : NULL;
    for (uint32_t i = 0; cells && i < axis->points; i++)
        cells[i].length = decimal_format(axis->at[i], cells[i].text);
    return cells;
}

static bool put_frame(Writer *writer, const Field *field, Cell *const *cells, uint32_t frame, Error *error) {
    size_t point = frame * grid_frame_points(&field->grid);
    for (uint32_t y = 0; y < field->grid.axis[AXIS_Y].points; y++) {
        for (uint32_t x = 0; x < field->grid.axis[AXIS_X].points; x++, point++) {
            const uint32_t index[MAX_AXES] = {x, y, frame};
            for (int a = 0; a < MAX_AXES; a++)
                if (cells[a])
                    put_text(writer, cells[a][index[a]].text, cells[a][index[a]].length);
            put_number(writer, field->values[point]);
            if (field->errors && writer->form == TABLE_CSV)
                put_number(writer, field->errors[point]);
            if (!end_row(writer, error))
                return false;
        }
        end_gnuplot_block(writer);
    }
    return true;
}

bool table_write_result(FILE *stream, const char *name, TableForm form, const Result *result,
                        const char *value_name, const Cancel *cancel, Error *error) {
    const Field *field = result_shown(result);
    Writer writer = {.stream = stream, .name = name, .form = form, .cancel = cancel};
    Cell *cells[MAX_AXES] = {0};
    for (int a = 0; a < (form == TABLE_CSV ? MAX_AXES : AXIS_Z); a++)
        cells[a] = format_axis(&field->grid.axis[a]);
    bool written = put_field_header(&writer, field, value_name, error);
    for (uint32_t frame = 0; written && frame < field->grid.axis[AXIS_Z].points; frame++) {
        if (frame > 0)
            end_gnuplot_block(&writer); // a second blank line starts gnuplot's next `index`
        written = put_frame(&writer, field, cells, frame, error);
        result_rest_frames(result, frame, 1);
    }
    for (int a = 0; a < MAX_AXES; a++)
        g_free(cells[a]);
    return written && flush(&writer, error);
}

bool table_write_trace(FILE *stream, const char *name, TableForm form, const Trace *trace,
                       const Cancel *cancel, Error *error) {
    Writer writer = {.stream = stream, .name = name, .form = form, .cancel = cancel};
    bool written = put_header(&writer, trace->name, trace->columns, error);
    for (uint32_t sample = 0; written && sample < trace->samples; sample++) {
        for (int column = 0; column < trace->columns; column++)
            put_number(&writer, trace->column[column][sample]);
        written = end_row(&writer, error);
    }
    return written && flush(&writer, error);
}
