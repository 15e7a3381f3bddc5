/* perfd-events: answers the questions of client-lib/counter_plan.h. Users do not run it. */
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

#include "client-lib/counter_plan.h"
#include "client-lib/spawn.h"
#include "support/cleanup.h"
#include "support/say.h"
#include "support/text.h"

#define EXIT_USAGE 2
#define PRESET_BITS 0x80000000u

static bool can_count(const char *name, void *unused)
{
    (void)unused;
    struct event_recipe recipe;
    struct error why;
    return event_probe(name, &recipe, &why) == 0;
}

static int preset_code(const char *name)
{
    struct error why;
    const struct papi *papi = text_starts_with(name, "PAPI_") ? papi_load(&why) : NULL;
    int code;
    return papi && papi->event_name_to_code(name, &code) == PAPI_DONE && code < 0 ? code : 0;
}

static void plan_event(struct planned_event *event, const char *name, const char *likely)
{
    struct error why;
    snprintf(event->name, sizeof event->name, "%s", name);
    event->code = preset_code(name);
    if (event_probe(name, &event->recipe, &why) == 0)
        return;
    if (likely)
        error_set(&why, "%s (did you mean %s?)", why.text, likely);
    snprintf(event->reason, sizeof event->reason, "%.*s", (int)sizeof event->reason - 1, why.text);
}

static void plan_list(struct counter_plan *plan, const char *list)
{
    static struct choice choice;
    CLEANUP(catalogue_clear) struct catalogue catalogue = {0};
    struct error missing;
    int loaded = catalogue_load(&catalogue, CATALOGUE_FOR_PLUGIN, &missing);
    catalogue_expand(&catalogue, list, can_count, NULL, &choice, &plan->fault);
    if (loaded < 0)
        plan->fault = missing;
    plan->file_fault = catalogue.fault;
    for (; plan->count < choice.event_count; plan->count++) {
        const struct chosen_event *chosen = &choice.events[plan->count];
        struct planned_event *event = &plan->events[plan->count];
        bool may_be_slip = !chosen->is_known && !perf_event_find(chosen->name);
        plan_event(event, chosen->name,
                   may_be_slip ? catalogue_nearest(&catalogue, chosen->name) : NULL);
    }
}

static void plan_code(struct counter_plan *plan, const char *number)
{
    long code;
    struct papi_event preset;
    if (!papi_load(&plan->fault))
        return;
    if (text_to_long(number, PRESET_BITS, UINT_MAX, &code) && papi_describe((int)code, &preset))
        plan_event(&plan->events[plan->count++], preset.name, NULL);
    else
        error_set(&plan->fault, "PAPI has no such preset");
}

int main(int argc, char **argv)
{
    static struct counter_plan plan;
    if (argc == 3 && strcmp(argv[1], PLAN_FOR_LIST) == 0) {
        plan_list(&plan, argv[2]);
    } else if (argc == 3 && strcmp(argv[1], PLAN_FOR_CODE) == 0) {
        plan_code(&plan, argv[2]);
    } else {
        say("perfd-events", "perfd runs this program for itself (see: perfq events)");
        return EXIT_USAGE;
    }
    return send(SPAWN_FD, &plan, sizeof plan, MSG_NOSIGNAL) == sizeof plan ? EXIT_SUCCESS
                                                                           : EXIT_FAILURE;
}
