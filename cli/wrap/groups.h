/* The trace groups that -g and PERFD_GROUPS name. */
#pragma once

#include <stdint.h>

#include "support/error.h"

/* A bit for each of the groups' libraries. */
typedef uint32_t group_set;

/* Adds those of a list, in which commas or blanks part the names. `source` is for messages. */
int groups_parse(group_set *set, const char *list, const char *source, struct error *error);

/* The set as a list; "mpi" if it is empty. The caller frees it. */
char *groups_list(group_set set);

/* The file names of the set's libraries, in the order in which they are to see a call. The list
 * ends with NULL; the caller frees it with words_free. */
char **groups_libraries(group_set set);
