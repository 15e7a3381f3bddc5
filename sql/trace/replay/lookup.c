#include "sql/trace/replay/lookup.h"

const struct trace_strand *lookup_rank(const struct trace_contents *contents, int rank)
{
    const struct trace_strand *strands = contents->strands;
    size_t low = 0, high = contents->strand_count;
    /* Most runs have one strand for each rank. */
    if (rank >= 0 && (size_t)rank < high && strands[rank].rank == rank &&
        (rank == 0 || strands[rank - 1].rank < rank))
        return &strands[rank];
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strands[middle].rank < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low < contents->strand_count && strands[low].rank == rank ? &strands[low] : NULL;
}

static int compare_ids(const void *id, const void *comm)
{
    uint64_t a = *(const uint64_t *)id, b = ((const struct trace_comm *)comm)->id;
    return (a > b) - (a < b);
}

const struct trace_comm *lookup_comm(const struct trace_contents *contents, uint64_t id)
{
    if (contents->comm_count == 0)
        return NULL;
    return bsearch(&id, contents->comms, contents->comm_count, sizeof *contents->comms,
                   compare_ids);
}
