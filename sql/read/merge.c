#include "sql/read/merge.h"

#include <string.h>
#include <strings.h>

#include "sql/read/functions.h"
#include "sql/read/read_sql.h"
#include "sql/read/unpack.h"

struct merge {
    struct copy_target target;
    bool guarded;    /* while a query is compiled */
    uint64_t wanted; /* a set of tables */
};

static bool only_reads(int action, const char *subject)
{
    switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_FUNCTION:
    case SQLITE_RECURSIVE:
        return true;
    case SQLITE_PRAGMA:
        return strcasecmp(subject, "table_info") == 0;
    case SQLITE_UPDATE: /* asked, with no write, when a table-valued function is first used */
        return strcmp(subject, "sqlite_master") == 0;
    default:
        return false;
    }
}

/* SQLite asks about each thing that a statement does, so this also learns what it needs. */
static int authorize(void *context, int action, const char *subject, const char *column,
                     const char *database, const char *view)
{
    (void)column, (void)database, (void)view;
    struct merge *merge = context;
    if (!merge->guarded)
        return SQLITE_OK;
    if (action == SQLITE_READ)
        merge->wanted |= copy_table_named(subject);
    return only_reads(action, subject) ? SQLITE_OK : SQLITE_DENY;
}

static void confine(sqlite3 *db)
{
    sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
    /* Otherwise a mistyped "column" would quietly be a string. */
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
}

static int set_up(struct merge *merge, struct error *error)
{
    sqlite3 *db = merge->target.db;
    confine(db);
    sqlite3_set_authorizer(db, authorize, merge);
    if (functions_add_selected(db, merge->target.scope.ranks, error) < 0 ||
        functions_add_lists(db, error) < 0 || unpack_add_points(db, error) < 0 ||
        db_run(db, "PRAGMA journal_mode = MEMORY; BEGIN", error) < 0 ||
        db_run(db, sql_read_tables, error) < 0 || db_run(db, sql_views_merged, error) < 0 ||
        db_run(db, sql_views_heap_and_io, error) < 0 || db_run(db, sql_views_series, error) < 0 ||
        db_run(db, sql_views_derived, error) < 0 || db_run(db, sql_views_balance, error) < 0)
        return -1;
    if (functions_add_texts(db, error) < 0 || db_run(db, sql_views_samples, error) < 0 ||
        usage_attach(&merge->target.usage, db, error) < 0 || db_run(db, sql_views_split, error) < 0)
        return -1;
    return db_run(db, "COMMIT", error);
}

struct merge *merge_create(const char *run_directory, struct merge_scope scope,
                           struct texts *warnings, struct error *error)
{
    struct merge *merge = must_calloc(1, sizeof *merge);
    merge->target.directory = must_strdup(run_directory);
    merge->target.scope = scope;
    merge->target.warnings = warnings;
    merge->wanted = copy_status_tables();
    merge->target.db = db_open("", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, error);
    if (merge->target.db && set_up(merge, error) == 0)
        return merge;
    merge_destroy(merge);
    return NULL;
}

void merge_destroy(struct merge *merge)
{
    if (!merge)
        return;
    sqlite3_close_v2(merge->target.db);
    texts_clear(&merge->target.detail_warnings);
    usage_clear(&merge->target.usage);
    hosts_clear(&merge->target.hosts);
    free(merge->target.directory);
    free(merge);
}

static int compile(sqlite3 *db, const char *sql, sqlite3_stmt **statement, struct error *error)
{
    const char *rest;
    int result = sqlite3_prepare_v2(db, sql, -1, statement, &rest);
    if (result == SQLITE_AUTH || (*statement && !sqlite3_stmt_readonly(*statement)))
        return error_set(error, "a query can only read");
    if (result != SQLITE_OK)
        return db_error(db, error);
    if (!*statement)
        return error_set(error, "the query is empty");
    AUTO_STATEMENT sqlite3_stmt *second = NULL;
    if (sqlite3_prepare_v2(db, rest, -1, &second, NULL) != SQLITE_OK || second)
        return error_set(error, "a query is one statement");
    return 0;
}

sqlite3_stmt *merge_prepare(struct merge *merge, const char *sql, struct error *error)
{
    AUTO_STATEMENT sqlite3_stmt *statement = NULL;
    merge->guarded = true;
    int result = compile(merge->target.db, sql, &statement, error);
    merge->guarded = false;
    return result == 0 ? TAKE(statement) : NULL;
}

static int authorize_reads(void *context, int action, const char *subject, const char *column,
                           const char *database, const char *view)
{
    (void)context, (void)column, (void)database, (void)view;
    return only_reads(action, subject) ? SQLITE_OK : SQLITE_DENY;
}

sqlite3_stmt *merge_prepare_on_file(sqlite3 *db, const char *sql, struct error *error)
{
    AUTO_STATEMENT sqlite3_stmt *statement = NULL;
    confine(db);
    sqlite3_set_authorizer(db, authorize_reads, NULL);
    int result = compile(db, sql, &statement, error);
    sqlite3_set_authorizer(db, NULL, NULL);
    return result == 0 ? TAKE(statement) : NULL;
}

const struct copy_target *merge_target(const struct merge *merge)
{
    return &merge->target;
}

int merge_load(struct merge *merge, struct error *error)
{
    return copy_tables(&merge->target, merge->wanted, error);
}

int merge_keep(struct merge *merge, const char *view, struct error *error)
{
    AUTO_FREE char *kept = must_format("kept_%s", view);
    if (sqlite3_table_column_metadata(merge->target.db, NULL, kept, NULL, NULL, NULL, NULL, NULL,
                                      NULL) == SQLITE_OK)
        return 0;
    AUTO_FREE char *all = must_format("SELECT * FROM %s", view);
    AUTO_STATEMENT sqlite3_stmt *needs = merge_prepare(merge, all, error);
    if (!needs || merge_load(merge, error) < 0)
        return -1;
    AUTO_FREE char *sql =
        must_format("CREATE TABLE %s AS %s; DROP VIEW %s; CREATE VIEW %s AS SELECT * FROM %s", kept,
                    all, view, view, kept);
    return db_run(merge->target.db, sql, error);
}
