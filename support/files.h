/* Files and directories. Nothing here allocates. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "support/error.h"

/* Formats a path, and refuses one that does not fit. */
int path_format(char path[PATH_MAX], struct error *error, const char *format, ...) PRINTF(3, 4);

/* Puts the working directory in front of a relative path. */
int path_absolute(char path[PATH_MAX], const char *given, struct error *error);

/* The path `relative` from the directory of `file`: how installed parts find each other. */
int path_beside(char path[PATH_MAX], const char *file, const char *relative, struct error *error);

/* The same from the shared library that the caller is part of. */
int path_beside_library(char path[PATH_MAX], const char *relative, struct error *error);

/* True if the two are spelt alike, or lead to the same file. */
bool path_is_same(const char *a, const char *b);

/* Like mkdir -p. New directories are for their owner alone. */
int make_directories(const char *path, struct error *error);

/* The size of a file that a user has named, before it is read. -1 unless it is a plain file of at
 * most `limit` bytes: opening a pipe would wait for ever. */
ssize_t plain_file_size(const char *path, size_t limit, struct error *error);

/* Reads up to size - 1 bytes and adds a NUL. Returns the length, or -1 with errno. */
ssize_t read_small_file(const char *path, char *buffer, size_t size);

/* Writes all of the bytes, or returns -1 with errno. */
int write_at(int fd, const void *bytes, size_t size, size_t offset);

/* Writes a copy for the owner alone, syncs it and renames it to `path`. Readers see the old file
 * or the new one, never a part, even if two processes write at once. Takes no lock. */
int replace_file(const char *path, const void *bytes, size_t size, struct error *error);
