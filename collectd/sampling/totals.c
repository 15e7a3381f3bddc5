#include "collectd/sampling/totals.h"

#include <stdlib.h>

/* A trace as the user would tell it. */
struct story {
    struct stack_step steps[TRACE_DEPTH + 4];
    size_t count;
    const struct trace_frame *leaf; /* NULL if the last step is no code of the program's */
    bool in_mpi;
};

static enum module_kind kind_at(const struct trace *trace, int frame)
{
    return trace->frames[frame].module ? trace->frames[frame].module->kind : MODULE_USER;
}

/* A function that calls itself is one step, however deep it goes. */
static void tell(struct story *story, const struct function *function)
{
    const struct stack_step *last = story->count ? &story->steps[story->count - 1] : NULL;
    if (!last || last->function != function || last->in_mpi != story->in_mpi)
        story->steps[story->count++] = (struct stack_step){function, story->in_mpi};
}

/* Leaves out _start, and the C library's way from there to main or to a thread's function. */
static int outermost_of_interest(const struct trace *trace)
{
    int frame = (int)trace->depth - 1;
    if (trace->is_whole && frame > 0 && kind_at(trace, frame - 1) == MODULE_RUNTIME)
        frame--;
    while (trace->is_whole && frame > 0 && kind_at(trace, frame) == MODULE_RUNTIME)
        frame--;
    return frame;
}

/* Our wrapper tells it best: a Fortran binding has many names, and MPI's entry may only jump on. */
static const struct function *call_from(const struct trace *trace, int entry)
{
    const struct function *call = NULL;
    for (int frame = entry; frame >= 0 && !call; frame--) {
        if (kind_at(trace, frame) == MODULE_PERFD)
            call = function_mpi_call(&trace->frames[frame]);
    }
    if (!call)
        call = function_mpi_call(&trace->frames[entry]);
    return call ? call : &function_mpi;
}

/* By name too, since MPI may be linked into the program, or have a name that we do not know. */
static bool enters_mpi(const struct trace *trace, int frame)
{
    enum module_kind kind = kind_at(trace, frame);
    return kind == MODULE_MPI ||
           (kind != MODULE_RUNTIME && function_mpi_call(&trace->frames[frame]));
}

/* perfd's own code, or the PAPI and the clock that it reads. */
static bool is_perfds_work(const struct trace *trace)
{
    int frame = 0;
    bool is_reading = false;
    for (; frame < (int)trace->depth - 1; frame++) {
        enum module_kind kind = kind_at(trace, frame);
        if (kind != MODULE_RUNTIME && kind != MODULE_PAPI)
            break;
        is_reading |= kind == MODULE_PAPI;
    }
    return kind_at(trace, frame) == MODULE_PERFD && (frame == 0 || is_reading);
}

/* Of the inside of MPI it keeps the call and the innermost function. */
static void tell_story(struct story *story, const struct trace *trace)
{
    if (!trace->is_main_thread)
        tell(story, &function_threads);
    if (!trace->is_whole)
        tell(story, &function_cut);
    bool is_perfds = is_perfds_work(trace);
    if ((story->in_mpi = trace->after_mpi))
        tell(story, &function_mpi);
    for (int frame = outermost_of_interest(trace); frame >= 0 && !story->in_mpi; frame--) {
        enum module_kind kind = kind_at(trace, frame);
        if ((story->in_mpi = enters_mpi(trace, frame)))
            tell(story, call_from(trace, frame));
        else if (kind != MODULE_PERFD && (!is_perfds || kind == MODULE_USER))
            tell(story, function_at(&trace->frames[frame]));
    }
    story->leaf = is_perfds ? NULL : trace->frames;
    tell(story, is_perfds ? &function_perfd : function_at(story->leaf));
}

static struct total *total_for(struct map *map, struct stack_step step, const char *file, int line)
{
    uint64_t key = hash_spread((uintptr_t)step.function + step.in_mpi);
    key = hash_number(hash_text(key, file), (uint64_t)line);
    struct total *total = map_get(map, key);
    if (!total) {
        total = must_put(map, key, must_calloc(1, sizeof *total));
        *total = (struct total){step.function, file, line, step.in_mpi, .id = map->count - 1};
    }
    return total;
}

/* The main thread's come first. */
static void note_latest(struct totals *totals, const struct trace *trace)
{
    uint64_t weight = trace->weight | (uint64_t)trace->is_main_thread << 63;
    if (weight <= totals->latest_weight)
        return;
    int frame = 0;
    while (frame < (int)trace->depth && kind_at(trace, frame) != MODULE_USER)
        frame++;
    const struct trace_frame *own = &trace->frames[frame < (int)trace->depth ? frame : 0];
    totals->latest_weight = weight;
    totals->latest.function = function_at(own);
    totals->latest.file = function_line(own, &totals->latest.line);
}

void totals_add(struct totals *totals, const struct trace *trace)
{
    struct story story = {.count = 0};
    tell_story(&story, trace);
    struct amount amount = {trace->samples, trace->weight};
    amount_add(&totals->all, amount);
    if (story.in_mpi)
        amount_add(&totals->in_mpi, amount);
    else
        note_latest(totals, trace);
    stacks_add(&totals->stacks, story.steps, story.count, amount);

    struct stack_step last = story.steps[story.count - 1];
    int line = 0;
    const char *file = story.leaf ? function_line(story.leaf, &line) : NULL;
    amount_add(&total_for(&totals->lines, last, file, line)->own, amount);
    amount_add(&total_for(&totals->functions, last, NULL, 0)->own, amount);

    /* A function outside MPI does not include the time in the MPI calls that it makes. */
    totals->traces++;
    for (size_t i = story.in_mpi ? story.count - 1 : 0; i < story.count; i++) {
        if (!story.steps[i].function->object && i < story.count - 1)
            continue;
        struct total *total = total_for(&totals->functions, story.steps[i], NULL, 0);
        if (total->seen_in != totals->traces)
            total->inclusive += amount.weight;
        total->seen_in = totals->traces;
    }
}

static void free_all(struct map *map)
{
    MAP_FOREACH (slot, map)
        free(slot->value);
    map_clear(map);
}

void totals_destroy(struct totals *totals)
{
    if (!totals)
        return;
    free_all(&totals->functions);
    free_all(&totals->lines);
    map_clear(&totals->stored);
    stacks_clear(&totals->stacks);
    free(totals);
}
