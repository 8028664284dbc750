// The fixed steps of the plain methods.
#pragma once

enum { BASELINE_RK4_STEPS = 256, BASELINE_JUMP_STEPS = 100 }; // in a period
