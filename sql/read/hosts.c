#include "sql/read/hosts.h"

#include "sql/read/node.h"

static void add_host(struct hosts *hosts, sqlite3_stmt *row)
{
    CLEANUP(rank_set_clear) struct rank_set ranks = {0};
    rank_set_add_text(&ranks, row_text(row, 3));
    for (size_t i = 0; i < ranks.ranges.count; i++)
        *array_push(&hosts->spans) = (struct host_span){ranks.ranges.items[i], hosts->all.count};
    must_put(&hosts->by_stem, hash_text(HASH_START, row_text(row, 1)),
             map_value_of((int)hosts->all.count));
    *array_push(&hosts->all) = (struct host){
        .node = must_strdup(row_text(row, 0)),
        .stem = must_strdup(row_text(row, 1)),
        .is_chosen = sqlite3_column_int(row, 2),
        .ranks = rank_set_size(&ranks),
        .updated = sqlite3_column_double(row, 4),
        .ended = sqlite3_column_int64(row, 5),
    };
}

static int compare_spans(const void *left, const void *right)
{
    const struct host_span *a = left, *b = right;
    if (a->ranks.first != b->ranks.first)
        return a->ranks.first < b->ranks.first ? -1 : 1;
    return (a->host > b->host) - (a->host < b->host);
}

static void arrange(struct hosts *hosts)
{
    struct host_span *spans = hosts->spans.items;
    if (hosts->spans.count > 0)
        qsort(spans, hosts->spans.count, sizeof *spans, compare_spans);
    for (size_t i = 1; i < hosts->spans.count; i++) {
        hosts->has_repeats |= spans[i].ranks.first <= spans[i - 1].ranks.last;
        hosts->is_interleaved |= spans[i].host < spans[i - 1].host;
    }
}

int hosts_read(struct hosts *hosts, sqlite3 *db, struct error *error)
{
    AUTO_STATEMENT sqlite3_stmt *row = db_prepare(db,
                                                  "SELECT node, stem, chosen NOT NULL, ranks, "
                                                  "updated, ended FROM merged_hosts ORDER BY first",
                                                  error);
    if (!row)
        return -1;
    int result;
    while ((result = sqlite3_step(row)) == SQLITE_ROW)
        add_host(hosts, row);
    arrange(hosts);
    return result == SQLITE_DONE ? 0 : db_error(db, error);
}

static void node_of(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    const struct hosts *hosts = sqlite3_user_data(context);
    const struct host_span *spans = hosts->spans.items;
    int64_t rank = sqlite3_value_int64(values[0]);
    size_t low = 0;
    for (size_t high = hosts->spans.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (spans[middle].ranks.first <= rank)
            low = middle + 1;
        else
            high = middle;
    }
    /* An earlier span may reach further only if ranks are repeated. */
    while (hosts->has_repeats && low > 0 && spans[low - 1].ranks.last < rank)
        low--;
    if (low > 0 && rank <= spans[low - 1].ranks.last)
        sqlite3_result_text(context, hosts->all.items[spans[low - 1].host].node, -1, SQLITE_STATIC);
}

int hosts_add_node_of(const struct hosts *hosts, sqlite3 *db, struct error *error)
{
    int result =
        sqlite3_create_function(db, "node_of", 1, SQLITE_UTF8, (void *)hosts, node_of, NULL, NULL);
    return result == SQLITE_OK ? 0 : db_error(db, error);
}

void hosts_check_file(const struct hosts *hosts, const char *stem, sqlite3 *db,
                      struct texts *warnings)
{
    const void *place = map_get(&hosts->by_stem, hash_text(HASH_START, stem));
    if (!place)
        return;
    const struct host *host = &hosts->all.items[map_int_of(place)];
    struct error ignored; /* the report's own queries will tell */
    int64_t falls_short = 0;
    sqlite3_stmt *query =
        db_prepare_kept(db,
                        "SELECT (SELECT count(*) < ?2"
                        " OR total(state NOT IN ('running', 'lost')) < ?3 FROM main.process)"
                        " FROM main.node WHERE updated > ?1",
                        &ignored);
    if (query)
        db_step(query, &falls_short, &ignored, "dii", host->updated, host->ranks, host->ended);
    if (!falls_short)
        return;
    AUTO_FREE char *text = must_format("the figures from %s may be incomplete, as its file was "
                                       "replaced while it was read; try again",
                                       host->node);
    texts_add_once(warnings, text);
}

void hosts_clear(struct hosts *hosts)
{
    for (size_t i = 0; i < hosts->all.count; i++) {
        free(hosts->all.items[i].node);
        free(hosts->all.items[i].stem);
    }
    map_clear(&hosts->by_stem);
    free(hosts->all.items);
    free(hosts->spans.items);
    *hosts = (struct hosts){0};
}
