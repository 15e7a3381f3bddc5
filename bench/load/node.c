#include "bench/load/node.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "bench/load/rank.h"
#include "client-lib/endpoint.h"
#include "client-lib/socket.h"
#include "client-lib/spawn.h"
#include "support/alloc.h"
#include "support/cleanup.h"

#define SOCKET_NAME "collector" ENDPOINT_SUFFIX

struct node {
    const struct job *job;
    long first_rank;
    char name[24];
    char *socket_path;
    struct rank **ranks;
};

/* It is our child, unlike an agent's, so that we learn what it has used. */
static pid_t start_collector(const struct node *node, const char *runtime, struct error *error)
{
    AUTO_CLOSE int directory =
        mkdir(runtime, 0700) < 0 ? -1 : open(runtime, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    AUTO_CLOSE int listener = directory < 0 ? -1 : socket_listen_at(directory, SOCKET_NAME);
    if (listener < 0)
        return error_errno(error, "cannot make a socket in %s", runtime);

    pid_t pid;
    char *const argv[] = {(char *)node->job->daemon, "--collect", node->socket_path, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, listener, SPAWN_FD);
    errno = posix_spawn(&pid, argv[0], &actions, NULL, argv, environ);
    pid = errno ? error_errno(error, "cannot start %s", argv[0]) : pid;
    posix_spawn_file_actions_destroy(&actions);
    return pid;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

/* The signal spares us its wait for further clients. */
static struct cost end_collector(pid_t pid)
{
    struct rusage usage = {0};
    kill(pid, SIGTERM);
    wait4(pid, NULL, 0, &usage);
    return (struct cost){seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime),
                         (uint64_t)usage.ru_maxrss * 1024};
}

static void sleep_until(uint64_t monotonic_ns)
{
    for (uint64_t now; (now = clock_ns(CLOCK_MONOTONIC)) < monotonic_ns;) {
        uint64_t left = monotonic_ns - now;
        nanosleep(&(struct timespec){(time_t)(left / NS_PER_S), (long)(left % NS_PER_S)}, NULL);
    }
}

/* In real time the ranks send on one beat, as agents do. */
static int send_batches(const struct node *node, long second, struct error *error)
{
    const struct job *job = node->job;
    if (job->is_real_time)
        sleep_until(job_stamp(job, second).monotonic_ns);
    for (long i = 0; i < job->ranks_per_node; i++) {
        if (rank_advance(node->ranks[i], second, error) < 0)
            return -1;
    }
    return 0;
}

static int for_ranks(const struct node *node, int (*step)(struct rank *, struct error *),
                     struct error *error)
{
    for (long i = 0; i < node->job->ranks_per_node; i++) {
        if (step(node->ranks[i], error) < 0)
            return -1;
    }
    return 0;
}

static int play_ranks(const struct node *node, struct error *error)
{
    const struct job *job = node->job;
    for (long i = 0; i < job->ranks_per_node; i++) {
        node->ranks[i] =
            rank_create(job, node->first_rank + i, node->name, node->socket_path, error);
        if (!node->ranks[i])
            return -1;
    }
    for (long batch = 1; batch <= job->batches; batch++) {
        if (send_batches(node, job->seconds * batch / job->batches, error) < 0)
            return -1;
    }
    if (for_ranks(node, rank_say_goodbye, error) < 0)
        return -1;
    return for_ranks(node, rank_await_stored, error);
}

int node_play(const struct job *job, long number, struct cost *cost, struct error *error)
{
    struct node node = {.job = job, .first_rank = number * job->ranks_per_node};
    snprintf(node.name, sizeof node.name, "n%04ld", number);
    AUTO_FREE char *runtime = must_format("%s/%s", job->runtime, node.name);
    AUTO_FREE char *socket_path = must_format("%s/" SOCKET_NAME, runtime);
    node.socket_path = socket_path;
    AUTO_FREE struct rank **ranks = node.ranks =
        must_calloc((size_t)job->ranks_per_node, sizeof(struct rank *));

    pid_t collector = start_collector(&node, runtime, error);
    int result = collector < 0 ? -1 : play_ranks(&node, error);
    for (long i = 0; i < job->ranks_per_node; i++)
        rank_destroy(ranks[i]);
    if (collector > 0)
        *cost = end_collector(collector);
    rmdir(runtime);
    return result < 0 ? error_set(error, "node %s: %s", node.name, error->text) : 0;
}
