/* usage: traced sin|mutex|write ROUNDS
 *
 * Prints a line for each round with the nanoseconds of a call: of the library's own function, of
 * the same between two reads of the clock, and of whatever the loader has put in its place. A step
 * of the mutex has two calls, to lock and to unlock. */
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

#define STEPS 20000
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
        double ns[LENGTH(variants)];
        for (size_t turn = 0; turn < LENGTH(variants); turn++) {
            size_t variant = ((size_t)round + turn) % LENGTH(variants);
            ns[variant] = time_calls(&variants[variant], argv[1], fd);
        }
        if (round >= WARMING_ROUNDS)
            printf("round %.3f %.3f %.3f\n", ns[0], ns[1], ns[2]);
    }
    printf("steps %d\n", rounds * STEPS);
    return 0;
}
