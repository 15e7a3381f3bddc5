/* Events' names and codes. GPTL's metrics have codes too: their options. */
#include "agent/gptl/counters.h"

#include "agent/gptl/columns.h"
#include "agent/gptl/faults.h"
#include "agent/gptl/settings.h"

#define NAME_ROOM 128 /* PAPI_MAX_STR_LEN, which is what programs give */
#define METRIC(option) [(option)-GPTL_IPC] = #option

static const char *const metrics[] = {
    METRIC(GPTL_IPC),   METRIC(GPTL_CI),      METRIC(GPTL_FPC),     METRIC(GPTL_FPI),
    METRIC(GPTL_LSTPI), METRIC(GPTL_DCMRT),   METRIC(GPTL_LSTPDCM), METRIC(GPTL_L2MRT),
    METRIC(GPTL_L3MRT), METRIC(GPTL_LSTPL2M),
};

static bool is_metric(int code)
{
    return code >= GPTL_IPC && code <= GPTL_L3MRT;
}

/* PAPI's presets are negative, and its native events large. */
bool counters_is_option(int code)
{
    return is_metric(code) || code < 0 || code >= 1 << 30;
}

static int name_of(int code, char name[CATALOGUE_EVENT_LIMIT + 1], const char *function)
{
    struct error error;
    if (is_metric(code))
        snprintf(name, CATALOGUE_EVENT_LIMIT + 1, "%s", metrics[code - GPTL_IPC]);
    else if (perfd_bridge_code_to_name(code, name, &error) < 0)
        return fault_error(function, "no name for event %#x: %s", (unsigned)code, error.text);
    return 0;
}

int counters_set_option(int code, bool is_on)
{
    char name[CATALOGUE_EVENT_LIMIT + 1];
    if (!is_on && columns_count() == 0)
        return 0;
    if (name_of(code, name, "GPTLsetoption") < 0)
        return -1;
    if (settings.verbose)
        printf("GPTLsetoption: %s = %d\n", name, is_on);
    if (is_on)
        return columns_add(name, is_metric(code));
    columns_remove(name);
    return 0;
}

int GPTL_PAPIlibraryinit(void)
{
    struct error error;
    return perfd_bridge_start_programs_papi(&error) < 0 ? fault_error(__func__, "%s", error.text)
                                                        : 0;
}

int GPTLevent_name_to_code(const char *event, int *code)
{
    struct error error;
    if (!event)
        return fault_error(__func__, "the name is NULL");
    for (size_t i = 0; i < LENGTH(metrics); i++) {
        if (strcasecmp(event, metrics[i]) == 0 ||
            strcasecmp(event, metrics[i] + strlen("GPTL_")) == 0) {
            *code = GPTL_IPC + (int)i;
            return 0;
        }
    }
    if (perfd_bridge_name_to_code(event, code, &error) < 0)
        return fault_error(__func__, "no code for %s: %s", event, error.text);
    return 0;
}

int GPTLevent_code_to_name(int code, char *event)
{
    char name[CATALOGUE_EVENT_LIMIT + 1];
    if (name_of(code, name, __func__) < 0)
        return -1;
    if (strlen(name) >= NAME_ROOM)
        return fault_error(__func__, "%s has more than %d characters", name, NAME_ROOM - 1);
    memcpy(event, name, strlen(name) + 1);
    return 0;
}
