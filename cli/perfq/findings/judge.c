#include "cli/perfq/findings/judge.h"

#include <math.h>
#include <string.h>

#include "cli/perfq/findings/command.h"
#include "cli/perfq/findings/figures.h"
#include "cli/perfq/findings/wording.h"

struct trial {
    const struct rule *rule;
    struct request *request;
    struct figures figures;
    const char *cause; /* the largest finding that this one could be an effect of */
    bool lacks_detail;
    struct error *error;
};

enum verdict {
    NOTHING,
    FINDING,
    EFFECT
};

static const char *largest_cause(const struct rule *rule, const struct findings *findings)
{
    const struct finding *largest = NULL;
    for (size_t i = 0; i < findings->all.count; i++) {
        const struct finding *finding = &findings->all.items[i];
        if (texts_contain(&rule->lists[RULE_EFFECT_OF], finding->kind) &&
            finding->seconds > (largest ? largest->seconds : 0))
            largest = finding;
    }
    return largest ? largest->kind : NULL;
}

static bool is_enough(const struct figures *figures, const char *name)
{
    const char *whole = json_object_get(figures->found, "whole_s") ? "whole_s" : "run_s";
    double least_s = fmax(figures_number(figures, "least_s"),
                          figures_number(figures, "least_share") * figures_number(figures, whole));
    return figures_number(figures, name) > 0 && !(figures_number(figures, name) < least_s);
}

static enum verdict verdict_of(const struct trial *trial)
{
    if (!json_object_get(trial->figures.found, "seconds") || is_enough(&trial->figures, "seconds"))
        return FINDING;
    return trial->cause && is_enough(&trial->figures, "effect_s") ? EFFECT : NOTHING;
}

static int add_details(struct trial *trial)
{
    const struct texts *lists = trial->rule->lists;
    for (size_t i = 0; i < lists[RULE_DETAIL].count; i++) {
        const char *name = lists[RULE_DETAIL_RANK].items[i];
        json_t *rank = json_object_get(trial->figures.found, name);
        if (!rank)
            return error_set(trial->error, "%s: a detail needs the column %s", trial->rule->path,
                             name);
        int read = json_is_integer(rank) ? figures_from_rank(&trial->figures, trial->request,
                                                             lists[RULE_DETAIL].items[i],
                                                             json_integer_value(rank), trial->error)
                                         : 0;
        if (read < 0)
            return -1;
        trial->lacks_detail |= read == 0;
    }
    return 0;
}

static json_t *evidence_of(json_t *found)
{
    json_t *evidence = json_object(), *figure;
    const char *name;
    json_object_foreach (found, name, figure) {
        if (strcmp(name, "seconds") != 0)
            json_object_set_new(evidence, name,
                                json_is_string(figure) ? json_from_text(json_string_value(figure))
                                                       : json_incref(figure));
    }
    return evidence;
}

static struct finding describe(const struct trial *trial, json_t *all, bool is_effect, char *title)
{
    const struct texts *lists = trial->rule->lists;
    char *detail = wording_fill(&lists[is_effect ? RULE_EFFECT_TEXT : RULE_TEXT], all, WORDING_ALL);
    AUTO_FREE char *arguments = wording_fill(&lists[RULE_COMMAND], all, WORDING_COMMAND);
    double seconds = is_effect ? NAN : figures_number(&trial->figures, "seconds");
    return (struct finding){
        .kind = must_strdup(rule_kind(trial->rule)),
        .title = title,
        .detail = detail ? detail : must_strdup(""),
        .text = must_format("%s.%s%s", title, detail ? " " : "", detail ? detail : ""),
        .site = wording_fill(&lists[RULE_SITE], all, WORDING_FIRST),
        .command = arguments ? command_for_run(trial->request, arguments) : NULL,
        .cause = is_effect ? must_strdup(trial->cause) : NULL,
        .seconds = seconds,
        .share = seconds / figures_number(&trial->figures, "run_s"),
        .evidence = evidence_of(trial->figures.found),
    };
}

static int add_finding(const struct trial *trial, bool is_effect, struct findings *findings)
{
    const struct rule *rule = trial->rule;
    json_auto_t *all = json_copy(trial->figures.given);
    json_object_update(all, trial->figures.found);
    for (int list = RULE_TITLE; list <= RULE_COMMAND && !trial->lacks_detail; list++) {
        if (wording_check_figures(&rule->lists[list], all, trial->error) < 0)
            return error_set(trial->error, "%s: %s", rule->path, trial->error->text);
    }
    char *title =
        wording_fill(&rule->lists[is_effect ? RULE_EFFECT_TITLE : RULE_TITLE], all, WORDING_FIRST);
    if (!title)
        return error_set(trial->error, "%s: no %s applies to this run", rule->path,
                         is_effect ? "effect_title" : "title");
    struct finding finding = describe(trial, all, is_effect, title);
    *array_push(&findings->all) = finding;
    return 0;
}

int judge_rule(const struct rule *rule, json_t *known, struct request *request,
               struct findings *findings, struct error *error)
{
    json_auto_t *given = json_copy(known), *found = json_object();
    json_object_update(given, rule->thresholds);
    struct trial trial = {rule,  request, {given, found}, largest_cause(rule, findings),
                          false, error};
    int rows = figures_from_run(&trial.figures, request, rule_value(rule, RULE_QUERY, ""), error);
    if (rows <= 0)
        return rows;
    /* A query may leave the seconds to a detail. */
    if (verdict_of(&trial) == NOTHING && !json_is_null(json_object_get(found, "seconds")))
        return 0;
    if (add_details(&trial) < 0)
        return -1;
    enum verdict verdict = verdict_of(&trial);
    return verdict == NOTHING ? 0 : add_finding(&trial, verdict == EFFECT, findings);
}
