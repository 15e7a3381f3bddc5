#include "sql/read/functions.h"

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

int functions_add_file_name(sqlite3 *db, struct error *error)
{
    int result =
        sqlite3_create_function(db, "file_name", 1, PURE_FUNCTION, NULL, file_name, NULL, NULL);
    return result == SQLITE_OK ? 0 : db_error(db, error);
}

static void rank_list_step(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    if (sqlite3_value_type(values[0]) == SQLITE_NULL)
        return;
    struct rank_set *ranks = sqlite3_aggregate_context(context, sizeof *ranks);
    int64_t rank = sqlite3_value_int64(values[0]);
    if (ranks)
        rank_set_add(ranks, rank, rank);
    else
        sqlite3_result_error_nomem(context);
}

static void rank_list_final(sqlite3_context *context)
{
    struct rank_set *ranks = sqlite3_aggregate_context(context, 0);
    if (!ranks)
        return;
    rank_set_tidy(ranks);
    sqlite3_result_text(context, rank_set_text(ranks), -1, free);
    rank_set_clear(ranks);
}

int functions_add_rank_list(sqlite3 *db, struct error *error)
{
    int result = sqlite3_create_function(db, "rank_list", 1, PURE_FUNCTION, NULL, NULL,
                                         rank_list_step, rank_list_final);
    return result == SQLITE_OK ? 0 : db_error(db, error);
}

static void list_size_step(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    const char *list = (const char *)sqlite3_value_text(values[0]);
    struct rank_set *members = list ? sqlite3_aggregate_context(context, sizeof *members) : NULL;
    if (members)
        rank_set_parse(members, list);
}

static void list_size_final(sqlite3_context *context)
{
    struct rank_set *members = sqlite3_aggregate_context(context, 0);
    if (!members)
        return;
    int64_t size = 0;
    rank_set_tidy(members);
    for (size_t i = 0; i < members->ranges.count; i++)
        size += members->ranges.items[i].last - members->ranges.items[i].first + 1;
    sqlite3_result_int64(context, size);
    rank_set_clear(members);
}

int functions_add_list_size(sqlite3 *db, struct error *error)
{
    int result = sqlite3_create_function(db, "list_size", 1, PURE_FUNCTION, NULL, NULL,
                                         list_size_step, list_size_final);
    return result == SQLITE_OK ? 0 : db_error(db, error);
}
