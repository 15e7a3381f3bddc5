/* What the summary has to point out about a run. */
#pragma once

#include "cli/perfq/request.h"

#define AUTO_FINDINGS CLEANUP(findings_clear)

struct finding {
    const char *kind; /* a fixed word, for scripts */
    char *text;
};

struct findings {
    ARRAY(struct finding) all;
};

/* Call it after the report's other queries, which may add warnings. */
void findings_collect(struct findings *findings, const struct request *request);

/* Prints them for people, if there are any. */
void findings_print(const struct findings *findings);

/* An object with the member `findings`. */
json_t *findings_json(const struct findings *findings);

void findings_clear(struct findings *findings);
