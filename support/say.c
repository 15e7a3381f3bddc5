#include "support/say.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "support/cleanup.h"
#include "support/text.h"

/* A closed pipe, or a file at its size limit, must not kill the process that we speak from. */
static void write_without_signal(const char *line, size_t length)
{
    sigset_t signals, before;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals, &before);
    if (write(STDERR_FILENO, line, length) < 0 && (errno == EPIPE || errno == EFBIG))
        sigtimedwait(&signals, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void say(const char *who, const char *format, ...)
{
    KEEP_ERRNO;
    char line[2048];
    size_t start = (size_t)snprintf(line, sizeof line, "%.64s: ", who);

    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + start, sizeof line - start, format, arguments);
    va_end(arguments);

    text_make_printable(line);
    size_t length = strlen(line);
    line[length] = '\n';
    write_without_signal(line, length + 1);
}
