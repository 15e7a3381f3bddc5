/* The few jobs of a large store that could be its latest, and what rules the others out. It is
 * kept as an index between searches. All zeros is an empty one. */
#pragma once

#include <dirent.h>

#include "sql/find/index_file.h"
#include "sql/marks.h"

struct contender {
    uint64_t stamp; /* of its directory */
    double bound;   /* while that holds, none of its runs started later */
    double changed; /* when its directory last did */
    size_t name;    /* for shortlist_name */
};

struct shortlist_facts {
    uint64_t store, marks[MARKS]; /* stamps, from before the jobs were looked at */
    double horizon;               /* the bound of all jobs that are not listed */
    double surveyed;              /* each job's changes up to this time have been seen */
    size_t jobs;                  /* in the loaded set of those seen */
};

struct shortlist {
    bool is_loaded;
    struct shortlist_facts facts;
    ARRAY(struct contender) contenders;
    struct bytes names;
    ARRAY(uint64_t) seen; /* keys of all jobs, to be saved */

    /* As loaded: the set of those keys, and the contenders by name. */
    void *file;
    const uint64_t *set;
    size_t set_size;
    struct map by_name;
};

bool shortlist_load(struct shortlist *list, const char *store);

/* Saves the jobs with the latest bounds and those that changed last. The rest raise the horizon.
 * With nothing in `seen`, it keeps the loaded set. */
void shortlist_save(struct shortlist *list, const char *store);

void shortlist_add(struct shortlist *list, const char *name, struct contender contender);
const char *shortlist_name(const struct shortlist *list, const struct contender *contender);

/* Whether a loaded list has this contender. */
bool shortlist_find(const struct shortlist *list, const char *name);

/* Puts the latest bound first, and of equal ones the job that changed last. */
void shortlist_sort(struct shortlist *list);

/* A job that was removed and made again mostly gets another key. */
uint64_t shortlist_key(const struct dirent *entry);
bool shortlist_has_seen(const struct shortlist *list, uint64_t key);

/* `from` must outlive the use of `list`. */
void shortlist_take_seen(struct shortlist *list, const struct shortlist *from);

void shortlist_clear(struct shortlist *list);
