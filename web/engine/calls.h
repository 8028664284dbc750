// What the page's scripts may ask. Every worker has an instance of its own, and they share no memory.
#pragma once

#include "web/engine/exchange.h"

// Of the keeper, the one instance that holds the scene and its map. Those of the first line change the
// exhibit and reply with its description, or fail and leave it as it was.
EngineCall call_open, call_set, call_turn, call_type, call_navigate, call_pin, call_step, call_show;
EngineCall call_scene, call_lend, call_merge, call_paint, call_read, call_cuts, call_table;

// Of any instance.
EngineCall call_solve, call_motion, call_ticks;
