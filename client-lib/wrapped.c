#include "client-lib/wrapped.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define VARIABLE "PERFD_WRAPPED"

enum { PID, TOKEN, UID, TICKS, MONOTONIC, WALL, TOLD, KEYS, FIELDS = KEYS + WRAPPED_DEPTH };

bool wrapped_import(struct wrapped *wrapped)
{
    *wrapped = (struct wrapped){0};
    const char *text = getenv(VARIABLE);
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
    };
    memcpy(wrapped->keys, fields + KEYS, sizeof wrapped->keys);
    return true;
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
    };
    memcpy(fields + KEYS, wrapped->keys, sizeof wrapped->keys);

    char text[FIELDS * 17 + 1];
    size_t length = 0;
    for (int i = 0; i < FIELDS; i++)
        length += (size_t)snprintf(text + length, sizeof text - length, "%" PRIx64 ".", fields[i]);
    return setenv(VARIABLE, text, 1);
}
