#include "sim/scene/keys.h"

#include "kernels/model/levels.h"
#include "kernels/slow_noise.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define KEYWORD(...) KEY_KEYWORD, .keywords = WORDS(__VA_ARGS__)
#define NUMBER(low, high) KEY_NUMBER, .range = {.minimum = (low), .maximum = (high)}
#define WHOLE(low, high) KEY_NUMBER, .range = {.minimum = (low), .maximum = (high), .whole = true}
#define OBJECT(keys) KEY_OBJECT, .members = (keys)
#define LIST(of, low, high) KEY_LIST, .item = &(of), .fewest = (low), .most = (high)
#define BASES "fixed", "static", "instantaneous"
#define SCALE KEYWORD("linear", "log"), .fallback = "\"linear\""

static const Key number = {.type = KEY_NUMBER, .range = ANY_NUMBER};
static const Key quantity = {.type = KEY_QUANTITY};
static const Key bloch_vector = {.type = LIST(number, 3, 3)};
static const Key value_range = {.type = LIST(number, 2, 2)};

static const Key drive_keys[] = {
    {"shape", KEYWORD("cosine", "sine", "triangle", "square", "samples"), .fallback = "\"cosine\"",
     .help = "The waveform f(θ) that amplitude multiplies"},
    {"axis", KEYWORD("z", "x"), .fallback = "\"z\"", .help = "The drive adds to epsilon (z) or to delta (x)"},
    {"harmonic", WHOLE(1, 64), .fallback = "2",
     .help = "The ratio of the second tone's frequency to the first's"},
    {"samples", LIST(number, 1, 65536), .help = "f at θ = 2πk/n, for the shape \"samples\""},
    {"interpolation", KEYWORD("linear", "step"), .fallback = "\"linear\"",
     .help = "Between samples, f is interpolated linearly or holds its value"},
    {0},
};

static const Key matrix_number = {.type = NUMBER(-LARGEST_ENTRY, LARGEST_ENTRY)};
static const Key complex_pair = {.type = LIST(matrix_number, 2, 2)};
static const Key amplitude = {.type = NUMBER(-LARGEST_ENTRY, LARGEST_ENTRY), .otherwise = &complex_pair};
static const Key matrix_row = {.type = LIST(amplitude, MIN_LEVELS, MAX_LEVELS)};
static const Key diagonal_keys[] = {{"diagonal", LIST(amplitude, MIN_LEVELS, MAX_LEVELS), .required = true},
                                    {0}};
static const Key diagonal = {.type = OBJECT(diagonal_keys)};
static const Key matrix = {.type = LIST(matrix_row, MIN_LEVELS, MAX_LEVELS), .otherwise = &diagonal};
#define OPERATOR KEY_TEXT, .otherwise = &matrix
#define EXPRESSION KEY_TEXT, .otherwise = &number

static const Key spectrum_keys[] = {
    {"operator", OPERATOR, .required = true, .help = "The Hermitian operator that the bath couples to"},
    {"spectrum", EXPRESSION, .required = true,
     .help = "An expression of the parameters and w, the energy that the bath absorbs; never negative"},
    {0},
};
static const Key spectrum = {.type = OBJECT(spectrum_keys)};

// Without its default, so that a model's scene holds it only where it says so.
static const Key model_basis = {.type = KEYWORD(BASES)};

static const Key noise_keys[] = {
    {"parameter", KEY_TEXT, .required = true, .help = "The name of the parameter that the noise adds to"},
    {"sigma", KEY_QUANTITY, .required = true, .may_be_expression = true,
     .help = "The standard deviation, which may also be an expression of the parameters"},
    {0},
};
static const Key noise_source = {.type = OBJECT(noise_keys)};

static const Key bath_keys[] = {
    {"basis", KEYWORD(BASES), .fallback = "\"fixed\"", .with_model = &model_basis,
     .help = "The basis in which the qubit relaxes, towards its first state"},
    {"dephasing_basis", KEYWORD(BASES),
     .help = "The basis in which the qubit dephases; the same as basis if left out"},
    {"spectra", LIST(spectrum, 0, MAX_SPECTRA),
     .help = "Baths with a spectrum, which act beside any jump operators"},
    {"approximation", KEYWORD("redfield", "secular"), .fallback = "\"redfield\"",
     .help = "Redfield's equation, or (mode steady only) secular rates between Floquet modes"},
    {"slow", LIST(noise_source, 0, MAX_NOISE_SOURCES),
     .help = "Gaussian noise that is constant during a run; each value is the mean over it"},
    {0},
};

#define COEFFICIENT                                                                                          \
    { "coefficient", EXPRESSION, .fallback = "1", .help = "An expression of the parameters, t and theta" }

static const Key hamiltonian_keys[] = {
    {"operator", OPERATOR, .required = true,
     .help = "Hermitian: a product of I, X, Y and Z, rows of numbers and [re, im] pairs, or an object with a "
             "diagonal"},
    COEFFICIENT,
    {0},
};
static const Key summand_keys[] = {
    {"operator", OPERATOR, .required = true, .help = "Any operator"},
    COEFFICIENT,
    {0},
};
static const Key summand = {.type = OBJECT(summand_keys)};
static const Key jump_keys[] = {
    {"operator", OPERATOR, .required = true, .replaced_by = "terms",
     .help = "Any operator; a product may also have - and +"},
    {"terms", LIST(summand, 1, MAX_TERMS_OF_A_KIND),
     .help = "In place of operator, the sum of coefficient · operator"},
    {"rate", EXPRESSION, .fallback = "1", .help = "An expression that is never negative"},
    {0},
};
static const Key hamiltonian_term = {.type = OBJECT(hamiltonian_keys)};
static const Key jump_term = {.type = OBJECT(jump_keys)};

static const Key model_keys[] = {
    {"levels", WHOLE(MIN_LEVELS, MAX_LEVELS),
     .help = "The size of the operators; that of the first if left out"},
    {"hamiltonian", LIST(hamiltonian_term, 0, MAX_TERMS_OF_A_KIND),
     .help = "H is the sum of coefficient · operator"},
    {"jumps", LIST(jump_term, 0, MAX_TERMS_OF_A_KIND), .help = "Each jump operator is √rate · operator"},
    {0},
};

static const Key start_keys[] = {
    {"state", .type = LIST(amplitude, MIN_LEVELS, MAX_LEVELS)},
    {"density", .type = OPERATOR},
    {"eigenstate", .type = WHOLE(0, MAX_LEVELS - 1)},
    {0},
};
static const Key start = {.type = OBJECT(start_keys), .has_one_member = true};
static const Key model_initial = {.type = KEYWORD(LEVEL_NAMES(""), "ground", "thermal"),
                                  .in_brief = "a level from 0 to 63, ground or thermal",
                                  .otherwise = &start,
                                  .fallback = "\"0\""};

static const Key observed_keys[] = {
    {"operator", OPERATOR, .required = true}, {"coefficient", .type = EXPRESSION}, {0}};
static const Key observed = {.type = OBJECT(observed_keys)};
static const Key model_observed_keys[] = {
    {"operator", OPERATOR, .required = true, .replaced_by = "eigenstate"},
    {"coefficient", EXPRESSION, .replaced_by = "eigenstate"},
    {"eigenstate", .type = WHOLE(0, MAX_LEVELS - 1)},
    {0},
};
static const Key model_observed = {.type = OBJECT(model_observed_keys)};
static const Key model_observable = {.type = KEYWORD(LEVEL_NAMES("p")),
                                     .in_brief = "a population from p0 to p63",
                                     .otherwise = &model_observed,
                                     .fallback = "\"p1\""};

// A model's scene has these only where it says so.
static const Key model_drive = {.type = OBJECT(drive_keys)};
static const Key model_bath = {.type = OBJECT(bath_keys)};

static const Key axis_keys[] = {
    {"parameter", KEY_TEXT, .required = true, .help = "The name of the parameter that varies"},
    {"from", KEY_QUANTITY, .required = true, .replaced_by = "values", .help = "The first value"},
    {"to", KEY_QUANTITY, .required = true, .replaced_by = "values",
     .help = "The last value, which may be below the first"},
    {"points", WHOLE(1, 65536), .fallback = "256", .replaced_by = "values",
     .help = "The number of values, both ends included; a single one lies at from"},
    {"scale", SCALE, .replaced_by = "values", .help = "Linear or logarithmic spacing"},
    {"values", LIST(quantity, 1, 65536),
     .help = "Any values in any order, in place of from, to, points and scale"},
    {0},
};

static const Key sweep_keys[] = {
    {"x", OBJECT(axis_keys), .help = "The first axis, which makes a curve"},
    {"y", OBJECT(axis_keys), .help = "The second axis, which makes a map"},
    {"z", OBJECT(axis_keys), .help = "The third axis, which makes a stack of frames"},
    {0},
};

static const Key measure_keys[] = {
    {"observable", KEYWORD("p1", "p0", "sx", "sy", "sz", "ground", "excited", "lower", "upper"),
     .otherwise = &observed, .fallback = "\"p1\"", .with_model = &model_observable,
     .help = "A state's population, a component of the Bloch vector, or an object with an operator and a "
             "coefficient. With a model: p0, p1…, such an object, or one with an eigenstate"},
    {"mode", KEYWORD("final", "mean", "steady", "floquet"), .fallback = "\"final\"",
     .help = "The final value, its time average, its steady-state average, or a quantity of "
             "the Floquet mode nearest the initial state"},
    {"quantity", KEYWORD("observable", "overlap", "quasienergy", "gap", "loss"), .fallback = "\"observable\"",
     .help = "Which property of the Floquet mode is mapped, in the mode floquet"},
    {"skip", KEY_NUMBER, .range = {.maximum = 1, .below_maximum = true}, .fallback = "0",
     .help = "The initial fraction of the duration that mean leaves out"},
    {0},
};

static const Key solver_keys[] = {
    {"method", KEYWORD("master", "jumps"), .fallback = "\"master\"",
     .help = "The master equation, or the mean of quantum-jump trajectories"},
    {"trajectories", WHOLE(1, 1e9), .fallback = "1000", .help = "Trajectories for each point, with jumps"},
    {"seed", WHOLE(0, 0x1p53 - 1), .fallback = "1", .help = "The seed of the random numbers"},
    {"tolerance", NUMBER(1e-9, 1), .fallback = "0.001",
     .help = "The largest absolute error of any value before process, sampling noise aside"},
    {"precision", KEYWORD("auto", "single", "double"), .fallback = "\"auto\"",
     .help = "The arithmetic; auto takes whichever meets the tolerance"},
    {0},
};

// In the order of StepOp.
#define STEP(op, text, ...)                                                                                  \
    {                                                                                                        \
        step_names[op],                                                                                      \
            OBJECT(((const Key[]){{"op", KEYWORD(step_names[op]), .required = true}, __VA_ARGS__})),         \
            .help = (text)                                                                                   \
    }
static const Key step_forms[] = {
    STEP(STEP_TRANSPOSE, "Swaps x and y", {0}),
    STEP(STEP_WINDOW, "Subtracts the mean, then multiplies by a Hann window on each axis", {0}),
    STEP(STEP_FOURIER, "The magnitude of the Fourier transform, divided by the number of points", {0}),
    STEP(STEP_BLUR, "Gaussian smoothing", {"x", KEY_QUANTITY, .help = "σ along x; 0 if left out"},
         {"y", KEY_QUANTITY, .help = "σ along y; 0 if left out"}, {0}),
    STEP(STEP_DERIVATIVE, "Central differences, one-sided at the edges",
         {"along", KEYWORD("x", "y"), .fallback = "\"x\"", .help = "The axis, x or y; x if left out"}, {0}),
    STEP(STEP_CROP, "Keeps the points inside", {"x", LIST(quantity, 2, 2), .help = "The two ends along x"},
         {"y", LIST(quantity, 2, 2), .help = "The two ends along y"}, {0}),
    STEP(STEP_CUT, "The nearest row or column, as a curve",
         {"x", KEY_QUANTITY, .help = "The column's position"},
         {"y", KEY_QUANTITY, .help = "The row's position"}, {0}),
    {0},
};
static const Key step = {.type = KEY_TAGGED, .members = step_forms};

static const Key guide = {.type = KEYWORD("resonances", "edge")};
static const Key panel = {
    .type = KEYWORD("map", "raw", "stderr", "fourier", "cut_x", "cut_y", "trace", "data", "residual")};

static const Key drawn_keys[] = {
    {"expression", KEY_TEXT, .required = true,
     .help = "An expression of the parameters, which may use besselj(n, x)"},
    {"label", KEY_TEXT, .help = "Its name in the legend; the expression if left out"},
    {0},
};
static const Key drawn_formula = {.type = OBJECT(drawn_keys)};

static const Key view_keys[] = {
    {"colormap", // each in the order of Colormap, then its reverse
     KEYWORD("viridis", "viridis_r", "magma", "magma_r", "inferno", "inferno_r", "cividis", "cividis_r",
             "grey", "grey_r", "diverging", "diverging_r"),
     .fallback = "\"viridis\"", .help = "The colours; _r reverses them"},
    {"range", KEYWORD("auto"), .otherwise = &value_range, .fallback = "\"auto\"",
     .help = "The values at the ends of the colours, as [low, high]; auto spans the whole stack"},
    {"scale", SCALE, .help = "The scale of the values; an auto range on log spans at most four decades"},
    {"x_label", KEY_TEXT, .help = "The label of the x axis"},
    {"y_label", KEY_TEXT, .help = "The label of the y axis"},
    {"value_label", KEY_TEXT, .help = "The label of the values"},
    {"width", KEY_LENGTH, .help = "The figure's width"},
    {"height", KEY_LENGTH, .help = "The figure's height"},
    {"dpi", NUMBER(10, 10000), .help = "Pixels per inch"},
    {"font_size", NUMBER(1, 500), .help = "In points"},
    {"fps", NUMBER(0.01, 1000), .help = "A movie's frames per second"},
    {"columns", WHOLE(1, 256), .help = "Panels in each row of a figure"},
    {"theme", KEYWORD("light", "dark"), .fallback = "\"light\"", .help = "The figure's background"},
    {"bare", KEY_FLAG, .fallback = "false", .help = "The map alone, with no frame"},
    {"show_parameters", KEY_FLAG, .help = "Prints the parameters' values under the figure's title"},
    {"formulas", LIST(drawn_formula, 0, MAX_DRAWN_FORMULAS),
     .help = "Formulas that are drawn as dashed lines over each cut or curve"},
    {"guides", LIST(guide, 0, 8), .help = "Lines at the resonances ε = nω and at the edge A = |ε|"},
    {"probe", LIST(quantity, 1, 2),
     .help = "The point [x, y] of the sweep at which cuts and traces are taken"},
    {"panels", LIST(panel, 0, MAX_PANELS),
     .help =
         "What the figure shows; if left out, the map alone, or with data also that, the residual and a cut"},
    {0},
};

static const Key control_keys[] = {
    {"parameter", KEY_TEXT, .required = true,
     .help = "A parameter, or a dotted path to a number; a swept parameter's slider moves the probe"},
    {"from", KEY_QUANTITY, .help = "The slider's left end; chosen from the value if left out"},
    {"to", KEY_QUANTITY, .help = "The slider's right end; chosen from the value if left out"},
    {"scale", SCALE, .help = "The slider's scale"},
    {"label", KEY_TEXT, .help = "The slider's name"},
    {0},
};
static const Key control = {.type = OBJECT(control_keys)};

static const Key free_keys[] = {
    {"parameter", KEY_TEXT, .required = true, .help = "The name of a parameter to fit"},
    {"from", KEY_QUANTITY, .required = true, .help = "One end of the range that is searched"},
    {"to", KEY_QUANTITY, .required = true, .help = "The other end"},
    {"scale", SCALE, .help = "Whether the range is searched on a linear or a logarithmic scale"},
    {0},
};
static const Key free_parameter = {.type = OBJECT(free_keys)};
static const Key background = {.type = KEYWORD("rows", "columns", "slope_x", "slope_y")};

static const Key fit_keys[] = {
    {"free", LIST(free_parameter, 0, MAX_FREE_PARAMETERS), .help = "The parameters that a fit varies"},
    {"background", LIST(background, 0, 4),
     .help = "What the data holds beside a gain and an offset: an offset for each row or column, or a slope"},
    {"loss", KEYWORD("squares", "robust"), .fallback = "\"squares\"",
     .help = "Least squares, or Huber's loss, which gives outliers less weight"},
    {0},
};

static const Key column = {.type = WHOLE(1, 1e6)};
static const Key part_name = {.type = KEY_TEXT};
static const Key name_pair = {.type = LIST(part_name, 2, 2), .otherwise = &column};
static const Key crop_keys[] = {
    {"x", LIST(number, 2, 2), .help = "The two ends along x, in the file's units"},
    {"y", LIST(number, 2, 2), .help = "The two ends along y"},
    {0},
};
static const Key data_keys[] = {
    {"file", KEY_TEXT, .required = true, .help = "Its path, from the scene's folder or else the working one"},
    {"x", KEY_TEXT, .otherwise = &column, .help = "A name or a column; the inner loop if left out"},
    {"y", KEY_TEXT, .otherwise = &column, .help = "A name or a column; the outer loop if left out"},
    {"value", KEY_TEXT, .otherwise = &name_pair,
     .help =
         "A name or a column, or the real and imaginary parts; the first that is not an axis if left out"},
    {"decimal", KEYWORD("point", "comma"), .help = "The decimal mark, for text that could have either"},
    {"crop", OBJECT(crop_keys), .help = "Keeps the points inside"},
    {0},
};

static const Key question_keys[] = {
    {"question", KEY_TEXT, .required = true, .help = "What the class is asked"},
    {"answer", KEY_TEXT, .required = true, .help = "What is revealed afterwards"},
    {0},
};
static const Key question = {.type = OBJECT(question_keys)};

static const Key top_keys[] = {
    {"$schema", KEY_TEXT, .help = "Where an editor finds the JSON Schema of scenes"},
    {"version", WHOLE(1, 1), .fallback = "1", .help = "The version of the scene format"},
    {"title", KEY_TEXT, .help = "Shown above the map"},
    {"notes", KEY_TEXT, .help = "What to look for, shown in the window"},
    {"questions", LIST(question, 0, MAX_QUESTIONS), .yields_name = true,
     .help = "Questions for a class, whose answers stay hidden until they are asked for"},
    {"units", KEYWORD("natural", "GHz"), .fallback = "\"natural\"",
     .help = "Numbers as they enter the equations, or GHz, ns and 1/ns"},
    {"parameters", KEY_PARAMETERS, .fallback = "{}",
     .help = "The parameters, each a value or an expression of the others"},
    {"drive", OBJECT(drive_keys), .fallback = "{}", .with_model = &model_drive, .help = "The periodic drive"},
    {"bath", OBJECT(bath_keys), .fallback = "{}", .with_model = &model_bath,
     .help = "How the environment acts"},
    {"model", OBJECT(model_keys),
     .help = "From 2 to 64 levels, in place of the qubit with its drive and its rates"},
    {"initial", KEYWORD("0", "1", "ground", "excited", "lower", "upper"), .otherwise = &bloch_vector,
     .fallback = "\"0\"", .with_model = &model_initial,
     .help = "The state at time 0: a name, or a Bloch vector [x, y, z] of length at most 1. With a model: a "
             "level, ground, thermal, or an object with a state, a density or an eigenstate"},
    {"data", OBJECT(data_keys), .yields_name = true,
     .help = "A measured map, which gives the axes their values"},
    {"sweep", OBJECT(sweep_keys), .fallback = "{}", .help = "The axes; with none, the result is one number"},
    {"measure", OBJECT(measure_keys), .fallback = "{}", .help = "The value at each point"},
    {"solver", OBJECT(solver_keys), .fallback = "{}", .help = "How the values are computed"},
    {"process", LIST(step, 0, MAX_PROCESS_STEPS), .help = "Steps that run in order on each frame"},
    {"view", OBJECT(view_keys), .fallback = "{}", .help = "How the values are drawn"},
    {"controls", LIST(control, 0, MAX_CONTROLS), .help = "The sliders that the window shows first"},
    {"fit", OBJECT(fit_keys), .yields_name = true, .help = "How the scene is fitted to measured data"},
    {0},
};

const Key scene_key = {.type = OBJECT(top_keys), .help = "A scene for qfringe"};
