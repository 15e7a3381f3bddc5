/* What the summary has to point out about a run. The rules are data; docs/findings.md has them. */
#pragma once

#include "cli/perfq/request.h"

#define AUTO_FINDINGS CLEANUP(findings_clear)

/* Its texts are the user's own bytes, and need escaping. */
struct finding {
    char *kind;    /* a fixed word, for scripts */
    char *title;   /* one line, without a full stop */
    char *detail;  /* the evidence and the advice, in sentences; may be empty */
    char *text;    /* the two together */
    char *site;    /* its place in the code, or NULL */
    char *command; /* shows more, and is ready for a shell; or NULL */
    char *cause;   /* NULL, or the kind of the finding of which it is only an effect */
    double seconds,
        share;        /* at stake, and that as a share of the run; NAN for no time of its own */
    json_t *evidence; /* the figures, by name */
};

struct findings {
    ARRAY(struct finding) all; /* by their seconds, and then those without */
    bool is_partial;           /* a rule could not be applied, and a note says why */
};

/* Call it after the report's other queries, which may add warnings. */
int findings_collect(struct findings *findings, struct request *request);

/* Prints them for people. */
void findings_print(const struct findings *findings);

/* An object with the member `findings`. */
json_t *findings_json(const struct findings *findings);

void findings_clear(struct findings *findings);
