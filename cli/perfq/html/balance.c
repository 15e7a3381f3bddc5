#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "cli/perfq/html/packed.h"
#include "cli/perfq/html/parts.h"
#include "sql/read/node.h"
#include "sql/reports/report_sql.h"

#define MOST_VALUES 65536 /* ranks times routines */
#define LEAST_ROUTINES 4
#define MOST_ROUTINES 60
#define ROOM_FOR_THREADS 100000

/* The columns of html-heaviest.sql are the first two of html-rank-times.sql. */
enum {
    NAME,
    GROUP,
    ESTIMATED,
    RANK = ESTIMATED,
    SECONDS
};

/* What a rank has published. Without it, the rank's time in a routine is unknown, and not 0. */
enum {
    HAS_PATHS = 1,
    HAS_SAMPLES = 2
};

struct spread {
    json_t *about;
    unsigned needs;
    double *seconds; /* by a rank's place */
};

struct spreads {
    ARRAY(struct spread) routines;
    struct map places_of_routines, places_of_ranks;
    ARRAY(unsigned) has; /* by a rank's place */
};

struct addend {
    double *slot;
    double seconds;
};

static void spreads_clear(struct spreads *spreads)
{
    for (size_t i = 0; i < spreads->routines.count; i++) {
        json_decref(spreads->routines.items[i].about);
        free(spreads->routines.items[i].seconds);
    }
    free(spreads->routines.items);
    free(spreads->has.items);
    map_clear(&spreads->places_of_routines);
    map_clear(&spreads->places_of_ranks);
}

static uint64_t key_of(sqlite3_stmt *row)
{
    return hash_text(hash_text(HASH_START, row_text(row, NAME)), row_text(row, GROUP));
}

static unsigned source_of(sqlite3_stmt *row)
{
    return strcmp(row_text(row, GROUP), "sampled") == 0 ? HAS_SAMPLES : HAS_PATHS;
}

/* The rank is the first column of html-ranks.sql. */
static void place_ranks(struct spreads *spreads, const json_t *rows)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_int_t rank = json_integer_value(json_array_get(json_array_get(rows, i), 0));
        must_put(&spreads->places_of_ranks, (uint64_t)rank, map_value_of((int)i));
        *array_push(&spreads->has) = 0;
    }
}

static int choose_routines(struct spreads *spreads, struct request *request)
{
    size_t ranks = spreads->has.count;
    size_t most = MIN(MAX(MOST_VALUES / (ranks + 1), LEAST_ROUTINES), MOST_ROUTINES);
    AUTO_STATEMENT sqlite3_stmt *row = request_query(request, sql_reports_html_heaviest);
    if (!row)
        return -1;
    int result = SQLITE_DONE;
    while (spreads->routines.count < most && (result = sqlite3_step(row)) == SQLITE_ROW) {
        must_put(&spreads->places_of_routines, key_of(row),
                 map_value_of((int)spreads->routines.count));
        *array_push(&spreads->routines) = (struct spread){
            .about = json_pack("{s:o, s:o, s:b}", "name", value_of_column(row, NAME), "group",
                               value_of_column(row, GROUP), "estimated",
                               sqlite3_column_int(row, ESTIMATED)),
            .needs = HAS_PATHS | source_of(row),
            .seconds = must_calloc(ranks + 1, sizeof(double)),
        };
    }
    return result == SQLITE_ROW || result == SQLITE_DONE ? 0 : request_query_failed(request, row);
}

/* NULL if the row's rank or routine is not shown. */
static double *slot_of(const struct spreads *spreads, sqlite3_stmt *row)
{
    void *routine = map_get(&spreads->places_of_routines, key_of(row));
    void *rank = map_get(&spreads->places_of_ranks, (uint64_t)sqlite3_column_int64(row, RANK));
    return rank && routine ? &spreads->routines.items[map_int_of(routine)].seconds[map_int_of(rank)]
                           : NULL;
}

/* Nothing is added until all has been read, since a node that fails may be read again. */
static int read_samples_of_node(const struct node *node, void *spreads, struct error *error)
{
    if (!node->detail)
        return 0;
    sqlite3_stmt *row = db_prepare_kept(node->detail->db, sql_reports_html_rank_samples, error);
    ARRAY(struct addend) addends = {0};
    int result = SQLITE_ERROR;
    while (row && (result = sqlite3_step(row)) == SQLITE_ROW) {
        double *slot = slot_of(spreads, row);
        if (slot)
            *array_push(&addends) = (struct addend){slot, sqlite3_column_double(row, SECONDS)};
    }
    for (size_t i = 0; result == SQLITE_DONE && i < addends.count; i++)
        *addends.items[i].slot += addends.items[i].seconds;
    free(addends.items);
    return result == SQLITE_DONE ? 0 : node_file_error(node->detail, error);
}

static int read_times(struct spreads *spreads, struct request *request)
{
    AUTO_WALK struct walk *walk =
        request_walk(request, (struct walk_query){sql_reports_html_rank_times, WALK_ANY, NULL});
    if (!walk)
        return -1;
    for (sqlite3_stmt *row; (row = walk_next(walk));) {
        void *rank = map_get(&spreads->places_of_ranks, (uint64_t)sqlite3_column_int64(row, RANK));
        double *slot = slot_of(spreads, row);
        if (rank)
            spreads->has.items[map_int_of(rank)] |= source_of(row);
        if (slot)
            *slot += sqlite3_column_double(row, SECONDS);
    }
    if (request_check_walk(request, walk) < 0)
        return -1;
    node_read_all(request->run->directory, read_samples_of_node, spreads, &request->warnings);
    return 0;
}

/* Microseconds plus one; 0 is for unknown. */
static json_t *spread_json(const struct spreads *spreads, const struct spread *spread)
{
    CLEANUP(packed_clear) struct packed times = {0};
    for (size_t i = 0; i < spreads->has.count; i++) {
        bool is_known = (spreads->has.items[i] & spread->needs) == spread->needs;
        packed_add(&times, is_known ? llround(spread->seconds[i] * 1e6) + 1 : 0);
    }
    json_object_set_new(spread->about, "times", packed_json(&times));
    return json_incref(spread->about);
}

json_t *part_balance(struct request *request)
{
    json_auto_t *ranks = value_of_query(request, sql_reports_html_ranks, SIZE_MAX);
    if (!ranks)
        return NULL;
    CLEANUP(spreads_clear) struct spreads spreads = {0};
    place_ranks(&spreads, json_object_get(ranks, "rows"));
    if (choose_routines(&spreads, request) < 0 || read_times(&spreads, request) < 0)
        return NULL;
    json_t *threads = request->status.ranks_expected > 1
                          ? json_null()
                          : value_of_query(request, sql_reports_html_threads, ROOM_FOR_THREADS);
    if (!threads)
        return NULL;
    json_t *routines = json_array();
    for (size_t i = 0; i < spreads.routines.count; i++)
        json_array_append_new(routines, spread_json(&spreads, &spreads.routines.items[i]));
    return json_pack("{s:O, s:o, s:o}", "ranks", ranks, "routines", routines, "threads", threads);
}
