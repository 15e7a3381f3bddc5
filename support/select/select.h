/* Selection files, in TAU's syntax: which routines and loops are timed.
 * Running out of memory is an error like any other here, so the agent can use it. */
#pragma once

#include <stdint.h>

#include "support/error.h"
#include "support/select/rule.h"

#define SELECT_SIZE_LIMIT ((size_t)4 << 20)

/* The file must be a regular one, since each compiler and each rank reads it anew. A fault is named
 * with its file and line, and leaves the selection empty. */
int selection_load(struct selection *selection, const char *path, struct error *error);

/* As selection_load, for the rest of an open file, which messages call `name`. */
int selection_read(struct selection *selection, int fd, const char *name, struct error *error);

void selection_clear(struct selection *selection);

/* True if it has a list of routines or files, and not just loops. */
bool selection_has_lists(const struct selection *selection);

bool rule_is_of_list(const struct rule *rule);

/* Stays the same when the rule moves to another line. */
uint64_t rule_identity(const struct rule *rule);
