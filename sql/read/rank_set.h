/* A set of ranks, as users write it: "0,4-7". All zeros is an empty set. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "support/alloc.h"

struct rank_range {
    int64_t first, last;
};

struct rank_set {
    ARRAY(struct rank_range) ranges;
};

/* Adds the ranks of `text`, and tidies. False if it is not a list of ranks and ranges. */
bool rank_set_parse(struct rank_set *set, const char *text);

/* These two leave the set untidy. */
bool rank_set_add_text(struct rank_set *set, const char *text);
void rank_set_add(struct rank_set *set, int64_t first, int64_t last);

/* Sorts the ranges and joins neighbours. A rank that was added twice is still there twice. */
void rank_set_sort(struct rank_set *set);

/* Sorts and joins the ranges. The functions below need a tidy set. */
void rank_set_tidy(struct rank_set *set);

int64_t rank_set_size(const struct rank_set *set);

/* How many of the set are below the rank. */
int64_t rank_set_place(const struct rank_set *set, int64_t rank);

bool rank_set_has(const struct rank_set *set, int64_t rank);

/* The set as users write it, cut short with "..." if it is long. The caller frees it. */
char *rank_set_text(const struct rank_set *set);
char *rank_set_whole_text(const struct rank_set *set);

void rank_set_clear(struct rank_set *set);
