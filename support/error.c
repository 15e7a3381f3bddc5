#include "support/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "support/cleanup.h"

PRINTF(2, 0) static void format_into(struct error *error, const char *format, va_list arguments)
{
    struct error fresh;
    vsnprintf(fresh.text, sizeof fresh.text, format, arguments);
    *error = fresh;
}

int error_set(struct error *error, const char *format, ...)
{
    KEEP_ERRNO;
    va_list arguments;
    va_start(arguments, format);
    format_into(error, format, arguments);
    va_end(arguments);
    return -1;
}

int error_errno(struct error *error, const char *format, ...)
{
    KEEP_ERRNO;
    va_list arguments;
    va_start(arguments, format);
    format_into(error, format, arguments);
    va_end(arguments);

    char buffer[128];
    return error_set(error, "%s: %s", error->text, strerror_r(kept_errno, buffer, sizeof buffer));
}
