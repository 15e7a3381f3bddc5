/* The same scopes from a runtime that tells of them itself: LLVM's, and those derived from it. */
#include "agent/groups/omp/ompt.h"

#include <dlfcn.h>

#include "agent/groups/omp/team.h"
#include "agent/groups/world.h"
#include "support/text.h"

/* A task's data is its region, with this added while it runs. */
#define RUNS 1

/* A worker is told of the end of a region's last barrier only when it is next woken. */
struct shared_team {
    struct team team;
    uint64_t ended_at;
    unsigned holders;
};

static __thread struct {
    struct shared_team *joined; /* as a worker, which a thread is only in its outermost team */
    unsigned member, depth;
} own __attribute__((tls_model("initial-exec")));

static void release(struct shared_team *shared)
{
    if (__atomic_sub_fetch(&shared->holders, 1, __ATOMIC_ACQ_REL) == 0)
        team_free(shared);
}

static uint64_t late_end(void)
{
    return own.joined ? load_relaxed(&own.joined->ended_at) : 0;
}

static void on_parallel_begin(void *task, const void *frame, union ompt_data *region,
                              unsigned threads, int flags, uintptr_t site)
{
    (void)task, (void)frame, (void)threads, (void)flags;
    struct shared_team *shared = region->pointer = team_allocate(sizeof *shared);
    if (shared)
        *shared = (struct shared_team){.team = team_begin(site), .holders = 1};
}

static void on_parallel_end(union ompt_data *region)
{
    struct shared_team *shared = region->pointer;
    if (!shared)
        return;
    store_relaxed(&shared->ended_at, perfd_traced_clock());
    team_end(&shared->team);
    release(shared);
}

static void on_implicit_task(int point, union ompt_data *region, union ompt_data *task,
                             unsigned threads, unsigned member, int flags)
{
    static const struct team none;
    (void)threads;
    if (flags & OMPT_TASK_IS_INITIAL)
        return;
    if (point == OMPT_BEGIN) {
        task->value = RUNS;
        if (own.depth++ == 0 && member > 0 && region && (own.joined = region->pointer)) {
            __atomic_add_fetch(&own.joined->holders, 1, __ATOMIC_RELAXED);
            team_join(&own.joined->team, own.member = member);
        } else {
            team_join(&none, 0);
        }
    } else if (own.depth > 0 && --own.depth == 0 && own.joined) {
        team_leave(&own.joined->team, own.member, late_end());
        release(TAKE(own.joined));
    } else {
        team_leave(&none, 0, 0);
    }
}

static void on_wait(int kind, int point, void *region, void *task, uintptr_t site)
{
    (void)region, (void)task;
    bool is_for_tasks = kind == OMPT_SYNC_TASKWAIT || kind == OMPT_SYNC_TASKGROUP;
    if (kind == OMPT_SYNC_REDUCTION)
        return;
    if (point == OMPT_END) {
        perfd_scope_end(is_for_tasks ? &omp_taskwait : &omp_barrier, late_end());
        return;
    }
    if (!is_for_tasks)
        team_end_work(); /* a cancelled loop has no end */
    scope_begin(is_for_tasks ? &omp_taskwait : &omp_barrier, site);
}

static void on_work(int kind, int point, void *region, void *task, uint64_t count, uintptr_t site)
{
    (void)region, (void)task, (void)count;
    bool is_loop =
        kind == OMPT_WORK_LOOP || (kind >= OMPT_WORK_LOOP_STATIC && kind <= OMPT_WORK_LOOP_OTHER);
    if (!is_loop && kind != OMPT_WORK_SECTIONS)
        return;
    if (point == OMPT_BEGIN)
        team_begin_work(is_loop ? &omp_loop : &omp_sections, site);
    else
        team_end_work();
}

static void on_task_create(void *parent, const void *frame, union ompt_data *task, int flags,
                           int depends, uintptr_t site)
{
    (void)parent, (void)frame, (void)depends;
    task->pointer = flags & OMPT_TASK_IS_EXPLICIT ? perfd_scope_region(&omp_task, site) : NULL;
}

static bool is_ours(const union ompt_data *task)
{
    return task && task->value > RUNS;
}

/* A switch to a task that is running already is a return to it, as from a part of an untied one. */
static void on_task_schedule(union ompt_data *prior, int status, union ompt_data *next)
{
    bool switches = status == OMPT_TASK_SWITCH || status == OMPT_TASK_YIELD;
    if (switches && is_ours(next) && !(next->value & RUNS)) {
        perfd_scope_begin(next->pointer);
        next->value |= RUNS;
    } else if ((switches || status == OMPT_TASK_COMPLETE || status == OMPT_TASK_CANCEL ||
                status == OMPT_TASK_DETACH) &&
               is_ours(prior) && prior->value & RUNS) {
        prior->value -= RUNS;
        perfd_scope_end(&omp_task, 0);
    }
}

static const struct region *exclusion(int kind)
{
    switch (kind) {
    case OMPT_MUTEX_CRITICAL:
        return &omp_critical;
    case OMPT_MUTEX_ATOMIC:
        return &omp_atomic;
    case OMPT_MUTEX_ORDERED:
        return &omp_ordered;
    default:
        return NULL;
    }
}

static void on_acquire(int kind, unsigned hint, unsigned way, uint64_t lock, uintptr_t site)
{
    (void)hint, (void)way, (void)lock;
    if (exclusion(kind))
        scope_begin(exclusion(kind), site);
}

static void on_acquired(int kind)
{
    if (exclusion(kind))
        perfd_scope_end(exclusion(kind), 0);
}

static int initialize(ompt_look_up look_up, int device, union ompt_data *data)
{
    (void)device, (void)data;
    int (*set)(enum ompt_event, ompt_function) = (__typeof__(set))look_up("ompt_set_callback");
    if (!set)
        return false;
    set(OMPT_PARALLEL_BEGIN, (ompt_function)on_parallel_begin);
    set(OMPT_PARALLEL_END, (ompt_function)on_parallel_end);
    set(OMPT_IMPLICIT_TASK, (ompt_function)on_implicit_task);
    set(OMPT_SYNC_REGION_WAIT, (ompt_function)on_wait);
    set(OMPT_WORK, (ompt_function)on_work);
    set(OMPT_TASK_CREATE, (ompt_function)on_task_create);
    set(OMPT_TASK_SCHEDULE, (ompt_function)on_task_schedule);
    set(OMPT_MUTEX_ACQUIRE, (ompt_function)on_acquire);
    set(OMPT_MUTEX_ACQUIRED, (ompt_function)on_acquired);
    return true;
}

static void finalize(union ompt_data *data)
{
    (void)data;
}

EXPORT struct ompt_tool *ompt_start_tool(unsigned version, const char *runtime);

/* A runtime takes one tool. One that the user has brought comes first. */
struct ompt_tool *ompt_start_tool(unsigned version, const char *runtime)
{
    static struct ompt_tool tool = {initialize, finalize, {0}};
    __typeof__(&ompt_start_tool) next;
    {
        OWN_CALLS;
        next = (__typeof__(next))next_in(RTLD_NEXT, "ompt_start_tool", NULL);
        dlerror();
    }
    struct ompt_tool *other = next ? next(version, runtime) : NULL;
    if (!other && !text_from_environment("OMP_TOOL_LIBRARIES"))
        return &tool;
    perfd_traced_complain("OpenMP's regions are not recorded, as the runtime has another tool");
    return other;
}
