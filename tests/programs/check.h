/* What every test program may need: checks of its own results, and keeping step with the test. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

#define CHECK(condition)                                                            \
    do {                                                                            \
        if (!(condition)) {                                                         \
            fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition); \
            _exit(99);                                                              \
        }                                                                           \
    } while (0)

static inline void sleep_ms(long ms)
{
    struct timespec span = {ms / 1000, ms % 1000 * 1000000};
    CHECK(nanosleep(&span, NULL) == 0);
}

/* Prints "WORD PID" in one write, so that the lines of several ranks do not mix. */
static inline void announce(const char *word)
{
    CHECK(dprintf(STDOUT_FILENO, "%s %d\n", word, (int)getpid()) > 0);
}

/* Announces `name`, then waits until the test makes a file of that name. */
static inline void pause_at(const char *name)
{
    announce(name);
    while (access(name, F_OK) != 0)
        sleep_ms(25);
}
