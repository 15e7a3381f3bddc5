/* count.h, for streams. An optimised program has putc_unlocked and getc_unlocked inline, and calls
 * the C library only at the end of a buffer. So each call marks where it has left the stream's
 * buffer, and the next one counts what has moved since. */
#pragma once

#include "agent/groups/io/count.h"

#define STREAMS_MARKED 1024

/* By descriptor. Only the first thread to use a stream follows it, as another's call would look
 * like bytes that went unseen. */
extern struct stream_mark {
    const FILE *stream;
    const void *follower; /* NULL once a second thread has used it */
    const char *got, *put;
    bool has_inlined, is_told; /* the latter as a loss */
} __attribute__((aligned(64))) stream_marks[STREAMS_MARKED] __attribute__((visibility("hidden")));

/* These keep errno. The first returns the stream's mark, if this thread follows it. */
struct stream_mark *streams_catch_up(struct stream_mark *mark, const FILE *stream,
                                     enum traced_state state);
void streams_note_inlined(const FILE *stream, enum traced_state state);
void streams_close(const FILE *stream, enum traced_state state);

/* Around a call that flushes all streams. */
void streams_catch_up_all(struct traced_origin origin);
void streams_mark_all(void);

ALWAYS_INLINE const void *streams_this_thread(void)
{
    return &perfd_thread_traced;
}

ALWAYS_INLINE struct stream_mark *stream_enter(const FILE *stream, int fd, enum traced_state state)
{
    if (unlikely((unsigned)fd >= STREAMS_MARKED || state == TRACED_OWN))
        return NULL;
    struct stream_mark *mark = &stream_marks[fd];
    const void *follower = load_relaxed(&mark->follower);
    if (likely(follower == streams_this_thread() && mark->got == stream->_IO_read_ptr &&
               mark->put == stream->_IO_write_ptr))
        return mark;
    return !follower && load_relaxed(&mark->stream) == stream
               ? NULL
               : streams_catch_up(mark, stream, state);
}

ALWAYS_INLINE void stream_leave(struct stream_mark *mark, const FILE *stream)
{
    if (likely(mark)) {
        mark->got = stream->_IO_read_ptr;
        mark->put = stream->_IO_write_ptr;
    }
}

#define STREAM_BEGIN(stream)                                            \
    const FILE *used = stream;                                          \
    int used_fd = io_descriptor(used);                                  \
    struct stream_mark *mark = stream_enter(used, used_fd, call.state); \
    IO_BEGIN
#define STREAM_READ(bytes) (stream_leave(mark, used), IO_READ(used_fd, bytes))
#define STREAM_WRITE(bytes) (stream_leave(mark, used), IO_WRITE(used_fd, bytes))
#define STREAM_OTHER (stream_leave(mark, used), IO_OTHER(used_fd))
#define STREAM_OPEN(stream) IO_OPEN(io_descriptor(stream))

/* The byte will be read again. */
#define STREAM_UNREAD(byte)                                                      \
    (STREAM_OTHER, IO_IF_COUNTED(io_enter_move(files_of(used_fd), FILE_READS, 0, \
                                               -(uint64_t)((byte) != EOF), 0)))

/* In place of STREAM_BEGIN: for what only inlined code calls, and for the end of a stream. */
#define STREAM_BEGIN_INLINED(stream) \
    STREAM_BEGIN(stream);            \
    streams_note_inlined(used, call.state)
#define STREAM_BEGIN_CLOSE(stream)     \
    streams_close(stream, call.state); \
    IO_BEGIN_CLOSE(io_descriptor(stream))
