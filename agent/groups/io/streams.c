#include "agent/groups/io/streams.h"

#include "support/cleanup.h"

/* The C library's list of open streams. */
extern EXPORT FILE *all_streams __asm__("_IO_list_all");
EXPORT void lock_all_streams(void) __asm__("_IO_list_lock");
EXPORT void unlock_all_streams(void) __asm__("_IO_list_unlock");

struct stream_mark stream_marks[STREAMS_MARKED];

static struct stream_mark *slot_of(const FILE *stream)
{
    unsigned fd = (unsigned)io_descriptor(stream);
    return fd < STREAMS_MARKED ? &stream_marks[fd] : NULL;
}

static bool is_followed(const struct stream_mark *mark, const FILE *stream)
{
    return mark && load_relaxed(&mark->stream) == stream && load_relaxed(&mark->follower);
}

static bool is_own(const struct stream_mark *mark, const FILE *stream)
{
    return is_followed(mark, stream) && load_relaxed(&mark->follower) == streams_this_thread();
}

/* Inlined code has a call for each byte. */
static void enter(const FILE *stream, int first, const char *from, const char *to)
{
    file_id file = from && from < to ? files_of(stream->_fileno) : 0;
    if (file)
        io_enter_move(file, first, (uint64_t)(to - from), (uint64_t)(to - from), 0);
}

/* A call that is not traced, such as error, may have flushed the buffer since the mark. */
static void count_since(struct stream_mark *mark, const FILE *stream, bool counts)
{
    const char *got = mark->got, *put = mark->put;
    stream_leave(mark, stream);
    if (!counts || stream->_mode > 0)
        return;
    if (got >= stream->_IO_read_base)
        enter(stream, FILE_READS, got, stream->_IO_read_ptr);
    if (put > stream->_IO_write_ptr && put <= stream->_IO_buf_end)
        put = stream->_IO_write_base;
    if (put >= stream->_IO_write_base)
        enter(stream, FILE_WRITES, put, stream->_IO_write_ptr);
}

static void tell_unseen(struct stream_mark *mark)
{
    if (!mark || !__atomic_test_and_set(&mark->is_told, __ATOMIC_RELAXED))
        perfd_traced_count_loss(LOSS_UNSEEN_IO);
}

/* For a stream that may not be seen again. */
static void tell_if_incomplete(struct stream_mark *mark, const FILE *stream, bool was_counted)
{
    bool has_inlined = mark && mark->stream == stream && load_relaxed(&mark->has_inlined);
    if (io_descriptor(stream) >= 0 && (stream->_mode > 0 || (has_inlined && !was_counted)))
        tell_unseen(mark);
}

struct stream_mark *streams_catch_up(struct stream_mark *mark, const FILE *stream,
                                     enum traced_state state)
{
    if (is_own(mark, stream)) {
        count_since(mark, stream, state == TRACED_OPEN);
        return mark;
    }
    /* Of two threads that come at once, the later one's exchange ends the following for good. */
    store_relaxed(&mark->follower, streams_this_thread());
    if (__atomic_exchange_n(&mark->stream, stream, __ATOMIC_SEQ_CST) == stream) {
        store_relaxed(&mark->follower, NULL);
        return NULL;
    }
    stream_leave(mark, stream);
    return mark;
}

void streams_note_inlined(const FILE *stream, enum traced_state state)
{
    struct stream_mark *mark = slot_of(stream);
    if (state != TRACED_OPEN || io_descriptor(stream) < 0)
        return;
    if (mark)
        store_relaxed(&mark->has_inlined, true);
    if (!is_own(mark, stream))
        tell_unseen(mark);
}

/* No other thread may use a stream that is being closed, so any can count its last bytes. */
void streams_close(const FILE *stream, enum traced_state state)
{
    struct stream_mark *mark = slot_of(stream);
    if (state == TRACED_OPEN) {
        if (is_followed(mark, stream))
            count_since(mark, stream, true);
        tell_if_incomplete(mark, stream, is_followed(mark, stream));
    }
    if (mark && state != TRACED_OWN)
        *mark = (struct stream_mark){0};
}

/* The list's lock is one that flushing all streams takes anyway. */
static void catch_up_all(bool counts)
{
    KEEP_ERRNO;
    lock_all_streams();
    for (const FILE *stream = all_streams; stream; stream = stream->_chain) {
        struct stream_mark *mark = slot_of(stream);
        if (is_own(mark, stream))
            count_since(mark, stream, counts);
        if (counts && mark)
            tell_if_incomplete(mark, stream, is_own(mark, stream));
    }
    unlock_all_streams();
}

void streams_catch_up_all(struct traced_origin origin)
{
    if (perfd_traced_where(origin).state == TRACED_OPEN)
        catch_up_all(true);
}

void streams_mark_all(void)
{
    if (perfd_ledger_is_open())
        catch_up_all(false);
}

__attribute__((destructor)) static void unload(void)
{
    streams_catch_up_all(TRACED_ORIGIN);
}
