// The equations of docs/physics.md, as expressions on Pauli matrices.
#include "sim/scene/qubit_model.h"

#include "kernels/sweep.h"
#include "sim/scene/read_noise.h"
#include "sim/scene/read_terms.h"

// identity + x·σx + y·σy + z·σz, of which only y may be imaginary.
typedef struct {
    double identity, x, z;
    Amplitude y;
} PauliSum;

// The names that the expressions use besides the built-in parameters.
enum {
    NAME_SHAPE = BUILT_IN_PARAMETERS, // f(θ)
    NAME_DRIVEN,                      // for a pair of states: the field along the drive's axis,
    NAME_ACROSS,                      // the field across that,
    NAME_FLAT,                        // 1 where the latter is 0, and else 0,
    NAME_LENGTH,                      // the field's length where it is not, and else 1,
    NAME_COSINE,                      // the cosine and the sine of the field's angle to z,
    NAME_SINE,
    NAME_GAP,
    NAME_POLARISATION, // and p = tanh(gap/2·temperature)
    NAMES,
};
static const char *const names[NAMES - BUILT_IN_PARAMETERS] = {"shape",  "driven", "across", "flat", "length",
                                                               "cosine", "sine",   "gap",    "p"};

typedef struct {
    ModelDraft *draft;
    const QubitSettings *qubit;
    Phrase definition[NAMES];
    Error *error;
} QubitWriter;

// Whether a parameter is 0 at every point, which the model then relies on.
static bool assume_zero(QubitWriter *writer, int parameter) {
    const SceneDocument *document = writer->draft->document;
    const Plan *plan = document->plan;
    const uint64_t moving = plan->derived | document->may_vary | noisy_parameters(document);
    bool zero = document->used[parameter] && plan->parameter[parameter] == 0 &&
                !(moving & parameter_bit(parameter)) && !parameter_dependence(plan, parameter).axes;
    writer->draft->model.assumed_zero |= zero ? parameter_bit(parameter) : 0;
    return zero;
}

static void define(QubitWriter *writer, int name, const char *text) {
    writer->definition[name] = phrase("%s", text);
}

static bool parse(QubitWriter *writer, int expression, const char *text) {
    Expression parsed;
    return draft_parse(writer->draft, expression, text, &parsed, writer->error);
}

static bool add_term(QubitWriter *writer, TermSum *sum, PauliSum pauli, const char *coefficient) {
    Amplitude *matrix = draft_add_term(writer->draft, sum, writer->error);
    if (!matrix)
        return false;
    matrix[0].re = pauli.identity + pauli.z;
    matrix[1] = (Amplitude){pauli.x + pauli.y.im, 0 - pauli.y.re};
    matrix[2] = (Amplitude){pauli.x - pauli.y.im, pauli.y.re};
    matrix[3].re = pauli.identity - pauli.z;
    return parse(writer, writer->draft->model.terms - 1, coefficient);
}

// Where the shape is looked at only at an instant, a step that rounding puts just after it has been taken.
static void define_shape(QubitWriter *writer, bool at_an_instant) {
    static const char *const shapes[] = {
        [SHAPE_COSINE] = "cos(theta)",
        [SHAPE_SINE] = "sin(theta)",
        [SHAPE_TRIANGLE] = "2*abs(theta - pi)/pi - 1",
        [SHAPE_SQUARE] = "1 - 2*step(theta - pi/2) + 2*step(theta - 3*pi/2)",
        [SHAPE_SAMPLES] = "samples",
    };
    define(writer, NAME_SHAPE,
           at_an_instant && writer->qubit->shape == SHAPE_SQUARE
               ? "1 - 2*step(theta - pi/2 + 1e-11) + 2*step(theta - 3*pi/2 + 1e-11)"
               : shapes[writer->qubit->shape]);
}

// factor · d(t), as a sum of parts in which what follows the parameters multiplies what follows theta.
static Phrase drive_times(QubitWriter *writer, const char *factor) {
    const int harmonic = writer->qubit->harmonic;
    Phrase drive = phrase("(%s*amplitude)*shape", factor);
    if (assume_zero(writer, PARAMETER_AMPLITUDE2))
        return drive;
    phrase_add(&drive, " + (%s*amplitude2*cos(phase2))*cos(%d*theta)", factor, harmonic);
    if (!assume_zero(writer, PARAMETER_PHASE2))
        phrase_add(&drive, " - (%s*amplitude2*sin(phase2))*sin(%d*theta)", factor, harmonic);
    return drive;
}

// For `static` or `instantaneous`. With no field across the drive, the pair flips where the driven field
// changes sign. That case is kept apart by `flat`, so that it is a corner and no 0/0.
static void define_pair(QubitWriter *writer, Basis basis) {
    const bool along_z = writer->qubit->drive_axis == DRIVE_ALONG_Z;
    const char *driven = along_z ? "epsilon" : "delta";
    define(writer, NAME_DRIVEN,
           basis == BASIS_STATIC ? driven : phrase("%s + %s", driven, drive_times(writer, "1").text).text);
    define(writer, NAME_ACROSS, along_z ? "delta" : "epsilon");
    define(writer, NAME_FLAT, "1 - sign(across^2)");
    define(writer, NAME_LENGTH, "sqrt(((1 - flat)*driven)^2 + (across^2 + flat))");
    define(writer, NAME_COSINE,
           along_z ? "(1 - flat)*driven/length + flat*(2*step(flat*driven) - 1)"
                   : "across/length + flat*(1 - sign(flat*driven)^2)");
    define(writer, NAME_SINE, along_z ? "across/length" : "(1 - flat)*driven/length + sign(flat*driven)");
    define(writer, NAME_GAP, "(1 - flat)*length + abs(flat*driven)");
}

// Adds `constant`, and then an operator that is `along_z` in the fixed basis and `along_x` where the field is
// along x.
static bool add_in_basis(QubitWriter *writer, TermSum *sum, Basis basis, PauliSum constant, PauliSum along_z,
                         PauliSum along_x) {
    if (basis == BASIS_FIXED) {
        define(writer, NAME_GAP, "abs(epsilon)");
        constant.x += along_z.x, constant.z += along_z.z;
        return add_term(writer, sum, constant, "1");
    }
    define_pair(writer, basis);
    bool has_constant = constant.identity != 0 || constant.y.im != 0;
    return (!has_constant || add_term(writer, sum, constant, "1")) &&
           add_term(writer, sum, along_z, "cosine") && add_term(writer, sum, along_x, "sine");
}

// On one of the six states, in the order of Start.
static bool add_projector(QubitWriter *writer, TermSum *sum, Start state) {
    const double half = state % 2 ? -0.5 : 0.5;
    return add_in_basis(writer, sum, (Basis)(state / 2), (PauliSum){.identity = 0.5}, (PauliSum){.z = half},
                        (PauliSum){.x = half});
}

static bool write_hamiltonian(QubitWriter *writer) {
    const PauliSum z = {.z = 1}, x = {.x = 1};
    TermSum *sum = &writer->draft->model.hamiltonian;
    return add_term(writer, sum, z, "-0.5*epsilon") && add_term(writer, sum, x, "-0.5*delta") &&
           add_term(writer, sum, writer->qubit->drive_axis == DRIVE_ALONG_Z ? z : x,
                    drive_times(writer, "-0.5").text);
}

static bool write_channel(QubitWriter *writer, QubitChannel channel, const char *rate) {
    Model *model = &writer->draft->model;
    const int jump = model->jumps++;
    TermSum *sum = &model->jump[jump].sum;
    model->qubit_channel[jump] = channel;
    const PauliSum hop = {.y.im = channel == QUBIT_RELAXATION ? 0.5 : -0.5}; // |0⟩⟨1| is (σx + iσy)/2
    bool added = channel == QUBIT_DEPHASING
                     ? add_in_basis(writer, sum, writer->qubit->dephasing_basis, (PauliSum){0},
                                    (PauliSum){.z = 1}, (PauliSum){.x = 1})
                     : add_in_basis(writer, sum, writer->qubit->relaxation_basis, hop, (PauliSum){.x = 0.5},
                                    (PauliSum){.z = -0.5});
    return added && parse(writer, FIRST_RATE + jump, rate);
}

static bool write_jumps(QubitWriter *writer) {
    const bool relaxes = !assume_zero(writer, PARAMETER_RELAXATION);
    const bool warm = relaxes && !assume_zero(writer, PARAMETER_TEMPERATURE);
    define(writer, NAME_POLARISATION,
           "(1 - sign(temperature)) + sign(temperature)*tanh(gap/(2*temperature + (1 - sign(temperature))))");
    return (!relaxes ||
            write_channel(writer, QUBIT_RELAXATION, warm ? "relaxation/2*(1 + p)" : "relaxation")) &&
           (!warm || write_channel(writer, QUBIT_EXCITATION, "relaxation/2*(1 - p)")) &&
           (assume_zero(writer, PARAMETER_DEPHASING) ||
            write_channel(writer, QUBIT_DEPHASING, "max(dephasing, 0)/2")); // from t2, it may round below 0
}

static bool write_start(QubitWriter *writer) {
    Model *model = &writer->draft->model;
    const QubitSettings *qubit = writer->qubit;
    if (qubit->start <= START_1) {
        model->initial_state[qubit->start].re = 1;
        return true;
    }
    model->initial = INITIAL_DENSITY;
    const PauliSum bloch = {0.5, qubit->bloch[0] / 2, qubit->bloch[2] / 2, {qubit->bloch[1] / 2, 0}};
    define_shape(writer, true);
    return qubit->start == START_BLOCH ? add_term(writer, &model->initial_density, bloch, "1")
                                       : add_projector(writer, &model->initial_density, qubit->start);
}

static bool write_observable(QubitWriter *writer) {
    TermSum *sum = &writer->draft->model.observable;
    const Observable observable = writer->qubit->observable;
    define_shape(writer, writer->draft->document->plan->mode == MODE_FINAL);
    if (observable <= OBSERVE_P0)
        return add_projector(writer, sum, observable == OBSERVE_P0 ? START_0 : START_1);
    if (observable >= OBSERVE_GROUND)
        return add_projector(writer, sum, (Start)(START_GROUND + observable - OBSERVE_GROUND));
    return add_term(
        writer, sum,
        (PauliSum){0, observable == OBSERVE_SX, observable == OBSERVE_SZ, {observable == OBSERVE_SY, 0}},
        "1");
}

static bool write_parts(ModelDraft *draft, Error *error) {
    SceneDocument *document = draft->document;
    QubitWriter writer = {draft, &document->plan->qubit, .error = error};
    const Vocabulary of_scene = draft->vocabulary;
    draft->vocabulary.scope = SCOPE_QUBIT;
    draft->vocabulary.count = NAMES;
    for (int name = BUILT_IN_PARAMETERS; name < NAMES; name++) {
        draft->vocabulary.name[name] = names[name - BUILT_IN_PARAMETERS];
        draft->vocabulary.definition[name] = writer.definition[name].text;
    }
    const bool observes_operator = cJSON_IsObject(json_find(document->root.json, "measure.observable"));
    define_shape(&writer, false);
    bool written = write_hamiltonian(&writer) && write_jumps(&writer) && write_start(&writer) &&
                   (observes_operator || write_observable(&writer));
    draft->vocabulary = of_scene;
    if (!written || !read_spectra(draft, error) ||
        (observes_operator && !read_observed_operator(draft, error)))
        return false;
    for (int p = BUILT_IN_PARAMETERS; p < document->scene.parameter_count; p++)
        document->used[p] = draft->parameters & parameter_bit(p);
    return draft_write(draft, error);
}

bool write_qubit_model(SceneDocument *document, Error *error) {
    ModelDraft *draft = draft_create(document, 2, error);
    bool written = draft && write_parts(draft, error);
    draft_free(draft);
    return written;
}
