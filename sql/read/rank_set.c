#include "sql/read/rank_set.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "support/text.h"
#include "support/texts.h"

#define MOST_RANGES_SHOWN 8

bool rank_set_add_text(struct rank_set *set, const char *text)
{
    AUTO_FREE char *copy = must_strdup(text);
    for (char *rest = copy; rest;) {
        char *end = strsep(&rest, ",");
        const char *start = strsep(&end, "-");
        long first, last;
        if (!text_to_long(start, 0, INT_MAX, &first) ||
            !text_to_long(end ? end : start, first, INT_MAX, &last))
            return false;
        rank_set_add(set, first, last);
    }
    return true;
}

bool rank_set_parse(struct rank_set *set, const char *text)
{
    bool is_list = rank_set_add_text(set, text);
    rank_set_tidy(set);
    return is_list;
}

void rank_set_add(struct rank_set *set, int64_t first, int64_t last)
{
    struct rank_range *latest =
        set->ranges.count ? &set->ranges.items[set->ranges.count - 1] : NULL;
    if (latest && latest->last < first && latest->last == first - 1)
        latest->last = last;
    else
        *array_push(&set->ranges) = (struct rank_range){first, last};
}

static int compare_ranges(const void *left, const void *right)
{
    const struct rank_range *a = left, *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

static void sort_and_join(struct rank_set *set, bool keeps_repeats)
{
    if (set->ranges.count == 0)
        return;
    struct rank_range *ranges = set->ranges.items, *kept = ranges;
    qsort(ranges, set->ranges.count, sizeof *ranges, compare_ranges);
    for (size_t i = 1; i < set->ranges.count; i++) {
        if (ranges[i].first <= kept->last ? !keeps_repeats : ranges[i].first - 1 == kept->last)
            kept->last = MAX(kept->last, ranges[i].last);
        else
            *++kept = ranges[i];
    }
    set->ranges.count = (size_t)(kept - ranges) + 1;
}

void rank_set_tidy(struct rank_set *set)
{
    sort_and_join(set, false);
}

void rank_set_sort(struct rank_set *set)
{
    sort_and_join(set, true);
}

int64_t rank_set_size(const struct rank_set *set)
{
    int64_t size = 0;
    for (size_t i = 0; i < set->ranges.count; i++)
        size += set->ranges.items[i].last - set->ranges.items[i].first + 1;
    return size;
}

int64_t rank_set_place(const struct rank_set *set, int64_t rank)
{
    int64_t place = 0;
    for (size_t i = 0; i < set->ranges.count && set->ranges.items[i].first < rank; i++)
        place += MIN(set->ranges.items[i].last + 1, rank) - set->ranges.items[i].first;
    return place;
}

static int compare_rank_to_range(const void *key, const void *item)
{
    int64_t rank = *(const int64_t *)key;
    const struct rank_range *range = item;
    return (rank > range->last) - (rank < range->first);
}

bool rank_set_has(const struct rank_set *set, int64_t rank)
{
    return set->ranges.count > 0 && bsearch(&rank, set->ranges.items, set->ranges.count,
                                            sizeof *set->ranges.items, compare_rank_to_range);
}

static char *spell(const struct rank_set *set, size_t most_ranges)
{
    AUTO_TEXTS struct texts parts = {0};
    for (size_t i = 0; i < MIN(set->ranges.count, most_ranges); i++) {
        struct rank_range range = set->ranges.items[i];
        if (range.first == range.last)
            texts_add(&parts, "%" PRId64, range.first);
        else
            texts_add(&parts, "%" PRId64 "-%" PRId64, range.first, range.last);
    }
    if (set->ranges.count > most_ranges)
        texts_add(&parts, "...");
    return texts_join(&parts, ",", SIZE_MAX);
}

char *rank_set_text(const struct rank_set *set)
{
    return spell(set, MOST_RANGES_SHOWN);
}

char *rank_set_whole_text(const struct rank_set *set)
{
    return spell(set, SIZE_MAX);
}

void rank_set_clear(struct rank_set *set)
{
    free(set->ranges.items);
    *set = (struct rank_set){0};
}
