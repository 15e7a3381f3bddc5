/* Sets up the environment in which the program and its descendants load the agent. */
#pragma once

#include <sys/types.h>

#include "cli/wrap/options.h"
#include "client-lib/launch.h"

/* The process that is about to become the program: this one, or its parent. */
struct task {
    const char *program;
    pid_t pid;
    bool is_chosen; /* for a profile by the user, and not by the site's default */
};

struct prepared {
    char job[PROTOCOL_NAME_LIMIT + 1];
    bool is_inherited;    /* an outer perfd-wrap has named the job already */
    bool is_paused;       /* the site's monitors */
    struct error warning; /* a fault that recording goes on in spite of, or empty */
};

/* On failure the environment is as it was, and the program is to run without perfd. */
int prepare(const struct options *options, const struct task *task, const struct launch *launch,
            bool may_preload, struct prepared *prepared, struct error *error);

/* Keeps the agent of an outer perfd-wrap out of what is started from here on. */
void prepare_undo(void);
