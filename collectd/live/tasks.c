#include "collectd/live/tasks.h"

#include <stdio.h>
#include <string.h>

#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/files.h"
#include "support/text.h"

bool tasks_state(pid_t pid, char *asleep, size_t size)
{
    char text[128];
    AUTO_FREE char *stat = must_format("/proc/%d/stat", pid);
    const char *name_end = read_small_file(stat, text, sizeof text) > 0 ? strrchr(text, ')') : NULL;
    const char *state = name_end && name_end[1] ? name_end + 2 : "";
    if (*state == 'T' || *state == 't')
        return true;
    AUTO_FREE char *wchan = must_format("/proc/%d/wchan", pid);
    if ((*state == 'S' || *state == 'D') && read_small_file(wchan, text, sizeof text) > 1) {
        const char *call = strstr(text, "_sys_"); /* after the name of an architecture */
        const char *name = call ? call + strlen("_sys_") : text;
        snprintf(asleep, size, "%.*s", (int)strcspn(name, ".\n"), name);
    }
    return false;
}

int tasks_count(pid_t pid)
{
    int count = 0;
    AUTO_FREE char *directory = must_format("/proc/%d/task", pid);
    AUTO_CLOSEDIR DIR *tasks = opendir(directory);
    for (const struct dirent *task; tasks && (task = readdir(tasks));) {
        char name[32];
        AUTO_FREE char *path = must_format("%s/%s/comm", directory, task->d_name);
        count += task->d_name[0] != '.' && read_small_file(path, name, sizeof name) >= 0 &&
                 !text_starts_with(name, "perfd-");
    }
    return count;
}
