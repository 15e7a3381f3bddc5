#include "agent/mpi/abi/lineage.h"

#include <pthread.h>
#include <string.h>
#include <sys/param.h>

#include "agent/core/quiet.h"
#include "agent/mpi/abi/world.h"
#include "agent/trace/trace.h"

/* Some libraries search the whole world for each rank that they translate, so a group is known by
 * a few of its members. */
#define MEMBERS_HASHED 32

/* A communicator's own group and, if it has one, its remote group. */
struct sides {
    MPI_Group groups[2];
    int sizes[2], count;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void sides_clear(struct sides *sides)
{
    while (sides->count > 0)
        abi.Group_free(&sides->groups[--sides->count]);
}

static struct sides sides_of(MPI_Comm comm)
{
    struct sides sides = {0};
    int inter = 0;
    if (abi.Comm_group(comm, &sides.groups[0]) == MPI_SUCCESS)
        sides.count++;
    abi.Comm_test_inter(comm, &inter);
    if (sides.count && inter && abi.Comm_remote_group(comm, &sides.groups[1]) == MPI_SUCCESS)
        sides.count++;
    for (int side = 0; side < sides.count; side++)
        abi.Group_size(sides.groups[side], &sides.sizes[side]);
    return sides;
}

/* A sum, so that both sides of an intercommunicator get the same. */
static uint64_t hash_members(const struct sides *sides, int most)
{
    uint64_t sum = 0;
    for (int side = 0; side < sides->count; side++) {
        int size = sides->sizes[side], count = MIN(size, most);
        int ranks[MEMBERS_HASHED], members[MEMBERS_HASHED] = {0};
        for (int i = 0; i < count; i++)
            ranks[i] = (int)((int64_t)i * (size - 1) / MAX(count - 1, 1));
        world_ranks_of(sides->groups[side], count, ranks, members);
        sum += hash_bytes(hash_number(HASH_START, (uint64_t)size), members,
                          (size_t)count * sizeof *members);
    }
    return sum;
}

void lineage_start(int rank, int size)
{
    contexts_add((word)abi.comm_world, TRACE_WORLD, size);
    contexts_add((word)abi.comm_self, contexts_next_id((uint64_t)rank), 1);
}

static struct context *add(MPI_Comm comm, struct turn turn, uint64_t label)
{
    if (comm == abi.comm_null)
        return NULL;
    KEEP_ERRNO;
    OWN_CALLS;
    CLEANUP(sides_clear) struct sides sides = sides_of(comm);
    /* Those that one call makes have no rank in common, so their first ranks tell them apart. */
    uint64_t id = turn.context
                      ? contexts_derive_id(turn, hash_members(&sides, 1))
                      : contexts_next_id(hash_number(hash_members(&sides, MEMBERS_HASHED), label));
    return contexts_add((word)comm, id, sides.sizes[0] + sides.sizes[1]);
}

void lineage_derive(MPI_Comm comm, struct turn turn)
{
    add(comm, turn, 0);
}

void lineage_gather(MPI_Comm comm, uint64_t label)
{
    add(comm, (struct turn){0}, label);
}

struct context *lineage_adopt(MPI_Comm comm)
{
    struct context *context = contexts_look_up((word)comm);
    return context ? context : add(comm, (struct turn){0}, 0);
}

/* The group with the lower first rank goes first. */
static bool describe(MPI_Comm handle, struct comm_note *comm, struct traffic *traffic)
{
    CLEANUP(sides_clear) struct sides sides = sides_of(handle);
    bool is_inter = sides.count == 2;
    int first = is_inter && (unsigned)world_rank_of(sides.groups[1], 0) <
                                (unsigned)world_rank_of(sides.groups[0], 0);
    comm->first_size = is_inter ? (uint32_t)sides.sizes[first] : 0;
    traffic->peer_count = sides.sizes[is_inter];
    traffic->first_peer = is_inter && first == 0 ? sides.sizes[first] : 0;
    bool is_whole = sides.sizes[0] > 0;
    if (handle != abi.comm_world) {
        for (int side = first, left = sides.count; is_whole && left > 0; side = !side, left--)
            is_whole = world_list_ranks(sides.groups[side], sides.sizes[side], &comm->ranks);
        return is_whole;
    }
    for (int rank = 0; is_whole && rank < sides.sizes[0]; rank++)
        is_whole = rank_runs_add(&comm->ranks, rank);
    return is_whole;
}

COLD struct context *lineage_define(MPI_Comm handle)
{
    KEEP_ERRNO;
    OWN_CALLS;
    struct context *context = lineage_adopt(handle);
    struct traffic traffic = {0};
    struct comm_note comm = {.id = context ? context->id : 0};
    if (!context || !describe(handle, &comm, &traffic)) {
        tables_count_loss(LOSS_NO_MEMORY);
        rank_runs_clear(&comm.ranks);
        return NULL;
    }
    pthread_mutex_lock(&lock);
    if (context->traffic.is_defined) {
        rank_runs_clear(&comm.ranks);
    } else {
        trace_define_comm(&comm);
        context->traffic.ranks = comm.ranks;
        context->traffic.first_peer = traffic.first_peer;
        context->traffic.peer_count = traffic.peer_count;
        store_release(&context->traffic.is_defined, true);
    }
    pthread_mutex_unlock(&lock);
    return context;
}
