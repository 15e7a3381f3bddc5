#include "cli/perfq/export/otf2/locations.h"

#include <sys/param.h>

#define MACHINE 0 /* the root of the tree; the nodes follow */

void locations_list(struct locations *locations, const struct excerpt *excerpt)
{
    const struct trace_contents *contents = excerpt->run->contents;
    const struct trace_strand *strand = contents->strands, *end = strand + contents->strand_count;
    locations->rank_count =
        MAX((int)excerpt->request->status.ranks_expected, strand < end ? end[-1].rank + 1 : 0);
    for (int rank = 0; rank < locations->rank_count; rank++) {
        while (strand < end && strand->rank < rank)
            strand++;
        bool is_selected = request_selects(excerpt->request, rank);
        uint64_t place = 0;
        for (; strand < end && strand->rank == rank && (is_selected || place == 0); strand++)
            *array_push(&locations->list) =
                (struct location){place++ << 32 | (uint64_t)rank, rank, strand, is_selected, 0};
        if (place == 0)
            *array_push(&locations->list) = (struct location){.id = (uint64_t)rank, .rank = rank};
    }
}

static void define_node(struct definer *definer, OTF2_SystemTreeNodeRef number, const char *name)
{
    bool is_root = number == MACHINE;
    OTF2_GlobalDefWriter_WriteSystemTreeNode(definer->writer, number, definer_string(definer, name),
                                             definer_string(definer, is_root ? "machine" : "node"),
                                             is_root ? OTF2_UNDEFINED_SYSTEM_TREE_NODE : MACHINE);
    OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(definer->writer, number,
                                                   is_root ? OTF2_SYSTEM_TREE_DOMAIN_MACHINE
                                                           : OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY);
}

static void define_rank(struct definer *definer, int rank, size_t node)
{
    AUTO_FREE char *name = must_format("MPI Rank %d", rank);
    OTF2_GlobalDefWriter_WriteLocationGroup(
        definer->writer, (OTF2_LocationGroupRef)rank, definer_string(definer, name),
        OTF2_LOCATION_GROUP_TYPE_PROCESS, (OTF2_SystemTreeNodeRef)(MACHINE + 1 + node),
        OTF2_UNDEFINED_LOCATION_GROUP);
}

static void define_thread(struct definer *definer, const struct location *location)
{
    int thread = location->strand ? location->strand->thread : 0;
    AUTO_FREE char *name = thread ? must_format("Thread %d", thread) : must_strdup("Master thread");
    OTF2_GlobalDefWriter_WriteLocation(definer->writer, location->id, definer_string(definer, name),
                                       OTF2_LOCATION_TYPE_CPU_THREAD, location->records,
                                       (OTF2_LocationGroupRef)location->rank);
}

void locations_define(const struct locations *locations, const struct excerpt *excerpt,
                      struct definer *definer)
{
    const struct trace_contents *contents = excerpt->run->contents;
    const struct location *list = locations->list.items;
    AUTO_FREE char *machine = must_format("Job %s", excerpt->request->run->job);
    define_node(definer, MACHINE, machine);
    size_t unknown = contents->node_count;
    for (size_t i = 0; i < unknown; i++)
        define_node(definer, (OTF2_SystemTreeNodeRef)(MACHINE + 1 + i), contents->nodes[i]);
    for (size_t i = 0; i < locations->list.count; i++) {
        if (!list[i].strand) {
            define_node(definer, (OTF2_SystemTreeNodeRef)(MACHINE + 1 + unknown), "(unknown)");
            break;
        }
    }
    for (size_t i = 0; i < locations->list.count; i++) {
        if (list[i].id == (uint64_t)list[i].rank)
            define_rank(definer, list[i].rank, list[i].strand ? list[i].strand->node : unknown);
    }
    for (size_t i = 0; i < locations->list.count; i++)
        define_thread(definer, &list[i]);
}
