// Finds the block of numbers, checks its shape and its decimal mark, and only then converts it.
#include "sim/matrix/csv.h"

#include <stdlib.h>
#include <string.h>

#include "sim/matrix/csv_decimal.h"
#include "sim/matrix/numbers.h"

typedef struct {
    CsvOptions options;
    GArray *lines, *cells; // of CsvLine, and the Spans of the line that was split last
    char separator;
    guint first_row;           // among the lines
    guint first_column, width; // among a line's cells
    bool integers;
    DecimalEvidence evidence;
} Reader;

static size_t line_number(const Reader *reader, guint line) {
    return g_array_index(reader->lines, CsvLine, line).number;
}

static TextSlice cell_at(const Reader *reader, guint column) {
    return g_array_index(reader->cells, TextSlice, column);
}

static void split(Reader *reader, guint line) {
    csv_split(g_array_index(reader->lines, CsvLine, line).text, reader->separator, reader->cells);
}

static bool starts_like_number(TextSlice cell) {
    const char *c = cell.start;
    while (c < cell.end && strchr("+-.,", *c))
        c++;
    return (c < cell.end && g_ascii_isdigit(*c)) || number_form(cell).is_number;
}

typedef struct {
    guint leading_empty, filled; // cells
    guint numbers, number_like;
    bool number_first;
} Census;

// Of the line's cells after any label.
static Census take_census(Reader *reader, guint line) {
    split(reader, line);
    Census census = {0};
    for (guint i = reader->options.labels; i < reader->cells->len; i++) {
        TextSlice cell = cell_at(reader, i);
        if (span_length(cell) == 0) {
            census.leading_empty += census.filled == 0;
            continue;
        }
        census.number_first = census.filled++ == 0 ? starts_like_number(cell) : census.number_first;
        census.numbers += number_form(cell).is_number;
        census.number_like += starts_like_number(cell);
    }
    return census;
}

// A first row with a slip in it must not pass for a title. It is as wide as the last row, and begins with a
// number or is mostly numbers.
static bool is_data(Census line, Census last) {
    if (line.filled > 0 && line.numbers == line.filled)
        return true;
    return line.filled == last.filled && line.numbers > 0 &&
           (line.number_first || 2 * line.number_like > line.filled);
}

// Of the line that was split last. The names of columns differ, so a word in every cell may stand for a
// number.
static bool may_be_row(const Reader *reader, Census line, Census last) {
    guint first = reader->options.labels + line.leading_empty, repeats = 0;
    for (guint i = first; i < reader->cells->len; i++) {
        TextSlice cell = cell_at(reader, i), model = cell_at(reader, first);
        if (marks_missing_number(cell))
            return true;
        repeats += span_length(cell) == span_length(model) &&
                   memcmp(cell.start, model.start, span_length(cell)) == 0;
    }
    bool as_wide = line.filled == last.filled ||
                   reader->cells->len == reader->options.labels + last.leading_empty + last.filled;
    return as_wide && (line.number_like > 0 || (repeats > 1 && repeats == line.filled));
}

static bool find_block(Reader *reader, CsvMatrix *matrix, Error *error) {
    guint count = reader->lines->len, line = 0;
    Census last = take_census(reader, count - 1), census;
    for (; line < count && !is_data(census = take_census(reader, line), last); line++)
        if (may_be_row(reader, census, last)) {
            matrix->last_doubtful_line = line_number(reader, line);
            matrix->doubtful_line =
                matrix->doubtful_line ? matrix->doubtful_line : matrix->last_doubtful_line;
        }
    if (line == count && last.number_like == 0)
        return error_set(error, STATUS_BAD_INPUT, "there is no row of numbers in it");
    line = MIN(line, count - 1);

    // Labels that are numbers are the block's first row. Ones in words have been passed over already.
    bool words_above = line > 0 && take_census(reader, line - 1).filled == last.filled;
    reader->first_row = line + (reader->options.labels && !words_above);
    if (reader->first_row == count)
        return error_set(error, STATUS_BAD_INPUT, "there is no row of numbers below the labels");
    census = take_census(reader, reader->first_row);
    reader->first_column = reader->options.labels + MIN(census.leading_empty, last.leading_empty);
    reader->width = MAX(reader->cells->len, reader->first_column + 1) - reader->first_column;
    return true;
}

static char **read_names(Reader *reader, guint line) {
    split(reader, line);
    if (reader->cells->len != reader->first_column + reader->width)
        return NULL;
    char **names = g_new0(char *, reader->width + 1);
    for (guint i = 0; i < reader->width; i++) {
        TextSlice cell = cell_at(reader, reader->first_column + i);
        names[i] = g_utf8_make_valid(cell.start, (gssize)span_length(cell));
    }
    return names;
}

static bool refuse_cell(const Reader *reader, guint line, guint column, Error *error) {
    TextSlice cell = cell_at(reader, column);
    const char *advice = "";
    if (column == 0 && !reader->options.labels && (span_length(cell) > 0 || line == reader->first_row))
        advice = "; if the first row and column are labels, add --labels";
    if (span_length(cell) == 0)
        return error_set(error, STATUS_BAD_INPUT,
                         "line %zu: column %u is empty; write nan for a missing number%s",
                         line_number(reader, line), column + 1, advice);
    return error_set(
        error, STATUS_BAD_INPUT,
        "line %zu: %s in column %u is not a number; correct it, or put # before a line of text%s",
        line_number(reader, line), quote_cell(cell).text, column + 1, advice);
}

// Nobody writes the two integers 3 and 05, or -0 and 5.
static bool looks_like_one_decimal(const Reader *reader) {
    if (reader->separator != ',' || reader->options.decimal || reader->cells->len != 2)
        return false;
    TextSlice whole = cell_at(reader, 0), part = cell_at(reader, 1);
    if (whole.end + 1 != part.start || !number_form(whole).is_integer || !number_form(part).is_integer)
        return false;
    return (part.start[0] == '0' && span_length(part) > 1 && span_length(part) != span_length(whole)) ||
           (strncmp(whole.start, "-0,", 3) == 0);
}

static bool check_row(Reader *reader, guint line, Error *error) {
    split(reader, line);
    size_t number = line_number(reader, line);
    for (guint i = reader->options.labels; i < reader->cells->len; i++) {
        TextSlice cell = cell_at(reader, i);
        if (i < reader->first_column && span_length(cell) == 0)
            continue;
        if (i < reader->first_column)
            return error_set(error, STATUS_BAD_INPUT, "line %zu: column %u has %s, but is empty on line %zu",
                             number, i + 1, quote_cell(cell).text, line_number(reader, reader->first_row));
        NumberForm form = number_form(cell);
        if (!form.is_number)
            return refuse_cell(reader, line, i, error);
        int64_t unused;
        reader->integers = reader->integers && form.is_integer && number_to_integer(cell, &unused);
        if (!decimal_weigh(&reader->evidence, cell, number, error))
            return false;
    }
    guint width = MAX(reader->cells->len, reader->first_column) - reader->first_column;
    if (width != reader->width)
        return error_set(error, STATUS_BAD_INPUT, "line %zu has %u number%s, but line %zu has %u", number,
                         width, width == 1 ? "" : "s", line_number(reader, reader->first_row), reader->width);
    return !looks_like_one_decimal(reader) ||
           error_set(error, STATUS_BAD_INPUT,
                     "line %zu: %s is ambiguous: add --decimal comma if it is one number, or --decimal point "
                     "if two",
                     number, quote_cell(g_array_index(reader->lines, CsvLine, line).text).text);
}

static bool convert(Reader *reader, char decimal, Array *array, Error *error) {
    *array = (Array){.type = reader->integers ? NUMBER_INT64 : NUMBER_FLOAT64,
                     .rank = 2,
                     .shape = {reader->lines->len - reader->first_row, reader->width}};
    if (!array_allocate(array, error))
        return false;
    size_t next = 0;
    for (guint line = reader->first_row; line < reader->lines->len; line++) {
        split(reader, line);
        for (guint i = reader->first_column; i < reader->cells->len; i++, next++) {
            TextSlice cell = cell_at(reader, i);
            if (!(reader->integers ? number_to_integer(cell, (int64_t *)array->data + next)
                                   : number_to_double(cell, decimal, (double *)array->data + next)))
                return error_set(error, STATUS_BAD_INPUT, "line %zu: %s is too large for a float64",
                                 line_number(reader, line), quote_cell(cell).text);
        }
    }
    return true;
}

static bool read_lines(Reader *reader, CsvMatrix *matrix, Error *error) {
    if (reader->lines->len == 0)
        return error_set(error, STATUS_BAD_INPUT, "it is empty, or holds only comments");
    if (!reader->separator)
        reader->separator = csv_find_separator(reader->lines, reader->options.decimal == ',');
    if (!find_block(reader, matrix, error))
        return false;
    for (guint line = reader->first_row; line < reader->lines->len; line++)
        if (!check_row(reader, line, error))
            return false;
    for (guint i = 0; i < MIN(CSV_HEADER_LINES, reader->first_row) && !reader->options.labels; i++)
        matrix->header[i] = read_names(reader, reader->first_row - 1 - i);
    char decimal;
    return decimal_choose(&reader->evidence, reader->separator, &decimal, error) &&
           convert(reader, decimal, &matrix->array, error);
}

bool csv_parse(const char *bytes, size_t size, CsvOptions options, CsvMatrix *matrix, Error *error) {
    *matrix = (CsvMatrix){0};
    g_autofree char *text = csv_decode(bytes, size, error);
    if (!text)
        return false;
    Reader reader = {.options = options, .integers = true, .evidence = decimal_evidence(options.decimal)};
    reader.lines = csv_lines(text, &reader.separator);
    reader.cells = g_array_new(FALSE, FALSE, sizeof(TextSlice));
    bool done = read_lines(&reader, matrix, error);
    g_array_unref(reader.lines);
    g_array_unref(reader.cells);
    if (!done)
        csv_clear(matrix);
    return done;
}

void csv_clear(CsvMatrix *matrix) {
    free(matrix->array.data);
    for (int i = 0; i < CSV_HEADER_LINES; i++)
        g_strfreev(matrix->header[i]);
    *matrix = (CsvMatrix){0};
}
