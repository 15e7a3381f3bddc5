#include "cli/perfq/live/hang.h"

#include <math.h>

#include "cli/perfq/live/graph.h"
#include "cli/perfq/live/waits.h"

#define MOST_CYCLES 8
#define SUSPECT_S 2.0
#define MET_S 30.0 /* after which two halves of a message are suspected not to match */

/* A loop of polls that leaves less of its time to MPI is taken to have work to do, unless it
 * sleeps.
 */
#define SPINNING_MPI_SHARE 0.3
#define SLEEPING_CPU_SHARE 0.1

/* The graph's first vertices are the ranks, and the next the gatherings. */
struct trial {
    struct hang *hang;
    struct graph graph;
    bool is_strict; /* else it takes polls for waits, and so finds suspects */
    size_t free;    /* a vertex that can go on */
    double *seen;   /* by gathering: the moment by which its ranks must have stood still */
};

static bool has_ended(const struct census_rank *rank)
{
    return rank->state >= RANK_KILLED;
}

/* In a job that was killed as a whole, ranks count as what they were doing then. */
static bool is_gone(const struct census *census, const struct census_rank *rank)
{
    return rank->state == RANK_EXITED || (has_ended(rank) && census->in_state[RANK_RUNNING]);
}

static bool is_blocked(const struct trial *trial, const struct census_rank *rank,
                       const struct waiter *waiter)
{
    if (!waits_long(waiter) || waiter->waits.count == 0 || rank->is_stopped)
        return false;
    bool has_work = rank->mpi_share < SPINNING_MPI_SHARE && rank->cpu_share > SLEEPING_CPU_SHARE;
    return !waiter->thread->polls ||
           (!trial->is_strict && !has_work && waiter->thread->for_s >= SUSPECT_S);
}

/* The nodes' clocks may differ. That does not matter where counts of messages or collectives put
 * the two ranks in order. Else, running nodes were seen at most a period apart, whatever their
 * clocks say. */
static bool was_still_by(const struct census *census, const struct census_rank *rank, double moment,
                         double patience_s, bool is_counted)
{
    double still_s = rank->threads.count ? INFINITY : 0;
    for (size_t i = 0; i < rank->threads.count; i++)
        still_s = fmin(still_s, rank->threads.items[i].call ? rank->threads.items[i].for_s : 0);
    bool rests_on_clocks = !is_counted && census->nodes > 1 && rank->state == RANK_RUNNING;
    if (rests_on_clocks && still_s < census->period_s + patience_s)
        return false;
    return rank->seen - still_s + patience_s <= moment;
}

static size_t vertex_of(const struct trial *trial, int64_t number, double moment, double patience_s,
                        bool is_counted)
{
    const struct census *census = trial->hang->census;
    const struct census_rank *rank = census_rank(census, number);
    return rank && was_still_by(census, rank, moment, patience_s, is_counted)
               ? (size_t)(rank - census->ranks.items)
               : trial->free;
}

static size_t target_of(struct trial *trial, const struct census_rank *rank,
                        const struct wait *wait)
{
    double patience_s = trial->is_strict ? wait->patience_s : fmin(wait->patience_s, 2 * SUSPECT_S);
    if (wait->gathering) {
        double *seen = &trial->seen[wait->gathering->number];
        *seen = fmin(*seen, rank->seen - (patience_s - LONG_WAIT_S));
        return trial->hang->census->ranks.count + wait->gathering->number;
    }
    if (!wait_has_peer(wait) || (wait->is_met && trial->is_strict))
        return trial->free;
    return vertex_of(trial, wait->awaited->peer, rank->seen, wait->is_met ? MET_S : patience_s,
                     wait->is_counted && !wait->is_met);
}

static size_t add_thread(struct trial *trial, const struct census_rank *rank,
                         const struct waiter *waiter)
{
    if (!is_blocked(trial, rank, waiter))
        return trial->free;
    size_t thread = graph_add(&trial->graph, waiter->needs_all ? NEEDS_ALL : 1);
    for (size_t i = 0; i < waiter->waits.count; i++)
        graph_link(&trial->graph, thread, target_of(trial, rank, &waiter->waits.items[i]));
    return thread;
}

static void link_rank(struct trial *trial, size_t place)
{
    const struct standing *standing = &trial->hang->standings[place];
    const struct census_rank *rank = standing->rank;
    for (size_t i = 0; i < rank->threads.count; i++)
        graph_link(&trial->graph, place, add_thread(trial, rank, &standing->waiters[i]));
    if (rank->threads.count == 0 || (trial->is_strict && rank->other_threads > 0))
        graph_link(&trial->graph, place, trial->free);
}

static void link_gathering(struct trial *trial, const struct gathering *gathering)
{
    size_t vertex = trial->hang->census->ranks.count + gathering->number;
    FOR_RANKS (rank, &gathering->missing)
        graph_link(&trial->graph, vertex,
                   vertex_of(trial, rank, trial->seen[gathering->number], LONG_WAIT_S,
                             gathering->kind != GATHERING_ANY_SOURCE));
    if (gathering->unreported > 0 || gathering->missing.ranges.count == 0)
        graph_link(&trial->graph, vertex, trial->free);
}

static void build(struct trial *trial)
{
    const struct census *census = trial->hang->census;
    const struct gatherings *gatherings = &trial->hang->gatherings;
    AUTO_FREE double *seen = trial->seen = must_calloc(gatherings->all.count + 1, sizeof *seen);
    for (size_t i = 0; i < census->ranks.count; i++)
        graph_add(&trial->graph, is_gone(census, &census->ranks.items[i]) ? NEEDS_MIRACLE : 1);
    for (size_t i = 0; i < gatherings->all.count; i++) {
        graph_add(&trial->graph, gatherings->all.items[i]->needs_all ? NEEDS_ALL : 1);
        seen[i] = INFINITY;
    }
    trial->free = graph_add(&trial->graph, 0);
    for (size_t i = 0; i < census->ranks.count; i++)
        link_rank(trial, i);
    for (size_t i = 0; i < gatherings->all.count; i++)
        link_gathering(trial, gatherings->all.items[i]);
    trial->seen = NULL;
}

static bool waits_for_itself(const struct graph *graph, size_t place)
{
    const struct vertex *rank = graph_at(graph, place);
    for (size_t i = 0; i < rank->targets.count; i++) {
        const struct vertex *thread = graph_at(graph, rank->targets.items[i]);
        for (size_t j = 0; thread->is_stuck && j < thread->targets.count; j++) {
            if (thread->targets.items[j] == place)
                return true;
        }
    }
    return false;
}

static void add_cycle(struct trial *trial, size_t place)
{
    struct hang *hang = trial->hang;
    if (hang->cycles.count == MOST_CYCLES) {
        hang->more_cycles++;
        return;
    }
    struct cycle cycle = {.is_proven = trial->is_strict};
    cycle.count = graph_find_cycle(&trial->graph, place, hang->census->ranks.count, &cycle.places);
    if (cycle.count == 0)
        cycle = (struct cycle){must_copy(&place, sizeof place), 1, trial->is_strict};
    *array_push(&hang->cycles) = cycle;
}

static bool has_stuck_thread(const struct graph *graph, const struct vertex *rank)
{
    for (size_t i = 0; i < rank->targets.count; i++) {
        if (graph_at(graph, rank->targets.items[i])->is_stuck)
            return true;
    }
    return false;
}

static void pass_sentence(struct trial *trial)
{
    const struct graph *graph = &trial->graph;
    struct standing *standings = trial->hang->standings;
    size_t count = trial->hang->census->ranks.count;
    AUTO_FREE struct {
        size_t ranks;
        bool is_told;
    } *knots = must_calloc(graph->vertices.count + 1, sizeof *knots);
    for (size_t i = 0; i < count; i++) {
        knots[graph_at(graph, i)->knot].ranks++;
        knots[graph_at(graph, i)->knot].is_told |= standings[i].fate == FATE_DEADLOCKED;
    }
    for (size_t i = 0; i < count; i++) {
        const struct vertex *vertex = graph_at(graph, i);
        if (!vertex->is_stuck || standings[i].fate != FATE_OPEN)
            continue;
        if (knots[vertex->knot].ranks > 1 || waits_for_itself(graph, i)) {
            standings[i].fate = trial->is_strict ? FATE_DEADLOCKED : FATE_SUSPECT;
            if (!knots[vertex->knot].is_told)
                add_cycle(trial, i);
            knots[vertex->knot].is_told = true;
        } else if (trial->is_strict && has_stuck_thread(graph, vertex)) {
            standings[i].fate = FATE_HUNG;
        }
    }
}

static void hold_trial(struct hang *hang, bool is_strict)
{
    struct trial trial = {.hang = hang, .is_strict = is_strict};
    build(&trial);
    graph_solve(&trial.graph);
    pass_sentence(&trial);
    graph_clear(&trial.graph);
}

static struct standing *standing_of(const struct hang *hang, int64_t number)
{
    const struct census_rank *rank = census_rank(hang->census, number);
    return rank ? &hang->standings[rank - hang->census->ranks.items] : NULL;
}

static void count_unreceived(struct hang *hang, const struct census_rank *sender)
{
    for (size_t i = 0; i < sender->exchanges.count; i++) {
        const struct census_exchange *out = &sender->exchanges.items[i];
        struct standing *to = standing_of(hang, out->peer);
        if (to)
            to->unreceived_bytes +=
                fmax(0, out->sent_bytes - census_exchange(to->rank, sender->rank).received_bytes);
    }
}

static bool tells_more(const struct census_thread *thread, const struct census_thread *other)
{
    return thread->call && (!other->call || thread->for_s > other->for_s);
}

static void find_waits(struct hang *hang, struct standing *standing)
{
    const struct census_rank *rank = standing->rank;
    standing->waiters = must_calloc(rank->threads.count + 1, sizeof *standing->waiters);
    for (size_t i = 0; i < rank->threads.count; i++) {
        struct waiter *waiter = &standing->waiters[i];
        *waiter = waiter_of(hang, standing, &rank->threads.items[i]);
        if (!standing->main || tells_more(waiter->thread, standing->main->thread))
            standing->main = waiter;
        for (size_t j = 0; waits_long(waiter) && j < waiter->waits.count; j++) {
            const struct wait *wait = &waiter->waits.items[j];
            struct standing *peer =
                wait_has_peer(wait) ? standing_of(hang, wait->awaited->peer) : 0;
            if (peer)
                peer->is_awaited = true;
        }
    }
}

static void mark_missing(struct hang *hang, const struct gathering *gathering)
{
    FOR_RANKS (rank, &gathering->missing) {
        struct standing *standing = standing_of(hang, rank);
        if (standing && gathering->longest_s >= LONG_WAIT_S)
            standing->is_awaited = true;
    }
}

struct hang hang_find(const struct census *census)
{
    struct hang hang = {census, must_calloc(census->ranks.count + 1, sizeof *hang.standings),
                        .more_cycles = 0};
    for (size_t i = 0; i < census->ranks.count; i++)
        hang.standings[i].rank = &census->ranks.items[i];
    for (size_t i = 0; i < census->ranks.count; i++)
        count_unreceived(&hang, &census->ranks.items[i]);
    for (size_t i = 0; i < census->ranks.count; i++)
        find_waits(&hang, &hang.standings[i]);
    for (size_t i = 0; i < hang.gatherings.all.count; i++)
        mark_missing(&hang, hang.gatherings.all.items[i]);
    hold_trial(&hang, true);
    hold_trial(&hang, false);
    return hang;
}

void hang_clear(struct hang *hang)
{
    for (size_t i = 0; hang->census && i < hang->census->ranks.count; i++) {
        for (size_t j = 0; j < hang->standings[i].rank->threads.count; j++)
            free(hang->standings[i].waiters[j].waits.items);
        free(hang->standings[i].waiters);
    }
    for (size_t i = 0; i < hang->cycles.count; i++)
        free(hang->cycles.items[i].places);
    free(hang->cycles.items);
    free(hang->standings);
    gatherings_clear(&hang->gatherings);
    *hang = (struct hang){0};
}
