// Prints the benchmark's tables: as aligned text when each is complete, or all together as JSON.
#pragma once

#include "app/bench/bench.h"

Report *report_create(bool json);
// Prints what is left, and frees the report.
void report_finish(Report *report);
