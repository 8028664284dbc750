// Each command has a file of its name in this folder.
#pragma once

#include "app/command.h"

extern const Command view_command, run_command, trace_command, spectrum_command, animate_command, fit_command,
    render_command, page_command, check_command, matrix_command, data_command, scenes_command,
    devices_command, bench_command;
