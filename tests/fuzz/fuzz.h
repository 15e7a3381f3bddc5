/* What a fuzz target defines, and what it may use. libfuzzer.c or plain.c drives it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "support/bytes.h"

/* Runs one input, and aborts if a promise is broken. True if the parser took it as valid. */
bool fuzz_one(const uint8_t *bytes, size_t size);

/* Calls `take` with each of a few valid inputs that between them use the whole format. */
typedef void seed_taker(const void *bytes, size_t size);
void fuzz_seeds(seed_taker *take);

/* A way for a valid input to be large: `make` gives one with `count` of something. */
struct shape {
    const char *name;
    void (*make)(struct bytes *input, unsigned count);
    unsigned count; /* ten times as many are still within the limits */
};

/* Ends with one that has no name. */
extern const struct shape fuzz_shapes[];

#define REQUIRE(promise) ((promise) ? (void)0 : fuzz_fail(#promise, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *promise, const char *file, int line);

/* A directory of this process's own, which goes at its exit. */
const char *fuzz_directory(void);

/* Removes all that is in that directory. */
void fuzz_empty_directory(void);

/* The path of a file that holds the bytes, until the next call. */
const char *fuzz_file(const void *bytes, size_t size);

/* Adds a text so many times, without a NUL. */
void fuzz_repeat(struct bytes *input, unsigned times, const char *text);
void fuzz_print(struct bytes *input, const char *format, ...) PRINTF(2, 3);
