/* perfq: reports on what perfd recorded. */
#include <stdio.h>

#include "build_config.h"
#include "cli/perfq/command_line.h"
#include "cli/perfq/help.h"
#include "cli/perfq/render/output.h"
#include "support/progress.h"
#include "support/say.h"

enum {
    EXIT_NO_DATA = 1,
    EXIT_USAGE = 2,
    EXIT_OVER_LIMIT = 3,
};

static int print_report(struct request *request)
{
    const struct report *report = request->options.report;
    if (report != &report_top) /* which has the whole screen */
        output_show_progress();
    int result = request_check_source(request, report->print(request));
    progress_close();
    return result;
}

static int serve(struct request *request, int argc, char **argv)
{
    const struct options *options = &request->options;
    if (command_line_parse(&request->options, argc, argv, &request->error) < 0)
        return request_misused(request);
    if (options->given & OPTION_HELP)
        help_print(options->report);
    else if (options->given & OPTION_VERSION)
        puts("perfq " PERFD_VERSION);
    else
        return print_report(request);
    return 0;
}

static void say_each(const char *label, const struct texts *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        say("perfq", "%s%s", label, texts->items[i]);
}

int main(int argc, char **argv)
{
    /* Threads share no connection, and SQLite's count of memory takes a lock at each allocation. */
    sqlite3_config(SQLITE_CONFIG_MULTITHREAD);
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    /* Else each small table that a query makes on its way would start with room for 20 pages. */
    sqlite3_config(SQLITE_CONFIG_PAGECACHE, NULL, 0, 0);
    sqlite3_initialize(); /* now, and not in several threads at once */
    output_open();

    CLEANUP(request_clear) struct request request = {0};
    int result = serve(&request, argc, argv);
    if (result == 0)
        result = output_close(&request.error);
    else
        fflush(stdout);

    /* Last, where a long report does not push them off the screen. */
    say_each("", &request.notes);
    say_each("warning: ", &request.warnings);
    if (result == 0 && !request.is_over_limit)
        return 0;
    say("perfq", "%s", request.error.text);
    if (result == 0)
        return EXIT_OVER_LIMIT;
    return request.misused ? EXIT_USAGE : EXIT_NO_DATA;
}
