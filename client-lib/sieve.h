/* Asks the sieve about a binary. Nothing here calls malloc, so it can run inside a probe. */
#pragma once

#include <stddef.h>

#include "proto/sieve.h"
#include "support/error.h"

struct sieve_question {
    const char *agent;             /* the path of libperfd, beside which the sieve is */
    const char *binary, *build_id; /* the id may be empty */
    const char *selection;         /* its text */
};

/* Waits a limited time. NULL on failure. */
struct sieve_answer *sieve_ask(const struct sieve_question *question, struct error *error);
void sieve_answer_free(struct sieve_answer *answer);

/* `address` is a function's start, as the file numbers it. */
bool sieve_leaves_out(const struct sieve_answer *answer, uint64_t address);

bool sieve_matched(const struct sieve_answer *answer, size_t rule);
