#include "sql/read/node.h"

#include <string.h>

#include "sql/layout.h"
#include "sql/read/mount.h"
#include "support/alloc.h"
#include "support/progress.h"
#include "support/text.h"

/* On NFS, a file that was replaced while we had it open fails with ESTALE. */
#define ATTEMPTS 4

/* One pass over a run's nodes. */
struct pass {
    struct drive digests, wholes;
    bool has_digests;
    struct texts *problems;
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
    swap_with_spare(&pass->wholes);
    drive_close(&pass->digests);
    drive_close(&pass->wholes);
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

static bool read_node(struct pass *pass, const char *stem, node_reader *reader, void *context)
{
    struct texts *problems = pass->problems;
    for (int attempt = 1;; attempt++) {
        CLEANUP(file_close) struct node_file digest = {0};
        CLEANUP(file_close) struct node_file whole = {0};
        /* In this order, because a digest goes away only once the whole file is there. */
        if (pass->has_digests)
            file_open_or_note(&digest, &pass->digests, stem, LAYOUT_DIGEST, problems);
        file_open_or_note(&whole, &pass->wholes, stem, LAYOUT_WHOLE, problems);
        if (!digest.db && !whole.db)
            return false;

        bool digest_is_newer = digest.db && (!whole.db || digest.updated > whole.updated);
        struct node node = {digest_is_newer ? &digest : &whole, whole.db ? &whole : NULL, stem};
        struct error error;
        if (reader(&node, context, &error) == 0)
            return true;
        if (attempt == ATTEMPTS || errno != ESTALE) {
            texts_add_once(problems, error.text);
            return false;
        }
    }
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

static size_t read_nodes(const char *directory, const char *prefix, drive_set_up *set_up,
                         node_reader *reader, void *context, struct texts *problems)
{
    const struct drive empty = {.set_up = set_up, .context = context};
    CLEANUP(pass_clear) struct pass pass = {empty, empty, .problems = problems};
    swap_with_spare(&pass.wholes);
    AUTO_TEXTS struct texts names = {0};
    AUTO_TEXTS struct texts stems = {0};
    list_names(directory, &names, problems);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (!node_is_file_name(name) || !text_starts_with(name, prefix))
            continue;
        const char *suffix = strrchr(name, '.');
        texts_add(&stems, "%s/%.*s", directory, (int)(suffix - name), name);
        pass.has_digests |= strcmp(suffix, LAYOUT_DIGEST) == 0;
    }
    texts_sort_unique(&stems);

    size_t read = 0;
    AUTO_PROGRESS struct progress step = progress_begin("Reading nodes", stems.count);
    for (size_t i = 0; i < stems.count; i++) {
        read += read_node(&pass, stems.items[i], reader, context);
        progress_advance(&step, 1);
    }
    return read;
}

size_t node_read_all(const char *directory, node_reader *reader, void *context,
                     struct texts *problems)
{
    return read_nodes(directory, "", NULL, reader, context, problems);
}

size_t node_read_all_with(const char *directory, drive_set_up *set_up, node_reader *reader,
                          void *context, struct texts *problems)
{
    return read_nodes(directory, "", set_up, reader, context, problems);
}

size_t node_read_named(const char *directory, const char *name, node_reader *reader, void *context,
                       struct texts *problems)
{
    AUTO_FREE char *escaped = layout_escape(name), *prefix = must_format("%s-", escaped);
    return read_nodes(directory, prefix, NULL, reader, context, problems);
}
