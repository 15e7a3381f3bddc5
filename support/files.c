#include "support/files.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "support/cleanup.h"
#include "support/text.h"

int path_format(char path[PATH_MAX], struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, PATH_MAX, format, arguments);
    va_end(arguments);
    if (length >= PATH_MAX)
        return error_set(error, "the path %.60s... is longer than %d bytes", path, PATH_MAX - 1);
    return 0;
}

int path_absolute(char path[PATH_MAX], const char *given, struct error *error)
{
    char here[PATH_MAX];
    if (given[0] == '/')
        return path_format(path, error, "%s", given);
    if (!getcwd(here, sizeof here))
        return error_errno(error, "cannot tell where %s is", given);
    return path_format(path, error, "%s/%s", here, given);
}

int path_beside(char path[PATH_MAX], const char *file, const char *relative, struct error *error)
{
    char real[PATH_MAX];
    if (!realpath(file, real))
        return error_errno(error, "cannot find %s", file);
    *strrchr(real, '/') = '\0';
    for (char *slash; strncmp(relative, "../", 3) == 0 && (slash = strrchr(real, '/'));
         relative += 3)
        *slash = '\0';
    return path_format(path, error, "%s/%s", real, relative);
}

/* Each library has its own hidden copy of this function. */
int path_beside_library(char path[PATH_MAX], const char *relative, struct error *error)
{
    Dl_info self;
    if (!dladdr((void *)path_beside_library, &self))
        return error_set(error, "cannot tell where perfd is installed");
    return path_beside(path, self.dli_fname, relative, error);
}

bool path_is_same(const char *a, const char *b)
{
    struct stat first, second;
    return strcmp(a, b) == 0 || (stat(a, &first) == 0 && stat(b, &second) == 0 &&
                                 first.st_dev == second.st_dev && first.st_ino == second.st_ino);
}

int make_directories(const char *path, struct error *error)
{
    if (mkdir(path, 0700) == 0 || errno == EEXIST)
        return 0;
    char part[PATH_MAX];
    if (path_format(part, error, "%s/", path) < 0)
        return -1;
    for (char *slash = strchr(part + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(part, 0700) < 0 && errno != EEXIST)
            return error_errno(error, "cannot create %s", part);
        *slash = '/';
    }
    return 0;
}

ssize_t plain_file_size(const char *path, size_t limit, struct error *error)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return error_errno(error, "cannot read %s", path);
    if (!S_ISREG(status.st_mode))
        return error_set(error, "cannot read %s: it is not a plain file", path);
    if ((size_t)status.st_size > limit)
        return error_set(error, "%s is larger than %zu bytes", path, limit);
    return status.st_size;
}

ssize_t read_small_file(const char *path, char *buffer, size_t size)
{
    buffer[0] = '\0';
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -1;
    ssize_t length = TEMP_FAILURE_RETRY(read(fd, buffer, size - 1));
    if (length >= 0)
        buffer[length] = '\0';
    return length;
}

int write_at(int fd, const void *bytes, size_t size, size_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = TEMP_FAILURE_RETRY(
            pwrite(fd, (const char *)bytes + done, size - done, (off_t)(offset + done)));
        if (written < 0)
            return -1;
        done += (size_t)written;
    }
    return 0;
}

static int write_synced(const char *path, const void *bytes, size_t size)
{
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
    return fd < 0 || write_at(fd, bytes, size, 0) < 0 || fsync(fd) < 0 ? -1 : close(take_fd(&fd));
}

int replace_file(const char *path, const void *bytes, size_t size, struct error *error)
{
    const char *name = text_basename(path);
    char copy[PATH_MAX];
    if (path_format(copy, error, "%.*s.%s.%d.part", (int)(name - path), path, name, getpid()) < 0)
        return -1;
    if (write_synced(copy, bytes, size) == 0 && rename(copy, path) == 0)
        return 0;
    error_errno(error, "cannot write %s", path);
    unlink(copy);
    return -1;
}
