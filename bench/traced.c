/* usage: traced sin|mutex|write ROUNDS
 *
 * Prints a line for each round with the nanoseconds of a call: of the library's own function, of
 * the same between two reads of the clock, and of whatever the loader has put in its place. A step
 * of the mutex has two calls, to lock and to unlock.
 *
 * A system call takes thirty times the floor, and drifts by several. So a round is many short
 * samples that take turns, and what is added is the median of their differences. */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "proto/clock.h"

#define STEPS 512
#define SAMPLES 39
#define WARMING_ROUNDS 5

struct calls {
    __typeof__(sin) *sin;
    __typeof__(pthread_mutex_lock) *lock, *unlock;
    __typeof__(write) *write;
};

static struct calls bare;
static volatile uint64_t floor_calls, floor_ticks;

#define FLOOR(name, type, parameters, arguments) \
    static type floor_##name parameters          \
    {                                            \
        uint64_t start = clock_counter();        \
        type result = bare.name arguments;       \
        floor_ticks += clock_counter() - start;  \
        floor_calls++;                           \
        return result;                           \
    }

FLOOR(sin, double, (double x), (x))
FLOOR(lock, int, (pthread_mutex_t * mutex), (mutex))
FLOOR(unlock, int, (pthread_mutex_t * mutex), (mutex))
FLOOR(write, ssize_t, (int fd, const void *bytes, size_t size), (fd, bytes, size))

static NOINLINE double time_calls(const volatile struct calls *calls, const char *which, int fd)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    int each = strcmp(which, "mutex") == 0 ? 2 : 1;
    uint64_t start = clock_ns(CLOCK_MONOTONIC);
    for (int i = 0; i < STEPS; i++) {
        if (each == 2) {
            calls->lock(&mutex);
            calls->unlock(&mutex);
        } else if (which[0] == 's') {
            calls->sin(i * 1e-4);
        } else {
            calls->write(fd, "x", 1);
        }
    }
    return (double)(clock_ns(CLOCK_MONOTONIC) - start) / (STEPS * each);
}

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double samples[SAMPLES])
{
    qsort(samples, SAMPLES, sizeof *samples, compare);
    return samples[SAMPLES / 2];
}

#define OWN(library, name) ((__typeof__(&name))dlsym(dlopen(library, RTLD_LAZY), #name))

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "usage: traced sin|mutex|write ROUNDS");
    bare = (struct calls){OWN("libm.so.6", sin), OWN("libc.so.6", pthread_mutex_lock),
                          OWN("libc.so.6", pthread_mutex_unlock), OWN("libc.so.6", write)};
    const struct calls variants[] = {
        bare,
        {floor_sin, floor_lock, floor_unlock, floor_write},
        {sin, pthread_mutex_lock, pthread_mutex_unlock, write},
    };
    int fd = open("/dev/null", O_WRONLY), rounds = WARMING_ROUNDS + atoi(argv[2]);
    for (int round = 0; round < rounds; round++) {
        double ns[LENGTH(variants)][SAMPLES];
        for (size_t sample = 0; sample < SAMPLES; sample++) {
            for (size_t turn = 0; turn < LENGTH(variants); turn++) {
                size_t variant = (sample + turn) % LENGTH(variants);
                ns[variant][sample] = time_calls(&variants[variant], argv[1], fd);
            }
            ns[1][sample] -= ns[0][sample];
            ns[2][sample] -= ns[0][sample];
        }
        double alone = median(ns[0]);
        if (round >= WARMING_ROUNDS)
            printf("round %.3f %.3f %.3f\n", alone, alone + median(ns[1]), alone + median(ns[2]));
    }
    printf("steps %d\n", rounds * SAMPLES * STEPS);
    return 0;
}
