#include "cli/perfq/export/otf2/regions.h"

#include "support/alloc.h"

static const struct {
    const char *name;
    OTF2_CollectiveOp operation;
} operations[] = {
    {"Bcast", OTF2_COLLECTIVE_OP_BCAST},
    {"Gather", OTF2_COLLECTIVE_OP_GATHER},
    {"Gatherv", OTF2_COLLECTIVE_OP_GATHERV},
    {"Scatter", OTF2_COLLECTIVE_OP_SCATTER},
    {"Scatterv", OTF2_COLLECTIVE_OP_SCATTERV},
    {"Allgather", OTF2_COLLECTIVE_OP_ALLGATHER},
    {"Allgatherv", OTF2_COLLECTIVE_OP_ALLGATHERV},
    {"Alltoall", OTF2_COLLECTIVE_OP_ALLTOALL},
    {"Alltoallv", OTF2_COLLECTIVE_OP_ALLTOALLV},
    {"Alltoallw", OTF2_COLLECTIVE_OP_ALLTOALLW},
    {"Allreduce", OTF2_COLLECTIVE_OP_ALLREDUCE},
    {"Reduce", OTF2_COLLECTIVE_OP_REDUCE},
    {"Reduce_scatter", OTF2_COLLECTIVE_OP_REDUCE_SCATTER},
    {"Reduce_scatter_block", OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK},
    {"Scan", OTF2_COLLECTIVE_OP_SCAN},
    {"Exscan", OTF2_COLLECTIVE_OP_EXSCAN},
    {"Comm_dup", OTF2_COLLECTIVE_OP_CREATE_HANDLE},
    {"Comm_create", OTF2_COLLECTIVE_OP_CREATE_HANDLE},
    {"Comm_split", OTF2_COLLECTIVE_OP_CREATE_HANDLE},
    {"Comm_split_type", OTF2_COLLECTIVE_OP_CREATE_HANDLE},
    {"Cart_create", OTF2_COLLECTIVE_OP_CREATE_HANDLE},
    {"Cart_sub", OTF2_COLLECTIVE_OP_CREATE_HANDLE},
};

static const OTF2_RegionRole mpi_roles[] = {
    [ROLE_OTHER_MPI] = OTF2_REGION_ROLE_FUNCTION,
    [ROLE_INIT] = OTF2_REGION_ROLE_FUNCTION,
    [ROLE_FINALIZE] = OTF2_REGION_ROLE_FUNCTION,
    [ROLE_POINT_TO_POINT] = OTF2_REGION_ROLE_POINT2POINT,
    [ROLE_BUFFERED_SEND] = OTF2_REGION_ROLE_POINT2POINT,
    [ROLE_SYNCHRONOUS_SEND] = OTF2_REGION_ROLE_POINT2POINT,
    [ROLE_PROBE] = OTF2_REGION_ROLE_POINT2POINT,
    [ROLE_POLL] = OTF2_REGION_ROLE_POINT2POINT,
    [ROLE_BARRIER] = OTF2_REGION_ROLE_BARRIER,
    [ROLE_ALL_TO_ALL] = OTF2_REGION_ROLE_COLL_ALL2ALL,
    [ROLE_FROM_ROOT] = OTF2_REGION_ROLE_COLL_ONE2ALL,
    [ROLE_TO_ROOT] = OTF2_REGION_ROLE_COLL_ALL2ONE,
    [ROLE_SOME_TO_SOME] = OTF2_REGION_ROLE_COLL_OTHER,
    [ROLE_ONE_SIDED] = OTF2_REGION_ROLE_RMA,
    [ROLE_FILE] = OTF2_REGION_ROLE_FILE_IO,
};

/* The first row that fits decides. `word` is a part of the routine's name. */
static const struct nature {
    const char *group, *word;
    OTF2_Paradigm paradigm;
    OTF2_RegionRole role;
} natures[] = {
    {"mpi", "", OTF2_PARADIGM_MPI, OTF2_REGION_ROLE_FUNCTION},
    {"user", "", OTF2_PARADIGM_USER, OTF2_REGION_ROLE_CODE},
    {"function", "", OTF2_PARADIGM_COMPILER, OTF2_REGION_ROLE_FUNCTION},
    {"loop", "", OTF2_PARADIGM_COMPILER, OTF2_REGION_ROLE_LOOP},
    {"program", "", OTF2_PARADIGM_USER, OTF2_REGION_ROLE_ARTIFICIAL},
    {"thread", "", OTF2_PARADIGM_USER, OTF2_REGION_ROLE_ARTIFICIAL},
    {"other", "", OTF2_PARADIGM_MEASUREMENT_SYSTEM, OTF2_REGION_ROLE_ARTIFICIAL},
    {"omp", "parallel", OTF2_PARADIGM_OPENMP, OTF2_REGION_ROLE_PARALLEL},
    {"omp", "barrier", OTF2_PARADIGM_OPENMP, OTF2_REGION_ROLE_BARRIER},
    {"omp", "critical", OTF2_PARADIGM_OPENMP, OTF2_REGION_ROLE_CRITICAL},
    {"omp", "taskwait", OTF2_PARADIGM_OPENMP, OTF2_REGION_ROLE_TASK_WAIT},
    {"omp", "", OTF2_PARADIGM_OPENMP, OTF2_REGION_ROLE_WRAPPER},
    {"pthreads", "", OTF2_PARADIGM_PTHREAD, OTF2_REGION_ROLE_WRAPPER},
    {"shmem", "", OTF2_PARADIGM_SHMEM, OTF2_REGION_ROLE_FUNCTION},
    {"io", "", OTF2_PARADIGM_NONE, OTF2_REGION_ROLE_FILE_IO},
    {"stdio", "", OTF2_PARADIGM_NONE, OTF2_REGION_ROLE_FILE_IO},
    {"sysio", "", OTF2_PARADIGM_NONE, OTF2_REGION_ROLE_FILE_IO},
    {NULL, "", OTF2_PARADIGM_NONE, OTF2_REGION_ROLE_WRAPPER},
};

static const struct nature *nature_of(const struct trace_routine *routine)
{
    const struct nature *nature = natures;
    while (nature->group &&
           (strcmp(nature->group, routine->group) != 0 || !strstr(routine->name, nature->word)))
        nature++;
    return nature;
}

static int operation_of(const char *name, enum role role)
{
    for (size_t i = 0; role != ROLE_NONE && i < LENGTH(operations); i++) {
        if (role_is_form_of(name, operations[i].name))
            return operations[i].operation;
    }
    return role == ROLE_BARRIER ? OTF2_COLLECTIVE_OP_BARRIER : -1;
}

/* OTF2 wants definitions numbered from 0, in the order in which they are written. */
static uint32_t number_of(struct map *numbers, uint64_t key)
{
    void *known = map_get(numbers, key);
    return (uint32_t)map_int_of(known ? known
                                      : must_put(numbers, key, map_value_of((int)numbers->count)));
}

void regions_init(struct regions *regions, const struct trace_contents *contents)
{
    *regions = (struct regions){contents, must_calloc(contents->routine_count, sizeof *regions->of),
                                roles_of(contents)};
    CLEANUP(map_clear) struct map names = {0}, sites = {0};
    for (size_t i = 0; i < contents->routine_count; i++) {
        const struct trace_routine *routine = &contents->routines[i];
        uint64_t site = hash_number(hash_text(HASH_START, routine->file), (uint64_t)routine->line);
        regions->of[i] = (struct region_of_routine){
            number_of(&names, hash_text(hash_text(HASH_START, routine->group), routine->name)),
            routine->file ? number_of(&sites, site) : OTF2_UNDEFINED_SOURCE_CODE_LOCATION,
            operation_of(routine->name, regions->roles[i]),
        };
    }
}

/* A library's routine has the library for its file. The program's has where it was first seen. */
static void define_region(const struct regions *regions, struct definer *definer, size_t number)
{
    const struct trace_routine *routine = &regions->contents->routines[number];
    const struct nature *nature = nature_of(routine);
    enum role role = regions->roles[number];
    bool is_own = nature->paradigm == OTF2_PARADIGM_USER ||
                  nature->paradigm == OTF2_PARADIGM_COMPILER ||
                  nature->role == OTF2_REGION_ROLE_PARALLEL;
    const char *file = is_own ? routine->file : role == ROLE_NONE ? routine->group : "MPI";
    OTF2_RegionRole part = role == ROLE_NONE ? nature->role : mpi_roles[role];
    if (regions->of[number].operation == OTF2_COLLECTIVE_OP_CREATE_HANDLE)
        part = OTF2_REGION_ROLE_COLL_OTHER;
    uint32_t line = is_own && routine->file ? (uint32_t)routine->line : 0;
    OTF2_StringRef name = definer_string(definer, routine->name);
    OTF2_StringRef description = definer_string(definer, routine->group);
    OTF2_GlobalDefWriter_WriteRegion(definer->writer, regions->of[number].region, name, name,
                                     description, part, nature->paradigm, OTF2_REGION_FLAG_NONE,
                                     definer_string(definer, file), line, line);
}

void regions_define(const struct regions *regions, struct definer *definer)
{
    OTF2_GlobalDefWriter_WriteAttribute(
        definer->writer, SITE_ATTRIBUTE, definer_string(definer, "SOURCE_CODE_LOCATION"),
        definer_string(definer, "Where the call was made"), OTF2_TYPE_SOURCE_CODE_LOCATION);
    uint32_t next_region = 0, next_site = 0;
    for (size_t i = 0; i < regions->contents->routine_count; i++) {
        const struct trace_routine *routine = &regions->contents->routines[i];
        if (regions->of[i].region == next_region) {
            define_region(regions, definer, i);
            next_region++;
        }
        if (regions->of[i].site == next_site)
            OTF2_GlobalDefWriter_WriteSourceCodeLocation(definer->writer, next_site++,
                                                         definer_string(definer, routine->file),
                                                         (uint32_t)routine->line);
    }
}

void regions_clear(struct regions *regions)
{
    free(regions->of);
    free(regions->roles);
}
