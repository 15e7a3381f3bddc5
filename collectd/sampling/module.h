/* A file that sampled processes run code from. All who map it share one. Opening, releasing and
 * reading belong to whoever holds the sampler's lock. */
#pragma once

#include <sys/stat.h>

#include "collectd/sampling/cfi.h"
#include "support/alloc.h"

enum module_kind {
    MODULE_USER,
    MODULE_RUNTIME, /* the C library and the loader */
    MODULE_MPI,     /* MPI, and what it sends with */
    MODULE_PAPI,
    MODULE_PERFD,
};

struct module_segment {
    uint64_t offset, size, address;
};

struct module {
    char *path;
    enum module_kind kind;
    int fd; /* -1 if the file could not be opened */
    struct stat status;
    uint64_t key;
    unsigned users;

    /* Set by the first module_address, and the same from then on. */
    bool is_read;
    Elf *elf;
    struct cfi *cfi;
    char build_id[129];
    ARRAY(struct module_segment) segments;

    struct module_names *names; /* the writing thread's; see function.h */
    void (*forget_names)(struct module_names *names);
};

/* A mapping, as the kernel tells of it. */
struct mapped {
    uint64_t start, end, offset, inode;
    const char *path;
};

/* The file behind a mapping of that process; NULL for code that was made at run time. */
struct module *module_open(pid_t pid, const struct mapped *mapped);
void module_release(struct module *module);

/* From an offset in the file to the address that its own symbols use. */
uint64_t module_address(struct module *module, uint64_t offset);

/* False if the file is missing, or was written over: reading it could then be fatal. */
bool module_is_intact(const struct module *module);
