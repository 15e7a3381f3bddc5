/* A file that gets its name only once it is complete. A pipe or a device is written as it is. */
#pragma once

#include <stdio.h>

#include "support/error.h"

struct whole_file {
    FILE *stream;
    const char *given;
    char *path, *draft; /* NULL for a pipe or a device */
};

int whole_file_open(struct whole_file *file, const char *path, struct error *error);

/* Fails if any write has. */
int whole_file_commit(struct whole_file *file, struct error *error);

/* Removes what was not committed. */
void whole_file_close(struct whole_file *file);
