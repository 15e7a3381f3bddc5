/* What a selection file says, once it is read. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "support/select/signature.h"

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
    bool matched;           /* set by match.h, from any thread */
};

/* All zeros is a selection without rules. */
struct selection {
    char *source; /* the file's whole text */
    struct rule *rules;
    size_t count, capacity;
    size_t count_of[RULE_KINDS];
};
