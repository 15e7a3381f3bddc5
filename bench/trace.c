/* usage: trace RUN_DIRECTORY
 *
 * Reads all of a run's trace, strand by strand, and prints the number of events. */
#include <err.h>
#include <stdio.h>

#include "sql/trace/trace.h"

int main(int argc, char **argv)
{
    if (argc != 2)
        errx(2, "usage: trace RUN_DIRECTORY");
    struct error error;
    AUTO_TEXTS struct texts problems = {0};
    struct trace *trace = trace_open(argv[1], &problems, &error);
    if (!trace)
        errx(1, "%s", error.text);
    size_t events = 0;
    for (size_t strand = 0; strand < trace_contents(trace)->strand_count; strand++) {
        struct trace_cursor *cursor = trace_cursor_open(trace, strand);
        for (struct trace_event event; trace_next(cursor, &event);)
            events++;
        trace_cursor_close(cursor);
    }
    trace_close(trace);
    if (problems.count > 0)
        errx(1, "%s", problems.items[0]);
    printf("events %zu\n", events);
    return 0;
}
