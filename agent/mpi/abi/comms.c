#include "agent/mpi/abi/comms.h"

#include <pthread.h>

#include "agent/core/quiet.h"
#include "agent/mpi/abi/world.h"
#include "support/cleanup.h"

struct comm {
    int holders;
    int size; /* of `group`; 0 until the communicator is first used */
    MPI_Group group;
    struct map peers;
};

uint64_t comms_epoch = 1;

/* Never held across an MPI call: the library may call the program, and so us, with its own lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map comms;

void comms_release(struct comm *comm)
{
    if (!comm || __atomic_sub_fetch(&comm->holders, 1, __ATOMIC_ACQ_REL) > 0)
        return;
    KEEP_ERRNO;
    OWN_CALLS;
    if (comm->size)
        abi.Group_free(&comm->group);
    map_clear(&comm->peers);
    free(comm);
}

void comms_forget(MPI_Comm handle)
{
    pthread_mutex_lock(&lock);
    struct comm *comm = map_remove(&comms, (word)handle);
    if (comm)
        store_release(&comms_epoch, comms_epoch + 1);
    pthread_mutex_unlock(&lock);
    comms_release(comm);
}

/* With the lock held. It asks MPI nothing, as MPI_Comm_idup's result is not usable at once. */
static struct comm *create(MPI_Comm handle)
{
    AUTO_FREE struct comm *comm = calloc(1, sizeof *comm);
    if (!comm || !map_put(&comms, (word)handle, comm))
        return NULL;
    comm->holders = 1;
    return TAKE(comm);
}

static struct comm *hold(MPI_Comm handle, bool valid)
{
    KEEP_ERRNO;
    pthread_mutex_lock(&lock);
    struct comm *comm = map_get(&comms, (word)handle);
    if (comm || (valid && (comm = create(handle))))
        __atomic_add_fetch(&comm->holders, 1, __ATOMIC_RELAXED);
    pthread_mutex_unlock(&lock);
    return comm;
}

void comms_add(MPI_Comm handle)
{
    if (handle == abi.comm_null)
        return;
    comms_forget(handle);
    comms_release(hold(handle, true));
}

static struct comm *with_group(struct comm *comm, MPI_Comm handle)
{
    if (!comm || load_acquire(&comm->size))
        return comm;
    KEEP_ERRNO;
    OWN_CALLS;
    int inter = 0, size = 0;
    MPI_Group group;
    if (abi.Comm_test_inter(handle, &inter) != MPI_SUCCESS ||
        (inter ? abi.Comm_remote_group : abi.Comm_group)(handle, &group) != MPI_SUCCESS)
        return comm;
    abi.Group_size(group, &size);

    pthread_mutex_lock(&lock);
    bool first = comm->size == 0;
    if (first) {
        comm->group = group;
        store_release(&comm->size, size);
    }
    pthread_mutex_unlock(&lock);
    if (!first)
        abi.Group_free(&group);
    return comm;
}

/* Another thread must not find it without its group, and ask MPI about it as a communicator. */
COLD int comms_add_window(MPI_Win window, int rank)
{
    KEEP_ERRNO;
    int size = 0;
    MPI_Group group;
    if (abi.Win_get_group(window, &group) != MPI_SUCCESS)
        return PEER_NONE;
    abi.Group_size(group, &size);
    pthread_mutex_lock(&lock);
    struct comm *comm =
        map_get(&comms, (word)WINDOW_KEY(window)) ? NULL : create(WINDOW_KEY(window));
    if (comm) {
        comm->group = group;
        store_release(&comm->size, size);
    }
    pthread_mutex_unlock(&lock);
    if (!comm)
        abi.Group_free(&group);
    int peer = comms_look_up(WINDOW_KEY(window), rank, false);
    if (peer == PEER_UNKNOWN)
        tables_count_loss(LOSS_NO_MEMORY);
    return peer;
}

struct comm *comms_hold(MPI_Comm handle)
{
    return with_group(hold(handle, true), handle);
}

int comms_peer(struct comm *comm, int rank)
{
    if (rank < 0 || rank >= load_acquire(&comm->size))
        return PEER_NONE;
    pthread_mutex_lock(&lock);
    void *known = map_get(&comm->peers, (uint64_t)rank);
    pthread_mutex_unlock(&lock);
    if (known)
        return map_int_of(known);

    KEEP_ERRNO;
    OWN_CALLS;
    int peer = world_rank_of(comm->group, rank);
    if (peer == MPI_UNDEFINED)
        peer = PEER_OUTSIDE;
    pthread_mutex_lock(&lock);
    map_put(&comm->peers, (uint64_t)rank, map_value_of(peer));
    pthread_mutex_unlock(&lock);
    return peer;
}

COLD int comms_look_up(MPI_Comm handle, int rank, bool valid)
{
    struct comm *comm = with_group(hold(handle, valid), handle);
    if (!comm && valid)
        tables_count_loss(LOSS_NO_MEMORY);
    if (!comm)
        return valid ? PEER_NONE : PEER_UNKNOWN;
    int peer = comms_peer(comm, rank);
    comms_release(comm);
    return peer;
}
