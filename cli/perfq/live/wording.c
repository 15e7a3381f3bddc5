#include "cli/perfq/live/wording.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "support/text.h"

#define MOST_WAITS_NAMED 3

char *words_for_ranks(const struct rank_set *set)
{
    AUTO_FREE char *list = rank_set_text(set);
    int64_t count = rank_set_size(set);
    if (list[0] && list[strlen(list) - 1] == '.')
        return must_format("%s ranks (%s)", SPELL(cell_integer(count), COLUMN_COUNT), list);
    return must_format("rank%s %s", plural(count), list);
}

const char *word_for_doing(const struct census_rank *rank, const struct waiter *waiter)
{
    if (!waiter)
        return rank_state_names[rank->state];
    if (rank->is_stopped)
        return "stopped";
    return !waiter->thread->call ? "outside MPI" : waiter->thread->polls ? "polling" : "waiting";
}

char *words_for_place(const struct census_rank *rank, const struct waiter *waiter)
{
    const struct census_thread *thread = waiter ? waiter->thread : NULL;
    if (!thread || thread->call)
        return thread && thread->site ? must_strdup(thread->site) : NULL;
    AUTO_TEXTS struct texts parts = {0};
    bool is_main = thread->number == 0, is_sampled = is_main && rank->sampled && !rank->asleep;
    if (thread->region && thread->site && !is_sampled)
        texts_add(&parts, "in %s at %s", thread->region, thread->site);
    else if (thread->region)
        texts_add(&parts, "in %s", thread->region);
    if (is_sampled)
        texts_add(&parts, "running %s", rank->sampled);
    if (is_main && rank->asleep)
        texts_add(&parts, "asleep in the kernel's %s", rank->asleep);
    return parts.count ? texts_join(&parts, ", ", SIZE_MAX) : NULL;
}

static void add_wait(struct texts *parts, const struct wait *wait, bool says_kind)
{
    const struct awaited *awaited = wait->awaited;
    if (!awaited || awaited->kind == AWAITED_COLLECTIVE) {
        if (says_kind && wait->gathering->name[0])
            texts_add(parts, "%s", wait->gathering->name);
        return;
    }
    AUTO_FREE char *tag =
        awaited->tag < 0 ? must_strdup("any tag") : must_format("tag %" PRId64, awaited->tag);
    const char *kind = !says_kind ? "" : awaited->kind == AWAITED_SEND ? "a send " : "a receive ";
    if (awaited->kind == AWAITED_ANY)
        texts_add(parts, "%sfrom any rank with %s", kind, tag);
    else if (awaited->peer >= 0)
        texts_add(parts, "%s%s rank %" PRId64 " with %s", kind,
                  awaited->kind == AWAITED_SEND ? "to" : "from", awaited->peer, tag);
}

static char *words_for_many(const struct waiter *waiter)
{
    CLEANUP(wanted_clear) struct wanted wanted = {0};
    wanted_add(&wanted, waiter);
    AUTO_FREE char *peers = wanted_text(&wanted);
    bool is_one = rank_set_size(&wanted.ranks) == 1 && !wanted.takes_any;
    return must_format("%s for some of %zu requests%s%s%s", waiter->thread->call,
                       waiter->waits.count, peers ? ", with rank" : "",
                       !peers   ? ""
                       : is_one ? " "
                                : "s ",
                       peers ? peers : "");
}

char *words_for_call(const struct waiter *waiter)
{
    const char *call = waiter->thread->call;
    bool has_requests = text_starts_with(call, "MPI_Wait") || text_starts_with(call, "MPI_Test") ||
                        text_starts_with(call, "MPI_Request");
    if (waiter->waits.count > MOST_WAITS_NAMED)
        return words_for_many(waiter);
    AUTO_TEXTS struct texts parts = {0};
    for (size_t i = 0; i < waiter->waits.count; i++)
        add_wait(&parts, &waiter->waits.items[i], has_requests);
    if (parts.count == 0)
        return must_strdup(call);
    AUTO_FREE char *list =
        texts_join(&parts, waiter->needs_all ? " and " : " or ", MOST_WAITS_NAMED);
    return must_format("%s%s %s", call, has_requests ? " for" : "", list);
}

static void add_gathering(struct wanted *wanted, struct gathering *gathering)
{
    if (gathering->kind == GATHERING_ANY_SOURCE) {
        wanted->takes_any = true;
    } else if (!map_get(&wanted->gatherings, gathering->number)) {
        must_put(&wanted->gatherings, gathering->number, gathering);
        for (size_t i = 0; i < gathering->missing.ranges.count; i++)
            *array_push(&wanted->ranks.ranges) = gathering->missing.ranges.items[i];
        wanted->has_unknown |= gathering->unreported > 0;
    }
}

void wanted_add(struct wanted *wanted, const struct waiter *waiter)
{
    for (size_t i = 0; waiter && i < waiter->waits.count; i++) {
        const struct wait *wait = &waiter->waits.items[i];
        if (wait->gathering)
            add_gathering(wanted, wait->gathering);
        else if (wait_has_peer(wait))
            rank_set_add(&wanted->ranks, wait->awaited->peer, wait->awaited->peer);
        else
            wanted->has_unknown = true;
    }
}

char *wanted_text(struct wanted *wanted)
{
    rank_set_tidy(&wanted->ranks);
    if (wanted->ranks.ranges.count == 0)
        return wanted->takes_any ? must_strdup("any") : NULL;
    AUTO_FREE char *list = rank_set_text(&wanted->ranks);
    return must_format("%s%s", list, wanted->takes_any ? ",any" : wanted->has_unknown ? ",?" : "");
}

void wanted_clear(struct wanted *wanted)
{
    rank_set_clear(&wanted->ranks);
    map_clear(&wanted->gatherings);
    *wanted = (struct wanted){0};
}

static const struct awaited *first_message(const struct waiter *waiter)
{
    for (size_t i = 0; waiter && i < waiter->waits.count; i++) {
        const struct awaited *awaited = waiter->waits.items[i].awaited;
        if (awaited && (awaited->peer >= 0 || awaited->kind == AWAITED_ANY))
            return awaited;
    }
    return NULL;
}

struct cell cell_of_peer(const struct waiter *waiter)
{
    const struct awaited *message = first_message(waiter);
    return message && message->peer >= 0 ? cell_integer(message->peer) : cell_missing();
}

struct cell cell_of_tag(const struct waiter *waiter)
{
    const struct awaited *message = first_message(waiter);
    /* Some of the peer's messages have come, and we cannot tell which. */
    for (size_t i = 0; message && i < waiter->waits.count; i++) {
        const struct wait *other = &waiter->waits.items[i];
        if (other->unreceived && other->awaited->peer == message->peer &&
            other->awaited->tag != message->tag)
            return cell_missing();
    }
    return message && message->tag >= 0 ? cell_integer(message->tag) : cell_missing();
}

const char *words_for_seconds(double seconds, struct spelling *room)
{
    long minutes = seconds < 1e12 ? (long)(seconds / 60) : 0;
    if (minutes < 2)
        snprintf(room->text, sizeof room->text, "%.1f s", seconds);
    else if (minutes < 60)
        snprintf(room->text, sizeof room->text, "%ld min %ld s", minutes, (long)seconds % 60);
    else
        snprintf(room->text, sizeof room->text, "%ld h %ld min", minutes / 60, minutes % 60);
    return room->text;
}
