#include <string.h>

#include "app/bench/report.h"
#include "app/commands/commands.h"

static const Option json_option = {"json", 0, NULL, "print the tables as JSON"};
static const Option quick_option = {"quick", 0, NULL,
                                    "small sizes and one run each: a check, not a measurement"};

static const BenchSection *const sections[] = {
    &solver_section,  &variant_section, &model_section,    &noise_section,
    &library_section, &matrix_section,  &transfer_section,
#if HAVE_WINDOW
    &window_section,  &memory_section,
#endif
};

static bool named(Words names, const char *name) {
    for (size_t i = 0; i < names.count; i++)
        if (strcmp(names.text[i], name) == 0)
            return true;
    return false;
}

static bool check_names(Words names, Error *error) {
    for (size_t i = 0; i < names.count; i++) {
        bool known = false;
        for (size_t s = 0; s < COUNT_OF(sections); s++)
            known |= strcmp(names.text[i], sections[s]->name) == 0;
        if (!known)
            return error_set(error, STATUS_BAD_INPUT, "bench has no section \"%s\"; see qfringe bench --help",
                             names.text[i]);
    }
    return true;
}

static bool run(const Arguments *arguments, Error *error) {
    Words names = arguments_operands(arguments);
    if (!check_names(names, error))
        return false;
    Bench bench = {arguments, arguments_last(arguments, &quick_option) != NULL,
                   report_create(arguments_last(arguments, &json_option) != NULL)};
    bool done = true;
    for (size_t s = 0; done && s < COUNT_OF(sections); s++)
        if (names.count == 0 || named(names, sections[s]->name))
            done = sections[s]->run(&bench, error);
    report_finish(bench.report);
    return done;
}

const Command bench_command = {
    .name = "bench",
    .operands = "[SECTION]...",
    .most_operands = COUNT_OF(sections),
    .summary = "Measure this machine",
    .details = "Each section checks its results before it times them. All run unless some are named:\n"
               "  solvers    the two benchmark scenes, beside the plain methods\n"
               "  variants   other drives, baths, axes and sizes\n"
               "  models     coupled qubits, transmons and an Ohmic bath\n"
               "  noise      the flux qubit with slow noise and without\n"
               "  library    what a call of the library costs beyond its kernels, on one core\n"
               "  matrix     the matrix kernels\n"
               "  transfers  one-sided transfers between ranks, under mpirun\n"
               "  window     the time from a slider's move to the picture\n"
               "  memory     the window's memory over 10,000 changes",
    .options = (const Option *const[]){&device_option, &threads_option, &json_option, &quick_option, NULL},
    .run = run,
};
