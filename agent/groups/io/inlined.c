/* An optimised program has putc_unlocked and getc_unlocked inline, and calls the C library only at
 * the end of a buffer. Those bytes cannot be told from the ones that were counted, so reports are
 * told that some are missing. */
#include "agent/groups/io/count.h"

static void note_unseen_bytes(const FILE *stream, struct traced_origin origin)
{
    if (io_descriptor(stream) >= 0 && perfd_traced_where(origin).state == TRACED_OPEN)
        perfd_traced_count_loss(LOSS_INLINED_IO);
}

NEXT_OF(__overflow);
NEXT_OF(__uflow);

EXPORT int wrap_overflow(FILE *stream, int byte) __asm__("__overflow");
EXPORT int wrap_overflow(FILE *stream, int byte)
{
    note_unseen_bytes(stream, TRACED_ORIGIN);
    return NEXT(__overflow)(stream, byte);
}

EXPORT int wrap_uflow(FILE *stream) __asm__("__uflow");
EXPORT int wrap_uflow(FILE *stream)
{
    note_unseen_bytes(stream, TRACED_ORIGIN);
    return NEXT(__uflow)(stream);
}
