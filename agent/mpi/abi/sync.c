#include "agent/mpi/abi/sync.h"

#include "agent/core/self.h"
#include "agent/mpi/abi/tracing.h"

bool sync_wanted;

void sync_start(void)
{
    sync_wanted = self_switch("PERFD_SYNC_COLLECTIVES", false);
}

/* A paused rank takes part all the same, since the others may not be paused. */
void sync_before(const struct arena_path *path, struct region *region, enum call_id id,
                 const struct origin *origin, MPI_Comm comm, struct turn turn)
{
    if (comm == abi.comm_null || !comm)
        return; /* the error is the collective's to report */
    struct call call = {.thread = thread_self};
    call.span.path =
        path->muted ? path_muted(call.thread) : path_find(call.thread, region, path->caller);
    path_aim(call.span.path, path->peer, path->tag);
    call_enter(&call, id, origin);
    abi.Barrier(comm);
    call_leave(&call);
    turn.ordinal |= TRACE_SYNC_BIT;
    if (trace_is_wanted && turn.context)
        traced_collective(&call, comm, turn, NO_ROOT, 0, NULL);
}
