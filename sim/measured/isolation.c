#include "sim/measured/isolation.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_PROCESSOR_SECONDS = 20, MOST_SECONDS = 300, LONGEST_TEXT = 16 << 20 };

// Its pointers say only which arrays follow.
typedef struct {
    bool read;
    Error error;
    DataReading reading;
} Report;

// One function for both ends of the pipe, so that they agree.
static bool pass_bytes(FILE *pipe, bool sending, void *bytes, size_t size) {
    return !bytes || (sending ? fwrite(bytes, 1, size, pipe) : fread(bytes, 1, size, pipe)) == size;
}

static bool pass_numbers(FILE *pipe, bool sending, Measured *map) {
    bool passed = true;
    for (int a = AXIS_X; a <= AXIS_Y; a++)
        passed = passed &&
                 pass_bytes(pipe, sending, map->grid.axis[a].at, map->grid.axis[a].points * sizeof(double));
    return passed && pass_bytes(pipe, sending, map->real, measured_points(map) * sizeof(double)) &&
           pass_bytes(pipe, sending, map->imaginary, measured_points(map) * sizeof(double));
}

static void send_text(FILE *pipe, const char *text) {
    size_t length = strlen(text);
    fwrite(&length, sizeof length, 1, pipe);
    fwrite(text, 1, length, pipe);
}

static char *receive_text(FILE *pipe) {
    size_t length;
    if (fread(&length, sizeof length, 1, pipe) != 1 || length > LONGEST_TEXT)
        return NULL;
    g_autofree char *text = g_malloc0(length + 1);
    return fread(text, 1, length, pipe) == length ? g_steal_pointer(&text) : NULL;
}

static _Noreturn void run_child(ReadingTask task, const void *context, int pipe_end) {
    static const int signals[] = {SIGINT, SIGTERM, SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGALRM};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        signal(signals[i], SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_CPU, &(struct rlimit){MOST_PROCESSOR_SECONDS, MOST_PROCESSOR_SECONDS});
    alarm(MOST_SECONDS);
    int silence = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(silence, STDOUT_FILENO);
    dup2(silence, STDERR_FILENO);

    Report report = {0};
    report.read = task(context, &report.reading, &report.error);
    FILE *pipe = fdopen(pipe_end, "wb");
    if (!pipe)
        _exit(1);
    fwrite(&report, sizeof report, 1, pipe);
    for (int i = 0; i < report.reading.notices.count; i++)
        send_text(pipe, report.reading.notices.text[i]);
    if (report.reading.listing) {
        send_text(pipe, report.reading.listing->str);
        send_text(pipe, g_strjoinv("\n", report.reading.choices));
    }
    pass_numbers(pipe, true, &report.reading.map);
    _exit(fclose(pipe) != 0);
}

static bool receive_map(FILE *pipe, const Measured *sent, Measured *map) {
    const GridAxis *axis = sent->grid.axis;
    Error ignored;
    if (!measured_create(map, axis[AXIS_X].points, axis[AXIS_Y].at ? axis[AXIS_Y].points : 0, sent->imaginary,
                         &ignored))
        return false;
    for (int a = AXIS_X; a <= AXIS_Y; a++) {
        double *at = map->grid.axis[a].at;
        map->grid.axis[a] = axis[a];
        map->grid.axis[a].at = at;
    }
    memcpy(map->name, sent->name, sizeof map->name);
    memcpy(map->unit, sent->unit, sizeof map->unit);
    return pass_numbers(pipe, false, map);
}

static bool receive(FILE *pipe, Report *report, DataReading *reading) {
    if (fread(report, sizeof *report, 1, pipe) != 1)
        return false;
    const DataReading *sent = &report->reading;
    for (int i = 0; i < sent->notices.count + (sent->listing ? 2 : 0); i++) {
        g_autofree char *text = receive_text(pipe);
        if (!text)
            return false;
        if (i < sent->notices.count)
            warnings_add(&reading->notices, text);
        else if (!reading->listing)
            reading->listing = g_string_new(text);
        else
            reading->choices = g_strsplit(text, "\n", -1);
    }
    memcpy(reading->label, sent->label, sizeof reading->label);
    return !report->read || receive_map(pipe, &sent->map, &reading->map);
}

bool read_in_isolation(ReadingTask task, const void *context, DataReading *reading, Error *error) {
    int ends[2], status = 0;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_set(error, STATUS_FAILED, "cannot start its reader: %s", g_strerror(errno));
    pid_t child = fork();
    int cause = errno;
    close(ends[child == 0 ? 0 : 1]);
    if (child == 0)
        run_child(task, context, ends[1]);
    FILE *pipe = fdopen(ends[0], "rb");
    Report report;
    bool received = pipe && receive(pipe, &report, reading);
    if (pipe)
        fclose(pipe);
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        ;
    if (child < 0)
        return error_set(error, STATUS_FAILED, "cannot start its reader: %s", g_strerror(cause));
    if (!received && WIFSIGNALED(status) && WTERMSIG(status) == SIGINT)
        return error_set(error, STATUS_INTERRUPTED, "interrupted");
    if (!received)
        return error_set(error, STATUS_BAD_INPUT,
                         "it is damaged: the library that reads it failed or did not finish");
    if (!report.read)
        *error = report.error;
    return report.read;
}
