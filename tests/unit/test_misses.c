// No value is outside the tolerance unless the estimate says so, and no estimate is below the true error.
// A hunt tries seeded scenes of each kind in tests/support/hard_scenes.c, and a climb makes the worst worse.
//
//   QFRINGE_MORE_SCENES=20    twenty times as many scenes and climbs, and prints the worst even if they pass
//   QFRINGE_LONGER_CLIMBS=10  each climb tries ten times as many variations
//   QFRINGE_SEED=7            other scenes
//   QFRINGE_KINDS='model-*'   only these kinds
//   test_misses hunt          only the hunt, and likewise `climb`
//
// A worst scene is printed as a line of JSON, with the `places` and `values` of a case in tests/reference/.
#include <stdio.h>

#include "tests/support/check.h"
#include "tests/support/climb.h"
#include "tests/support/hard_scenes.h"

#ifdef SANITIZED
enum { MOST_SHARES = 1, SCENES_A_SHARE = 2, CLIMBS = 1, VARIATIONS_A_SHARE = 3 };
#else
enum { MOST_SHARES = 100, SCENES_A_SHARE = 4, CLIMBS = 2, VARIATIONS_A_SHARE = 6 };
#endif

static uint32_t setting(const char *name, uint32_t fallback) {
    const char *text = getenv(name);
    guint64 value = fallback;
    if (text && !g_ascii_string_to_unsigned(text, 10, 1, UINT32_MAX, &value, NULL))
        fail_msg("%s must be a whole number above 0", name);
    return (uint32_t)value;
}

// One seed gives the same scenes of a kind, however many are tried and whichever other kinds are.
static GRand *dice_for(const char *origin) {
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_MD5, origin, -1);
    return g_rand_new_with_seed((guint32)strtoull(digest + 24, NULL, 16));
}

static int shares_of(const SceneKind *kind) {
    return MIN(kind->share, MOST_SHARES);
}

typedef Attempt (*Search)(Device *device, const SceneKind *kind, uint32_t number, GRand *random);

static Attempt draw_one(Device *device, const SceneKind *kind, uint32_t number, GRand *random) {
    (void)number;
    return attempt_scene(device, hard_scene(kind, random));
}

static Attempt climb_from_the_worst(Device *device, const SceneKind *kind, uint32_t number, GRand *random) {
    Goal goal = number % 2 ? OVER_ESTIMATE : OVER_TOLERANCE;
    Attempt start = draw_one(device, kind, number, random);
    for (int i = 1; i < 2 * shares_of(kind); i++) {
        Attempt other = draw_one(device, kind, number, random);
        bool higher = height_of(&other, goal) > height_of(&start, goal);
        attempt_free(higher ? &start : &other);
        start = higher ? other : start;
    }
    bool one_point = number % 4 == 1 || number % 4 == 2;
    int variations =
        VARIATIONS_A_SHARE * shares_of(kind) * (int)setting("QFRINGE_LONGER_CLIMBS", 1) * (one_point ? 4 : 1);
    return climb(device, start, goal, one_point, variations, random);
}

// Returns whether the kind passed. A climb may well end on scenes that are inaccurate or beyond the judge.
static bool search_kind(Device *device, const SceneKind *kind, Search search, Findings *total) {
    bool hunting = search == draw_one,
         compiles = kind->new_operators && device_info(device)->gpu != HOST_MEMORY;
    uint32_t more = setting("QFRINGE_MORE_SCENES", 1), seed = setting("QFRINGE_SEED", 1);
    uint32_t count = more * (compiles ? 1 : hunting ? SCENES_A_SHARE * (uint32_t)shares_of(kind) : CLIMBS);
    g_autofree char *title = g_strdup_printf("%s %s", hunting ? "hunt" : "climb", kind->name);
    Findings found = {0};
    for (uint32_t number = 0; number < count; number++) {
        g_autofree char *origin = g_strdup_printf("%s, seed %u, number %u", title, seed, number);
        g_autoptr(GRand) random = dice_for(origin);
        Attempt attempt = search(device, kind, number, random);
        judge_attempt(&attempt, g_rand_int(random), origin, &found);
        attempt_free(&attempt);
    }
    report_findings(&found, title, more > 1);
    add_findings(total, &found);
    // A solver that always gave up, or a judge that did, would otherwise pass.
    bool telling = found.refused + found.inaccurate <= 2 + kind->most_inaccurate * found.scenes &&
                   found.unknown <= 2 + found.judged / 2;
    if (hunting && !telling)
        print_error("%s: too many scenes are refused, inaccurate or beyond the judge\n", title);
    return found.misses == 0 && found.understated == 0 && (telling || !hunting);
}

static void search_every_kind(Device *device, Search search) {
    const char *kinds = getenv("QFRINGE_KINDS");
    Findings total = {0};
    bool passed = true;
    for (const SceneKind *kind = SCENE_KINDS; kind < SCENE_KINDS + SCENE_KIND_COUNT; kind++)
        if (!kinds || g_pattern_match_simple(kinds, kind->name))
            passed &= search_kind(device, kind, search, &total);
    report_findings(&total, "in all", false);
    assert_true(total.judged > 0);
    assert_true(passed);
}

static void test_hunt(void **device) {
    search_every_kind(*device, draw_one);
}

static void test_climb(void **device) {
    search_every_kind(*device, climb_from_the_worst);
}

int main(int count, char **words) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_hunt), cmocka_unit_test(test_climb)};
    if (count == 1)
        return run_tests_on_each_device(tests);
    if (count == 2 && (g_str_equal(words[1], "hunt") || g_str_equal(words[1], "climb")))
        return run_on_each_device(&tests[g_str_equal(words[1], "climb")], 1);
    fprintf(stderr, "Usage: test_misses [hunt | climb]\n");
    return 2;
}
