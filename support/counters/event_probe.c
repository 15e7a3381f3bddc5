#include "support/counters/event_probe.h"

#include <string.h>

#include "support/cleanup.h"
#include "support/counters/preset.h"

#define CPU_COMPONENT "perf_event"

/* libpfm's pfm_perf_encode_arg_t, whose header PAPI's packages leave out. */
struct pfm_encoding {
    struct perf_event_attr *attributes;
    char **full_name;
    size_t size;
    int index, cpu, flags, padding;
};

enum {
    PFM_FOR_PERF_WITH_MODIFIERS = 2,
    PFM_USER_MODE = 8
};

static bool starts_with_any_case(const char *name, const char *start)
{
    return strncasecmp(name, start, strlen(start)) == 0;
}

static int try_terms(struct event_recipe *recipe, enum event_source source, struct error *why)
{
    recipe->source = EVENT_UNAVAILABLE;
    for (size_t i = 0; i < recipe->term_count; i++) {
        AUTO_CLOSE int fd = perf_event_open(&recipe->terms[i].attributes, 0, -1);
        if (fd < 0)
            return perf_event_explain(&recipe->terms[i].attributes, why);
    }
    recipe->source = source;
    return 0;
}

static int try_generic(const struct perf_event *event, struct event_recipe *recipe,
                       struct error *why)
{
    recipe->term_count = 1;
    recipe->terms[0] = (struct event_term){perf_event_attributes(event), 1};
    return try_terms(recipe, EVENT_GENERIC, why);
}

/* False for an event that is not a thread's, such as one with cpu=N. */
static bool encode(const char *name, struct perf_event_attr *attributes)
{
    if (starts_with_any_case(name, CPU_COMPONENT ":::"))
        name += strlen(CPU_COMPONENT ":::");
    /* In user mode, as PAPI has it, some of these would count nothing. */
    const struct perf_event *generic = perf_event_find(name);
    if (generic && generic->type == PERF_TYPE_SOFTWARE) {
        *attributes = perf_event_attributes(generic);
        return true;
    }
    int (*pfm_encode)(const char *, int, int, struct pfm_encoding *) =
        (__typeof__(pfm_encode))papi_symbol("pfm_get_os_event_encoding");
    struct perf_event_attr all = {0};
    struct pfm_encoding encoding = {.attributes = &all, .size = sizeof encoding, .cpu = -1};
    if (!pfm_encode || pfm_encode(name, PFM_USER_MODE, PFM_FOR_PERF_WITH_MODIFIERS, &encoding) ||
        encoding.cpu >= 0)
        return false;
    *attributes = (struct perf_event_attr){
        .size = sizeof *attributes,
        .type = all.type,
        .config = all.config,
        .config1 = all.config1,
        .config2 = all.config2,
        .exclude_user = all.exclude_user,
        .exclude_kernel = all.exclude_kernel && all.type != PERF_TYPE_TRACEPOINT,
        .exclude_hv = all.exclude_hv,
    };
    return true;
}

static bool encode_all(const char *name, const struct papi_event *event, const double *weights,
                       struct event_recipe *recipe)
{
    recipe->term_count = event->is_native ? 1 : event->term_count;
    for (size_t i = 0; i < recipe->term_count; i++) {
        recipe->terms[i].weight = weights[i];
        if (!encode(event->is_native ? name : event->terms[i], &recipe->terms[i].attributes))
            return false;
    }
    return true;
}

static int try_component(const struct papi *papi, int code, struct event_recipe *recipe,
                         struct error *why)
{
    int set = PAPI_NO_SET, result = papi->create_eventset(&set);
    if (result == PAPI_DONE)
        result = papi->add_event(set, code);
    papi->cleanup_eventset(set);
    papi->destroy_eventset(&set);
    recipe->term_count = 0;
    if (result != PAPI_DONE)
        return error_set(why, "PAPI cannot count it: %s", papi->strerror(result));
    recipe->source = EVENT_COMPONENT;
    return 0;
}

static int try_papi(const char *name, struct event_recipe *recipe, struct error *why)
{
    const struct papi *papi = papi_load(why);
    if (!papi)
        return -1;
    if (starts_with_any_case(name, "sde:::")) {
        recipe->source = EVENT_COMPONENT;
        return 0;
    }
    int code;
    struct papi_event event;
    const char *cpu_fault = papi_cpu_fault();
    bool is_known =
        papi->event_name_to_code(name, &code) == PAPI_DONE && papi_describe(code, &event);
    if (!is_known && (!cpu_fault || starts_with_any_case(name, "PAPI_") || strstr(name, ":::"))) {
        recipe->source = EVENT_UNKNOWN;
        return error_set(why, "PAPI knows no such event here");
    }
    if (!is_known || (!event.is_native && event.term_count == 0))
        return cpu_fault ? error_set(why, "PAPI does not work on this CPU (%s)", cpu_fault)
                         : error_set(why, "PAPI does not have it on this CPU");

    double weights[PAPI_MOST_TERMS] = {1};
    if (!event.is_native && !preset_weights(&event, weights))
        return error_set(why, "it is a rate or a ratio, and no count");
    if (strcmp(event.component, CPU_COMPONENT) == 0 && encode_all(name, &event, weights, recipe))
        return try_terms(recipe, EVENT_ENCODED, why);
    return try_component(papi, code, recipe, why);
}

int event_probe(const char *name, struct event_recipe *recipe, struct error *why)
{
    *recipe = (struct event_recipe){.source = EVENT_UNAVAILABLE};
    const struct perf_event *generic = perf_event_find(name);
    if (generic && !starts_with_any_case(name, "PAPI_"))
        return try_generic(generic, recipe, why);
    if (try_papi(name, recipe, why) == 0)
        return 0;
    return generic ? try_generic(generic, recipe, why) : -1;
}

const char *event_source_name(enum event_source source)
{
    return source < EVENT_GENERIC ? NULL : source == EVENT_GENERIC ? "kernel" : "PAPI";
}
