#include "cli/wrap/options.h"

#include <stdlib.h>
#include <string.h>

#include "cli/wrap/counters.h"
#include "cli/wrap/select.h"
#include "proto/frame.h"
#include "support/cleanup.h"
#include "support/files.h"
#include "support/flags.h"
#include "support/sampling.h"
#include "support/text.h"

const char options_usage[] =
    "Usage: perfd-wrap [OPTION]... [--] PROGRAM [ARG]...\n"
    "\n"
    "Runs PROGRAM and records its MPI calls and messages. perfq shows the results.\n"
    "\n"
    "      --store DIR         where results go (PERFD_STORE)\n"
    "      --job ID            default: the batch job's id, or a new one (PERFD_JOB)\n"
    "  -g, --groups LIST       also trace these calls: heap, io, stdio, sysio, math, system,\n"
    "                          omp, pthreads, shmem, or all (PERFD_GROUPS)\n"
    "  -c, --counters LIST     count these PAPI events, metrics or groups; perfq events lists\n"
    "                          them (PERFD_COUNTERS, else COUNTER1..25 and PAT_RT_HWPC)\n"
    "      --sample HZ         samples a second of each thread, or 0 for none; by default the\n"
    "                          rate falls from 250 to 20 as it runs (PERFD_SAMPLE)\n"
    "      --sample-on EVENT[@N]  sample at every Nth of a PAPI event (PERFD_SAMPLE_ON)\n"
    "      --interval SECONDS  between batches to the collector; default 1 (PERFD_INTERVAL)\n"
    "      --throttle on|off   time tiny calls by sampling; default on (PERFD_THROTTLE)\n"
    "      --sync-collectives  time a barrier before each collective, as MPI_Xxx(sync);\n"
    "                          every rank must be wrapped (PERFD_SYNC_COLLECTIVES)\n"
    "      --trace[=paused]    also record every entry, exit and message; paused\n"
    "                          waits for perfd_trace_on() (PERFD_TRACE)\n"
    "      --trace-buffer SIZE for each process; default 32M (PERFD_TRACE_BUFFER)\n"
    "      --trace-limit SIZE  on disk for each node; default 1G (PERFD_TRACE_LIMIT)\n"
    "      --select FILE       time only what a TAU selection file picks (PERFD_SELECT)\n"
    "      --pause-only        pause the site's monitors, and record nothing (PERFD_PAUSE_ONLY)\n"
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
    SAMPLE,
    SAMPLE_ON,
    THROTTLE,
    SYNC_COLLECTIVES,
    TRACE, /* these three in the order of enum trace_setting */
    TRACE_BUFFER,
    TRACE_LIMIT,
    SELECT,
    PAUSE_ONLY,
    VERSION
};

static const struct option known[] = {
    {"store", required_argument, NULL, STORE},
    {"job", required_argument, NULL, JOB},
    {"groups", required_argument, NULL, 'g'},
    {"counters", required_argument, NULL, 'c'},
    {"interval", required_argument, NULL, INTERVAL},
    {"sample", required_argument, NULL, SAMPLE},
    {"sample-on", required_argument, NULL, SAMPLE_ON},
    {"throttle", required_argument, NULL, THROTTLE},
    {"sync-collectives", no_argument, NULL, SYNC_COLLECTIVES},
    {"trace", optional_argument, NULL, TRACE},
    {"trace-buffer", required_argument, NULL, TRACE_BUFFER},
    {"trace-limit", required_argument, NULL, TRACE_LIMIT},
    {"select", required_argument, NULL, SELECT},
    {"pause-only", no_argument, NULL, PAUSE_ONLY},
    {"quiet", no_argument, NULL, 'q'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, VERSION},
    {0},
};

/* A flag comes before its variable. */
static void fall_back(const char **value, const char *variable)
{
    if (!*value)
        *value = text_from_environment(variable);
}

static int read_switch(bool *flag, const char *variable, struct error *error)
{
    const char *text = *flag ? NULL : text_from_environment(variable);
    if (text && !text_to_switch(text, flag))
        return error_set(error, "%s is \"%s\"; it takes on or off", variable, text);
    return 0;
}

/* Either flag overrules both variables, which would otherwise mix with it. */
static int read_sampling(struct options *options, struct error *error)
{
    bool has_flag = options->sample || options->sample_on;
    if (!has_flag) {
        fall_back(&options->sample, "PERFD_SAMPLE");
        fall_back(&options->sample_on, "PERFD_SAMPLE_ON");
    }
    int hz;
    struct sample_event event;
    if (options->sample && !sample_read_rate(options->sample, &hz))
        return error_set(error, "%s is \"%s\"; it takes " SAMPLE_RATES,
                         has_flag ? "--sample" : "PERFD_SAMPLE", options->sample);
    if (options->sample_on && sample_read_event(options->sample_on, &event, error) < 0)
        return error_set(error, "%s is \"%s\"; %s", has_flag ? "--sample-on" : "PERFD_SAMPLE_ON",
                         options->sample_on, error->text);
    return 0;
}

static int read_variables(struct options *options, struct error *error)
{
    bool throttles;
    const char *source = options->throttle ? "--throttle" : "PERFD_THROTTLE";
    fall_back(&options->job, "PERFD_JOB");
    fall_back(&options->select, "PERFD_SELECT");
    fall_back(&options->interval, "PERFD_INTERVAL");
    fall_back(&options->throttle, "PERFD_THROTTLE");
    if (options->throttle && !text_to_switch(options->throttle, &throttles))
        return error_set(error, "%s is \"%s\"; it takes on or off", source, options->throttle);
    const char *groups = options->has_groups ? NULL : text_from_environment("PERFD_GROUPS");
    if (groups && groups_parse(&options->groups, groups, "PERFD_GROUPS", error) < 0)
        return -1;
    struct trace_settings trace;
    if (read_sampling(options, error) < 0 || trace_settings_read(&trace, options->trace, error) < 0)
        return -1;
    if (read_switch(&options->quiet, "PERFD_QUIET", error) < 0 ||
        read_switch(&options->pause_only, "PERFD_PAUSE_ONLY", error) < 0)
        return -1;
    return read_switch(&options->sync_collectives, "PERFD_SYNC_COLLECTIVES", error);
}

static void export(const char *variable, const char *value)
{
    if (value)
        setenv(variable, value, 1);
}

void options_export(const struct options *options)
{
    char store[PATH_MAX];
    struct error ignored;
    if (options->store && path_absolute(store, options->store, &ignored) == 0)
        export("PERFD_STORE", store);
    export("PERFD_JOB", options->job);
    AUTO_FREE char *groups = options->has_groups ? groups_list(options->groups) : NULL;
    export("PERFD_GROUPS", groups);
    export("PERFD_INTERVAL", options->interval);
    export("PERFD_PAUSE_ONLY", options->pause_only ? "on" : NULL);
    if (options->sample || options->sample_on) {
        export("PERFD_SAMPLE", options->sample ? options->sample : "");
        export("PERFD_SAMPLE_ON", options->sample_on ? options->sample_on : "");
    }
    export("PERFD_THROTTLE", options->throttle);
    export("PERFD_SYNC_COLLECTIVES", options->sync_collectives ? "on" : NULL);
    for (int i = 0; i < TRACE_SETTINGS; i++)
        export(trace_setting_names[i].variable, options->trace[i]);
    if (options->select)
        select_export(options->select);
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
    if (counters_check(error) < 0)
        return -1;
    return options->command[0] ? 0 : error_set(error, "no program was named");
}

int options_parse(struct options *options, int argc, char **argv, struct error *error)
{
    *options = (struct options){0};
    for (int option; (option = flags_next(argc, argv, "+:c:g:qh", known, error)) != FLAGS_END;) {
        switch (option) {
        case STORE:
            options->store = optarg;
            break;
        case JOB:
            options->job = optarg;
            break;
        case 'g':
            options->has_groups = true;
            if (groups_parse(&options->groups, optarg, "-g", error) < 0)
                return -1;
            break;
        case INTERVAL:
            options->interval = optarg;
            break;
        case SAMPLE:
            options->sample = optarg;
            break;
        case SAMPLE_ON:
            options->sample_on = optarg;
            break;
        case THROTTLE:
            options->throttle = optarg;
            break;
        case SYNC_COLLECTIVES:
            options->sync_collectives = true;
            break;
        case TRACE:
        case TRACE_BUFFER:
        case TRACE_LIMIT:
            options->trace[option - TRACE] = optarg ? optarg : "on";
            break;
        case 'c':
            if (counters_take(optarg, error) < 0)
                return -1;
            break;
        case SELECT:
            options->select = optarg;
            break;
        case PAUSE_ONLY:
            options->pause_only = true;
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
