#include "sql/read/usage.h"

#include <math.h>

#define LONG_RUN_S 10
#define LEAST_WATCHED 0.1 /* of such a run */

/* clang-format off */
/* The columns of a node file's view rank_usage, and then those that are worked out here. */
#define RECORDED(INT, REAL, TEXT)                                                                 \
    INT(rank) TEXT(node) TEXT(state) REAL(elapsed_s) REAL(mpi_s) INT(max_rss_bytes) TEXT(groups)  \
    REAL(watched_s) REAL(cpu_s) REAL(running_s) REAL(queued_s) INT(threads) TEXT(cpus)            \
    INT(read_bytes) INT(write_bytes) INT(growth_bytes) INT(least_growth_bytes)                    \
    INT(node_memory_bytes) REAL(sampled_s) REAL(sampled_mpi_s) REAL(init_s) REAL(finalize_s)      \
    REAL(message_s) INT(message_bytes) INT(message_calls) INT(messages) INT(small_messages)       \
    REAL(collective_s) INT(collective_bytes) INT(collectives) REAL(poll_s) INT(polls)             \
    REAL(collective_file_s) REAL(mpi_file_s) REAL(file_s) INT(omp_threads) REAL(omp_region_s)     \
    REAL(omp_barrier_s) REAL(omp_lock_s) INT(lock_threads) REAL(lock_s)
#define DIVIDED(INT, REAL)                                                                        \
    REAL(startup_s) REAL(run_s) REAL(compute_s) REAL(communication_s) REAL(omp_s) REAL(io_s)      \
    REAL(busy_s) REAL(work_s) REAL(queued_busy_s) REAL(queued_mpi_s) REAL(asleep_s) REAL(own_io_s) \
    REAL(not_mpi_s) INT(moved_bytes)

#define PLACE(name) AT_##name,
#define AS_INTEGER(name) {#name, SQLITE_INTEGER},
#define AS_REAL(name) {#name, SQLITE_FLOAT},
#define AS_TEXT(name) {#name, SQLITE_TEXT},

enum { RECORDED(PLACE, PLACE, PLACE) DIVIDED(PLACE, PLACE) };
static const struct sheet_heading rank_headings[] = {
    RECORDED(AS_INTEGER, AS_REAL, AS_TEXT) DIVIDED(AS_INTEGER, AS_REAL)
};

/* A node's columns after `node` and `ranks`. Each is of one column of its ranks, and is taken from
 * the rank with the least or the most of another, or else is the average. */
#define OF_NODE(EXTREME, AVERAGE)                                                                 \
    EXTREME(first_rank, SQLITE_INTEGER, rank, LEAST, rank)                                        \
    EXTREME(last_rank, SQLITE_INTEGER, rank, MOST, rank)                                          \
    AVERAGE(startup_s) AVERAGE(run_s) AVERAGE(compute_s) AVERAGE(communication_s) AVERAGE(omp_s)  \
    AVERAGE(io_s) AVERAGE(busy_s) AVERAGE(work_s) AVERAGE(queued_busy_s)                          \
    EXTREME(max_run_s, SQLITE_FLOAT, run_s, MOST, run_s)                                          \
    EXTREME(max_busy_s, SQLITE_FLOAT, busy_s, MOST, busy_s)                                       \
    EXTREME(max_queued_busy_s, SQLITE_FLOAT, queued_busy_s, MOST, queued_busy_s)                  \
    EXTREME(max_queued_mpi_s, SQLITE_FLOAT, queued_mpi_s, MOST, queued_mpi_s)                     \
    EXTREME(max_own_io_s, SQLITE_FLOAT, own_io_s, MOST, own_io_s)                                 \
    EXTREME(min_not_mpi_s, SQLITE_FLOAT, not_mpi_s, LEAST, not_mpi_s)                             \
    EXTREME(max_not_mpi_s, SQLITE_FLOAT, not_mpi_s, MOST, not_mpi_s)                              \
    EXTREME(min_work_s, SQLITE_FLOAT, work_s, LEAST, work_s)                                      \
    EXTREME(idlest_rank, SQLITE_INTEGER, rank, LEAST, work_s)                                     \
    EXTREME(max_work_s, SQLITE_FLOAT, work_s, MOST, work_s)                                       \
    EXTREME(busiest_rank, SQLITE_INTEGER, rank, MOST, work_s)                                     \
    EXTREME(busiest_busy_s, SQLITE_FLOAT, busy_s, MOST, work_s)

#define EXTREME_HEADING(name, type, of, way, by) {#name, type},
#define EXTREME_SUMMARY(name, type, of, way, by) {AT_##of, way, AT_##by},
#define AVERAGE_SUMMARY(name) {AT_##name, MEAN, AT_##name},

static const struct sheet_heading node_headings[] = {
    {"node", SQLITE_TEXT}, {"ranks", SQLITE_INTEGER}, OF_NODE(EXTREME_HEADING, AS_REAL)
};
static const struct summary {
    size_t of;
    enum { MEAN, LEAST, MOST } way;
    size_t by;
} summaries[] = {OF_NODE(EXTREME_SUMMARY, AVERAGE_SUMMARY)};
/* clang-format on */

char *usage_sql(const char *source)
{
    AUTO_TEXTS struct texts names = {0};
    for (size_t i = 0; i < AT_startup_s; i++)
        texts_add(&names, "[%s]", rank_headings[i].name);
    AUTO_FREE char *list = texts_join(&names, ",", SIZE_MAX);
    return node_rows_sql(list, source);
}

int usage_attach(struct usage *usage, sqlite3 *db, struct error *error)
{
    usage->ranks = sheet_start(rank_headings, LENGTH(rank_headings));
    usage->nodes = sheet_start(node_headings, LENGTH(node_headings));
    if (sheet_attach(&usage->ranks, db, USAGE_RANKS, error) < 0)
        return -1;
    return sheet_attach(&usage->nodes, db, USAGE_NODES, error);
}

void usage_add(struct usage *usage, const struct node_rows *rows)
{
    sheet_add_rows(&usage->ranks, rows);
}

/* As in SQL, what was not measured makes these unknown too, and so does a division by zero. */
static double least(double a, double b)
{
    return a < b || isnan(a) ? a : b;
}

static double most(double a, double b)
{
    return a > b || isnan(a) ? a : b;
}

static double over(double a, double b)
{
    return b == 0 ? NAN : a / b;
}

static double or_zero(double a)
{
    return isnan(a) ? 0 : a;
}

#define GET(name) sheet_get(ranks, row, AT_##name)
#define SET(name, value) sheet_set(ranks, row, AT_##name, value)

/* A rank that is done early waits in MPI_Finalize, so only the shortest of those is start-up.
 * Returns the longest run. */
static double set_start_up_aside(struct sheet *ranks)
{
    double finalize_s = NAN, longest_s = NAN;
    for (size_t row = 0; row < ranks->count; row++)
        finalize_s = fmin(finalize_s, GET(finalize_s));
    for (size_t row = 0; row < ranks->count; row++) {
        SET(startup_s, least(GET(init_s) + finalize_s, GET(elapsed_s)));
        SET(run_s, GET(elapsed_s) - GET(startup_s));
        longest_s = fmax(longest_s, GET(run_s));
    }
    return longest_s;
}

/* The kernel does not say where a thread was when it was queued for a CPU. That time is shared out
 * by how much of each side, inside MPI and outside, neither samples nor sleep account for. */
static void divide_queueing(struct sheet *ranks, size_t row, double outside_s)
{
    double run_s = GET(run_s), queued_s = GET(queued_s), inside_s = run_s - outside_s;
    /* The kernel's figures may cover less than the run, or MPI_Finalize as well. A glimpse of a
     * long run says nothing of the rest. */
    double all_s = or_zero(least(queued_s * most(over(run_s, GET(watched_s)), 1),
                                 over(run_s * queued_s, GET(running_s) + queued_s)));
    if (run_s > LONG_RUN_S && GET(watched_s) < LEAST_WATCHED * run_s)
        all_s = 0;
    SET(asleep_s, most(or_zero(GET(watched_s) - GET(running_s) - queued_s), 0));
    double outer_gap_s = most(
        outside_s - or_zero(over(GET(sampled_s), GET(threads))) - GET(asleep_s), 1e-6 * outside_s);
    double inner_gap_s = most(inside_s - or_zero(GET(sampled_mpi_s)), 1e-6 * inside_s);
    SET(queued_busy_s,
        least(or_zero(over(all_s * outer_gap_s, outer_gap_s + inner_gap_s)), outside_s));
    SET(queued_mpi_s, all_s - GET(queued_busy_s));
}

static void divide(struct sheet *ranks, size_t row, double stretch)
{
    double mpi_s = or_zero(GET(mpi_s)), startup_s = GET(startup_s);
    double outside_s = most(GET(elapsed_s) - most(mpi_s - GET(mpi_file_s), startup_s), 0);
    SET(communication_s, most(mpi_s - startup_s - GET(collective_file_s) - GET(mpi_file_s), 0));
    SET(not_mpi_s, GET(run_s) - GET(communication_s));
    SET(moved_bytes, GET(read_bytes) + GET(write_bytes));
    SET(own_io_s, least(GET(file_s) + GET(mpi_file_s), outside_s));
    SET(io_s, GET(own_io_s) + GET(collective_file_s));
    SET(omp_s, least(or_zero(GET(omp_barrier_s) + GET(omp_lock_s)), outside_s - GET(own_io_s)));
    SET(compute_s, outside_s - GET(own_io_s) - GET(omp_s));
    divide_queueing(ranks, row, outside_s);
    SET(busy_s, outside_s * stretch);
    SET(work_s, (outside_s - GET(queued_busy_s)) * stretch);
}

struct node_sums {
    double ranks;
    double figures[LENGTH(summaries)], extremes[LENGTH(summaries)];
};

static void add_to_node(struct node_sums *sums, const struct sheet *ranks, size_t row)
{
    for (size_t i = 0; i < LENGTH(summaries); i++) {
        double by = sheet_get(ranks, row, summaries[i].by);
        if (summaries[i].way == MEAN) {
            sums->figures[i] += by;
        } else if (sums->ranks == 0 ||
                   (summaries[i].way == MOST ? by > sums->extremes[i] : by < sums->extremes[i])) {
            sums->extremes[i] = by;
            sums->figures[i] = sheet_get(ranks, row, summaries[i].of);
        }
    }
    sums->ranks++;
}

static void sum_up_nodes(const struct sheet *ranks, struct sheet *nodes)
{
    /* By the number of the node's name. */
    AUTO_FREE struct node_sums *all = must_calloc(ranks->texts.count, sizeof *all);
    for (size_t row = 0; row < ranks->count; row++) {
        if (!isnan(GET(run_s)) && !isnan(GET(node)))
            add_to_node(&all[(size_t)GET(node)], ranks, row);
    }
    for (size_t name = 0; name < ranks->texts.count; name++) {
        const struct node_sums *sums = &all[name];
        if (sums->ranks == 0)
            continue;
        double values[LENGTH(node_headings)] = {sheet_add_text(nodes, ranks->texts.items[name]),
                                                sums->ranks};
        for (size_t i = 0; i < LENGTH(summaries); i++)
            values[2 + i] = sums->figures[i] / (summaries[i].way == MEAN ? sums->ranks : 1);
        sheet_add(nodes, values);
    }
}

void usage_finish(struct usage *usage)
{
    struct sheet *ranks = &usage->ranks;
    double longest_s = set_start_up_aside(ranks), running = sheet_find_text(ranks, "running");
    /* Nodes publish at different moments, which must not look like imbalance. */
    for (size_t row = 0; row < ranks->count; row++)
        divide(ranks, row, GET(state) == running && GET(run_s) > 0 ? longest_s / GET(run_s) : 1);
    sum_up_nodes(ranks, &usage->nodes);
}

void usage_empty(struct usage *usage)
{
    sheet_empty(&usage->ranks);
    sheet_empty(&usage->nodes);
}

void usage_clear(struct usage *usage)
{
    sheet_clear(&usage->ranks);
    sheet_clear(&usage->nodes);
}
