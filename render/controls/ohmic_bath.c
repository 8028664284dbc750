#include "render/controls/ohmic_bath.h"

#include <string.h>

#include "kernels/model/model.h"

static const double FIRST_STRENGTH = 0.003, LEAST_STRENGTH = 1e-5, GREATEST_STRENGTH = 0.1;

OhmicBath find_ohmic_bath(const Scene *scene) {
    const char *text = scene_keyword(scene, "bath.spectra.0.spectrum"),
               *operator= scene_keyword(scene, "bath.spectra.0.operator");
    if (!plan_has_spectra(scene->plan))
        return (OhmicBath){OHMIC_NONE, -1};
    g_auto(GStrv) factors = g_strsplit(text ? text : "", "*", 3);
    const int strength = g_strv_length(factors) >= 2 && strcmp(g_strstrip(factors[1]), "ohmic(w)") == 0
                             ? scene_find_parameter(scene, g_strstrip(factors[0]))
                             : -1;
    const bool along_z = g_strcmp0(operator, "Z") == 0, along_x = g_strcmp0(operator, "X") == 0;
    if (strength < 0 || plan_model(scene->plan)->spectra > 1 || !(along_z || along_x))
        return (OhmicBath){OHMIC_OTHER_SPECTRA, -1};
    return (OhmicBath){along_z ? OHMIC_ALONG_Z : OHMIC_ALONG_X, strength};
}

static char *unused_name(const Scene *scene) {
    char *name = g_strdup("alpha");
    for (int number = 2; scene_find_parameter(scene, name) >= 0; number++) {
        g_free(name);
        name = g_strdup_printf("alpha%d", number);
    }
    return name;
}

void change_ohmic_bath(Changes *changes, const Scene *scene, OhmicCoupling coupling) {
    const char *operator= coupling == OHMIC_ALONG_Z ? "Z" : "X";
    if (coupling == OHMIC_NONE) {
        changes_add(changes, "bath.spectra=null");
        return;
    }
    if (find_ohmic_bath(scene).strength >= 0) {
        changes_add(changes, "bath.spectra.0.operator=%s", operator);
        return;
    }
    g_autofree char *name = unused_name(scene);
    g_autofree char *control =
        g_strdup_printf("{\"parameter\": \"%s\", \"label\": \"Bath strength $\\\\alpha$\", \"from\": %g, "
                        "\"to\": %g, \"scale\": \"log\"}",
                        name, LEAST_STRENGTH, GREATEST_STRENGTH);
    changes_add(changes, "solver.method=master");
    changes_add(changes, "%s=%g", name, FIRST_STRENGTH);
    changes_add(changes, "bath.spectra=[{\"operator\": \"%s\", \"spectrum\": \"%s*ohmic(w)\"}]", operator,
                name);
    if (scene->control_count < MAX_CONTROLS)
        change_list(changes, scene, "controls", control);
}

void change_secular(Changes *changes, bool secular) {
    changes_add(changes, "bath.approximation=%s", secular ? "secular" : "null");
    if (!secular)
        return;
    changes_add(changes, "solver.method=master");
    changes_add(changes, "measure.mode=steady");
    changes_add(changes, "measure.quantity=null");
}
