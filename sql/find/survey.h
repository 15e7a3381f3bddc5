/* Finds the jobs that could be a store's latest, from the times of their directories. It opens no
 * job. Each of the surveys fills `list`, and builds on `old` if that has been loaded. */
#pragma once

#include "sql/find/shortlist.h"

struct survey {
    const char *store;
    DIR *entries;
    struct shortlist old, list;
    bool has_news; /* `list` says more than `old` */
};

/* The old contenders, and this job. */
void survey_one(struct survey *survey, const char *name);

/* The old contenders, and the jobs that are new or whose mark has been set. False if the store has
 * changed in a way that its names do not show, as when a job is replaced. */
bool survey_changes(struct survey *survey);

/* Every job. */
void survey_all(struct survey *survey);

/* Gives a store the marks that survey_changes needs, unless it has them. */
void survey_start_marks(struct survey *survey);
