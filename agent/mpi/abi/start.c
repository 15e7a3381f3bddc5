#include "agent/mpi/abi/start.h"

#include <sys/param.h>
#include <sys/stat.h>

#include "agent/core/quiet.h"
#include "agent/core/tally.h"
#include "agent/life/process.h"
#include "agent/mpi/abi/comms.h"
#include "agent/mpi/abi/lineage.h"
#include "agent/mpi/abi/sync.h"
#include "agent/mpi/abi/world.h"
#include "agent/mpi/requests.h"
#include "support/cleanup.h"

const struct wrappers *abi_attach(void)
{
    if (!abi_find())
        return NULL;
    requests_init(comms_release);
    return abi_wrappers;
}

int start_count_threads(void)
{
    KEEP_ERRNO;
    OWN_CALLS;
    struct stat tasks;
    return stat("/proc/self/task", &tasks) == 0 ? (int)tasks.st_nlink - 2 : 0;
}

/* A rank that waits may then be set free by another of its threads, but not by the library's. */
static void let_threads_in(int threads_before)
{
    requests_share();
    int started = MAX(start_count_threads() - threads_before, 0);
    tables_lock();
    static struct arena_tally *row;
    if (row || (row = tally_add(TALLY_MPI_THREADS, NULL, NULL)))
        tally_set(row, 0, row->values[0] + (uint64_t)started);
    tables_unlock();
}

void start_world(int threads_before)
{
    KEEP_ERRNO;
    OWN_CALLS;
    int started = 0, rank = 0, size = 1, level = MPI_THREAD_MULTIPLE;
    abi.Initialized(&started);
    if (!started) {
        calls_shut();
        process_complain("no MPI calls are recorded: a stub took MPI_Init in the library's place");
        return;
    }
    sync_start();
    abi.Query_thread(&level);
    if (level == MPI_THREAD_MULTIPLE)
        let_threads_in(threads_before);
    world_use_comm(&rank, &size);
    lineage_start(rank, size);
    process_enter_world(rank, size, abi.title);
}

void start_session(const void *session, int threads_before)
{
    KEEP_ERRNO;
    OWN_CALLS;
    let_threads_in(threads_before);
    sync_start();
    int rank = 0, size = 1;
    if (world_use_session(session, &rank, &size))
        process_enter_world(rank, size, abi.title);
}

void start_end_session(const void *session)
{
    if (world_drop_session(session))
        process_leave_world();
}
