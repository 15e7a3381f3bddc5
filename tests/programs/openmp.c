/* OpenMP's constructs, each a known number of times. Built with -fopenmp, by GCC or Clang. */
#include <omp.h>

#include "serial.h"

#define THREADS 3
#define ROUNDS 5

static int total;

/* Its call shows where the tree has put a thread. */
static void mark(void)
{
    CHECK(usleep(0) == 0);
}

static void add(int amount)
{
    __atomic_add_fetch(&total, amount, __ATOMIC_RELAXED);
}

static void shares(int count)
{
#pragma omp parallel num_threads(THREADS) /* of shares */
    {
#pragma omp for schedule(dynamic) /* waits */
        for (int i = 0; i < count; i++)
            mark();
#pragma omp for schedule(guided) nowait
        for (unsigned long long i = 0; i < (unsigned long long)count; i++)
            add(1);
#pragma omp critical /* unnamed */
        add(1);
#pragma omp critical(named)
        add(1);
#pragma omp barrier /* explicit */
#pragma omp sections
        {
#pragma omp section
            add(1);
#pragma omp section
            add(1);
        }
#pragma omp for ordered schedule(dynamic)
        for (int i = 0; i < count; i++) {
#pragma omp ordered
            add(1);
        }
        add(1);
    }
}

static void constructs(void)
{
    omp_lock_t lock;
    omp_nest_lock_t nest;
    omp_init_lock(&lock);
    omp_init_nest_lock(&nest);
    for (int round = 0; round < ROUNDS; round++) {
        shares(10);
#pragma omp parallel num_threads(THREADS) /* of locks */
        {
            omp_set_lock(&lock);
            omp_unset_lock(&lock);
            omp_set_nest_lock(&nest);
            CHECK(omp_test_nest_lock(&nest) == 2);
            omp_unset_nest_lock(&nest);
            omp_unset_nest_lock(&nest);
        }
    }
    CHECK(total == ROUNDS * (22 + 3 * THREADS));
}

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define COMBINED(...)                                                   \
    PRAGMA(omp parallel for num_threads(THREADS) schedule(__VA_ARGS__)) \
    for (int i = 0; i < 12; i++)                                        \
    add(i)

/* GCC starts each of these by another function. */
static void entries(void)
{
    COMBINED(static);
    COMBINED(monotonic : dynamic);
    COMBINED(monotonic : guided);
    COMBINED(monotonic : runtime);
    COMBINED(nonmonotonic : dynamic);
    COMBINED(nonmonotonic : guided);
    COMBINED(nonmonotonic : runtime);
    COMBINED(runtime);
#pragma omp parallel sections num_threads(THREADS)
    {
#pragma omp section
        add(66);
    }
    int sum = 0;
#pragma omp parallel num_threads(THREADS) reduction(task, + : sum)
    {
#pragma omp task in_reduction(+ : sum)
        sum += 22;
    }
    CHECK(total + sum == 10 * 66);
}

void GOMP_parallel_start(void (*body)(void *), void *data, unsigned threads);
void GOMP_parallel_end(void);

static void old_body(void *data)
{
    add(*(int *)data);
    mark();
}

static void old_abi(void)
{
    int one = 1;
    for (int round = 0; round < ROUNDS; round++) {
        GOMP_parallel_start(old_body, &one, THREADS);
        old_body(&one);
        GOMP_parallel_end();
    }
    CHECK(total == ROUNDS * THREADS);
}

static int fibonacci(int n)
{
    int a, b;
    if (n < 2)
        return n;
#pragma omp task shared(a) /* first */
    a = fibonacci(n - 1);
#pragma omp task shared(b) /* second */
    b = fibonacci(n - 2);
#pragma omp taskwait
    return a + b;
}

static void tasks(void)
{
#pragma omp parallel num_threads(THREADS)
#pragma omp single nowait
    {
        CHECK(fibonacci(15) == 610);
#pragma omp taskloop num_tasks(4)
        for (int i = 0; i < 8; i++)
            add(i);
        for (int i = 0; i < 20; i++) {
#pragma omp task /* left to the last barrier */
            mark();
        }
    }
    CHECK(total == 28);
}

static void nested(void)
{
    omp_set_max_active_levels(2);
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel num_threads(2) /* outer */
        {
#pragma omp parallel num_threads(THREADS) /* inner */
            mark();
            add(1);
        }
    }
}

static void cancelled(void)
{
    CHECK(omp_get_cancellation());
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel num_threads(THREADS)
        {
#pragma omp cancel parallel if (omp_get_thread_num() == round % THREADS)
#pragma omp barrier
            add(1);
        }
        mark();
    }
    CHECK(total == 0);
}

static double now(void)
{
    return omp_get_wtime();
}

/* Prints each thread's own measure of its work, then the region's time, and idles. */
static void uneven(void)
{
    double work[THREADS] = {0}, whole = 0;
    for (int round = 0; round < 2; round++) {
        double start = now();
#pragma omp parallel num_threads(THREADS) /* uneven */
        {
            double own = now();
            sleep_ms(omp_get_thread_num() == 1 ? 100 : 10);
            work[omp_get_thread_num()] += now() - own;
        }
        whole += now() - start;
        sleep_ms(150);
    }
    printf("%f %f %f %f\n", work[0], work[1], work[2], whole);
}

SERIAL_SCENARIOS(SCENARIO(constructs), SCENARIO(entries), SCENARIO(old_abi), SCENARIO(tasks),
                 SCENARIO(nested), SCENARIO(cancelled), SCENARIO(uneven))
