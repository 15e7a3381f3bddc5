#include "sql/read/functions.h"

#include <sys/param.h>

#include "sql/read/node_list.h"
#include "sql/read/singular.h"
#include "support/text.h"

#define PURE_FUNCTION (SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS)

static void selected(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    const struct rank_set *ranks = sqlite3_user_data(context);
    sqlite3_result_int(context, !ranks || rank_set_has(ranks, sqlite3_value_int64(values[0])));
}

int functions_add_selected(sqlite3 *db, const struct rank_set *ranks, struct error *error)
{
    int result = sqlite3_create_function(db, "selected", 1, PURE_FUNCTION, (void *)ranks, selected,
                                         NULL, NULL);
    return result == SQLITE_OK ? 0 : db_error(db, error);
}

static void file_name(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    const char *path = (const char *)sqlite3_value_text(values[0]);
    if (path)
        sqlite3_result_text(context, text_basename(path), -1, SQLITE_TRANSIENT);
}

static void singular(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    const char *description = (const char *)sqlite3_value_text(values[0]);
    if (description)
        sqlite3_result_text(context, singular_of(description), -1, free);
}

int functions_add_texts(sqlite3 *db, struct error *error)
{
    bool failed =
        sqlite3_create_function(db, "file_name", 1, PURE_FUNCTION, NULL, file_name, NULL, NULL) ||
        sqlite3_create_function(db, "singular", 1, PURE_FUNCTION, NULL, singular, NULL, NULL);
    return failed ? db_error(db, error) : 0;
}

/* What the aggregates over ranks have been given. */
struct gathered {
    struct rank_set ranks;
    int64_t world_size;
};

static void gather(sqlite3_context *context, int count, sqlite3_value **values)
{
    int type = sqlite3_value_type(values[0]);
    struct gathered *all =
        type == SQLITE_NULL ? NULL : sqlite3_aggregate_context(context, sizeof *all);
    if (!all)
        return;
    if (type == SQLITE_TEXT) {
        rank_set_add_text(&all->ranks, (const char *)sqlite3_value_text(values[0]));
    } else {
        int64_t rank = sqlite3_value_int64(values[0]);
        rank_set_add(&all->ranks, rank, rank);
    }
    if (count > 1)
        all->world_size = sqlite3_value_int64(values[1]);
}

/* Takes the set over. An empty one is NULL. */
static void yield(sqlite3_context *context, struct rank_set *ranks,
                  char *(*spell)(const struct rank_set *))
{
    if (ranks->ranges.count > 0)
        sqlite3_result_text(context, spell(ranks), -1, free);
    rank_set_clear(ranks);
}

static struct gathered sorted(sqlite3_context *context, void (*sort)(struct rank_set *))
{
    struct gathered *all = sqlite3_aggregate_context(context, 0);
    if (!all)
        return (struct gathered){0};
    sort(&all->ranks);
    return *all;
}

static void rank_list(sqlite3_context *context)
{
    struct gathered all = sorted(context, rank_set_tidy);
    yield(context, &all.ranks, rank_set_text);
}

static void rank_runs(sqlite3_context *context)
{
    struct gathered all = sorted(context, rank_set_sort);
    yield(context, &all.ranks, rank_set_whole_text);
}

static void list_size(sqlite3_context *context)
{
    struct gathered all = sorted(context, rank_set_tidy);
    if (all.ranks.ranges.count > 0)
        sqlite3_result_int64(context, rank_set_size(&all.ranks));
    rank_set_clear(&all.ranks);
}

static void list_gaps(sqlite3_context *context)
{
    struct gathered all = sorted(context, rank_set_tidy);
    struct rank_set gaps = {0};
    int64_t next = 0;
    for (size_t i = 0; i < all.ranks.ranges.count; i++) {
        struct rank_range range = all.ranks.ranges.items[i];
        if (next < MIN(range.first, all.world_size))
            rank_set_add(&gaps, next, MIN(range.first, all.world_size) - 1);
        next = range.last + 1;
    }
    if (next < all.world_size)
        rank_set_add(&gaps, next, all.world_size - 1);
    rank_set_clear(&all.ranks);
    yield(context, &gaps, rank_set_whole_text);
}

static void list_repeats(sqlite3_context *context)
{
    struct gathered all = sorted(context, rank_set_sort);
    struct rank_set repeats = {0};
    int64_t highest = -1;
    for (size_t i = 0; i < all.ranks.ranges.count; i++) {
        struct rank_range range = all.ranks.ranges.items[i];
        if (range.first <= highest)
            rank_set_add(&repeats, range.first, MIN(range.last, highest));
        highest = MAX(highest, range.last);
    }
    rank_set_clear(&all.ranks);
    rank_set_tidy(&repeats);
    yield(context, &repeats, rank_set_whole_text);
}

static void gather_name(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    const char *name = (const char *)sqlite3_value_text(values[0]);
    struct texts *names = name ? sqlite3_aggregate_context(context, sizeof *names) : NULL;
    if (names)
        texts_add(names, "%s", name);
}

static void node_list(sqlite3_context *context)
{
    struct texts *names = sqlite3_aggregate_context(context, 0);
    if (!names)
        return;
    sqlite3_result_text(context, node_list_text(names), -1, free);
    texts_clear(names);
}

int functions_add_lists(sqlite3 *db, struct error *error)
{
    static const struct {
        const char *name;
        int arguments;
        void (*step)(sqlite3_context *context, int count, sqlite3_value **values);
        void (*end)(sqlite3_context *context);
    } aggregates[] = {
        {"rank_list", 1, gather, rank_list},       {"rank_runs", 1, gather, rank_runs},
        {"list_size", 1, gather, list_size},       {"list_gaps", 2, gather, list_gaps},
        {"list_repeats", 1, gather, list_repeats}, {"node_list", 1, gather_name, node_list},
    };
    for (size_t i = 0; i < LENGTH(aggregates); i++) {
        if (sqlite3_create_function(db, aggregates[i].name, aggregates[i].arguments, PURE_FUNCTION,
                                    NULL, NULL, aggregates[i].step, aggregates[i].end) != SQLITE_OK)
            return db_error(db, error);
    }
    return 0;
}
