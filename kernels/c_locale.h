// A host program may have set a locale that writes 0,5 and has other capital letters than ASCII's.
#pragma once

#include <locale.h>

// Puts this thread alone into the C locale. Returns the one that it had, for uselocale.
locale_t c_locale_enter(void);
