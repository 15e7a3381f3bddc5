/* perfd-wrap: becomes the program, with the agent preloaded. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "build_config.h"
#include "cli/program.h"
#include "cli/wrap/for_plugin.h"
#include "cli/wrap/set_up.h"
#include "cli/wrap/settings.h"
#include "cli/wrap/who.h"
#include "client-lib/site_settings.h"
#include "support/say.h"

#define EXIT_USAGE 125

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], SLURM_TASK_FLAG) == 0)
        return for_plugin_main(argc - 2, argv + 2);
    if (argc == 2 && strcmp(argv[1], SITE_SETTINGS_FLAG) == 0)
        return settings_main();

    struct options options;
    struct error error;
    if (options_parse(&options, argc, argv, &error) < 0) {
        say(WHO, "%s%s", error.text,
            strstr(error.text, "(see: ") ? "" : " (see: perfd-wrap --help)");
        return EXIT_USAGE;
    }
    if (options.help || options.version) {
        fputs(options.help ? options_usage : WHO " " PERFD_VERSION "\n", stdout);
        return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_USAGE;
    }

    char program[PATH_MAX];
    int status = program_find(program, options.command[0], &error);
    if (status == 0) {
        set_up(&options, &(struct task){program, getpid(), .is_chosen = true});
        status = program_run(program, options.command, &error);
    }
    say(WHO, "%s", error.text);
    return status;
}
