/* libqfringe: the interference maps of a driven qubit, or of a model with more levels.
 *
 * Read a scene once, then solve it at any points, run its sweep, fit it, trace one point in time, or find its
 * Floquet spectrum. The manual's page on scenes gives their keys, and its page on the library a whole
 * program.
 *
 * The library never prints, exits or catches a signal, and does not depend on the locale. Text is UTF-8, and
 * numbers are in the scene's own units. Scenes and results never change, so any threads may share them. An
 * evaluator serves one thread at a time. All three still work in the child of a fork(), on its processors.
 */
#ifndef QFRINGE_H
#define QFRINGE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* Such as "0.2.0". */
const char *qf_version(void);

/* ---- Errors ---- */

/* The values are those with which the qfringe program exits. */
typedef enum qf_status {
    QF_OK = 0,
    QF_FAILED = 1,     /* of the machine: no memory, no GPU */
    QF_BAD_INPUT = 2,  /* of the scene or an argument */
    QF_INACCURATE = 3, /* all the values are there, but their error may exceed the scene's tolerance */
    QF_CANCELLED = 130
} qf_status;

/* A call that returns NULL, or a status other than QF_OK, fills this in. The pointer to it may be NULL. */
typedef struct qf_error {
    qf_status status;
    char message[1024]; /* for the user: the cause, and what to change */
} qf_error;

/* ---- Scenes ---- */

typedef struct qf_scene qf_scene;

/* Flags. An edit of a swept parameter is refused, since the sweep would override it. qf_solve and qf_trace
 * ignore the sweep, and qf_spectrum all of it but x, so for them it can be allowed. */
enum { QF_MAY_SET_SWEPT = 1 };

/* Reads `size` bytes of JSON, in UTF-8 or UTF-16. `name` stands for them in messages, and may be NULL.
 * `edits` is NULL, or a list that ends with NULL of texts as after --set: "delta=0.3", "solver.method=jumps".
 */
qf_scene *qf_scene_parse(const char *json, size_t size, const char *name, const char *const *edits,
                         unsigned flags, qf_error *error);

/* A measured map or curve. The library copies it. */
typedef struct qf_data {
    size_t columns, rows;    /* a curve has 0 rows */
    const double *x, *y;     /* each rises strictly; y is NULL for a curve */
    const double *values;    /* x runs fastest. A point that is not finite counts as missing */
    const double *imaginary; /* NULL for real values */
} qf_data;

/* As qf_scene_parse, for a scene whose axes take the data's values. The data stands for any data.file, and
 * data.crop applies to it. It may be NULL. */
qf_scene *qf_scene_parse_with_data(const char *json, size_t size, const char *name, const char *const *edits,
                                   unsigned flags, const qf_data *data, qf_error *error);

/* A scene's data.file, data.x, data.y and data.value. One that is left out is empty, and a pair of names has
 * a comma between them. */
typedef struct qf_data_file {
    char file[4096], x[256], y[256], value[512];
} qf_data_file;

/* The library opens no file, so this tells you which to read. It gives 0 where the scene names none, or is
 * refused before its data is needed. */
int qf_scene_data_file(const char *json, size_t size, const char *const *edits, qf_data_file *named);

/* Like every function that frees something, it takes NULL too. */
void qf_scene_free(qf_scene *scene);

/* The scene with its defaults filled in and its quantities converted. The text belongs to the scene. */
const char *qf_scene_json(const qf_scene *scene);

/* What is doubtful in the scene, such as a parameter that has no effect. NULL past the last. */
const char *qf_scene_warning(const qf_scene *scene, size_t index);

/* The names of the built-in scenes, such as "01-fringes". NULL past the last. */
const char *qf_gallery_name(size_t index);

/* The JSON of a built-in scene, named with or without its number. It is never freed. */
const char *qf_gallery_json(const char *name, qf_error *error);

/* ---- Evaluators ---- */

/* A device with its threads, and what it keeps from one call for the next. Any scenes may take turns on it.
 */
typedef struct qf_evaluator qf_evaluator;

/* `device` is "cpu", "gpu", "gpu:2", or "auto" or NULL for the first GPU that can solve the scene and else
 * the processors. `threads` is for the processors, and 0 means all that the process may use. */
qf_evaluator *qf_evaluator_create(const char *device, int threads, qf_error *error);
void qf_evaluator_free(qf_evaluator *evaluator);

/* Gets the share of the work that is done, from 0 to 1. Anything but 0 in return cancels the work. */
typedef int (*qf_progress)(double done, void *context);

/* While any later call computes, `progress` is called about ten times a second, on the thread that made that
 * call, and not again once it has cancelled. It must not use this evaluator. NULL ends the calls. */
void qf_evaluator_watch(qf_evaluator *evaluator, qf_progress progress, void *context);

/* These two tell of the evaluator's last call. The estimate is of the largest error of any value, sampling
 * noise aside. The warnings include those of the scene. One lasts until the next call, and is NULL past the
 * last. */
double qf_evaluator_error_estimate(const qf_evaluator *evaluator);
const char *qf_evaluator_warning(const qf_evaluator *evaluator, size_t index);

/* ---- Solving at any points ---- */

typedef struct qf_parameter {
    const char *name;
    const double *values;
    size_t count; /* one value for each point, or 1 for the same at all of them */
} qf_parameter;

/* Writes the scene's observable at each of the points into `values`. The parameters replace the scene's own,
 * as edits would, and must include any that the scene only sweeps. `sweep` and `process` are ignored.
 * `standard_errors` may be NULL; it gets those of quantum jumps, and zeros for the master equation.
 *
 * A precision of "auto" means double here, so that finite differences work. Calls that differ only in their
 * numbers do not read the scene again. */
qf_status qf_solve(qf_evaluator *evaluator, const qf_scene *scene, const qf_parameter *parameters,
                   size_t parameter_count, size_t points, double *values, double *standard_errors,
                   qf_error *error);

/* ---- Sweeps, traces, spectra and fits ---- */

/* Named arrays with a description: all that the program's .npz file of the same work holds. */
typedef struct qf_result qf_result;

/* These set *result, which is NULL unless the status is QF_OK or QF_INACCURATE. */

/* Computes the sweep and its `process`. The arrays are "values", "stderr", "x", "y" and "z", where they
 * apply. With `process`, those named "raw", "raw_stderr", "raw_x" and so on hold what was computed before it.
 * With data, there are also "data", "model" and "residual". */
qf_status qf_run(qf_evaluator *evaluator, const qf_scene *scene, qf_result **result, qf_error *error);

/* Follows one point from time 0 to the end, both included, on one processor. Swept parameters come from an
 * edit, else from view.probe, else from `parameters`. The arrays are "time", "p0", "p1" and so on. */
qf_status qf_trace(qf_evaluator *evaluator, const qf_scene *scene, size_t samples, qf_result **result,
                   qf_error *error);

/* Fits the parameters in fit.free to the scene's data, anywhere inside their ranges. The result is qf_run's
 * of the fitted scene, with "covariance". What is doubtful in the fit is among the evaluator's warnings.
 * After QF_CANCELLED there may be a result too: it has the best scene and values so far, and no arrays. */
qf_status qf_fit(qf_evaluator *evaluator, const qf_scene *scene, qf_result **result, qf_error *error);

/* Follows every Floquet mode along sweep.x, whatever the scene's mode, method, bath or slow noise. Other
 * swept parameters are as for qf_trace. The arrays are "x" and, of the shape (points, branches),
 * "quasienergies", "values" (the observable's mean over a period) and "overlaps" (with the start). */
qf_status qf_spectrum(qf_evaluator *evaluator, const qf_scene *scene, qf_result **result, qf_error *error);

void qf_result_free(qf_result *result);

/* What the functions below return belongs to the result. */

typedef struct qf_array {
    const char *name;
    const double *data; /* the last index runs fastest */
    size_t rank;
    const size_t *shape; /* `rank` lengths: for "values", (z, y, x) less the absent axes */
} qf_array;

/* NULL past the last, and where there is none of that name. */
const qf_array *qf_result_array(const qf_result *result, size_t index);
const qf_array *qf_result_find(const qf_result *result, const char *name);

typedef struct qf_fitted {
    const char *name;
    double value, standard_error; /* the error is NaN where it is not known */
} qf_fitted;

/* The free parameters of a fit in their order, then "fit.gain", "fit.offset" and "fit.rms". NULL past the
 * last. */
const qf_fitted *qf_result_fitted(const qf_result *result, size_t index);

/* The scene that was computed. That of a trace has no sweep, and that of a spectrum only x. */
const qf_scene *qf_result_scene(const qf_result *result);

/* JSON with the error estimate, the device, and each axis's name and unit. */
const char *qf_result_info(const qf_result *result);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
#endif
