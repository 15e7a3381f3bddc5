/* Counter groups, derived metrics and what events mean, from the installed counters.ini and the
 * additions of a site and a user. Nothing here prints or exits, so it can run inside a program;
 * it does call malloc. Names are matched in any letter case. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#include "support/counters/formula.h"
#include "support/error.h"
#include "support/map.h"

#define CATALOGUE_MOST_CHOSEN 25  /* events in one run */
#define CATALOGUE_EVENT_LIMIT 255 /* bytes in an event's name */
#define CATALOGUE_NAME_LIMIT 32   /* in a group's or a metric's */
#define CATALOGUE_MOST_FORMULAS 4

enum entry_kind {
    ENTRY_EVENT,
    ENTRY_METRIC,
    ENTRY_GROUP
};

struct catalogue_entry {
    enum entry_kind kind;
    char *name, *meaning;
    int line;
    /* A metric's ways to be worked out, the best first. */
    struct formula *formulas;
    size_t formula_count;
    /* A group's events and metrics, its number or -1, and why it cannot be used or NULL. */
    struct member {
        char *name;
        bool is_metric;
    } * members;
    size_t member_count;
    int number;
    char *retired;
};

struct catalogue {
    struct catalogue_entry *entries; /* in the files' order */
    size_t count;
    struct map places;  /* in `entries`, by name and by number */
    struct error fault; /* why a file of additions was left out; empty if none was */
};

/* Who is asking, which says where the installed file is. */
enum catalogue_user {
    CATALOGUE_FOR_PROGRAM, /* in bin/ */
    CATALOGUE_FOR_LIBRARY, /* in lib/ */
    CATALOGUE_FOR_PLUGIN,  /* in lib/perfd/ */
};

/* Reads the installed file, then counters.ini beside the site's configuration if it is there, then
 * the file that PERFD_METRICS names. Fails only for want of the first. Clear it either way. */
int catalogue_load(struct catalogue *catalogue, enum catalogue_user user, struct error *error);

/* The first step of that: the kernel's generic events, and the file at `path`. */
int catalogue_open(struct catalogue *catalogue, const char *path, struct error *error);

/* Adds one file, whose entries replace those of the same name. A file with a fault adds nothing,
 * and the error names its line. */
int catalogue_add_file(struct catalogue *catalogue, const char *path, struct error *error);

void catalogue_clear(struct catalogue *catalogue);

/* Makes an entry the one that is found by its name and number. False if memory ran out. */
bool catalogue_index(struct catalogue *catalogue, size_t place);

/* An entry by name; also a metric with GPTL_ in front, and a group by number. NULL if none. */
const struct catalogue_entry *catalogue_find(const struct catalogue *catalogue, const char *word);

/* The same, if it is a metric. */
const struct catalogue_entry *catalogue_metric(const struct catalogue *catalogue, const char *word);

/* The name that an unknown word most likely is a slip for, or NULL. */
const char *catalogue_nearest(const struct catalogue *catalogue, const char *word);

/* Whether an event can be counted, or was. */
typedef bool event_test(const char *event, void *data);

/* A metric's first formula whose events all pass, or NULL if there is none. */
const struct formula *catalogue_formula(const struct catalogue_entry *metric, event_test *has,
                                        void *data);

/* What a user's list comes to. It points into the catalogue. */
struct choice {
    struct chosen_event {
        char name[CATALOGUE_EVENT_LIMIT + 1]; /* as the catalogue spells it, if it knows it */
        bool
            is_known; /* if not it may be native, which only PAPI can tell; see catalogue_nearest */
        bool is_named; /* in the list itself, and not only through a group or a metric */
    } events[CATALOGUE_MOST_CHOSEN];
    size_t event_count;
    const struct catalogue_entry *metrics[2 * CATALOGUE_MOST_CHOSEN]; /* named, or in a group */
    size_t metric_count;
};

/* Adds a list of events, metrics and groups, parted by commas or blanks, to `choice`, which starts
 * as all zeros. Events keep the order of their first mention, and TAU's names for time add none.
 * A metric brings the events of its first formula that `has` allows, else of its first; `has` may
 * be NULL. A faulty word (a retired group, an unknown number, a character that no event has, too
 * many events) is left out and the first is reported; all the rest is still added. */
int catalogue_expand(const struct catalogue *catalogue, const char *list, event_test *has,
                     void *data, struct choice *choice, struct error *error);

/* Whether a word is one of TAU's names for time, which is always measured. */
bool catalogue_is_time(const char *word);

/* Refuses what cannot be the name of an event. */
int catalogue_check_event(const char *name, struct error *error);
