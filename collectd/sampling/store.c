#include "collectd/sampling/store.h"

#include <math.h>
#include <sys/param.h>

#include "collectd/sampling/tending.h"
#include "collectd/sampling/totals.h"
#include "support/proc.h"

/* Rows of each kind: for all of a node's ranks, and the least and most for one. */
#define NODE_ROWS 32768
#define LEAST_ROWS 256
#define MOST_ROWS 8192

/* The numbers are those in the table `sample`. */
enum kind {
    BY_FUNCTION,
    BY_LINE,
    BY_STACK
};

struct row {
    enum kind kind;
    uint32_t id, parent;
    struct total total;
};

/* A save costs what has changed, not what has piled up: the last version of each row is kept. */
struct saving {
    struct writer *writer;
    int64_t sampling;
    size_t limit;
    struct map before, now;
};

static int64_t function_id(struct writer *writer, const struct function *function)
{
    int64_t id = (int64_t)(uintptr_t)map_get(&writer->functions, (uintptr_t)function);
    if (id)
        return id;
    uint64_t key = hash_text(hash_text(HASH_START, function->name), function->object);
    key = hash_text(hash_text(key, function->build_id), function->file);
    WRITE(writer, &id, "SELECT id FROM sampled_function WHERE key = ?", "i", I(key));
    if (!id)
        WRITE(writer, &id,
              "INSERT INTO sampled_function (key, name, object, build_id, file, line)"
              " VALUES (?, ?, ?, nullif(?, ''), ?, ?) RETURNING id",
              "itTtTI", I(key), function->name, function->object, function->build_id,
              function->file, or_null((uint64_t)function->line));
    if (id)
        must_put(&writer->functions, (uintptr_t)function, (void *)(uintptr_t)id);
    return id;
}

static int64_t file_id(struct writer *writer, const char *path)
{
    int64_t id = path ? 0 : -1;
    if (!id)
        WRITE(writer, &id, "SELECT id FROM sampled_file WHERE path = ?", "t", path);
    if (!id)
        WRITE(writer, &id, "INSERT INTO sampled_file (path) VALUES (?) RETURNING id", "t", path);
    return id;
}

static void put(struct saving *saving, const struct row *row)
{
    const struct total *total = &row->total;
    uint64_t key = (uint64_t)row->kind << 32 | row->id;
    uint64_t figures = hash_bytes(total->inclusive, &total->own, sizeof total->own);
    void *version = (void *)(uintptr_t)(figures | 1);
    must_put(&saving->now, key, version);
    if (map_remove(&saving->before, key) == version)
        return;
    struct writer *writer = saving->writer;
    int64_t function = function_id(writer, total->function), file = file_id(writer, total->file);
    WRITE(writer, NULL, "REPLACE INTO sample VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
          "iiiIiiIIiii", saving->sampling, I(row->kind), I(row->id), or_null(row->parent), function,
          I(total->in_mpi), file, or_null((uint64_t)total->line), I(total->own.samples),
          I(total->own.weight), I(total->inclusive));
}

/* A function that only calls others is worth a row too, but less so. */
static int worthier_first(const void *first, const void *second)
{
    const struct total *a = *(const struct total **)first, *b = *(const struct total **)second;
    uint64_t a_worth = a->own.weight + a->inclusive / 16;
    uint64_t b_worth = b->own.weight + b->inclusive / 16;
    return a_worth != b_worth ? (a_worth < b_worth) - (a_worth > b_worth)
                              : (a->id > b->id) - (a->id < b->id);
}

/* What is past the limit goes into one of two rows, for outside MPI and inside. */
static void put_totals(struct saving *saving, enum kind kind, const struct map *totals)
{
    AUTO_FREE const struct total **order = must_calloc(totals->count + 1, sizeof(struct total *));
    size_t count = 0;
    MAP_FOREACH (slot, totals)
        order[count++] = slot->value;
    if (count > saving->limit)
        qsort(order, count, sizeof(struct total *), worthier_first);
    struct total others[] = {{.function = &function_other},
                             {.function = &function_other, .in_mpi = true}};
    for (size_t i = 0; i < count; i++) {
        if (i < saving->limit)
            put(saving, &(struct row){kind, LENGTH(others) + order[i]->id, .total = *order[i]});
        else
            amount_add(&others[order[i]->in_mpi].own, order[i]->own);
    }
    for (uint32_t i = 0; i < LENGTH(others); i++) {
        others[i].inclusive = kind == BY_FUNCTION ? others[i].own.weight : 0;
        if (others[i].own.samples)
            put(saving, &(struct row){kind, i, .total = others[i]});
    }
}

static void put_stacks(struct saving *saving, const struct stacks *stacks)
{
    CLEANUP(stacks_clear) struct stacks pruned = stacks_pruned(stacks, saving->limit);
    for (size_t i = 0; i < pruned.all.count; i++) {
        const struct stack *stack = &pruned.all.items[i];
        uint32_t parent = stack->parent ? pruned.all.items[stack->parent - 1].id : 0;
        put(saving, &(struct row){BY_STACK,
                                  stack->id,
                                  parent,
                                  {stack->function, .in_mpi = stack->in_mpi, .own = stack->own}});
    }
}

static void put_all(struct writer *writer, int64_t sampling, struct totals *totals)
{
    int64_t ranks = 0;
    WRITE(writer, &ranks, "SELECT count(*) FROM process WHERE id > ?", "i", I(0));
    struct saving saving = {writer, sampling,
                            MIN(MAX(NODE_ROWS / MAX(ranks, 1), LEAST_ROWS), MOST_ROWS),
                            .before = totals->stored};
    put_totals(&saving, BY_FUNCTION, &totals->functions);
    put_totals(&saving, BY_LINE, &totals->lines);
    put_stacks(&saving, &totals->stacks);
    MAP_FOREACH (slot, &saving.before)
        WRITE(writer, NULL, "DELETE FROM sample WHERE sampling = ? AND kind = ? AND id = ?", "iii",
              sampling, I(slot->key >> 32), I((uint32_t)slot->key));
    map_clear(&saving.before);
    totals->stored = saving.now;
}

static struct outcome take_in_samples(struct target *target)
{
    CLEANUP(traces_clear) struct traces traces;
    struct outcome outcome = target_harvest(target, &traces);
    if (!target->totals)
        target->totals = must_calloc(1, sizeof *target->totals);
    target->totals->latest_weight = 0;
    MAP_FOREACH (slot, &traces.all)
        totals_add(target->totals, slot->value);
    return outcome;
}

/* A process that has said goodbye waits for us, so its pid is still its own. Of one that was
 * killed, the last reading would pass for the whole. */
static void write_cpu_times(struct writer *writer, int64_t sampling, const struct written *written)
{
    const struct record *record = written->record;
    double user_s, kernel_s;
    if (record->state != PROCESS_RUNNING && record->state != PROCESS_EXITED)
        WRITE(writer, NULL, "UPDATE sampling SET user_s = NULL, kernel_s = NULL WHERE process = ?",
              "i", written->process);
    else if (proc_cpu_times(record->pid, &user_s, &kernel_s))
        WRITE(writer, NULL, "UPDATE sampling SET user_s = ?, kernel_s = ? WHERE id = ?", "ddi",
              user_s, kernel_s, sampling);
}

void write_samples(struct writer *writer, const struct written *written)
{
    struct target *target = written->record->samples;
    if (!target)
        return;
    struct outcome outcome = take_in_samples(target);
    struct totals *totals = target->totals;

    /* After a failed save, or a move to another run, the file is not as we left it. */
    int64_t stored = 0, sampling = 0;
    WRITE(writer, &stored, "SELECT samples FROM sampling WHERE process = ? AND serial = ?", "ii",
          written->process, I(target->serial));
    WRITE(writer, &sampling,
          "INSERT INTO sampling (process, serial, event, by_signals, samples, weight, mpi_weight,"
          " lost, missed_threads, note) VALUES (?, ?, nullif(?, ''), ?, ?, ?, ?, ?, ?,"
          " nullif(?, '')) ON CONFLICT DO UPDATE SET samples = ?5, weight = ?6, mpi_weight = ?7,"
          " lost = ?8, missed_threads = ?9, note = excluded.note RETURNING id",
          "iitiiiiiit", written->process, I(target->serial), target->plan.event.name,
          I(target->plan.by_signals), I(totals->all.samples), I(totals->all.weight),
          I(totals->in_mpi.weight), I(outcome.lost), I(outcome.missed_threads), outcome.note);
    write_cpu_times(writer, sampling, written);
    if (stored != I(totals->stored_samples)) {
        map_clear(&totals->stored);
        WRITE(writer, NULL, "DELETE FROM sample WHERE sampling = ?", "i", sampling);
    }
    if (stored != I(totals->all.samples) || stored != I(totals->stored_samples))
        put_all(writer, sampling, totals);
    totals->stored_samples = totals->all.samples;
}
