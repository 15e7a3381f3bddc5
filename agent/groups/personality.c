/* What the unwinder calls for a wrapper that has TRACED_UNWINDS. Each library needs its own. */
#include <unwind.h>

#include "agent/groups/frame/guests.h"

__attribute__((used)) _Unwind_Reason_Code traced_personality(int version, _Unwind_Action actions);

_Unwind_Reason_Code traced_personality(int version, _Unwind_Action actions)
{
    (void)version;
    if (actions & _UA_CLEANUP_PHASE)
        perfd_traced_abandon(1);
    return _URC_CONTINUE_UNWIND;
}
