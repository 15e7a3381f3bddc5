#include "sql/marks.h"

#include <fcntl.h>
#include <stdio.h>

#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/text.h"

#define DIRECTORY ".marks"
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

/* It is set before, in case we are killed, and after, in case a reader has looked in between. */
int mark_new_run(const char *run_directory, struct error *error)
{
    int length = (int)(strrchr(run_directory, '/') - run_directory);
    AUTO_FREE char *job_directory = must_format("%.*s", length, run_directory);
    const char *job = text_basename(job_directory);
    AUTO_FREE char *path = must_format("%.*s" DIRECTORY "/%s", (int)(job - job_directory),
                                       job_directory, name_of(mark_of(job)).text);
    bool has_marks = utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW) == 0;
    if (make_directories(run_directory, error) < 0)
        return -1;
    if (has_marks)
        utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW);
    return 0;
}

/* Whoever can add a job to the store must be able to set its mark. */
static int open_or_make(int store, unsigned mark)
{
    struct stat owner;
    AUTO_FREE char *path = must_format(DIRECTORY "/%s", name_of(mark).text);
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

/* Opening a file makes NFS ask the server for its time. */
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
    unlinkat(store, DIRECTORY, AT_REMOVEDIR);
}
