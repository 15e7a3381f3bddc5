#include "collectd/service/log.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/error.h"
#include "support/say.h"

/* The variable is inherited by processes whose stderr is something else. */
static bool is_journal(void)
{
    struct stat stream;
    char own[64];
    const char *journal = getenv("JOURNAL_STREAM");
    if (!journal || fstat(STDERR_FILENO, &stream) < 0)
        return false;
    snprintf(own, sizeof own, "%ju:%ju", (uintmax_t)stream.st_dev, (uintmax_t)stream.st_ino);
    return strcmp(own, journal) == 0;
}

void log_line(int priority, const char *format, ...)
{
    struct error line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line.text, sizeof line.text, format, arguments);
    va_end(arguments);

    char who[16] = "perfd";
    if (is_journal())
        snprintf(who, sizeof who, "<%d>perfd", priority);
    say(who, "%s", line.text);
}
