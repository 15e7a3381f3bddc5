/* Programs without MPI whose traces are known in advance. */
#include <errno.h>
#include <perfd.h>
#include <pthread.h>
#include <sys/mman.h>

#include "serial.h"

#define FLOOD 100000

static void regions(const char *name, int count)
{
    while (count-- > 0) {
        perfd_begin(name);
        perfd_end(name);
    }
}

static pthread_barrier_t turn;

static void *follow_the_switch(void *unused)
{
    perfd_begin("worker");
    const char *names[] = {"first", "hidden", "last"};
    for (int i = 0; i < COUNT_OF(names); i++) {
        regions(names[i], 1);
        pthread_barrier_wait(&turn);
        pthread_barrier_wait(&turn);
    }
    perfd_end("worker");
    return unused;
}

static void between_turns(void (*flip)(void))
{
    pthread_barrier_wait(&turn);
    flip();
    pthread_barrier_wait(&turn);
}

static void switched(void)
{
    pthread_t worker;
    perfd_begin("ends while off");
    CHECK(pthread_barrier_init(&turn, NULL, 2) == 0);
    CHECK(pthread_create(&worker, NULL, follow_the_switch, NULL) == 0);
    between_turns(perfd_trace_off);
    perfd_end("ends while off");
    regions("hidden", 5);
    perfd_begin("begins while off");
    between_turns(perfd_trace_on);
    between_turns(perfd_trace_on);
    perfd_end("begins while off");
    CHECK(pthread_join(worker, NULL) == 0);
}

static void flood(void)
{
    perfd_begin("outer");
    pause_at("ready");
    regions("flood", FLOOD);
    pause_at("flooded");
    regions("after", 10);
    perfd_end("outer");
}

/* The clocks go on until the test has had its turn. */
static void timed(void)
{
    struct timespec from, to;
    clock_gettime(CLOCK_MONOTONIC, &from);
    perfd_begin("outer");
    perfd_begin("sleeps");
    sleep_ms(50);
    pause_at("step");
    perfd_end("sleeps");
    printf("wall %ld\n", (long)time(NULL));
    perfd_end("outer");
    clock_gettime(CLOCK_MONOTONIC, &to);
    printf("took %.9f\n",
           (double)(to.tv_sec - from.tv_sec) + (double)(to.tv_nsec - from.tv_nsec) / 1e9);
}

static void replaced(void)
{
    regions("new program", 2);
}

static void execs(void)
{
    regions("old program", 3);
    pause_at("exec");
    execl(program_invocation_name, "tracing", "replaced", NULL);
}

static void faults(void)
{
    size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 300 * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED);
    madvise(pages, 300 * page, MADV_NOHUGEPAGE);
    regions("touch", 1);
    perfd_begin("touch");
    for (size_t i = 0; i < 300; i++)
        pages[i * page] = 1;
    perfd_end("touch");
}

SERIAL_SCENARIOS(SCENARIO(switched), SCENARIO(flood), SCENARIO(timed), SCENARIO(replaced),
                 SCENARIO(execs), SCENARIO(faults))
