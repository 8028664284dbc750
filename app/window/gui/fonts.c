#include "app/window/gui/fonts.h"

#include <fontconfig/fontconfig.h>
#include <glib.h>
#include <math.h>
#include <string.h>

enum { LAST_CHARACTER = 0xFFFD }; // ImGui's characters have 16 bits

static const char *const FAMILIES = "Inter,Noto Sans,DejaVu Sans,sans-serif";
// Having these from the start saves making the glyphs again for each new label.
static const char *const USUAL_CHARACTERS = "\u00A0°±²³µ·×–—’“”…−≈≤≥→←⟨⟩₀₁₂ᵩΓΔαγεθπσφψω";

static const struct {
    double size; // from the highest ascender to the lowest descender, at a scale of 1
    bool strong;
} STYLES[FONT_COUNT] = {[FONT_BODY] = {16, false},
                        [FONT_SMALL] = {14.5, false},
                        [FONT_STRONG] = {16, true},
                        [FONT_TITLE] = {20, true}};

struct Fonts {
    FcConfig *config;
    FcFontSet *candidates[2]; // regular and strong, best first
    FcCharSet *wanted;
    bool lacks_characters;
    double scale;
};

static FcFontSet *find_candidates(FcConfig *config, int weight) {
    FcPattern *pattern = FcNameParse((const FcChar8 *)FAMILIES);
    FcPatternAddInteger(pattern, FC_WEIGHT, weight);
    FcConfigSubstitute(config, pattern, FcMatchPattern);
    FcDefaultSubstitute(pattern);
    FcResult result;
    FcFontSet *fonts = FcFontSort(config, pattern, FcFalse, NULL, &result);
    FcPatternDestroy(pattern);
    return fonts ? fonts : FcFontSetCreate();
}

Fonts *fonts_create(void) {
    Fonts *fonts = g_new0(Fonts, 1);
    fonts->config = FcConfigReference(NULL);
    fonts->candidates[false] = find_candidates(fonts->config, FC_WEIGHT_REGULAR);
    fonts->candidates[true] = find_candidates(fonts->config, FC_WEIGHT_SEMIBOLD);
    fonts->wanted = FcCharSetCreate();
    for (FcChar32 character = ' '; character <= '~'; character++)
        FcCharSetAddChar(fonts->wanted, character);
    fonts_notice(fonts, USUAL_CHARACTERS);
    return fonts;
}

void fonts_destroy(Fonts *fonts) {
    FcCharSetDestroy(fonts->wanted);
    FcFontSetDestroy(fonts->candidates[false]);
    FcFontSetDestroy(fonts->candidates[true]);
    FcConfigDestroy(fonts->config);
    g_free(fonts);
}

void fonts_notice(Fonts *fonts, const char *text) {
    for (; *text; text = g_utf8_find_next_char(text, NULL)) {
        gunichar character = g_utf8_get_char_validated(text, -1);
        if (character > '~' && character <= LAST_CHARACTER && !FcCharSetHasChar(fonts->wanted, character)) {
            FcCharSetAddChar(fonts->wanted, character);
            fonts->lacks_characters = true;
        }
    }
}

bool fonts_lack_characters(const Fonts *fonts) {
    return fonts->lacks_characters;
}

static bool has_flag(const FcPattern *font, const char *property) {
    FcBool flag;
    return FcPatternGetBool(font, property, 0, &flag) == FcResultMatch && flag;
}

// ImGui reads plain TrueType and OpenType outlines only. An index above 16 bits names a variable font's
// instance.
static bool describe(const FcPattern *font, FontPart *part) {
    FcChar8 *file;
    if (FcPatternGetString(font, FC_FILE, 0, &file) != FcResultMatch ||
        FcPatternGetInteger(font, FC_INDEX, 0, &part->index) != FcResultMatch)
        return false;
    part->file = (const char *)file;
    return part->index <= 0xFFFF && has_flag(font, FC_OUTLINE) && !has_flag(font, FC_COLOR) &&
           !has_flag(font, FC_VARIABLE) &&
           g_regex_match_simple("\\.(ttf|otf|ttc)$", part->file, G_REGEX_CASELESS, 0) &&
           g_file_test(part->file, G_FILE_TEST_IS_REGULAR);
}

// Takes the characters that the font has out of `missing`, as ranges for g_free; NULL where it has none.
static uint16_t *take_ranges(const FcPattern *font, GArray *missing) {
    FcCharSet *covered;
    if (FcPatternGetCharSet(font, FC_CHARSET, 0, &covered) != FcResultMatch)
        return NULL;
    GArray *ranges = g_array_new(TRUE, TRUE, sizeof(uint16_t));
    for (guint i = missing->len; i-- > 0;) {
        uint16_t character = g_array_index(missing, uint16_t, i);
        if (FcCharSetHasChar(covered, character)) {
            g_array_append_vals(ranges, (uint16_t[]){character, character}, 2);
            g_array_remove_index_fast(missing, i);
        }
    }
    return (uint16_t *)g_array_free(ranges, ranges->len == 0);
}

static void add_parts(const Fonts *fonts, Font font, const GArray *wanted, GArray *parts) {
    g_autoptr(GArray) missing = g_array_copy((GArray *)wanted);
    const FcFontSet *candidates = fonts->candidates[STYLES[font].strong];
    FontPart part = {.font = font, .size = round(STYLES[font].size * fonts->scale)};
    for (int i = 0; i < candidates->nfont && missing->len; i++)
        if (describe(candidates->fonts[i], &part) &&
            (part.ranges = take_ranges(candidates->fonts[i], missing)))
            g_array_append_val(parts, part);
    if (missing->len == wanted->len) {
        part = (FontPart){.font = font, .size = part.size, .ranges = g_new0(uint16_t, 1)};
        g_array_append_val(parts, part);
    }
}

void fonts_refresh(Fonts *fonts, double scale, Triangles *triangles) {
    if (scale == fonts->scale && !fonts->lacks_characters)
        return;
    fonts->scale = scale;
    fonts->lacks_characters = false;
    g_autoptr(GArray) wanted = g_array_new(FALSE, FALSE, sizeof(uint16_t));
    for (FcChar32 character = ' '; character <= LAST_CHARACTER; character++)
        if (FcCharSetHasChar(fonts->wanted, character))
            g_array_append_vals(wanted, &(uint16_t){(uint16_t)character}, 1);
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(FontPart));
    for (Font font = 0; font < FONT_COUNT; font++)
        add_parts(fonts, font, wanted, parts);
    gui_set_fonts((const FontPart *)parts->data, parts->len, triangles);
    for (guint i = 0; i < parts->len; i++)
        g_free((void *)g_array_index(parts, FontPart, i).ranges);
}
