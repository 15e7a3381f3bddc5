#include "agent/groups/omp/team.h"

#include "agent/groups/tallies.h"
#include "proto/constructs.h"

#define SCOPE(its_name, ...)                                                                   \
    {                                                                                          \
        .name = its_name, .group = "omp", .is_traced = true, .runs_program = true, __VA_ARGS__ \
    }
#define WAIT(its_name)                                                            \
    {                                                                             \
        .name = its_name, .group = "omp", .is_traced = true, .hides_calls = true, \
        .waits = REGION_WAITS                                                     \
    }

const struct region omp_parallel = SCOPE(CONSTRUCT_PARALLEL), omp_loop = SCOPE("omp loop: "),
                    omp_sections = SCOPE("omp sections: "), omp_task = SCOPE("omp task: "),
                    omp_taskloop = SCOPE("omp taskloop: ");
const struct region omp_barrier = SCOPE(CONSTRUCT_BARRIER, .hides_calls = true),
                    omp_taskwait = SCOPE(CONSTRUCT_TASKWAIT, .hides_calls = true);
struct region omp_critical = WAIT("omp critical"), omp_atomic = WAIT("omp atomic"),
              omp_ordered = WAIT("omp ordered");

/* Two bits for each team that the thread is in, the innermost lowest: the index in `works` of what
 * it has begun there. */
static __thread uint64_t begun __attribute__((tls_model("initial-exec")));
static const struct region *const works[4] = {NULL, &omp_loop, &omp_sections};

static void note(const struct arena_path *path, const struct arena_path *fork, unsigned member)
{
    struct arena_tally *tally =
        path && !path->calls ? perfd_traced_tally_of(TALLY_TEAM, path, NULL) : NULL;
    if (tally && fork) {
        tally_set(tally, TEAM_MEMBER, member);
        tally_set(tally, TEAM_FORK, fork->id);
    }
}

struct team team_begin(uintptr_t site)
{
    struct team team = {.region = perfd_scope_region(&omp_parallel, site)};
    note(team.fork = perfd_scope_begin(team.region), NULL, 0);
    return team;
}

void team_end(const struct team *team)
{
    if (team->region)
        perfd_scope_end(&omp_parallel, 0);
}

void team_join(const struct team *team, unsigned member)
{
    begun <<= 2;
    if (member > 0 && team->fork)
        note(perfd_scope_join(team->region, team->fork, member), team->fork, member);
}

void team_leave(const struct team *team, unsigned member, uint64_t ticks)
{
    begun >>= 2;
    if (member > 0 && team->fork)
        perfd_scope_end(&omp_parallel, ticks);
}

void team_begin_work(const struct region *kind, uintptr_t site)
{
    team_end_work();
    begun |= kind == works[1] ? 1 : 2;
    scope_begin(kind, site);
}

void team_end_work(void)
{
    if (begun & 3)
        perfd_scope_end(works[begun & 3], 0);
    begun &= ~UINT64_C(3);
}

void *team_allocate(size_t size)
{
    KEEP_ERRNO;
    OWN_CALLS;
    void *block = malloc(size);
    if (!block)
        perfd_traced_count_loss(LOSS_NO_MEMORY);
    return block;
}

void team_free(void *block)
{
    KEEP_ERRNO;
    OWN_CALLS;
    free(block);
}

__attribute__((constructor)) static void name_own_code(void)
{
    perfd_scope_note_runner(next_own_code());
}
