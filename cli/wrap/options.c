#include "cli/wrap/options.h"

#include <string.h>

#include "cli/flags.h"
#include "cli/wrap/select.h"
#include "proto/frame.h"
#include "support/text.h"

const char options_usage[] =
    "Usage: perfd-wrap [OPTION]... [--] PROGRAM [ARG]...\n"
    "\n"
    "Runs PROGRAM and records its MPI calls and messages. perfq shows the results.\n"
    "\n"
    "      --store DIR         where results go (PERFD_STORE)\n"
    "      --job ID            default: the batch job's id, or a new one (PERFD_JOB)\n"
    "      --interval SECONDS  between batches to the collector; default 1 (PERFD_INTERVAL)\n"
    "      --throttle on|off   time tiny functions by sampling; default on (PERFD_THROTTLE)\n"
    "      --sync-collectives  time a barrier before each collective, as MPI_Xxx(sync);\n"
    "                          every rank must be wrapped (PERFD_SYNC_COLLECTIVES)\n"
    "      --select FILE       time only what a TAU selection file picks (PERFD_SELECT)\n"
    "  -q, --quiet             do not print the line that names the job (PERFD_QUIET)\n"
    "  -h, --help              show this text\n"
    "      --version           show the version\n"
    "\n"
    "Examples:\n"
    "  mpirun -n 4 perfd-wrap ./app input.dat\n"
    "  srun perfd-wrap --store /scratch/$USER/perfd ./app\n"
    "  perfd-wrap --job baseline mpirun -n 4 ./app\n";

enum {
    STORE = 256,
    JOB,
    INTERVAL,
    THROTTLE,
    SYNC_COLLECTIVES,
    SELECT,
    VERSION
};

static const struct option known[] = {
    {"store", required_argument, NULL, STORE},
    {"job", required_argument, NULL, JOB},
    {"interval", required_argument, NULL, INTERVAL},
    {"throttle", required_argument, NULL, THROTTLE},
    {"sync-collectives", no_argument, NULL, SYNC_COLLECTIVES},
    {"select", required_argument, NULL, SELECT},
    {"quiet", no_argument, NULL, 'q'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, VERSION},
    {0},
};

static int read_switch(const char **value, const char *flag, const char *variable,
                       struct error *error)
{
    bool unused;
    const char *source = *value ? flag : variable;
    if (!*value)
        *value = text_from_environment(variable);
    if (*value && !text_to_switch(*value, &unused))
        return error_set(error, "%s is \"%s\"; it takes on or off", source, *value);
    return 0;
}

static int read_variables(struct options *options, struct error *error)
{
    const char *quiet = text_from_environment("PERFD_QUIET");
    if (quiet && !options->quiet && !text_to_switch(quiet, &options->quiet))
        return error_set(error, "PERFD_QUIET is \"%s\"; it takes 1 or 0", quiet);
    if (!options->job)
        options->job = text_from_environment("PERFD_JOB");
    if (!options->select)
        options->select = text_from_environment("PERFD_SELECT");
    if (!options->interval)
        options->interval = text_from_environment("PERFD_INTERVAL");
    if (read_switch(&options->throttle, "--throttle", "PERFD_THROTTLE", error) < 0)
        return -1;
    return read_switch(&options->sync_collectives, "--sync-collectives", "PERFD_SYNC_COLLECTIVES",
                       error);
}

static int check(const struct options *options, struct error *error)
{
    double seconds;
    if (options->interval && !protocol_interval(options->interval, &seconds))
        return error_set(error, "the interval is \"%s\"; --interval takes " PROTOCOL_INTERVAL_RANGE,
                         options->interval);
    if (options->store && !options->store[0])
        return error_set(error, "--store needs a directory");
    if (options->job && (!options->job[0] || strlen(options->job) > PROTOCOL_NAME_LIMIT))
        return error_set(error, "the job's id has %zu bytes; --job takes 1 to %d",
                         strlen(options->job), PROTOCOL_NAME_LIMIT);
    if (options->select && select_check(options->select, error) < 0)
        return -1;
    return options->command[0] ? 0 : error_set(error, "no program was named");
}

int options_parse(struct options *options, int argc, char **argv, struct error *error)
{
    *options = (struct options){0};
    for (int option; (option = flags_next(argc, argv, "+:qh", known, error)) != FLAGS_END;) {
        switch (option) {
        case STORE:
            options->store = optarg;
            break;
        case JOB:
            options->job = optarg;
            break;
        case INTERVAL:
            options->interval = optarg;
            break;
        case THROTTLE:
            options->throttle = optarg;
            break;
        case SYNC_COLLECTIVES:
            options->sync_collectives = "on";
            break;
        case SELECT:
            options->select = optarg;
            break;
        case 'q':
            options->quiet = true;
            break;
        case 'h':
            options->help = true;
            return 0;
        case VERSION:
            options->version = true;
            return 0;
        default:
            return -1;
        }
    }
    options->command = argv + optind;
    return read_variables(options, error) < 0 ? -1 : check(options, error);
}
