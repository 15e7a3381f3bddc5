#include "sql/marks.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/param.h>

#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/text.h"

#define DIRECTORY ".marks"
/* A link with the text "BEFORE AFTER JOB": when the store or the job's mark had last changed,
 * before and after the job was given a run. */
#define LAST DIRECTORY "/last"
#define NO_LINK (O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)

struct mark_name {
    char text[8];
};

static struct mark_name name_of(unsigned mark)
{
    struct mark_name name;
    snprintf(name.text, sizeof name.text, "%02x", mark % MARKS);
    return name;
}

unsigned mark_of(const char *job_name)
{
    return (unsigned)(hash_spread(hash_text(HASH_START, job_name)) >> 32) % MARKS;
}

static char *path_of(unsigned mark)
{
    return must_format(DIRECTORY "/%s", name_of(mark).text);
}

/* In nanoseconds, or -1. Opening a file makes NFS ask the server for its time. */
static long long change_of(int store, const char *path)
{
    struct stat status;
    AUTO_CLOSE int fd = openat(store, path, NO_LINK);
    if (fd < 0 || fstat(fd, &status) < 0)
        return -1;
    /* Where times are whole seconds, two changes too easily look like one. */
    return status.st_ctim.tv_nsec ? status.st_ctim.tv_sec * 1000000000LL + status.st_ctim.tv_nsec
                                  : -1;
}

/* Of the store's names, or of the job's mark. */
static long long last_change(int store, const char *job)
{
    AUTO_FREE char *path = path_of(mark_of(job));
    long long of_mark = change_of(store, path), of_store = change_of(store, ".");
    return of_mark < 0 || of_store < 0 ? -1 : MAX(of_mark, of_store);
}

/* The mark is set before, in case we are killed, and after, in case a reader has looked meanwhile.
 */
static int make_and_mark(int store, const char *job, const char *run_directory, struct error *error)
{
    AUTO_FREE char *path = path_of(mark_of(job));
    long long before = last_change(store, job);
    utimensat(store, path, NULL, AT_SYMLINK_NOFOLLOW);
    if (make_directories(run_directory, error) < 0)
        return -1;
    utimensat(store, path, NULL, AT_SYMLINK_NOFOLLOW);
    AUTO_FREE char *text = must_format("%lld %lld %s", before, last_change(store, job), job);
    unlinkat(store, LAST, 0);
    if (symlinkat(text, store, LAST) < 0) /* another has just made it, and knows nothing of us */
        unlinkat(store, LAST, 0);
    return 0;
}

int mark_new_run(const char *run_directory, struct error *error)
{
    int length = (int)(strrchr(run_directory, '/') - run_directory);
    AUTO_FREE char *job_directory = must_format("%.*s", length, run_directory);
    const char *job = text_basename(job_directory);
    AUTO_FREE char *marks =
        must_format("%.*s" DIRECTORY, (int)(job - job_directory), job_directory);
    AUTO_CLOSE int directory = open(marks, NO_LINK | O_DIRECTORY);
    AUTO_CLOSE int store = directory < 0 ? -1 : openat(directory, "..", NO_LINK);
    return store < 0 ? make_directories(run_directory, error)
                     : make_and_mark(store, job, run_directory, error);
}

char *marks_last_job(int store, double *quiet)
{
    char text[NAME_MAX + 64] = "", *job;
    if (readlinkat(store, LAST, text, sizeof text - 1) < 0)
        return NULL;
    long long before = strtoll(text, &job, 10), after = strtoll(job, &job, 10);
    if (before <= 0 || after <= 0 || *job++ != ' ' || strchr("./", *job) || strchr(job, '/') ||
        after != last_change(store, job))
        return NULL;
    for (unsigned mark = 0; mark < MARKS; mark++) {
        AUTO_FREE char *path = path_of(mark);
        long long change = mark == mark_of(job) ? before : change_of(store, path);
        if (change < 0)
            return NULL;
        before = MAX(before, change);
    }
    *quiet = (double)before / 1e9;
    return must_strdup(job);
}

/* Whoever can add a job to the store must be able to set its mark. */
static int open_or_make(int store, unsigned mark)
{
    struct stat owner;
    AUTO_FREE char *path = path_of(mark);
    int fd = openat(store, path, NO_LINK);
    if (fd >= 0 || errno != ENOENT || fstat(store, &owner) < 0 || owner.st_uid != geteuid())
        return fd;
    mode_t mask = umask(0);
    mkdirat(store, DIRECTORY, owner.st_mode & 0755);
    AUTO_CLOSE int directory = openat(store, DIRECTORY, NO_LINK | O_DIRECTORY);
    if (directory >= 0)
        fd = openat(directory, name_of(mark).text, NO_LINK | O_CREAT, owner.st_mode & 0666);
    umask(mask);
    return fd;
}

bool marks_exist(int store)
{
    return faccessat(store, DIRECTORY, F_OK, 0) == 0;
}

bool mark_read(int store, unsigned mark, struct stat *status)
{
    AUTO_CLOSE int fd = open_or_make(store, mark);
    return fd >= 0 && fstat(fd, status) == 0;
}

void marks_drop_unused(int store)
{
    AUTO_CLOSE int directory = openat(store, DIRECTORY, NO_LINK | O_DIRECTORY);
    int fd = directory < 0 ? -1 : openat(store, ".", O_RDONLY | O_CLOEXEC);
    AUTO_CLOSEDIR DIR *entries = fd < 0 ? NULL : fdopendir(fd);
    if (!entries)
        return;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        if (entry->d_name[0] != '.')
            return;
    }
    for (unsigned mark = 0; mark < MARKS; mark++)
        unlinkat(directory, name_of(mark).text, 0);
    unlinkat(store, LAST, 0);
    unlinkat(store, DIRECTORY, AT_REMOVEDIR);
}
