#include "agent/gptl/listed.h"

#include <math.h>
#include <stdio.h>

#include "agent/gptl/faults.h"
#include "agent/gptl/symbols.h"
#include "agent/gptl/threads.h"

#define DIGEST_SIZE (sizeof "~12345678")

struct copier {
    const struct arena_header *arena;
    struct crew *crew;
    struct timer **of_path; /* by a row's id: its timer, or for an MPI call its caller's */
    struct map of_region;   /* by thread and region */
    struct symbols symbols;
    char name[TIMER_NAME_LIMIT + 1];
};

static const void *table_of(const struct arena_header *arena, enum arena_table_id table)
{
    return (const char *)arena + arena->tables[table].offset;
}

static const char *text_of(const struct arena_header *arena, uint32_t id)
{
    return (const char *)table_of(arena, ARENA_TEXT) + id;
}

static bool is_in_group(const struct arena_header *arena, uint32_t region, const char *group)
{
    const struct arena_region *regions = table_of(arena, ARENA_REGIONS);
    return strcmp(text_of(arena, regions[region].group), group) == 0;
}

static bool has_functions(const struct arena_header *arena)
{
    for (uint32_t id = load_acquire(&arena->tables[ARENA_REGIONS].count); id-- > 1;) {
        if (is_in_group(arena, id, "function"))
            return true;
    }
    return false;
}

static bool is_timer(const char *name)
{
    CREW_FOREACH (timers, &threads) {
        if (timers_find(timers, name_from_c(name)))
            return true;
    }
    return false;
}

/* The files join rows by name, so two that start alike must not be cut to the same. */
static const char *fitted(struct copier *copier, const char *name, const char *suffix)
{
    if (snprintf(copier->name, sizeof copier->name, "%s%s", name, suffix) > TIMER_NAME_LIMIT)
        snprintf(copier->name + sizeof copier->name - DIGEST_SIZE, DIGEST_SIZE, "~%08x",
                 (unsigned)name_handle(name_from_c(name)));
    return copier->name;
}

static const char *name_of(struct copier *copier, const struct arena_path *path)
{
    const struct arena_header *arena = copier->arena;
    const struct arena_region *regions = table_of(arena, ARENA_REGIONS);
    const struct arena_object *objects = table_of(arena, ARENA_OBJECTS);
    if (!is_in_group(arena, path->region, "function"))
        return fitted(copier, text_of(arena, regions[path->region].name), "");
    const char *file = path->object ? text_of(arena, objects[path->object].path) : NULL;
    const char *function = symbols_name(&copier->symbols, file, path->address - 1);
    /* A timer is often named after the function that it is in. */
    return fitted(copier, function, is_timer(function) ? "()" : "");
}

static struct timer *timer_for(struct copier *copier, struct timers *timers,
                               const struct arena_path *path)
{
    uint64_t key = (uint64_t)path->thread << 32 | path->region;
    struct timer *timer = map_get(&copier->of_region, key);
    if (timer)
        return timer;
    timer = timers_add(timers, name_from_c(name_of(copier, path)));
    return timer && map_put(&copier->of_region, key, timer) ? timer : NULL;
}

/* Calls that throttling only counted took as long as its samples, less the probes' part in those.
 */
static uint64_t untimed_ticks(const struct arena_header *arena, const struct arena_extras *extras)
{
    if (!extras->samples)
        return 0;
    double each = (double)extras->sample_ticks / (double)extras->samples -
                  (double)arena->costs.inner / ARENA_COST_CALLS;
    return (uint64_t)(fmax(each, 0) * (double)extras->untimed_calls);
}

static void add_figures(struct timer *timer, const struct arena_header *arena,
                        const struct arena_path *path)
{
    struct totals sum = {
        .laps.calls = path->calls + path->extras.untimed_calls + path->extras.recursions,
        .laps.ticks = path->ticks + untimed_ticks(arena, &path->extras),
        .laps.min_ticks = path->min_ticks,
        .laps.max_ticks = path->max_ticks,
        .extras.recursions = path->extras.recursions,
        .extras.untimed = path->extras.untimed_calls + path->extras.recursions,
        .extras.cpu = {NAN, NAN},
    };
    perfd_bridge_path_counts(path, &sum.counts);
    totals_add(&sum, timer_totals(timer));
    timer->counts.sum = sum.counts;
    timer->watch.laps = sum.laps;
    timer->extras = sum.extras;
    timer->watch.started |= path->opened;
}

static bool copy_path(struct copier *copier, const struct arena_path *path)
{
    if (path->thread >= MOST_THREADS)
        return false;
    struct timers *timers = crew_enlist(copier->crew, (int)path->thread);
    if (!timers)
        return false;
    struct timer *above = path->parent ? copier->of_path[path->parent] : &timers->root;
    copier->of_path[path->id] = above;
    if (!path->parent || is_in_group(copier->arena, path->region, "mpi"))
        return true;
    struct timer *timer = copier->of_path[path->id] = timer_for(copier, timers, path);
    /* A row without calls is where a timer overlaps the function that starts or stops it. */
    bool was_called = path->calls || path->opened;
    if (!timer || (was_called && !timer_set_parent(timer, above)))
        return false;
    add_figures(timer, copier->arena, path);
    return true;
}

static bool copy_paths(struct crew *crew, const struct arena_header *arena)
{
    const struct arena_path *paths = table_of(arena, ARENA_PATHS);
    uint32_t count = load_acquire(&arena->tables[ARENA_PATHS].count);
    struct copier copier = {.arena = arena, .crew = crew, .of_path = calloc(count, sizeof(void *))};
    bool copied = copier.of_path;
    for (uint32_t id = 1; copied && id < count; id++)
        copied = copy_path(&copier, &paths[id]);
    free(copier.of_path);
    map_clear(&copier.of_region);
    symbols_clear(&copier.symbols);
    return copied;
}

const struct crew *listed_timers(const char *function)
{
    KEEP_ERRNO;
    const struct arena_header *arena = perfd_bridge_arena();
    if (!arena || !has_functions(arena))
        return &threads;
    struct crew *copy = calloc(1, sizeof *copy);
    if (copy && copy_paths(copy, arena))
        return copy;
    listed_release(&(const struct crew *){copy});
    fault_warning(function, "there is no room to list the instrumented functions");
    return &threads;
}

void listed_release(const struct crew **crew)
{
    if (!*crew || *crew == &threads)
        return;
    for (int thread = 0; thread < (*crew)->count; thread++) {
        AUTO_FREE struct timers *timers = (*crew)->tables[thread];
        if (timers)
            timers_empty(timers);
    }
    free((void *)*crew);
}
