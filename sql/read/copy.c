#include "sql/read/copy.h"

#include <strings.h>
#include <sys/param.h>

#include "sql/read/fold.h"
#include "sql/read/functions.h"
#include "sql/read/node.h"
#include "sql/read/node_list.h"
#include "sql/read/read_sql.h"
#include "sql/read/unpack.h"
#include "support/text.h"

#define USAGE 0
#define BUSIEST "merged_busiest_"

enum origin {
    STATUS, /* from the node's newer file, and tells how complete the run is */
    STATE,  /* from the newer file */
    ROLLUP, /* the same, unless ranks are selected: then it is DETAIL, by node-rollups.sql */
    DETAIL, /* from the whole file */
    BULK,   /* the same, with too many rows to hold a node's in memory */
};

static const struct source {
    const char *table; /* in tables.sql */
    enum origin origin;
    const char *query;     /* on a node file; see copy_node_sql */
    const char *fold;      /* see struct fold */
    bool is_of_unfinished; /* it has no rows if all ranks have exited, which is quicker to see */
} sources[] = {
    {USAGE_RANKS, .origin = STATE, "SELECT * FROM rank_usage WHERE selected(rank)"}, /* at USAGE */
    {"merged_nodes", .origin = STATUS, "SELECT * FROM nodes"},
    {"merged_hosts", .origin = STATUS, sql_read_node_host},
    {"merged_troubles", .origin = STATUS, sql_read_node_troubles, .is_of_unfinished = true},
    {"merged_loss_sums", .origin = STATUS,
     "SELECT kind, description, sum(count) AS count, min(rank) AS first, rank_runs(rank) AS ranks"
     " FROM losses GROUP BY kind, description"},
    {"merged_ranks", .origin = STATE, "SELECT * FROM node_ranks"},
    {"merged_stalls", .origin = STATE,
     "SELECT * FROM process WHERE state != 'exited' AND in_call NOT NULL AND selected(rank)",
     .is_of_unfinished = true},
    {"merged_losses", .origin = STATE, "SELECT * FROM losses"},
    {"merged_launchers", .origin = STATE, "SELECT * FROM launchers"},
    {"merged_rank_counts", .origin = STATE, "SELECT * FROM rank_counts"},
    {"merged_trace_threads", .origin = STATE, "SELECT * FROM trace_threads"},
    {"merged_rank_samples", .origin = STATE, "SELECT * FROM rank_samples"},
    {"merged_roles", .origin = STATE, "SELECT * FROM roles", "==="},
    {"merged_rollup", .origin = ROLLUP, "SELECT * FROM rollup"},
    {"merged_routine_sums", .origin = ROLLUP, "SELECT * FROM rollup", "==++++<>+<>>"},
    {"merged_sample_rollup", .origin = ROLLUP, "SELECT * FROM sample_rollup"},
    {"merged_sampled_sums", .origin = ROLLUP, "SELECT * FROM sample_rollup", "===+++<>+<>"},
    {BUSIEST "probes", .origin = STATE, "SELECT * FROM process"},
    {BUSIEST "rollup", .origin = ROLLUP, "SELECT * FROM rollup"},
    {BUSIEST "samples", .origin = ROLLUP, "SELECT * FROM sample_rollup"},
    {"merged_detailed", .origin = BULK, "SELECT * FROM ranks WHERE selected(rank)"},
    {"merged_paths", .origin = BULK, "SELECT * FROM paths WHERE selected(rank)"},
    {"merged_path_counts", .origin = BULK, "SELECT * FROM path_counts WHERE selected(rank)"},
    {"merged_packed_series", .origin = BULK, "SELECT * FROM packed_series WHERE selected(rank)"},
    {"merged_function_samples", .origin = BULK,
     "SELECT * FROM function_samples WHERE selected(rank)"},
    {"merged_line_samples", .origin = BULK, "SELECT * FROM line_samples WHERE selected(rank)"},
    {"merged_stack_samples", .origin = BULK, "SELECT * FROM stack_samples WHERE selected(rank)"},
    {"merged_heap_sites", .origin = BULK, "SELECT * FROM heap_sites WHERE selected(rank)"},
    {"merged_rank_heap", .origin = BULK, "SELECT * FROM rank_heap WHERE selected(rank)"},
    {"merged_files", .origin = BULK, "SELECT * FROM files WHERE selected(rank)"},
    {"merged_lock_waits", .origin = BULK, "SELECT * FROM lock_waits WHERE selected(rank)"},
    {"merged_omp_threads", .origin = BULK, "SELECT * FROM omp_threads WHERE selected(rank)"},
    {"merged_sizes", .origin = BULK, "SELECT * FROM sizes WHERE selected(rank)"},
    {"merged_peers", .origin = BULK,
     "SELECT * FROM peers"
     " WHERE side = coalesce(:side, side) AND selected(iif(side = 'recv', dst, src))"},
    {"merged_sampling_sums", .origin = STATE, sql_sums_sampling},
    {"merged_cycles", .origin = STATE, sql_sums_cycles, "=="},
    {"merged_event_sums", .origin = STATE, sql_sums_events},
    {"merged_path_events", .origin = DETAIL, sql_sums_path_events, "="},
    {"merged_mpi_sums", .origin = DETAIL, sql_sums_mpi, "==+++>"},
    {"merged_size_sums", .origin = DETAIL, sql_sums_sizes, "===+"},
    {"merged_thread_sums", .origin = DETAIL, sql_sums_threads},
    {"merged_peer_sums", .origin = DETAIL, sql_sums_peers},
    {"merged_node_pairs", .origin = DETAIL, sql_sums_node_pairs},
    {"merged_function_sums", .origin = DETAIL, sql_sums_functions, "=======++++<>+<>"},
    {"merged_line_sums", .origin = DETAIL, sql_sums_lines, "=======+++"},
    {"merged_heap_sums", .origin = DETAIL, sql_sums_heap},
    {"merged_file_sums", .origin = DETAIL, sql_sums_files},
};

/* One pass over the nodes. Its readers change it only in their turn. */
struct pass {
    struct copy_target *target;
    char *selects[LENGTH(sources)]; /* NULL for a source that is not part of this pass */
    struct fold folds[LENGTH(sources)];
    struct node_rows rows[NODE_READERS][LENGTH(sources)];
    bool reads_detail, reads_bulk;
    struct texts without_detail, with_old_detail;
    double largest_lag_s;
    bool failed; /* on our side, not in a node file */
    struct error *error;
};

uint64_t copy_table_named(const char *name)
{
    for (size_t i = 0; i < LENGTH(sources); i++) {
        if (strcasecmp(name, sources[i].table) == 0)
            return 1UL << i;
    }
    return strcasecmp(name, USAGE_NODES) == 0 ? 1UL << USAGE : 0;
}

uint64_t copy_status_tables(void)
{
    uint64_t tables = 0;
    for (size_t i = 0; i < LENGTH(sources); i++)
        tables |= sources[i].origin == STATUS ? 1UL << i : 0;
    return tables;
}

char *copy_node_sql(const char *sql)
{
    return must_format("WITH node_ranks AS (%s), node_peers AS (%s)\n%s", sql_read_node_ranks,
                       sql_read_node_peers, sql);
}

int copy_set_up_node(const struct copy_target *target, sqlite3 *db, struct error *error)
{
    if (functions_add_selected(db, target->scope.ranks, error) < 0 ||
        hosts_add_node_of(&target->hosts, db, error) < 0 || unpack_add_points(db, error) < 0)
        return -1;
    return functions_add_lists(db, error);
}

static int pass_fail(struct pass *pass)
{
    pass->failed = true;
    return db_query_error(pass->target->db, pass->error);
}

static bool is_detail(const struct pass *pass, size_t source)
{
    return sources[source].origin >= (pass->target->scope.ranks ? ROLLUP : DETAIL);
}

/* The table's own columns decide what is copied. */
static int pass_add_source(struct pass *pass, size_t source)
{
    if (source == USAGE) {
        pass->selects[source] = usage_sql(sources[source].query);
        return 0;
    }
    const struct source *own = &sources[source];
    sqlite3 *db = pass->target->db;
    AUTO_FREE char *all = must_format("SELECT * FROM %s", own->table);
    AUTO_STATEMENT sqlite3_stmt *shape = db_prepare(db, all, pass->error);
    if (!shape)
        return -1;
    AUTO_TEXTS struct texts names = {0};
    for (int i = 0; i < sqlite3_column_count(shape); i++)
        texts_add(&names, "[%s]", sqlite3_column_name(shape, i));
    AUTO_FREE char *columns = texts_join(&names, ",", SIZE_MAX);
    bool is_remade = own->origin == ROLLUP && is_detail(pass, source);
    AUTO_FREE char *select = own->origin == BULK
                                 ? must_format("SELECT %s FROM (%s)", columns, own->query)
                                 : node_rows_sql(columns, own->query);
    AUTO_FREE char *sql = must_format("%s%s", is_remade ? sql_read_node_rollups : "", select);
    pass->selects[source] = copy_node_sql(sql);
    pass->folds[source] = (struct fold){
        .rule = own->fold,
        .insert = db_prepare_insert(db, own->table, (int)names.count, pass->error),
    };
    pass->reads_detail |= is_detail(pass, source);
    pass->reads_bulk |= own->origin == BULK;
    return pass->folds[source].insert ? 0 : -1;
}

static void pass_clear(struct pass *pass)
{
    for (size_t i = 0; i < LENGTH(sources); i++) {
        free(pass->selects[i]);
        fold_clear(&pass->folds[i]);
        for (size_t reader = 0; reader < NODE_READERS; reader++)
            node_rows_clear(&pass->rows[reader][i]);
    }
    texts_clear(&pass->without_detail);
    texts_clear(&pass->with_old_detail);
}

static void bind_text(sqlite3_stmt *query, const char *name, const char *text)
{
    int place = sqlite3_bind_parameter_index(query, name);
    if (place > 0)
        sqlite3_bind_text(query, place, text, -1, SQLITE_TRANSIENT);
}

void copy_bind_side(const struct copy_target *target, sqlite3_stmt *query)
{
    bind_text(query, ":side", target->scope.side);
}

/* Bulk goes straight to its table. All else is held, until the node has been read in full. */
static int read_source(struct pass *pass, size_t source, const struct node *node,
                       struct error *error)
{
    const struct node_file *file = is_detail(pass, source) ? node->detail : node->state;
    sqlite3_stmt *row = db_prepare_kept(file->db, pass->selects[source], error);
    if (!row)
        return node_file_error(file, error);
    copy_bind_side(pass->target, row);
    bind_text(row, ":stem", node->stem);
    if (sources[source].origin != BULK)
        return node_rows_read(&pass->rows[node->reader][source], row) < 0
                   ? node_file_error(file, error)
                   : 0;
    int result;
    while ((result = sqlite3_step(row)) == SQLITE_ROW) {
        if (db_insert_row(pass->folds[source].insert, row) < 0)
            return pass_fail(pass);
    }
    return result == SQLITE_DONE ? 0 : node_file_error(file, error);
}

/* True in case of doubt: the queries that follow will tell what is wrong. */
static bool has_any(const struct node_file *file, const char *sql)
{
    struct error ignored;
    int64_t found;
    sqlite3_stmt *query = db_prepare_kept(file->db, sql, &ignored);
    return !query || db_step(query, &found, &ignored, "") < 0 || found;
}

/* Most of a large run's detail is of no use to a report on a few ranks. */
static bool has_wanted_detail(const struct pass *pass, const struct node *node)
{
    if (!node->detail || !pass->reads_detail || !pass->target->scope.ranks)
        return node->detail != NULL;
    return has_any(node->detail, "SELECT 1 FROM process WHERE selected(rank) LIMIT 1");
}

static int read_sources(struct pass *pass, const struct node *node, bool bulk, struct error *error)
{
    bool has_detail = has_wanted_detail(pass, node);
    bool has_unfinished =
        !bulk && has_any(node->state, "SELECT 1 FROM process WHERE state != 'exited' LIMIT 1");
    for (size_t i = 0; i < LENGTH(sources); i++) {
        if (!pass->selects[i] || (sources[i].origin == BULK) != bulk)
            continue;
        pass->rows[node->reader][i].count = 0;
        if (sources[i].is_of_unfinished && !has_unfinished)
            continue;
        if ((has_detail || !is_detail(pass, i)) && read_source(pass, i, node, error) < 0)
            return -1;
    }
    return 0;
}

/* A file that fails half-way leaves no rows. */
static int copy_bulk(struct pass *pass, const struct node *node, struct error *error)
{
    sqlite3 *db = pass->target->db;
    if (db_run(db, "SAVEPOINT node", error) < 0)
        return pass_fail(pass);
    if (read_sources(pass, node, true, error) == 0)
        return db_run(db, "RELEASE node", error) < 0 ? pass_fail(pass) : 0;
    KEEP_ERRNO;
    sqlite3_exec(db, "ROLLBACK TO node; RELEASE node", NULL, NULL, NULL);
    return -1;
}

static void store_rows(struct pass *pass, const struct node_rows *rows)
{
    usage_add(&pass->target->usage, &rows[USAGE]);
    for (size_t i = USAGE + 1; i < LENGTH(sources) && !pass->failed; i++) {
        if (pass->selects[i] && fold_add(&pass->folds[i], &rows[i]) < 0)
            pass_fail(pass);
    }
}

static int set_up_connection(sqlite3 *db, void *context, struct error *error)
{
    const struct pass *pass = context;
    return copy_set_up_node(pass->target, db, error);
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

static int copy_node(const struct node *node, void *context, struct error *error)
{
    struct pass *pass = context;
    if (read_sources(pass, node, false, error) < 0)
        return -1;
    node_await_turn(node);
    if (pass->failed)
        return 0;
    if (pass->reads_bulk && copy_bulk(pass, node, error) < 0)
        return pass->failed ? 0 : -1;
    store_rows(pass, pass->rows[node->reader]);
    hosts_check_file(&pass->target->hosts, node->stem, node->state->db, pass->target->warnings);
    note_age_of_detail(pass, node);
    return 0;
}

static void commit(struct pass *pass)
{
    for (size_t i = 0; i < LENGTH(sources) && !pass->failed; i++) {
        if (fold_flush(&pass->folds[i]) < 0)
            pass_fail(pass);
    }
    if (!pass->failed && db_run(pass->target->db, "COMMIT", pass->error) < 0)
        pass_fail(pass);
    if (pass->failed)
        sqlite3_exec(pass->target->db, "ROLLBACK", NULL, NULL, NULL);
}

static void describe_detail(struct pass *pass, struct texts *warnings)
{
    if (pass->without_detail.count > 0) {
        AUTO_FREE char *nodes = node_list_text(&pass->without_detail);
        AUTO_FREE char *text =
            must_format("there are only totals from %s, and no detail for this report", nodes);
        texts_add_once(warnings, text);
    }
    if (pass->with_old_detail.count > 0) {
        AUTO_FREE char *nodes = node_list_text(&pass->with_old_detail);
        AUTO_FREE char *text = must_format("the detail from %s is up to %.1f s older than the "
                                           "totals",
                                           nodes, pass->largest_lag_s);
        texts_add_once(warnings, text);
    }
}

/* `name` is that of the one node to read, or NULL. */
static int run_pass(struct copy_target *target, uint64_t tables, const char *name,
                    struct error *error)
{
    CLEANUP(pass_clear) struct pass pass = {.target = target, .error = error};
    for (size_t i = 0; i < LENGTH(sources); i++) {
        if ((tables & (1UL << i)) && pass_add_source(&pass, i) < 0)
            return -1;
    }
    if (db_run(target->db, "BEGIN", error) < 0)
        return -1;
    struct node_reading reading = {.name = name,
                                   .set_up = set_up_connection,
                                   .reader = copy_node,
                                   .context = &pass,
                                   .takes_turns = true};
    size_t read = node_read(target->directory, reading, target->warnings);
    commit(&pass);
    if (pass.failed)
        return -1;
    if (name)
        return 0;
    if (read == 0)
        return error_set(error, "nothing in %s can be read", target->directory);
    texts_clear(&target->detail_warnings);
    describe_detail(&pass, &target->detail_warnings);
    target->lacks_detail = pass.without_detail.count > 0;
    if (pass.reads_detail)
        texts_merge(target->warnings, &target->detail_warnings);
    if (pass.selects[USAGE])
        usage_finish(&target->usage);
    return tables & copy_status_tables() ? hosts_read(&target->hosts, target->db, error) : 0;
}

static int copy_busiest(struct copy_target *target, uint64_t tables, struct error *error)
{
    AUTO_STATEMENT sqlite3_stmt *row =
        db_prepare(target->db, "SELECT node, max(max_work_s) FROM " USAGE_NODES, error);
    if (!row || sqlite3_step(row) != SQLITE_ROW)
        return db_error(target->db, error);
    AUTO_FREE char *name = must_strdup(row_text(row, 0));
    sqlite3_reset(row);
    return *name ? run_pass(target, tables, name, error) : 0;
}

static uint64_t tables_of_busiest(void)
{
    uint64_t tables = 0;
    for (size_t i = 0; i < LENGTH(sources); i++)
        tables |= text_starts_with(sources[i].table, BUSIEST) ? 1UL << i : 0;
    return tables;
}

static int copy_missing(struct copy_target *target, uint64_t tables, struct error *error)
{
    uint64_t missing = tables & ~target->copied;
    target->copied |= missing;
    if (missing & tables_of_busiest())
        return copy_busiest(target, missing, error);
    return missing ? run_pass(target, missing, NULL, error) : 0;
}

int copy_tables(struct copy_target *target, uint64_t tables, struct error *error)
{
    /* To sum up by node, a node must know where the others' ranks are. */
    if (tables & copy_table_named("merged_node_pairs") &&
        copy_missing(target, copy_status_tables(), error) < 0)
        return -1;
    uint64_t last = tables & tables_of_busiest();
    if (copy_missing(target, (tables & ~last) | (last ? 1UL << USAGE : 0), error) < 0)
        return -1;
    return copy_missing(target, last, error);
}
