/* The calls that do not return as others do. Each wrapper ends with a jump, and leaves no frame. */
#include "agent/groups/frame/guests.h"

NEXT_OF(vfork);

EXPORT pid_t vfork(void)
{
    perfd_traced_expect_vfork();
    return NEXT(vfork)();
}

#define JUMP(name)                                                         \
    NEXT_DEFINE(next_##name, #name, NULL);                                 \
    EXPORT void wrap_##name(void *place, int value) __asm__(#name);        \
    EXPORT void wrap_##name(void *place, int value)                        \
    {                                                                      \
        perfd_traced_abandon(SIZE_MAX);                                    \
        ((void (*)(void *, int))next_address(&next_##name))(place, value); \
    }

JUMP(longjmp)
JUMP(_longjmp)
JUMP(siglongjmp)
JUMP(__longjmp_chk)
