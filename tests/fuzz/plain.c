/* Drives a fuzz target without libFuzzer.
 *
 *   TARGET [FILE]...        tries the seeds, damaged copies of them, small shapes, and the files
 *   TARGET --growth ROUNDS  prints the CPU seconds that each shape takes, and ten times that shape
 */
#include <stdio.h>
#include <time.h>

#include "support/cleanup.h"
#include "support/files.h"
#include "tests/fuzz/fuzz.h"

#define DAMAGED_COPIES 20
#define SMALL_COUNT 3
#define FILE_LIMIT (1 << 20)

static bool try_copy(const void *bytes, size_t size)
{
    AUTO_FREE uint8_t *exact = must_copy(bytes, size); /* so that a sanitizer knows its end */
    return fuzz_one(exact, size);
}

/* A seed that is refused would leave fuzzing at the parser's door. */
static void try_seed(const void *seed, size_t size)
{
    static unsigned short state[3];
    REQUIRE(try_copy(seed, size));
    for (int i = 0; i < DAMAGED_COPIES; i++) {
        size_t kept = i % 4 ? size : 1 + (size_t)nrand48(state) % size;
        AUTO_FREE uint8_t *copy = must_copy(seed, kept);
        size_t place = (size_t)nrand48(state) % kept;
        copy[place] = (uint8_t)nrand48(state);
        fuzz_one(copy, kept);
    }
}

static void try_file(const char *path)
{
    static char bytes[FILE_LIMIT];
    ssize_t size = read_small_file(path, bytes, sizeof bytes);
    fprintf(stderr, "trying %s\n", path);
    REQUIRE(size >= 0);
    try_copy(bytes, (size_t)size);
}

static double cpu_s(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static double time_shape(const struct shape *shape, unsigned count)
{
    struct bytes input = {0};
    shape->make(&input, count);
    double start = cpu_s();
    REQUIRE(fuzz_one((const uint8_t *)input.items, input.count));
    double seconds = cpu_s() - start;
    free(input.items);
    return seconds;
}

static void print_growth(long rounds)
{
    setlinebuf(stdout);
    for (const struct shape *shape = fuzz_shapes; shape->name; shape++) {
        time_shape(shape, SMALL_COUNT); /* sets up what all inputs share */
        for (long round = 0; round < rounds; round++) {
            double usual_s = time_shape(shape, shape->count);
            printf("%f %f %u %s\n", usual_s, time_shape(shape, 10 * shape->count), shape->count,
                   shape->name);
        }
    }
}

int main(int count, char **arguments)
{
    if (count == 3 && strcmp(arguments[1], "--growth") == 0) {
        print_growth(strtol(arguments[2], NULL, 10));
        return 0;
    }
    fuzz_seeds(try_seed);
    for (const struct shape *shape = fuzz_shapes; shape->name; shape++)
        time_shape(shape, SMALL_COUNT);
    for (int i = 1; i < count; i++)
        try_file(arguments[i]);
    return 0;
}
