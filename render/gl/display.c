#include "render/gl/display.h"

#include <GL/glew.h>
#include <SDL.h>

enum { UNSEEN_WIDTH = 1440, UNSEEN_HEIGHT = 900 };
enum { USUAL_DPI = 96, FINE_DPI = 144 };

#ifdef SANITIZED
// Once the OpenGL driver is unloaded, LeakSanitizer takes what its variables held for lost. So it stays.
int dlclose(void *library);
int dlclose(void *library) {
    (void)library;
    return 0;
}
#endif

static bool is_unseen(void) {
    const char *driver = SDL_GetCurrentVideoDriver();
    return strcmp(driver, "offscreen") == 0 || strcmp(driver, "dummy") == 0;
}

static bool start_video(const DisplayOptions *options, Error *error) {
    if (!SDL_getenv("XDG_RUNTIME_DIR") && !SDL_getenv("WAYLAND_DISPLAY")) // or Wayland's library complains
        SDL_SetHint("SDL_VIDEODRIVER", "x11,offscreen");
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    SDL_SetHint(SDL_HINT_VIDEO_MINIMIZE_ON_FOCUS_LOSS, "0");
    const char *advice = "`qfringe run SCENE -o map.png` draws a figure without one";
    if (SDL_Init(SDL_INIT_VIDEO) != 0)
        return error_set(error, STATUS_FAILED, "there is no display for the window (%s); %s", SDL_GetError(),
                         advice);
    const char *asked = SDL_getenv("SDL_VIDEODRIVER");
    if (is_unseen() && !options->may_be_unseen && !(asked && *asked))
        return error_set(error, STATUS_FAILED,
                         "there is no display for the window (neither DISPLAY nor WAYLAND_DISPLAY leads to "
                         "one); %s",
                         advice);
    return true;
}

static SDL_Window *create_window(const DisplayOptions *options) {
    int width = UNSEEN_WIDTH, height = UNSEEN_HEIGHT;
    SDL_Rect screen;
    if (options->width) {
        width = options->width;
        height = options->height;
    } else if (!is_unseen() && SDL_GetDisplayUsableBounds(0, &screen) == 0) {
        width = SDL_max(screen.w * 5 / 6, SDL_min(screen.w, 1280));
        height = SDL_max(screen.h * 5 / 6, SDL_min(screen.h, 800));
        width = SDL_min(width, 2 * height);
    }
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
    SDL_GL_SetAttribute(SDL_GL_RED_SIZE, 8);
    SDL_GL_SetAttribute(SDL_GL_GREEN_SIZE, 8);
    SDL_GL_SetAttribute(SDL_GL_BLUE_SIZE, 8);
    SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 0);
    return SDL_CreateWindow("qfringe", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, width, height,
                            SDL_WINDOW_OPENGL | SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
}

static bool start_gl(Display *display, const DisplayOptions *options, Error *error) {
    display->window = create_window(options);
    display->context = display->window ? SDL_GL_CreateContext(display->window) : NULL;
    if (!display->context)
        return error_set(error, STATUS_FAILED, "cannot open a window with OpenGL 3.3: %s", SDL_GetError());
    glewExperimental = GL_TRUE;
    GLenum status = glewInit();
    if (status != GLEW_OK && status != GLEW_ERROR_NO_GLX_DISPLAY) // EGL and Wayland work without GLX
        return error_set(error, STATUS_FAILED, "cannot load OpenGL: %s", glewGetErrorString(status));
    SDL_SetWindowMinimumSize(display->window, SMALLEST_WIDTH, SMALLEST_HEIGHT);
    SDL_GL_SetSwapInterval(options->paced_by_screen);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    return true;
}

bool display_open(Display *display, const DisplayOptions *options, Error *error) {
    *display = (Display){0};
    if (start_video(options, error) && start_gl(display, options, error))
        return true;
    display_close(display);
    return false;
}

void display_close(Display *display) {
    if (display->context)
        SDL_GL_DeleteContext(display->context);
    if (display->window)
        SDL_DestroyWindow(display->window);
    SDL_Quit();
    *display = (Display){0};
}

void display_fill_screen(const Display *display, bool on) {
    if (is_unseen())
        return;
    SDL_SetWindowFullscreen(display->window, on ? SDL_WINDOW_FULLSCREEN_DESKTOP : 0);
    (on ? SDL_DisableScreenSaver : SDL_EnableScreenSaver)();
}

DisplaySize display_size(const Display *display) {
    DisplaySize size;
    int units;
    SDL_GL_GetDrawableSize(display->window, &size.width, &size.height);
    SDL_GetWindowSize(display->window, &units, NULL);
    size.density = units > 0 ? (double)size.width / units : 1;
    // X11 counts in pixels, and tells of a fine screen only by its dots an inch.
    float dpi;
    bool fine = SDL_GetDisplayDPI(SDL_GetWindowDisplayIndex(display->window), NULL, &dpi, NULL) == 0 &&
                dpi >= FINE_DPI && dpi <= 4 * USUAL_DPI;
    size.scale = size.density > 1 || !fine ? size.density : SDL_floor(4 * (double)dpi / USUAL_DPI + 0.5) / 4;
    return size;
}

void display_read(unsigned char *pixels, int width, int height) {
    for (int row = 0; row < height; row++)
        glReadPixels(0, height - 1 - row, width, 1, GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV,
                     pixels + (size_t)row * width * 4);
}
