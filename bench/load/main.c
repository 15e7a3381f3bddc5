/* perfd-load: makes a large job with known values, by playing its ranks against real collectors. */
#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "bench/load/node.h"
#include "bench/load/options.h"
#include "client-lib/places.h"
#include "client-lib/site.h"
#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/proc.h"
#include "support/say.h"

#define DAEMON_FROM_HERE "../collectd/perfd"
#define EXIT_USAGE 2

/* In memory that the players share. Each is a process, and takes one node after another. */
struct progress {
    long next_node;
    bool has_failed;
    struct cost costs[]; /* by node */
};

/* The collectors get a directory of their own, so that they meet none of the user's. */
static int find_places(struct job *job, const char *store, struct error *error)
{
    char runtime[PATH_MAX];
    CLEANUP(config_clear) struct config config = {0};
    if (path_beside(job->daemon, "/proc/self/exe", DAEMON_FROM_HERE, error) < 0 ||
        config_load(&config, NULL, error) < 0 ||
        site_store(job->store, &config, store, error) < 0 ||
        site_runtime(runtime, &config, error) < 0 || make_directories(job->store, error) < 0)
        return -1;
    AUTO_FREE char *inside = must_format("%s/.", job->store);
    if (access(inside, W_OK | X_OK) < 0)
        return error_errno(error, "cannot write to the store %s", job->store);
    AUTO_CLOSE int directory = places_open_runtime(runtime, true, error);
    if (directory < 0 || path_format(job->runtime, error, "%s/load-XXXXXX", runtime) < 0)
        return -1;
    return mkdtemp(job->runtime) ? 0 : error_errno(error, "cannot create %s", job->runtime);
}

/* A simulated run has just ended, by the wall clock. */
static void start_run(struct job *job)
{
    job->start = clock_stamp(false);
    if (!job->is_real_time)
        job->start.wall_ns -= (uint64_t)job->seconds * NS_PER_S;
    snprintf(job->run_key, sizeof job->run_key, "%016" PRIx64,
             hash_number(proc_token(getpid()), job->start.monotonic_ns));
}

static void allow_many_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

/* Two for each core, since a node ends by waiting for its file to reach the disk. */
static long player_count(const struct job *job)
{
    cpu_set_t cpus;
    long count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
    return job->is_real_time ? job->played_nodes : MIN(2 * count, job->played_nodes);
}

static void fail(struct progress *progress, const struct error *error)
{
    if (!__atomic_exchange_n(&progress->has_failed, true, __ATOMIC_RELAXED))
        say(WHO, "%s", error->text);
}

static void play_nodes(const struct job *job, struct progress *progress)
{
    struct error error;
    while (!load_relaxed(&progress->has_failed)) {
        long node = __atomic_fetch_add(&progress->next_node, 1, __ATOMIC_RELAXED);
        if (node >= job->played_nodes)
            return;
        if (node_play(job, node, &progress->costs[node], &error) < 0)
            fail(progress, &error);
    }
}

static void run_players(const struct job *job, struct progress *progress)
{
    struct error error;
    pid_t self = getpid();
    for (long left = player_count(job); left > 0; left--) {
        pid_t pid = fork();
        if (pid == 0) {
            if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == self)
                play_nodes(job, progress);
            _exit(EXIT_SUCCESS);
        }
        if (pid < 0) {
            error_errno(&error, "cannot start a process");
            fail(progress, &error);
        }
    }
    for (int status; wait(&status) > 0;) {
        if (status != 0) {
            error_set(&error, "a node's process ended early: %s",
                      WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "out of memory");
            fail(progress, &error);
        }
    }
}

static void print_costs(const struct job *job, const struct progress *progress)
{
    struct cost all = {0};
    for (long node = 0; node < job->played_nodes; node++) {
        all.cpu_s += progress->costs[node].cpu_s;
        all.max_rss_bytes = MAX(all.max_rss_bytes, progress->costs[node].max_rss_bytes);
    }
    printf("collector_cpu_s %.3f\ncollector_max_rss_bytes %" PRIu64 "\n", all.cpu_s,
           all.max_rss_bytes);
}

static int play(struct job *job)
{
    size_t size = sizeof(struct progress) + (size_t)job->played_nodes * sizeof(struct cost);
    struct progress *progress =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (progress == MAP_FAILED) {
        say(WHO, "out of memory");
        return EXIT_FAILURE;
    }
    allow_many_descriptors();
    start_run(job);
    run_players(job, progress);
    if (progress->has_failed)
        return EXIT_FAILURE;
    print_costs(job, progress);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    static struct job job;
    struct error error;
    const char *store = NULL;
    int wanted = options_read(argc, argv, &job, &store, &error);
    if (wanted < 0) {
        say(WHO, "%s (see: " WHO " --help)", error.text);
        return EXIT_USAGE;
    }
    if (wanted > 0)
        return fputs(options_help, stdout) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
    if (find_places(&job, store, &error) < 0) {
        say(WHO, "%s", error.text);
        return EXIT_FAILURE;
    }
    int status = play(&job);
    rmdir(job.runtime);
    return status;
}
