#include "cli/perfq/export/excerpt.h"

#include <signal.h>

static volatile sig_atomic_t is_interrupted;

bool excerpt_has_strand(const struct excerpt *excerpt, size_t strand)
{
    return request_selects(excerpt->request, excerpt->run->contents->strands[strand].rank);
}

bool excerpt_has_send(const struct excerpt *excerpt, const struct replay_event *receive)
{
    return receive->message && receive->sender.time_ns >= excerpt->window.from_ns &&
           excerpt_has_strand(excerpt, receive->sender.strand);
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

/* Only the cuts at those edges that come before `time_ns`. */
static void reach(struct excerpt *excerpt, struct excerpt_strand *strand, size_t number,
                  int64_t time_ns, excerpt_taker *take, void *context)
{
    struct window window = excerpt->window;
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
        reach(excerpt, strand, played->strand, event->time_ns, take, context);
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

/* All strands cross an edge of the window at once, which keeps the order of time. */
int excerpt_play(struct excerpt *excerpt, FILE *file, excerpt_taker *take, void *context)
{
    size_t count = excerpt->run->contents->strand_count;
    AUTO_FREE struct excerpt_strand *strands = must_calloc(count, sizeof *strands);
    for (size_t i = 0; i < count; i++)
        strands[i].has_ended = !excerpt_has_strand(excerpt, i);
    bool has_begun = false, has_ended = false;
    struct replay_event played;
    while (!has_ended && !is_interrupted && !ferror_unlocked(file) &&
           replay_next(excerpt->run->replay, &played)) {
        int64_t now_ns = played.event.time_ns;
        has_ended = now_ns > excerpt->window.until_ns;
        for (size_t i = 0; !has_begun && now_ns >= excerpt->window.from_ns && i < count; i++)
            reach(excerpt, &strands[i], i, excerpt->window.from_ns, take, context);
        for (size_t i = 0; has_ended && i < count; i++)
            reach(excerpt, &strands[i], i, now_ns, take, context);
        has_begun = now_ns >= excerpt->window.from_ns;
        excerpt_cut(excerpt, &strands[played.strand], &played, take, context);
    }
    for (size_t i = 0; i < count; i++)
        free(strands[i].open.items);
    return excerpt_check(&excerpt->request->error);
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
