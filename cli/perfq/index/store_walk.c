#include "cli/perfq/index/store_walk.h"

#include <math.h>
#include <sys/param.h>

#include "cli/perfq/index/record.h"
#include "proto/clock.h"
#include "sql/find/latest.h"
#include "sql/read/node.h"
#include "support/hash.h"
#include "support/parallel.h"
#include "support/progress.h"

#define KIND "runs"
#define MOST_PROBLEMS 20
#define FILES_WORTH_AN_INDEX 16
#define SAVE_EVERY_MS 10000 /* so that a long first walk need not start again after Ctrl-C */

#define CHECKS_WORTH_A_THREAD 256
#define READINGS_WORTH_A_THREAD 8
#define JOBS_IN_A_BATCH 2048

struct entry {
    const char *record; /* NULL if the job must be read */
    bool is_own;        /* it is not a part of the loaded index */
    bool is_listed;
    size_t name; /* in `names`, if it is listed */
};

/* A job as it has just been read. */
struct reading {
    size_t entry;
    char *record;
    bool will_last; /* the record holds until its files change */
    int64_t files;
    struct texts problems;
};

struct worker {
    struct drive drive;
    struct fleet_reader reader;
};

struct walker {
    struct store_walk *walk;
    const char *store;
    int directory;
    char *index;
    struct bytes names;
    ARRAY(struct entry) entries; /* those of the index first, in its order */
    size_t indexed;
    int64_t files_read, saved_ms;
    bool has_news;

    ARRAY(struct reading) batch;
    struct worker workers[PARALLEL_WORKERS];
    struct progress step;

    size_t current, latest; /* entries */
    double latest_start;
};

static void note_problems(struct store_walk *walk, const struct texts *problems)
{
    for (size_t i = 0; i < problems->count; i++) {
        if (walk->problems->count < MOST_PROBLEMS)
            texts_add_once(walk->problems, problems->items[i]);
        else
            walk->problems_left_out += !texts_contain(walk->problems, problems->items[i]);
    }
}

static void load_index(struct walker *walker)
{
    size_t size;
    walker->index = index_file_load(walker->store, KIND, &size);
    for (size_t at = 0; walker->index && at < size; at += record_size(walker->index + at))
        *array_push(&walker->entries) = (struct entry){.record = walker->index + at};
    walker->indexed = walker->entries.count;
}

static void save_index(struct walker *walker)
{
    walker->saved_ms = clock_ms();
    if (!walker->has_news || (!walker->index && walker->files_read < FILES_WORTH_AN_INDEX))
        return;
    struct bytes bytes = {0};
    for (size_t i = 0; i < walker->entries.count; i++) {
        if (walker->entries.items[i].record)
            bytes.capacity += record_size(walker->entries.items[i].record);
    }
    bytes.items = must_calloc(bytes.capacity + 1, 1);
    for (size_t i = 0; i < walker->entries.count; i++) {
        const char *record = walker->entries.items[i].record;
        if (record)
            bytes_add(&bytes, record, record_size(record));
    }
    index_file_save(walker->store, KIND, &bytes);
    free(bytes.items);
    walker->has_news = false;
}

static void set_name(struct walker *walker, struct entry *entry, const char *name)
{
    entry->name = walker->names.count;
    entry->is_listed = true;
    bytes_add_text(&walker->names, name);
}

static const char *name_of(const struct walker *walker, size_t entry)
{
    return walker->names.items + walker->entries.items[entry].name;
}

static void list_entries(struct walker *walker, DIR *entries)
{
    CLEANUP(map_clear) struct map places = {0};
    for (size_t i = 0; i < walker->indexed; i++)
        must_put(&places, hash_text(HASH_START, record_name(walker->entries.items[i].record)),
                 map_value_of((int)i));
    for (const struct dirent *found; (found = readdir(entries));) {
        const char *name = found->d_name;
        if (name[0] == '.')
            continue;
        const void *place = map_get(&places, hash_text(HASH_START, name));
        struct entry *entry = place ? &walker->entries.items[map_int_of(place)] : NULL;
        if (!entry || strcmp(record_name(entry->record), name) != 0)
            entry = array_push(&walker->entries);
        set_name(walker, entry, name);
    }
}

/* Drops the record of a job that has changed or gone. */
static void check_record(size_t number, size_t worker, void *context)
{
    (void)worker;
    struct walker *walker = context;
    struct entry *entry = &walker->entries.items[number];
    if (!entry->is_listed || !record_is_current(entry->record, walker->directory)) {
        entry->record = NULL;
        store_relaxed(&walker->has_news, true);
    }
}

static int ask_for_figures(const struct run *run, const struct fleet_figures *figures,
                           void *context)
{
    (void)figures;
    const struct store_walk *walk = context;
    return walk->wants_figures && walk->wants_figures(run, walk->context);
}

static int visit_run(const struct run *run, const struct fleet_figures *figures, void *context)
{
    struct walker *walker = context;
    if (run->start > walker->latest_start) {
        walker->latest_start = run->start;
        walker->latest = walker->current;
    }
    return walker->walk->visit(run, figures, walker->walk->context);
}

/* Those of each run, or NULL if no run's are wanted. */
static struct fleet_figures *read_figures(const struct job *job, struct store_walk *walk,
                                          struct fleet_reader *reader, struct texts *problems)
{
    bool is_wanted = false;
    for (size_t i = 0; i < job->runs.count; i++)
        is_wanted |= ask_for_figures(&job->runs.items[i], NULL, walk);
    if (!is_wanted)
        return NULL;
    struct fleet_figures *figures = must_calloc(job->runs.count, sizeof *figures);
    for (size_t i = 0; i < job->runs.count; i++) {
        struct error error;
        const struct run *run = &job->runs.items[i];
        if (!run_is_running(run) &&
            fleet_reader_read(reader, &figures[i], run, problems, &error) < 0)
            texts_add_once(problems, error.text);
    }
    return figures;
}

static bool is_over(const struct job *job)
{
    for (size_t i = 0; i < job->runs.count; i++) {
        if (run_is_running(&job->runs.items[i]))
            return false;
    }
    return true;
}

static void read_job(size_t number, size_t worker_number, void *context)
{
    struct walker *walker = context;
    struct worker *worker = &walker->workers[worker_number];
    struct reading *reading = &walker->batch.items[number];
    const char *name = name_of(walker, reading->entry);
    AUTO_FREE char *directory = must_format("%s/%s", walker->store, name);
    AUTO_JOB struct job job = {0};
    struct bytes record = {0};
    bool is_sure = record_begin(&record, walker->directory, name);
    node_share_drive(&worker->drive);
    job_read(&job, directory, &reading->problems);
    AUTO_FREE struct fleet_figures *figures =
        read_figures(&job, walker->walk, &worker->reader, &reading->problems);
    node_share_drive(NULL);
    record_end(&record, &job, figures);
    for (size_t i = 0; i < job.runs.count; i++) {
        texts_merge(&reading->problems, &job.runs.items[i].problems);
        reading->files += job.runs.items[i].nodes;
        if (figures)
            fleet_figures_clear(&figures[i]);
    }
    reading->will_last = is_sure && reading->problems.count == 0 && is_over(&job);
    reading->record = must_copy(record.items, record.count);
    free(record.items);
    progress_advance(&walker->step, 1);
}

static int visit_record(struct walker *walker, size_t entry, const char *record)
{
    walker->current = entry;
    return record_visit(record, visit_run, walker);
}

static void keep_reading(struct walker *walker, struct reading *reading)
{
    note_problems(walker->walk, &reading->problems);
    texts_clear(&reading->problems);
    walker->files_read += reading->files;
    if (!reading->will_last) {
        free(reading->record);
        return;
    }
    struct entry *entry = &walker->entries.items[reading->entry];
    entry->record = reading->record;
    entry->is_own = walker->has_news = true;
}

static int read_batch(struct walker *walker)
{
    parallel_run(walker->batch.count, READINGS_WORTH_A_THREAD, read_job, walker);
    int result = 0;
    for (size_t i = 0; i < walker->batch.count; i++) {
        struct reading *reading = &walker->batch.items[i];
        if (result == 0)
            result = visit_record(walker, reading->entry, reading->record);
        keep_reading(walker, reading);
    }
    walker->batch.count = 0;
    if (clock_ms() - walker->saved_ms > SAVE_EVERY_MS)
        save_index(walker);
    return result;
}

static bool is_enough(const char *record, struct store_walk *walk)
{
    return record && (!walk->wants_figures || record_has_figures(record) ||
                      !record_visit(record, ask_for_figures, walk));
}

static int visit_job(struct walker *walker, size_t entry)
{
    const char *record = walker->entries.items[entry].record;
    if (is_enough(record, walker->walk)) {
        progress_advance(&walker->step, 1);
        return visit_record(walker, entry, record);
    }
    *array_push(&walker->batch) = (struct reading){.entry = entry};
    return walker->batch.count < JOBS_IN_A_BATCH ? 0 : read_batch(walker);
}

static int visit_jobs(struct walker *walker)
{
    walker->step = progress_begin("Reading jobs", walker->entries.count);
    parallel_run(walker->indexed, CHECKS_WORTH_A_THREAD, check_record, walker);
    for (size_t i = 0; i < walker->entries.count; i++) {
        if (walker->entries.items[i].is_listed && visit_job(walker, i) < 0)
            return -1;
    }
    return read_batch(walker);
}

static void walker_clear(struct walker *walker)
{
    for (size_t i = 0; i < walker->entries.count; i++) {
        if (walker->entries.items[i].is_own)
            free((char *)walker->entries.items[i].record);
    }
    free(walker->entries.items);
    free(walker->names.items);
    free(walker->index);
    free(walker->batch.items);
    for (size_t i = 0; i < PARALLEL_WORKERS; i++) {
        drive_close(&walker->workers[i].drive);
        fleet_reader_clear(&walker->workers[i].reader);
    }
    progress_end(&walker->step);
}

int store_walk(struct store_walk *walk, const char *store)
{
    AUTO_CLOSEDIR DIR *entries = opendir(store);
    if (!entries) {
        if (errno != ENOENT)
            texts_add(walk->problems, "cannot read %s: %s", store, strerror(errno));
        return 0;
    }
    CLEANUP(walker_clear)
    struct walker walker = {
        .walk = walk,
        .store = store,
        .directory = dirfd(entries),
        .saved_ms = clock_ms(),
        .latest_start = -INFINITY,
    };
    load_index(&walker);
    list_entries(&walker, entries);
    if (visit_jobs(&walker) < 0)
        return -1;
    save_index(&walker);
    if (isfinite(walker.latest_start))
        store_note_latest(store, name_of(&walker, walker.latest));
    return 0;
}

void store_walk_finish(struct store_walk *walk)
{
    if (walk->problems_left_out > 0)
        texts_add(walk->problems, "%zu more files or directories cannot be read",
                  walk->problems_left_out);
}
