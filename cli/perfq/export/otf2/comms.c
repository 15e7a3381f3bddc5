#include "cli/perfq/export/otf2/comms.h"

#include "sql/trace/replay/lookup.h"

#define ALL_LOCATIONS 0 /* the group that the others count in */

struct member {
    int32_t rank;
    uint32_t local;
};

/* Communicators with the same members share one. */
struct comm_group {
    OTF2_GroupRef number;
    uint32_t size;
    const int32_t *ranks;
    struct member by_rank[];
};

static int compare_members(const void *left, const void *right)
{
    int32_t a = ((const struct member *)left)->rank, b = ((const struct member *)right)->rank;
    return (a > b) - (a < b);
}

static const struct comm_group *find_group(struct comms *comms, const int32_t *ranks, uint32_t size)
{
    uint64_t key = hash_bytes(HASH_START, ranks, size * sizeof *ranks);
    struct comm_group *group = map_get(&comms->groups_by_members, key);
    if (group)
        return group;
    group = must_calloc(1, sizeof *group + size * sizeof *group->by_rank);
    *array_push(&comms->groups) = must_put(&comms->groups_by_members, key, group);
    *group = (struct comm_group){(OTF2_GroupRef)comms->groups.count, size, ranks};
    for (uint32_t i = 0; i < size; i++)
        group->by_rank[i] = (struct member){ranks[i], i};
    qsort(group->by_rank, size, sizeof *group->by_rank, compare_members);
    return group;
}

static bool is_within_run(const struct comms *comms, const struct trace_comm *comm)
{
    for (uint32_t i = 0; i < comm->size; i++) {
        if (comm->ranks[i] < 0 || comm->ranks[i] >= comms->rank_count)
            return false;
    }
    return comm->size > comm->first_size;
}

const struct comm *comms_find(struct comms *comms, uint64_t id)
{
    struct comm *comm = map_get(&comms->by_id, id);
    if (comm)
        return comm->groups[0] ? comm : NULL;
    const struct trace_comm *traced = lookup_comm(comms->contents, id);
    if (!traced)
        return NULL;
    comm = must_put(&comms->by_id, id, must_calloc(1, sizeof *comm));
    if (!is_within_run(comms, traced))
        return NULL;
    uint32_t first = traced->first_size ? traced->first_size : traced->size;
    comm->number = (OTF2_CommRef)comms->list.count;
    comm->is_world = id == TRACE_WORLD;
    comm->groups[0] = find_group(comms, traced->ranks, first);
    if (first < traced->size)
        comm->groups[1] = find_group(comms, traced->ranks + first, traced->size - first);
    return *array_push(&comms->list) = comm;
}

static uint32_t place_in(const struct comm_group *group, int rank)
{
    if (rank >= 0 && (uint32_t)rank < group->size && group->ranks[rank] == rank)
        return (uint32_t)rank;
    const struct member *member = bsearch(&(struct member){.rank = rank}, group->by_rank,
                                          group->size, sizeof *member, compare_members);
    return member ? member->local : NO_LOCAL_RANK;
}

uint32_t comm_local_rank(const struct comm *comm, int rank, int other)
{
    bool is_in_first = comm->groups[1] && place_in(comm->groups[0], rank) != NO_LOCAL_RANK;
    return place_in(comm->groups[is_in_first], other);
}

static void define_group(struct definer *definer, OTF2_GroupRef number, const int32_t *ranks,
                         uint32_t size)
{
    AUTO_FREE uint64_t *members = must_calloc(size, sizeof *members);
    for (uint32_t i = 0; i < size; i++)
        members[i] = ranks ? (uint64_t)ranks[i] : i;
    OTF2_GlobalDefWriter_WriteGroup(definer->writer, number, definer_string(definer, NULL),
                                    ranks ? OTF2_GROUP_TYPE_COMM_GROUP
                                          : OTF2_GROUP_TYPE_COMM_LOCATIONS,
                                    OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, size, members);
}

static void define_comm(struct definer *definer, const struct comm *comm)
{
    AUTO_FREE char *text =
        comm->is_world ? must_strdup("MPI_COMM_WORLD") : must_format("Comm %u", comm->number);
    OTF2_StringRef name = definer_string(definer, text);
    if (comm->groups[1])
        OTF2_GlobalDefWriter_WriteInterComm(definer->writer, comm->number, name,
                                            comm->groups[0]->number, comm->groups[1]->number,
                                            OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    else
        OTF2_GlobalDefWriter_WriteComm(definer->writer, comm->number, name, comm->groups[0]->number,
                                       OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
}

void comms_define(const struct comms *comms, struct definer *definer)
{
    if (comms->list.count == 0)
        return;
    define_group(definer, ALL_LOCATIONS, NULL, (uint32_t)comms->rank_count);
    for (size_t i = 0; i < comms->groups.count; i++) {
        const struct comm_group *group = comms->groups.items[i];
        define_group(definer, group->number, group->ranks, group->size);
    }
    for (size_t i = 0; i < comms->list.count; i++)
        define_comm(definer, comms->list.items[i]);
}

void comms_clear(struct comms *comms)
{
    MAP_FOREACH (slot, &comms->by_id)
        free(slot->value);
    MAP_FOREACH (slot, &comms->groups_by_members)
        free(slot->value);
    map_clear(&comms->by_id);
    map_clear(&comms->groups_by_members);
    free(comms->list.items);
    free(comms->groups.items);
}
