#include "sim/result/output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/result/memory.h"

enum { MAX_LINKS = 40, NOT_OPEN = -1 };

// Where a path leads.
typedef struct {
    char *path;     // with its links followed
    char *folder;   // that holds it
    int descriptor; // for such as /dev/stdout, which must be written where it stands; else NOT_OPEN
    bool exists;
    struct stat status;
} Target;

struct Output {
    char *name; // as the user gave it
    Target target;
    char *temporary; // NULL while the file has no name
    FILE *stream;
};

static bool refuse(Error *error, Status status, const char *name, int cause) {
    return error_set(error, status, "cannot write %s: %s", name, g_strerror(cause));
}

bool output_is_standard(const char *path) {
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

static int descriptor_named(const char *path) {
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    gint64 number;
    if (output_is_standard(path))
        return STDOUT_FILENO;
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (g_str_has_prefix(path, folders[i]) &&
            g_ascii_string_to_signed(path + strlen(folders[i]), 10, 0, INT_MAX, &number, NULL))
            return (int)number;
    return NOT_OPEN;
}

const char *output_ending(const char *path) {
    if (descriptor_named(path) != NOT_OPEN || strcmp(path, "/dev/null") == 0)
        return ".csv";
    const char *dot = strrchr(path, '.');
    return dot ? dot : "";
}

// Follows links by hand, because the last one may name a file that is still to be made.
static Target target_find(const char *path) {
    Target target = {.path = g_strdup(path)};
    for (int hops = 0;; hops++) {
        target.folder = g_path_get_dirname(target.path);
        target.descriptor = descriptor_named(target.path);
        bool follow = target.descriptor == NOT_OPEN && hops < MAX_LINKS;
        char *link = follow ? g_file_read_link(target.path, NULL) : NULL;
        if (!link)
            return target;
        g_free(target.path);
        target.path = g_build_filename(g_path_is_absolute(link) ? "/" : target.folder, link, NULL);
        g_free(target.folder);
        g_free(link);
    }
}

static void target_free(Target *target) {
    g_free(target->path);
    g_free(target->folder);
}

// One spelling for each place, for g_free.
static char *place_of(const char *path) {
    Target target = target_find(path);
    g_autofree char *folder = realpath(target.folder, NULL), *name = g_path_get_basename(target.path);
    char *place = target.descriptor != NOT_OPEN
                      ? g_strdup_printf("/dev/fd/%d", target.descriptor)
                      : g_build_filename(folder ? folder : target.folder, name, NULL);
    target_free(&target);
    return place;
}

bool output_same_place(const char *a, const char *b) {
    g_autofree char *first = place_of(a), *second = place_of(b);
    return g_str_equal(first, second);
}

static bool target_is_file(const Target *target) {
    return target->descriptor == NOT_OPEN && (!target->exists || S_ISREG(target->status.st_mode));
}

static bool target_inspect(Target *target, const char *name, Status status, Error *error) {
    if (!*name)
        return error_set(error, status, "the name of the file to write is empty");
    if (target->descriptor != NOT_OPEN)
        return fcntl(target->descriptor, F_GETFL) >= 0 || refuse(error, status, name, errno);
    target->exists = stat(target->path, &target->status) == 0;
    if (!target->exists && errno != ENOENT)
        return refuse(error, status, name, errno);
    if (target->exists && S_ISDIR(target->status.st_mode))
        return error_set(error, status, "cannot write %s: it is a folder", name);
    if (target->exists && access(target->path, W_OK) != 0)
        return refuse(error, status, name, errno);
    if (!target_is_file(target) || access(target->folder, W_OK | X_OK) == 0)
        return true;
    if (errno == ENOENT)
        return error_set(error, status, "cannot write %s: there is no folder %s", name, target->folder);
    return error_set(error, status, "cannot write %s in the folder %s: %s", name, target->folder,
                     g_strerror(errno));
}

static char *temporary_name(const Target *target) {
    g_autofree char *unique = g_uuid_string_random();
    return g_strdup_printf("%s/.qfringe-%s", target->folder, unique);
}

// A file with no name leaves nothing behind if the program is killed, but not every file system has them.
static int open_temporary(Output *output) {
    if (!target_is_file(&output->target))
        return scratch_file_open();
    int file = access("/proc/self/fd", X_OK) == 0
                   ? open(output->target.folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666)
                   : NOT_OPEN;
    if (file < 0) {
        output->temporary = temporary_name(&output->target);
        file = open(output->temporary, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
    }
    if (file >= 0 && output->target.exists)
        fchmod(file, output->target.status.st_mode & ACCESSPERMS); // some file systems have no permissions
    return file;
}

// Permissions do not tell of a quota that is used up, or of a file system that takes no new files.
static bool can_create(const Target *target, const char *name, Error *error) {
    g_autofree char *trial = temporary_name(target);
    int file = open(trial, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
    if (file < 0)
        return refuse(error, STATUS_BAD_INPUT, name, errno);
    close(file);
    unlink(trial);
    return true;
}

bool output_check(const char *path, Error *error) {
    Target target = target_find(path);
    bool writable = target_inspect(&target, path, STATUS_BAD_INPUT, error) &&
                    (!target_is_file(&target) || can_create(&target, path, error));
    target_free(&target);
    return writable;
}

Output *output_open(const char *path, Error *error) {
    Output *output = g_new(Output, 1);
    *output = (Output){.name = g_strdup(path), .target = target_find(path)};
    if (target_inspect(&output->target, path, STATUS_FAILED, error)) {
        int file = open_temporary(output);
        output->stream = file >= 0 ? fdopen(file, "w+b") : NULL;
        if (output->stream)
            return output;
        refuse(error, STATUS_FAILED, path, errno);
        if (file >= 0)
            close(file);
    }
    output_close(output, false, error);
    return NULL;
}

FILE *output_stream(const Output *output) {
    return output->stream;
}

bool stream_check(FILE *stream, const char *name, Error *error) {
    return !ferror(stream) || refuse(error, STATUS_FAILED, name, errno ? errno : EIO);
}

static bool copy_out(FILE *from, int to) {
    char block[1 << 16];
    rewind(from);
    for (size_t size; (size = fread(block, 1, sizeof block, from)) > 0;) {
        for (size_t done = 0; done < size;) {
            ssize_t written = write(to, block + done, size - done);
            if (written < 0 && errno != EINTR)
                return false;
            done += written > 0 ? (size_t)written : 0;
        }
    }
    return !ferror(from);
}

static bool deliver(const Output *output) {
    if (output->target.descriptor != NOT_OPEN)
        return fflush(stdout) == 0 && copy_out(output->stream, output->target.descriptor);
    int file = open(output->target.path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool copied = copy_out(output->stream, file);
    return close(file) == 0 && copied;
}

static bool put_in_place(Output *output) {
    int file = fileno(output->stream);
    if (fsync(file) != 0 && errno != EINVAL)
        return false;
    if (!output->temporary) {
        g_autofree char *unnamed = g_strdup_printf("/proc/self/fd/%d", file);
        output->temporary = temporary_name(&output->target);
        if (linkat(AT_FDCWD, unnamed, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW) != 0)
            return false;
    }
    return rename(output->temporary, output->target.path) == 0;
}

static bool commit(Output *output, Error *error) {
    fflush(output->stream);
    if (!stream_check(output->stream, output->name, error))
        return false;
    bool done = target_is_file(&output->target) ? put_in_place(output) : deliver(output);
    return done || refuse(error, STATUS_FAILED, output->name, errno);
}

bool output_close(Output *output, bool complete, Error *error) {
    bool done = complete && commit(output, error);
    if (output->stream)
        fclose(output->stream);
    if (!done && output->temporary)
        unlink(output->temporary);
    target_free(&output->target);
    g_free(output->temporary);
    g_free(output->name);
    g_free(output);
    return done;
}

bool output_write_file(const char *path, const void *bytes, size_t size, Error *error) {
    Output *output = output_open(path, error);
    if (!output)
        return false;
    if (size)
        fwrite(bytes, 1, size, output->stream);
    return output_close(output, true, error);
}
