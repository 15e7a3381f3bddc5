/* What users can say about a trace. perfd-wrap checks it, and the agent reads it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "support/error.h"

enum trace_mode {
    TRACE_MODE_OFF,
    TRACE_MODE_ON,
    TRACE_MODE_PAUSED, /* until the program turns it on */
};

struct trace_settings {
    enum trace_mode mode;
    uint64_t buffer_bytes; /* for each process */
    uint64_t limit_bytes;  /* for each node's file */
};

enum trace_setting {
    TRACE_SETTING_MODE,
    TRACE_SETTING_BUFFER,
    TRACE_SETTING_LIMIT,
    TRACE_SETTINGS,
};

struct trace_setting_name {
    const char *flag, *variable;
};

extern const struct trace_setting_name trace_setting_names[TRACE_SETTINGS];

/* `flags` are the values of the flags, or NULL for those that are left to their variables. A wrong
 * value is named in the error and has its default, and the others are read all the same. */
int trace_settings_read(struct trace_settings *settings, const char *const flags[TRACE_SETTINGS],
                        struct error *error);
