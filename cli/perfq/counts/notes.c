#include "cli/perfq/counts/notes.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "cli/perfq/render/output.h"

#define MOST_NAMED 25

static const char *first_of(char *const reasons[MOST_EVENTS], event_set events)
{
    for (int i = 0; i < MOST_EVENTS; i++) {
        if (events & EVENT_BIT(i) && reasons[i])
            return reasons[i];
    }
    return NULL;
}

static char *explain_missing(const struct measures *measures, const struct reasons *reasons,
                             const struct sums *sums, const struct measure *measure)
{
    event_set lacking = measure->ways[0].needs & ~sums_counted(sums);
    if (!lacking)
        return must_strdup("no rank counted all of its events");
    int place = __builtin_ctzll(lacking);
    const char *why = reasons->missing[place];
    if (!measure->is_metric)
        return must_strdup(why ? why : "not counted here");
    return must_format("%s was not counted%s%s", measures->all.items[place].name,
                       why ? ": " : " here", why ? why : "");
}

static char *explain_partial(const struct reasons *reasons, const struct amount *amount)
{
    if (amount->ranks == amount->of_ranks || amount->ranks == 0)
        return must_strdup("leaves out calls that were not counted");
    const char *why = first_of(reasons->missing, amount->way->needs);
    return must_format("from only %" PRId64 " of %" PRId64 " ranks%s%s", amount->ranks,
                       amount->of_ranks, why ? ": " : "", why ? why : "");
}

char *notes_explain(const struct measures *measures, const struct reasons *reasons,
                    const struct sums *sums, const struct measure *measure,
                    const struct amount *amount)
{
    if (!amount->way)
        return explain_missing(measures, reasons, sums, measure);
    if (isnan(amount->value))
        return must_strdup(isnan(amount->seconds) && amount->way->formula->uses_seconds
                               ? "the time is not known"
                               : "division by zero");
    AUTO_TEXTS struct texts parts = {0};
    /* A routine's count can be exact where the process's is not. */
    event_set about = amount->is_estimated ? reasons->estimated : ~reasons->estimated;
    const char *remark = first_of(reasons->remark, amount->way->needs & about);
    if (amount->is_estimated && !(remark && strstr(remark, "estimate")))
        texts_add(&parts, "estimated%s%s", remark ? ": " : "", remark ? remark : "");
    else if (remark)
        texts_add(&parts, "%s", remark);
    if (amount->is_partial)
        *array_push(&parts) = explain_partial(reasons, amount);
    return parts.count ? texts_join(&parts, "; ", SIZE_MAX) : NULL;
}

/* One line for each different text, after the names of the events that have it. */
static void gather(const struct measures *measures, char *const texts[MOST_EVENTS],
                   struct texts *lines)
{
    event_set done = 0;
    for (size_t i = 0; i < measures->event_count; i++) {
        if (!texts[i] || done & EVENT_BIT(i))
            continue;
        AUTO_TEXTS struct texts names = {0};
        for (size_t j = i; j < measures->event_count; j++) {
            if (texts[j] && strcmp(texts[i], texts[j]) == 0) {
                texts_add(&names, "%s", measures->all.items[j].name);
                done |= EVENT_BIT(j);
            }
        }
        AUTO_FREE char *joined = texts_join(&names, ", ", MOST_NAMED);
        texts_add(lines, "%s: %s", joined, texts[i]);
    }
}

void notes_warn_of_gaps(const struct measures *measures, const struct sums *total,
                        struct request *request)
{
    CLEANUP(reasons_clear) struct reasons gaps = {0};
    for (size_t i = 0; i < measures->event_count; i++) {
        struct amount amount = sums_amount(total, &measures->all.items[i], INCLUSIVE);
        if (amount.is_partial)
            gaps.missing[i] = explain_partial(&measures->reasons, &amount);
    }
    gather(measures, gaps.missing, &request->warnings);
}

void notes_print_meaning(const struct measure *measure, const struct way *way)
{
    const struct formula *formula = way ? way->formula : NULL;
    if (measure->meaning && formula)
        output_hanging_line(STYLE_DIM, 2, "%s: %s (%s)", measure->name, measure->meaning,
                            formula->text);
    else if (measure->meaning || formula)
        output_hanging_line(STYLE_DIM, 2, "%s: %s", measure->name,
                            formula ? formula->text : measure->meaning);
}

void notes_print_reasons(const struct measures *measures)
{
    char *missing[MOST_EVENTS] = {0};
    for (size_t i = 0; i < measures->event_count; i++) {
        char *reason = measures->reasons.missing[i];
        if (!(measures->counted & EVENT_BIT(i)))
            missing[i] = reason ? reason : "no reason was recorded";
    }
    AUTO_TEXTS struct texts lines = {0};
    gather(measures, measures->reasons.remark, &lines);
    size_t remarks = lines.count;
    gather(measures, missing, &lines);
    if (lines.count > 0)
        putchar('\n');
    for (size_t i = 0; i < lines.count; i++)
        output_hanging_line(i < remarks ? STYLE_PLAIN : STYLE_ALERT, 2, "%s%s",
                            i < remarks ? "" : "Not counted: ", lines.items[i]);
    AUTO_TEXTS struct texts metrics = {0};
    for (size_t i = measures->event_count; i < measures->all.count; i++) {
        if (measures_lack(measures, &measures->all.items[i]) >= 0)
            texts_add(&metrics, "%s", measures->all.items[i].name);
    }
    AUTO_FREE char *joined = texts_join(&metrics, ", ", MOST_NAMED);
    if (metrics.count > 0)
        output_hanging_line(STYLE_ALERT, 2, "So there is no %s", joined);
    if (lines.count > remarks)
        output_line(STYLE_DIM, "For what a node can count, run there: perfq events");
}
