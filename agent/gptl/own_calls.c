/* Keeps this library's calls of the C library out of the trace groups. */
#include "agent/groups/frame/guests.h"

__attribute__((constructor)) static void name_own_code(void)
{
    perfd_traced_note_own_code(next_own_code());
}
