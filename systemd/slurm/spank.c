/* The Slurm plugin: --perfd for srun, sbatch and salloc, and word of each job to the service.
 *
 * It runs inside Slurm's own processes, so it leaves all real work to perfd's programs, and
 * reports no failure of theirs: Slurm would fail the job or drain the node. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "build_config.h"
#include "client-lib/slurm_task.h"
#include "client-lib/wrapped.h"
#include "support/files.h"
#include "support/say.h"
#include "support/text.h"
#include "systemd/slurm/helper.h"

#define QUICK_MS 10000
#define TASK_MS (10 * 60 * 1000) /* perfd-wrap has limits of its own for the site's hooks */

#pragma GCC visibility push(default)
#include <slurm/spank.h>
SPANK_PLUGIN(perfd, 1)
#pragma GCC visibility pop

static enum {
    UNSAID,
    CHOSEN,
    DECLINED,
} choice;
static char *user_options;

/* The value of NAME= among the plugin's arguments in plugstack.conf. */
static const char *setting(int count, char **arguments, const char *name)
{
    size_t length = strlen(name);
    for (int i = 0; i < count; i++) {
        if (strncmp(arguments[i], name, length) == 0 && arguments[i][length] == '=')
            return arguments[i] + length + 1;
    }
    return NULL;
}

static int find_program(char path[PATH_MAX], const char *name, struct error *error)
{
    char relative[PATH_MAX];
    snprintf(relative, sizeof relative, PERFD_BINDIR_FROM_PLUGIN "/%s", name);
    return path_beside_library(path, relative, error);
}

/* A slip is best found when the job is submitted. */
static bool are_wrong(const char *options)
{
    char wrap[PATH_MAX];
    struct error error;
    char *argv[] = {wrap, SLURM_TASK_FLAG, "check", (char *)options, NULL};
    return find_program(wrap, "perfd-wrap", &error) == 0 &&
           helper_run(argv, environ, QUICK_MS, NULL, &error) == SLURM_TASK_WRONG_OPTIONS;
}

static int on_option(int unused, const char *argument, int remote)
{
    (void)unused;
    bool wanted = true;
    /* Slurm hands on an option without a value as this text. */
    if (!argument || text_to_switch(argument, &wanted) || strcmp(argument, "(null)") == 0)
        argument = "";
    if (!remote && argument[0] && are_wrong(argument))
        return -1;
    choice = wanted ? CHOSEN : DECLINED;
    free(user_options);
    user_options = strdup(argument);
    return 0;
}

int slurm_spank_init(spank_t spank, int count, char **arguments)
{
    static struct spank_option option = {
        .name = "perfd",
        .arginfo = "OPTIONS",
        .usage = "Profile the job, with options as for perfd-wrap; --perfd=off does not",
        .has_arg = 2,
        .cb = on_option,
    };
    (void)count, (void)arguments;
    spank_option_register(spank, &option);
    return ESPANK_SUCCESS;
}

static void apply(spank_t spank, struct helper_output *changes)
{
    for (char *name = changes->bytes, *next; name < changes->bytes + changes->size; name = next) {
        next = name + strlen(name) + 1;
        char *value = name;
        strsep(&value, "=");
        if (value)
            spank_setenv(spank, name, value, 1);
        else
            spank_unsetenv(spank, name);
    }
}

/* With --export=NONE the batch script's option gets no callback, though it is still passed on. */
static void recover_option(spank_t spank)
{
    char argument[4096];
    if (choice == UNSAID && spank_getenv(spank, "SLURM_SPANK__SLURM_SPANK_OPTION_perfd_perfd",
                                         argument, sizeof argument) == ESPANK_SUCCESS)
        on_option(0, argument, 1);
}

/* What perfd-wrap is to do for the task, or NULL for nothing. */
static char *task_mode(spank_t spank, int count, char **arguments)
{
    bool by_default = false;
    char outer[2];
    recover_option(spank);
    text_to_switch(setting(count, arguments, "default"), &by_default);
    if (choice != DECLINED)
        return choice == CHOSEN ? "chosen" : by_default ? "default" : NULL;
    bool is_inside_profiled_script =
        spank_getenv(spank, WRAPPED_VARIABLE, outer, sizeof outer) != ESPANK_ENV_NOEXIST;
    return is_inside_profiled_script ? "off" : NULL;
}

/* This runs in the task's own process, as its user, just before the exec. */
int slurm_spank_task_init(spank_t spank, int count, char **arguments)
{
    int words = 0;
    char **command = NULL, *mode = task_mode(spank, count, arguments);
    spank_get_item(spank, S_JOB_ARGV, &words, &command);
    if (!mode || words < 1)
        return ESPANK_SUCCESS;

    const char *config = setting(count, arguments, "config");
    if (config)
        spank_setenv(spank, "PERFD_CONFIG", config, 0);
    char wrap[PATH_MAX], **environment = NULL;
    spank_get_item(spank, S_JOB_ENV, &environment);
    char *argv[] = {wrap, SLURM_TASK_FLAG, mode, user_options ? user_options : "", command[0],
                    NULL};
    struct error error;
    struct helper_output changes = {0};
    int status = find_program(wrap, "perfd-wrap", &error) < 0
                     ? -1
                     : helper_run(argv, environment, TASK_MS, &changes, &error);
    int local_task = 0;
    spank_get_item(spank, S_TASK_ID, &local_task);
    if (status == 0)
        apply(spank, &changes);
    else if (status != SLURM_TASK_WRONG_OPTIONS && local_task == 0)
        say("perfd", "%s; running without a profile", error.text);
    free(changes.bytes);
    return ESPANK_SUCCESS;
}

static int tell_service(spank_t spank, char *event, int count, char **arguments)
{
    uint32_t job = 0;
    uid_t uid = 0;
    spank_get_item(spank, S_JOB_ID, &job);
    spank_get_item(spank, S_JOB_UID, &uid);
    const char *node = getenv("SLURMD_NODENAME");
    char daemon[PATH_MAX], variables[3][128];
    snprintf(variables[0], sizeof variables[0], "SLURM_JOB_ID=%u", job);
    snprintf(variables[1], sizeof variables[1], "SLURM_JOB_UID=%u", uid);
    snprintf(variables[2], sizeof variables[2], "SLURMD_NODENAME=%s", node ? node : "");
    char *environment[] = {variables[0], variables[1], variables[2], NULL};
    char *config = (char *)setting(count, arguments, "config");
    char *argv[] = {daemon, event, config ? "--config" : NULL, config, NULL};

    struct error error;
    if (find_program(daemon, "perfd", &error) < 0 ||
        helper_run(argv, environment, QUICK_MS, NULL, &error) != 0)
        slurm_verbose("perfd: the site service was not told of job %u: %s", job, error.text);
    return ESPANK_SUCCESS;
}

int slurm_spank_job_prolog(spank_t spank, int count, char **arguments)
{
    return tell_service(spank, "--job-start", count, arguments);
}

int slurm_spank_job_epilog(spank_t spank, int count, char **arguments)
{
    return tell_service(spank, "--job-end", count, arguments);
}
