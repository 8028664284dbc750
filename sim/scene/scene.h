// What the user wrote, validated, with every number in the scene's own units.
// A scene never changes, so threads share it by counted references; an edit makes a new one.
#pragma once

#include "kernels/error.h"
#include "kernels/plan.h"
#include "kernels/slow_noise.h"
#include "sim/process/field.h"
#include "sim/process/steps.h"
#include "sim/scene/data_source.h"
#include "sim/scene/fit_settings.h"
#include "sim/scene/view.h"

enum { MAX_CONTROLS = 32, MAX_QUESTIONS = 16, MAX_DRAWN_FORMULAS = 4 };

typedef enum { UNITS_NATURAL, UNITS_GHZ } Units;
typedef enum { KIND_NUMBER, KIND_ENERGY, KIND_TIME, KIND_RATE, KIND_ANGLE } Kind;

typedef struct {
    char name[MAX_NAME];
    Kind kind;
    bool above_minimum; // the minimum itself is not allowed
    const char *symbol; // for labels, such as "$\\varepsilon$"; NULL for an added parameter
    const char *title;  // such as "Detuning"; NULL likewise
    const char *help;
    double fallback;
    double minimum, maximum;
} ParameterInfo;

typedef struct {
    const char *path; // a parameter's name, or a dotted path to a number
    const char *label;
    double from, to;
    bool logarithmic;
} Control;

typedef struct {
    const char *question, *answer;
} Question;

// An item of `view.formulas`.
typedef struct {
    const char *label;
    int root; // for scene_drawn_values
} DrawnFormula;

typedef struct Scene {
    const char *title, *notes; // never NULL
    Units units;
    int parameter_count;
    ParameterInfo parameter[MAX_PARAMETERS]; // in step with plan->parameter
    const Plan *plan;                        // the physics, the sweep and the solver
    const Measured *data; // cropped, and at the points of the sweep; NULL where there is none at hand
    int step_count;
    ProcessStep step[MAX_PROCESS_STEPS];
    View view;
    int control_count;
    Control control[MAX_CONTROLS];
    FitSettings fit;
    int question_count, drawn_formula_count;
    Question question[MAX_QUESTIONS];
    DrawnFormula drawn_formula[MAX_DRAWN_FORMULAS];
    const char *const *warnings; // ends with NULL
} Scene;

// An edit is "PATH=VALUE", as after --set. VALUE is JSON or bare text, and null restores the default.
// Edits apply in order, and the scene is validated after the last. Labels and a range that they have made
// untrue are dropped.
typedef struct {
    const char *const *text;
    size_t count;
    bool may_set_swept; // for a trace, which fixes the swept parameters
    // Needed only where `data` is new or changes. With NULL, a scene whose axes have values goes without it.
    const DataSource *data;
    // Parameters that will get other values in the plan, which must then not rely on their being 0.
    uint64_t may_vary;
} Edits;

// `name` stands for the text in messages.
const Scene *scene_parse(const char *text, size_t size, const char *name, Edits edits, Error *error);
const Scene *scene_edit(const Scene *scene, Edits edits, Error *error);
// Both allow NULL.
const Scene *scene_retain(const Scene *scene);
void scene_release(const Scene *scene);

// The resolved scene, which reads back to the same plan bit for bit. For free(), or NULL where memory runs
// out.
char *scene_to_json(const Scene *scene);

typedef struct {
    int parameter;
    double value;
} Setting;

// The same scene with no axes, and with these values in `parameters`. The axes' labels, `data`, `process` and
// `fit` go too, and in a qubit's scene the added parameters that only replaced expressions used.
const Scene *scene_at_point(const Scene *scene, const Setting *settings, int count, Error *error);

// -1 where there is none of that name.
int scene_find_parameter(const Scene *scene, const char *name);
// The axis that sweeps a parameter, or -1.
int scene_axis_of(const Scene *scene, int parameter);
// Whether only an axis gives a value to a parameter, and to its partner.
bool scene_only_sweeps(const Scene *scene, int parameter);
// The expression that gives a parameter, or NULL. The plan has its value at the first point.
const char *scene_formula(const Scene *scene, int parameter);
// Each of `view.formulas`, given all the parameters at a point.
void scene_drawn_values(const Scene *scene, const double *parameter, double values[MAX_DRAWN_FORMULAS]);
// Whether a parameter has an effect: not the unused one of a pair, nor one that a model ignores.
bool scene_uses_parameter(const Scene *scene, int parameter);
// All that the values depend on, if the parameters in `given` had numbers in place of their expressions.
uint64_t scene_inputs(const Scene *scene, uint64_t given);
// An item of `bath.slow`, even one whose σ is 0. False past the last.
bool scene_noise_source(const Scene *scene, int index, NoiseSource *source);
// The number at a parameter's name or a dotted path.
bool scene_number(const Scene *scene, const char *path, double *value);
// The keyword at a dotted path such as "drive.shape", and those allowed there (ending with NULL).
const char *scene_keyword(const Scene *scene, const char *path);
const char *const *scene_keywords(const Scene *scene, const char *path);
// Whether two scenes have the same `process`.
bool scene_same_steps(const Scene *a, const Scene *b);

// Of the sweep, before any `process`.
Grid grid_of_scene(const Scene *scene);
// "GHz", "ns", "1/ns", "rad" or "".
const char *unit_name(Units units, Kind kind);
