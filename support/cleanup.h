/* Variables that release what they hold when they go out of scope. All of them keep errno. */
#pragma once

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define CLEANUP(function) __attribute__((cleanup(function)))
#define AUTO_FREE CLEANUP(cleanup_free)
#define AUTO_CLOSE CLEANUP(cleanup_close)
#define AUTO_CLOSEDIR CLEANUP(cleanup_closedir)

/* Restores errno at the end of the enclosing block. */
#define KEEP_ERRNO CLEANUP(cleanup_errno) __attribute__((unused)) const int kept_errno = errno

/* Moves a pointer out of an AUTO_ variable. */
#define TAKE(variable)                           \
    ({                                           \
        __typeof__(variable) taken = (variable); \
        (variable) = NULL;                       \
        taken;                                   \
    })

static inline int take_fd(int *fd)
{
    int taken = *fd;
    *fd = -1;
    return taken;
}

static inline void cleanup_errno(const int *kept)
{
    errno = *kept;
}

static inline void cleanup_free(void *variable)
{
    KEEP_ERRNO;
    free(*(void **)variable);
}

static inline void cleanup_close(int *fd)
{
    KEEP_ERRNO;
    if (*fd >= 0)
        close(take_fd(fd));
}

static inline void cleanup_closedir(DIR **directory)
{
    KEEP_ERRNO;
    if (*directory)
        closedir(*directory);
}
