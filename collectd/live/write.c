#include "collectd/live/write.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "collectd/sampling/target.h"
#include "collectd/sampling/totals.h"
#include "proto/awaited.h"
#include "proto/trace_event.h"
#include "support/text.h"

/* What only a hang needs is left out for a process that has done anything within this time. */
#define STILL_S 0.5
#define MOST_EXCHANGES 128
#define BUSY_SHARE 0.02

typedef ARRAY(uint64_t) awaited_list;

static const struct profile_path *path_at(const struct written *written, uint32_t id)
{
    return id && id <= written->profile->paths.count ? &written->profile->paths.items[id - 1]
                                                     : NULL;
}

static double seconds_since(const struct written *written, uint64_t ticks)
{
    uint64_t now = written->profile->now.ticks;
    return now > ticks ? (double)(now - ticks) * written->tick_s : 0;
}

/* The ids of the tallies in each thread's list: the first by its own path, the next by each id. */
struct chains {
    uint32_t *first, *next;
};

static void link_lists(const struct chains *chains, const struct profile *profile)
{
    for (uint32_t id = (uint32_t)profile->tallies.count; id > 0; id--) {
        const struct profile_tally *row = &profile->tallies.items[id - 1];
        if (row->kind == TALLY_AWAITED) {
            chains->next[id] = chains->first[row->path];
            chains->first[row->path] = id;
        }
    }
}

static void read_list(awaited_list *list, const struct profile *profile,
                      const struct chains *chains, uint32_t root)
{
    for (uint32_t id = chains->first[root]; id; id = chains->next[id]) {
        const uint64_t *values = profile->tallies.items[id - 1].values;
        for (int i = 0; i < TALLY_VALUES; i++) {
            if (!values[i] || list->count == (size_t)AWAITED_ROWS * TALLY_VALUES)
                return;
            *array_push(list) = values[i];
        }
    }
}

static const uint64_t *comm_at(const struct profile *profile, uint32_t row)
{
    bool is_comm =
        row && row <= profile->tallies.count && profile->tallies.items[row - 1].kind == TALLY_COMM;
    return is_comm ? profile->tallies.items[row - 1].values : NULL;
}

static uint64_t aim_of(const struct profile *profile, const struct profile_path *call)
{
    if (call->peer >= 0) {
        bool sends = strcasestr(profile_name(profile, call->region), "send");
        uint32_t peer = MIN((uint32_t)call->peer, (1U << AWAITED_WHO_BITS) - 1);
        return awaited_pack(sends ? AWAITED_SEND : AWAITED_RECEIVE, peer, call->tag);
    }
    const uint64_t *comm = call->peer <= AIM_FIRST_COMM ? comm_at(profile, aim_row(call->peer)) : 0;
    if (!comm)
        return awaited_pack(AWAITED_UNKNOWN, 0, 0);
    return aim_is_collective(call->peer)
               ? awaited_pack(AWAITED_COLLECTIVE, aim_row(call->peer), (int32_t)comm[COMM_BEGUN])
               : awaited_pack(AWAITED_ANY, aim_row(call->peer), call->tag);
}

static void write_awaited(struct writer *writer, const struct written *written, uint32_t thread,
                          size_t position, uint64_t awaited)
{
    enum awaited_kind kind = awaited_kind(awaited);
    bool has_comm = kind == AWAITED_ANY || kind == AWAITED_COLLECTIVE;
    const uint64_t *comm = has_comm ? comm_at(written->profile, awaited_who(awaited)) : NULL;
    if (kind >= AWAITED_KINDS || (has_comm && !comm))
        kind = AWAITED_UNKNOWN;
    bool has_peer = kind == AWAITED_RECEIVE || kind == AWAITED_SEND;
    int64_t ordinal = -1;
    if (kind == AWAITED_COLLECTIVE)
        ordinal = I(comm[COMM_BEGUN] - (uint32_t)(comm[COMM_BEGUN] - (uint32_t)awaited));
    WRITE(writer, NULL, "INSERT INTO awaited VALUES (?, ?, ?, ?, ?, ?, ?, ?)", "iiiiIIII",
          written->process, I(thread), I(position), I(kind),
          has_peer ? I(awaited_who(awaited)) : I(-1),
          has_peer || kind == AWAITED_ANY ? I(awaited_tag(awaited)) : I(-1),
          comm ? I(comm[COMM_ID]) : I(-1), ordinal);
}

static void write_aims(struct writer *writer, const struct written *written,
                       const struct chains *chains, const struct thread_activity *thread,
                       const struct profile_path *call, double for_s)
{
    awaited_list list = {0};
    if (call->peer == AIM_LISTED)
        read_list(&list, written->profile, chains, thread->root);
    else
        *array_push(&list) = aim_of(written->profile, call);
    bool is_exchange = text_starts_with(profile_name(written->profile, call->region), "MPI_Sendr");
    bool has_one_peer = list.count == 1 || (list.count && is_exchange);
    for (size_t i = 0; (has_one_peer || for_s >= STILL_S) && i < list.count; i++)
        write_awaited(writer, written, thread->thread, i, list.items[i]);
    if (has_one_peer && call == path_at(written, written->times->open_call))
        WRITE(writer, NULL,
              "UPDATE process SET (peer, tag) = (SELECT peer, tag FROM awaited"
              " WHERE process = ?1 AND thread = ?2 AND position = 0) WHERE id = ?1",
              "ii", written->process, I(thread->thread));
    free(list.items);
}

/* The name of the innermost region or traced call of the program's that is open; or NULL. */
static const struct profile_path *open_region(const struct written *written, uint32_t innermost)
{
    const struct profile_path *path = path_at(written, innermost);
    while (path && path_communicates(written->profile, path))
        path = path_at(written, path->parent);
    return path && path->parent ? path : NULL;
}

/* Returns how long it has stood still. */
static double write_thread(struct writer *writer, const struct written *written,
                           const struct chains *chains, const struct thread_activity *thread)
{
    const struct profile_path *call = path_at(written, thread->innermost);
    const struct profile_path *region = open_region(written, thread->innermost);
    const struct profile_path *poll = path_at(written, thread->poll);
    if (call && (!call->opened || !path_communicates(written->profile, call)))
        call = NULL;
    double for_s = seconds_since(written, call ? call->opened : thread->still_since);
    bool polls = poll && (!call || for_s < STILL_S);
    if (polls) {
        call = poll;
        for_s = seconds_since(written, thread->polls_since);
    }
    int64_t site = call || region ? write_site(writer, written->profile, call ? call : region) : -1;
    WRITE(writer, NULL,
          "INSERT INTO thread_state VALUES (?, ?, ?, ?, (SELECT label FROM site WHERE id = ?),"
          " (SELECT name FROM region WHERE id = ?), ?)",
          "iiTiIId", written->process, I(thread->thread),
          call ? profile_name(written->profile, call->region) : NULL, I(polls), site,
          region ? written->regions[region->region] : I(-1), for_s);
    if (call)
        write_aims(writer, written, chains, thread, call, for_s);
    return for_s;
}

/* Returns the longest that any has stood still. */
static double write_threads(struct writer *writer, const struct written *written)
{
    const struct profile *profile = written->profile;
    const struct activity *activity = &written->record->activity;
    AUTO_FREE uint32_t *first = must_calloc(profile->paths.count + 1, sizeof *first);
    AUTO_FREE uint32_t *next = must_calloc(profile->tallies.count + 1, sizeof *next);
    const struct chains chains = {first, next};
    link_lists(&chains, profile);
    double still_s = 0;
    for (size_t i = 0; i < activity->threads.count; i++)
        still_s =
            fmax(still_s, write_thread(writer, written, &chains, &activity->threads.items[i]));
    return still_s;
}

/* The names of the latest collectives, the last first, with a space after each; ? if unknown. */
static void spell_history(const struct profile *profile, const uint64_t *comm, char *text,
                          size_t size)
{
    text[0] = '\0';
    for (uint64_t i = 0; i < MIN(comm[COMM_BEGUN], HISTORY_LENGTH); i++) {
        uint16_t region = (uint16_t)(comm[COMM_HISTORY] >> i * HISTORY_BITS);
        const char *name = region <= profile->regions.count ? profile_name(profile, region) : "";
        size_t used = strlen(text);
        snprintf(text + used, size - used, "%.40s ", text_starts_with(name, "MPI_") ? name : "?");
    }
}

static void write_comms(struct writer *writer, const struct written *written)
{
    FOR_TALLIES (row, written->profile, TALLY_COMM) {
        char history[HISTORY_LENGTH * 48];
        spell_history(written->profile, row->values, history, sizeof history);
        /* Past MPI_Finalize, it is enough to know that the rank was there. */
        if (row->values[COMM_ID] == TRACE_WORLD || !written->record->activity.has_finalized)
            WRITE(writer, NULL, "REPLACE INTO comm_state VALUES (?, ?, ?, ?, ?, ?)", "iiiitI",
                  written->process, I(row->values[COMM_ID]), I(row->values[COMM_SIZE]),
                  I(row->values[COMM_BEGUN]), history, I(row->values[COMM_ROOT]));
    }
}

/* False if they are too many, or some messages were not counted. */
static bool write_exchanges(struct writer *writer, const struct written *written)
{
    const uint64_t *losses = written->profile->losses;
    if (written->profile->peers.count > (size_t)2 * MOST_EXCHANGES || losses[LOSS_PEER_MESSAGES] ||
        losses[LOSS_UNSEEN_RECEIVES] || losses[LOSS_PAUSED_CALLS] || losses[LOSS_NO_MEMORY])
        return false;
    WRITE(writer, NULL,
          "INSERT INTO exchange SELECT process, peer, sum(messages * (way = 0)),"
          " total(bytes * (way = 0)), sum(messages * (way = 1)), total(bytes * (way = 1))"
          " FROM peer WHERE process = ? AND way < 2 GROUP BY peer",
          "i", written->process);
    return true;
}

/* Whether a receive may be under way that no call waits for. Each that has ended well has a size.
 */
static int64_t count_open_receives(const struct profile *profile)
{
    uint64_t open = 0;
    for (size_t i = 0; i < profile->paths.count; i++) {
        const struct profile_path *path = &profile->paths.items[i];
        const char *name = profile_name(profile, path->region);
        if (text_starts_with(name, "MPI_Recv_init") || text_starts_with(name, "MPI_Isendrecv"))
            return INT32_MAX;
        if (!text_starts_with(name, "MPI_Irecv") && !text_starts_with(name, "MPI_Imrecv"))
            continue;
        open += path->calls + path->extras.untimed_calls;
        for (int bucket = 0; path->sizes && bucket < ARENA_BUCKETS; bucket++)
            open -= profile->sizes.items[path->sizes - 1].messages[bucket];
    }
    return MIN(MAX(I(open), 0), INT32_MAX);
}

/* Where most of the latest samples outside MPI fell. The caller frees it. */
static char *sampled_place(const struct record *record)
{
    const struct totals *totals = record->samples ? record->samples->totals : NULL;
    const struct total *latest = totals ? &totals->latest : NULL;
    if (!latest || !latest->function || record->activity.rates.cpu_share < BUSY_SHARE)
        return NULL;
    return latest->file ? must_format("%s (%s:%d)", latest->function->name,
                                      text_basename(latest->file), latest->line)
                        : must_strdup(latest->function->name);
}

static void forget_process(struct writer *writer, int64_t process)
{
    WRITE(writer, NULL, "DELETE FROM activity WHERE process = ?", "i", process);
    WRITE(writer, NULL, "DELETE FROM thread_state WHERE process = ?", "i", process);
    WRITE(writer, NULL, "DELETE FROM awaited WHERE process = ?", "i", process);
    WRITE(writer, NULL, "DELETE FROM comm_state WHERE process = ?", "i", process);
    WRITE(writer, NULL, "DELETE FROM exchange WHERE process = ?", "i", process);
}

void write_activity(struct writer *writer, const struct written *written)
{
    const struct record *record = written->record;
    const struct activity *activity = &record->activity;
    bool runs = record->state == PROCESS_RUNNING, has_exited = record->state == PROCESS_EXITED;
    forget_process(writer, written->process);

    double still_s = has_exited ? 0 : write_threads(writer, written);
    write_comms(writer, written);
    bool is_still = !runs || still_s >= STILL_S;
    bool has_exchanges = is_still && !activity->has_finalized && write_exchanges(writer, written);

    struct rates rates = runs ? activity->rates : (struct rates){NAN, NAN, NAN, NAN};
    AUTO_FREE char *sampled = sampled_place(record);
    WRITE(writer, NULL, "INSERT INTO activity VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
          "idDDDDIiiiiiTT", written->process, (double)written->profile->now.wall_ns / 1e9,
          record->is_mpi ? rates.mpi_share : NAN, rates.cpu_share,
          record->is_mpi ? rates.messages : NAN, record->is_mpi ? rates.bytes : NAN,
          or_null(runs ? activity->rss_bytes : 0), I(activity->has_finalized), I(has_exchanges),
          is_still ? count_open_receives(written->profile) : I(INT32_MAX),
          MAX(I(activity->own_threads) - I(activity->threads.count), 0), I(activity->is_stopped),
          activity->asleep[0] ? activity->asleep : NULL, sampled);
}
