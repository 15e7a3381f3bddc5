/* The sieve is a program that tells which of a binary's functions a selection leaves out. It reads
 * symbols and demangles them, which the agent, with libc alone, cannot.
 *
 * It is run as "perfd-sieve BINARY BUILD_ID" with a socket. It reads the selection's text to its
 * end, and writes one answer. Both sides are of one installation. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct sieve_answer {
    uint64_t size; /* in bytes, with all that follows */
    uint32_t rule_count, exception_count;
    bool has_symbols;
    bool leaves_out_most; /* the exceptions are then the functions that are timed */
    /* Ascending, as the file numbers them. A byte for each rule follows: whether it matched. */
    uint64_t exceptions[];
};

/* Where the compiler could not apply the lists, perfd-cc puts the selection's text in this ELF note
 * of the binary, for the agent to apply. */
#define SIEVE_NOTE_NAME "perfd"
#define SIEVE_NOTE_TYPE 1
