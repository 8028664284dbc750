#pragma once

// Makes this thread, and those that it starts from now on, give way to others. It cannot be undone.
void thread_give_way(void);
