#include "cli/perfq/live/census.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "cli/perfq/request.h"
#include "sql/read/node.h"
#include "sql/read/read_sql.h"

/* As array_push, where one element is usual: room for more would take most of the census. */
#define push_rarely(array)                                     \
    ((array)->items ? array_push(array)                        \
                    : ((array)->count = (array)->capacity = 1, \
                       (array)->items = must_calloc(1, sizeof *(array)->items)))

const char *const rank_state_names[RANK_STATES] = {"running", "lost", "killed", "ended", "exited"};

/* One node's file, whose processes are the census's last ranks. */
struct reading {
    struct census *census;
    const struct node_file *file;
    struct map places; /* by a process's id */
};

static const char *text_at(struct census *census, sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    if (!text)
        return NULL;
    uint64_t key = hash_text(HASH_START, text);
    const char *known;
    while ((known = map_get(&census->texts, key)) && strcmp(known, text) != 0)
        key++;
    return known ? known : must_put(&census->texts, key, must_strdup(text));
}

static int64_t number_at(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL ? -1 : sqlite3_column_int64(row, column);
}

static enum rank_state state_named(const char *name)
{
    enum rank_state state = 0;
    while (state + 1 < RANK_STATES && strcmp(rank_state_names[state], name) != 0)
        state++;
    return state;
}

static void take_rank(struct reading *reading, sqlite3_stmt *row)
{
    struct census *census = reading->census;
    must_put(&reading->places, (uint64_t)number_at(row, 0), map_value_of((int)census->ranks.count));
    *array_push(&census->ranks) = (struct census_rank){
        .rank = number_at(row, 1),
        .node = text_at(census, row, 2),
        .state = state_named(row_text(row, 3)),
        .seen = row_real(row, 4),
        .elapsed_s = row_real(row, 5),
        .mpi_share = row_real(row, 6),
        .cpu_share = row_real(row, 7),
        .messages_per_s = row_real(row, 8),
        .bytes_per_s = row_real(row, 9),
        .rss_bytes = row_real(row, 10),
        .has_finalized = number_at(row, 11) > 0,
        .has_exchanges = number_at(row, 12) > 0,
        .open_receives = number_at(row, 13),
        .other_threads = number_at(row, 14),
        .is_stopped = number_at(row, 15) > 0,
        .asleep = text_at(census, row, 16),
        .sampled = text_at(census, row, 17),
        .is_estimate = number_at(row, 20) > 0,
    };
    census->world_size = MAX(census->world_size, number_at(row, 18));
    census->period_s = fmax(census->period_s, row_real(row, 19));
}

/* The rank of the process in the row's first column; NULL if there is none. */
static struct census_rank *owner_of(const struct reading *reading, sqlite3_stmt *row)
{
    const void *place = map_get(&reading->places, (uint64_t)number_at(row, 0));
    return place ? &reading->census->ranks.items[map_int_of(place)] : NULL;
}

static void take_thread(struct reading *reading, sqlite3_stmt *row)
{
    struct census_rank *rank = owner_of(reading, row);
    if (rank)
        *push_rarely(&rank->threads) = (struct census_thread){
            .number = number_at(row, 1),
            .call = text_at(reading->census, row, 2),
            .polls = number_at(row, 3) > 0,
            .site = text_at(reading->census, row, 4),
            .region = text_at(reading->census, row, 5),
            .for_s = row_real(row, 6),
        };
}

static void take_awaited(struct reading *reading, sqlite3_stmt *row)
{
    struct census_rank *rank = owner_of(reading, row);
    int64_t kind = number_at(row, 2);
    for (size_t i = 0; rank && i < rank->threads.count; i++) {
        if (rank->threads.items[i].number == number_at(row, 1))
            *push_rarely(&rank->threads.items[i].awaited) = (struct awaited){
                kind > 0 && kind < AWAITED_KINDS ? (enum awaited_kind)kind : AWAITED_UNKNOWN,
                number_at(row, 3), number_at(row, 4), number_at(row, 5), number_at(row, 6)};
    }
}

static void take_comm(struct reading *reading, sqlite3_stmt *row)
{
    struct census_rank *rank = owner_of(reading, row);
    if (rank)
        *push_rarely(&rank->comms) =
            (struct census_comm){number_at(row, 1), number_at(row, 2), number_at(row, 3),
                                 number_at(row, 4), text_at(reading->census, row, 5)};
}

static void take_exchange(struct reading *reading, sqlite3_stmt *row)
{
    struct census_rank *rank = owner_of(reading, row);
    if (rank)
        *array_push(&rank->exchanges) =
            (struct census_exchange){number_at(row, 1), number_at(row, 2), number_at(row, 3),
                                     row_real(row, 4), row_real(row, 5)};
}

static int read_rows(struct reading *reading, const char *sql,
                     void (*take)(struct reading *reading, sqlite3_stmt *row), struct error *error)
{
    sqlite3_stmt *row = db_prepare_kept(reading->file->db, sql, error);
    int result = SQLITE_ERROR;
    while (row && (result = sqlite3_step(row)) == SQLITE_ROW)
        take(reading, row);
    return result == SQLITE_DONE ? 0 : node_file_error(reading->file, error);
}

static void rank_clear(struct census_rank *rank)
{
    for (size_t i = 0; i < rank->threads.count; i++)
        free(rank->threads.items[i].awaited.items);
    free(rank->threads.items);
    free(rank->comms.items);
    free(rank->exchanges.items);
}

static int read_node(const struct node *node, void *context, struct error *error)
{
    static const struct {
        const char *sql;
        void (*take)(struct reading *reading, sqlite3_stmt *row);
    } details[] = {
        {"SELECT process, thread, call, polls, site, region, for_s FROM thread_state"
         " ORDER BY process, thread",
         take_thread},
        {"SELECT process, thread, kind, peer, tag, comm, ordinal FROM awaited"
         " ORDER BY process, thread, position",
         take_awaited},
        {"SELECT process, comm, size, begun, root, history FROM comm_state ORDER BY process, comm",
         take_comm},
        {"SELECT process, peer, sent, received, sent_bytes, received_bytes FROM exchange"
         " ORDER BY process, peer",
         take_exchange},
    };
    struct census *census = context;
    struct reading reading = {.census = census, .file = node->state};
    size_t before = census->ranks.count;
    AUTO_FREE char *sql =
        must_format("WITH node_ranks AS (%s) %s", sql_read_node_ranks, sql_read_node_activity);
    int result = read_rows(&reading, sql, take_rank, error);
    for (size_t i = 0; i < LENGTH(details) && result == 0; i++)
        result = read_rows(&reading, details[i].sql, details[i].take, error);
    KEEP_ERRNO;
    map_clear(&reading.places);
    while (result < 0 && census->ranks.count > before)
        rank_clear(&census->ranks.items[--census->ranks.count]);
    census->nodes += census->ranks.count > before;
    return result;
}

static int by_rank_then_latest(const void *left, const void *right)
{
    const struct census_rank *a = left, *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->seen < b->seen) - (a->seen > b->seen);
}

bool census_read(struct census *census, const char *run_directory, struct texts *problems)
{
    node_read_all(run_directory, read_node, census, problems);
    struct census_rank *ranks = census->ranks.items;
    if (census->ranks.count == 0)
        return false;
    qsort(ranks, census->ranks.count, sizeof *ranks, by_rank_then_latest);
    size_t kept = 0;
    for (size_t i = 0; i < census->ranks.count; i++) {
        if (kept > 0 && ranks[kept - 1].rank == ranks[i].rank) {
            rank_clear(&ranks[i]);
            continue;
        }
        ranks[kept++] = ranks[i];
        census->in_state[ranks[i].state]++;
        census->latest = fmax(census->latest, ranks[i].seen);
    }
    census->ranks.count = kept;
    return true;
}

int census_open(struct census *census, struct request *request)
{
    request->prefers_running = true;
    AUTO_STATEMENT sqlite3_stmt *nothing = request_query(request, "SELECT NULL");
    if (!nothing)
        return -1;
    if (!census_read(census, request->run->directory, &request->warnings))
        return error_set(&request->error, "nothing in %s can be read", request->run->directory);
    return 0;
}

void census_clear(struct census *census)
{
    for (size_t i = 0; i < census->ranks.count; i++)
        rank_clear(&census->ranks.items[i]);
    free(census->ranks.items);
    MAP_FOREACH (slot, &census->texts)
        free(slot->value);
    map_clear(&census->texts);
    *census = (struct census){0};
}

enum rank_state census_state(const struct census *census)
{
    enum rank_state state = 0;
    while (state + 1 < RANK_STATES && !census->in_state[state])
        state++;
    return state;
}

/* Each kind of item starts with its key. */
static int compare_keys(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

#define FIND(array, key)                                                                      \
    ((array).count                                                                            \
         ? bsearch(&(key), (array).items, (array).count, sizeof *(array).items, compare_keys) \
         : NULL)

const struct census_rank *census_rank(const struct census *census, int64_t rank)
{
    return FIND(census->ranks, rank);
}

const struct census_comm *census_comm(const struct census_rank *rank, int64_t id)
{
    return FIND(rank->comms, id);
}

struct census_exchange census_exchange(const struct census_rank *rank, int64_t peer)
{
    const struct census_exchange *exchange = FIND(rank->exchanges, peer);
    return exchange ? *exchange : (struct census_exchange){.peer = peer};
}
