/* The functions that need PAPI. They fail, and leave their results alone. */
#include "agent/gptl/faults.h"
#include "agent/gptl/settings.h"

int GPTL_PAPIlibraryinit(void)
{
    return fault_error(__func__, NO_PAPI);
}

int GPTLevent_name_to_code(const char *event, int *code)
{
    (void)code;
    return fault_error(__func__, "no code for %s: " NO_PAPI, event);
}

int GPTLevent_code_to_name(int code, char *event)
{
    (void)event;
    return fault_error(__func__, "no name for event %d: " NO_PAPI, code);
}

int GPTLget_eventvalue(const char *name, const char *event, int thread, double *value)
{
    (void)thread, (void)value;
    return fault_error(__func__, "no %s for timer \"%s\": " NO_PAPI, event, name);
}
