#include "sql/trace/file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "sql/marks.h"
#include "support/files.h"

#define OPEN_FLAGS (O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)
#define LONGEST_TEXT 16384
#define MOST_GIVEN_BACK ((uint64_t)64 << 20)

static void add_text(struct bytes *bytes, const char *text)
{
    if (text)
        bytes_add(bytes, text, strnlen(text, LONGEST_TEXT));
    *array_push(bytes) = '\0';
}

void trace_file_put_path(struct bytes *bytes, uint32_t id, uint32_t parent,
                         const struct trace_routine *routine)
{
    struct trace_path path = {id, parent, (uint32_t)routine->line};
    bytes_add(bytes, &path, sizeof path);
    add_text(bytes, routine->name);
    add_text(bytes, routine->group);
    add_text(bytes, routine->site);
    add_text(bytes, routine->file);
}

static void note_entry(struct trace_file *file, struct trace_entry entry)
{
    if (entry.record.kind == RECORD_EVENTS && entry.record.size)
        *array_push(&file->chunks) = entry;
}

/* A collector that was killed may have left half a record, or half a head. */
static int find_end(struct trace_file *file)
{
    struct stat status;
    struct trace_head head;
    if (fstat(file->fd, &status) < 0)
        return error_set(&file->failure, "%s", strerror(errno));
    if ((size_t)status.st_size >= sizeof head) {
        if (trace_head_read(file->fd, &head, &file->failure) < 0)
            return -1;
        file->written = sizeof head;
    }
    struct error ignored;
    struct trace_entry entry;
    while (file->written && trace_entry_read(file->fd, (uint64_t)status.st_size, &file->written,
                                             &entry, &ignored) > 0)
        note_entry(file, entry);
    return ftruncate(file->fd, (off_t)file->written) < 0
               ? error_set(&file->failure, "%s", strerror(errno))
               : 0;
}

void trace_file_open(struct trace_file *file, const char *path, struct trace_head head)
{
    *file = (struct trace_file){.path = must_strdup(path), .fd = open(path, OPEN_FLAGS)};
    if (file->fd >= 0 && find_end(file) < 0)
        return;
    trace_head_seal(&head);
    if (!file->written)
        bytes_add(&file->pending, &head, sizeof head);
}

void trace_file_close(struct trace_file *file)
{
    cleanup_close(&file->fd);
    free(file->path);
    free(file->pending.items);
    free(file->chunks.items);
    *file = (struct trace_file){.fd = -1};
}

void trace_file_add(struct trace_file *file, struct trace_record *record)
{
    if (!file->failure.text[0]) {
        note_entry(file, (struct trace_entry){*record, trace_file_size(file) + sizeof *record});
        bytes_add(&file->pending, record, sizeof *record + record->size);
    }
    free(record);
}

void trace_file_add_bytes(struct trace_file *file, enum record_kind kind, uint64_t image,
                          struct bytes *bytes)
{
    struct trace_record like = {.kind = kind, .image = image};
    if (bytes->count > 0 && bytes->count <= TRACE_RECORD_SIZE)
        trace_file_add(file, trace_record_make(&like, bytes->items, bytes->count));
    free(bytes->items);
    *bytes = (struct bytes){0};
}

struct trace_record *trace_file_load(const struct trace_file *file, const struct trace_entry *chunk)
{
    struct error ignored;
    size_t size = sizeof chunk->record;
    if (chunk->offset <= file->written)
        return trace_entry_load(file->fd, chunk, &ignored);
    return must_copy(file->pending.items + (chunk->offset - size - file->written),
                     size + chunk->record.size);
}

static int create(struct trace_file *file)
{
    struct error ignored;
    AUTO_FREE char *directory = must_directory_of(file->path);
    if (mark_new_run(directory, &ignored) < 0)
        return -1;
    return file->fd = open(file->path, OPEN_FLAGS | O_CREAT | O_EXCL, 0600);
}

static int write_pending(struct trace_file *file)
{
    if (file->fd < 0 && create(file) < 0)
        return -1;
    for (size_t done = 0; done < file->pending.count;) {
        ssize_t length =
            TEMP_FAILURE_RETRY(pwrite(file->fd, file->pending.items + done,
                                      file->pending.count - done, (off_t)(file->written + done)));
        if (length < 0)
            return -1;
        done += (size_t)length;
    }
    /* NFS sends a file's data, and tells of a full disk, when any descriptor of it is closed. */
    int copy = fcntl(file->fd, F_DUPFD_CLOEXEC, 0);
    return copy < 0 ? fdatasync(file->fd) : close(copy);
}

/* Keeps the chunks that end within `size` bytes, and what lies before the others. */
static void cut_back(struct trace_file *file, uint64_t size)
{
    for (; file->chunks.count > 0; file->chunks.count--) {
        const struct trace_entry *last = &file->chunks.items[file->chunks.count - 1];
        if (last->offset + last->record.size <= size)
            break;
        file->written = MIN(file->written, last->offset - sizeof last->record);
    }
    if (file->fd < 0)
        return;
    /* Removing it is not enough: a file keeps its room while it is open. */
    bool is_cut = ftruncate(file->fd, (off_t)file->written) == 0;
    if (!file->written)
        unlink(file->path);
    if (!is_cut || !file->written)
        cleanup_close(&file->fd);
}

int trace_file_flush(struct trace_file *file)
{
    if (file->failure.text[0])
        return -1;
    if (file->pending.count == 0 || write_pending(file) == 0) {
        file->written += file->pending.count;
        file->pending.count = 0;
        return 0;
    }
    /* The profile and the job's own output are worth more, and need the room. */
    bool lacks_room = errno == ENOSPC || errno == EDQUOT;
    error_set(&file->failure, "%s", strerror(errno));
    file->pending.count = 0;
    cut_back(file, file->written - (lacks_room ? MIN(file->written / 2, MOST_GIVEN_BACK) : 0));
    return -1;
}
