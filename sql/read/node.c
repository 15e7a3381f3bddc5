#include "sql/read/node.h"

#include <string.h>
#include <sys/stat.h>

#include "sql/layout.h"
#include "support/alloc.h"
#include "support/progress.h"
#include "support/text.h"

/* On NFS, a file that was replaced while we had it open fails with ESTALE. */
#define ATTEMPTS 4

static void file_close(struct node_file *file)
{
    KEEP_ERRNO;
    sqlite3_close_v2(file->db);
    free(file->path);
    free(file->node);
    *file = (struct node_file){0};
}

int node_file_error(const struct node_file *file, struct error *error)
{
    db_error(file->db, error);
    return error_set(error, "cannot read %s: %s", file->path, error->text);
}

/* SQLite notices missing pages, but fills a part of one with zeros. */
static int check_length(sqlite3 *db, off_t length, struct error *error)
{
    int64_t page_size;
    if (db_integer(db, "PRAGMA page_size", &page_size, error) < 0)
        return -1;
    return length % page_size == 0 ? 0 : error_set(error, "it is cut short");
}

static int read_identity(struct node_file *file, struct error *error)
{
    AUTO_STATEMENT sqlite3_stmt *row =
        db_prepare(file->db, "SELECT node, updated FROM nodes", error);
    if (!row)
        return -1;
    int result = sqlite3_step(row);
    if (result != SQLITE_ROW)
        return result == SQLITE_DONE ? error_set(error, "it names no node")
                                     : db_error(file->db, error);
    file->node = must_strdup(row_text(row, 0));
    file->updated = sqlite3_column_double(row, 1);
    return 0;
}

/* A file that does not exist is no failure: it stays closed. */
static int file_open(struct node_file *file, const char *path, struct error *error)
{
    struct stat facts;
    if (stat(path, &facts) < 0)
        return errno == ENOENT ? 0 : error_set(error, "%s", strerror(errno));
    errno = 0;
    if (!S_ISREG(facts.st_mode))
        return error_set(error, "it is not a file");
    file->path = must_strdup(path);
    file->db = db_open_published(path, error);
    if (!file->db || check_length(file->db, facts.st_size, error) < 0)
        return -1;
    return read_identity(file, error);
}

static void file_open_or_note(struct node_file *file, const char *stem, const char *suffix,
                              struct texts *problems)
{
    AUTO_FREE char *path = must_format("%s%s", stem, suffix);
    struct error error;
    for (int attempt = 1; file_open(file, path, &error) < 0; attempt++) {
        file_close(file);
        if (attempt == ATTEMPTS || (errno != ESTALE && errno != ENOENT)) {
            error_set(&error, "cannot read %s: %s", path, error.text);
            texts_add_once(problems, error.text);
            return;
        }
    }
}

static bool read_node(const char *stem, node_reader *reader, void *context, struct texts *problems)
{
    for (int attempt = 1;; attempt++) {
        CLEANUP(file_close) struct node_file digest = {0};
        CLEANUP(file_close) struct node_file whole = {0};
        /* In this order, because a digest goes away only once the whole file is there. */
        file_open_or_note(&digest, stem, LAYOUT_DIGEST, problems);
        file_open_or_note(&whole, stem, LAYOUT_WHOLE, problems);
        if (!digest.db && !whole.db)
            return false;

        bool digest_is_newer = digest.db && (!whole.db || digest.updated > whole.updated);
        struct node node = {digest_is_newer ? &digest : &whole, whole.db ? &whole : NULL};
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

static size_t read_nodes(const char *directory, const char *prefix, node_reader *reader,
                         void *context, struct texts *problems)
{
    AUTO_CLOSEDIR DIR *entries = opendir(directory);
    if (!entries) {
        if (errno != ENOENT && errno != ENOTDIR)
            texts_add(problems, "cannot read %s: %s", directory, strerror(errno));
        return 0;
    }
    AUTO_TEXTS struct texts stems = {0};
    for (const struct dirent *entry; (entry = readdir(entries));) {
        const char *name = entry->d_name;
        if (node_is_file_name(name) && text_starts_with(name, prefix))
            texts_add(&stems, "%s/%.*s", directory, (int)(strrchr(name, '.') - name), name);
    }
    texts_sort_unique(&stems);

    size_t read = 0;
    AUTO_PROGRESS struct progress step = progress_begin("Reading nodes", stems.count);
    for (size_t i = 0; i < stems.count; i++) {
        read += read_node(stems.items[i], reader, context, problems);
        progress_advance(&step, 1);
    }
    return read;
}

size_t node_read_all(const char *directory, node_reader *reader, void *context,
                     struct texts *problems)
{
    return read_nodes(directory, "", reader, context, problems);
}

size_t node_read_named(const char *directory, const char *name, node_reader *reader, void *context,
                       struct texts *problems)
{
    AUTO_FREE char *escaped = layout_escape(name), *prefix = must_format("%s-", escaped);
    return read_nodes(directory, prefix, reader, context, problems);
}
