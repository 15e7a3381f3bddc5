/* perfd-cc: becomes the compiler, with what instruments and links the program added. */
#include <stdio.h>

#include "build_config.h"
#include "cli/cc/command.h"
#include "cli/cc/options.h"
#include "cli/cc/unmatched.h"
#include "cli/program.h"
#include "support/cleanup.h"
#include "support/say.h"

#define WHO "perfd-cc"
#define EXIT_UNMATCHED 1
#define EXIT_USAGE 125

/* These return the exit status, and set the error if there is something to say. */
static int compile(const struct options *options, const struct selection *selection,
                   const struct parts *parts, struct error *error)
{
    struct wishes wishes = {
        .functions = options->user_functions || selection_has_lists(selection),
        .selection = selection,
        .selection_path = options->select,
    };
    char program[PATH_MAX];
    int status = program_find(program, options->words[0], error);
    if (status != 0)
        return status;
    CLEANUP(word_list_clear) word_list command = {0};
    if (command_compose(&command, options->words, &wishes, parts, error) < 0)
        return EXIT_USAGE;
    return program_run(program, command.items, error);
}

static int run(const struct options *options, struct error *error)
{
    struct parts parts;
    CLEANUP(selection_clear) struct selection selection = {0};
    if (parts_find(&parts, error) < 0 ||
        (options->select && selection_load(&selection, options->select, error) < 0))
        return EXIT_USAGE;
    if (!options->unmatched)
        return compile(options, &selection, &parts, error);
    int count = unmatched_list(&selection, options->select, options->words, parts.agent, error);
    return count < 0 ? EXIT_USAGE : count > 0 ? EXIT_UNMATCHED : EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    struct options options;
    struct error error = {""};
    if (options_parse(&options, argc, argv, &error) < 0) {
        say(WHO, "%s (see: perfd-cc --help)", error.text);
        return EXIT_USAGE;
    }
    if (options.help || options.version) {
        fputs(options.help ? options_usage : WHO " " PERFD_VERSION "\n", stdout);
        return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_USAGE;
    }
    int status = run(&options, &error);
    if (error.text[0])
        say(WHO, "%s", error.text);
    return status;
}
