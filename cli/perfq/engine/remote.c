#include "cli/perfq/engine/remote.h"

#include <inttypes.h>
#include <pwd.h>
#include <string.h>

#include "cli/perfq/engine/receipts.h"
#include "cli/perfq/engine/stand_in.h"
#include "sql/find/store.h"
#include "sql/layout.h"
#include "sql/read/mount.h"
#include "support/pattern.h"
#include "support/text.h"

#define MOST_USERS_NAMED 5

struct remote {
    struct mount mount; /* first, so that its functions find the rest */
    struct engine *engine;
    struct pulled *pulled;
    ARRAY(struct history_entry) entries; /* of the job's runs, without their texts */
    struct job *job;                     /* while one is looked for */
};

struct remote *remote_open(const char *url, const char *credentials, struct error *error)
{
    struct engine *engine = engine_open(url, credentials, error);
    return engine ? must_copy(&(struct remote){.engine = engine}, sizeof(struct remote)) : NULL;
}

void remote_destroy(struct remote *remote)
{
    if (!remote)
        return;
    mount_remove(&remote->mount);
    pulled_destroy(remote->pulled);
    engine_destroy(remote->engine);
    free(remote->entries.items);
    free(remote);
}

int remote_each_run(struct remote *remote, history_visitor *visit, void *context,
                    struct error *error)
{
    if (receipts_check(remote->engine, "1 = 1", error) < 0)
        return -1;
    return history_each(remote->engine, "1 = 1", false, visit, context, error);
}

static int take_run(const struct run *run, const struct history_entry *entry, void *context,
                    struct error *error)
{
    (void)error;
    static unsigned serial; /* diff may have the same run twice */
    struct remote *remote = context;
    struct run *own = array_push(&remote->job->runs);
    *own = *run;
    own->job = must_strdup(run->job);
    own->user = must_strdup(run->user);
    own->program = must_strdup(run->program);
    own->directory = must_format("%s#%u", engine_url(remote->engine), ++serial);
    *array_push(&remote->entries) = *entry;
    return 0;
}

/* The users who have such a job, and the likeliest one. */
struct matches {
    const char *pattern, *me;
    struct texts users;
    char *condition; /* on that user and their job */
};

static void matches_clear(struct matches *matches)
{
    texts_clear(&matches->users);
    free(matches->condition);
}

static int take_match(const struct wire_value *row, void *context, struct error *error)
{
    (void)error;
    struct matches *matches = context;
    if (matches->pattern && !pattern_matches(matches->pattern, row[0].text))
        return 0;
    texts_add(&matches->users, "%s", row[0].text);
    if (matches->condition && strcmp(row[0].text, matches->me) != 0)
        return 0;
    AUTO_FREE char *user = wire_quote(row[0].text, '\''), *job = wire_quote(row[1].text, '\'');
    free(matches->condition);
    matches->condition = must_format("user = %s AND job = %s", user, job);
    return 0;
}

/* As in a store, a job's id goes before an alias, and of those the latest holds. */
static int find_matches(struct engine *engine, const char *id, struct matches *matches,
                        struct error *error)
{
    AUTO_FREE char *escaped = layout_escape(id ? id : "");
    AUTO_FREE char *job = wire_quote(id ? id : "", '\''), *alias = wire_quote(escaped, '\'');
    AUTO_FREE char *named = id ? must_format("job = %s OR (alias = %s AND alias != '')", job, alias)
                               : must_strdup("1 = 1");
    AUTO_FREE char *sql =
        must_format("SELECT user, argMax(job, (job = %s, start)) FROM runs WHERE %s"
                    " GROUP BY user ORDER BY max(start) DESC",
                    job, named);
    if (receipts_check(engine, named, error) < 0)
        return -1;
    return engine_select(engine, sql, "tt", take_match, matches, error);
}

static int read_job(struct remote *remote, const char *id, const char *user, struct error *error)
{
    const struct passwd *caller = getpwuid(geteuid());
    AUTO_FREE char *me = must_strdup(caller ? caller->pw_name : "");
    CLEANUP(matches_clear) struct matches matches = {.pattern = user, .me = me};
    if (find_matches(remote->engine, id, &matches, error) < 0)
        return -1;
    if (!matches.condition)
        return 0;
    if (id && matches.users.count > 1 && !texts_contain(&matches.users, me)) {
        texts_sort_unique(&matches.users);
        AUTO_FREE char *users = texts_join(&matches.users, ", ", MOST_USERS_NAMED);
        return error_set(error, "several users have a job %s; --user takes %s", id, users);
    }
    return history_each(remote->engine, matches.condition, true, take_run, remote, error);
}

int remote_find_job(struct remote *remote, const char *name, const char *user, struct job *job,
                    struct error *error)
{
    job_clear(job);
    remote->entries.count = 0;
    remote->job = job;
    if (read_job(remote, name, user, error) < 0)
        return -1;
    int number = 0;
    AUTO_FREE char *id = name && job->runs.count == 0 ? store_split_name(name, &number) : NULL;
    return id && read_job(remote, id, user, error) < 0 ? -1 : number;
}

/* The numbers keep the order that the files' names had. */
static void list_files(struct mount *mount, struct texts *names)
{
    const struct pulled *pulled = ((struct remote *)mount)->pulled;
    for (size_t i = 0; i < pulled_file_count(pulled); i++) {
        int64_t file = pulled_file(pulled, i);
        texts_add(names, "%010" PRId64 "%s", file / 2, file % 2 ? LAYOUT_DIGEST : LAYOUT_WHOLE);
    }
}

static int load_file(struct mount *mount, const char *name, sqlite3 **db, struct error *error)
{
    struct pulled *pulled = ((struct remote *)mount)->pulled;
    int64_t file = 2 * strtoll(name, NULL, 10) + text_ends_with(name, LAYOUT_DIGEST);
    if (!pulled_has_file(pulled, file)) {
        errno = ENOENT;
        return error_set(error, "there is no such file");
    }
    int result = *db || (*db = stand_in_open(pulled, error)) ? stand_in_load(*db, file, error) : -1;
    errno = 0;
    return result;
}

int remote_mount(struct remote *remote, const struct run *run, struct merge_scope scope,
                 struct error *error)
{
    if (!remote->pulled) {
        remote->pulled =
            pulled_create(remote->engine, run, &remote->entries.items[run->number - 1], error);
        if (!remote->pulled)
            return -1;
        remote->mount = (struct mount){run->directory, list_files, load_file, NULL};
        mount_add(&remote->mount);
    }
    pulled_select(remote->pulled, scope);
    return 0;
}

int remote_check(const struct remote *remote, struct error *error)
{
    return remote && remote->pulled ? pulled_check(remote->pulled, error) : 0;
}
