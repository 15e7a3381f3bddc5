#include "agent/counters/counted.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "agent/counters/back_end.h"

struct counted counted;

/* The events that are being added, and the terms with theirs so far. */
struct intake {
    size_t first, end;
    size_t term_count;
};

static bool is_preset(const char *name)
{
    return strncasecmp(name, "PAPI_", strlen("PAPI_")) == 0;
}

int counted_find(const char *name)
{
    size_t count = load_acquire(&counted.event_count);
    for (size_t i = 0; i < count; i++) {
        if (strcasecmp(counted.events[i].plan.name, name) == 0)
            return (int)i;
    }
    const struct perf_event *generic = is_preset(name) ? NULL : perf_event_find(name);
    for (size_t i = 0; generic && i < count; i++) {
        const char *known = counted.events[i].plan.name;
        if (!is_preset(known) && perf_event_find(known) == generic)
            return (int)i;
    }
    return -1;
}

static void give_up(struct event *event, const char *reason)
{
    snprintf(event->plan.reason, sizeof event->plan.reason, "%.*s",
             (int)sizeof event->plan.reason - 1, reason);
    event->term_count = 0;
}

static bool has_room(const struct intake *intake, struct event *event)
{
    if (intake->term_count == MOST_TERMS)
        give_up(event, "the events before it take all the 64 native events that there may be");
    return intake->term_count < MOST_TERMS;
}

static enum term_kind kind_of(const struct perf_event_attr *attributes)
{
    return attributes->type == PERF_TYPE_SOFTWARE || attributes->type == PERF_TYPE_TRACEPOINT
               ? TERM_SOFTWARE
               : TERM_HARDWARE;
}

/* A term of an earlier intake is not shared, since it has counted from earlier on. */
static void take_term(struct intake *intake, struct event *event, size_t part)
{
    const struct perf_event_attr *attributes = &event->plan.recipe.terms[part].attributes;
    size_t at = counted.term_count;
    while (at < intake->term_count &&
           memcmp(&counted.terms[at].attributes, attributes, sizeof *attributes) != 0)
        at++;
    if (at == intake->term_count && has_room(intake, event))
        counted.terms[intake->term_count++] =
            (struct term){.kind = kind_of(attributes), .attributes = *attributes, .bank_size = 1};
    event->terms[part] = (uint8_t)(at % MOST_TERMS);
}

static void join_bank(size_t first, size_t end)
{
    for (size_t at = first; at < end; at++)
        counted.terms[at].bank_size = at == first ? end - first : 0;
}

/* One bank is read in one go. If the CPU has no room for it, the kernel takes turns with the terms.
 */
static void take_kernel_terms(struct intake *intake, enum term_kind kind)
{
    size_t first = intake->term_count;
    for (size_t i = intake->first; i < intake->end; i++) {
        struct event *event = &counted.events[i];
        for (size_t part = 0; part < event->term_count; part++) {
            if (kind_of(&event->plan.recipe.terms[part].attributes) == kind)
                take_term(intake, event, part);
        }
    }
    size_t count = intake->term_count - first;
    if (kind == TERM_SOFTWARE || (count > 1 && kernel_has_room(&counted.terms[first], count)))
        join_bank(first, intake->term_count);
}

static bool awaits_component(const struct event *event)
{
    return event->plan.recipe.source == EVENT_COMPONENT && !event->plan.reason[0] &&
           !event->term_count;
}

/* Those events from `leader` on that are of its component. */
static void take_component(struct intake *intake, size_t leader)
{
    struct error why;
    struct component_set set = COMPONENT_SET_EMPTY;
    size_t first = intake->term_count;
    for (size_t i = leader; i < intake->end; i++) {
        struct event *event = &counted.events[i];
        if (!awaits_component(event) || !has_room(intake, event))
            continue;
        int added = components_add(&set, event->plan.name, &why);
        if (added < 0)
            give_up(event, why.text);
        if (added <= 0)
            continue;
        event->plan.recipe.terms[0].weight = 1;
        event->terms[event->term_count++] = (uint8_t)intake->term_count;
        counted.terms[intake->term_count++] = (struct term){.kind = TERM_COMPONENT, .set = set.id};
    }
    join_bank(first, intake->term_count);
    if (intake->term_count == first || components_start(&set, &why) == 0)
        return;
    intake->term_count = first;
    for (size_t i = leader; i < intake->end; i++) {
        if (counted.events[i].term_count && counted.events[i].terms[0] >= first)
            give_up(&counted.events[i], why.text);
    }
}

void counted_take_in(size_t first, size_t end)
{
    counted.process = getpid();
    struct intake intake = {first, end, counted.term_count};
    for (size_t i = first; i < end; i++) {
        struct event *event = &counted.events[i];
        event->name.name = event->plan.name;
        event->name.group = "event";
        event->term_count = event->plan.reason[0] ? 0 : event->plan.recipe.term_count;
    }
    take_kernel_terms(&intake, TERM_SOFTWARE);
    take_kernel_terms(&intake, TERM_HARDWARE);
    for (size_t i = first; i < end; i++) {
        if (awaits_component(&counted.events[i]))
            take_component(&intake, i);
    }
    counted.term_count = intake.term_count;
}
