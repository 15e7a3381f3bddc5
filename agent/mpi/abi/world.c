#include "agent/mpi/abi/world.h"

#include <string.h>
#include <sys/param.h>

#include "agent/mpi/library.h"

/* Older headers have no MPI_Session. In both ABIs it is a handle like any other. */
typedef MPI_Comm session_handle;

static bool has_comm_world;
static session_handle open_session;
static int own_rank;

int world_own_rank(void)
{
    return own_rank;
}

/* It is asked for each time, because a group that we kept would hold up the session's end. */
static bool get_world_group(MPI_Group *group)
{
    if (has_comm_world)
        return abi.Comm_group(abi.comm_world, group) == MPI_SUCCESS;
    session_handle session = load_acquire(&open_session);
    int (*from_set)(session_handle, const char *, MPI_Group *) =
        (__typeof__(from_set))library_next("PMPI_Group_from_session_pset");
    return session && from_set && from_set(session, "mpi://WORLD", group) == MPI_SUCCESS;
}

void world_use_comm(int *rank, int *size)
{
    has_comm_world = true;
    abi.Comm_rank(abi.comm_world, rank);
    abi.Comm_size(abi.comm_world, size);
    own_rank = *rank;
}

bool world_use_session(const void *session, int *rank, int *size)
{
    store_release(&open_session, *(const session_handle *)session);
    MPI_Group group;
    if (!get_world_group(&group))
        return false;
    abi.Group_rank(group, rank);
    abi.Group_size(group, size);
    abi.Group_free(&group);
    own_rank = *rank;
    return true;
}

bool world_drop_session(const void *session)
{
    if (!session || *(const session_handle *)session != load_acquire(&open_session))
        return false;
    store_release(&open_session, (session_handle)0);
    return !has_comm_world;
}

void world_ranks_of(MPI_Group group, int count, const int *ranks, int *translated)
{
    MPI_Group world;
    for (int i = 0; i < count; i++)
        translated[i] = MPI_UNDEFINED;
    if (get_world_group(&world)) {
        abi.Group_translate_ranks(group, count, ranks, world, translated);
        abi.Group_free(&world);
    }
}

int world_rank_of(MPI_Group group, int rank)
{
    int translated;
    world_ranks_of(group, 1, &rank, &translated);
    return translated;
}

/* A group is translated in parts, so that nothing takes memory by its size. Each part's `members`
 * follow the last two of the part before. */
#define PART 256
#define KEPT 2

#if defined(OPEN_MPI)

/* Open MPI searches the whole target group for each rank, which in a large world takes seconds for
 * one communicator. Most go on as they began, and a guess is checked against a small group. */
#define MOST_GUESSES 64

/* `members` holds guesses. Returns how many of the first are right. */
static int count_right(MPI_Group group, MPI_Group world, int count, const int *ranks,
                       const int *members)
{
    MPI_Group guessed;
    int places[MOST_GUESSES], right = 0;
    if (count == 0 || abi.Group_incl(world, count, members, &guessed) != MPI_SUCCESS)
        return 0;
    if (abi.Group_translate_ranks(group, count, ranks, guessed, places) == MPI_SUCCESS) {
        while (right < count && places[right] == right)
            right++;
    }
    abi.Group_free(&guessed);
    return right;
}

/* Goes on from the two members before `members`. Returns how many lie in the world. */
static int guess(int *members, int most, int world_size)
{
    int count = 0;
    for (bool are_known = members[-1] >= 0 && members[-2] >= 0; are_known && count < most;) {
        int64_t next = 2 * (int64_t)members[count - 1] - members[count - 2];
        if (next < 0 || next >= world_size)
            break;
        members[count++] = (int)next;
    }
    return count;
}

static void translate_part(MPI_Group group, int size, const int *ranks, MPI_Group world,
                           int *members)
{
    int world_size = 0;
    abi.Group_size(world, &world_size);
    for (int at = 0, right; at < size; at += MAX(right, 1)) {
        int count = guess(&members[at], MIN(size - at, MOST_GUESSES), world_size);
        if (!(right = count_right(group, world, count, &ranks[at], &members[at])))
            abi.Group_translate_ranks(group, 1, &ranks[at], world, &members[at]);
    }
}

#else

static void translate_part(MPI_Group group, int size, const int *ranks, MPI_Group world,
                           int *members)
{
    abi.Group_translate_ranks(group, size, ranks, world, members);
}

#endif

bool world_list_ranks(MPI_Group group, int size, struct rank_runs *runs)
{
    MPI_Group world;
    bool has_world = get_world_group(&world), is_whole = true;
    int ranks[PART], known[KEPT + PART] = {TRACE_NO_RANK, TRACE_NO_RANK}, *members = known + KEPT;
    for (int done = 0, count; is_whole && done < size; done += count) {
        count = MIN(size - done, PART);
        for (int i = 0; i < count; i++) {
            ranks[i] = done + i;
            members[i] = MPI_UNDEFINED;
        }
        if (has_world)
            translate_part(group, count, ranks, world, members);
        for (int i = 0; is_whole && i < count; i++)
            is_whole = rank_runs_add(runs, members[i] < 0 ? TRACE_NO_RANK : members[i]);
        memmove(known, known + count, KEPT * sizeof *known);
    }
    if (has_world)
        abi.Group_free(&world);
    return is_whole;
}
