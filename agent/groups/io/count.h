/* Enters a call in the tallies of its file. A wrapper says IO_BEGIN once its `call` is open, and
 * one of the others when that is closed. Only a call with a row of its own counts, so the files
 * that MPI uses for itself do not. */
#pragma once

#include <aio.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "agent/groups/frame/ledger.h"
#include "agent/groups/io/files.h"

/* One of the file's two tallies in this thread, made if need be. NULL if there is no room. */
EXPORT struct arena_tally *perfd_files_tally(file_id file, enum tally_kind kind);

/* For a throttled row's sample, which took `ticks`: that, and the time of the untimed calls up to
 * the next one. It marks the file's time as an estimate. */
EXPORT uint64_t perfd_files_weigh_sample(file_id file, const struct arena_path *path,
                                         uint64_t ticks);

ALWAYS_INLINE uint32_t io_key(file_id file, enum tally_kind kind)
{
    return 2U * file + (kind == TALLY_FILE_OTHERS);
}

ALWAYS_INLINE struct arena_tally *io_tally(file_id file, enum tally_kind kind)
{
    const struct thread *thread = perfd_thread_traced;
    struct arena_tally **ledger = likely(thread) ? thread->ledgers[LEDGER_FILES] : NULL;
    struct arena_tally *tally = likely(ledger) ? ledger[io_key(file, kind)] : NULL;
    return likely(tally) ? tally : perfd_files_tally(file, kind);
}

/* `first` is FILE_READS or FILE_WRITES. */
ALWAYS_INLINE void io_enter_move(file_id file, int first, uint64_t calls, uint64_t bytes,
                                 uint64_t ticks)
{
    struct arena_tally *tally = io_tally(file, TALLY_FILE_MOVES);
    if (unlikely(!tally))
        return;
    arena_update_begin(&tally->sequence);
    tally->values[first] += calls;
    tally->values[first + FILE_READ_BYTES] += bytes;
    tally->values[first + FILE_READ_TICKS] += ticks;
    arena_update_end(&tally->sequence);
}

static inline void io_enter_other(file_id file, bool is_open, uint64_t ticks)
{
    struct arena_tally *tally = io_tally(file, TALLY_FILE_OTHERS);
    if (unlikely(!tally))
        return;
    arena_update_begin(&tally->sequence);
    tally->values[FILE_OPENS] += is_open;
    tally->values[FILE_OTHER_CALLS]++;
    tally->values[FILE_OTHER_TICKS] += ticks;
    arena_update_end(&tally->sequence);
}

ALWAYS_INLINE bool io_counts(const struct traced *call)
{
    return likely(call->state == TRACED_OPEN);
}

/* What a call's row had when it began. */
struct io_before {
    uint64_t ticks, samples;
};

ALWAYS_INLINE uint64_t io_ticks(const struct arena_path *path, struct io_before before,
                                file_id file)
{
    uint64_t ticks = path->ticks - before.ticks;
    return likely(path->extras.samples == before.samples)
               ? ticks
               : perfd_files_weigh_sample(file, path, ticks);
}

/* A failure, which is negative, moves nothing. */
ALWAYS_INLINE void io_move(const struct traced *call, struct io_before before, int fd, int first,
                           int64_t result)
{
    uint64_t bytes = result > 0 ? (uint64_t)result : 0;
    traced_add_bytes(call, bytes);
    file_id file = files_of(fd);
    if (likely(file))
        io_enter_move(file, first, 1, bytes, io_ticks(call->path, before, file));
}

/* Nothing tells how the time divides between the two files. */
static inline void io_copy(const struct traced *call, struct io_before before, int from, int to,
                           int64_t result)
{
    uint64_t bytes = result > 0 ? (uint64_t)result : 0;
    traced_add_bytes(call, bytes);
    file_id source = files_of(from), target = files_of(to);
    if (source)
        io_enter_move(source, FILE_READS, 1, bytes, io_ticks(call->path, before, source) / 2);
    if (target)
        io_enter_move(target, FILE_WRITES, 1, bytes, io_ticks(call->path, before, target) / 2);
}

static inline void io_other(const struct arena_path *path, struct io_before before, file_id file)
{
    if (file)
        io_enter_other(file, false, io_ticks(path, before, file));
}

/* An asynchronous request counts when the program asks what it has moved. The C library notes the
 * kind of each request in it, with a further bit for the 64-bit forms. */
static inline void io_collect(const struct traced *call, struct io_before before,
                              const struct aiocb *request, int64_t result)
{
    int kind = request->aio_lio_opcode & 0x7f;
    if (kind == LIO_READ || kind == LIO_WRITE)
        io_move(call, before, request->aio_fildes, kind == LIO_READ ? FILE_READS : FILE_WRITES,
                result);
}

static inline void io_open(const struct arena_path *path, struct io_before before, int fd)
{
    file_id file = fd < 0 ? perfd_files_failed() : perfd_files_look_up(fd);
    if (file)
        io_enter_other(file, fd >= 0, io_ticks(path, before, file));
}

/* A copy of a descriptor keeps the name that the file was opened by. */
static inline void io_duplicate(int fd, int copy)
{
    if (copy >= 0)
        files_set(copy, files_known(fd));
}

/* Negative for a stream in memory, or with functions of the program's. It takes no lock. */
ALWAYS_INLINE int io_descriptor(const FILE *stream)
{
    enum {
        HAS_DESCRIPTOR = 0x2000 /* part of glibc's ABI */
    };
    return stream && stream->_flags & HAS_DESCRIPTOR ? stream->_fileno : -1;
}

#define IO_IF_COUNTED(step) (io_counts(&call) ? (step) : (void)0)

#define IO_BEGIN                                                                           \
    struct io_before before =                                                              \
        io_counts(&call) ? (struct io_before){call.path->ticks, call.path->extras.samples} \
                         : (struct io_before)                                              \
    {                                                                                      \
        0                                                                                  \
    }
#define IO_READ(fd, bytes) IO_IF_COUNTED(io_move(&call, before, fd, FILE_READS, (int64_t)(bytes)))
#define IO_WRITE(fd, bytes) IO_IF_COUNTED(io_move(&call, before, fd, FILE_WRITES, (int64_t)(bytes)))
#define IO_COPY(from, to, bytes) IO_IF_COUNTED(io_copy(&call, before, from, to, bytes))
#define IO_OPEN(fd) IO_IF_COUNTED(io_open(call.path, before, fd))
#define IO_OTHER(fd) IO_IF_COUNTED(io_other(call.path, before, files_of(fd)))
#define IO_DUPLICATE(fd, copy) IO_IF_COUNTED(io_duplicate(fd, copy))

#define IO_CONTROL(fd, command, result)                   \
    ((command) == F_DUPFD || (command) == F_DUPFD_CLOEXEC \
         ? IO_DUPLICATE(fd, result)                       \
         : IO_IF_COUNTED(io_other(call.path, before, files_known(fd))))

/* In place of IO_BEGIN. A descriptor that was never used gets no row for being closed. */
#define IO_BEGIN_CLOSE(fd) \
    IO_BEGIN;              \
    file_id closed = files_known(fd)
#define IO_CLOSE IO_IF_COUNTED(io_other(call.path, before, closed))
