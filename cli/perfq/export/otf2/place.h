/* Where an archive goes. It is written in a directory of its own, and moved up when complete. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "support/error.h"

#define ARCHIVE_NAME "traces" /* as Score-P has it, and Scalasca expects it */
#define ARCHIVE_CREATOR "perfd"

struct place {
    const char *directory;
    bool is_new;
    char draft[PATH_MAX];
};

int place_check(const char *directory, struct error *error);
int place_open(struct place *place, const char *directory, struct error *error);
int place_commit(struct place *place, struct error *error);

/* Removes what was not committed. */
void place_close(struct place *place);
