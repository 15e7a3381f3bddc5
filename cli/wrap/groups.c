#include "cli/wrap/groups.h"

#include <ctype.h>
#include <string.h>

#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/macros.h"
#include "support/text.h"

#define KNOWN "heap io stdio sysio math system omp pthreads shmem mpi all"

enum {
    HEAP,
    STDIO,
    SYSIO,
    MATH,
    SYSTEM,
    OMP,
    PTHREADS,
    SHMEM,
    LIBRARIES,
    IO = LIBRARIES,
    MPI,
    ALL,
};

static const char *const names[] = {
    [HEAP] = "heap",     [STDIO] = "stdio", [SYSIO] = "sysio",       [MATH] = "math",
    [SYSTEM] = "system", [OMP] = "omp",     [PTHREADS] = "pthreads", [SHMEM] = "shmem",
    [IO] = "io",         [MPI] = "mpi",     [ALL] = "all",
};

static group_set members_of(size_t name)
{
    switch (name) {
    case IO:
        return 1U << STDIO | 1U << SYSIO;
    case MPI:
        return 0;
    case ALL:
        return (1U << LIBRARIES) - 1;
    default:
        return 1U << name;
    }
}

static int add(group_set *set, const char *word, const char *source, struct error *error)
{
    AUTO_FREE char *lower = must_strdup(word);
    for (char *letter = lower; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    for (size_t i = 0; i < LENGTH(names); i++) {
        if (strcmp(lower, names[i]) == 0) {
            *set |= members_of(i);
            return 0;
        }
    }
    const char *near = text_nearest(lower, names, LENGTH(names));
    return error_set(error, "%s has the unknown group \"%.100s\"%s%s%s; the groups are: " KNOWN,
                     source, word, near ? " (did you mean " : "", near ? near : "",
                     near ? "?)" : "");
}

int groups_parse(group_set *set, const char *list, const char *source, struct error *error)
{
    AUTO_FREE char *copy = must_strdup(list);
    for (char *rest = copy, *word; (word = strsep(&rest, ", \t\r\n"));) {
        if (word[0] && add(set, word, source, error) < 0)
            return -1;
    }
    return 0;
}

char *groups_list(group_set set)
{
    char *list = NULL;
    for (size_t i = 0; i < LIBRARIES; i++) {
        if (set & members_of(i)) {
            AUTO_FREE char *before = list;
            list = before ? must_format("%s,%s", before, names[i]) : must_strdup(names[i]);
        }
    }
    return list ? list : must_strdup(names[MPI]);
}

char **groups_libraries(group_set set)
{
    char **files = must_calloc(LIBRARIES + 2, sizeof *files), **next = files;
    for (size_t i = 0; i < LIBRARIES; i++) {
        if (set & members_of(i))
            *next++ = must_format("libperfd-group-%s.so", names[i]);
    }
    if (set)
        *next = must_strdup("libperfd-group-common.so");
    return files;
}
