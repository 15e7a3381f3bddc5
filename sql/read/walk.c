#include "sql/read/walk.h"

#include "sql/layout.h"
#include "sql/read/copy.h"
#include "sql/read/drive.h"
#include "sql/read/node.h"
#include "sql/read/read_sql.h"
#include "support/progress.h"

#define ATTEMPTS 4 /* at a file that is replaced on NFS while it is being read */

struct walk {
    const struct copy_target *target;
    sqlite3_stmt *merged; /* NULL if the rows come from the nodes */
    int result;           /* of the last step */

    char *sql;
    struct drive drive;
    sqlite3_stmt *row;
    size_t next_host;
    int passed_over;
    struct progress progress;
};

/* The views of the run that are made of others are defined once, for the merged run. */
static int set_up_connection(sqlite3 *db, void *context, struct error *error)
{
    const struct copy_target *target = context;
    if (copy_set_up_node(target, db, error) < 0 || db_run(db, sql_read_on_node, error) < 0)
        return -1;
    AUTO_STATEMENT sqlite3_stmt *view =
        db_prepare(target->db,
                   "SELECT 'CREATE TEMP' || substr(sql, length('CREATE ')) FROM sqlite_master"
                   " WHERE name IN ('rank_timing', 'thread_timing')",
                   error);
    while (view && sqlite3_step(view) == SQLITE_ROW) {
        if (db_run(db, row_text(view, 0), error) < 0)
            return -1;
    }
    return view ? 0 : -1;
}

static bool can_go_by_nodes(const struct hosts *hosts, enum walk_promise promise)
{
    if (promise == WALK_MERGED || hosts->all.count == 0)
        return false;
    return promise == WALK_ANY ||
           (!hosts->has_repeats && (promise == WALK_WHOLE_RANKS || !hosts->is_interleaved));
}

struct walk *walk_create(struct merge *merge, struct walk_query query, struct error *error)
{
    AUTO_WALK struct walk *walk = must_calloc(1, sizeof *walk);
    const struct copy_target *target = walk->target = merge_target(merge);
    walk->result = SQLITE_ROW;
    if (query.promise != WALK_MERGED && merge_load(merge, error) < 0)
        return NULL;
    if (!can_go_by_nodes(&target->hosts, query.promise)) {
        walk->merged = merge_prepare(merge, query.sql, error);
        return walk->merged && merge_load(merge, error) == 0 ? TAKE(walk) : NULL;
    }
    walk->sql = query.node_sql ? copy_node_sql(query.node_sql) : must_strdup(query.sql);
    walk->drive = (struct drive){.set_up = set_up_connection, .context = (void *)target};
    walk->progress = progress_begin("Reading nodes", target->hosts.all.count);
    texts_merge(target->warnings, &target->detail_warnings);
    return TAKE(walk);
}

void walk_destroy(struct walk *walk)
{
    if (!walk)
        return;
    progress_end(&walk->progress);
    sqlite3_finalize(walk->merged);
    drive_close(&walk->drive);
    free(walk->sql);
    free(walk);
}

static void pass_over(struct walk *walk, struct error *error)
{
    const char *stem = walk->target->hosts.all.items[walk->next_host - 1].stem;
    error_set(error, "cannot read %s%s: %s", stem, LAYOUT_WHOLE, error->text);
    texts_add_once(walk->target->warnings, error->text);
    AUTO_STATEMENT sqlite3_stmt *forget =
        db_prepare(walk->target->db, "DELETE FROM merged_hosts WHERE stem = ?", error);
    if (forget)
        db_step(forget, NULL, error, "t", stem);
    walk->passed_over++;
    walk->row = NULL;
}

static int first_step(struct walk *walk, const struct host *host, struct error *error)
{
    AUTO_FREE char *path = must_format("%s%s", host->stem, LAYOUT_WHOLE);
    if (drive_load(&walk->drive, path, error) < 0)
        return errno == ENOENT ? SQLITE_DONE : -1; /* a node with only a digest */
    hosts_check_file(&walk->target->hosts, host->stem, walk->drive.db, walk->target->warnings);
    walk->row = db_prepare_kept(walk->drive.db, walk->sql, error);
    if (!walk->row)
        return -1;
    copy_bind_side(walk->target, walk->row);
    int result = sqlite3_step(walk->row);
    return result == SQLITE_ROW || result == SQLITE_DONE ? result : db_error(walk->drive.db, error);
}

/* Whether the node has a row. */
static bool enter_node(struct walk *walk, const struct host *host)
{
    struct error error;
    int result;
    for (int attempt = 1; (result = first_step(walk, host, &error)) < 0; attempt++) {
        if (attempt == ATTEMPTS || errno != ESTALE) {
            pass_over(walk, &error);
            break;
        }
    }
    return result == SQLITE_ROW;
}

static sqlite3_stmt *next_from_nodes(struct walk *walk)
{
    int result = walk->row ? sqlite3_step(walk->row) : SQLITE_DONE;
    if (result == SQLITE_ROW)
        return walk->row;
    if (result != SQLITE_DONE) {
        struct error error;
        db_error(walk->drive.db, &error);
        pass_over(walk, &error);
    }
    const struct hosts *hosts = &walk->target->hosts;
    while (walk->next_host < hosts->all.count) {
        const struct host *host = &hosts->all.items[walk->next_host++];
        progress_advance(&walk->progress, 1);
        if (host->is_chosen && enter_node(walk, host))
            return walk->row;
    }
    progress_end(&walk->progress);
    return walk->row = NULL;
}

sqlite3_stmt *walk_next(struct walk *walk)
{
    if (!walk->merged)
        return next_from_nodes(walk);
    if (walk->result == SQLITE_ROW)
        walk->result = sqlite3_step(walk->merged);
    return walk->result == SQLITE_ROW ? walk->merged : NULL;
}

int walk_check(const struct walk *walk, struct error *error)
{
    const struct copy_target *target = walk->target;
    if (walk->result != SQLITE_ROW && walk->result != SQLITE_DONE)
        return db_query_error(target->db, error);
    if (walk->passed_over > 0 && (size_t)walk->passed_over == target->hosts.all.count)
        return error_set(error, "nothing in %s can be read", target->directory);
    return walk->passed_over;
}
