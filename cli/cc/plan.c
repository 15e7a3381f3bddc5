#include "cli/cc/plan.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "cli/cc/word_list.h"
#include "support/cleanup.h"
#include "support/text.h"

/* In place. Words are in double quotes where needed, with backslashes inside those. */
static void split(char *line, word_list *words)
{
    while (*(line += strspn(line, " "))) {
        char *word = line, *to = line;
        for (bool quoted = false; *line && (quoted || *line != ' '); line++) {
            if (*line == '"')
                quoted = !quoted;
            else
                *to++ = *(line += quoted && line[0] == '\\' && line[1]);
        }
        line += *line != '\0';
        *to = '\0';
        word_list_add(words, word);
    }
}

/* The word after the first `flag`: "" at the end, NULL if there is no such flag. */
static const char *after(const word_list *words, const char *flag)
{
    for (char *const *word = words->items + 1; *word; word++) {
        if (strcmp(*word, flag) == 0)
            return word[1] ? word[1] : "";
    }
    return NULL;
}

static bool is_compiler_proper(const word_list *step)
{
    const char *program = text_basename(step->items[0]);
    return strcmp(program, "cc1") == 0 || strcmp(program, "cc1plus") == 0 ||
           strcmp(program, "f951") == 0 || after(step, "-cc1");
}

/* GCC passes the flag on, and clang its meaning. */
static bool has_debug_flag(const word_list *step)
{
    for (size_t i = 1; i < step->count; i++) {
        const char *word = step->items[i];
        if (text_starts_with(word, "-debug-info-kind=") ||
            (text_starts_with(word, "-g") && !text_starts_with(word, "-gno-")))
            return true;
    }
    return false;
}

/* Linkers have many names, but each is told its emulation. */
static enum linking linking_of(const word_list *step)
{
    const char *emulation = after(step, "-m");
    if (!emulation || after(step, "-r") || after(step, "--relocatable"))
        return LINKS_NOTHING;
    if (strstr(emulation, "i386") || strstr(emulation, "elf32"))
        return LINKS_32_BIT;
    return after(step, "-static") && !after(step, "-shared") ? LINKS_STATIC : LINKS_DYNAMIC;
}

static void take_step(struct plan *plan, char *line)
{
    CLEANUP(word_list_clear) word_list step = {0};
    split(line, &step);
    if (step.count == 0)
        return;
    if (is_compiler_proper(&step)) {
        plan->reads_source = true;
        plan->compiles |= !after(&step, "-E") && !after(&step, "-Eonly");
        plan->has_debug_flag |= has_debug_flag(&step);
    } else if (plan->linking == LINKS_NOTHING) {
        plan->linking = linking_of(&step);
    }
}

static void take_line(struct plan *plan, char *line)
{
    for (size_t length = strlen(line); length > 0 && strchr(" \n", line[length - 1]);)
        line[--length] = '\0';
    if (line[0] == ' ') {
        take_step(plan, line);
    } else if (text_starts_with(line, "gcc version ") && !plan->version) {
        plan->family = FAMILY_GCC;
        plan->version = must_strdup(line);
    } else if (text_starts_with(line, "Configured with: ") && !plan->configuration) {
        plan->configuration = must_strdup(line);
    } else if (text_starts_with(line, "InstalledDir: ")) { /* vendors change clang's first line */
        plan->family = FAMILY_CLANG;
    }
}

/* The answer comes on standard error. Standard input may be the source, so it is left unread. */
static pid_t start(char *const *command, int answer)
{
    CLEANUP(word_list_clear) word_list question = {0}, environment = {0};
    word_list_add(&question, command[0]);
    word_list_add(&question, "-###");
    word_list_add_all(&question, command + 1);
    word_list_add(&environment, "LC_ALL=C");
    for (char **variable = environ; *variable; variable++) {
        if (!text_starts_with(*variable, "LC_ALL="))
            word_list_add(&environment, *variable);
    }

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, answer, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child;
    int failure =
        posix_spawnp(&child, command[0], &actions, NULL, question.items, environment.items);
    posix_spawn_file_actions_destroy(&actions);
    return failure ? -1 : child;
}

struct plan plan_ask(char *const *command)
{
    struct plan plan = {0};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return plan;
    pid_t child = start(command, ends[1]);
    close(ends[1]);

    FILE *answer = fdopen(ends[0], "r");
    AUTO_FREE char *line = NULL;
    for (size_t size = 0; answer && getline(&line, &size, answer) > 0;)
        take_line(&plan, line);
    answer ? fclose(answer) : close(ends[0]);
    if (child > 0)
        waitpid(child, NULL, 0);
    return plan;
}

void plan_clear(struct plan *plan)
{
    free(plan->version);
    free(plan->configuration);
}
