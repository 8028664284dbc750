// A result's CSV form: a column for each axis, `value` and perhaps `stderr`, and a row for each point.
#pragma once

#include "sim/matrix/dataset.h"

// Takes the table's numbers as they are, unless its header is a result's: then the dataset gets the values on
// their grid, and rows that do not fill one are an error.
bool dataset_from_table(CsvMatrix *table, Dataset *dataset, Error *error);
