#include "sql/read/merge.h"

#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "sql/read/functions.h"
#include "sql/read/node.h"
#include "sql/read/read_sql.h"

#define MOST_NODES_NAMED 3

enum origin {
    ALWAYS, /* says how complete the run is, so it is read in the same pass as the first query */
    STATE,
    DETAIL,
};

static const struct source {
    const char *table; /* in tables.sql */
    enum origin origin;
    const char *query; /* on a node file */
} sources[] = {
    {"merged_nodes", ALWAYS, "SELECT * FROM nodes"},
    {"merged_ranks", ALWAYS, sql_read_node_ranks},
    {"merged_losses", ALWAYS, "SELECT * FROM losses"},
    {"merged_launchers", STATE, "SELECT * FROM launchers"},
    {"merged_rollup", STATE, "SELECT * FROM rollup"},
    {"merged_detailed", DETAIL, "SELECT * FROM ranks WHERE selected(rank)"},
    {"merged_paths", DETAIL, "SELECT * FROM paths WHERE selected(rank)"},
    {"merged_sizes", DETAIL, "SELECT * FROM sizes WHERE selected(rank)"},
    {"merged_peers", DETAIL,
     "SELECT * FROM peers"
     " WHERE side = coalesce(?1, side) AND selected(iif(side = 'send', src, dst))"},
};

struct merge {
    sqlite3 *db;
    char *directory;
    struct merge_scope scope;
    struct texts *warnings;
    bool guarded; /* while a query is compiled */
    bool wanted[LENGTH(sources)], loaded[LENGTH(sources)];
};

/* One pass over the nodes. */
struct pass {
    struct merge *merge;
    char *selects[LENGTH(sources)]; /* NULL for a source that is not part of this pass */
    sqlite3_stmt *inserts[LENGTH(sources)];
    bool reads_detail;
    struct texts without_detail, with_old_detail;
    double largest_lag_s;
    bool failed; /* on our side, not in a node file */
    struct error *error;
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
    for (size_t i = 0; action == SQLITE_READ && i < LENGTH(sources); i++)
        merge->wanted[i] |= strcasecmp(subject, sources[i].table) == 0;
    return only_reads(action, subject) ? SQLITE_OK : SQLITE_DENY;
}

static int set_up(struct merge *merge, struct error *error)
{
    sqlite3 *db = merge->db;
    sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
    /* Otherwise a mistyped "column" would quietly be a string. */
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_set_authorizer(db, authorize, merge);
    if (functions_add_selected(db, merge->scope.ranks, error) < 0 ||
        functions_add_rank_list(db, error) < 0 ||
        db_run(db, "PRAGMA journal_mode = MEMORY; BEGIN", error) < 0 ||
        db_run(db, sql_read_tables, error) < 0 || db_run(db, sql_views_merged, error) < 0 ||
        db_run(db, sql_views_derived, error) < 0)
        return -1;
    if (merge->scope.ranks && db_run(db, sql_views_rollup_of_ranks, error) < 0)
        return -1;
    return db_run(db, "COMMIT", error);
}

struct merge *merge_create(const char *run_directory, struct merge_scope scope,
                           struct texts *warnings, struct error *error)
{
    struct merge *merge = must_calloc(1, sizeof *merge);
    merge->directory = must_strdup(run_directory);
    merge->scope = scope;
    merge->warnings = warnings;
    for (size_t i = 0; i < LENGTH(sources); i++)
        merge->wanted[i] = sources[i].origin == ALWAYS;
    merge->db = db_open("", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, error);
    if (merge->db && set_up(merge, error) == 0)
        return merge;
    merge_destroy(merge);
    return NULL;
}

void merge_destroy(struct merge *merge)
{
    if (!merge)
        return;
    sqlite3_close_v2(merge->db);
    free(merge->directory);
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
    int result = compile(merge->db, sql, &statement, error);
    merge->guarded = false;
    return result == 0 ? TAKE(statement) : NULL;
}

static int pass_fail(struct pass *pass)
{
    pass->failed = true;
    db_error(pass->merge->db, pass->error);
    return error_set(pass->error,
                     "cannot merge the nodes' data in a temporary file: %s (TMPDIR "
                     "names its directory)",
                     pass->error->text);
}

/* The table's own columns decide what is copied. */
static int pass_add_source(struct pass *pass, size_t source)
{
    sqlite3 *db = pass->merge->db;
    AUTO_FREE char *all = must_format("SELECT * FROM %s", sources[source].table);
    AUTO_STATEMENT sqlite3_stmt *shape = db_prepare(db, all, pass->error);
    if (!shape)
        return -1;
    AUTO_TEXTS struct texts names = {0};
    AUTO_TEXTS struct texts marks = {0};
    for (int i = 0; i < sqlite3_column_count(shape); i++) {
        texts_add(&names, "[%s]", sqlite3_column_name(shape, i));
        texts_add(&marks, "?");
    }
    AUTO_FREE char *columns = texts_join(&names, ",", SIZE_MAX);
    AUTO_FREE char *values = texts_join(&marks, ",", SIZE_MAX);
    AUTO_FREE char *insert =
        must_format("INSERT INTO %s VALUES (%s)", sources[source].table, values);
    pass->selects[source] = must_format("SELECT %s FROM (%s)", columns, sources[source].query);
    pass->inserts[source] = db_prepare(db, insert, pass->error);
    pass->reads_detail |= sources[source].origin == DETAIL;
    return pass->inserts[source] ? 0 : -1;
}

static void pass_clear(struct pass *pass)
{
    for (size_t i = 0; i < LENGTH(sources); i++) {
        free(pass->selects[i]);
        sqlite3_finalize(pass->inserts[i]);
    }
    texts_clear(&pass->without_detail);
    texts_clear(&pass->with_old_detail);
}

static int copy_source(struct pass *pass, size_t source, const struct node_file *file,
                       struct error *error)
{
    AUTO_STATEMENT sqlite3_stmt *row = db_prepare(file->db, pass->selects[source], error);
    if (!row)
        return node_file_error(file, error);
    if (sqlite3_bind_parameter_count(row) > 0)
        sqlite3_bind_text(row, 1, pass->merge->scope.side, -1, SQLITE_STATIC);

    sqlite3_stmt *insert = pass->inserts[source];
    int columns = sqlite3_column_count(row), result;
    while ((result = sqlite3_step(row)) == SQLITE_ROW) {
        for (int i = 0; i < columns; i++)
            sqlite3_bind_value(insert, i + 1, sqlite3_column_value(row, i));
        sqlite3_step(insert);
        if (sqlite3_reset(insert) != SQLITE_OK)
            return pass_fail(pass);
    }
    return result == SQLITE_DONE ? 0 : node_file_error(file, error);
}

static int copy_sources(struct pass *pass, const struct node *node, struct error *error)
{
    if (node->detail && functions_add_selected(node->detail->db, pass->merge->scope.ranks, error))
        return -1;
    for (size_t i = 0; i < LENGTH(sources); i++) {
        const struct node_file *file = sources[i].origin == DETAIL ? node->detail : node->state;
        if (pass->selects[i] && file && copy_source(pass, i, file, error) < 0)
            return -1;
    }
    return 0;
}

static void note_age_of_detail(struct pass *pass, const struct node *node)
{
    if (!node->detail) {
        texts_add(&pass->without_detail, "%s", node->state->node);
    } else if (node->detail != node->state) {
        texts_add(&pass->with_old_detail, "%s", node->state->node);
        pass->largest_lag_s =
            MAX(pass->largest_lag_s, node->state->updated - node->detail->updated);
    }
}

/* A transaction for each node, so that a file that fails half-way leaves no rows. */
static int copy_node(const struct node *node, void *context, struct error *error)
{
    struct pass *pass = context;
    sqlite3 *db = pass->merge->db;
    if (pass->failed)
        return 0;
    if (db_run(db, "BEGIN", error) == 0 && copy_sources(pass, node, error) < 0) {
        KEEP_ERRNO;
        sqlite3_exec(db, "ROLLBACK", NULL, NULL, NULL);
        return pass->failed ? 0 : -1;
    }
    if (db_run(db, "COMMIT", error) < 0)
        pass_fail(pass);
    else if (pass->reads_detail)
        note_age_of_detail(pass, node);
    return 0;
}

static void warn_of_detail(const struct pass *pass)
{
    if (pass->without_detail.count > 0) {
        AUTO_FREE char *nodes = texts_join(&pass->without_detail, ", ", MOST_NODES_NAMED);
        AUTO_FREE char *text =
            must_format("there are only totals from %s, and no detail for this report", nodes);
        texts_add_once(pass->merge->warnings, text);
    }
    if (pass->with_old_detail.count > 0) {
        AUTO_FREE char *nodes = texts_join(&pass->with_old_detail, ", ", MOST_NODES_NAMED);
        AUTO_FREE char *text = must_format("the detail from %s is up to %.1f s older than the "
                                           "totals",
                                           nodes, pass->largest_lag_s);
        texts_add_once(pass->merge->warnings, text);
    }
}

int merge_load(struct merge *merge, struct error *error)
{
    if (memcmp(merge->wanted, merge->loaded, sizeof merge->wanted) == 0)
        return 0;
    CLEANUP(pass_clear) struct pass pass = {.merge = merge, .error = error};
    for (size_t i = 0; i < LENGTH(sources); i++) {
        if (merge->wanted[i] && !merge->loaded[i] && pass_add_source(&pass, i) < 0)
            return -1;
    }
    memcpy(merge->loaded, merge->wanted, sizeof merge->loaded);
    if (node_read_all(merge->directory, copy_node, &pass, merge->warnings) == 0)
        return error_set(error, "nothing in %s can be read", merge->directory);
    warn_of_detail(&pass);
    return pass.failed ? -1 : 0;
}
