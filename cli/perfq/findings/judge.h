/* Applies one rule to a run. */
#pragma once

#include "cli/perfq/findings/finding.h"
#include "cli/perfq/findings/rules.h"
#include "cli/perfq/request.h"

/* Adds the rule's finding, if it has one, to those of earlier rules. `known` has the figures that
 * every rule is given, and `run_s` among them. */
int judge_rule(const struct rule *rule, json_t *known, struct request *request,
               struct findings *findings, struct error *error);
