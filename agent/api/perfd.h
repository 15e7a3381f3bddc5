/* perfd's regions: time parts of your own program. See perfd(3).
 *
 *     cc app.c $(pkg-config --cflags --libs perfd)
 *
 * Regions nest, recurse, and belong to the thread that begins them. MPI calls and instrumented
 * functions appear beneath the region that they are called in. No call here fails, changes errno or
 * needs any set-up, and each may be made from a signal handler. */
#ifndef PERFD_H
#define PERFD_H

#if defined(__GNUC__)
#define PERFD_API __attribute__((visibility("default")))
#define PERFD_INLINE __attribute__((always_inline, no_instrument_function)) inline
#else
#define PERFD_API
#define PERFD_INLINE inline
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Names are compared by content, and copied: a buffer may be used again at once. */
PERFD_API void perfd_begin(const char *name);

/* Ends the innermost open call of the region. Regions that were begun inside it and are still open
 * end with it, and are reported. So is an end without a begin, which is otherwise ignored. */
PERFD_API void perfd_end(const char *name);

/* A handle spares the comparing of names. It is valid in all threads for the life of the process,
 * and may be mixed with the name. */
typedef struct perfd_region *perfd_handle;

PERFD_API perfd_handle perfd_handle_of(const char *name);
PERFD_API void perfd_begin_handle(perfd_handle handle);
PERFD_API void perfd_end_handle(perfd_handle handle);

/* perfd_begin, which also returns the handle to end the region with. */
PERFD_API perfd_handle perfd_begin_scope(const char *name);

/* The wall time that the calling thread has spent in the region so far, an open call included.
 * It is 0 before the first begin, and negative if the region is not being recorded. */
PERFD_API double perfd_seconds(const char *name);

/* Under perfd-wrap --trace, these start and stop the trace of all of the process's threads. The
 * profile goes on as ever. They do not nest, and do nothing in a run without a trace. */
PERFD_API void perfd_trace_on(void);
PERFD_API void perfd_trace_off(void);

/* Counters. These are not for signal handlers. */

/* From now on, all threads also count these events, metrics or groups, as with perfd-wrap -c.
 * Returns 0; or -1, after a line on stderr, if any of them cannot be counted. The others are. */
PERFD_API int perfd_add_counters(const char *list);

/* The calling thread's count of an event in the region so far, with all that the region calls and
 * an open call included; or a metric of such counts. It is negative if that is not being counted,
 * or if the metric would divide by zero. */
PERFD_API double perfd_count(const char *name, const char *event);

/* Between an event's name and its code, which for a preset is PAPI's. Both return 0, or -1 if there
 * is no such event or the name does not fit. */
#define PERFD_EVENT_SIZE 256
PERFD_API int perfd_event_code(const char *event, int *code);
PERFD_API int perfd_event_name(int code, char *event, int size);

#ifdef __cplusplus
}

namespace perfd
{

/* Times the rest of the enclosing block, however that is left. */
class scope
{
  public:
    PERFD_INLINE explicit scope(const char *name) : handle_(perfd_begin_scope(name))
    {
    }

    PERFD_INLINE explicit scope(perfd_handle handle) : handle_(handle)
    {
        perfd_begin_handle(handle);
    }

    PERFD_INLINE ~scope()
    {
        perfd_end_handle(handle_);
    }

  private:
    scope(const scope &);
    scope &operator=(const scope &);

    perfd_handle handle_;
};

} // namespace perfd

#define PERFD_JOIN_(a, b) a##b
#define PERFD_NAME_(line) PERFD_JOIN_(perfd_scope_, line)

/* A perfd::scope that needs no name of its own. */
#define PERFD_SCOPE(name) const ::perfd::scope PERFD_NAME_(__LINE__)(name)

#endif

#endif
