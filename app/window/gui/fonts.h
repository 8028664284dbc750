// The window's fonts, found through fontconfig. A character that the main font lacks comes from the next one
// that has it.
#pragma once

#include "app/window/gui/gui.h"

typedef struct Fonts Fonts;
Fonts *fonts_create(void);
void fonts_destroy(Fonts *fonts);

// Asks for the text's characters.
void fonts_notice(Fonts *fonts, const char *text);
bool fonts_lack_characters(const Fonts *fonts);
// Between frames: makes the glyphs again if the scale or the characters have changed.
void fonts_refresh(Fonts *fonts, double scale, Triangles *triangles);
