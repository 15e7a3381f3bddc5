#include "collectd/node_file.h"

#include <inttypes.h>
#include <poll.h>
#include <pwd.h>
#include <string.h>
#include <sys/stat.h>

#include "collectd/outdated.h"
#include "collectd/trace/save.h"
#include "collectd/write/writer.h"
#include "sql/db.h"
#include "sql/layout.h"
#include "sql/publish.h"
#include "sql/working.h"
#include "support/hash.h"
#include "support/map.h"
#include "support/proc.h"

#define LOCK_WAIT_MS 2000
#define GENERATIONS 10000

struct node_file {
    const char *runtime;
    const struct run_facts *facts;
    char *user;

    uint64_t id; /* of the destination */
    char *run_key, *destination;
    struct working *working;
    struct node_trace *trace;
    struct error runtime_problem; /* why the working file is in memory */
    bool was_taken_over;          /* it had ranks before we opened it */
    struct map admitted;          /* then: see outdated.h */
    bool may_be_behind;           /* the published file could not be read */
    bool is_finished, has_refuge;
    bool has_seen_store, is_store_hidden;
};

/* The files that this collector has open, by id. */
static struct map open_files;

struct node_file *node_file_create(const char *runtime, const struct run_facts *facts)
{
    struct node_file *file = must_calloc(1, sizeof *file);
    file->runtime = runtime;
    file->facts = facts;
    return file;
}

static void name_generation(struct node_file *file, uint64_t host_id, int generation)
{
    const struct run_facts *facts = file->facts;
    AUTO_FREE char *job = layout_escape(facts->job), *node = layout_escape(facts->node);
    uint64_t host = hash_spread(hash_text(host_id, file->runtime)) >> 32;
    free(file->run_key);
    free(file->destination);
    file->run_key =
        generation == 1 ? must_strdup(facts->key) : must_format("%s-%d", facts->key, generation);
    file->destination = must_format("%s/%s/%s/%s-%08" PRIx64 LAYOUT_WHOLE, facts->store, job,
                                    file->run_key, node, host);
    file->id = hash_text(HASH_START, file->destination);
}

/* perfq may have it for a moment, to publish what a dead collector left. */
static struct working *open_working(struct node_file *file, struct error *error)
{
    AUTO_FREE char *path = must_format("%s/%016" PRIx64 WORKING_SUFFIX, file->runtime, file->id);
    int64_t deadline = clock_ms() + LOCK_WAIT_MS;
    struct working *working;
    while (!(working = working_open(path, error)) && errno == EWOULDBLOCK && clock_ms() < deadline)
        poll(NULL, 0, 5);
    if (working || errno == EWOULDBLOCK)
        return working;
    file->runtime_problem = *error;
    return working_open_in_memory(path, error);
}

/* Ranks can come after a node's others have gone and their file is published. */
static int adopt_published(struct node_file *file, struct error *error)
{
    struct working *working = file->working;
    AUTO_DB sqlite3 *later = NULL;
    int64_t nodes;
    file->is_finished = false;
    if (db_integer(working_db(working), "SELECT count(*) FROM node", &nodes, error) < 0)
        return -1;
    file->is_finished = nodes == 0;
    int result = publish_find_later(working_db(working), file->destination, &later, error);
    /* A store that fails can do so for long, and the results must be kept meanwhile. */
    file->may_be_behind = result < 0 && (errno == EIO || errno == ESTALE);
    if (result < 0 && !file->may_be_behind)
        return -1;
    file->was_taken_over = nodes > 0 || later;
    if (!later)
        return 0;
    file->is_finished = true;
    if (db_copy(working_db(working), later, &file->runtime_problem) == 0)
        return 0;
    return working_move_to_memory(working, error) < 0 ? -1
                                                      : db_copy(working_db(working), later, error);
}

/* 1 if so. */
static int holds_other_process(sqlite3 *db, const struct snapshot *snapshot, struct error *error)
{
    int64_t found = 0;
    AUTO_STATEMENT sqlite3_stmt *query =
        db_prepare(db, "SELECT 1 FROM process WHERE rank = ? AND token <> ?", error);
    for (size_t i = 0; query && !found && i < snapshot->records.count; i++) {
        const struct record *record = &snapshot->records.items[i];
        if (db_step(query, &found, error, "ii", (int64_t)record->rank, (int64_t)record->token) < 0)
            return -1;
    }
    return query ? (int)found : -1;
}

/* 1 if the name is another run's. */
static int take_up(struct node_file *file, const struct snapshot *snapshot, struct error *error)
{
    int result = adopt_published(file, error);
    if (result < 0 && errno == DB_DAMAGED) {
        error_set(&file->runtime_problem, "the working file was damaged");
        result = working_start_over(file->working, error) < 0 ? -1 : adopt_published(file, error);
    }
    return result == 0 && file->was_taken_over
               ? holds_other_process(working_db(file->working), snapshot, error)
               : result;
}

/* A launcher's key can come round again, as when one step runs two programs in turn. A file that
 * has one of our ranks under another process is an earlier run's, so we take the next name. */
static int open_own_generation(struct node_file *file, const struct snapshot *snapshot,
                               struct error *error)
{
    uint64_t host_id = proc_host_id();
    if (!host_id)
        return error_errno(error, "cannot name the node's file");
    for (int generation = 1; generation <= GENERATIONS; generation++) {
        name_generation(file, host_id, generation);
        if (map_get(&open_files, file->id))
            continue;
        if (!(file->working = open_working(file, error))) {
            if (errno == EWOULDBLOCK)
                continue;
            return -1;
        }
        int is_taken = take_up(file, snapshot, error);
        if (is_taken == 0) {
            map_put(&open_files, file->id, file);
            return 0;
        }
        working_close(TAKE(file->working), file->is_finished);
        if (is_taken < 0)
            return -1;
    }
    return error_set(error, "job %s has more than %d runs with one key", file->facts->job,
                     GENERATIONS);
}

static char *own_user_name(void)
{
    const struct passwd *account = getpwuid(geteuid());
    return account ? must_strdup(account->pw_name) : must_format("%u", geteuid());
}

static int write_all(struct node_file *file, const struct snapshot *snapshot, enum save what,
                     struct error *error)
{
    sqlite3 *db = working_db(file->working);
    struct snapshot current = {0};
    int result = 0;
    if (file->was_taken_over) {
        result = outdated_leave_out(db, snapshot, &file->admitted, &current, error);
        snapshot = &current;
    }
    struct node_row node = {file->facts, file->run_key, file->user, file->destination};
    const char *problem = file->is_store_hidden ? "the store is not seen outside the job" : NULL;
    struct trace_save save = {file->facts,       snapshot, db,
                              file->destination, problem,  what != SAVE_STORE};
    if (result == 0 && (result = writer_write(db, &node, snapshot, error)) == 0)
        result = trace_save(&file->trace, &save, error);
    free(current.records.items);
    return result;
}

static int store(struct node_file *file, const struct snapshot *snapshot, enum save what,
                 struct error *error)
{
    if (!file->working && open_own_generation(file, snapshot, error) < 0)
        return -1;
    if (!file->user)
        file->user = own_user_name();
    file->is_finished = false;

    if (write_all(file, snapshot, what, error) == 0)
        return 0;
    if (working_is_in_memory(file->working))
        return -1;
    file->runtime_problem = *error;
    if (working_move_to_memory(file->working, error) < 0)
        return -1;
    return write_all(file, snapshot, what, error);
}

/* Makes the results readable on this node, and says where. */
static void take_refuge(struct node_file *file, struct error *problem)
{
    size_t size;
    struct error error;
    AUTO_FREE char *refuge = publish_refuge_of(file->runtime, file->destination);
    file->has_refuge = publish_whole(working_db(file->working), refuge, &size, &error) == 0;
    if (file->has_refuge)
        error_set(problem, "%s; the results stay on %s, in the store %s/" PUBLISH_REFUGE,
                  problem->text, file->facts->node, file->runtime);
    else
        error_set(problem, "%s; nor can the results stay on %s: %s", problem->text,
                  file->facts->node, error.text);
}

/* A job can have mounts of its own, and we would publish where it never looks. */
static void look_at_store(struct node_file *file, uint64_t inode)
{
    struct stat status;
    if (!inode || file->has_seen_store)
        return;
    file->has_seen_store = true;
    file->is_store_hidden = stat(file->facts->store, &status) < 0 || status.st_ino != inode;
}

static int check_store(struct node_file *file, struct error *problem)
{
    if (file->is_store_hidden)
        return error_set(problem, "the store %s cannot be seen from outside the job",
                         file->facts->store);
    AUTO_DB sqlite3 *later = NULL;
    if (file->may_be_behind &&
        publish_find_later(working_db(file->working), file->destination, &later, problem) < 0)
        return -1;
    if (later)
        return error_set(problem, "%s has other results, which could not be read in time",
                         file->destination);
    file->may_be_behind = false;
    return 0;
}

static int publish(struct node_file *file, enum save what, struct saved *saved)
{
    sqlite3 *db = working_db(file->working);
    bool is_barred = check_store(file, &saved->problem) < 0;
    if (what == SAVE_DIGEST)
        return is_barred
                   ? -1
                   : publish_digest(db, file->destination, &saved->digest_size, &saved->problem);

    int64_t running = 1;
    if (what == SAVE_FINAL && working_settle(file->working, &running, &saved->problem) < 0)
        running = 1;
    if (is_barred ||
        publish_whole(db, file->destination, &saved->whole_size, &saved->problem) < 0) {
        take_refuge(file, &saved->problem);
        return -1;
    }
    file->is_finished = running == 0;
    return 0;
}

struct saved node_file_save(struct node_file *file, const struct snapshot *snapshot, enum save what)
{
    struct saved saved = {0};
    look_at_store(file, snapshot->store_inode);
    saved.stored = store(file, snapshot, what, &saved.problem) == 0;
    if (!saved.stored) {
        error_set(&saved.problem, "cannot store the results: %s", saved.problem.text);
        saved.is_only_in_memory = true;
        return saved;
    }
    saved.whole_size = working_size(file->working);
    saved.published = what != SAVE_STORE && publish(file, what, &saved) == 0;
    bool has_last_home = saved.published || (file->is_store_hidden && file->has_refuge);
    saved.is_only_in_memory = !has_last_home && !working_outlasts_us(file->working);
    if (saved.published && working_is_in_memory(file->working))
        error_set(&saved.problem,
                  "cannot write to the runtime directory %s (%s); the results were kept in "
                  "memory, and are published",
                  file->runtime, file->runtime_problem.text);
    else if (saved.published)
        saved.problem.text[0] = '\0';
    return saved;
}

struct saved node_file_rehearse(struct node_file *file, const struct snapshot *snapshot)
{
    struct error ignored;
    if (open_own_generation(file, snapshot, &ignored) < 0)
        return (struct saved){0};
    if (!file->was_taken_over)
        return node_file_save(file, snapshot, SAVE_STORE);
    map_remove(&open_files, file->id);
    working_close(TAKE(file->working), file->is_finished);
    return (struct saved){0};
}

void node_file_destroy(struct node_file *file, bool withdraw)
{
    trace_save_close(file->trace, withdraw);
    if (file->working) {
        AUTO_FREE char *refuge = publish_refuge_of(file->runtime, file->destination);
        if (withdraw)
            publish_withdraw(file->destination);
        if (file->has_refuge && (withdraw || file->is_finished))
            publish_withdraw(refuge);
        working_close(file->working, withdraw || file->is_finished);
        map_remove(&open_files, file->id);
    }
    map_clear(&file->admitted);
    free(file->user);
    free(file->run_key);
    free(file->destination);
    free(file);
}
