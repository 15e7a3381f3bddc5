/* For a program under perfd that looks at what is being recorded of it. */
#pragma once

#include "check.h"
#include "proto/arena.h"

static inline const struct arena_header *own_arena(void)
{
    static const struct arena_header *arena;
    if (arena)
        return arena;
    char line[512];
    FILE *maps = fopen("/proc/self/maps", "r");
    CHECK(maps);
    while (!arena && fgets(line, sizeof line, maps)) {
        if (strstr(line, "perfd-arena"))
            CHECK(sscanf(line, "%p", (void **)&arena) == 1);
    }
    fclose(maps);
    return arena;
}

static inline const void *own_table(const struct arena_header *arena, enum arena_table_id id)
{
    return (const char *)arena + arena->tables[id].offset;
}
