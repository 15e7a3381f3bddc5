#include "agent/mpi/entry.h"

#include <dlfcn.h>

#include "agent/core/quiet.h"
#include "agent/life/process.h"
#include "agent/mpi/abis.h"
#include "agent/mpi/library.h"
#include "agent/trace/trace.h"
#include "support/cleanup.h"

/* ABIS(X) has X(name) for each ABI that this build has a back end for. */
#define DECLARE(abi) const struct wrappers *abi##_abi_attach(void);
#define LIST(abi) abi##_abi_attach,
ABIS(DECLARE)
static const struct wrappers *(*const back_ends[])(void) = {ABIS(LIST) NULL};

/* The wrappers for the library's ABI, by call. NULL if we were not built for it. */
static const struct wrappers *find_wrappers(struct error *error)
{
    static const struct wrappers *chosen;
    if (load_acquire(&chosen))
        return chosen;

    Dl_info info;
    void *init = library_next("PMPI_Init");
    if (!init || !dladdr(init, &info)) {
        error_set(error, "the program's MPI library has no profiling interface (PMPI_Init)");
        return NULL;
    }
    for (size_t i = 0; back_ends[i]; i++) {
        const struct wrappers *wrappers = back_ends[i]();
        if (wrappers) {
            store_release(&chosen, wrappers);
            return wrappers;
        }
    }
    error_set(error, "perfd was not built for the ABI of %s, only for: " ABI_TITLES,
              info.dli_fname);
    return NULL;
}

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
    const struct wrappers *wrappers = is_fortran ? NULL : find_wrappers(&why);
    if (!wrappers && !is_fortran && call_facts[id].starts_mpi)
        process_miss_mpi(why.text);
    store_relaxed(&entry->wrappers.general, wrappers ? wrappers[id].general : NULL);
    store_relaxed(&entry->profiling_name, name[0] == 'P');
    store_release(&entry->next, next);
    if (wrappers && wrappers[id].direct && name[0] == 'M')
        store_release(&entry->wrappers.direct,
                      trace_is_wanted ? wrappers[id].direct_traced : wrappers[id].direct);
    return true;
}
