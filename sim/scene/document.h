// A scene with the JSON that it was read from, and all else that it owns. The table of keys checks and
// respells the JSON; the stages below then fill in the scene from it, convert its quantities in place and
// check what depends on several keys.
#pragma once

#include <stdatomic.h>

#include "kernels/model/levels.h"
#include "kernels/slow_noise.h"
#include "sim/expression/expression.h"
#include "sim/scene/keys.h"
#include "sim/scene/parameters.h"
#include "sim/scene/read_data.h"
#include "sim/text/warnings.h"

typedef struct {
    Scene scene; // first, so that a Scene leads back to its document
    atomic_int references;
    Node root; // the resolved JSON, which also holds the scene's texts
    Plan *plan;
    SceneData data;
    Warnings warnings;
    bool given[MAX_PARAMETERS];           // in `parameters`
    bool from_axis[MAX_PARAMETERS];       // an added one that is there only as the first value of its axis
    bool used[MAX_PARAMETERS];            // see scene_uses_parameter
    Kind step_kind[MAX_PROCESS_STEPS][2]; // of x and y when each step runs
    bool edited[MAX_PARAMETERS];          // by --set or a slider
    uint64_t may_vary;                    // as in Edits
    bool in_hertz[MAX_PARAMETERS];        // an added parameter that is written in Hz, kHz, MHz or GHz
    const char *formula[MAX_PARAMETERS];  // the expression in `parameters`, or NULL; the JSON holds it
    uint64_t inputs[MAX_PARAMETERS];      // the parameters that it names
    uint64_t read;                        // the parameters that a solver reads, and not only a formula
    Listing *drawn;                       // the instructions of `view.formulas`, or NULL
    uint64_t drawn_inputs;                // the parameters that those name
    int noise_count;
    NoiseSource noise[MAX_NOISE_SOURCES];                                       // as `bath.slow` lists them
    const char *level_names[MAX_LEVELS + 3], *population_names[MAX_LEVELS + 1]; // a model's keywords
} SceneDocument;

// The stages, in order.
bool read_parameters(SceneDocument *document, Error *error);
bool read_sweep(SceneDocument *document, Error *error);
bool read_formulas(SceneDocument *document, Error *error);
bool read_drawn_formulas(SceneDocument *document, Error *error);
bool read_solver(SceneDocument *document, Error *error);
bool read_qubit(SceneDocument *document, Error *error);
bool read_steps(SceneDocument *document, Error *error);
bool follow_edits(SceneDocument *document, const SceneDocument *unedited, Edits edits, Error *error);
bool read_view(SceneDocument *document, Error *error);
bool read_controls(SceneDocument *document, Error *error);
bool read_fit(SceneDocument *document, Error *error);
void read_questions(SceneDocument *document);
// Rewrites `parameters` in the table's order, with the defaults of those that have an effect.
void write_parameters(SceneDocument *document);

// Whether the mode or the bath needs them, once read_solver has run.
bool asks_for_floquet_modes(const SceneDocument *document);

// Warns where dephasing in another basis outweighs the relaxation.
void check_dephasing(SceneDocument *document);

// What the table has checked already. An absent number is 0, absent text NULL and an absent keyword -1.
double resolved_number(const Node *node, const char *path);
const char *resolved_text(const Node *node, const char *path);
int resolved_keyword(const Node *node, const char *path);

// Reads the name of one of the scene's parameters, and respells it.
bool document_read_parameter_name(const SceneDocument *document, const Node *node, int *parameter,
                                  Error *error);
// Reads a value of a parameter, which must be in its range.
bool document_read_value(const SceneDocument *document, const Node *node, int parameter, double *value,
                         Error *error);
// Makes room for a section in the plan, which moves, and returns that room.
void *document_add_section(SceneDocument *document, SectionName name, size_t bytes, Error *error);
void document_warn(SceneDocument *document, const char *format, ...) __attribute__((format(printf, 2, 3)));

// The axis that sweeps a parameter or its partner, or -1.
int document_axis_of_pair(const SceneDocument *document, int parameter);
// For an edit of a parameter that this axis overrides.
bool document_refuse_setting(const SceneDocument *document, int parameter, int axis, Error *error);

// The least and greatest value that a parameter takes over the sweep.
typedef struct {
    double least, greatest;
} ParameterExtent;
ParameterExtent document_extent(const SceneDocument *document, int parameter);
