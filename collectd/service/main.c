/* All that `perfd` does besides collecting. */
#include <stdio.h>
#include <string.h>

#include "build_config.h"
#include "client-lib/spawn.h"
#include "collectd/service/log.h"
#include "collectd/service/modes.h"
#include "support/cleanup.h"
#include "support/files.h"
#include "support/flags.h"

#define EXIT_USAGE 2
#define PLAIN_WORD 1 /* from getopt_long */

static const char usage[] =
    "Usage: perfd MODE [--config FILE]\n"
    "\n"
    "The daemon on each node. perfd-wrap starts a user's collector by itself; these modes\n"
    "are for a site's admin.\n"
    "\n"
    "  --service         run the site service in the foreground; SIGHUP reloads\n"
    "  --status          list the service's monitors, jobs and collectors\n"
    "  --check-config    check the configuration\n"
    "  --job-start       from Slurm's prolog: tell the service of a job\n"
    "  --job-end         from Slurm's epilog: tell it that the job is over\n"
    "    --start-service   with either: start the service if it is not running\n"
    "  --gc              remove runs older than the site's retention from users' stores\n"
    "    --dry-run         only list them\n"
    "  --push            send users' finished runs to the ClickHouse of engine.conf\n"
    "  --config FILE     in place of PERFD_CONFIG or " PERFD_DEFAULT_CONFIG "\n"
    "  -h, --help        show this text\n"
    "  --version         show the version\n"
    "\n"
    "Examples:\n"
    "  perfd --check-config --config site.conf\n"
    "  perfd --status\n";

/* The modes come first. */
enum choice {
    SERVICE = 256,
    STATUS,
    CHECK_CONFIG,
    JOB_START,
    JOB_END,
    GC,
    PUSH,
    HELP,
    VERSION,
    CONFIG,
    START_SERVICE,
    DRY_RUN,
};

static const struct option known[] = {
    {"service", no_argument, NULL, SERVICE},
    {"status", no_argument, NULL, STATUS},
    {"check-config", no_argument, NULL, CHECK_CONFIG},
    {"job-start", no_argument, NULL, JOB_START},
    {"job-end", no_argument, NULL, JOB_END},
    {"gc", no_argument, NULL, GC},
    {"push", no_argument, NULL, PUSH},
    {"help", no_argument, NULL, HELP},
    {"version", no_argument, NULL, VERSION},
    {"config", required_argument, NULL, CONFIG},
    {"start-service", no_argument, NULL, START_SERVICE},
    {"dry-run", no_argument, NULL, DRY_RUN},
    {0},
};

struct command {
    enum choice mode;
    const char *config_file;
    bool start_service, dry_run;
};

static int parse(struct command *command, int argc, char **argv, struct error *error)
{
    for (int choice; (choice = flags_next(argc, argv, "-:h", known, error)) != FLAGS_END;) {
        if (choice == FLAGS_WRONG)
            return -1;
        choice = choice == 'h' ? HELP : choice;
        if (choice == PLAIN_WORD && command->mode != CHECK_CONFIG)
            return error_set(error, "unexpected word %s", argv[optind - 1]);
        choice = choice == PLAIN_WORD ? CONFIG : choice;
        if (choice < CONFIG && command->mode)
            return error_set(error, "%s is a second mode", argv[optind - 1]);
        command->mode = choice < CONFIG ? (enum choice)choice : command->mode;
        command->config_file = choice == CONFIG ? optarg : command->config_file;
        command->start_service |= choice == START_SERVICE;
        command->dry_run |= choice == DRY_RUN;
    }
    if (command->dry_run && command->mode != GC)
        return error_set(error, "--dry-run goes with --gc");
    if (command->start_service && command->mode != JOB_START && command->mode != JOB_END)
        return error_set(error, "--start-service goes with --job-start or --job-end");
    return command->mode ? 0 : error_set(error, "no mode was named");
}

static int run(const struct command *command)
{
    struct error error;
    char file[PATH_MAX];
    CLEANUP(config_clear) struct config config = {0};
    if (path_absolute(file, command->config_file ? command->config_file : config_path(), &error) <
            0 ||
        config_load(&config, file, &error) < 0) {
        log_line(LOG_ERR, "%s", error.text);
        /* A service that runs has kept its old configuration, and can still be talked to. */
        bool only_talks =
            command->mode == STATUS || command->mode == JOB_START || command->mode == JOB_END;
        if (!only_talks || !config.socket)
            return EXIT_FAILURE;
    }
    switch (command->mode) {
    case SERVICE:
        return run_site_service(&config, file);
    case STATUS:
        return show_status(&config);
    case CHECK_CONFIG:
        return check_config(&config, file);
    case GC:
        return apply_retention(&config, command->dry_run);
    case PUSH:
        return push_stores(&config, file);
    default:
        return tell_job_event(&config, file, command->mode == JOB_END, command->start_service);
    }
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "--keep") == 0 && argv[2][0] == '/')
        return run_keeper(SPAWN_FD, argv[2]);
    if (argc == 2 && strcmp(argv[1], "--standby") == 0)
        return run_standby();

    struct error error;
    struct command command = {0};
    if (parse(&command, argc, argv, &error) < 0) {
        log_line(LOG_ERR, "%s (see: perfd --help)", error.text);
        return EXIT_USAGE;
    }
    if (command.mode == HELP || command.mode == VERSION)
        return fputs(command.mode == HELP ? usage : "perfd " PERFD_VERSION "\n", stdout) < 0;
    return run(&command);
}
