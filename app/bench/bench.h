// `qfringe bench` is a list of sections. Each checks its results, times its work and reports rows.
#pragma once

#include "app/command.h"

typedef struct Report Report;

// Starts a table. The column names end with NULL, and are also the keys in the JSON form.
void report_table(Report *report, const char *title, const char *const *columns);
// The cells of a row, in order. A number that is NaN was not measured.
void report_text(Report *report, const char *text);
void report_number(Report *report, double number);

typedef struct {
    const Arguments *arguments; // for --device and --threads
    bool quick;                 // small sizes and few repeats: a check that all works, not a measurement
    Report *report;
} Bench;

typedef struct {
    const char *name;
    bool (*run)(const Bench *bench, Error *error);
} BenchSection;

// Sorts the numbers. `share` is 0.5 for the median.
double percentile(double *numbers, size_t count, double share);

// The median seconds of some runs of `work`, after one to warm up. Slow work gets fewer runs.
bool median_seconds(const Bench *bench, bool (*work)(void *context, Error *error), void *context,
                    double *seconds, Error *error);

extern const BenchSection solver_section, variant_section, model_section, noise_section, library_section,
    matrix_section, transfer_section, window_section, memory_section;
