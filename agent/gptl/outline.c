#include "agent/gptl/outline.h"

#include <stdlib.h>

#include "agent/gptl/settings.h"

/* One way down the tree, from a parent to `node`. */
struct twig {
    struct node *node; /* NULL once it has been found to close a loop */
    struct twig *next;
};

/* A timer, at its number. */
struct node {
    const struct timer *timer;
    struct node *parent; /* as chosen, and during the walk the one that led here */
    struct twig *twigs, *pending;
    bool is_entered;
};

struct outline {
    struct node *nodes;
    size_t count; /* the root included; timers that another thread adds meanwhile are left out */
    struct twig *twigs;
    size_t twig_count, twig_room;
};

#define PARENTS_FOREACH(entry, outline, child)                                \
    for (const struct parent *entry = load_acquire(&(child)->parents); entry; \
         entry = load_acquire(&entry->next))                                  \
        if (entry->timer->number < (outline)->count)

/* Each timer starts beneath its first parent, which is older than it, so they form a tree. */
static bool outline_init(struct outline *outline, const struct timers *timers)
{
    outline->count = load_acquire(&timers->count) + 1;
    if (!(outline->nodes = calloc(outline->count, sizeof *outline->nodes)))
        return false;
    const struct timer *timer = timers->root.next;
    for (size_t i = 1; i < outline->count; i++, timer = timer->next) {
        const struct parent *first = load_acquire(&timer->parents);
        outline->nodes[i].timer = timer;
        bool is_older = first && first->timer->number < i; /* unless memory ran out */
        outline->nodes[i].parent = &outline->nodes[is_older ? first->timer->number : 0];
        outline->twig_room += !is_older;
        PARENTS_FOREACH (parent, outline, timer)
            outline->twig_room++;
    }
    return (outline->twigs = calloc(outline->twig_room + 1, sizeof *outline->twigs));
}

static struct node *parent_by_method(const struct outline *outline, const struct node *node)
{
    const struct parent *best = NULL;
    PARENTS_FOREACH (parent, outline, node->timer) {
        if (!best || settings.print_method == GPTLlast_parent ||
            (settings.print_method == GPTLmost_frequent &&
             timer_calls_from(node->timer, parent) > timer_calls_from(node->timer, best)))
            best = parent;
    }
    return best ? &outline->nodes[best->timer->number] : node->parent;
}

/* A timer stays with its first parent if the method would put it beneath itself. */
static void choose_parents(const struct outline *outline)
{
    for (struct node *node = outline->nodes + 1; node < outline->nodes + outline->count; node++) {
        struct node *chosen = parent_by_method(outline, node), *above = chosen;
        while (chosen != node->parent && above && above != node)
            above = above->parent;
        if (!above)
            node->parent = chosen;
    }
}

static void add_twig(struct outline *outline, struct node *parent, struct node *child)
{
    if (outline->twig_count == outline->twig_room)
        return;
    struct twig *twig = &outline->twigs[outline->twig_count++];
    *twig = (struct twig){child, parent->twigs};
    parent->twigs = twig;
}

/* From the last timer back, so that each list ends up in the order of first starts. */
static void add_twigs(struct outline *outline)
{
    for (struct node *node = outline->nodes + outline->count; --node > outline->nodes;) {
        add_twig(outline, node->parent, node);
        PARENTS_FOREACH (parent, outline, node->timer) {
            struct node *other = &outline->nodes[parent->timer->number];
            if (settings.print_method == GPTLfull_tree && other != node->parent)
                add_twig(outline, other, node);
        }
    }
}

static void walk(struct node *root, outline_visitor *visit, void *context)
{
    size_t depth = 0;
    root->pending = root->twigs;
    for (struct node *at = root; at;) {
        struct twig *twig = at->pending;
        if (!twig) {
            at->is_entered = false;
            at = at->parent;
            depth--;
            continue;
        }
        at->pending = twig->next;
        if (twig->node && twig->node->is_entered)
            twig->node = NULL;
        if (!twig->node)
            continue;
        twig->node->parent = at;
        at = twig->node;
        at->pending = at->twigs;
        at->is_entered = true;
        visit(at->timer, depth++, context);
    }
}

bool outline_walk(const struct timers *timers, outline_visitor *visit, void *context)
{
    if (timers->overlapped) {
        TIMERS_FOREACH (timer, timers)
            visit(timer, 0, context);
        return true;
    }
    struct outline outline = {0};
    bool has_room = outline_init(&outline, timers);
    if (has_room) {
        choose_parents(&outline);
        add_twigs(&outline);
        walk(outline.nodes, visit, context);
    }
    free(outline.nodes);
    free(outline.twigs);
    return has_room;
}
