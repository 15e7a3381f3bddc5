#include "sql/trace/format.h"

#include <inttypes.h>
#include <string.h>
#include <zstd.h>

#include "support/alloc.h"
#include "support/cleanup.h"

#define MAGIC "perfdtrc"
#define LEVEL 1 /* times are most of the bytes, and no level finds a pattern in them */

_Static_assert(sizeof(struct trace_head) == 128 && sizeof(struct trace_record) == 64,
               "the format has changed");

static uint32_t check_of(const void *from, const void *end)
{
    return (uint32_t)(hash_bytes(HASH_START, from, (size_t)((char *)end - (char *)from)) >> 32);
}

static int read_all(int fd, void *bytes, size_t size, uint64_t offset, struct error *error)
{
    ssize_t length = TEMP_FAILURE_RETRY(pread(fd, bytes, size, (off_t)offset));
    if (length < 0)
        return error_set(error, "%s", strerror(errno));
    return (size_t)length == size ? 0 : error_set(error, "it is cut short");
}

void trace_head_seal(struct trace_head *head)
{
    memcpy(head->magic, MAGIC, sizeof head->magic);
    head->version = TRACE_VERSION;
    head->check = check_of(&head->ticks, head + 1);
}

int trace_head_read(int fd, struct trace_head *head, struct error *error)
{
    if (read_all(fd, head, sizeof *head, 0, error) < 0)
        return -1;
    if (memcmp(head->magic, MAGIC, sizeof head->magic) != 0)
        return error_set(error, "it is not a trace");
    if (head->version != TRACE_VERSION)
        return error_set(error, "it has format %u, and this release of perfd reads format %d",
                         head->version, TRACE_VERSION);
    if (head->check != check_of(&head->ticks, head + 1))
        return error_set(error, "it is damaged at its start");
    head->node[sizeof head->node - 1] = '\0';
    return 0;
}

static size_t compress(void *frame, size_t room, const void *raw, size_t raw_size)
{
    static ZSTD_CCtx *context;
    if (!context && (context = ZSTD_createCCtx())) {
        ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, LEVEL);
        ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    }
    size_t size = context ? ZSTD_compress2(context, frame, room, raw, raw_size) : 0;
    if (!size || ZSTD_isError(size))
        abort(); /* with that much room, only memory can be lacking */
    return size;
}

struct trace_record *trace_record_make(const struct trace_record *like, const void *raw,
                                       size_t raw_size)
{
    size_t room = raw_size ? ZSTD_compressBound(raw_size) : 0;
    AUTO_FREE struct trace_record *record = must_calloc(1, sizeof *record + room);
    *record = *like;
    record->raw_size = (uint32_t)raw_size;
    record->size = raw_size ? (uint32_t)compress(record + 1, room, raw, raw_size) : 0;
    record->check = check_of(&record->kind, record + 1);
    return must_copy(record, sizeof *record + record->size);
}

static bool is_sound(const struct trace_record *record)
{
    size_t most = record->kind == RECORD_EVENTS ? TRACE_CHUNK_SIZE : TRACE_RECORD_SIZE;
    return record->check == check_of(&record->kind, record + 1) && record->raw_size <= most &&
           record->size <= ZSTD_compressBound(most);
}

int trace_entry_read(int fd, uint64_t size, uint64_t *offset, struct trace_entry *entry,
                     struct error *error)
{
    if (*offset >= size)
        return 0;
    entry->offset = *offset + sizeof entry->record;
    if (entry->offset <= size) {
        if (read_all(fd, &entry->record, sizeof entry->record, *offset, error) < 0)
            return -1;
        if (!is_sound(&entry->record))
            return error_set(error, "it is damaged at byte %" PRIu64, *offset);
    }
    if (entry->offset > size || entry->record.size > size - entry->offset)
        return error_set(error, "it is cut short, or is being written");
    *offset = entry->offset + entry->record.size;
    return 1;
}

struct trace_record *trace_entry_load(int fd, const struct trace_entry *entry, struct error *error)
{
    AUTO_FREE struct trace_record *record = must_calloc(1, sizeof *record + entry->record.size);
    *record = entry->record;
    return read_all(fd, record + 1, record->size, entry->offset, error) < 0 ? NULL : TAKE(record);
}

int trace_frame_read(int fd, const struct trace_entry *entry, void *raw, struct error *error)
{
    static ZSTD_DCtx *context;
    if (!context && !(context = ZSTD_createDCtx()))
        return error_set(error, "out of memory");
    AUTO_FREE struct trace_record *record = trace_entry_load(fd, entry, error);
    if (!record)
        return -1;
    size_t size = ZSTD_decompressDCtx(context, raw, record->raw_size, record + 1, record->size);
    return size == record->raw_size
               ? 0
               : error_set(error, "it is damaged near byte %" PRIu64, entry->offset);
}
