/* For each routine, how many values fell between two powers of two, and their sum. */
#pragma once

#include "cli/perfq/html/values.h"

#define AUTO_HISTOGRAMS CLEANUP(histograms_clear)

struct histogram;

/* All zeros has none. */
struct histograms {
    ARRAY(struct histogram *) all;
    struct map by_name;
};

/* The routine's, which starts empty. */
struct histogram *histogram_of(struct histograms *histograms, const char *name, const char *group);

/* Bucket 0 has what is less than 1, and bucket b the values from 2^(b-1) up to 2^b. */
void histogram_add(struct histogram *histogram, double value, double count);

/* Those with the largest sums. The others are added up, so that totals hold. */
json_t *histograms_json(struct histograms *histograms);

void histograms_clear(struct histograms *histograms);
