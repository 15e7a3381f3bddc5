/* A file of results: timing.N or timing.summary. */
#pragma once

#include <stdio.h>

/* Opens the file, and writes its first lines. If that cannot be done, or `path` is "stderr", the
 * results go to standard error, so that they are not lost. */
FILE *sheet_open(const char *path, const char *function);

/* Fails if any of it could not be written. */
int sheet_close(FILE *sheet, const char *path, const char *function);

/* Writes a timer's name with its control characters replaced, padded to `width`. */
void sheet_put_name(FILE *sheet, const char *name, size_t width);
