// The colours of the data, the theory beside it and the residual, which depend on each other.
#pragma once

#include "app/window/state/session.h"

// Whether the theory explains so little that it would be flat in the data's colours. It then gets its own
// range, so that its fringes can be seen and moved.
bool theory_is_stretched(const Session *session);
// For SLOT_DATA, SLOT_MAIN or SLOT_RESIDUAL, while the session shows data.
ColorScale data_colours(const Session *session, int slot);
