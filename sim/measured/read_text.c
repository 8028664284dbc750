// Unlike `qfringe matrix`, this takes gaps, columns of text and a last line that is cut short.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/matrix/csv_decimal.h"
#include "sim/measured/column.h"
#include "sim/measured/formats.h"
#include "sim/measured/text_header.h"
#include "sim/measured/text_row.h"
#include "sim/result/memory.h"

enum { LAST_LINES_SAMPLED = 5, MAX_CELLS = 1 << 27 };

typedef struct {
    Holdings *holdings;
    const char *text;
    GArray *lines, *cells; // of CsvLine, and the TextSlices of the line that was split last
    GArray *model;         // the CellKinds of a typical row
    char separator, decimal;
    DecimalEvidence evidence;
    guint first_row, skipped; // lines above the numbers, and empty columns before them
    NumberTable *table;
} TextReader;

static CsvLine line_at(const TextReader *reader, guint line) {
    return g_array_index(reader->lines, CsvLine, line);
}

// Empty beyond the line's end.
static TextSlice cell_at(const TextReader *reader, size_t column) {
    return column < reader->cells->len ? g_array_index(reader->cells, TextSlice, column)
                                       : (TextSlice){reader->text, reader->text};
}

static bool is_numeric(CellKind kind) {
    return kind == CELL_NUMBER || kind == CELL_COMPLEX;
}

// Returns how many of its cells are numbers.
static guint split(TextReader *reader, guint line) {
    row_split(line_at(reader, line).text, reader->separator, reader->cells);
    guint numbers = 0;
    for (guint i = 0; i < reader->cells->len; i++)
        numbers += is_numeric(cell_kind(cell_at(reader, i)));
    return numbers;
}

// The fullest of the last lines and the middle one, since the very last may be a footer or unfinished.
static bool find_model(TextReader *reader, Error *error) {
    guint count = reader->lines->len, best = 0, most = 0;
    for (guint i = 0; i <= MIN(count, LAST_LINES_SAMPLED); i++) {
        guint line = i < MIN(count, LAST_LINES_SAMPLED) ? count - 1 - i : count / 2,
              numbers = split(reader, line);
        if (numbers > most)
            best = line, most = numbers;
    }
    if (most == 0)
        return error_set(error, STATUS_BAD_INPUT, "there is no row of numbers in it");
    split(reader, best);
    while (span_length(cell_at(reader, reader->skipped)) == 0)
        reader->skipped++;
    for (guint i = 0; i < reader->cells->len; i++)
        g_array_append_vals(reader->model, (CellKind[]){cell_kind(cell_at(reader, i))}, 1);
    return true;
}

// Whether the line that was split last starts with a number where the model does, and has no word for one.
static bool fits_model(const TextReader *reader) {
    bool started = false;
    for (guint i = 0; i < reader->model->len; i++) {
        CellKind kind = cell_kind(cell_at(reader, i));
        if (!is_numeric(g_array_index(reader->model, CellKind, i)))
            continue;
        if (kind == CELL_TEXT || (!started && kind == CELL_MISSING))
            return false;
        started = true;
    }
    return reader->cells->len >= reader->model->len;
}

// Such as "5 mV" or "(5)", but not a date, a time or a name.
static bool is_dressed_number(TextSlice cell) {
    g_autofree char *text = g_strndup(cell.start, span_length(cell));
    return g_regex_match_simple("^\\W*\\d[\\d.,]*([eE][-+]?\\d+)?\\D*$", text, G_REGEX_RAW, 0);
}

static void find_first_row(TextReader *reader) {
    for (; split(reader, reader->first_row), !fits_model(reader); reader->first_row++)
        ;
    reader->table->columns = reader->cells->len - reader->skipped;
    reader->table->heading = g_new0(Heading, reader->table->columns);
    for (guint i = reader->skipped; i < reader->cells->len; i++) {
        TextSlice cell = cell_at(reader, i);
        bool is_text = cell_kind(cell) == CELL_TEXT &&
                       (i >= reader->model->len || !is_numeric(g_array_index(reader->model, CellKind, i)));
        reader->table->heading[i - reader->skipped].is_text = is_text;
        if (is_text && is_dressed_number(cell))
            holdings_notice(
                reader->holdings,
                "column %u is left out, since %s is not a plain number; a unit belongs in the column's name",
                i + 1, quote_cell(cell).text);
    }
}

// The first cell that shows the mark decides, and each later one is checked as it is read.
static bool find_decimal(TextReader *reader, Error *error) {
    const char *body = line_at(reader, reader->first_row).text.start;
    bool may_have_comma = strchr(body, reader->separator == ',' ? '"' : ',');
    for (guint line = reader->first_row;
         may_have_comma && !reader->evidence.certain.mark && line < reader->lines->len; line++) {
        row_split(line_at(reader, line).text, reader->separator, reader->cells);
        for (guint i = 0; i < reader->cells->len; i++)
            if (number_form(cell_at(reader, i)).is_number &&
                !decimal_weigh(&reader->evidence, cell_at(reader, i), line_at(reader, line).number, error))
                return false;
    }
    return decimal_choose(&reader->evidence, reader->separator, &reader->decimal, error);
}

static bool read_cell(TextReader *reader, guint line, guint column, size_t index, Error *error) {
    NumberTable *table = reader->table;
    TextSlice cell = cell_at(reader, column);
    CellKind kind = cell_kind(cell);
    size_t number = line_at(reader, line).number;
    double imaginary = 0;
    table->real[index] = NAN;
    if (kind == CELL_TEXT)
        return error_set(
            error, STATUS_BAD_INPUT,
            "line %zu: %s in column %u is not a number; correct it, or put # before a line of text", number,
            quote_cell(cell).text, column + 1);
    if (kind == CELL_NUMBER && !decimal_weigh(&reader->evidence, cell, number, error))
        return false;
    if (kind != CELL_MISSING && !cell_read(cell, reader->decimal, &table->real[index], &imaginary))
        return error_set(error, STATUS_BAD_INPUT, "line %zu: %s is too large", number, quote_cell(cell).text);
    size_t cells = (reader->lines->len - reader->first_row + 1) * table->columns;
    if (imaginary != 0 && !table->imaginary && !(table->imaginary = calloc(cells, sizeof(double))))
        return error_out_of_memory(error);
    if (table->imaginary)
        table->imaginary[index] = imaginary;
    return true;
}

// The line above the rows is a matrix's x where it ends in a number for each column but the first. A row that
// is as wide as the others may lack a few, and those columns then have no x.
static bool read_axis_row(TextReader *reader, Error *error) {
    NumberTable *table = reader->table;
    guint line = reader->first_row - 1, count = (guint)table->columns - 1;
    if (reader->first_row == 0 || count < 2 || table->heading[0].is_text)
        return true;
    guint numbers = split(reader, line), width = reader->cells->len, placed = 0;
    if (width < count)
        return true;
    guint first = width - count;
    for (guint i = 0; i < count; i++)
        placed += is_numeric(cell_kind(cell_at(reader, first + i)));
    bool has_gaps = first == reader->skipped + 1 && placed >= 3 && 4 * placed >= 3 * count;
    if (placed != numbers || (placed < count && !has_gaps))
        return true;
    for (guint i = 0; i < count; i++) {
        table->real[i + 1] = NAN;
        if (is_numeric(cell_kind(cell_at(reader, first + i))) &&
            !read_cell(reader, line, first + i, i + 1, error))
            return false;
    }
    table->real[0] = NAN;
    table->has_axes = true;
    table->rows = 1;
    return true;
}

static size_t count_cells(TextSlice line, char separator) {
    size_t count = 1;
    for (const char *c = line.start; c < line.end; c++)
        count += *c == separator;
    return count;
}

// A gap has its separators, so a line without them has lost a number, and nobody can tell which.
static bool check_width(const TextReader *reader, guint line, Error *error) {
    size_t width = reader->skipped + reader->table->columns, own = reader->cells->len;
    bool has_gaps = own < width && reader->separator != ' ' &&
                    count_cells(line_at(reader, line).text, reader->separator) >= width;
    bool is_unfinished = own < width && reader->table->has_axes && line + 1 == reader->lines->len;
    return own == width || has_gaps || is_unfinished ||
           error_set(error, STATUS_BAD_INPUT, "line %zu has %zu cell%s, but line %zu has %zu",
                     line_at(reader, line).number, own, own == 1 ? "" : "s",
                     line_at(reader, reader->first_row).number, width);
}

static bool read_split_row(TextReader *reader, guint line, Error *error) {
    NumberTable *table = reader->table;
    if (!check_width(reader, line, error))
        return false;
    for (guint i = 0; i < table->columns; i++) {
        size_t index = table->rows * table->columns + i;
        table->real[index] = NAN;
        if (!table->heading[i].is_text && !read_cell(reader, line, reader->skipped + i, index, error))
            return false;
    }
    table->rows++;
    return true;
}

static bool read_rows(TextReader *reader, Error *error) {
    NumberTable *table = reader->table;
    size_t lines_of_text = 0, first_text = 0;
    for (guint line = reader->first_row; line < reader->lines->len; line++) {
        CsvLine row = line_at(reader, line);
        if (!reader->skipped && row_read_plain(row.text, reader->separator, reader->decimal,
                                               table->real + table->rows * table->columns, table->columns)) {
            table->rows++;
        } else if (split(reader, line) == 0) {
            first_text = lines_of_text++ ? first_text : row.number;
        } else if (!read_split_row(reader, line, error)) {
            if (line + 1 < reader->lines->len || table->rows < 2)
                return false;
            holdings_notice(reader->holdings, "the last line is left out as unfinished (%s)", error->message);
        }
    }
    if (lines_of_text)
        holdings_notice(reader->holdings, "line %zu%s has no number, and is left out", first_text,
                        lines_of_text > 1 ? phrase(", like %zu more,", lines_of_text - 1).text : "");
    return true;
}

// It may have been a title such as "range,0,1", or a table's first row with a gap at its start.
static void check_axis_row(NumberTable *table) {
    size_t columns = table->columns;
    if (!table->has_axes || columns > MOST_UNNAMED_COLUMNS)
        return;
    bool has_x = numbers_are_monotonic(table->real + 1, columns - 1, 1);
    bool has_y = table->rows == 2 || numbers_are_monotonic(table->real + columns, table->rows - 1, columns);
    if (columns > 5 ? has_x || has_y : has_x && has_y)
        return;
    table->has_axes = false;
    table->rows--;
    memmove(table->real, table->real + columns, table->rows * columns * sizeof(double));
    if (table->imaginary)
        memmove(table->imaginary, table->imaginary + columns, table->rows * columns * sizeof(double));
}

static void read_header(TextReader *reader) {
    NumberTable *table = reader->table;
    guint numbers = reader->first_row ? split(reader, reader->first_row - 1) : 0;
    if (table->has_axes && reader->cells->len >= table->columns + reader->skipped)
        text_corner_read((TextSlice){cell_at(reader, reader->skipped).start,
                                     cell_at(reader, reader->cells->len - table->columns).end},
                         table);
    if (table->has_axes)
        return;
    if (2 * numbers > table->columns)
        holdings_notice(reader->holdings, "line %zu is taken as a title, not as a row",
                        line_at(reader, reader->first_row - 1).number);
    text_header_read((TextSlice){reader->text, line_at(reader, reader->first_row).text.start},
                     reader->separator, reader->skipped, table);
}

static bool read_table(TextReader *reader, Error *error) {
    if (reader->lines->len == 0)
        return error_set(error, STATUS_BAD_INPUT, "it is empty, or holds only comments");
    if (!reader->separator)
        reader->separator = csv_find_separator(reader->lines, reader->evidence.given == ',');
    if (!find_model(reader, error))
        return false;
    find_first_row(reader);
    size_t cells = (reader->lines->len - reader->first_row + 1) * reader->table->columns;
    if (cells > MAX_CELLS || !(reader->table->real = memory_allocate(cells * sizeof(double))))
        return error_set(error, STATUS_BAD_INPUT, "it has %zu cells, which is more than %s", cells,
                         cells > MAX_CELLS ? phrase("the limit of %d", MAX_CELLS).text : "the memory holds");
    if (!find_decimal(reader, error) || !read_axis_row(reader, error) || !read_rows(reader, error))
        return false;
    check_axis_row(reader->table);
    read_header(reader);
    return true;
}

static size_t count_bytes(const char *at, const char *end, char wanted) {
    size_t count = 0;
    for (; at < end && count <= MAX_TEXT_LINES && (at = memchr(at, wanted, (size_t)(end - at))); at++)
        count++;
    return count;
}

bool holdings_of_text(Holdings *holdings, const char *bytes, size_t size, DataChoice choice, Error *error) {
    holdings->format = "text";
    if (size > MAX_TEXT_FILE_BYTES)
        return error_set(error, STATUS_BAD_INPUT, "it is larger than 1 GiB, the limit for text");
    if (size > MAX_TEXT_LINES && (count_bytes(bytes, bytes + size, '\n') > MAX_TEXT_LINES ||
                                  count_bytes(bytes, bytes + size, '\r') > MAX_TEXT_LINES))
        return error_set(error, STATUS_BAD_INPUT, "it has more lines than the limit of %d", MAX_TEXT_LINES);
    g_autofree char *text = csv_decode(bytes, size, error);
    if (!text)
        return error_set(error, STATUS_BAD_INPUT,
                         "it is not text, nor a NumPy, MATLAB, HDF5 or netCDF file; save it as one of these");
    TextReader reader = {.holdings = holdings,
                         .text = text,
                         .evidence = decimal_evidence(choice.decimal),
                         .table = g_new0(NumberTable, 1)};
    reader.lines = csv_lines(text, &reader.separator);
    reader.cells = g_array_new(FALSE, FALSE, sizeof(TextSlice));
    reader.model = g_array_new(FALSE, FALSE, sizeof(CellKind));
    bool read = read_table(&reader, error);
    g_array_unref(reader.lines);
    g_array_unref(reader.cells);
    g_array_unref(reader.model);
    if (!read)
        return number_table_free(reader.table), false;
    holdings_add_table(holdings, reader.table, choice_has_columns(choice));
    return true;
}
