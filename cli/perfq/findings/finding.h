/* What a rule has found. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "support/alloc.h"

/* Its texts are the user's own bytes, and need escaping. */
struct finding {
    char *kind;       /* a fixed word, for scripts */
    char *title;      /* one line, without a full stop */
    char *detail;     /* the evidence and the advice, in sentences; may be empty */
    char *text;       /* the two together */
    char *site;       /* its place in the code, or NULL */
    char *command;    /* shows more, and is ready for a shell; or NULL */
    char *cause;      /* NULL, or the kind of the finding of which it is only an effect */
    double seconds;   /* at stake; NAN for no time of its own */
    double share;     /* that, as a share of the run */
    json_t *evidence; /* the figures, by name */
};

struct findings {
    ARRAY(struct finding) all; /* by their seconds, and then those without */
    bool is_partial;           /* a rule could not be applied, and a note says why */
};
