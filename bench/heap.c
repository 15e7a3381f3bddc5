/* usage: heap pairs THREADS | heap live BLOCKS
 * The time of a malloc and its free in each of some threads, or the memory that many blocks take.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#define BATCH 1000
#define REPEATS 20
#define ROUNDS 15
#define MOST_THREADS 16

static pthread_barrier_t barrier;

static double now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void *make_pairs(void *prints)
{
    void *volatile blocks[BATCH];
    for (int round = 0; round < ROUNDS; round++) {
        pthread_barrier_wait(&barrier);
        double start = now_ns();
        for (int repeat = 0; repeat < REPEATS; repeat++) {
            for (size_t i = 0; i < BATCH; i++)
                blocks[i] = malloc(16 + i % 7 * 16);
            for (size_t i = 0; i < BATCH; i++)
                free(blocks[i]);
        }
        pthread_barrier_wait(&barrier);
        if (prints)
            printf("round %.2f\n", (now_ns() - start) / (REPEATS * BATCH));
    }
    return NULL;
}

static int pairs(long count)
{
    pthread_t threads[MOST_THREADS];
    if (count > MOST_THREADS)
        return 2;
    pthread_barrier_init(&barrier, NULL, (unsigned)count);
    for (long i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, make_pairs, i == 0 ? &barrier : NULL);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}

static int live(long count)
{
    static void **volatile last;
    for (long i = 0; i < count; i++) {
        void **block = malloc(16);
        if (!block)
            return 1;
        *block = last;
        last = block;
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("peak %ld\n", usage.ru_maxrss);
    return 0;
}

int main(int argc, char **argv)
{
    long count = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (count < 1)
        return 2;
    return strcmp(argv[1], "live") == 0 ? live(count) : pairs(count);
}
