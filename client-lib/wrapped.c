#include "client-lib/wrapped.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "client-lib/launch.h"

enum {
    PID,
    TOKEN,
    UID,
    TICKS,
    MONOTONIC,
    WALL,
    TOLD,
    PAUSE,
    KEYS,
    FIELDS = KEYS + WRAPPED_DEPTH
};

#define TEXT_SIZE (FIELDS * 17 + 1)

static bool parse(struct wrapped *wrapped, const char *text)
{
    *wrapped = (struct wrapped){0};
    uint64_t fields[FIELDS];
    for (int i = 0; i < FIELDS; i++) {
        char *end = NULL;
        fields[i] = text ? strtoull(text, &end, 16) : 0;
        if (!text || *end != '.')
            return false;
        text = end + 1;
    }
    *wrapped = (struct wrapped){
        .pid = (pid_t)fields[PID],
        .token = fields[TOKEN],
        .uid = (uid_t)fields[UID],
        .start = {fields[TICKS], fields[MONOTONIC], fields[WALL]},
        .problem_told = fields[TOLD],
        .wanted_pause = fields[PAUSE],
    };
    memcpy(wrapped->keys, fields + KEYS, sizeof wrapped->keys);
    return true;
}

bool wrapped_import(struct wrapped *wrapped)
{
    return parse(wrapped, getenv(WRAPPED_VARIABLE));
}

uint64_t wrapped_hidden_key(void)
{
    char text[TEXT_SIZE];
    struct wrapped hidden;
    return launch_hidden_variable(WRAPPED_VARIABLE, text, sizeof text) && parse(&hidden, text)
               ? hidden.keys[0]
               : 0;
}

int wrapped_export(const struct wrapped *wrapped)
{
    uint64_t fields[FIELDS] = {
        [PID] = (uint64_t)wrapped->pid,
        [TOKEN] = wrapped->token,
        [UID] = wrapped->uid,
        [TICKS] = wrapped->start.ticks,
        [MONOTONIC] = wrapped->start.monotonic_ns,
        [WALL] = wrapped->start.wall_ns,
        [TOLD] = wrapped->problem_told,
        [PAUSE] = wrapped->wanted_pause,
    };
    memcpy(fields + KEYS, wrapped->keys, sizeof wrapped->keys);

    char text[TEXT_SIZE];
    size_t length = 0;
    for (int i = 0; i < FIELDS; i++)
        length += (size_t)snprintf(text + length, sizeof text - length, "%" PRIx64 ".", fields[i]);
    return setenv(WRAPPED_VARIABLE, text, 1);
}
