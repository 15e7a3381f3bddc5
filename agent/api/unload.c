/* Follows dlclose, after which another library may be loaded at the same addresses. */
#include <dlfcn.h>

#include "agent/core/names.h"
#include "agent/core/object.h"
#include "agent/core/quiet.h"
#include "agent/core/throttle.h"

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
    static __typeof__(&dlclose) next;
    if (!load_relaxed(&next))
        store_relaxed(&next, (__typeof__(next))dlsym(RTLD_NEXT, "dlclose"));
    int result = load_relaxed(&next)(handle);
    if (object_any_registered())
        forget_unloaded();
    return result;
}
