#include "agent/mpi/entry.h"

#include "agent/core/quiet.h"
#include "agent/life/process.h"
#include "agent/mpi/library.h"
#include "agent/trace/trace.h"
#include "support/cleanup.h"

COLD bool entry_bind(struct entry *entry, const char *name, enum call_id id)
{
    KEEP_ERRNO;
    OWN_CALLS;
    struct error why;
    function next = (function)library_next(name);
    if (!next) {
        error_set(&why, "the program called %s, which no loaded MPI library has", name);
        process_complain(why.text);
        return false;
    }
    bool is_fortran = name[0] == 'm';
    const struct wrappers *wrappers = is_fortran ? NULL : library_wrappers(&why);
    if (!wrappers && !is_fortran && call_facts[id].starts_mpi) {
        error_set(&why, "no MPI calls are recorded: %s", why.text);
        process_complain(why.text);
    }
    store_relaxed(&entry->wrappers.general, wrappers ? wrappers[id].general : NULL);
    store_relaxed(&entry->profiling_name, name[0] == 'P');
    store_release(&entry->next, next);
    if (wrappers && wrappers[id].direct && name[0] == 'M')
        store_release(&entry->wrappers.direct,
                      trace_is_wanted ? wrappers[id].direct_traced : wrappers[id].direct);
    return true;
}
