// What the window and the page show of a scene: the probe's motion, names, notes and the colour bar's marks.
#include <math.h>

#include "render/controls/changes.h"
#include "render/controls/knob.h"
#include "render/controls/motion.h"
#include "render/figure/colormap.h"
#include "render/figure/labels.h"
#include "render/figure/subject.h"
#include "render/figure/tex.h"
#include "sim/scene/gallery.h"
#include "tests/support/check.h"
#include "tests/support/scenes.h"

static const char MAP[] = "{'sweep': {'x': {'parameter': 'periods', 'from': 1, 'to': 2, 'points': 11},"
                          " 'y': {'parameter': 'amplitude', 'from': 0, 'to': 12, 'points': 384}}}";

static void assert_text(char *text, const char *expected) {
    assert_string_equal(text, expected);
    g_free(text);
}

static void follow(Motion *motion, const char *json) {
    *motion = (Motion){.scene = read_scene(json)};
    assert_true(motion_find(motion, NULL, &(Error){0}));
}

static double distance(BlochVector a, BlochVector b) {
    return hypot(hypot(a.x - b.x, a.y - b.y), a.z - b.z);
}

static void a_pure_state_stays_on_the_sphere(void **state) {
    (void)state;
    Motion motion;
    follow(&motion, "{'parameters': {'delta': 0.66, 'amplitude': 12, 'frequency': 0.13, 'periods': 0.5},"
                    " 'drive': {'shape': 'triangle'}, 'initial': 'lower'}");
    assert_false(motion_has_trajectories(&motion));
    const uint32_t steps = motion.master.samples - 1;
    assert_true(motion_trail_samples(&motion) > steps / 2);
    for (uint32_t i = 0; i < steps; i++) {
        BlochVector now = motion_state(&motion, &motion.master, false, (double)i / steps);
        BlochVector between = motion_state(&motion, &motion.master, false, (i + 0.5) / steps);
        assert_true(fabs(distance(between, (BlochVector){0}) - 1) < 1e-3 && distance(now, between) < 0.07);
    }
    motion_clear(&motion);
}

static void the_two_trajectories_differ(void **state) {
    (void)state;
    Motion motion;
    follow(&motion, "{'parameters': {'delta': 0.6, 'epsilon': 1, 'amplitude': 3.6, 'relaxation': 0.01, "
                    "'dephasing': 0.06, 'periods': 6}}");
    assert_true(motion.jump_times[0]->len + motion.jump_times[1]->len > 0);
    motion_clear(&motion);
}

// On resonance the state turns about x alone, and so stays in the plane x = 0.
static void the_rotating_frame_shows_a_plain_rabi_oscillation(void **state) {
    (void)state;
    static const char *const scenes[] = {
        "{'parameters': {'delta': 0, 'epsilon': 1, 'amplitude': 0.05, 'periods': 8}, 'drive': {'axis': 'x'}}",
        "{'parameters': {'delta': 0.05, 'epsilon': -2, 'amplitude': 3, 'periods': 8}}",
        "{'units': 'GHz', 'parameters': {'delta': 0.05, 'epsilon': 1, 'amplitude': 2, 'periods': 8}}"};
    for (size_t s = 0; s < COUNT_OF(scenes); s++) {
        Motion motion;
        follow(&motion, scenes[s]);
        double widest = 0;
        for (int i = 0; i <= 500; i++) {
            assert_true(fabs(motion_state(&motion, &motion.master, true, i / 500.0).x) < 0.1);
            widest = fmax(widest, fabs(motion_state(&motion, &motion.master, false, i / 500.0).x));
        }
        assert_true(widest > 0.7);
        motion_clear(&motion);
    }
}

static double amplitude_after_leaving(const char *probe) {
    const Scene *scene = read_edited_scene(MAP, EDITS(probe));
    g_autoptr(Changes) changes = changes_new();
    change_axis_parameter(changes, scene, AXIS_Y, PARAMETER_FREQUENCY, (Range){1, 2, false});
    const Scene *changed = changes_apply(changes, scene, &(Error){0});
    assert_non_null(changed);
    double amplitude = changed->plan->parameter[PARAMETER_AMPLITUDE];
    scene_release(changed);
    scene_release(scene);
    return amplitude;
}

static void a_parameter_that_leaves_an_axis_keeps_a_value(void **state) {
    (void)state;
    assert_true(amplitude_after_leaving("view.probe=[1, 2.5]") == 2.5);
    assert_true(fabs(amplitude_after_leaving("view.probe=null") - 6) < 0.02);
}

static void sliders_have_names_and_say_what_is_in_hertz(void **state) {
    (void)state;
    const Scene *scene = read_scene("{'units': 'GHz'}");
    assert_string_equal(knob_of_parameter(scene, scene, PARAMETER_FREQUENCY, 0).label,
                        "Drive frequency ω/2π");
    assert_string_equal(knob_of_parameter(scene, scene, PARAMETER_DELTA, 0).label, "Gap Δ/h");
    assert_string_equal(knob_of_parameter(scene, scene, PARAMETER_T2, 0).label, "Coherence time T₂");
    scene_release(scene);
    for (int number = 13; number <= 17; number++) {
        GalleryScene entry = gallery_scene((size_t)number - 1);
        scene = scene_parse(entry.text, entry.size, entry.name, (Edits){0}, &(Error){0});
        for (int p = BUILT_IN_PARAMETERS; p < scene->parameter_count; p++)
            assert_string_not_equal(knob_of_parameter(scene, scene, p, 0).label, scene->parameter[p].name);
        scene_release(scene);
    }
}

static void cuts_and_traces_name_the_probe_alike(void **state) {
    (void)state;
    const Scene *scene =
        read_edited_scene(MAP, EDITS("view.x_label=Pulse length (periods)", "view.y_label=Size $A$",
                                     "view.probe=[1.5, 3.35248]", "view.panels=[cut_x, cut_y, trace]"));
    static const char *const captions[] = {"$A$\u00A0=\u00A03.352", "Pulse length\u00A0=\u00A01.5",
                                           "Pulse length\u00A0=\u00A01.5, $A$\u00A0=\u00A03.352"};
    for (int i = 0; i < 3; i++) {
        Subject subject;
        assert_true(subject_plan(&subject, scene, i, &(Error){0}));
        assert_string_equal(subject.caption, captions[i]);
        subject_free(&subject);
    }
    scene_release(scene);
}

static void notes_keep_their_scripts_and_formulas_whole(void **state) {
    (void)state;
    assert_text(tex_to_scripts("so $E_J = 2$ and 1 − x, \\$5"),
                "so E" TEX_SUBSCRIPT "J" TEX_BASELINE "\u00A0=\u00A02 and 1\u00A0−\u00A0x, $5");
    g_autofree char *long_notes = g_strnfill(3000, 'a');
    assert_text(tex_to_scripts(long_notes), long_notes);
}

static void the_colour_bar_knows_what_lies_past_it(void **state) {
    (void)state;
    View view = {.has_range = true, .range = {0, 0.5}};
    ColorScale over = color_scale_of_view(&view, (Bounds){-1e-9, 0.6, 0.1});
    assert_true(color_scale_overflows(&over, 1) && !color_scale_overflows(&over, 0));
    ColorScale under = color_scale_of_view(&view, (Bounds){-0.1, 0.5, 0.1});
    assert_true(color_scale_overflows(&under, 0) && !color_scale_overflows(&under, 1));
    ColorScale empty = color_scale_of_view(&view, bounds_empty());
    assert_false(color_scale_overflows(&empty, 0) || color_scale_overflows(&empty, 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pure_state_stays_on_the_sphere),
        cmocka_unit_test(the_two_trajectories_differ),
        cmocka_unit_test(the_rotating_frame_shows_a_plain_rabi_oscillation),
        cmocka_unit_test(a_parameter_that_leaves_an_axis_keeps_a_value),
        cmocka_unit_test(sliders_have_names_and_say_what_is_in_hertz),
        cmocka_unit_test(cuts_and_traces_name_the_probe_alike),
        cmocka_unit_test(notes_keep_their_scripts_and_formulas_whole),
        cmocka_unit_test(the_colour_bar_knows_what_lies_past_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
