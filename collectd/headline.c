#include "collectd/headline.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "collectd/times.h"
#include "proto/count.h"
#include "support/proc.h"

/* A rank that lacks a figure makes it NAN: a sum over some ranks would pass for the node's. */
struct sums {
    double of[FIGURE_KINDS];
    double busy_s, most_busy_s;
    size_t counted[FIGURES_EVENTS]; /* on so many ranks */
};

static double if_known(bool is_known, double value)
{
    return is_known ? value : NAN;
}

static void raise_to(double *most, double value)
{
    *most = isnan(*most) || *most > value ? *most : value;
}

/* Cuts between two characters. */
static void copy_start(char copy[FIGURES_TEXT_LIMIT + 1], const char *text)
{
    size_t length = strnlen(text, FIGURES_TEXT_LIMIT);
    for (int back = 0; back < 3 && (text[length] & 0xc0) == 0x80; back++)
        length--;
    *(char *)mempcpy(copy, text, length) = '\0';
}

static void add_messages(struct sums *sums, const struct record *record, bool is_known)
{
    double messages = 0, bytes = 0;
    for (size_t i = 0; i < record->profile.peers.count; i++) {
        const struct profile_peer *peer = &record->profile.peers.items[i];
        if (peer->way == PEER_SENT) {
            messages += (double)peer->messages;
            bytes += (double)peer->bytes;
        }
    }
    sums->of[FIGURE(SENT_MESSAGES)] += if_known(is_known, messages);
    sums->of[FIGURE(SENT_BYTES)] += if_known(is_known, bytes);
}

/* Running ranks were last heard at different moments, which must not look like imbalance. */
static void add_times(struct sums *sums, const struct record *record, uint64_t latest_ns)
{
    struct times times = times_of(&record->profile, NULL);
    free(times.paths);
    double mpi_s = if_known(record->is_mpi, times.mpi_s), busy_s = times.elapsed_s - mpi_s;
    if (record->state == PROCESS_RUNNING) {
        double behind_s = (double)(latest_ns - record->profile.now.monotonic_ns) / 1e9;
        busy_s *= 1 + behind_s / times.elapsed_s;
        raise_to(&sums->of[FIGURE(LONGEST_WAIT_S)],
                 if_known(!isnan(mpi_s), times.open_call ? times.waiting_s : 0));
    }
    raise_to(&sums->of[FIGURE(ELAPSED_S)], times.elapsed_s);
    sums->of[FIGURE(RANK_S)] += times.elapsed_s;
    sums->of[FIGURE(MPI_S)] += mpi_s;
    raise_to(&sums->of[FIGURE(MPI_ESTIMATED)], if_known(!isnan(mpi_s), times.is_mpi_estimate));
    sums->busy_s += busy_s;
    raise_to(&sums->most_busy_s, busy_s);
    add_messages(sums, record, !isnan(mpi_s));
}

static double heap_bytes(const struct profile *profile)
{
    uint64_t rows = 0, live = 0;
    FOR_TALLIES (heap, profile, TALLY_HEAP) {
        rows++;
        live += heap->values[0];
    }
    /* The threads' rows were read one after another, so a free may be in without its block. */
    return if_known(rows, fmax(0, (double)(int64_t)live));
}

static void add_usage(struct sums *sums, const struct record *record)
{
    const struct usage *usage = &record->usage;
    uint64_t cpu_ns = record->last_cpu_ns, peak_bytes = record->max_rss_bytes;
    if (record->state == PROCESS_RUNNING) {
        struct proc_memory memory = proc_memory(record->pid);
        proc_cpu_ns(record->pid, &cpu_ns);
        peak_bytes = MAX(peak_bytes, memory.max_rss_bytes);
        sums->of[FIGURE(RUNNING_RANKS)]++;
        sums->of[FIGURE(RSS_BYTES)] += if_known(memory.rss_bytes, (double)memory.rss_bytes);
        sums->of[FIGURE(HEAP_BYTES)] += heap_bytes(&record->profile);
    }
    sums->of[FIGURE(CPU_S)] += if_known(cpu_ns, (double)cpu_ns / 1e9);
    raise_to(&sums->of[FIGURE(PEAK_RSS_BYTES)], if_known(peak_bytes, (double)peak_bytes));
    sums->of[FIGURE(READ_BYTES)] += if_known(usage->has_io, (double)usage->read_bytes);
    sums->of[FIGURE(WRITTEN_BYTES)] += if_known(usage->has_io, (double)usage->write_bytes);
}

static void add_count(struct headline *headline, struct sums *sums, const char *event,
                      uint64_t count, bool is_estimate)
{
    char name[FIGURES_TEXT_LIMIT + 1];
    copy_start(name, event);
    size_t at = 0;
    while (at < headline->wire.n_event && strcmp(headline->event_texts[at], name) != 0)
        at++;
    if (at == FIGURES_EVENTS)
        return;
    if (at == headline->wire.n_event)
        memcpy(headline->event_texts[headline->wire.n_event++], name, sizeof name);
    headline->counts[at] += MIN(count, UINT64_MAX - headline->counts[at]);
    headline->estimated[at] |= is_estimate;
    sums->counted[at]++;
}

static void add_counts(struct headline *headline, struct sums *sums, const struct record *record)
{
    FOR_TALLIES (total, &record->profile, TALLY_PROCESS_COUNT) {
        uint64_t flags = total->values[TOTAL_FLAGS];
        if (total->name && !(flags & COUNT_MISSING))
            add_count(headline, sums, profile_name(&record->profile, total->name),
                      total->values[TOTAL_VALUE], flags & (COUNT_MULTIPLEXED | COUNT_PARTIAL));
    }
    for (size_t i = 0; i < SUMMARY_EVENTS; i++) {
        const struct summary_count *count = &record->summary.counts[i];
        if (count->is_counted)
            add_count(headline, sums, summary_events[i], count->value, count->is_estimate);
    }
}

static void keep_measured(struct headline *headline, const struct sums *sums, size_t ranks)
{
    Wire__Headline *wire = &headline->wire;
    for (size_t figure = FIGURE(NONE) + 1; figure < LENGTH(sums->of); figure++) {
        if (isfinite(sums->of[figure])) {
            headline->figures[wire->n_figure++] = (Wire__Headline__Figure)figure;
            headline->values[wire->n_value++] = sums->of[figure];
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < wire->n_event; i++) {
        if (sums->counted[i] != ranks)
            continue;
        headline->events[kept] = headline->event_texts[i];
        headline->counts[kept] = headline->counts[i];
        headline->estimated[kept++] = headline->estimated[i];
    }
    wire->n_event = wire->n_count = wire->n_estimated = kept;
    wire->figure = headline->figures;
    wire->value = headline->values;
    wire->event = headline->events;
    wire->count = headline->counts;
    wire->estimated = headline->estimated;
}

void headline_read(struct headline *headline, const struct run *run)
{
    const struct run_facts *facts = run_facts(run);
    size_t ranks = run_size(run);
    const struct record *first = run_record(run, 0);
    uint64_t start_ns = UINT64_MAX, latest_ns = 0;
    for (size_t i = 0; i < ranks; i++) {
        const struct record *record = run_record(run, i);
        first = record->rank < first->rank ? record : first;
        start_ns = MIN(start_ns, record->profile.start.wall_ns);
        latest_ns = MAX(latest_ns, record->profile.now.monotonic_ns);
    }

    *headline = (struct headline){.wire = WIRE__HEADLINE__INIT};
    copy_start(headline->program, first->program);
    headline->wire.job = facts->job;
    headline->wire.run_key = facts->key;
    headline->wire.program = headline->program;

    struct sums sums = {0};
    for (size_t i = 0; i < ranks; i++) {
        add_times(&sums, run_record(run, i), latest_ns);
        add_usage(&sums, run_record(run, i));
        add_counts(headline, &sums, run_record(run, i));
    }
    sums.of[FIGURE(RANKS)] = (double)ranks;
    sums.of[FIGURE(WORLD_RANKS)] = facts->world_size;
    sums.of[FIGURE(START)] = (double)start_ns / 1e9;
    sums.of[FIGURE(MPI_SHARE)] = sums.of[FIGURE(MPI_S)] / sums.of[FIGURE(RANK_S)];
    sums.of[FIGURE(LOAD_BALANCE)] =
        if_known(ranks > 1, sums.busy_s / (double)ranks / sums.most_busy_s);
    keep_measured(headline, &sums, ranks);
}
