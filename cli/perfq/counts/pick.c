#include "cli/perfq/counts/pick.h"

#include "support/perf_event.h"
#include "support/quote.h"
#include "support/suggest.h"

#define MOST_NAMED 12

static void refuse_absent(const struct measures *measures, struct request *request)
{
    const char *word = request->options.metric;
    AUTO_TEXTS struct texts known = {0};
    for (size_t i = 0; i < measures->all.count; i++) {
        if (measures->all.items[i].is_per_routine)
            texts_add(&known, "%s", measures->all.items[i].name);
    }
    const struct catalogue_entry *entry = catalogue_find(&measures->catalogue, word);
    bool is_real = (entry && entry->kind != ENTRY_GROUP) || perf_event_find(word) ||
                   measures_find(measures, word);
    if (!is_real && known.count > 0) {
        suggest(&request->error, "event or metric", word, &known);
        request_misused(request);
        return;
    }
    if (known.count == 0 && request_need_detail(request) < 0)
        return;
    AUTO_FREE char *others = texts_join(&known, ", ", MOST_NAMED);
    AUTO_FREE char *quoted = quote_for_shell(is_real ? word : "LIST");
    error_set(&request->error,
              "this run has no %s for its routines%s%s; run the program with: perfd-wrap -c %s",
              is_real ? word : "counters", known.count ? ", only " : "", others, quoted);
}

const struct measure *pick_measure(const struct measures *measures, struct request *request)
{
    const struct measure *measure = measures_find(measures, request->options.metric);
    int lack = measure ? measures_lack(measures, measure) : -1;
    if (lack >= 0) {
        const char *why = measures->reasons.missing[lack];
        error_set(&request->error, "%s was not counted%s%s", measures->all.items[lack].name,
                  why ? ": " : "", why ? why : "");
        if (!measures->in_paths)
            return NULL;
        texts_add(&request->warnings, "%s", request->error.text);
    } else if (!measure || !measure->is_per_routine) {
        refuse_absent(measures, request);
        return NULL;
    }
    return measure;
}
