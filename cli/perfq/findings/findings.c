#include "cli/perfq/findings/findings.h"

#include <math.h>
#include <string.h>

#include "cli/perfq/findings/judge.h"
#include "cli/perfq/findings/split.h"

#define MOST_GAPS_NAMED 3

static json_t *gaps_of(const struct request *request)
{
    AUTO_TEXTS struct texts gaps = {0};
    const char *estimates = request->status.estimates;
    for (size_t i = 0; i < request->warnings.count; i++) {
        if (!estimates || strcmp(request->warnings.items[i], estimates) != 0)
            texts_add_once(&gaps, request->warnings.items[i]);
    }
    AUTO_FREE char *text = texts_join(&gaps, "; ", MOST_GAPS_NAMED);
    return gaps.count > 0 ? json_string_nocheck(text) : json_null();
}

/* What every rule is given. */
static json_t *read_known(struct request *request)
{
    AUTO_STATEMENT sqlite3_stmt *run =
        split_prepare(request) < 0 ? NULL : request_row(request, "SELECT run_s FROM run_split");
    if (!run)
        return NULL;
    return json_pack("{s:f, s:i, s:i, s:o}", "run_s", sqlite3_column_double(run, 0), "has_mpi",
                     request->status.has_mpi, "has_estimates", request->status.estimates != NULL,
                     "gaps", gaps_of(request));
}

/* By these, a rule leaves out the time that earlier ones have put down to their cause. */
static void blame(json_t *known, const char *kind, double seconds)
{
    AUTO_FREE char *name = must_format("blamed_%s", kind);
    double before = json_number_value(json_object_get(known, name));
    json_object_set_new(known, name, json_real(before + (seconds > 0 ? seconds : 0)));
}

static void apply_rules(const struct rules *rules, json_t *known, struct request *request,
                        struct findings *findings, struct texts *faults)
{
    for (size_t i = 0; i < rules->kinds.count; i++)
        blame(known, rules->kinds.items[i], 0);
    for (size_t i = 0; i < rules->all.count; i++) {
        const struct rule *rule = &rules->all.items[i];
        size_t next = findings->all.count;
        struct error error;
        if (judge_rule(rule, known, request, findings, &error) < 0)
            texts_add(faults, "%s; going on without the rule %s", error.text, rule->name);
        if (findings->all.count == next)
            continue;
        blame(known, rule_kind(rule), findings->all.items[next].seconds);
        if (strcmp(rule->name, rule_kind(rule)) != 0)
            blame(known, rule->name, findings->all.items[next].seconds);
    }
}

/* By insertion, since equals must stay in the order of their rules. */
static void rank_by_seconds(struct findings *findings)
{
    struct finding *all = findings->all.items;
    for (size_t i = 1; i < findings->all.count; i++) {
        struct finding moved = all[i];
        size_t at = i;
        for (; at > 0 && moved.seconds > fmax(all[at - 1].seconds, 0); at--)
            all[at] = all[at - 1];
        all[at] = moved;
    }
}

int findings_collect(struct findings *findings, struct request *request)
{
    json_auto_t *known = read_known(request);
    if (!known)
        return -1;
    AUTO_TEXTS struct texts faults = {0};
    AUTO_RULES struct rules rules = {0};
    rules_load(&rules, &faults);
    apply_rules(&rules, known, request, findings, &faults);
    rank_by_seconds(findings);
    findings->is_partial = faults.count > 0;
    texts_merge(&request->notes, &faults);
    return 0;
}

void findings_clear(struct findings *findings)
{
    for (size_t i = 0; i < findings->all.count; i++) {
        struct finding *finding = &findings->all.items[i];
        free(finding->kind);
        free(finding->title);
        free(finding->detail);
        free(finding->text);
        free(finding->site);
        free(finding->command);
        free(finding->cause);
        json_decref(finding->evidence);
    }
    free(findings->all.items);
}
