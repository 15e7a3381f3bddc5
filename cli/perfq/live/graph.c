#include "cli/perfq/live/graph.h"

#include "support/cleanup.h"

size_t graph_add(struct graph *graph, int64_t needs)
{
    *array_push(&graph->vertices) = (struct vertex){.needs = needs};
    return graph->vertices.count - 1;
}

void graph_link(struct graph *graph, size_t from, size_t to)
{
    *array_push(&graph_at(graph, from)->targets) = to;
    *array_push(&graph_at(graph, to)->sources) = from;
}

/* Starts from those that need nothing. Whatever that never reaches is stuck. */
static void find_stuck(struct graph *graph)
{
    size_t count = graph->vertices.count, freed = 0;
    AUTO_FREE int64_t *lacks = must_calloc(count + 1, sizeof *lacks);
    AUTO_FREE size_t *queue = must_calloc(count + 1, sizeof *queue);
    for (size_t i = 0; i < count; i++) {
        struct vertex *vertex = graph_at(graph, i);
        lacks[i] = vertex->needs == NEEDS_ALL ? (int64_t)vertex->targets.count : vertex->needs;
        if (!(vertex->is_stuck = lacks[i] != 0))
            queue[freed++] = i;
    }
    for (size_t at = 0; at < freed; at++) {
        const struct vertex *vertex = graph_at(graph, queue[at]);
        for (size_t i = 0; i < vertex->sources.count; i++) {
            size_t source = vertex->sources.items[i];
            if (--lacks[source] == 0) {
                graph_at(graph, source)->is_stuck = false;
                queue[freed++] = source;
            }
        }
    }
}

/* The stuck vertices, in the order in which a depth-first search leaves them. It keeps its own
 * stack, since a chain of waits can be as long as the job is large. */
static size_t order_by_finish(const struct graph *graph, size_t *order)
{
    size_t count = graph->vertices.count, finished = 0;
    AUTO_FREE size_t *stack = must_calloc(count + 1, sizeof *stack);
    AUTO_FREE size_t *next_edge = must_calloc(count + 1, sizeof *next_edge);
    AUTO_FREE bool *is_seen = must_calloc(count + 1, sizeof *is_seen);
    for (size_t root = 0; root < count; root++) {
        size_t depth = graph_at(graph, root)->is_stuck && !is_seen[root];
        stack[0] = root;
        while (depth > 0) {
            size_t top = stack[depth - 1];
            const struct vertex *vertex = graph_at(graph, top);
            is_seen[top] = true;
            if (next_edge[top] == vertex->targets.count) {
                order[finished++] = stack[--depth];
                continue;
            }
            size_t target = vertex->targets.items[next_edge[top]++];
            if (graph_at(graph, target)->is_stuck && !is_seen[target])
                stack[depth++] = target;
        }
    }
    return finished;
}

/* Strongly connected components, by Kosaraju's two passes. */
static void find_knots(struct graph *graph)
{
    AUTO_FREE size_t *order = must_calloc(graph->vertices.count + 1, sizeof *order);
    AUTO_FREE size_t *stack = must_calloc(graph->vertices.count + 1, sizeof *stack);
    for (size_t at = order_by_finish(graph, order), knot = 0; at-- > 0;) {
        if (graph_at(graph, order[at])->knot)
            continue;
        graph_at(graph, stack[0] = order[at])->knot = ++knot;
        for (size_t depth = 1; depth > 0;) {
            const struct vertex *vertex = graph_at(graph, stack[--depth]);
            for (size_t i = 0; i < vertex->sources.count; i++) {
                struct vertex *source = graph_at(graph, vertex->sources.items[i]);
                if (source->is_stuck && !source->knot) {
                    source->knot = knot;
                    stack[depth++] = vertex->sources.items[i];
                }
            }
        }
    }
}

void graph_solve(struct graph *graph)
{
    find_stuck(graph);
    find_knots(graph);
}

/* A state of the search is twice a vertex, plus 1 once the way has passed another named one. */
static size_t trace_back(const size_t *before, size_t start, size_t named, size_t **cycle)
{
    size_t count = 0;
    for (size_t state = 2 * start + 1; state != 2 * start; state = before[state] - 1)
        count += state / 2 < named;
    *cycle = must_calloc(count + 1, sizeof **cycle);
    size_t at = count;
    for (size_t state = before[2 * start + 1] - 1; at > 0; state = before[state] - 1) {
        if (state / 2 < named)
            (*cycle)[--at] = state / 2;
    }
    return count;
}

size_t graph_find_cycle(const struct graph *graph, size_t start, size_t named, size_t **cycle)
{
    AUTO_FREE size_t *before = must_calloc(2 * graph->vertices.count, sizeof *before);
    AUTO_FREE size_t *queue = must_calloc(2 * graph->vertices.count, sizeof *queue);
    size_t queued = 1, goal = 2 * start + 1;
    queue[0] = 2 * start;
    before[2 * start] = 2 * start + 1;
    for (size_t at = 0; at < queued && !before[goal]; at++) {
        const struct vertex *vertex = graph_at(graph, queue[at] / 2);
        for (size_t i = 0; i < vertex->targets.count; i++) {
            size_t target = vertex->targets.items[i];
            size_t state = 2 * target + (queue[at] % 2 || (target < named && target != start));
            if (graph_at(graph, target)->knot == vertex->knot && !before[state]) {
                before[state] = queue[at] + 1;
                queue[queued++] = state;
            }
        }
    }
    return before[goal] ? trace_back(before, start, named, cycle) : 0;
}

void graph_clear(struct graph *graph)
{
    for (size_t i = 0; i < graph->vertices.count; i++) {
        free(graph_at(graph, i)->targets.items);
        free(graph_at(graph, i)->sources.items);
    }
    free(graph->vertices.items);
    *graph = (struct graph){0};
}
