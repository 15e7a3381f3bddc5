#include "cli/perfq/counts/sums.h"

#include <math.h>

struct part {
    struct part *next;
    event_set counted, estimated;
    int64_t ranks, readings;
    double seconds[EXTENTS];
    wide_int counts[][EXTENTS]; /* by place, up to the last one that was counted */
};

static int span(event_set events)
{
    return events ? MOST_EVENTS - __builtin_clzll(events) : 0;
}

void reading_start(struct reading *reading, double incl_s, double excl_s)
{
    reading->counted = reading->estimated = 0;
    reading->seconds[INCLUSIVE] = incl_s;
    reading->seconds[EXCLUSIVE] = excl_s;
}

void reading_add(struct reading *reading, int place, int64_t incl, int64_t excl, bool is_estimated)
{
    wide_int *counts = reading->counts[place];
    bool is_first = !(reading->counted & EVENT_BIT(place));
    counts[INCLUSIVE] = (is_first ? 0 : counts[INCLUSIVE]) + incl;
    counts[EXCLUSIVE] = (is_first ? 0 : counts[EXCLUSIVE]) + excl;
    reading->counted |= EVENT_BIT(place);
    reading->estimated |= is_estimated ? EVENT_BIT(place) : 0;
}

static struct part *find_part(struct sums *sums, event_set counted)
{
    struct part **part = &sums->parts;
    while (*part && (*part)->counted != counted)
        part = &(*part)->next;
    if (!*part) {
        *part = must_calloc(1, sizeof **part + (size_t)span(counted) * sizeof *(*part)->counts);
        (*part)->counted = counted;
    }
    return *part;
}

void sums_add(struct sums *sums, const struct reading *reading, bool outermost)
{
    struct part *part = find_part(sums, reading->counted);
    part->estimated |= reading->estimated;
    part->readings++;
    for (int extent = outermost ? INCLUSIVE : EXCLUSIVE; extent < EXTENTS; extent++) {
        part->seconds[extent] += reading->seconds[extent];
        for (int i = 0; i < span(part->counted); i++)
            part->counts[i][extent] +=
                part->counted & EVENT_BIT(i) ? reading->counts[i][extent] : 0;
    }
}

/* A rank whose paths differ in their events goes with those that have most. */
void sums_close_rank(struct sums *sums)
{
    struct part *widest = sums->parts;
    for (struct part *part = sums->parts; part; part = part->next) {
        if (__builtin_popcountll(part->counted) > __builtin_popcountll(widest->counted))
            widest = part;
    }
    if (widest)
        widest->ranks = 1;
}

void sums_merge(struct sums *sums, const struct sums *more)
{
    for (const struct part *from = more->parts; from; from = from->next) {
        struct part *part = find_part(sums, from->counted);
        part->estimated |= from->estimated;
        part->ranks += from->ranks;
        part->readings += from->readings;
        for (int extent = 0; extent < EXTENTS; extent++) {
            part->seconds[extent] += from->seconds[extent];
            for (int i = 0; i < span(part->counted); i++)
                part->counts[i][extent] += from->counts[i][extent];
        }
    }
}

event_set sums_counted(const struct sums *sums)
{
    event_set counted = 0;
    for (const struct part *part = sums->parts; part; part = part->next)
        counted |= part->counted;
    return counted;
}

static bool covers(const struct part *part, const struct way *way)
{
    return way && (part->counted & way->needs) == way->needs;
}

static const struct way *best_way(const struct sums *sums, const struct measure *measure)
{
    const struct way *best = NULL;
    int64_t most = 0;
    for (const struct way *way = measure->ways; way < measure->ways + measure->way_count; way++) {
        int64_t readings = 0;
        for (const struct part *part = sums->parts; part; part = part->next)
            readings += covers(part, way) ? part->readings : 0;
        if (readings > most) {
            best = way;
            most = readings;
        }
    }
    return best;
}

static wide_int sum_of(const struct sums *sums, const struct way *way, size_t event,
                       enum extent extent)
{
    wide_int sum = 0;
    for (const struct part *part = sums->parts; part; part = part->next)
        sum += covers(part, way) ? part->counts[way->places[event]][extent] : 0;
    return sum;
}

struct amount sums_amount(const struct sums *sums, const struct measure *measure,
                          enum extent extent)
{
    if (!sums)
        return (struct amount){.value = NAN};
    const struct way *way = best_way(sums, measure);
    struct amount amount = {.value = NAN, .way = way};
    for (const struct part *part = sums->parts; part; part = part->next) {
        amount.of_ranks += part->ranks;
        if (covers(part, way)) {
            amount.ranks += part->ranks;
            amount.seconds += part->seconds[extent];
            amount.is_estimated |= (part->estimated & way->needs) != 0;
        } else {
            amount.is_partial = way;
        }
    }
    if (way && way->formula) {
        double counts[FORMULA_MOST_EVENTS] = {0};
        for (size_t i = 0; i < way->formula->event_count; i++)
            counts[i] = (double)sum_of(sums, way, i, extent);
        amount.value = formula_evaluate(way->formula, counts, amount.seconds);
    } else if (way) {
        amount.count = sum_of(sums, way, 0, extent);
        amount.value = (double)amount.count;
    }
    return amount;
}

void sums_clear(struct sums *sums)
{
    while (sums->parts) {
        struct part *part = sums->parts;
        sums->parts = part->next;
        free(part);
    }
}

struct cell amount_cell(const struct amount *amount)
{
    return amount->way && !amount->way->formula ? cell_wide(&amount->count)
                                                : cell_measured(amount->value);
}

struct cell amount_rate(const struct amount *amount)
{
    bool has_rate = amount->way && !amount->way->formula && amount->seconds > 0;
    return cell_measured(has_rate ? amount->value / amount->seconds : NAN);
}
