/* Where an archive goes. It is written in a directory of its own, and moved up when complete. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "support/error.h"

#define ARCHIVE_CREATOR "perfd"

/* The anchor is last: while it is missing, no reader takes the rest for an archive. */
enum part {
    PART_LOCATIONS, /* a directory with the archive's own name */
    PART_DEFINITIONS,
    PART_ANCHOR,
    PARTS
};

struct place {
    char directory[PATH_MAX], parts[PARTS][PATH_MAX], draft[PATH_MAX];
    bool is_new;
};

/* `path` is a directory, or an anchor file that ends in ".otf2". Refuses a place where something
 * other than an earlier export would be replaced, and changes nothing. */
int place_choose(struct place *place, const char *path, struct error *error);
int place_open(struct place *place, struct error *error);
int place_commit(struct place *place, struct error *error);

/* Removes what was not committed. */
void place_close(struct place *place);
