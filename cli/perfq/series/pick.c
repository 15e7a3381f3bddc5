#include "cli/perfq/series/pick.h"

#include <string.h>

#include "sql/read/node.h"
#include "support/perf_event.h"
#include "support/suggest.h"

static const char *const short_names[][2] = {
    {"cpu", "cpu_s"},        {"mpi", "mpi_s"},       {"rss", "rss_bytes"},
    {"memory", "rss_bytes"}, {"heap", "heap_bytes"},
};

static int read_texts(struct request *request, struct walk_query query, struct texts *texts)
{
    AUTO_WALK struct walk *walk = request_walk(request, query);
    if (!walk)
        return -1;
    for (sqlite3_stmt *row; (row = walk_next(walk));)
        texts_add_once(texts, row_text(row, 0));
    return request_check_walk(request, walk);
}

static bool is_like(const char *word, const char *name)
{
    for (size_t i = 0; i < LENGTH(short_names); i++) {
        if (strcasecmp(word, short_names[i][0]) == 0 && strcmp(name, short_names[i][1]) == 0)
            return true;
    }
    return strcasecmp(word, name) == 0 ||
           (perf_event_find(word) && perf_event_find(word) == perf_event_find(name));
}

static const char *find(const struct texts *known, const char *word)
{
    if (texts_contain(known, word))
        return word;
    for (size_t i = 0; i < known->count; i++) {
        if (is_like(word, known->items[i]))
            return known->items[i];
    }
    return NULL;
}

/* A name that the run knows, but has no series for, is no slip of the pen. */
static int refuse(struct request *request, const struct texts *known, const char *word)
{
    AUTO_FREE char *name = db_quote(word);
    AUTO_FREE char *sql =
        must_format("SELECT 'it was not counted: ' || note FROM rank_counts"
                    " WHERE event = %s COLLATE NOCASE AND value IS NULL AND note NOT NULL"
                    " UNION ALL SELECT 'only the heaviest regions have one' FROM rollup WHERE name "
                    "= %s LIMIT 1",
                    name, name);
    AUTO_TEXTS struct texts reasons = {0};
    if (read_texts(request, (struct walk_query){.sql = sql}, &reasons) < 0)
        return -1;
    if (reasons.count == 0 && is_like(word, "heap_bytes"))
        texts_add(&reasons, "record it with: perfd-wrap -g heap");
    if (reasons.count == 0 && !request->status.has_mpi &&
        (is_like(word, "mpi_s") || is_like(word, "messages") || is_like(word, "bytes")))
        texts_add(&reasons, "no MPI calls were seen in this run");
    if (reasons.count > 0)
        return error_set(&request->error, "%s has no series; %s", word, reasons.items[0]);
    suggest(&request->error, "metric", word, known);
    return request_misused(request);
}

char *pick_metrics(struct request *request)
{
    const char *wanted = request->options.metric;
    if (!wanted)
        return must_strdup("true");
    AUTO_TEXTS struct texts known = {0};
    AUTO_TEXTS struct texts picked = {0};
    const struct walk_query metrics = {"SELECT DISTINCT metric FROM packed_series", WALK_ANY, NULL};
    if (read_texts(request, metrics, &known) < 0)
        return NULL;
    texts_sort_unique(&known);

    /* A region's name may have commas of its own. */
    AUTO_FREE char *list = must_strdup(wanted);
    const char *separators = find(&known, wanted) ? "" : ",";
    for (char *rest = list, *word; (word = strsep(&rest, separators));) {
        const char *name = find(&known, word);
        if (!name && !(name = find(&known, word + strspn(word, " ")))) {
            refuse(request, &known, word);
            return NULL;
        }
        *array_push(&picked) = db_quote(name);
    }
    AUTO_FREE char *names = texts_join(&picked, ", ", SIZE_MAX);
    return must_format("metric IN (%s)", names);
}
