/* Selection files, in TAU's syntax: which routines and loops are timed.
 * Running out of memory is an error like any other here, so the agent can use it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "support/error.h"
#include "support/select/signature.h"

#define SELECT_SIZE_LIMIT ((size_t)4 << 20)

enum rule_kind {
    RULE_INCLUDE,
    RULE_EXCLUDE,
    RULE_FILE_INCLUDE,
    RULE_FILE_EXCLUDE,
    RULE_LOOPS,
    RULE_UNSUPPORTED, /* one of TAU's other commands, which has no effect */
    RULE_KINDS
};

struct rule {
    enum rule_kind kind;
    int line;
    char *text;             /* as written, without a comment */
    char *routine, *file;   /* the patterns; NULL where the rule has none */
    struct signature parts; /* of `routine` */
    int levels;             /* of nested loops to time */
    bool matched;           /* set by select_match.h, from any thread */
};

/* All zeros is a selection without rules. */
struct selection {
    char *source; /* the file's whole text */
    struct rule *rules;
    size_t count, capacity;
    size_t count_of[RULE_KINDS];
};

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
