#include "render/figure/page.h"

#include <math.h>

#include "sim/result/memory.h"

#define MILLIMETRE (1 / 25.4)
#define POINT (1 / 72.0)
#define PRINT_DPI 300.0
#define SCREEN_DPI 96.0

enum { MOVIE_WIDTH = 1280, BARE_SIDE = 1024, LEAST_SIDE = 16 };

static double dots(Length length, double dpi) {
    return length.in_pixels ? length.amount : length.amount * dpi;
}

// A size in pixels is for a screen, and says nothing of inches unless a dpi is given too.
static bool is_for_screen(const View *view, Medium medium) {
    Length given = view->width.amount > 0 ? view->width : view->height;
    return view->dpi == 0 && (given.amount > 0 ? given.in_pixels : medium == MEDIUM_MOVIE);
}

static int rows_of(int panels, int columns) {
    return (panels - 1) / columns + 1;
}

// For a page whose sides are both given: the number that makes the panels largest.
static int columns_to_fill(const Page *page, int panels) {
    int best = 1;
    double best_size = 0;
    for (int columns = 1; columns <= panels; columns++) {
        double size = fmin(page->width / columns, 1.3 * page->height / rows_of(panels, columns));
        if (size > best_size) {
            best = columns;
            best_size = size;
        }
    }
    return best;
}

static int choose_columns(const View *view, PageContent content, const Page *page, bool for_screen) {
    int panels = content.panels;
    if (content.stacked)
        return 1;
    if (view->columns)
        return view->columns < panels ? view->columns : panels;
    if (page->width > 0 && page->height > 0)
        return columns_to_fill(page, panels);
    int columns = panels <= 2 ? panels : panels == 4 ? 2 : panels <= 9 ? 3 : 4;
    double narrowest = (panels <= 3 ? 50 : 40) * MILLIMETRE * page->dpi;
    return page->width > 0 && !for_screen ? (int)fmax(fmin(columns, floor(page->width / narrowest)), 1)
                                          : columns;
}

static bool is_bare_map(const View *view, PageContent content) {
    return view->bare && content.cells[0];
}

// Height over width.
static double default_shape(const View *view, PageContent content, int columns) {
    if (is_bare_map(view, content))
        return (double)content.cells[1] / content.cells[0];
    int rows = rows_of(content.panels, columns);
    if (content.stacked)
        return 0.25 + 0.22 * rows;
    return (columns == 1 ? 0.75 : 0.82) * rows / columns + (columns > 2 ? 0.04 : 0);
}

static double default_width(const View *view, PageContent content, const Page *page) {
    if (is_bare_map(view, content)) // the same whole number of pixels for each cell
        return content.cells[0] * ceil(BARE_SIDE / fmax(content.cells[0], content.cells[1]));
    if (page->medium == MEDIUM_MOVIE && view->dpi == 0)
        return page->columns == 1 ? MOVIE_WIDTH : 1.5 * MOVIE_WIDTH;
    return (page->columns == 1 ? 120 : 178) * MILLIMETRE * page->dpi;
}

// Journals ask for 8 or 9 points. On a screen or a poster, text keeps its proportion to the panels.
static double default_font_size(const Page *page, int panels, bool for_screen) {
    double width = page->width / page->columns;
    double side =
        fmin(width, 1.4 * page->height / (panels > page->columns ? sqrt(rows_of(panels, page->columns)) : 1));
    if (for_screen)
        return fmax(side / (page->columns == 1 ? 44 : 32), 11);
    double points = width < 100 * MILLIMETRE * page->dpi ? 8 : 9;
    return fmax(points * POINT * page->dpi, side / 54);
}

static bool check_size(const Page *page, bool bare, Error *error) {
    static const struct {
        double side, area;
    } limits[] = {[MEDIUM_PIXELS] = {32767, 1 << 28}, [MEDIUM_MOVIE] = {8192, 1 << 25}};
    double shorter = fmin(page->width, page->height), longer = fmax(page->width, page->height);
    if (page->medium == MEDIUM_VECTORS && longer > 200 * page->dpi)
        return error_set(error, STATUS_BAD_INPUT,
                         "the figure would be %.4g by %.4g inches, but the limit is 200 a side; lower "
                         "view.width or view.height",
                         page->width / page->dpi, page->height / page->dpi);
    if (page->medium != MEDIUM_VECTORS &&
        (longer > limits[page->medium].side || longer * shorter > limits[page->medium].area))
        return error_set(
            error, STATUS_BAD_INPUT,
            "the figure would be %.0f by %.0f pixels, but the limit is %.0f a side and %.0f million in "
            "all; lower view.width, view.height or view.dpi",
            page->width, page->height, limits[page->medium].side, limits[page->medium].area / 1e6);
    // The page and its map are each an image of four bytes a pixel.
    if (page->medium != MEDIUM_VECTORS && 8 * longer * shorter > (double)memory_at_hand())
        return error_set(error, STATUS_BAD_INPUT,
                         "a figure of %.0f by %.0f pixels needs more than the memory at hand; lower "
                         "view.width, view.height or view.dpi",
                         page->width, page->height);
    return bare || shorter >= LEAST_SIDE ||
           error_set(error, STATUS_BAD_INPUT,
                     "the figure would be %.0f by %.0f pixels, but needs %d a side; raise view.width, "
                     "view.height or "
                     "view.dpi (a plain number is pixels, and a length is such as \"86 mm\")",
                     page->width, page->height, LEAST_SIDE);
}

static double whole_dots(double length, Medium medium) {
    double unit = medium == MEDIUM_MOVIE ? 2 : 1;
    return medium == MEDIUM_VECTORS ? length : unit * fmax(round(length / unit), 1);
}

bool page_plan(const View *view, PageContent content, Medium medium, Page *page, Error *error) {
    bool for_screen = is_for_screen(view, medium);
    double dpi = view->dpi > 0 ? view->dpi : for_screen ? SCREEN_DPI : PRINT_DPI;
    *page = (Page){
        .width = dots(view->width, dpi), .height = dots(view->height, dpi), .dpi = dpi, .medium = medium};
    page->columns = choose_columns(view, content, page, for_screen);
    double shape = default_shape(view, content, page->columns);
    if (page->width == 0)
        page->width = page->height > 0 ? page->height / shape : default_width(view, content, page);
    if (page->height == 0)
        page->height = page->width * shape;
    page->width = whole_dots(page->width, medium);
    page->height = whole_dots(page->height, medium);
    page->font_size = view->font_size > 0 ? view->font_size * POINT * dpi
                                          : default_font_size(page, content.panels, for_screen);
    return check_size(page, view->bare, error);
}

void page_scale_to(Page *page, double side) {
    double scale = side / fmax(page->width, page->height);
    page->width = ceil(page->width * scale);
    page->height = ceil(page->height * scale);
    page->font_size *= scale;
}
