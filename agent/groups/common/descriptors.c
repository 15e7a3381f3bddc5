/* Forgets where a descriptor led when it is closed, whoever closes it and whichever group of I/O is
 * on. That happens before the call, since another thread may get the number at once, and again
 * after it, since another may have used the old file meanwhile. Forgetting too much does no harm.
 */
#include <dirent.h>
#include <sys/param.h>

#include "agent/groups/io/count.h"

static void forget(unsigned first, unsigned last)
{
    for (unsigned fd = first; perfd_files_wanted && fd <= MIN(last, FILES_DESCRIPTORS - 1); fd++) {
        if (files_known((int)fd))
            files_set((int)fd, 0);
    }
}

#define CLOSER(type, name, parameters, arguments, first, last)                         \
    NEXT_DEFINE(next_##name, #name, NULL);                                             \
    EXPORT type wrap_##name parameters __asm__(#name);                                 \
    EXPORT type wrap_##name parameters                                                 \
    {                                                                                  \
        unsigned from = (unsigned)(first), to = (unsigned)(last);                      \
        forget(from, to);                                                              \
        type result = ((__typeof__(&wrap_##name))next_address(&next_##name))arguments; \
        forget(from, to);                                                              \
        return result;                                                                 \
    }

CLOSER(int, close, (int fd), (fd), fd, from)
CLOSER(int, dup2, (int fd, int copy), (fd, copy), copy, from)
CLOSER(int, dup3, (int fd, int copy, int flags), (fd, copy, flags), copy, from)
CLOSER(int, close_range, (unsigned low, unsigned high, int flags), (low, high, flags), low, high)
CLOSER(int, closefrom, (int low), (low), MAX(low, 0), FILES_DESCRIPTORS)
CLOSER(int, closedir, (DIR * stream), (stream), stream ? dirfd(stream) : -1, from)
CLOSER(int, fclose, (FILE * stream), (stream), io_descriptor(stream), from)
CLOSER(int, pclose, (FILE * stream), (stream), io_descriptor(stream), from)
CLOSER(FILE *, freopen, (const char *path, const char *mode, FILE *stream), (path, mode, stream),
       io_descriptor(stream), from)
CLOSER(FILE *, freopen64, (const char *path, const char *mode, FILE *stream), (path, mode, stream),
       io_descriptor(stream), from)
