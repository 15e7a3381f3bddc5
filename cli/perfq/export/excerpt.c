#include "cli/perfq/export/excerpt.h"

#include <signal.h>

static volatile sig_atomic_t is_interrupted;

bool excerpt_has_strand(const struct excerpt *excerpt, size_t strand)
{
    return request_selects(excerpt->request, excerpt->run->contents->strands[strand].rank);
}

static void cut_open_calls(struct excerpt *excerpt, const struct excerpt_strand *strand,
                           struct replay_event edge, excerpt_taker *take, void *context)
{
    size_t count = strand->open.count;
    edge.event.is_cut = true;
    for (size_t i = 0; i < count; i++) {
        edge.event.routine = strand->open.items[edge.event.kind == TRACE_ENTER ? i : count - 1 - i];
        take(&edge, context);
    }
    excerpt->events += count;
}

void excerpt_reach(struct excerpt *excerpt, struct excerpt_strand *strand, size_t number,
                   int64_t time_ns, excerpt_taker *take, void *context)
{
    struct trace_window window = excerpt->window;
    if (!strand->has_begun && time_ns >= window.from_ns) {
        struct replay_event edge = {number, .event = {TRACE_ENTER, .time_ns = window.from_ns}};
        cut_open_calls(excerpt, strand, edge, take, context);
        strand->has_begun = true;
    }
    if (!strand->has_ended && time_ns > window.until_ns) {
        struct replay_event edge = {number, .event = {TRACE_LEAVE, .time_ns = window.until_ns}};
        cut_open_calls(excerpt, strand, edge, take, context);
        strand->has_ended = true;
    }
}

void excerpt_cut(struct excerpt *excerpt, struct excerpt_strand *strand,
                 const struct replay_event *played, excerpt_taker *take, void *context)
{
    const struct trace_event *event = &played->event;
    if (unlikely(!strand->has_begun || event->time_ns > excerpt->window.until_ns))
        excerpt_reach(excerpt, strand, played->strand, event->time_ns, take, context);
    if (strand->has_ended)
        return;
    if (event->kind == TRACE_ENTER)
        *array_push(&strand->open) = event->routine;
    else if (event->kind == TRACE_LEAVE && strand->open.count > 0)
        strand->open.count--;
    if (strand->has_begun) {
        take(played, context);
        excerpt->events++;
    }
}

static void note_signal(int number)
{
    is_interrupted = number;
}

void excerpt_catch_signals(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGTERM};
    /* A second signal ends perfq as ever. */
    struct sigaction catching = {.sa_handler = note_signal, .sa_flags = SA_RESETHAND | SA_RESTART};
    for (size_t i = 0; i < LENGTH(numbers); i++) {
        struct sigaction before;
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &catching, NULL);
    }
}

int excerpt_check(struct error *error)
{
    return is_interrupted ? error_set(error, "interrupted; nothing was exported") : 0;
}
