/* The Fortran entry points that are more than a call of the C function. */
#include <stdio.h>
#include <sys/param.h>

#include "agent/gptl/entries.h"
#include "agent/gptl/faults.h"
#include "agent/gptl/running.h"

/* A name with a suffix, in room that lasts to the end of the enclosing block. */
#define SUFFIXED(suffix) suffixed((char[2 *TIMER_NAME_LIMIT]){0}, name, name_length, suffix)

const char *fortran_to_c(char room[PATH_MAX], const char *text, hidden_length length)
{
    *(char *)mempcpy(room, text, MIN(fortran_trimmed(text, length), PATH_MAX - 1)) = '\0';
    return room;
}

void perfd_gptl_warn_(const char *text, hidden_length length)
{
    fault_warning("gptlprocess_namelist", "%s", FORTRAN_TO_C(text, length));
}

ALWAYS_INLINE struct name name_of(const char *text, hidden_length length)
{
    return (struct name){text, fortran_trimmed(text, length)};
}

int gptlstart_(const char *name, hidden_length name_length)
{
    return running_start(name_of(name, name_length), NULL, PROBE_ORIGIN);
}

int gptlstop_(const char *name, hidden_length name_length)
{
    return running_stop(name_of(name, name_length), NULL, PROBE_ORIGIN);
}

int gptlstart_handle_(const char *name, int *handle, hidden_length name_length)
{
    return running_start(name_of(name, name_length), handle, PROBE_ORIGIN);
}

int gptlstop_handle_(const char *name, int *handle, hidden_length name_length)
{
    return running_stop(name_of(name, name_length), handle, PROBE_ORIGIN);
}

int gptlget_regionname_(const int *t, const int *region, char *name, hidden_length name_length)
{
    char text[TIMER_NAME_LIMIT + 1];
    if (GPTLget_regionname(*t, *region, text, sizeof text) < 0)
        return -1;
    memcpy(memset(name, ' ', name_length), text, strnlen(text, name_length));
    return 0;
}

int gptlevent_code_to_name_(const int *code, char *str, hidden_length str_length)
{
    char text[CATALOGUE_EVENT_LIMIT + 1];
    if (GPTLevent_code_to_name(*code, text) < 0)
        return -1;
    memcpy(memset(str, ' ', str_length), text, strnlen(text, str_length));
    return 0;
}

static const char *suffixed(char room[2 * TIMER_NAME_LIMIT], const char *name, hidden_length length,
                            const char *suffix)
{
    snprintf(room, 2 * TIMER_NAME_LIMIT, "%.*s%s", (int)fortran_trimmed(name, length), name,
             suffix);
    return room;
}

/* The outer pair goes around a threaded loop, and the inner pair inside it. NAME_FNL has the
 * threads' times in the latest loop alone. */

int gptlstart_threadohd_outer_(const char *name, hidden_length name_length)
{
    return GPTLstart(SUFFIXED("_OUT")) < 0 ? -1 : GPTLreset_timer(SUFFIXED("_FNL"));
}

int gptlstart_threadohd_inner_(const char *name, hidden_length name_length)
{
    return GPTLstart(SUFFIXED("_INN")) < 0 ? -1 : GPTLstart(SUFFIXED("_FNL"));
}

int gptlstop_threadohd_inner_(const char *name, hidden_length name_length)
{
    return GPTLstop(SUFFIXED("_FNL")) < 0 ? -1 : GPTLstop(SUFFIXED("_INN"));
}

int gptlstop_threadohd_outer_(const char *name, hidden_length name_length)
{
    double loop_s, slowest_s, imbalance_s;
    if (settings.disabled)
        return 0;
    if (GPTLstop(SUFFIXED("_OUT")) < 0 ||
        GPTLget_wallclock_latest(SUFFIXED("_OUT"), -1, &loop_s) < 0 ||
        GPTLget_threadwork(SUFFIXED("_FNL"), &slowest_s, &imbalance_s) < 0 ||
        GPTLstartstop_val(SUFFIXED("_imbal"), imbalance_s) < 0)
        return -1;
    return GPTLstartstop_val(SUFFIXED("_thdovr"), MAX(loop_s - slowest_s, 0));
}
