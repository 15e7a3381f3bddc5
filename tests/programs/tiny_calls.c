/* MPI calls that are tiny and frequent enough to be throttled. When that starts depends on how busy
 * the machine is, so the program watches its own arena for it, and says how many calls it made. */
#define THREAD_LEVEL MPI_THREAD_MULTIPLE
#include <pthread.h>
#include <sys/wait.h>

#include "own_arena.h"
#include "scenario.h"

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE
#define MOST_STEPS 200000000 /* by which a machine that can throttle has done so */

/* How many rows of that call will leave their next few calls untimed. */
static int spared(const char *name)
{
    const struct arena_header *arena = own_arena();
    const struct arena_path *paths = own_table(arena, ARENA_PATHS);
    const struct arena_region *regions = own_table(arena, ARENA_REGIONS);
    const char *text = own_table(arena, ARENA_TEXT);
    int count = 0;
    for (uint32_t id = 1; id < arena->tables[ARENA_PATHS].count; id++) {
        uint64_t untimed = paths[id].extras.untimed_calls;
        count += untimed && paths[id].sample_at > untimed + 2 &&
                 strcmp(text + regions[paths[id].region].name, name) == 0;
    }
    return count;
}

static long samples_so_far(void)
{
    const struct arena_path *paths = own_table(own_arena(), ARENA_PATHS);
    long count = 0;
    for (uint32_t id = 1; id < own_arena()->tables[ARENA_PATHS].count; id++)
        count += (long)paths[id].extras.samples;
    return count;
}

/* Returns how many steps it took. */
static long until_spared(const char *name, void (*step)(void))
{
    long steps = 0;
    for (; !spared(name); steps += 100) {
        CHECK(steps < MOST_STEPS);
        for (int i = 0; i < 100; i++)
            step();
    }
    return steps;
}

static void tell(const char *word, long number)
{
    CHECK(dprintf(STDOUT_FILENO, "%s %ld\n", word, number) > 0);
}

/* Messages of 1 and of 100 bytes in turn. MPI_Irecv's other name takes the way of Fortran. */
static void pass_two(void)
{
    static char out[100], in[100];
    for (int size = 1; size <= 100; size += 99) {
        MPI_Request request;
        PMPI_Irecv(in, 100, MPI_BYTE, 0, 0, MPI_COMM_SELF, &request);
        MPI_Send(out, size, MPI_BYTE, 0, 0, MPI_COMM_SELF);
        MPI_Wait(&request, IGNORE);
    }
}

static void messages(void)
{
    long steps = until_spared("MPI_Irecv", pass_two);
    steps += until_spared("MPI_Send", pass_two);
    tell("steps", steps + until_spared("MPI_Wait", pass_two));
}

static double now_s(void)
{
    return (double)clock_ns(CLOCK_MONOTONIC) / 1e9;
}

static int linger(void *us, MPI_Status *status)
{
    (void)status;
    return usleep(*(useconds_t *)us);
}

static int release(void *unused)
{
    (void)unused;
    return MPI_SUCCESS;
}

static int cancel(void *unused, int is_complete)
{
    (void)unused, (void)is_complete;
    return MPI_SUCCESS;
}

static void wait_for(MPI_Request request)
{
    MPI_Wait(&request, IGNORE);
}

static void wait_for_nothing(void)
{
    wait_for(MPI_REQUEST_NULL);
}

static void waits_among_instant_ones(int waits, useconds_t us)
{
    long calls = until_spared("MPI_Wait", wait_for_nothing);
    double waited_s = 0;
    for (int i = 0; i < waits; i++, calls += 101) {
        MPI_Request request;
        MPI_Grequest_start(linger, release, cancel, &us, &request);
        MPI_Grequest_complete(request);
        double start_s = now_s();
        wait_for(request);
        waited_s += now_s() - start_s;
        for (int j = 0; j < 100; j++)
            wait_for_nothing();
    }
    CHECK(!spared("MPI_Wait"));
    tell("calls", calls);
    tell("waited_us", (long)(waited_s * 1e6));
}

static void one_wait(void)
{
    waits_among_instant_ones(1, 200000);
}

static void many_waits(void)
{
    waits_among_instant_ones(600, 500);
}

static void ask_rank(void)
{
    int own;
    MPI_Comm_rank(WORLD, &own);
}

/* Tells which calls were samples. */
static void samples(void)
{
    static long places[5000];
    for (long calls = 0, seen = 0; seen < COUNT_OF(places); calls++) {
        ask_rank();
        if (samples_so_far() > seen)
            places[seen++] = calls;
    }
    for (int i = 0; i < COUNT_OF(places); i++)
        tell("sampled", places[i]);
}

static int source = MPI_PROC_NULL;

static void receive(void)
{
    MPI_Recv(NULL, 0, MPI_BYTE, source, 42, WORLD, IGNORE); /* the receive */
}

static void hang(void)
{
    long calls = until_spared("MPI_Recv", receive);
    tell("hanging", calls + 1);
    source = !rank;
    receive();
}

/* The thread before has left its rows, throttled, to this one. */
static void *ask_in_thread(void *calls)
{
    *(long *)calls += until_spared("MPI_Comm_rank", ask_rank) + 1000;
    for (int i = 0; i < 1000; i++)
        ask_rank();
    return NULL;
}

static void *ask_size_in_thread(void *unused)
{
    for (int i = 0, size; i < 500000; i++)
        MPI_Comm_size(WORLD, &size);
    return unused;
}

static void threads_and_child(void)
{
    pthread_t threads[3];
    long calls = 0;
    for (int i = 0; i < 2; i++) {
        CHECK(pthread_create(threads, NULL, ask_in_thread, &calls) == 0);
        CHECK(pthread_join(threads[0], NULL) == 0);
    }
    for (int i = 0; i < COUNT_OF(threads); i++)
        CHECK(pthread_create(&threads[i], NULL, ask_size_in_thread, NULL) == 0);
    for (int i = 0; i < COUNT_OF(threads); i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    tell("asked", calls);

    tell("waits", until_spared("MPI_Wait", wait_for_nothing));
    int status;
    if (fork() == 0) {
        for (int i = 0; i < 1000; i++)
            wait_for_nothing();
        _exit(0);
    }
    CHECK(wait(&status) > 0 && status == 0);
}

static void fixed(void)
{
    for (int i = 0; i < 200000; i++)
        wait_for_nothing();
}

SCENARIOS(SCENARIO(messages), SCENARIO(one_wait), SCENARIO(many_waits), SCENARIO(samples),
          SCENARIO(hang), SCENARIO(threads_and_child), SCENARIO(fixed))
