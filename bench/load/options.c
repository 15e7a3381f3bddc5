#include "bench/load/options.h"

#include <stddef.h>
#include <string.h>
#include <sys/param.h>

#include "proto/frame.h"
#include "support/flags.h"
#include "support/text.h"

#define MOST_RANKS (1L << 24)
#define MOST_REAL_TIME_NODES 64
#define NOT_GIVEN (-1)

const char options_help[] =
    "usage: perfd-load --job ID --nodes N --ranks-per-node R --paths P --peers K [OPTION]...\n"
    "\n"
    "Plays the ranks of an MPI job against one real collector for each node. The values follow\n"
    "the formulas in docs/benchmarks.md.\n"
    "\n"
    "  --job ID            the job's name in the store\n"
    "  --nodes N           1 to 1000000\n"
    "  --ranks-per-node R  1 to 1024\n"
    "  --paths P           call paths of each rank, its own row included; 1 to 50000\n"
    "  --peers K           ranks that each one sends to; 0 to 4096, and fewer than the ranks\n"
    "  --seconds S         the run's length; 1 to 100000000, default 60\n"
    "  --store DIR         where results go; default as for perfd-wrap\n"
    "  --batches B         batches of each rank over the simulated time; default 4\n"
    "  --real-time         take S seconds, with a batch each second; at most 64 nodes\n"
    "  --only M            play the first M nodes, and leave the others missing\n"
    "  --no-counters       record no counters\n"
    "  -h, --help\n"
    "\n"
    "It prints the CPU time of all collectors, and the peak memory of the largest.\n";

static const struct number {
    const char *name;
    size_t field;
    long least, most;
    bool is_required;
} numbers[] = {
    {"nodes", offsetof(struct job, nodes), 1, 1000000, true},
    {"ranks-per-node", offsetof(struct job, ranks_per_node), 1, 1024, true},
    {"paths", offsetof(struct job, paths), 1, 50000, true},
    {"peers", offsetof(struct job, peers), 0, 4096, true},
    {"seconds", offsetof(struct job, seconds), 1, 100000000, false},
    {"batches", offsetof(struct job, batches), 1, 100000, false},
    {"only", offsetof(struct job, played_nodes), 1, 1000000, false},
};

enum {
    JOB = 256,
    STORE,
    REAL_TIME,
    NO_COUNTERS,
    FIRST_NUMBER,
};

static long *field_of(struct job *job, const struct number *number)
{
    return (long *)((char *)job + number->field);
}

static int read_number(struct job *job, const struct number *number, struct error *error)
{
    if (text_to_long(optarg, number->least, number->most, field_of(job, number)))
        return 0;
    return error_set(error, "--%s takes a whole number from %ld to %ld, not '%s'", number->name,
                     number->least, number->most, optarg);
}

static int check_given(struct job *job, const char *store, struct error *error)
{
    if (!job->id)
        return error_set(error, "--job is missing");
    if (!job->id[0] || strlen(job->id) > PROTOCOL_NAME_LIMIT)
        return error_set(error, "--job takes an id of 1 to %d bytes", PROTOCOL_NAME_LIMIT);
    if (store && !store[0])
        return error_set(error, "--store needs a directory");
    for (size_t i = 0; i < LENGTH(numbers); i++) {
        if (numbers[i].is_required && *field_of(job, &numbers[i]) == NOT_GIVEN)
            return error_set(error, "--%s is missing", numbers[i].name);
    }
    if (job->is_real_time && job->batches != NOT_GIVEN)
        return error_set(error, "--real-time sends a batch each second, so it takes no --batches");
    return 0;
}

static void fill_defaults(struct job *job)
{
    if (job->seconds == NOT_GIVEN)
        job->seconds = 60;
    if (job->played_nodes == NOT_GIVEN)
        job->played_nodes = job->nodes;
    if (job->batches == NOT_GIVEN)
        job->batches = job->is_real_time ? job->seconds : 4;
    job->batches = MIN(job->batches, job->seconds);
}

static int check_shape(const struct job *job, struct error *error)
{
    long ranks = job_ranks(job);
    if (ranks > MOST_RANKS)
        return error_set(error, "%ld ranks are more than the limit of %ld", ranks, MOST_RANKS);
    if (job->peers >= ranks)
        return error_set(error, "--peers %ld needs at least %ld ranks, and the job has %ld",
                         job->peers, job->peers + 1, ranks);
    if (job->played_nodes > job->nodes)
        return error_set(error, "--only %ld is more than the job's %ld nodes", job->played_nodes,
                         job->nodes);
    if (job->is_real_time && job->played_nodes > MOST_REAL_TIME_NODES)
        return error_set(error, "--real-time plays at most %d nodes; choose some with --only",
                         MOST_REAL_TIME_NODES);
    return 0;
}

int options_read(int argc, char **argv, struct job *job, const char **store, struct error *error)
{
    struct option known[LENGTH(numbers) + 6] = {
        [LENGTH(numbers)] = {"job", required_argument, NULL, JOB},
        {"store", required_argument, NULL, STORE},
        {"real-time", no_argument, NULL, REAL_TIME},
        {"no-counters", no_argument, NULL, NO_COUNTERS},
        {"help", no_argument, NULL, 'h'},
    };
    *job = (struct job){.has_counters = true};
    for (int i = 0; i < (int)LENGTH(numbers); i++) {
        known[i] = (struct option){numbers[i].name, required_argument, NULL, FIRST_NUMBER + i};
        *field_of(job, &numbers[i]) = NOT_GIVEN;
    }

    for (int flag; (flag = flags_next(argc, argv, "+:h", known, error)) != FLAGS_END;) {
        if (flag == 'h')
            return 1;
        if (flag == JOB)
            job->id = optarg;
        else if (flag == STORE)
            *store = optarg;
        else if (flag == REAL_TIME)
            job->is_real_time = true;
        else if (flag == NO_COUNTERS)
            job->has_counters = false;
        else if (flag == FLAGS_WRONG || read_number(job, &numbers[flag - FIRST_NUMBER], error) < 0)
            return -1;
    }
    if (optind < argc)
        return error_set(error, "'%s' is not an option", argv[optind]);
    if (check_given(job, *store, error) < 0)
        return -1;
    fill_defaults(job);
    return check_shape(job, error);
}
