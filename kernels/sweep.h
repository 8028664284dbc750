// The parameters at the points of a plan, on the host: those on the axes, and those that formulas derive.
#pragma once

#include "kernels/error.h"
#include "kernels/instruction.h"
#include "kernels/parameter_table.h"

BEGIN_C

// SECTION_FORMULAS, with its instructions after it. One that reads a derived parameter comes after that
// parameter's root.
typedef struct {
    int64_t instructions;
    int32_t root[MAX_PARAMETERS]; // the instruction that gives a derived parameter
} Formulas;

typedef struct {
    uint32_t axes; // those along which the parameter may change: FOLLOWS_X and so on
    bool linear;   // along each row it is a + b · (the value on x), be b zero or not
} Dependence;

Dependence parameter_dependence(const Plan *plan, int parameter);

// Every parameter at one point.
void parameters_at_point(const Plan *plan, PointIndex at, double parameter[MAX_PARAMETERS]);

// The indices of the least and the greatest value along an axis.
void axis_ends(const Plan *plan, int axis, uint32_t end[2]);
// axis_value at each of its points.
void axis_values(const Plan *plan, int axis, double *values);

// These finish a plan: they set a listed axis's `from` and `to`, and the entries of the derived parameters.
void plan_bound_axis(Plan *plan, int axis);
void plan_derive(Plan *plan);

// The points that tell some parameters apart: an axis that none of them follows stays at its first value.
typedef struct {
    uint64_t parameters; // a bit for each
    bool row_ends_only;  // of each row, only the two points of axis_ends
} Selection;

// A selection may have this many points, unless they lie along one axis.
#define MOST_SELECTED_POINTS 134217728.0
bool selection_is_too_large(const Plan *plan, Selection selection);

// Of `parameter`, only the selected ones hold. It returns false to stop.
typedef bool Visitor(void *context, PointIndex at, const double *parameter);
// With x fastest. False where the visitor stopped it.
bool sweep_visit(const Plan *plan, Selection selection, Visitor *visit, void *context);

// A NaN counts as both the least and the greatest value.
typedef struct {
    double least, greatest;
    PointIndex least_at, greatest_at;
} Extremes;

// Enough points to hold a parameter's extremes, and those.
Selection selection_of_extremes(const Plan *plan, int parameter);
Extremes parameter_extremes(const Plan *plan, int parameter);

// Lays out the table of one parameter after the *count numbers so far, and adds its entries to the count.
// With row_ends_only, each row has two entries side by side, and x has no stride.
bool parameter_table_place(const Plan *plan, int parameter, bool row_ends_only, ParameterTable *table,
                           size_t *count, Error *error);
void parameter_table_fill(const Plan *plan, int parameter, bool row_ends_only, const ParameterTable *table,
                          double *numbers);

END_C
