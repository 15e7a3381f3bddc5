/* Rank 0 works on rank 1's window, under each kind of synchronisation. */
#include "scenario.h"

static int local[100], fetched[100], *exposed;

static MPI_Win open_window(void)
{
    MPI_Win window;
    MPI_Win_allocate(100 * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &exposed,
                     &window);
    memset(exposed, 0, 100 * sizeof(int));
    local[0] = 17;
    MPI_Barrier(MPI_COMM_WORLD);
    return window;
}

static void fenced(void)
{
    MPI_Win window = open_window();
    MPI_Win_fence(0, window);
    if (rank == 0) {
        MPI_Put(local, 3, MPI_INT, 1, 0, 3, MPI_INT, window);
        MPI_Get(fetched, 5, MPI_INT, 1, 10, 5, MPI_INT, window);
        MPI_Accumulate(local, 7, MPI_INT, 1, 20, 7, MPI_INT, MPI_SUM, window);
    }
    MPI_Win_fence(0, window);
    CHECK(rank == 0 || (exposed[0] == 17 && exposed[20] == 17));
    MPI_Win_free(&window);
}

static void locked(void)
{
    MPI_Win window = open_window();
    if (rank == 0) {
        MPI_Request requests[3];
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window);
        MPI_Rput(local, 3, MPI_INT, 1, 0, 3, MPI_INT, window, &requests[0]);
        MPI_Rget(fetched, 5, MPI_INT, 1, 10, 5, MPI_INT, window, &requests[1]);
        MPI_Raccumulate(local, 7, MPI_INT, 1, 20, 7, MPI_INT, MPI_SUM, window, &requests[2]);
        MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
        MPI_Win_flush(1, window);
        /* With MPI_NO_OP the origin's arguments are ignored. */
        MPI_Get_accumulate(NULL, 0, MPI_DATATYPE_NULL, fetched, 2, MPI_INT, 1, 0, 2, MPI_INT,
                           MPI_NO_OP, window);
        MPI_Win_unlock(1, window);
        CHECK(fetched[0] == 17);
    }
    MPI_Win_free(&window);
}

static void atomic(void)
{
    MPI_Win window = open_window();
    MPI_Win_lock_all(0, window);
    if (rank == 0) {
        MPI_Fetch_and_op(local, &fetched[0], MPI_INT, 1, 0, MPI_SUM, window);
        MPI_Win_flush_all(window);
        MPI_Fetch_and_op(NULL, &fetched[1], MPI_INT, 1, 0, MPI_NO_OP, window);
    }
    MPI_Win_unlock_all(window);
    CHECK(rank == 1 || fetched[1] == 17);
    MPI_Win_free(&window);
}

static void posted(void)
{
    MPI_Win window = open_window();
    MPI_Group world, other;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_excl(world, 1, &rank, &other);
    if (rank == 0) {
        MPI_Win_start(other, 0, window);
        MPI_Put(local, 3, MPI_INT, 1, 0, 3, MPI_INT, window);
        MPI_Win_complete(window);
    } else {
        MPI_Win_post(other, 0, window);
        MPI_Win_wait(window);
        CHECK(exposed[0] == 17);
    }
    MPI_Group_free(&other);
    MPI_Group_free(&world);
    MPI_Win_free(&window);
}

/* In each window another rank is first. MPI gives a freed window's handle to the next. */
static void reordered(void)
{
    for (int round = 1; round <= ranks; round++) {
        MPI_Comm comm;
        MPI_Win window;
        MPI_Comm_split(MPI_COMM_WORLD, 0, (rank + ranks - round % ranks) % ranks, &comm);
        MPI_Win_allocate(sizeof local, sizeof(int), MPI_INFO_NULL, comm, &exposed, &window);
        MPI_Comm_free(&comm);
        MPI_Win_fence(0, window);
        if (rank == 0) {
            int count = (int[]){1, 3, 2}[round - 1];
            MPI_Put(local, count, MPI_INT, 0, 0, count, MPI_INT, window);
            MPI_Put(local, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, window);
            for (int i = 0; i < 2; i++)
                MPI_Get(&fetched[i], 1, MPI_INT, 1, 50, 1, MPI_INT, window);
        }
        MPI_Win_fence(0, window);
        MPI_Win_free(&window);
    }
}

SCENARIOS(SCENARIO(fenced), SCENARIO(locked), SCENARIO(atomic), SCENARIO(posted),
          SCENARIO(reordered))
