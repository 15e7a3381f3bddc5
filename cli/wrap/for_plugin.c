#include "cli/wrap/for_plugin.h"

#include <stdio.h>
#include <string.h>

#include "cli/program.h"
#include "cli/wrap/set_up.h"
#include "cli/wrap/who.h"
#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/say.h"
#include "support/text.h"
#include "support/words.h"

#define OPTIONS_VARIABLE "PERFD_WRAPPED_OPTIONS"

/* The options point into *words. */
static int read_options(struct options *options, char ***words, const char *text,
                        struct error *error)
{
    AUTO_FREE char *line = must_format(WHO " %s -- PROGRAM", text);
    if (!(*words = words_split(line, error)) ||
        options_parse(options, (int)words_count(*words), *words, error) < 0)
        return -1;
    if (options->help || options->version)
        return error_set(error, "it takes only options that change what is recorded");
    if (options->command[1])
        return error_set(error, "%s is not an option", options->command[0]);
    return 0;
}

static bool has_entry(char *const *list, const char *entry)
{
    while (*list && strcmp(*list, entry) != 0)
        list++;
    return *list;
}

static void print_changes(char **before)
{
    for (char **entry = environ; *entry; entry++) {
        if (!has_entry(before, *entry))
            printf("%s%c", *entry, '\0');
    }
    for (char **entry = before; *entry; entry++) {
        (*entry)[strcspn(*entry, "=")] = '\0';
        if (!getenv(*entry))
            printf("%s%c", *entry, '\0');
    }
}

int for_plugin_main(int count, char **words)
{
    struct error error;
    struct options options;
    AUTO_WORDS char **option_words = NULL;
    if (count < 2)
        return EXIT_FAILURE;
    /* The job script's options are in its variables by now, with paths that hold after a cd. */
    const char *outer = getenv(OPTIONS_VARIABLE);
    bool is_inherited = outer && strcmp(outer, words[1]) == 0;
    if (read_options(&options, &option_words, is_inherited ? "" : words[1], &error) < 0) {
        if (launch_read().first_on_node)
            say(WHO, "--perfd: %s%s (see: perfd-wrap --help)", error.text,
                count > 2 ? "; running without a profile" : "");
        return SLURM_TASK_WRONG_OPTIONS;
    }
    if (count < 3)
        return EXIT_SUCCESS;
    /* Slurm also looks in the working directory, and --multi-prog names no program at all. */
    char program[PATH_MAX];
    if (program_find(program, words[2], &error) != 0)
        snprintf(program, sizeof program, "%s", words[2]);

    AUTO_WORDS char **before = words_copy((const char *const *)environ);
    struct task task = {program, getppid(), .is_chosen = strcmp(words[0], "chosen") == 0};
    options.quiet |= !task.is_chosen;
    if (strcmp(words[0], "off") == 0)
        prepare_undo();
    else if (strcmp(text_basename(program), WHO) == 0)
        options_export(&options); /* for the task's own wrapper, whose flags come first */
    else
        set_up(&options, &task);
    if (words[1][0])
        setenv(OPTIONS_VARIABLE, words[1], 1);
    print_changes(before);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
