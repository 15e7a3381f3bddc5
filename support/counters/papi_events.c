/* The part of papi_loader.h that needs PAPI's own structures. */
#include "support/counters/papi_loader.h"

#ifdef PAPI_LIBRARIES

#include <papi.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "support/cleanup.h"

#define CALL(function, ...) ((__typeof__(function) *)papi_symbol(#function))(__VA_ARGS__)
#define COPY(to, from) snprintf(to, sizeof(to), "%.*s", (int)sizeof(to) - 1, from)

/* Later versions than the one of our header have more fields at the end. */
#define INFO_SIZE ((size_t)256 << 10)

/* Where a component's `disabled` lies depends on the version. Its reason is empty without one. */
const char *papi_cpu_fault(void)
{
    const PAPI_component_info_t *cpu = CALL(PAPI_get_component_info, 0);
    if (!cpu)
        return "it has no component for the CPU";
    int code = PAPI_NATIVE_MASK;
    return CALL(PAPI_enum_cmp_event, &code, PAPI_ENUM_FIRST, 0) == PAPI_OK ? NULL
                                                                           : cpu->disabled_reason;
}

bool papi_describe(int code, struct papi_event *event)
{
    AUTO_FREE PAPI_event_info_t *info = calloc(1, INFO_SIZE);
    if (!info || CALL(PAPI_get_event_info, code, info) != PAPI_OK)
        return false;
    const PAPI_component_info_t *component =
        CALL(PAPI_get_component_info, MAX(0, CALL(PAPI_get_event_component, code)));
    *event = (struct papi_event){.is_native = IS_NATIVE(code)};
    COPY(event->name, info->symbol);
    COPY(event->meaning, info->long_descr);
    COPY(event->component, component ? component->name : "");
    COPY(event->derived, info->derived);
    COPY(event->postfix, info->postfix);
    event->term_count = event->is_native ? 0 : MIN(info->count, PAPI_MOST_TERMS);
    for (size_t i = 0; i < event->term_count; i++)
        COPY(event->terms[i], info->name[i]);
    return true;
}

void papi_list(bool natives, void (*visit)(const struct papi_event *event, void *data), void *data)
{
    struct papi_event event;
    int code = (int)PAPI_PRESET_MASK;
    for (int step = PAPI_ENUM_FIRST; CALL(PAPI_enum_event, &code, step) == PAPI_OK;
         step = PAPI_ENUM_EVENTS) {
        if (papi_describe(code, &event))
            visit(&event, data);
    }
    for (int component = 0; natives && CALL(PAPI_get_component_info, component); component++) {
        code = PAPI_NATIVE_MASK;
        for (int step = PAPI_ENUM_FIRST;
             CALL(PAPI_enum_cmp_event, &code, step, component) == PAPI_OK;
             step = PAPI_ENUM_EVENTS) {
            if (papi_describe(code, &event))
                visit(&event, data);
        }
    }
}

#else /* papi_load has failed, so these are not called */

const char *papi_cpu_fault(void)
{
    return "perfd was built without PAPI";
}

bool papi_describe(int code, struct papi_event *event)
{
    (void)code, (void)event;
    return false;
}

void papi_list(bool natives, void (*visit)(const struct papi_event *event, void *data), void *data)
{
    (void)natives, (void)visit, (void)data;
}

#endif
