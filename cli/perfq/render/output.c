#include "cli/perfq/render/output.h"

#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "cli/perfq/render/width.h"
#include "support/cleanup.h"
#include "support/progress.h"
#include "support/text.h"

#define NARROWEST 20
#define WIDEST_PROSE 100

static size_t width = SIZE_MAX;
static bool coloured;
static int write_errno;
static char buffer[1 << 16]; /* for a parallel file system, which is slow at small writes */

void output_open(void)
{
    /* As errors instead, these leave us alive to print the warnings. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    if (!isatty(STDOUT_FILENO))
        setvbuf(stdout, buffer, _IOFBF, sizeof buffer);

    long columns;
    struct winsize window;
    if (text_to_long(getenv("COLUMNS"), 1, INT_MAX, &columns))
        width = (size_t)MAX(columns, NARROWEST);
    else if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0)
        width = window.ws_col ? MAX(window.ws_col, NARROWEST) : 80;

    const char *terminal = text_from_environment("TERM");
    coloured = isatty(STDOUT_FILENO) && !text_from_environment("NO_COLOR") &&
               !(terminal && strcmp(terminal, "dumb") == 0);
}

/* What reads a pipe may write to the terminal at any time from now on. */
static ssize_t write_past_progress(void *cookie, const char *bytes, size_t size)
{
    (void)cookie;
    if (isatty(STDOUT_FILENO))
        progress_hide();
    else
        progress_close();
    size_t written = 0;
    for (ssize_t more; written < size; written += (size_t)MAX(more, 0)) {
        more = write(STDOUT_FILENO, bytes + written, size - written);
        if (more < 0 && errno != EINTR)
            break;
    }
    return (ssize_t)written;
}

void output_show_progress(void)
{
    struct stat facts;
    if (!progress_open() || (fstat(STDOUT_FILENO, &facts) == 0 && S_ISREG(facts.st_mode)))
        return;
    FILE *stream = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_past_progress});
    if (!stream) {
        progress_close();
        return;
    }
    setvbuf(stream, NULL, isatty(STDOUT_FILENO) ? _IOLBF : _IOFBF, BUFSIZ);
    stdout = stream;
}

size_t output_width(void)
{
    return width;
}

void output_style(enum style style)
{
    static const char *const codes[] = {
        [STYLE_PLAIN] = "\033[0m",
        [STYLE_BOLD] = "\033[1m",
        [STYLE_DIM] = "\033[2m",
        [STYLE_ALERT] = "\033[33m",
    };
    static enum style current = STYLE_PLAIN;
    if (coloured && style != current)
        fputs(codes[style], stdout);
    current = style;
}

/* How much of the text goes on this line: whole words, unless one alone is too long. */
static size_t line_length(const char *text, size_t room)
{
    size_t length = utf8_prefix(text, room);
    const char *space = text[length] ? memrchr(text, ' ', length + 1) : NULL;
    return space && space > text ? (size_t)(space - text) : length;
}

/* Lines after the first are indented by `hang`, or if that is 0 as the first is. */
PRINTF(3, 0)
static void print_wrapped(enum style style, size_t hang, const char *format, va_list arguments)
{
    char raw[4096];
    vsnprintf(raw, sizeof raw, format, arguments);
    AUTO_FREE char *text = utf8_printable(raw);
    size_t indent = MIN(strspn(text, " "), NARROWEST / 2);
    for (const char *rest = text + indent; *rest; rest += strspn(rest, " ")) {
        size_t room = width == SIZE_MAX ? width : MIN(width, WIDEST_PROSE) - indent;
        size_t length = line_length(rest, room);
        output_style(style);
        printf("%*s%.*s", (int)indent, "", (int)length, rest);
        output_style(STYLE_PLAIN);
        putchar('\n');
        rest += length;
        indent = hang ? MIN(hang, NARROWEST - 2) : indent;
    }
    output_failed();
}

void output_line(enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_wrapped(style, 0, format, arguments);
    va_end(arguments);
}

void output_hanging_line(enum style style, size_t hang, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_wrapped(style, hang, format, arguments);
    va_end(arguments);
}

bool output_failed(void)
{
    if (!write_errno && ferror_unlocked(stdout))
        write_errno = errno ? errno : EIO;
    return write_errno != 0;
}

int output_close(struct error *error)
{
    fflush(stdout);
    /* NFS may report a full disk only on close. */
    if (!output_failed() && fclose(stdout) != 0)
        write_errno = errno;
    if (write_errno == 0 || write_errno == EPIPE)
        return 0;
    errno = write_errno;
    return error_errno(error, "cannot write the report");
}
