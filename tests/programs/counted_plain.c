/* Knows nothing of perfd, and touches known numbers of pages. The argument picks the scenario. */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <threads.h>

#include "pages.h"

#define CROWD 60

static pthread_barrier_t barrier;

static void *work(void *pages)
{
    touch((long)pages);
    return NULL;
}

static int work_by_the_standard(void *pages)
{
    return work(pages) != NULL;
}

static void *work_and_stay(void *pages)
{
    work(pages);
    pthread_barrier_wait(&barrier);
    for (;;)
        pause();
    return NULL;
}

static pthread_t start(void *(*routine)(void *), long pages)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, routine, (void *)pages) == 0);
    return thread;
}

static void threads(void)
{
    CHECK(pthread_barrier_init(&barrier, NULL, 2) == 0);
    start(work_and_stay, 2000);
    pthread_barrier_wait(&barrier);
    CHECK(pthread_join(start(work, 3000), NULL) == 0);
    thrd_t standard;
    CHECK(thrd_create(&standard, work_by_the_standard, (void *)4000) == thrd_success);
    CHECK(thrd_join(standard, NULL) == thrd_success);
    pid_t child = fork();
    if (child == 0) {
        touch(20000);
        _exit(0);
    }
    CHECK(waitpid(child, NULL, 0) == child);
}

/* More threads at once than there are descriptors for. Most of those must stay the program's. */
static void crowd(void)
{
    struct rlimit before, after;
    CHECK(getrlimit(RLIMIT_NOFILE, &before) == 0);
    CHECK(pthread_barrier_init(&barrier, NULL, CROWD + 1) == 0);
    for (int i = 0; i < CROWD; i++)
        start(work_and_stay, 150);
    pthread_barrier_wait(&barrier);
    CHECK(getrlimit(RLIMIT_NOFILE, &after) == 0 && after.rlim_cur == before.rlim_cur);
    for (int fd = 3; fd < (int)before.rlim_cur * 3 / 4; fd++)
        CHECK(open("/dev/null", O_RDONLY) == fd);
}

static void *outlive_main(void *main_thread)
{
    CHECK(pthread_join((pthread_t)main_thread, NULL) == 0);
    return work((void *)9000);
}

/* Goes back and forth between two CPUs, for 0.4 s of CPU time. */
static void commute(void)
{
    cpu_set_t allowed, one;
    CHECK(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    int cpus[2], found = 0;
    for (int cpu = 0; found < 2; cpu++) {
        if (CPU_ISSET(cpu, &allowed))
            cpus[found++] = cpu;
    }
    for (int turn = 1; turn <= 100; turn++) {
        CPU_ZERO(&one);
        CPU_SET(cpus[turn % 2], &one);
        CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
        for (clock_t end = clock() + CLOCKS_PER_SEC / 250; clock() < end;)
            continue;
    }
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    touch(1000);
    const char *what = argv[1];
    if (strcmp(what, "threads") == 0)
        threads();
    for (int i = 0; strcmp(what, "short") == 0 && i < 10000; i++)
        CHECK(pthread_join(start(work, 2), NULL) == 0);
    if (strcmp(what, "crowd") == 0)
        crowd();
    if (strcmp(what, "commute") == 0)
        commute();
    if (strcmp(what, "openmp") == 0) {
#pragma omp parallel num_threads(3)
        touch(3000);
    }
    if (strcmp(what, "pthread_exit") == 0) {
        start(outlive_main, (long)pthread_self());
        pthread_exit(NULL);
    }
    if (strcmp(what, "_exit") == 0) {
        touch(9000);
        _exit(0);
    }
    return 0;
}
