#include "sql/read/node.h"

#include <pthread.h>
#include <string.h>
#include <sys/param.h>

#include "sql/layout.h"
#include "sql/read/mount.h"
#include "support/alloc.h"
#include "support/parallel.h"
#include "support/progress.h"
#include "support/text.h"

/* On NFS, a file that was replaced while we had it open fails with ESTALE. */
#define ATTEMPTS 4
#define NODES_WORTH_A_THREAD 16

/* One pass over a run's nodes. */
struct pass {
    struct node_reading reading;
    struct texts stems;
    bool has_digests;
    struct drive digests[NODE_READERS], wholes[NODE_READERS];

    pthread_mutex_t lock;
    pthread_cond_t is_due[NODE_READERS]; /* by a node's number, of which as many are open */
    size_t current; /* the node whose turn it is, which alone may change what follows */
    size_t read;
    struct texts *problems;
    struct progress progress;
};

struct turn {
    struct pass *pass;
    size_t number, reader;
    struct texts problems;
};

/* A pass takes the drive from here, and leaves it for the next. */
static _Thread_local struct drive *spare;

void node_share_drive(struct drive *drive)
{
    spare = drive;
}

static void swap_with_spare(struct drive *drive)
{
    if (!spare || drive->set_up)
        return;
    struct drive own = *drive;
    *drive = *spare;
    *spare = own;
}

static void pass_clear(struct pass *pass)
{
    swap_with_spare(&pass->wholes[0]);
    for (size_t i = 0; i < NODE_READERS; i++) {
        drive_close(&pass->digests[i]);
        drive_close(&pass->wholes[i]);
    }
    texts_clear(&pass->stems);
    progress_end(&pass->progress);
}

static void await(const struct turn *turn)
{
    struct pass *pass = turn->pass;
    pthread_mutex_lock(&pass->lock);
    while (pass->current != turn->number)
        pthread_cond_wait(&pass->is_due[turn->number % NODE_READERS], &pass->lock);
    pthread_mutex_unlock(&pass->lock);
}

void node_await_turn(const struct node *node)
{
    await(node->turn);
}

static void file_close(struct node_file *file)
{
    KEEP_ERRNO;
    free(file->path);
    free(file->node);
    *file = (struct node_file){0};
}

int node_file_error(const struct node_file *file, struct error *error)
{
    db_error(file->db, error);
    return error_set(error, "cannot read %s: %s", file->path, error->text);
}

static int read_identity(struct node_file *file, struct error *error)
{
    sqlite3_stmt *row = db_prepare_kept(file->db, "SELECT node, updated FROM nodes", error);
    if (!row)
        return -1;
    int result = sqlite3_step(row);
    if (result != SQLITE_ROW)
        return result == SQLITE_DONE ? error_set(error, "it names no node")
                                     : db_error(file->db, error);
    file->node = must_strdup(row_text(row, 0));
    file->updated = sqlite3_column_double(row, 1);
    sqlite3_reset(row);
    return 0;
}

/* A file that does not exist is no failure: it stays closed. */
static int file_open(struct node_file *file, struct drive *drive, const char *path,
                     struct error *error)
{
    if (drive_load(drive, path, error) < 0)
        return errno == ENOENT ? 0 : -1;
    file->path = must_strdup(path);
    file->db = drive->db;
    return read_identity(file, error);
}

static void file_open_or_note(struct node_file *file, struct drive *drive, const char *stem,
                              const char *suffix, struct texts *problems)
{
    AUTO_FREE char *path = must_format("%s%s", stem, suffix);
    struct error error;
    for (int attempt = 1; file_open(file, drive, path, &error) < 0; attempt++) {
        file_close(file);
        if (attempt == ATTEMPTS || errno != ESTALE) {
            error_set(&error, "cannot read %s: %s", path, error.text);
            texts_add_once(problems, error.text);
            return;
        }
    }
}

static bool read_node(struct turn *turn)
{
    struct pass *pass = turn->pass;
    const char *stem = pass->stems.items[turn->number];
    struct texts *problems = &turn->problems;
    for (int attempt = 1;; attempt++) {
        CLEANUP(file_close) struct node_file digest = {0};
        CLEANUP(file_close) struct node_file whole = {0};
        /* In this order, because a digest goes away only once the whole file is there. */
        if (pass->has_digests)
            file_open_or_note(&digest, &pass->digests[turn->reader], stem, LAYOUT_DIGEST, problems);
        file_open_or_note(&whole, &pass->wholes[turn->reader], stem, LAYOUT_WHOLE, problems);
        if (!digest.db && !whole.db)
            return false;

        bool digest_is_newer = digest.db && (!whole.db || digest.updated > whole.updated);
        struct node node = {digest_is_newer ? &digest : &whole, whole.db ? &whole : NULL, stem,
                            turn->reader, turn};
        struct error error;
        if (pass->reading.reader(&node, pass->reading.context, &error) == 0)
            return true;
        if (attempt == ATTEMPTS || errno != ESTALE) {
            texts_add_once(problems, error.text);
            return false;
        }
    }
}

static void take_node(size_t number, size_t reader, void *context)
{
    struct pass *pass = context;
    struct turn turn = {pass, number, .reader = reader};
    bool is_read = read_node(&turn);
    await(&turn);
    pass->read += is_read;
    texts_merge(pass->problems, &turn.problems);
    texts_clear(&turn.problems);
    progress_advance(&pass->progress, 1);
    pthread_mutex_lock(&pass->lock);
    pass->current++;
    pthread_mutex_unlock(&pass->lock);
    pthread_cond_signal(&pass->is_due[(number + 1) % NODE_READERS]);
}

bool node_is_file_name(const char *name)
{
    const char *suffix = strrchr(name, '.');
    return name[0] != '.' && suffix &&
           (strcmp(suffix, LAYOUT_WHOLE) == 0 || strcmp(suffix, LAYOUT_DIGEST) == 0);
}

static void list_names(const char *directory, struct texts *names, struct texts *problems)
{
    struct mount *mount = mount_of(directory);
    if (mount) {
        mount->list(mount, names);
        return;
    }
    AUTO_CLOSEDIR DIR *entries = opendir(directory);
    if (!entries && errno != ENOENT && errno != ENOTDIR)
        texts_add(problems, "cannot read %s: %s", directory, strerror(errno));
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        texts_add(names, "%s", entry->d_name);
}

static void find_stems(struct pass *pass, const char *directory)
{
    const char *wanted = pass->reading.name;
    AUTO_FREE char *escaped = layout_escape(wanted ? wanted : "");
    AUTO_FREE char *prefix = must_format("%s%s", escaped, wanted ? "-" : "");
    AUTO_TEXTS struct texts names = {0};
    list_names(directory, &names, pass->problems);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (!node_is_file_name(name) || !text_starts_with(name, prefix))
            continue;
        const char *suffix = strrchr(name, '.');
        texts_add(&pass->stems, "%s/%.*s", directory, (int)(suffix - name), name);
        pass->has_digests |= strcmp(suffix, LAYOUT_DIGEST) == 0;
    }
    texts_sort_unique(&pass->stems);
}

size_t node_read(const char *directory, struct node_reading reading, struct texts *problems)
{
    CLEANUP(pass_clear)
    struct pass pass = {
        .reading = reading,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .problems = problems,
    };
    for (size_t i = 0; i < NODE_READERS; i++) {
        pass.is_due[i] = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
        pass.digests[i] = pass.wholes[i] =
            (struct drive){.set_up = reading.set_up, .context = reading.context};
    }
    swap_with_spare(&pass.wholes[0]);
    find_stems(&pass, directory);
    size_t count = pass.stems.count;
    pass.progress = progress_begin("Reading nodes", count);
    /* This share of the nodes makes for at most NODE_READERS - 1 further threads. */
    size_t share = MAX(NODES_WORTH_A_THREAD, count / NODE_READERS + 1);
    bool is_shared = reading.takes_turns && !spare && !mount_of(directory);
    parallel_run(count, is_shared ? share : SIZE_MAX, take_node, &pass);
    return pass.read;
}

size_t node_read_all(const char *directory, node_reader *reader, void *context,
                     struct texts *problems)
{
    return node_read(directory, (struct node_reading){reader, .context = context}, problems);
}

size_t node_read_named(const char *directory, const char *name, node_reader *reader, void *context,
                       struct texts *problems)
{
    return node_read(directory, (struct node_reading){reader, context, .name = name}, problems);
}
