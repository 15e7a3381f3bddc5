#include "tests/fuzz/fuzz.h"

#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>

#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/text.h"

static char *directory;

void fuzz_fail(const char *promise, const char *file, int line)
{
    fprintf(stderr, "%s:%d: it is not so that %s\n", file, line, promise);
    abort();
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind;
    return place->level > 0 ? remove(path) : 0;
}

void fuzz_empty_directory(void)
{
    nftw(fuzz_directory(), remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void remove_directory(void)
{
    fuzz_empty_directory();
    rmdir(directory);
}

const char *fuzz_directory(void)
{
    if (!directory) {
        const char *base = text_from_environment("TMPDIR");
        directory = must_format("%s/perfd-fuzz-XXXXXX", base ? base : "/dev/shm");
        REQUIRE(mkdtemp(directory) && atexit(remove_directory) == 0);
    }
    return directory;
}

const char *fuzz_file(const void *bytes, size_t size)
{
    static char path[32];
    static int fd;
    if (!path[0])
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd = memfd_create("input", MFD_CLOEXEC));
    REQUIRE(ftruncate(fd, (off_t)size) == 0 && pwrite(fd, bytes, size, 0) == (ssize_t)size);
    return path;
}

void fuzz_repeat(struct bytes *input, unsigned times, const char *text)
{
    while (times-- > 0)
        bytes_add(input, text, strlen(text));
}

void fuzz_print(struct bytes *input, const char *format, ...)
{
    AUTO_FREE char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    REQUIRE(vasprintf(&text, format, arguments) >= 0);
    va_end(arguments);
    fuzz_repeat(input, 1, text);
}
