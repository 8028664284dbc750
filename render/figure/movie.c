// MP4 and GIF. Frames go one by one to ffmpeg, which writes into the Output's temporary file.
#include <errno.h>
#include <glib.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "render/figure/figure.h"
#include "sim/result/memory.h"
#include "sim/result/output.h"
#include "sim/result/result_file.h"
#include "sim/text/decimal.h"

enum { MOVIE_DESCRIPTOR = 3, NOT_OPEN = -1 };

// ffmpeg's options for the output. Players take a movie of this size to be in BT.709's colours.
// The frames carry the tags, since from version 7 ffmpeg lets them override -color_primaries and -color_trc.
static const char mp4_options[] =
    "-vf "
    "scale=out_color_matrix=bt709,setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1 "
    "-pix_fmt yuv420p -crf 16 -q:v 2 -movflags +faststart -f mp4";
// A palette for each frame: to make one for all, ffmpeg would hold every frame until the last.
static const char gif_options[] =
    "-vf split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=none -loop 0 -f gif";

typedef struct {
    const char *options;
    double fastest; // frames a second
    void (*append_text)(FILE *stream, const char *text);
} Container;

typedef struct {
    GPid process;
    int input, log; // a socket, on which a write to a dead ffmpeg raises no signal; and a scratch file
} Encoder;

bool movie_check_ffmpeg(Error *error) {
    g_autofree char *program = g_find_program_in_path("ffmpeg");
    return program ||
           error_set(error, STATUS_FAILED,
                     "a movie needs ffmpeg, which is not on the PATH; install it (on Debian or Ubuntu: "
                     "sudo apt install ffmpeg), or write numbered frames with -o frame%%03d.png");
}

// A short stack is slowed down, so that it lasts long enough to follow.
static double frames_a_second(const Figure *figure) {
    double fps = figure->scene->view.fps;
    return fps > 0 ? fps : CLAMP(figure->frames / 4, 2, 25);
}

// No word comes from the user but numbers, so it is safe to split at spaces.
static char **encoder_arguments(const Figure *figure, const Container *container) {
    char rate[DECIMAL_SIZE];
    decimal_format(fmin(frames_a_second(figure), container->fastest), rate);
    g_autofree char *line = g_strdup_printf(
        "ffmpeg -nostdin -loglevel error -xerror -y -f rawvideo -pixel_format %s -video_size %dx%d "
        "-framerate %s -i pipe:0 "
        "%s file:/dev/fd/%d",
        G_BYTE_ORDER == G_LITTLE_ENDIAN ? "bgr0" : "0rgb", (int)figure->page.width, (int)figure->page.height,
        rate, container->options, MOVIE_DESCRIPTOR);
    return g_strsplit(line, " ", -1);
}

static bool encoder_start(Encoder *encoder, char **arguments, int movie, Error *error) {
    int ends[2];
    encoder->log = scratch_file_open();
    if (encoder->log < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return error_set(error, STATUS_FAILED, "cannot start ffmpeg: %s", g_strerror(errno));
    encoder->input = ends[0];
    g_autoptr(GError) cause = NULL;
    bool started = g_spawn_async_with_pipes_and_fds(
        NULL, (const char *const *)arguments, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL,
        NULL, ends[1], encoder->log, encoder->log, &movie, (int[]){MOVIE_DESCRIPTOR}, 1, &encoder->process,
        NULL, NULL, NULL, &cause);
    close(ends[1]);
    return started || error_set(error, STATUS_FAILED, "cannot start ffmpeg: %s", cause->message);
}

// False where ffmpeg has stopped listening.
static bool encoder_feed(const Encoder *encoder, cairo_surface_t *image) {
    const unsigned char *at = cairo_image_surface_get_data(image);
    size_t left =
        (size_t)cairo_image_surface_get_stride(image) * (size_t)cairo_image_surface_get_height(image);
    while (left > 0) {
        ssize_t sent = send(encoder->input, at, left, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        at += MAX(sent, 0);
        left -= (size_t)MAX(sent, 0);
    }
    return true;
}

// True if ffmpeg ended well; otherwise `log` says why not.
static bool encoder_wait(const Encoder *encoder, char *log, size_t size) {
    int status = -1;
    shutdown(encoder->input, SHUT_WR);
    while (waitpid(encoder->process, &status, 0) < 0 && errno == EINTR)
        continue;
    ssize_t length = pread(encoder->log, log, size - 1, 0);
    log[MAX(length, 0)] = 0;
    if (WIFSIGNALED(status))
        g_strlcpy(log, g_strsignal(WTERMSIG(status)), size);
    g_strdelimit(g_strstrip(log), "\n", ' ');
    return status == 0;
}

static bool encode_frames(const Figure *figure, const Encoder *encoder, const char *path, Error *error) {
    cairo_surface_t *image = figure_create_image(figure);
    bool painted = true, heard = true;
    for (uint32_t frame = 0; painted && heard && frame < figure->frames; frame++) {
        painted = figure_paint(figure, image, 1, frame, error);
        heard = painted && encoder_feed(encoder, image);
    }
    cairo_surface_destroy(image);
    if (!painted)
        kill(encoder->process, SIGKILL);
    char log[512];
    bool ended_well = encoder_wait(encoder, log, sizeof log);
    return painted && cancel_check(figure->cancel, error) &&
           ((ended_well && heard) || error_set(error, STATUS_FAILED, "cannot write %s: ffmpeg failed: %s",
                                               path, *log ? log : "it gave no reason"));
}

// In a box of free space, which players skip.
static void append_to_mp4(FILE *stream, const char *text) {
    uint32_t size = GUINT32_TO_BE(sizeof size + strlen("free") + strlen(text));
    fseeko(stream, 0, SEEK_END);
    fwrite(&size, sizeof size, 1, stream);
    fprintf(stream, "free%s", text);
}

// In an application block before the final semicolon. A viewer hops through such a block by length bytes. To
// stay in one piece, the text has none: wherever its own bytes lead, the countdown after it leads on to the
// block's end.
static void append_to_gif(FILE *stream, const char *text) {
    fseeko(stream, -1, SEEK_END);
    fprintf(stream, "!\xFF\x0Bqfringe 1.0%s\x01", text);
    for (int left = 255; left >= 0; left--)
        fputc(left, stream);
    fwrite("\0;", 1, 2, stream);
}

static bool write_movie(const Figure *figure, Container container, const char *path, Error *error) {
    Output *output = movie_check_ffmpeg(error) ? output_open(path, error) : NULL;
    if (!output)
        return false;
    g_auto(GStrv) arguments = encoder_arguments(figure, &container);
    Encoder encoder = {.input = NOT_OPEN, .log = NOT_OPEN};
    bool encoded = encoder_start(&encoder, arguments, fileno(output_stream(output)), error) &&
                   encode_frames(figure, &encoder, path, error);
    if (encoder.input >= 0)
        close(encoder.input);
    if (encoder.log >= 0)
        close(encoder.log);
    g_autofree char *stamp = result_file_scene_stamp(figure->scene);
    g_autofree char *text = g_strconcat("\nqfringe " QFRINGE_VERSION "\n", stamp, NULL);
    if (encoded)
        container.append_text(output_stream(output), text);
    return output_close(output, encoded, error);
}

bool figure_write_mp4(const Figure *figure, const char *path, Error *error) {
    return write_movie(figure, (Container){mp4_options, HUGE_VAL, append_to_mp4}, path, error);
}

bool figure_write_gif(const Figure *figure, const char *path, Error *error) {
    // A GIF counts hundredths of a second, and viewers slow down a frame that lasts only one.
    return write_movie(figure, (Container){gif_options, 50, append_to_gif}, path, error);
}
