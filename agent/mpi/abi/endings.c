#include "agent/mpi/abi/endings.h"

#include "agent/core/quiet.h"

static bool make_room(struct endings *endings, int count)
{
    endings->all = endings->few;
    endings->statuses = endings->few_statuses;
    if (likely((size_t)count <= LENGTH(endings->few)))
        return true;
    KEEP_ERRNO;
    OWN_CALLS;
    endings->all = malloc((size_t)count * (sizeof(struct ending) + sizeof(MPI_Status)));
    if (!endings->all) {
        tables_count_loss(LOSS_NO_MEMORY);
        return false;
    }
    endings->statuses = (MPI_Status *)(endings->all + count);
    return true;
}

static void free_room(struct endings *endings)
{
    if (unlikely(endings->all != endings->few)) {
        KEEP_ERRNO;
        OWN_CALLS;
        free(endings->all);
    }
}

MPI_Status *endings_take(struct endings *endings, int count, const MPI_Request *handles,
                         MPI_Status *given)
{
    endings->count = 0;
    if (count <= 0 || !handles || !make_room(endings, count))
        return given;
    FLIGHTS_LOCKED;
    for (int i = 0; i < count; i++) {
        bool live = handles[i] != abi.request_null;
        endings->all[i] = (struct ending){live ? flights_claim((word)handles[i]) : NULL, false};
        if (endings->all[i].flight)
            endings->count = count;
    }
    if (endings->count == 0)
        free_room(endings);
    return endings->count && given == MPI_STATUSES_IGNORE ? endings->statuses : given;
}

COLD bool has_failed_statuses(int result)
{
    int class = result;
    abi.Error_class(result, &class);
    return class == MPI_ERR_IN_STATUS;
}

static void note_statuses(struct endings *endings, int done, const int *indices,
                          const MPI_Status *statuses, bool may_have_failed)
{
    for (int i = 0; i < done; i++) {
        int at = indices ? indices[i] : i;
        if (at < 0 || at >= endings->count || !endings->all[at].flight ||
            (may_have_failed && !has_matched(statuses[i].MPI_ERROR)))
            continue;
        struct flight *flight = endings->all[at].flight;
        endings->all[at].has_ended = true;
        if (flight->kind == FLIGHT_RECEIVE && flight->is_active)
            flight_learn(flight, &statuses[i]);
    }
}

/* Those that go on are given back first, so that MPI can be asked about them. */
void endings_settle(struct endings *endings, const struct call *call, const MPI_Request *handles,
                    int done, const int *indices, const MPI_Status *statuses, int result)
{
    bool may_have_failed = result != MPI_SUCCESS && has_failed_statuses(result);
    FLIGHTS_LOCKED;
    note_statuses(endings, done, indices, statuses, may_have_failed);
    for (int i = endings->count; i-- > 0;) {
        struct ending *ending = &endings->all[i];
        if (ending->flight && !ending->has_ended && handles[i] != abi.request_null)
            flights_give_back(TAKE(ending->flight));
    }
    for (int i = 0; i < endings->count; i++) {
        if (endings->all[i].flight)
            traced_end(call, endings->all[i].flight, handles[i] == abi.request_null);
    }
    free_room(endings);
}

static struct flight *claim(const MPI_Request *handle)
{
    FLIGHTS_LOCKED;
    return handle ? flights_claim((word)*handle) : NULL;
}

void endings_doubt(const MPI_Request *handle)
{
    struct flight *flight = claim(handle);
    if (!flight)
        return;
    FLIGHTS_LOCKED;
    flight->is_in_doubt = !flight->has_status;
    flights_give_back(flight);
}

struct flight *endings_take_freed(const MPI_Request *handle)
{
    struct flight *flight = claim(handle);
    MPI_Status status;
    if (flight && flight->kind == FLIGHT_RECEIVE && flight->is_active &&
        request_has_ended(*handle, &status)) {
        FLIGHTS_LOCKED;
        flight_learn(flight, &status);
    }
    return flight;
}

void endings_settle_freed(const struct call *call, struct flight *flight)
{
    FLIGHTS_LOCKED;
    traced_end(call, flight, true);
}
