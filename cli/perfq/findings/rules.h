/* The rules of findings, as their files state them. docs/findings.md describes the files. */
#pragma once

#include <jansson.h>

#include "support/alloc.h"
#include "support/error.h"
#include "support/texts.h"

#define AUTO_RULES CLEANUP(rules_clear)
#define RULE_TIME_LIMIT "most_query_s" /* a threshold that every rule has */

/* What a file may give several times. A later file's list takes the place of an earlier one's. */
enum rule_list {
    RULE_KIND,
    RULE_ORDER,
    RULE_ENABLED,
    RULE_QUERY,       /* a file's path */
    RULE_DETAIL,      /* files' paths */
    RULE_DETAIL_RANK, /* for each of those, the figure that names its rank */
    RULE_EFFECT_OF,
    RULE_TITLE,
    RULE_TEXT,
    RULE_EFFECT_TITLE,
    RULE_EFFECT_TEXT,
    RULE_SITE,
    RULE_COMMAND,
    RULE_LISTS
};

struct rule {
    char *name;
    char *path; /* of the last file that spoke of it */
    struct texts lists[RULE_LISTS];
    json_t *thresholds;
};

struct rules {
    ARRAY(struct rule) all; /* those that are enabled, in their order */
    struct texts kinds;     /* and names; of the others too */
};

/* perfd's own, then the site's and the user's. A faulty file is passed over, and named in `faults`.
 */
void rules_load(struct rules *rules, struct texts *faults);
void rules_clear(struct rules *rules);

/* Reads one file, which need not be a whole rule. Either way, the rule needs rule_clear. */
int rule_read(struct rule *rule, const char *path, struct error *error);
void rule_clear(struct rule *rule);

/* A query's file, without a byte-order mark. The caller frees it. NULL on failure. */
char *rule_read_sql(const char *path, struct error *error);

/* The value of a key that has one. */
static inline const char *rule_value(const struct rule *rule, enum rule_list key,
                                     const char *otherwise)
{
    return rule->lists[key].count > 0 ? rule->lists[key].items[0] : otherwise;
}

static inline const char *rule_kind(const struct rule *rule)
{
    return rule_value(rule, RULE_KIND, rule->name);
}
