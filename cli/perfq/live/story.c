#include "cli/perfq/live/story.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "cli/perfq/live/wording.h"
#include "proto/trace_event.h"

#define MOST_CYCLES_TOLD 3
#define MOST_STEPS_TOLD 6
#define MOST_OF_A_KIND 4
#define LEAST_LEAD_S 0.2
#define PROVEN_S 35.0 /* the longest that waits.c asks for, but for large messages */

static int64_t rank_at(const struct hang *hang, const struct cycle *cycle, size_t step)
{
    return hang->standings[cycle->places[step % cycle->count]].rank->rank;
}

char *story_of_cycle(const struct hang *hang, const struct cycle *cycle)
{
    const char *verdict = cycle->is_proven ? "Deadlock" : "Perhaps stuck";
    int64_t first = rank_at(hang, cycle, 0);
    if (cycle->count == 1)
        return must_format("%s: %" PRId64 " waits for itself.", verdict, first);
    bool is_cut = cycle->count > MOST_STEPS_TOLD;
    AUTO_TEXTS struct texts steps = {0};
    for (size_t i = 1; i <= (is_cut ? MOST_STEPS_TOLD / 2 : cycle->count); i++)
        texts_add(&steps, "%" PRId64, rank_at(hang, cycle, i));
    if (is_cut)
        texts_add(&steps,
                  "the next, and so on through %s ranks to %" PRId64 ", which waits for %" PRId64,
                  SPELL(cell_integer((int64_t)cycle->count), COLUMN_COUNT),
                  rank_at(hang, cycle, cycle->count - 1), first);
    AUTO_FREE char *chain = texts_join(&steps, ", which waits for ", SIZE_MAX);
    return must_format("%s: %" PRId64 " waits for %s.", verdict, first, chain);
}

static void tell_step(const struct standing *standing, struct texts *lines)
{
    const struct census_rank *rank = standing->rank;
    for (size_t i = 0; i < MIN(rank->threads.count, MOST_OF_A_KIND); i++) {
        const struct census_thread *thread = standing->waiters[i].thread;
        if (!thread->call)
            continue;
        AUTO_FREE char *call = words_for_call(&standing->waiters[i]);
        AUTO_FREE char *which =
            rank->threads.count > 1 ? must_format(", thread %" PRId64, thread->number) : NULL;
        texts_add(lines, "  Rank %" PRId64 "%s: %s%s%s%s", rank->rank, which ? which : "",
                  thread->polls ? "repeats " : "", call, thread->site ? ", at " : "",
                  thread->site ? thread->site : "");
    }
}

static const char *doubt_about(const struct hang *hang, const struct cycle *cycle)
{
    const char *doubt = "A large message may still be on its way; look again in a minute.";
    for (size_t i = 0; i < cycle->count; i++) {
        const struct standing *standing = &hang->standings[cycle->places[i]];
        if (standing->main->thread->polls)
            return "A rank that polls may yet give up, or have work between its polls.";
        if (standing->rank->other_threads > 0)
            return "A thread that has made no MPI call so far may yet make one.";
        for (size_t j = 0; j < standing->main->waits.count; j++) {
            if (standing->main->waits.items[j].is_met)
                doubt =
                    "Ranks and tags match: the message is very slow, or the communicators differ.";
        }
    }
    return doubt;
}

static void tell_cycles(const struct hang *hang, struct texts *lines)
{
    size_t told = MIN(hang->cycles.count, MOST_CYCLES_TOLD);
    for (const struct cycle *cycle = hang->cycles.items; told && cycle < hang->cycles.items + told;
         cycle++) {
        *array_push(lines) = story_of_cycle(hang, cycle);
        size_t steps = cycle->count > MOST_STEPS_TOLD ? MOST_STEPS_TOLD / 2 : cycle->count;
        for (size_t i = 0; i < steps; i++)
            tell_step(&hang->standings[cycle->places[i]], lines);
        if (!cycle->is_proven)
            texts_add(lines, "  %s", doubt_about(hang, cycle));
    }
    int64_t more = (int64_t)(hang->cycles.count - told + hang->more_cycles);
    if (more)
        texts_add(lines, "Other ranks are in %" PRId64 " more cycle%s.", more, plural(more));
}

static char *words_for_comm(const struct gathering *gathering)
{
    if (gathering->comm == TRACE_WORLD)
        return must_strdup("MPI_COMM_WORLD");
    AUTO_FREE char *members = words_for_ranks(&gathering->members);
    const char *kind = strstr(gathering->name, "MPI_File") && !strstr(gathering->name, "open")
                           ? "file"
                       : strstr(gathering->name, "MPI_Win_f") ? "window"
                                                              : "communicator";
    return must_format("a %s of %s", kind, members);
}

static void tell_difference(const struct gathering *gathering, struct texts *lines)
{
    AUTO_FREE char *who = words_for_ranks(&gathering->differing);
    if (strcmp(gathering->name, gathering->other_name) == 0 || !gathering->other_name[0])
        texts_add(lines, "  The roots differ: %s gave %" PRId64 ", not %" PRId64 ".", who,
                  gathering->other_root, gathering->root);
    else
        texts_add(lines, "  The collectives differ: in its place, %s called %s.", who,
                  gathering->other_name);
}

static void tell_gathering(const struct gathering *gathering, struct texts *lines)
{
    AUTO_FREE char *waiting = words_for_ranks(&gathering->waiting);
    AUTO_FREE char *missing = words_for_ranks(&gathering->missing);
    AUTO_FREE char *comm = words_for_comm(gathering);
    AUTO_FREE char *call = gathering->kind == GATHERING_FINALIZE
                               ? must_strdup(gathering->name)
                               : must_format("%s on %s (its collective call %s)",
                                             gathering->name[0] ? gathering->name : "A call", comm,
                                             SPELL(cell_integer(gathering->ordinal), COLUMN_COUNT));
    if (gathering->missing.ranges.count)
        texts_add(lines, "%s has %s, and is missing %s.", call, waiting, missing);
    else if (gathering->unreported > 0)
        texts_add(lines, "%s has %s.", call, waiting);
    else
        texts_add(lines, "%s holds %s, though all of its ranks have begun it.", call, waiting);
    if (gathering->differing.ranges.count)
        tell_difference(gathering, lines);
    if (gathering->unreported > 0)
        texts_add(lines, "  There is no data from %" PRId64 " of its ranks.",
                  gathering->unreported);
}

static void tell_gatherings(const struct hang *hang, struct texts *lines)
{
    int64_t count = 0;
    CLEANUP(map_clear) struct map told = {0};
    for (size_t i = 0; i < hang->gatherings.all.count; i++) {
        const struct gathering *gathering = hang->gatherings.all.items[i];
        /* Calls that differ have the same number, and the first of them names the others. */
        uint64_t key = hash_number((uint64_t)gathering->comm, (uint64_t)gathering->ordinal);
        if (gathering->kind == GATHERING_ANY_SOURCE || gathering->longest_s < LONG_WAIT_S ||
            map_get(&told, key))
            continue;
        must_put(&told, key, lines);
        if (count++ < MOST_OF_A_KIND)
            tell_gathering(gathering, lines);
    }
    if ((count -= MOST_OF_A_KIND) > 0)
        texts_add(lines, "Ranks wait in %" PRId64 " more collective call%s (see: --format json).",
                  count, plural(count));
}

/* Ranks that others wait for, and that do not wait themselves. */
struct cause {
    const struct standing *first;
    char *place;
    struct rank_set ranks;
    double least_s;
};

static bool is_cause(const struct hang *hang, const struct standing *standing)
{
    const struct census_rank *rank = standing->rank;
    bool is_gone = rank->state >= RANK_KILLED && hang->census->in_state[RANK_RUNNING];
    if (!standing->is_awaited || standing->fate == FATE_DEADLOCKED)
        return false;
    return is_gone || rank->is_stopped || !waits_long(standing->main);
}

static bool is_alike(const struct cause *cause, const struct standing *standing, const char *place)
{
    const struct standing *first = cause->first;
    return first->rank->state == standing->rank->state &&
           first->rank->has_finalized == standing->rank->has_finalized &&
           strcmp(word_for_doing(first->rank, first->main),
                  word_for_doing(standing->rank, standing->main)) == 0 &&
           strcmp(cause->place ? cause->place : "", place ? place : "") == 0;
}

static char *words_for_state(const struct cause *cause, bool is_one)
{
    const struct census_rank *rank = cause->first->rank;
    const char *call = cause->first->main ? cause->first->main->thread->call : NULL;
    if (rank->state == RANK_EXITED)
        return must_format("%s exited%s", is_one ? "has" : "have",
                           rank->has_finalized ? "" : " without MPI_Finalize");
    if (rank->state != RANK_RUNNING)
        return must_format("%s %s %s%s", is_one ? "was" : "were",
                           rank->state == RANK_LOST ? "last seen" : "killed",
                           call ? "in " : "outside MPI", call ? call : "");
    if (rank->is_stopped)
        return must_format("%s stopped, by a signal or a debugger", is_one ? "is" : "are");
    if (call || cause->least_s < LONG_WAIT_S)
        return must_format("still make%s MPI calls", is_one ? "s" : "");
    return must_format("%s been outside MPI for at least %s", is_one ? "has" : "have",
                       SECONDS(cause->least_s));
}

static void tell_cause(struct cause *cause, struct texts *lines)
{
    bool is_one = rank_set_size(&cause->ranks) == 1;
    AUTO_FREE char *who = words_for_ranks(&cause->ranks);
    AUTO_FREE char *state = words_for_state(cause, is_one);
    const char *link = cause->place && cause->first->main->thread->call ? ", at " : ", ";
    texts_add(lines, "Others wait for %s, which %s%s%s.", who, state, cause->place ? link : "",
              cause->place ? cause->place : "");
}

static void tell_causes(const struct hang *hang, struct texts *lines)
{
    struct cause causes[MOST_OF_A_KIND];
    size_t count = 0;
    for (size_t i = 0; i < hang->census->ranks.count; i++) {
        const struct standing *standing = &hang->standings[i];
        if (!is_cause(hang, standing))
            continue;
        AUTO_FREE char *place = words_for_place(standing->rank, standing->main);
        size_t at = 0;
        while (at < count && !is_alike(&causes[at], standing, place))
            at++;
        if (at == LENGTH(causes))
            continue;
        if (at == count)
            causes[count++] = (struct cause){standing, TAKE(place), .least_s = INFINITY};
        rank_set_add(&causes[at].ranks, standing->rank->rank, standing->rank->rank);
        causes[at].least_s =
            fmin(causes[at].least_s, standing->main ? standing->main->thread->for_s : 0);
    }
    for (size_t i = 0; i < count; i++) {
        rank_set_tidy(&causes[i].ranks);
        tell_cause(&causes[i], lines);
        rank_set_clear(&causes[i].ranks);
        free(causes[i].place);
    }
}

/* Whether all that it waits for is messages of one rank, which has sent enough of them. */
static bool has_all_sent(const struct waiter *waiter)
{
    for (size_t i = 0; i < waiter->waits.count; i++) {
        const struct wait *wait = &waiter->waits.items[i];
        if (wait->unreceived < (int64_t)waiter->waits.count || wait->is_met ||
            wait->awaited->peer != waiter->waits.items[0].awaited->peer)
            return false;
    }
    return waiter->waits.count > 0;
}

static void tell_unreceived(const struct hang *hang, struct texts *lines)
{
    for (size_t i = 0, told = 0; i < hang->census->ranks.count && told < MOST_OF_A_KIND; i++) {
        const struct standing *standing = &hang->standings[i];
        if (standing->fate == FATE_OPEN || !has_all_sent(standing->main))
            continue;
        const struct wait *wait = &standing->main->waits.items[0];
        texts_add(lines,
                  "Rank %" PRId64 " has sent rank %" PRId64 " %s message%s %s; a tag or the "
                  "communicator may differ.",
                  wait->awaited->peer, standing->rank->rank,
                  SPELL(cell_integer(wait->unreceived), COLUMN_COUNT), plural(wait->unreceived),
                  standing->main->waits.count == 1 ? "that it has not received"
                                                   : "for those requests, which is enough");
        told++;
    }
}

/* A launcher kills the others when one rank dies. */
static void tell_first_death(const struct hang *hang, struct texts *lines)
{
    const struct standing *first = NULL;
    double next = INFINITY;
    for (size_t i = 0; i < hang->census->ranks.count; i++) {
        const struct standing *standing = &hang->standings[i];
        if (standing->rank->state == RANK_EXITED)
            continue;
        if (standing->rank->state == RANK_KILLED &&
            (!first || standing->rank->seen < first->rank->seen)) {
            next = first ? fmin(next, first->rank->seen) : next;
            first = standing;
        } else {
            next = fmin(next, standing->rank->seen);
        }
    }
    if (!first || !isfinite(next) || next - first->rank->seen < LEAST_LEAD_S)
        return;
    const char *call = first->main ? first->main->thread->call : NULL;
    texts_add(lines, "Rank %" PRId64 " died first, %s%s, at least %s before any other.",
              first->rank->rank, call ? "in " : "outside MPI", call ? call : "",
              SECONDS(next - first->rank->seen));
}

static void tell_quiet(const struct hang *hang, struct texts *lines)
{
    const struct census *census = hang->census;
    double longest_s = 0;
    for (size_t i = 0; i < census->ranks.count; i++) {
        if (waits_long(hang->standings[i].main))
            longest_s = fmax(longest_s, hang->standings[i].main->thread->for_s);
    }
    if (census_state(census) == RANK_EXITED)
        texts_add(lines, "No rank is stuck: all have exited.");
    else if (longest_s == 0)
        texts_add(lines, "No rank %s been in an MPI call for as long as a second.",
                  census->in_state[RANK_RUNNING] ? "has" : "had");
    else
        texts_add(lines, "No cycle of waiting was found%s.",
                  longest_s < PROVEN_S ? ", but some take longer waits than these to show" : "");
}

void story_tell(const struct hang *hang, struct texts *lines)
{
    tell_cycles(hang, lines);
    tell_gatherings(hang, lines);
    tell_causes(hang, lines);
    tell_unreceived(hang, lines);
    if (lines->count == 0)
        tell_quiet(hang, lines);
    tell_first_death(hang, lines);
}
