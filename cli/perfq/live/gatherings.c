#include "cli/perfq/live/gatherings.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "proto/trace_event.h"

typedef ARRAY(const struct census_rank *) member_list;

bool thread_finalizes(const struct census_thread *thread)
{
    return thread->call && strcmp(thread->call, "MPI_Finalize") == 0;
}

static void list_members(struct gatherings *gatherings, const struct census *census)
{
    for (size_t i = 0; i < census->ranks.count; i++) {
        const struct census_rank *rank = &census->ranks.items[i];
        for (size_t j = 0; j < rank->comms.count; j++) {
            uint64_t id = (uint64_t)rank->comms.items[j].id;
            member_list *list = map_get(&gatherings->members, id);
            if (!list)
                list = must_put(&gatherings->members, id, must_calloc(1, sizeof *list));
            *array_push(list) = rank;
        }
    }
}

/* The name of one of a rank's latest collectives, without a large-count suffix; or empty. */
static void name_call(const struct census_comm *comm, int64_t ordinal, char *name, size_t size)
{
    const char *at = comm && comm->history && ordinal <= comm->begun ? comm->history : "";
    for (int64_t back = comm ? comm->begun - ordinal : 0; back > 0 && *at; back--) {
        at += strcspn(at, " ");
        at += *at == ' ';
    }
    size_t length = *at == '?' ? 0 : strcspn(at, " ");
    if (length > 2 && strncmp(at + length - 2, "_c", 2) == 0)
        length -= 2;
    snprintf(name, size, "%.*s", (int)length, at);
}

/* Others, such as a broadcast, may end on some ranks before all have begun. */
static bool needs_all(const char *name)
{
    static const char *const names[] = {
        "Barrier",    "Allreduce",       "Allgather", "Alltoall", "Reduce_scatter_block",
        "Comm_split", "Comm_split_type",
    };
    for (size_t i = 0; strlen(name) > strlen("MPI_") && i < LENGTH(names); i++) {
        const char *rest = name + strlen("MPI_");
        if (strcasecmp(rest + (*rest == 'I'), names[i]) == 0)
            return true;
    }
    return false;
}

/* Ranks come in order, so a set stays tidy. */
static void append(struct rank_set *set, int64_t rank)
{
    struct rank_range *last = set->ranges.count ? &set->ranges.items[set->ranges.count - 1] : NULL;
    if (last && last->last + 1 >= rank)
        last->last = rank;
    else
        rank_set_add(set, rank, rank);
}

/* Dup and dup_with_info, and the like, are one call beneath. */
static bool is_other_call(const char *name, const char *other)
{
    size_t length = strlen(name), other_length = strlen(other);
    size_t shorter = length < other_length ? length : other_length;
    const char *suffix = (length < other_length ? other : name) + shorter;
    return shorter &&
           (strncmp(name, other, shorter) != 0 || (*suffix && strcmp(suffix, "_with_info") != 0));
}

static void judge_member(struct gathering *gathering, const struct census_rank *member)
{
    const struct census_comm *comm = census_comm(member, gathering->comm);
    char name[sizeof gathering->name];
    name_call(comm, gathering->ordinal, name, sizeof name);
    int64_t root = comm->begun == gathering->ordinal ? comm->root : -1;
    bool differs = is_other_call(gathering->name, name) ||
                   (root >= 0 && gathering->root >= 0 && root != gathering->root);
    if (differs && gathering->differing.ranges.count == 0) {
        memcpy(gathering->other_name, name, sizeof name);
        gathering->other_root = root;
    }
    if (differs)
        append(&gathering->differing, member->rank);
    if (differs || comm->begun < gathering->ordinal)
        append(&gathering->missing, member->rank);
}

static void call_the_roll(struct gathering *gathering, const member_list *members)
{
    for (size_t i = 0; members && i < members->count; i++) {
        append(&gathering->members, members->items[i]->rank);
        if (gathering->kind == GATHERING_COLLECTIVE)
            judge_member(gathering, members->items[i]);
        else
            append(&gathering->missing, members->items[i]->rank);
    }
    gathering->unreported = gathering->size - (members ? (int64_t)members->count : 0);
}

static void call_the_last_roll(struct gathering *gathering, const struct census *census)
{
    for (size_t i = 0; i < census->ranks.count; i++) {
        const struct census_rank *rank = &census->ranks.items[i];
        bool is_there = rank->has_finalized;
        for (size_t j = 0; j < rank->threads.count; j++)
            is_there |= thread_finalizes(&rank->threads.items[j]);
        append(&gathering->members, rank->rank);
        if (!is_there)
            append(&gathering->missing, rank->rank);
    }
    gathering->unreported = census->world_size - (int64_t)census->ranks.count;
}

static struct gathering describe(const struct census *census, const struct census_rank *rank,
                                 const struct awaited *awaited)
{
    if (!awaited)
        return (struct gathering){GATHERING_FINALIZE,     TRACE_WORLD, .size = census->world_size,
                                  .name = "MPI_Finalize", .root = -1,  .needs_all = true};
    const struct census_comm *comm = census_comm(rank, awaited->comm);
    struct gathering gathering = {GATHERING_ANY_SOURCE, awaited->comm,
                                  .size = comm ? comm->size : census->world_size, .root = -1};
    if (awaited->kind == AWAITED_ANY)
        return gathering;
    gathering.kind = GATHERING_COLLECTIVE;
    gathering.ordinal = awaited->ordinal;
    gathering.root = comm && comm->begun == awaited->ordinal ? comm->root : -1;
    name_call(comm, awaited->ordinal, gathering.name, sizeof gathering.name);
    gathering.needs_all = needs_all(gathering.name);
    return gathering;
}

struct gathering *gatherings_join(struct gatherings *gatherings, const struct census *census,
                                  const struct census_rank *rank,
                                  const struct census_thread *thread, const struct awaited *awaited)
{
    if (gatherings->all.count == 0)
        list_members(gatherings, census);
    struct gathering wanted = describe(census, rank, awaited);
    int64_t facts[] = {wanted.kind, wanted.comm, wanted.ordinal, wanted.root};
    uint64_t key = hash_text(HASH_START, wanted.name);
    for (size_t i = 0; i < LENGTH(facts); i++)
        key = hash_number(key, (uint64_t)facts[i]);
    struct gathering *gathering = map_get(&gatherings->by_key, key);
    if (!gathering) {
        wanted.number = gatherings->all.count;
        gathering = must_put(&gatherings->by_key, key, must_copy(&wanted, sizeof wanted));
        *array_push(&gatherings->all) = gathering;
        if (awaited)
            call_the_roll(gathering, map_get(&gatherings->members, (uint64_t)gathering->comm));
        else
            call_the_last_roll(gathering, census);
    }
    append(&gathering->waiting, rank->rank);
    gathering->longest_s = fmax(gathering->longest_s, thread->for_s);
    return gathering;
}

void gatherings_clear(struct gatherings *gatherings)
{
    for (size_t i = 0; i < gatherings->all.count; i++) {
        struct gathering *gathering = gatherings->all.items[i];
        rank_set_clear(&gathering->members);
        rank_set_clear(&gathering->waiting);
        rank_set_clear(&gathering->missing);
        rank_set_clear(&gathering->differing);
        free(gathering);
    }
    MAP_FOREACH (slot, &gatherings->members) {
        free(((member_list *)slot->value)->items);
        free(slot->value);
    }
    free(gatherings->all.items);
    map_clear(&gatherings->by_key);
    map_clear(&gatherings->members);
}
