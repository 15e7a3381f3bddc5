#include "agent/trace/tracing.h"

#include <sys/syscall.h>

#include "agent/api/perfd.h"
#include "agent/core/quiet.h"
#include "agent/core/threads.h"
#include "agent/trace/pool.h"
#include "agent/trace/stream.h"
#include "agent/trace/trace.h"
#include "proto/trace_settings.h"

bool trace_is_wanted;

/* The program may switch before the process joins, and a child of fork keeps its parent's choice.
 */
static bool is_switched;

int tracing_start(Wire__Hello *hello, struct error *error)
{
    struct trace_settings settings;
    int result = trace_settings_read(&settings, (const char *[TRACE_SETTINGS]){0}, error);
    if (result < 0)
        error_set(error, "%s, and keeps its default", error->text);
    if (settings.mode == TRACE_MODE_OFF)
        return result;
    if (pool_create(settings.buffer_bytes, error) < 0) {
        tables_count_loss(LOSS_UNTRACED_THREADS);
        return error_set(error, "%s; running without a trace", error->text);
    }
    hello->trace_limit = settings.limit_bytes;
    stream_switch = (struct stream_switch){
        .is_off = is_switched ? stream_switch.is_off : settings.mode == TRACE_MODE_PAUSED,
        .on_at = hello->start->ticks,
        .off_at = hello->start->ticks,
    };
    tables.traces_inline = tables.reads_inline;
    tables.reads_inline = false;
    trace_is_wanted = true;
    return result;
}

void tracing_end(uint64_t ticks)
{
    /* The main thread has rows from the start, and takes them up only with its first call. */
    struct thread *thread =
        trace_is_wanted && syscall(SYS_gettid) == getpid() ? thread_adopt() : thread_self;
    if (thread && thread->stream)
        stream_end(thread->stream, ticks);
}

void tracing_forget(void)
{
    trace_is_wanted = tables.traces_inline = false;
    streams_forget();
    pool_forget();
}

static void set_switch(bool is_off)
{
    store_relaxed(&is_switched, true);
    if (load_relaxed(&stream_switch.is_off) == is_off)
        return;
    store_relaxed(is_off ? &stream_switch.off_at : &stream_switch.on_at, clock_ticks());
    store_release(&stream_switch.is_off, is_off);
}

/* Other threads notice at their next event. */
static void turn(bool is_off)
{
    KEEP_ERRNO;
    set_switch(is_off);
    struct thread *thread = thread_self;
    if (thread && thread->stream)
        stream_follow_switch(thread->stream, thread->current);
}

void perfd_trace_on(void)
{
    turn(false);
}

void perfd_trace_off(void)
{
    turn(true);
}

void trace_define_comm(const struct comm_note *comm)
{
    if (!trace_is_wanted)
        return;
    KEEP_ERRNO;
    tables_lock();
    if (!pool_note_comm(comm))
        tables_count_loss(LOSS_UNTRACED_COMMS);
    tables_unlock();
}
