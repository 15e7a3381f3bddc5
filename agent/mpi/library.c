#include "agent/mpi/library.h"

#include <dlfcn.h>
#include <string.h>

#include "agent/core/next.h"
#include "agent/core/object.h"
#include "agent/core/quiet.h"
#include "agent/mpi/abis.h"
#include "support/text.h"

/* ABIS(X) has X(name) for each ABI that this build has a back end for. */
#define DECLARE(abi) const struct wrappers *abi##_abi_attach(void);
#define LIST(abi) abi##_abi_attach,
ABIS(DECLARE)
static const struct wrappers *(*const back_ends[])(void) = {ABIS(LIST) NULL};

void *library_next(const char *name)
{
    OWN_CALLS;
    void *symbol = dlsym(RTLD_NEXT, name);
    return symbol ? symbol : next_in_any_library(name);
}

void *library_variable(const char *name)
{
    OWN_CALLS;
    void *symbol = dlsym(RTLD_DEFAULT, name);
    return symbol ? symbol : library_next(name);
}

const struct wrappers *library_wrappers(struct error *error)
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

bool library_holds(uintptr_t address)
{
    struct object object, library;
    if (!object_find(address, &object))
        return false;
    const char *name = text_basename(object.name);
    return strncmp(name, "mca_", 4) == 0 || strncmp(name, "libmca_", 7) == 0 ||
           (object_find((uintptr_t)library_next("PMPI_Init"), &library) &&
            library.base == object.base);
}
