#include "cli/perfq/counts/profile.h"

#include <math.h>

#include "cli/perfq/counts/cursor.h"
#include "cli/perfq/counts/notes.h"
#include "sql/read/node.h"
#include "sql/reports/report_sql.h"

/* The columns of counted-paths.sql. */
enum {
    PATH = 1,
    THREAD,
    IS_ROOT,
    NAME,
    GROUP,
    OUTERMOST,
    CALLS,
    SUBRS,
    BYTES,
    INCL_S,
    EXCL_S
};

/* Those of rank-counts.sql, and of rank-times.sql. */
enum {
    EVENT = 1,
    VALUE,
    ESTIMATED,
    NOTE
};
enum {
    RANK,
    ELAPSED_S
};

static struct counted_routine *find_routine(struct profile *profile, int64_t thread,
                                            const char *name, const char *group)
{
    uint64_t key = hash_text(hash_text(hash_number(HASH_START, (uint64_t)thread), name), group);
    struct counted_routine *routine;
    for (; (routine = map_get(&profile->by_name, key)); key++) {
        if (routine->thread == thread && strcmp(routine->name, name) == 0 &&
            strcmp(routine->group, group) == 0)
            return routine;
    }
    routine = must_calloc(1, sizeof *routine);
    *routine = (struct counted_routine){.number = profile->routines.count,
                                        .thread = thread,
                                        .name = must_strdup(name),
                                        .group = must_strdup(group)};
    return *array_push(&profile->routines) = must_put(&profile->by_name, key, routine);
}

static void read_total(struct profile *profile, const struct measures *measures,
                       struct cursor *totals, double elapsed_s)
{
    struct reading reading;
    reading_start(&reading, elapsed_s, elapsed_s);
    for (; cursor_at(totals, profile->rank); cursor_next(totals)) {
        sqlite3_stmt *row = totals->row;
        int place = measures_place(measures, row_text(row, EVENT));
        if (place < 0)
            continue;
        bool is_missing = sqlite3_column_type(row, VALUE) == SQLITE_NULL;
        int64_t value = sqlite3_column_int64(row, VALUE);
        if (!is_missing)
            reading_add(&reading, place, value, value, sqlite3_column_int(row, ESTIMATED));
        char **note = &(is_missing ? profile->reasons.missing : profile->reasons.remark)[place];
        if (!*note && *row_text(row, NOTE))
            *note = must_strdup(row_text(row, NOTE));
    }
    profile->reasons.estimated = reading.estimated;
    sums_add(&profile->total, &reading, true);
    sums_close_rank(&profile->total);
}

static void read_routines(struct profile *profile, const struct measures *measures,
                          struct cursor *paths, struct cursor *counts, bool threads_apart)
{
    for (; cursor_at(paths, profile->rank); cursor_next(paths)) {
        sqlite3_stmt *row = paths->row;
        int64_t thread = sqlite3_column_int64(row, THREAD);
        struct counted_routine *routine = find_routine(profile, threads_apart ? thread : NO_THREAD,
                                                       row_text(row, NAME), row_text(row, GROUP));
        bool outermost = sqlite3_column_int(row, OUTERMOST);
        routine->ranks = 1;
        routine->is_root |= sqlite3_column_int(row, IS_ROOT) && (threads_apart || thread == 0);
        routine->calls += sqlite3_column_int64(row, CALLS);
        routine->subrs += sqlite3_column_int64(row, SUBRS);
        routine->bytes += sqlite3_column_int64(row, BYTES);
        routine->incl_s += outermost ? sqlite3_column_double(row, INCL_S) : 0;

        struct reading reading;
        reading_start(&reading, sqlite3_column_double(row, INCL_S),
                      sqlite3_column_double(row, EXCL_S));
        cursor_take_path(counts, measures, profile->rank, sqlite3_column_int64(row, PATH),
                         &reading);
        if (reading.counted || sqlite3_column_int64(row, CALLS) > 0)
            sums_add(&routine->sums, &reading, outermost);
    }
    for (size_t i = 0; i < profile->routines.count; i++)
        sums_close_rank(&profile->routines.items[i]->sums);
}

int profile_each_rank(struct request *request, const struct measures *measures, bool threads_apart,
                      profile_visitor *visit, void *context)
{
    const struct walk_query counted_paths = {sql_reports_counted_paths, WALK_BY_RANK,
                                             sql_reports_counted_paths_on_node};
    AUTO_CURSOR struct cursor paths = {0}, counts = {0}, totals = {0}, ranks = {0};
    if (measures->in_paths && (cursor_open(&paths, request, counted_paths) < 0 ||
                               cursor_open(&counts, request, cursor_path_counts) < 0))
        return -1;
    if (cursor_open(&totals, request, (struct walk_query){.sql = sql_reports_rank_counts}) < 0 ||
        cursor_open(&ranks, request, (struct walk_query){.sql = sql_reports_rank_times}) < 0)
        return -1;

    AUTO_SUMS struct sums total = {0};
    for (bool goes_on = true; ranks.row; cursor_next(&ranks)) {
        AUTO_PROFILE struct profile profile = {.rank = sqlite3_column_int64(ranks.row, RANK)};
        struct cell elapsed = cell_from_row(ranks.row, ELAPSED_S);
        read_total(&profile, measures, &totals, elapsed.kind == CELL_REAL ? elapsed.real : NAN);
        sums_merge(&total, &profile.total);
        if (goes_on) {
            read_routines(&profile, measures, &paths, &counts, threads_apart);
            goes_on = visit(&profile, context);
        }
    }
    notes_warn_of_gaps(measures, &total, request);
    return cursor_check(&paths, request) < 0 || cursor_check(&counts, request) < 0 ||
                   cursor_check(&totals, request) < 0
               ? -1
               : cursor_check(&ranks, request);
}

struct counted_routine *profile_merge(struct profile *job, const struct counted_routine *routine)
{
    struct counted_routine *sum = find_routine(job, routine->thread, routine->name, routine->group);
    sum->is_root |= routine->is_root;
    sum->ranks += routine->ranks;
    sum->calls += routine->calls;
    sum->subrs += routine->subrs;
    sum->bytes += routine->bytes;
    sum->incl_s += routine->incl_s;
    sums_merge(&sum->sums, &routine->sums);
    return sum;
}

static int compare(const void *left, const void *right)
{
    const struct counted_routine *a = *(void *const *)left, *b = *(void *const *)right;
    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    if (a->is_root != b->is_root)
        return b->is_root - a->is_root;
    if (a->incl_s != b->incl_s)
        return a->incl_s > b->incl_s ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

void profile_sort(struct profile *profile)
{
    if (profile->routines.count > 0)
        qsort(profile->routines.items, profile->routines.count, sizeof(void *), compare);
}

void profile_clear(struct profile *profile)
{
    for (size_t i = 0; i < profile->routines.count; i++) {
        struct counted_routine *routine = profile->routines.items[i];
        sums_clear(&routine->sums);
        free(routine->name);
        free(routine->group);
        free(routine);
    }
    free(profile->routines.items);
    map_clear(&profile->by_name);
    reasons_clear(&profile->reasons);
    sums_clear(&profile->total);
}
