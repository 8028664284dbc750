// Sleeps until a file is written, in place or by a rename over it, as editors do.
#pragma once

typedef struct Watch Watch;

// `on_change` is called from another thread. NULL where the system cannot watch the file.
Watch *watch_start(const char *path, void (*on_change)(void *context), void *context);
void watch_stop(Watch *watch); // NULL is allowed
