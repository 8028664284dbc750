#include "sim/model/fallback.h"

#include <glib.h>

#include "kernels/device.h"
#include "kernels/model/levels.h"

static bool has_usable_gpu(void) {
    Error unheard; // the runner gives the reasons
    for (int gpu = gpu_count(&unheard); gpu-- > 0;)
        if (gpu_check(gpu, &unheard))
            return true;
    return false;
}

bool model_falls_back(const Plan *plan, const char *devices, Error *notice) {
    bool automatic = !devices || g_ascii_strcasecmp(devices, "auto") == 0;
    if (plan->model != MODEL_LEVELS || !automatic || gpu_count(notice) == 0 || model_has_compiler(notice) ||
        !has_usable_gpu())
        return false;
    error_prefix(notice, "using the processors");
    return true;
}
