#include "sql/rollup.h"

#include <math.h>
#include <stdbool.h>

#include "sql/db.h"
#include "sql/store_sql.h"
#include "support/alloc.h"

/* The table `total` is made here, in one pass: in SQL it takes four sorts of all paths, which is
 * half of a collector's work. tests/total.sql says the same in SQL, and a test compares them. */

/* One region on one rank, or on all so far. */
struct sums {
    __int128 calls, bytes;
    double excl_s, incl_s;
    bool is_estimate;
};

struct total {
    struct sums all, own;
    bool is_open; /* the current rank has entered it */
    size_t ranks;
    double excl_min_s, excl_max_s, incl_min_s, incl_max_s;
    int64_t excl_min_rank, excl_max_rank, idle_rank;
};

struct pass {
    struct map totals; /* by region */
    ARRAY(struct total *) open;
    ARRAY(int64_t) ranks; /* those that have paths, in rising order */
};

static void clear_pass(struct pass *pass)
{
    MAP_FOREACH (slot, &pass->totals)
        free(slot->value);
    map_clear(&pass->totals);
    free(pass->open.items);
    free(pass->ranks.items);
}

static void add_sums(struct sums *to, const struct sums *part)
{
    to->calls += part->calls;
    to->bytes += part->bytes;
    to->excl_s += part->excl_s;
    to->incl_s += part->incl_s;
    to->is_estimate |= part->is_estimate;
}

static void add_path(struct pass *pass, sqlite3_stmt *row)
{
    uint64_t region = (uint64_t)sqlite3_column_int64(row, 0);
    struct total *total = map_get(&pass->totals, region);
    if (!total) {
        total = must_put(&pass->totals, region, must_calloc(1, sizeof *total));
        total->excl_min_s = total->incl_min_s = INFINITY;
        total->excl_max_s = total->incl_max_s = -INFINITY;
        total->idle_rank = -1;
    }
    if (!total->is_open)
        *array_push(&pass->open) = total;
    total->is_open = true;
    add_sums(&total->own,
             &(struct sums){sqlite3_column_int64(row, 1), sqlite3_column_int64(row, 2),
                            sqlite3_column_double(row, 3), sqlite3_column_double(row, 4),
                            sqlite3_column_int(row, 5)});
}

/* Until a rank is found idle, the region's ranks are the first of all. */
static void look_for_idle(const struct pass *pass, struct total *total)
{
    if (total->idle_rank < 0 && total->ranks < pass->ranks.count)
        total->idle_rank = pass->ranks.items[total->ranks];
}

static void close_rank(struct pass *pass, int64_t rank)
{
    if (pass->open.count == 0)
        return;
    while (pass->open.count > 0) {
        struct total *total = pass->open.items[--pass->open.count];
        look_for_idle(pass, total);
        if (total->own.excl_s < total->excl_min_s) {
            total->excl_min_s = total->own.excl_s;
            total->excl_min_rank = rank;
        }
        if (total->own.excl_s > total->excl_max_s) {
            total->excl_max_s = total->own.excl_s;
            total->excl_max_rank = rank;
        }
        total->incl_min_s = fmin(total->incl_min_s, total->own.incl_s);
        total->incl_max_s = fmax(total->incl_max_s, total->own.incl_s);
        add_sums(&total->all, &total->own);
        total->ranks++;
        total->own = (struct sums){0};
        total->is_open = false;
    }
    *array_push(&pass->ranks) = rank;
}

static int read_paths(sqlite3 *db, struct pass *pass, struct error *error)
{
    sqlite3_stmt *processes =
        db_prepare_kept(db, "SELECT id, rank FROM process ORDER BY rank", error);
    sqlite3_stmt *paths = db_prepare_kept(db,
                                          "SELECT region, calls, bytes, excl_s, incl_s * outermost,"
                                          " estimated FROM path WHERE process = ?",
                                          error);
    if (!processes || !paths)
        return -1;
    int64_t rank = -1;
    int result = 0;
    while (result == 0 && sqlite3_step(processes) == SQLITE_ROW) {
        if (sqlite3_column_int64(processes, 1) != rank)
            close_rank(pass, rank);
        rank = sqlite3_column_int64(processes, 1);
        sqlite3_bind_int64(paths, 1, sqlite3_column_int64(processes, 0));
        while (sqlite3_step(paths) == SQLITE_ROW)
            add_path(pass, paths);
        result = sqlite3_reset(paths) == SQLITE_OK ? 0 : db_error(db, error);
    }
    close_rank(pass, rank);
    return sqlite3_reset(processes) == SQLITE_OK ? result : db_error(db, error);
}

/* A real number is better than no profile. */
static void bind_sum(sqlite3_stmt *insert, int at, __int128 sum)
{
    if (sum == (int64_t)sum)
        sqlite3_bind_int64(insert, at, (int64_t)sum);
    else
        sqlite3_bind_double(insert, at, (double)sum);
}

static int write_totals(sqlite3 *db, const struct pass *pass, struct error *error)
{
    sqlite3_stmt *insert = db_prepare_kept(
        db,
        "INSERT INTO total (region, ranks, excl_sum_s, excl_min_s, excl_min_rank, excl_max_s,"
        " excl_max_rank, incl_sum_s, incl_min_s, incl_max_s, estimated, idle_rank, calls, bytes)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        error);
    if (!insert || db_run_kept(db, "DELETE FROM total", error) < 0)
        return -1;
    MAP_FOREACH (slot, &pass->totals) {
        struct total *total = slot->value;
        look_for_idle(pass, total);
        bind_sum(insert, 13, total->all.calls);
        bind_sum(insert, 14, total->all.bytes);
        if (db_step(insert, NULL, error, "iiddididddiI", (int64_t)slot->key, (int64_t)total->ranks,
                    total->all.excl_s, total->excl_min_s, total->excl_min_rank, total->excl_max_s,
                    total->excl_max_rank, total->all.incl_s, total->incl_min_s, total->incl_max_s,
                    (int64_t)total->all.is_estimate, total->idle_rank) < 0)
            return -1;
    }
    return 0;
}

int rollup_rebuild(sqlite3 *db, struct error *error)
{
    CLEANUP(clear_pass) struct pass pass = {0};
    if (read_paths(db, &pass, error) < 0 || write_totals(db, &pass, error) < 0 ||
        db_run_kept(db, sql_collector_rollup, error) < 0)
        return -1;
    return db_run_kept(db, sql_collector_sample_rollup, error);
}
