/* The agent's functions that instrumented code calls. None throws or calls back. */
#pragma once

#include "cli/cc/plugin/gcc.h"

enum hook {
    HOOK_ENTER_FUNCTION,
    HOOK_LEAVE_FUNCTION,
    /* These two are weak, since the C library has no stand-ins for them as it has for the others,
     * and the program may be linked without perfd-cc. */
    HOOK_BEGIN_LOOP,
    HOOK_END_LOOP,
    HOOK_FRAME_TOP, /* not the agent's: where the stack frame of the calling function begins */
    HOOKS
};

tree hook_declaration(hook which);

/* What GCC's garbage collector must not take. */
extern const ggc_root_tab hook_roots[];
