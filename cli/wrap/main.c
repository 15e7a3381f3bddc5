/* perfd-wrap: becomes the program, with the agent preloaded. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "build_config.h"
#include "cli/program.h"
#include "cli/wrap/prepare.h"
#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/quote.h"
#include "support/say.h"

#define WHO "perfd-wrap"
#define EXIT_USAGE 125

static void announce(const struct options *options, const char *job)
{
    AUTO_FREE char *quoted_job = quote_for_shell(job);
    AUTO_FREE char *store = options->store ? quote_for_shell(getenv("PERFD_STORE")) : NULL;
    say(WHO, "job %s (see: perfq --job %s%s%s)", job, quoted_job, store ? " --store " : "",
        store ? store : "");
}

/* Whatever fails here, the program runs. Each node says one line about it at most. */
static void set_up(const struct options *options, const char *program, struct stamp start)
{
    struct error why, error;
    struct prepared prepared;
    struct launch launch = launch_read();
    enum preloading preloading = program_preloading(program, &why);
    const char *reason = preloading == PRELOAD_WORKS ? NULL : why.text;
    if (preloading != PRELOAD_HARMS &&
        prepare(options, program, &launch, start, &prepared, &error) < 0)
        reason = error.text;

    if (!launch.first_on_node)
        return;
    if (reason)
        say(WHO, "%s; running without a profile", reason);
    else if (prepared.warning.text[0])
        say(WHO, "%s", prepared.warning.text);
    else if (launch.rank == 0 && !options->quiet && !prepared.is_inherited)
        announce(options, prepared.job);
}

int main(int argc, char **argv)
{
    struct stamp start = clock_stamp(true);
    struct options options;
    struct error error;
    if (options_parse(&options, argc, argv, &error) < 0) {
        say(WHO, "%s (see: perfd-wrap --help)", error.text);
        return EXIT_USAGE;
    }
    if (options.help || options.version) {
        fputs(options.help ? options_usage : WHO " " PERFD_VERSION "\n", stdout);
        return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_USAGE;
    }

    char program[PATH_MAX];
    int status = program_find(program, options.command[0], &error);
    if (status == 0) {
        set_up(&options, program, start);
        status = program_run(program, options.command, &error);
    }
    say(WHO, "%s", error.text);
    return status;
}
