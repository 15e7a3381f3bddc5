#include "cli/perfq/html/histogram.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#define BUCKETS 64
#define MOST_NAMED 60

struct histogram {
    char *name, *group;
    double counts[BUCKETS], sums[BUCKETS];
    double sum;
};

struct histogram *histogram_of(struct histograms *histograms, const char *name, const char *group)
{
    uint64_t key = hash_text(hash_text(HASH_START, name), group);
    struct histogram *histogram = map_get(&histograms->by_name, key);
    if (histogram)
        return histogram;
    histogram = must_calloc(1, sizeof *histogram);
    histogram->name = must_strdup(name);
    histogram->group = must_strdup(group);
    *array_push(&histograms->all) = histogram;
    return must_put(&histograms->by_name, key, histogram);
}

void histogram_add(struct histogram *histogram, double value, double count)
{
    int bucket = value >= 1 ? MIN(ilogb(value), BUCKETS - 2) + 1 : 0;
    histogram->counts[bucket] += count;
    histogram->sums[bucket] += value * count;
    histogram->sum += value * count;
}

static int largest_first(const void *one, const void *other)
{
    const struct histogram *a = *(struct histogram *const *)one;
    const struct histogram *b = *(struct histogram *const *)other;
    return a->sum != b->sum ? (a->sum < b->sum) - (a->sum > b->sum) : strcmp(a->name, b->name);
}

static void append(json_t *list, const struct histogram *histogram)
{
    json_auto_t *buckets = json_array();
    for (int i = 0; i < BUCKETS; i++) {
        if (histogram->counts[i] > 0)
            json_array_append_new(buckets, json_pack("[i, f, f]", i, histogram->counts[i],
                                                     round(histogram->sums[i])));
    }
    if (json_array_size(buckets) > 0)
        json_array_append_new(list, json_pack("{s:o, s:o, s:O}", "name",
                                              value_of_text(histogram->name), "group",
                                              value_of_text(histogram->group), "buckets", buckets));
}

json_t *histograms_json(struct histograms *histograms)
{
    struct histogram other_mpi = {.name = "(other MPI calls)", .group = "mpi"};
    struct histogram others = {.name = "(other routines)", .group = "other"};
    json_t *list = json_array();
    if (histograms->all.count > 0)
        qsort(histograms->all.items, histograms->all.count, sizeof(void *), largest_first);
    for (size_t i = 0; i < histograms->all.count; i++) {
        const struct histogram *own = histograms->all.items[i];
        if (i < MOST_NAMED) {
            append(list, own);
            continue;
        }
        struct histogram *rest = strcmp(own->group, "mpi") == 0 ? &other_mpi : &others;
        for (int bucket = 0; bucket < BUCKETS; bucket++) {
            rest->counts[bucket] += own->counts[bucket];
            rest->sums[bucket] += own->sums[bucket];
        }
    }
    append(list, &other_mpi);
    append(list, &others);
    return list;
}

void histograms_clear(struct histograms *histograms)
{
    for (size_t i = 0; i < histograms->all.count; i++) {
        free(histograms->all.items[i]->name);
        free(histograms->all.items[i]->group);
        free(histograms->all.items[i]);
    }
    free(histograms->all.items);
    map_clear(&histograms->by_name);
}
