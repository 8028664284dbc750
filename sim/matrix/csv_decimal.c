#include "sim/matrix/csv_decimal.h"

static const char *mark_name(char mark) {
    return mark == ',' ? "comma" : "point";
}

bool decimal_weigh(DecimalEvidence *evidence, TextSlice cell, size_t line, Error *error) {
    NumberForm form = number_form(cell);
    Witness *certain = &evidence->certain;
    Witness *doubtful = form.doubtful_mark == ',' ? &evidence->doubtful_comma : &evidence->doubtful_point;
    if (form.doubtful_mark && !doubtful->mark)
        *doubtful = (Witness){form.doubtful_mark, line, cell};
    if (form.decimal && !certain->mark)
        *certain = (Witness){form.decimal, line, cell};
    if (!form.decimal || form.decimal == certain->mark)
        return true;
    if (evidence->given)
        return error_set(error, STATUS_BAD_INPUT, "line %zu: %s does not go with --decimal %s", line,
                         quote_cell(cell).text, mark_name(evidence->given));
    return error_set(error, STATUS_BAD_INPUT,
                     "line %zu: %s means a decimal %s, but %s on line %zu a decimal %s", line,
                     quote_cell(cell).text, mark_name(form.decimal), quote_cell(certain->cell).text,
                     certain->line, mark_name(certain->mark));
}

// Where no cell settles it, 1.234 has a decimal point, and so has 1,234 a decimal comma between semicolons.
bool decimal_choose(const DecimalEvidence *evidence, char separator, char *decimal, Error *error) {
    const Witness *comma = &evidence->doubtful_comma;
    *decimal = evidence->certain.mark ? evidence->certain.mark : comma->mark ? ',' : '.';
    if (evidence->certain.mark || !comma->mark || (separator == ';' && !evidence->doubtful_point.mark))
        return true;
    return error_set(
        error, STATUS_BAD_INPUT,
        "line %zu: %s is ambiguous: add --decimal comma, or --decimal point if the comma marks thousands",
        comma->line, quote_cell(comma->cell).text);
}
