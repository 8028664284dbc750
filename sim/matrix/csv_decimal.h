// Works out a table's decimal mark from its cells.
#pragma once

#include "sim/matrix/csv_number.h"

// A cell that tells something of the mark.
typedef struct {
    char mark; // 0 where there is no such cell
    size_t line;
    TextSlice cell;
} Witness;

typedef struct {
    char given; // by the user, or 0
    Witness certain, doubtful_comma, doubtful_point;
} DecimalEvidence;

static inline DecimalEvidence decimal_evidence(char given) {
    return (DecimalEvidence){.given = given, .certain.mark = given};
}

// Takes a cell that is a number, and refuses it where it contradicts an earlier one.
bool decimal_weigh(DecimalEvidence *evidence, TextSlice cell, size_t line, Error *error);
bool decimal_choose(const DecimalEvidence *evidence, char separator, char *decimal, Error *error);
