// An evaluator's life, and the device on which it solves each scene.
#include <stdlib.h>
#include <unistd.h>

#include "sim/evaluator/cautions.h"
#include "sim/library/library.h"
#include "sim/text/ascii.h"

// CUDA cannot be used in a copy of the process that has started it.
static _Atomic pid_t cuda_process;

static bool choose_device(qf_evaluator *evaluator, Error *error) {
    const char *name = evaluator->device.text;
    pid_t process = getpid();
    bool gpus_lost = cuda_process && cuda_process != process;
    if (gpus_lost && starts_with_any_case(name, "gpu"))
        return error_set(error, STATUS_FAILED,
                         "no GPU can be used after fork(), since the parent has used one; start the process "
                         "afresh, as with multiprocessing's \"spawn\"");
    if (gpus_lost && (equal_any_case(name, "auto") || equal_any_case(name, "all")))
        evaluator->device = phrase("cpu");
    if (!devices_choose(name, evaluator->threads, placement_alone(), &evaluator->choice, error))
        return false;
    if (evaluator->choice.gpu[0] != HOST_MEMORY)
        cuda_process = process;
    evaluator->process = process;
    error_set(&evaluator->skipped, STATUS_DONE, "%s", devices_skipped());
    return true;
}

// A child of fork() has the parent's memory but not its threads, which closing a device would wait for.
static bool was_forked(const qf_evaluator *evaluator) {
    return evaluator->process != getpid();
}

static Evaluator *open_device(qf_evaluator *evaluator, int place, Error *error) {
    Evaluator *opened = &evaluator->on[place];
    if (!opened->device)
        opened->device = device_open(place == ON_THE_PROCESSORS ? HOST_MEMORY : evaluator->choice.gpu[0],
                                     evaluator->threads ? evaluator->threads : processor_count(), error);
    return opened->device ? opened : NULL;
}

static qf_evaluator *create(const char *device, int threads, Error *error) {
    if (threads < 0 || threads > MAX_THREADS)
        return error_set(error, STATUS_BAD_INPUT, "threads is %d, but must be from 1 to %d, or 0 for all",
                         threads, MAX_THREADS),
               NULL;
    qf_evaluator *evaluator = calloc(1, sizeof *evaluator);
    if (!evaluator)
        return error_out_of_memory(error), NULL;
    evaluator->device = phrase("%s", device ? device : "auto");
    evaluator->threads = threads;
    if (choose_device(evaluator, error) && open_device(evaluator, ON_THE_CHOSEN_DEVICE, error))
        return evaluator;
    free(evaluator);
    return NULL;
}

qf_evaluator *qf_evaluator_create(const char *device, int threads, qf_error *error) {
    Call call = call_begin();
    qf_evaluator *evaluator = create(device, threads, &call.error);
    call_end(&call, evaluator, error);
    return evaluator;
}

void qf_evaluator_free(qf_evaluator *evaluator) {
    if (!evaluator)
        return;
    for (int place = 0; place < PLACES && !was_forked(evaluator); place++)
        evaluator_close(&evaluator->on[place]);
    for (int i = 0; i < KEPT_POINT_SCENES; i++)
        point_scene_forget(&evaluator->kept[i]);
    warnings_clear(&evaluator->warnings);
    free(evaluator);
}

void qf_evaluator_watch(qf_evaluator *evaluator, qf_progress progress, void *context) {
    evaluator->on_progress = progress;
    evaluator->context = context;
}

double qf_evaluator_error_estimate(const qf_evaluator *evaluator) {
    return evaluator->error_estimate;
}

const char *qf_evaluator_warning(const qf_evaluator *evaluator, size_t index) {
    return index < (size_t)evaluator->warnings.count ? evaluator->warnings.text[index] : NULL;
}

bool begin_computing(qf_evaluator *evaluator, const qf_scene *scene, Error *error) {
    if (!check_given(evaluator, "evaluator", error) || !check_given(scene, "scene", error))
        return false;
    evaluator->error_estimate = 0;
    warnings_clear(&evaluator->warnings);
    if (!was_forked(evaluator))
        return true;
    memset(evaluator->on, 0, sizeof evaluator->on);
    return choose_device(evaluator, error);
}

void pass_on_warnings(qf_evaluator *evaluator, const Scene *scene) {
    for (const char *const *warning = scene->warnings; *warning; warning++)
        warnings_add(&evaluator->warnings, *warning);
}

void note_findings(qf_evaluator *evaluator, double error_estimate, uint32_t cautions) {
    evaluator->error_estimate = error_estimate;
    evaluator->cautions = cautions;
    for (const char *warning; (warning = cautions_take(&cautions));)
        warnings_add(&evaluator->warnings, warning);
}

Evaluator *evaluator_for(qf_evaluator *evaluator, const Plan *plan, Error *error) {
    const DeviceChoice *choice = &evaluator->choice;
    if (choice->count > 1 && !equal_any_case(evaluator->device.text, "auto"))
        warnings_add(&evaluator->warnings, phrase("the library computes on one device, so of \"%s\" only GPU "
                                                  "%d is used; qfringe run shares a sweep among several",
                                                  evaluator->device.text, choice->gpu[0])
                                               .text);
    if (*evaluator->skipped.message)
        warnings_add(&evaluator->warnings, evaluator->skipped.message);
    Fallback *fallback = &evaluator->fallback;
    if (choice->gpu[0] == HOST_MEMORY || !falls_back(fallback, plan, evaluator->device.text))
        return open_device(evaluator, ON_THE_CHOSEN_DEVICE, error);
    warnings_add(&evaluator->warnings, fallback->notice.message);
    return open_device(evaluator, ON_THE_PROCESSORS, error);
}
