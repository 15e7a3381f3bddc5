#include "sql/trace/replay/roles.h"

#include <string.h>
#include <strings.h>

#include "support/alloc.h"
#include "support/text.h"

#define PREFIX "MPI_"

/* The first row that fits decides. */
static const struct {
    enum role role;
    const char *bases[18];
} families[] = {
    {ROLE_INIT, {"Init", "Init_thread"}},
    {ROLE_FINALIZE, {"Finalize"}},
    {ROLE_POLL, {"Iprobe", "Improbe", "Test", "Testall", "Testany", "Testsome", "Request_free"}},
    {ROLE_PROBE, {"Probe", "Mprobe"}},
    {ROLE_BUFFERED_SEND, {"Bsend"}},
    {ROLE_SYNCHRONOUS_SEND, {"Ssend"}},
    {ROLE_POINT_TO_POINT,
     {"Send", "Rsend", "Recv", "Mrecv", "Sendrecv", "Sendrecv_replace", "Start", "Startall", "Wait",
      "Waitall", "Waitany", "Waitsome"}},
    {ROLE_BARRIER, {"Barrier"}},
    {ROLE_ALL_TO_ALL,
     {"Allreduce", "Allgather", "Allgatherv", "Alltoall", "Reduce_scatter",
      "Reduce_scatter_block"}},
    {ROLE_FROM_ROOT, {"Bcast", "Scatter", "Scatterv"}},
    {ROLE_TO_ROOT, {"Reduce", "Gather", "Gatherv"}},
    {ROLE_SOME_TO_SOME,
     {"Alltoallv", "Alltoallw", "Scan", "Exscan", "Neighbor_allgather", "Neighbor_allgatherv",
      "Neighbor_alltoall", "Neighbor_alltoallv", "Neighbor_alltoallw"}},
    {ROLE_ONE_SIDED,
     {"Put", "Get", "Accumulate", "Get_accumulate", "Rput", "Rget", "Raccumulate",
      "Rget_accumulate", "Fetch_and_op", "Compare_and_swap"}},
};

static bool is_spelt(const char *name, const char *base)
{
    size_t length = strlen(base);
    return strncasecmp(name, base, length) == 0 &&
           (!name[length] || strcmp(name + length, "_c") == 0);
}

bool role_is_form_of(const char *call, const char *base)
{
    if (!text_starts_with(call, PREFIX))
        return false;
    const char *name = call + strlen(PREFIX);
    return is_spelt(name, base) || (*name == 'I' && is_spelt(name + 1, base));
}

static enum role role_of(const struct trace_routine *routine)
{
    const char *name = routine->name;
    if (strcmp(routine->group, "mpi") != 0)
        return ROLE_NONE;
    if (strstr(name, "(sync)"))
        return ROLE_BARRIER;
    for (size_t i = 0; i < LENGTH(families); i++) {
        for (const char *const *base = families[i].bases; *base; base++) {
            if (role_is_form_of(name, *base))
                return families[i].role;
        }
    }
    if (text_starts_with(name, PREFIX "Win_"))
        return ROLE_ONE_SIDED;
    return text_starts_with(name, PREFIX "File_") ? ROLE_FILE : ROLE_OTHER_MPI;
}

enum role *roles_of(const struct trace_contents *contents)
{
    enum role *roles = must_calloc(contents->routine_count, sizeof *roles);
    for (size_t i = 0; i < contents->routine_count; i++)
        roles[i] = role_of(&contents->routines[i]);
    return roles;
}
