#include "agent/gptl/faults.h"

#include <limits.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/param.h>

#include "agent/gptl/binding.h"
#include "agent/gptl/settings.h"
#include "support/cleanup.h"
#include "support/say.h"

#define MOST_PRINTED 10
#define ABORT_STATUS 255

static struct tally {
    const char *label;
    uint64_t count;
} errors = {"GPTL error", 0}, warnings = {"GPTL warning", 0};

static PRINTF(3, 0) void note(struct tally *tally, const char *function, const char *format,
                              va_list arguments)
{
    KEEP_ERRNO;
    uint64_t count = __atomic_add_fetch(&tally->count, 1, __ATOMIC_RELAXED);
    if (count > MOST_PRINTED || (settings.only_rank_0 && binding_own_rank() != 0))
        return;
    char text[1024];
    vsnprintf(text, sizeof text, format, arguments);
    say(tally->label, "%s: %s%s", function, text,
        count == MOST_PRINTED ? " (further ones are only counted)" : "");
}

int fault_error(const char *function, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    note(&errors, function, format, arguments);
    va_end(arguments);
    if (settings.abort_on_error)
        exit(ABORT_STATUS);
    return -1;
}

void fault_warning(const char *function, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    note(&warnings, function, format, arguments);
    va_end(arguments);
}

bool fault_too_early(const char *function)
{
    return !settings.initialized && fault_error(function, "GPTLinitialize has not been called");
}

void faults_forget(void)
{
    errors.count = warnings.count = 0;
}

int GPTLnum_errors(void)
{
    return (int)MIN(load_relaxed(&errors.count), INT_MAX);
}

int GPTLnum_warn(void)
{
    return (int)MIN(load_relaxed(&warnings.count), INT_MAX);
}
