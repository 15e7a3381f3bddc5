/* The files that the process uses, by small numbers, and which of them each descriptor leads to.
 * It is part of the agent, because both groups of I/O and MPI's wrappers share it. All of it keeps
 * errno, and is safe in a signal handler. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "support/macros.h"

#define FILES_LIMIT 10000
#define FILES_IDS (FILES_LIMIT + 32UL) /* with the rows that are no one file */
#define FILES_DESCRIPTORS 65536        /* a higher one is looked up on each call */

/* 0 is no file. */
typedef uint16_t file_id;

/* 0 until a descriptor is used, and again when it is closed. So none has to be seen being made. */
extern EXPORT file_id perfd_files_by_descriptor[FILES_DESCRIPTORS];

/* Set by the library of either group. */
extern EXPORT bool perfd_files_wanted;

/* The rest is for a thread that records. */

/* Asks the kernel where the descriptor leads, and remembers that. 0 if it is not open. */
EXPORT file_id perfd_files_look_up(int fd);

/* The row that stands for all the files that could not be opened. */
EXPORT file_id perfd_files_failed(void);

/* By its full path. */
file_id files_named(const char *path);

/* The file's name and kind. */
struct region *files_region(file_id file);

ALWAYS_INLINE void files_set(int fd, file_id file)
{
    if (likely((unsigned)fd < FILES_DESCRIPTORS))
        store_relaxed(&perfd_files_by_descriptor[fd], file);
}

ALWAYS_INLINE file_id files_known(int fd)
{
    return likely((unsigned)fd < FILES_DESCRIPTORS) ? load_relaxed(&perfd_files_by_descriptor[fd])
                                                    : 0;
}

ALWAYS_INLINE file_id files_of(int fd)
{
    file_id file = files_known(fd);
    return likely(file) || fd < 0 ? file : perfd_files_look_up(fd);
}
