#include "sim/measured/text_row.h"

#include <string.h>

#include "sim/matrix/csv_number.h"
#include "sim/measured/number_scan.h"

// As Python and MATLAB write it. Old versions of NumPy have "+-" before a negative imaginary part.
static bool split_complex(TextSlice cell, TextSlice *real, TextSlice *imaginary) {
    if (span_length(cell) > 2 && cell.start[0] == '(' && cell.end[-1] == ')')
        cell = (TextSlice){cell.start + 1, cell.end - 1};
    if (span_length(cell) < 2 || (cell.end[-1] != 'j' && cell.end[-1] != 'i'))
        return false;
    const char *sign = cell.end - 2;
    while (sign > cell.start && ((*sign != '+' && *sign != '-') || g_ascii_tolower(sign[-1]) == 'e'))
        sign--;
    static const char zero[] = "0";
    *real =
        sign == cell.start ? (TextSlice){zero, zero + 1} : (TextSlice){cell.start, sign - (sign[-1] == '+')};
    *imaginary = (TextSlice){sign, cell.end - 1};
    return number_form(*real).is_number && number_form(*imaginary).is_number;
}

CellKind cell_kind(TextSlice cell) {
    TextSlice real, imaginary;
    if (number_form(cell).is_number)
        return CELL_NUMBER;
    if (split_complex(cell, &real, &imaginary))
        return CELL_COMPLEX;
    size_t dashes = 0;
    while (dashes < span_length(cell) && cell.start[dashes] == '-')
        dashes++;
    return dashes == span_length(cell) || marks_missing_number(cell) ? CELL_MISSING : CELL_TEXT;
}

bool cell_read(TextSlice cell, char decimal, double *real, double *imaginary) {
    TextSlice parts[2];
    *imaginary = 0;
    if (!split_complex(cell, &parts[0], &parts[1]))
        return number_to_double(cell, decimal, real);
    return number_to_double(parts[0], '.', real) && number_to_double(parts[1], '.', imaginary);
}

void row_split(TextSlice line, char separator, GArray *cells) {
    const char *remark = memmem(line.start, span_length(line), " # ", 3);
    csv_split((TextSlice){line.start, remark ? remark : line.end}, separator, cells);
}

static const char *after_padding(const char *at, const char *end, char separator) {
    while (at < end && (*at == ' ' || (*at == '\t' && separator != '\t')))
        at++;
    return at;
}

static const char *read_with_comma(const char *at, const char *end, double *number) {
    char text[64];
    size_t length = 0;
    for (; length < sizeof text && at + length < end && at[length] > ' ' && !strchr(";.", at[length]);
         length++)
        text[length] = at[length] == ',' ? '.' : at[length];
    const char *after = number_scan(text, text + length, number);
    return after ? at + (after - text) : NULL;
}

bool row_read_plain(TextSlice line, char separator, char decimal, double *numbers, size_t count) {
    const char *at = after_padding(line.start, line.end, separator);
    if (decimal == separator)
        return false;
    for (size_t i = 0; i < count; i++) {
        const char *after = (decimal == '.' ? number_scan : read_with_comma)(at, line.end, &numbers[i]);
        if (!after)
            return false;
        at = after_padding(after, line.end, separator);
        if (at == line.end)
            return i + 1 == count;
        if (separator == ' ' ? at == after : *at++ != separator)
            return false;
        at = after_padding(at, line.end, separator);
    }
    return at == line.end;
}
