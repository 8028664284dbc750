// Which panels a sheet has, and what they share.
#pragma once

#include "render/figure/sheet.h"
#include "render/figure/subject.h"

typedef struct {
    Subject subject;
    size_t source;  // the index of its result
    uint32_t frame; // that a still page shows
    char *name;     // what tells its result from the others, or NULL
} SheetSlot;

typedef struct {
    SheetSlot slot[MAX_PLOTS];
    int count;
    char *heading;
    bool animated, one_colorbar;
    uint32_t frames; // of the figure
    Page page;
} Sheet;

// Both need sheet_free even if they fail.
bool sheet_plan(Sheet *sheet, const Scene *const *scenes, size_t count, FigureFormat format, Error *error);
// Finds the ranges, and gives maps of one quantity the same colours.
bool sheet_attach(Sheet *sheet, const Result *const *results, const Cancel *cancel, Error *error);
// For sheets with the same panels: each panel gets one range for all of them.
void sheets_share_ranges(Sheet *sheets, uint32_t count);
void sheet_free(Sheet *sheet);
