/* An INI file's settings, one by one, with their line numbers. */
#pragma once

#include "support/error.h"

/* The value has neither its comment nor quotes that enclose all of it. */
struct ini_entry {
    const char *section, *key, *value;
    int line, section_line;
};

/* Returns -1 with the fault, which is then put down to the entry's `line`. */
typedef int ini_taker(void *owner, struct ini_entry *entry, struct error *error);

/* Goes on past a faulty line, and reports the first as "PATH:LINE: ...". If the file cannot be
 * opened errno says why, and otherwise it is 0. */
int ini_file_read(const char *path, ini_taker *take, void *owner, struct error *error);
