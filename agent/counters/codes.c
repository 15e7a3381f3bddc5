#include "agent/counters/codes.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "agent/core/quiet.h"

#define FIRST_OWN_CODE 0x40f00000 /* native, and far past those that PAPI gives out */
#define MOST_CODES 256

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct counter_plan plan;
static struct known {
    char name[CATALOGUE_EVENT_LIMIT + 1];
    int code;
} known[MOST_CODES];
static int known_count;

/* With the lock held. */
static const struct known *find(const char *name, int code)
{
    for (int i = 0; i < known_count; i++) {
        if (name ? strcasecmp(known[i].name, name) == 0 : known[i].code == code)
            return &known[i];
    }
    return NULL;
}

/* With the lock held. A group or a metric is no event, even if it comes to only one. */
static const struct known *ask(const char *question, const char *subject, struct error *error)
{
    const struct planned_event *event = &plan.events[0];
    if (counter_plan_ask(&plan, NULL, question, subject, error) < 0)
        return NULL;
    const struct perf_event *generic = perf_event_find(subject);
    bool is_it = strcmp(question, PLAN_FOR_CODE) == 0 || strcasecmp(event->name, subject) == 0 ||
                 (generic && generic == perf_event_find(event->name));
    if (plan.fault.text[0])
        *error = plan.fault;
    else if (plan.count != 1 || !is_it)
        error_set(error, "it is not the name of one event");
    else if (event->recipe.source == EVENT_UNKNOWN)
        error_set(error, "%s", event->reason);
    else if (find(event->name, 0))
        return find(event->name, 0);
    else if (known_count == MOST_CODES)
        error_set(error, "%d events have codes already", MOST_CODES);
    else {
        memcpy(known[known_count].name, event->name, sizeof event->name);
        known[known_count].code = event->code ? event->code : FIRST_OWN_CODE + known_count;
        return &known[known_count++];
    }
    return NULL;
}

int codes_of_name(const char *name, int *code, struct error *error)
{
    QUIET;
    pthread_mutex_lock(&lock);
    const struct known *event = find(name, 0);
    if (event || (event = ask(PLAN_FOR_LIST, name, error)))
        *code = event->code;
    pthread_mutex_unlock(&lock);
    return event ? 0 : -1;
}

static int ask_programs_papi(int code, char *name, struct error *error)
{
    struct papi_event event;
    if (!papi_is_programs() || !papi_load(error) || !papi_describe(code, &event))
        return error_set(error, "no event has this code");
    memcpy(name, event.name, sizeof event.name);
    return 0;
}

int codes_to_name(int code, char name[CATALOGUE_EVENT_LIMIT + 1], struct error *error)
{
    QUIET;
    char number[16];
    snprintf(number, sizeof number, "%u", (unsigned)code);
    pthread_mutex_lock(&lock);
    const struct known *event = find(NULL, code);
    if (event || (code < 0 && (event = ask(PLAN_FOR_CODE, number, error))))
        memcpy(name, event->name, sizeof event->name);
    pthread_mutex_unlock(&lock);
    return event ? 0 : code < 0 ? -1 : ask_programs_papi(code, name, error);
}
