// What a frame showed, as one line of JSON, for scripts that drive the window.
#pragma once

#include <stdio.h>

#include "app/window/panels/panels.h"

void log_frame(FILE *log, const Desk *desk);
