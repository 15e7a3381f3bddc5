/* Follows dlclose, after which another library may be loaded at the same addresses. */
#include <dlfcn.h>

#include "agent/core/names.h"
#include "agent/core/next.h"
#include "agent/core/object.h"
#include "agent/core/quiet.h"
#include "agent/core/throttle.h"

NEXT_OF(dlclose);

static void forget_unloaded(void)
{
    QUIET;
    for (uint32_t object; (object = object_next_unloaded());) {
        tables_lock();
        names_forget_object(object);
        path_forget_object(object);
        tables_unlock();
        throttle_skip_beat();
    }
}

EXPORT int dlclose(void *handle)
{
    int result = NEXT(dlclose)(handle);
    if (object_any_registered())
        forget_unloaded();
    return result;
}
