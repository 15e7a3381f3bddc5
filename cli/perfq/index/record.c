#include "cli/perfq/index/record.h"

#include <fcntl.h>

#include "sql/find/stamp.h"
#include "sql/read/node.h"

#define PUT(record, value) bytes_add(record, &(value), sizeof(value))
#define GET(at, value) (memcpy(&(value), *(at), sizeof(value)), *(at) += sizeof(value))

/* The paths follow, from the store and the job's own first; then the runs. */
struct head {
    uint64_t stamp;
    uint32_t size, paths, runs, has_figures;
};

/* Its job, user and program follow; then its figures, if the record has any. */
struct kept_run {
    double start, elapsed_s, updated;
    int64_t ranks_expected, ranks_reported, nodes;
    int number;
    unsigned states;
};

/* Its nodes follow, each with its name after it. */
struct kept_figures {
    double elapsed_s, run_s, mpi_s, imbalance_s, load_balance;
    size_t nodes;
};

struct kept_node {
    double run_s, mpi_s, ratio;
    uint64_t is_slow;
};

/* A record's paths, as they are found. */
struct survey {
    struct bytes *record;
    struct head head;
    int store;
};

static void put_text(struct bytes *record, const char *text)
{
    bytes_add_text(record, text);
}

static char *get_text(const char **at)
{
    const char *text = *at;
    *at += strlen(text) + 1;
    return (char *)text;
}

static struct head head_of(const char *record)
{
    struct head head;
    memcpy(&head, record, sizeof head);
    return head;
}

static bool add_path(struct survey *survey, const char *path, bool *is_directory)
{
    struct stat status;
    if (fstatat(survey->store, path, &status, 0) < 0 || !stamp_is_settled(&status))
        return false;
    put_text(survey->record, path);
    survey->head.stamp = stamp_add(survey->head.stamp, &status);
    survey->head.paths++;
    *is_directory = S_ISDIR(status.st_mode);
    return true;
}

static bool is_run_name(const char *name)
{
    return name[0] != '.';
}

static bool add_file(struct survey *survey, const char *path)
{
    return add_path(survey, path, &(bool){false});
}

static bool add_directory(struct survey *survey, const char *path, bool (*counts)(const char *name),
                          bool (*add)(struct survey *survey, const char *path))
{
    bool is_directory;
    if (!add_path(survey, path, &is_directory))
        return false;
    if (!is_directory)
        return true;
    int fd = openat(survey->store, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    AUTO_CLOSEDIR DIR *entries = fd < 0 ? NULL : fdopendir(fd);
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        AUTO_FREE char *inner = must_format("%s/%s", path, entry->d_name);
        if (counts(entry->d_name) && !add(survey, inner))
            return false;
    }
    return entries != NULL;
}

static bool add_run(struct survey *survey, const char *path)
{
    return add_directory(survey, path, node_is_file_name, add_file);
}

bool record_begin(struct bytes *record, int store, const char *name)
{
    struct survey survey = {record, {.stamp = HASH_START}, store};
    PUT(record, survey.head);
    bool is_sure = add_directory(&survey, name, is_run_name, add_run);
    memcpy(record->items, &survey.head, sizeof survey.head);
    return is_sure;
}

static void put_figures(struct bytes *record, const struct fleet_figures *figures)
{
    const struct kept_figures kept = {
        figures->elapsed_s,   figures->run_s,        figures->mpi_s,
        figures->imbalance_s, figures->load_balance, figures->nodes.count,
    };
    PUT(record, kept);
    for (size_t i = 0; i < figures->nodes.count; i++) {
        const struct fleet_node *node = &figures->nodes.items[i];
        const struct kept_node kept_node = {node->run_s, node->mpi_s, node->ratio, node->is_slow};
        PUT(record, kept_node);
        put_text(record, node->name);
    }
}

/* The caller frees the array of nodes, but not their names. */
static struct fleet_figures get_figures(const char **at)
{
    struct kept_figures kept;
    GET(at, kept);
    struct fleet_figures figures = {
        .elapsed_s = kept.elapsed_s,
        .run_s = kept.run_s,
        .mpi_s = kept.mpi_s,
        .imbalance_s = kept.imbalance_s,
        .load_balance = kept.load_balance,
    };
    for (size_t i = 0; i < kept.nodes; i++) {
        struct kept_node node;
        GET(at, node);
        *array_push(&figures.nodes) =
            (struct fleet_node){get_text(at), node.run_s, node.mpi_s, node.ratio, node.is_slow};
    }
    return figures;
}

static void put_run(struct bytes *record, const struct run *run)
{
    const struct kept_run kept = {
        run->start,          run->elapsed_s, run->updated, run->ranks_expected,
        run->ranks_reported, run->nodes,     run->number,  run->states,
    };
    PUT(record, kept);
    put_text(record, run->job);
    put_text(record, run->user);
    put_text(record, run->program);
}

static struct run get_run(const char **at)
{
    struct kept_run kept;
    GET(at, kept);
    struct run run = {
        .start = kept.start,
        .elapsed_s = kept.elapsed_s,
        .updated = kept.updated,
        .ranks_expected = kept.ranks_expected,
        .ranks_reported = kept.ranks_reported,
        .nodes = kept.nodes,
        .number = kept.number,
        .states = kept.states,
    };
    run.job = get_text(at);
    run.user = get_text(at);
    run.program = get_text(at);
    return run;
}

void record_end(struct bytes *record, const struct job *job, const struct fleet_figures *figures)
{
    for (size_t i = 0; i < job->runs.count; i++) {
        put_run(record, &job->runs.items[i]);
        if (figures)
            put_figures(record, &figures[i]);
    }
    struct head head = head_of(record->items);
    head.size = (uint32_t)record->count;
    head.runs = (uint32_t)job->runs.count;
    head.has_figures = figures != NULL;
    memcpy(record->items, &head, sizeof head);
}

size_t record_size(const char *record)
{
    return head_of(record).size;
}

const char *record_name(const char *record)
{
    return record + sizeof(struct head);
}

bool record_has_figures(const char *record)
{
    return head_of(record).has_figures;
}

bool record_is_current(const char *record, int store)
{
    struct head head = head_of(record);
    const char *at = record + sizeof head;
    uint64_t stamp = HASH_START;
    for (uint32_t i = 0; i < head.paths; i++) {
        struct stat status;
        if (fstatat(store, get_text(&at), &status, 0) < 0)
            return false;
        stamp = stamp_add(stamp, &status);
    }
    return stamp == head.stamp;
}

int record_visit(const char *record, run_visitor *visit, void *context)
{
    struct head head = head_of(record);
    const char *at = record + sizeof head;
    for (uint32_t i = 0; i < head.paths; i++)
        get_text(&at);
    int result = 0;
    for (uint32_t i = 0; result == 0 && i < head.runs; i++) {
        struct run run = get_run(&at);
        struct fleet_figures figures =
            head.has_figures ? get_figures(&at) : (struct fleet_figures){0};
        result = visit(&run, head.has_figures ? &figures : NULL, context);
        free(figures.nodes.items);
    }
    return result;
}
