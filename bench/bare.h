/* Finds MPI's own calls beneath whatever tool is preloaded, and times loops of them. */
#pragma once

#include <dlfcn.h>
#include <err.h>
#include <time.h>

static inline void *find(void *library, const char *name)
{
    void *address = dlsym(library, name);
    if (!address)
        errx(1, "%s", dlerror());
    return address;
}

/* A tool may take the PMPI_ names too, so bare calls must come from the library's own handle. */
static inline void *mpi_library(void)
{
    Dl_info info;
    if (!dladdr(find(RTLD_DEFAULT, "ompi_mpi_finalize"), &info))
        errx(1, "cannot find Open MPI's library");
    return dlopen(info.dli_fname, RTLD_NOW | RTLD_NOLOAD);
}

static inline double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}
