/* What the summary has to point out about a run. The rules are data; docs/findings.md has them. */
#pragma once

#include "cli/perfq/findings/finding.h"
#include "cli/perfq/request.h"

#define AUTO_FINDINGS CLEANUP(findings_clear)

/* Call it after the report's other queries, which may add warnings. */
int findings_collect(struct findings *findings, struct request *request);

/* Prints them for people. */
void findings_print(const struct findings *findings);

/* An object with the member `findings`. */
json_t *findings_json(const struct findings *findings);

void findings_clear(struct findings *findings);
