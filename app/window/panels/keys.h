// The keyboard: one table says what each key does, and is also the list that the user sees.
#pragma once

#include "app/window/panels/panels.h"

typedef struct {
    const char *group;          // starts a new group in the list, or NULL
    const char *keys, *meaning; // NULL for a second key of the entry above
    int key;                    // an SDL_Keycode; 0 for the mouse, which is only listed
    bool control;
    void (*act)(Desk *desk, int argument);
    int argument;
} KeyBinding;

extern const KeyBinding key_bindings[];
extern const size_t key_binding_count;

void keys_press(Desk *desk, const SDL_Event *event);
