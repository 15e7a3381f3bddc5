/* One fault of performance in each scenario, and none in the first. Delays are sleeps where they
 * can be, since a busy machine does not stretch those. */
#include <fcntl.h>
#include <omp.h>
#include <pthread.h>

#include "busy.h"
#include "scenario.h"

#define MIB (1 << 20)

static void add_up(void)
{
    double own = rank, sum;
    MPI_Allreduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); /* the sum */
}

OWN_FUNCTION static void solve(double seconds)
{
    BUSY(seconds);
}

OWN_FUNCTION static void extra_work(double seconds)
{
    BUSY(seconds);
}

static void healthy(void)
{
    static char out[4096], in[4096];
    for (int step = 0; step < 3; step++) {
        solve(0.1);
        MPI_Sendrecv(out, sizeof out, MPI_CHAR, (rank + 1) % ranks, 0, in, sizeof in, MPI_CHAR,
                     (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        add_up();
    }
}

static void uneven(void)
{
    solve(0.02);
    if (rank == 1)
        extra_work(0.4);
    add_up();
}

static void late_half(void)
{
    sleep_ms(rank < ranks / 2 ? 250 : 750);
}

static void late_in_turn(void)
{
    for (int turn = 0; turn < ranks; turn++) {
        if (turn == rank)
            sleep_ms(300);
        add_up();
    }
}

static void relay(void)
{
    if (rank > 0)
        MPI_Recv(NULL, 0, MPI_CHAR, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    sleep_ms(300);
    MPI_Send(NULL, 0, MPI_CHAR, (rank + 1) % ranks, 0, MPI_COMM_WORLD);
    if (rank == 0)
        MPI_Recv(NULL, 0, MPI_CHAR, ranks - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* Each rank talks to itself here and below, so that none waits for another to get a CPU. */
static void exchange(void *out, void *in, int bytes, int times)
{
    for (int i = 0; i < times; i++) {
        MPI_Request request;
        MPI_Irecv(in, bytes, MPI_CHAR, rank, 0, MPI_COMM_WORLD, &request);
        MPI_Send(out, bytes, MPI_CHAR, rank, 0, MPI_COMM_WORLD); /* the message */
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

static void chatter(void)
{
    double out = 0, in;
    exchange(&out, &in, sizeof out, 500000);
}

static void haul(void)
{
    static char out[4 * MIB], in[4 * MIB];
    for (double end = cpu_s() + 0.3; cpu_s() < end;)
        exchange(out, in, sizeof out, 100);
}

static void poll_in_vain(void)
{
    int has_come;
    for (int i = 0; i < 1000000; i++)
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &has_come, MPI_STATUS_IGNORE);
}

/* Reading the CPU clock invites a switch of tasks, outside the I/O calls, so it is read seldom. */
static void write_results(double seconds)
{
    FILE *file = fopen("results.txt", "a");
    CHECK(file);
    for (double end = cpu_s() + seconds; cpu_s() < end;) {
        for (int i = 0; i < 50000; i++)
            fprintf(file, "%.17g %.17g\n", i / 3.0, i / 7.0); /* the output */
    }
    CHECK(fclose(file) == 0);
}

static void write_alone(void)
{
    if (rank == 0)
        write_results(0.4);
    add_up();
}

static void write_in_turn(void)
{
    for (int turn = 0; turn < ranks; turn++) {
        if (turn == rank)
            write_results(0.2);
        add_up();
    }
}

static void leak(void)
{
    static char *blocks[64];
    for (int i = 0; i < COUNT_OF(blocks); i++) {
        blocks[i] = malloc(MIB); /* the leak */
        CHECK(blocks[i]);
        memset(blocks[i], 1, MIB);
        sleep_ms(20);
    }
}

static void crowd(void)
{
#pragma omp parallel num_threads(3)
    solve(0.1);
}

/* Rules leave out the time that a rank was queued for a CPU, so sleeps grow with that. */
static int under_load(int ms)
{
    char times[96] = "";
    FILE *file = fopen("/proc/thread-self/schedstat", "r");
    CHECK(file && fgets(times, sizeof times, file) && fclose(file) == 0);
    char *queued_ns;
    strtod(times, &queued_ns);
    return ms + (int)(strtod(queued_ns, NULL) / 1e6);
}

static void uneven_loop(void)
{
    int long_ms = 2 * under_load(250);
#pragma omp parallel for num_threads(2) schedule(static)
    for (int i = 0; i < 2; i++)
        sleep_ms(i ? long_ms : 10);
}

static void mostly_serial(void)
{
#pragma omp parallel num_threads(2)
    sleep_ms(10);
    sleep_ms(under_load(400));
}

static void hog_lock(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    int hold_ms = under_load(250);
#pragma omp parallel num_threads(3)
    {
        pthread_mutex_lock(&lock);
        sleep_ms(hold_ms);
        pthread_mutex_unlock(&lock);
    }
}

/* A runtime stops spinning when CPUs are scarce, so the threads are kept in it with calls. */
static void idle_team(void)
{
    double start = MPI_Wtime();
#pragma omp parallel num_threads(2)
    {
        omp_lock_t lock;
        omp_init_lock(&lock);
        for (double end = cpu_s() + 0.06; cpu_s() < end;) {
            for (int i = 0; i < 10000; i++) {
                omp_set_lock(&lock);
                omp_unset_lock(&lock);
            }
        }
    }
    sleep_ms(300 + (int)(2000 * (MPI_Wtime() - start)));
}

static void hang(void)
{
    MPI_Recv(NULL, 0, MPI_CHAR, (rank + 1) % ranks, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

SCENARIOS(SCENARIO(healthy), SCENARIO(uneven), SCENARIO(late_half), SCENARIO(late_in_turn),
          SCENARIO(relay), SCENARIO(chatter), SCENARIO(haul), SCENARIO(poll_in_vain),
          SCENARIO(write_alone), SCENARIO(write_in_turn), SCENARIO(leak), SCENARIO(crowd),
          SCENARIO(uneven_loop), SCENARIO(mostly_serial), SCENARIO(hog_lock), SCENARIO(idle_team),
          SCENARIO(hang))
