/* The printf and scanf families on streams and descriptors. Each form ends in the one that takes a
 * stream and a list, as it does inside the C library. */
#include <stdarg.h>

#include "agent/groups/io/streams.h"

#define WRAPPER(symbol, ...)                                \
    EXPORT int wrap_##symbol(__VA_ARGS__) __asm__(#symbol); \
    EXPORT int wrap_##symbol(__VA_ARGS__)

/* A function, and its relative with a v. `work` sees `region` and `list`. */
#define BOTH_FORMS(symbol, v_symbol, shown, work, ...) \
    WRAPPER(symbol, __VA_ARGS__, ...)                  \
    {                                                  \
        struct region *region = &shown##_region;       \
        va_list list;                                  \
        va_start(list, format);                        \
        int result = work;                             \
        va_end(list);                                  \
        return result;                                 \
    }                                                  \
    WRAPPER(v_symbol, __VA_ARGS__, va_list list)       \
    {                                                  \
        struct region *region = &v##shown##_region;    \
        return work;                                   \
    }

#define REGIONS(name)                             \
    TRACED_REGION(name##_region, #name, "stdio"); \
    TRACED_REGION(v##name##_region, "v" #name, "stdio")

REGIONS(printf);
REGIONS(fprintf);
REGIONS(dprintf);
REGIONS(scanf);
REGIONS(fscanf);

NEXT_DEFINE(plain_stream, "vfprintf", NULL);
NEXT_DEFINE(checked_stream, "__vfprintf_chk", NULL);
NEXT_DEFINE(plain_descriptor, "vdprintf", NULL);
NEXT_DEFINE(checked_descriptor, "__vdprintf_chk", NULL);

#define PRINT(begin, end, next, ...)                                               \
    ({                                                                             \
        int (*print)(TYPES_##next, const char *, va_list) = next_address(&(next)); \
        struct traced call = traced_begin(region, TRACED_ORIGIN);                  \
        begin;                                                                     \
        int printed = print(__VA_ARGS__, format, list);                            \
        traced_end(&call);                                                         \
        end;                                                                       \
        printed;                                                                   \
    })
#define TO_STREAM(stream, ...) PRINT(STREAM_BEGIN(stream), STREAM_WRITE(printed), __VA_ARGS__)
#define TO_DESCRIPTOR(...) PRINT(IO_BEGIN, IO_WRITE(fd, printed), __VA_ARGS__)

#define TYPES_plain_stream FILE *
#define TYPES_checked_stream FILE *, int
#define TYPES_plain_descriptor int
#define TYPES_checked_descriptor int, int

BOTH_FORMS(printf, vprintf, printf, TO_STREAM(stdout, plain_stream, stdout), const char *format)
BOTH_FORMS(fprintf, vfprintf, fprintf, TO_STREAM(stream, plain_stream, stream), FILE *stream,
           const char *format)
BOTH_FORMS(dprintf, vdprintf, dprintf, TO_DESCRIPTOR(plain_descriptor, fd), int fd,
           const char *format)
BOTH_FORMS(__printf_chk, __vprintf_chk, printf, TO_STREAM(stdout, checked_stream, stdout, flag),
           int flag, const char *format)
BOTH_FORMS(__fprintf_chk, __vfprintf_chk, fprintf, TO_STREAM(stream, checked_stream, stream, flag),
           FILE *stream, int flag, const char *format)
BOTH_FORMS(__dprintf_chk, __vdprintf_chk, dprintf, TO_DESCRIPTOR(checked_descriptor, fd, flag),
           int fd, int flag, const char *format)

/* scanf does not say how much it has read. */
struct position {
    off_t offset; /* negative in a pipe or a terminal */
    const char *next, *end;
};

static struct position position_of(FILE *stream)
{
    KEEP_ERRNO;
    OWN_CALLS;
    return (struct position){ftello(stream), stream->_IO_read_ptr, stream->_IO_read_end};
}

/* Without offsets the buffer tells, unless the call has gone through more than one filling. */
static int64_t read_since(struct position from, FILE *stream)
{
    struct position to = position_of(stream);
    if (from.offset >= 0 && to.offset >= 0)
        return to.offset - from.offset;
    if (to.end == from.end && to.next >= from.next && from.next != from.end)
        return to.next - from.next;
    return (from.end - from.next) + (to.next - stream->_IO_read_base);
}

static int scan(struct next *next, struct region *region, struct traced_origin origin, FILE *stream,
                const char *format, va_list list)
{
    int (*read_list)(FILE *, const char *, va_list) = next_address(next);
    bool is_file = io_descriptor(stream) >= 0 && perfd_traced_where(origin).state == TRACED_OPEN;
    struct position from = is_file ? position_of(stream) : (struct position){0};
    struct traced call = traced_begin(region, origin);
    STREAM_BEGIN(stream);
    int result = read_list(stream, format, list);
    traced_end(&call);
    STREAM_READ(is_file ? read_since(from, stream) : 0);
    return result;
}

#define SCANNERS(prefix)                                                                   \
    NEXT_DEFINE(next_##prefix##vfscanf, #prefix "vfscanf", NULL);                          \
    BOTH_FORMS(prefix##scanf, prefix##vscanf, scanf,                                       \
               scan(&next_##prefix##vfscanf, region, TRACED_ORIGIN, stdin, format, list),  \
               const char *format)                                                         \
    BOTH_FORMS(prefix##fscanf, prefix##vfscanf, fscanf,                                    \
               scan(&next_##prefix##vfscanf, region, TRACED_ORIGIN, stream, format, list), \
               FILE *stream, const char *format)

SCANNERS()
SCANNERS(__isoc99_)
#if __GLIBC_PREREQ(2, 38)
SCANNERS(__isoc23_)
#endif
