#include "cli/perfq/engine/push.h"

#include <string.h>

#include "proto/clock.h"
#include "sql/alias.h"
#include "sql/find/store.h"
#include "sql/layout.h"
#include "sql/read/node.h"
#include "support/hash.h"
#include "support/progress.h"
#include "support/text.h"

/* Many small runs go in one INSERT. This much work is lost if the push is stopped. */
#define COMMIT_EVERY_MS 5000

static void note_alias(const char *alias, const char *job, void *context)
{
    struct map *aliases = context;
    free(map_remove(aliases, hash_text(HASH_START, job)));
    must_put(aliases, hash_text(HASH_START, job), must_strdup(alias));
}

static const char *alias_of(const struct push *push, const struct run *run)
{
    AUTO_FREE char *name = layout_escape(run->job);
    const char *alias = map_get(&push->aliases, hash_text(HASH_START, name));
    return alias ? alias : "";
}

static int begin(struct push *push, struct error *error)
{
    push->error = error;
    push->committed_ms = clock_ms();
    alias_each(push->store, note_alias, &push->aliases);
    push->upload = upload_create(push->engine, error);
    return push->upload ? 0 : -1;
}

static void forget_waiting(struct push *push)
{
    for (size_t i = 0; i < push->waiting.count; i++) {
        free(push->waiting.items[i].job);
        free(push->waiting.items[i].program);
        free(push->waiting.items[i].user);
    }
    push->waiting.count = 0;
}

static int commit(struct push *push)
{
    if (upload_commit(push->upload, push->error) < 0)
        return -1;
    for (size_t i = 0; i < push->waiting.count; i++, push->sent++)
        push->tell(&push->waiting.items[i], push->context);
    forget_waiting(push);
    push->committed_ms = clock_ms();
    return 0;
}

/* Gives the run its owner, and has the inventory know that user's runs. */
static int adopt(struct push *push, struct run *run)
{
    run->user = push->owner ? (char *)push->owner : run->user;
    if (texts_contain(&push->inventory.users, run->user))
        return 0;
    if (commit(push) < 0)
        return -1;
    return inventory_read(&push->inventory, push->engine, run->user, push->only_job, push->error);
}

static void add_waiting(struct push *push, const struct run *run, const struct history_entry *entry)
{
    struct pushed *pushed = array_push(&push->waiting);
    *pushed =
        (struct pushed){must_strdup(run->job), must_strdup(run->program), must_strdup(run->user),
                        run->number,           run->ranks_reported,       0};
    for (size_t i = 0; i < KEPT_TABLES; i++)
        pushed->rows += entry->rows[i];
}

static int push_run(struct push *push, struct run run)
{
    if (run_is_running(&run)) {
        push->running++;
        return 0;
    }
    struct history_entry entry = {.run_key = text_basename(run.directory),
                                  .alias = alias_of(push, &run)};
    if (adopt(push, &run) < 0)
        return -1;
    if (!inventory_wants(&push->inventory, &run, &entry) && !push->is_forced) {
        if (!map_get(&push->inventory.receipts, history_id(&run, &entry)))
            upload_add_receipt(push->upload, &run, &entry);
        push->known++;
        return 0;
    }
    texts_merge(push->problems, &run.problems);
    int result = upload_add(push->upload, &run, &entry, push->error);
    if (result < 0)
        return -1;
    if (result > 0) {
        texts_add(push->problems, "%s.%d was not sent: %s", run.job, run.number, push->error->text);
        push->failed++;
        return 0;
    }
    inventory_add(&push->inventory, &run, &entry);
    add_waiting(push, &run, &entry);
    return clock_ms() - push->committed_ms < COMMIT_EVERY_MS ? 0 : commit(push);
}

static int push_runs(struct push *push, const struct job *job, const struct run *only)
{
    for (size_t i = 0; i < job->runs.count; i++) {
        if ((!only || only == &job->runs.items[i]) && push_run(push, job->runs.items[i]) < 0)
            return -1;
    }
    return 0;
}

int push_job(struct push *push, const struct job *job, const struct run *only, struct error *error)
{
    push->only_job = job_latest_run(job)->job;
    return begin(push, error) < 0 || push_runs(push, job, only) < 0 ? -1 : commit(push);
}

int push_store(struct push *push, struct error *error)
{
    AUTO_TEXTS struct texts directories = {0};
    if (begin(push, error) < 0)
        return -1;
    node_share_drive(&push->drive);
    store_list_jobs(push->store, &directories, push->problems);
    AUTO_PROGRESS struct progress step = progress_begin("Sending jobs", directories.count);
    for (size_t i = 0; i < directories.count; i++) {
        AUTO_JOB struct job job = {0};
        job_read(&job, directories.items[i], push->problems);
        if (push_runs(push, &job, NULL) < 0)
            return -1;
        progress_advance(&step, 1);
    }
    return commit(push);
}

void push_clear(struct push *push)
{
    node_share_drive(NULL);
    drive_close(&push->drive);
    upload_destroy(push->upload);
    inventory_clear(&push->inventory);
    MAP_FOREACH (slot, &push->aliases)
        free(slot->value);
    map_clear(&push->aliases);
    forget_waiting(push);
    free(push->waiting.items);
}
