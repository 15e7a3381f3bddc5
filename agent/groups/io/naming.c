#include "agent/groups/io/naming.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "proto/arena.h"
#include "support/hash.h"
#include "support/text.h"

#define DELETED " (deleted)"
#define KEPT_END 480

static void overwrite(char *from, const char *to, const char *with)
{
    size_t length = strlen(with);
    memmove(from + length, to, strlen(to) + 1);
    memcpy(from, with, length); /* NOLINT(bugprone-not-null-terminated-result) */
}

/* A hash stands for the middle, so that two such names stay apart. */
static void shorten(char *path)
{
    size_t length = strlen(path);
    if (length < ARENA_NAME_LIMIT)
        return;
    char middle[32];
    snprintf(middle, sizeof middle, "...%016" PRIx64 "...", hash_text(HASH_START, path));
    overwrite(path + KEPT_END, path + length - KEPT_END, middle);
}

/* Each rank would otherwise have its own row for the same file. */
static void hide_own_pid(char *path)
{
    char own[32];
    size_t length = (size_t)snprintf(own, sizeof own, "/proc/%d/", getpid());
    if (text_starts_with(path, own))
        overwrite(path, path + length, "/proc/self/");
}

/* False if the file has no name. One that was removed while it was open keeps its row. */
static bool drop_deleted(char *path)
{
    size_t length = strlen(path);
    if (length <= strlen(DELETED) || strcmp(path + length - strlen(DELETED), DELETED) != 0)
        return true;
    path[length - strlen(DELETED)] = '\0';
    const char *last = text_basename(path);
    return last[0] != '#' || last[1 + strspn(last + 1, "0123456789")];
}

static struct file_name name_of_path(char *path)
{
    if (text_starts_with(path, "/memfd:"))
        return (struct file_name){"(files in memory)", "other"};
    if (!drop_deleted(path))
        return (struct file_name){"(temporary files)", "file"};
    shorten(path);
    hide_own_pid(path);
    bool is_system = text_starts_with(path, "/proc/") || text_starts_with(path, "/sys/") ||
                     (text_starts_with(path, "/dev/") && !text_starts_with(path, "/dev/shm/"));
    return (struct file_name){path, is_system ? "system" : "file"};
}

struct file_name file_name_of(char *link, int fd)
{
    static const char *const standard[] = {"(stdin)", "(stdout)", "(stderr)"};
    bool is_terminal = text_starts_with(link, "/dev/pts/") || text_starts_with(link, "/dev/tty");
    if ((unsigned)fd < LENGTH(standard) && (link[0] != '/' || is_terminal))
        return (struct file_name){standard[fd], "standard"};
    if (link[0] == '/')
        return name_of_path(link);
    if (text_starts_with(link, "pipe:"))
        return (struct file_name){"(pipes)", "pipe"};
    if (text_starts_with(link, "socket:"))
        return (struct file_name){"(sockets)", "socket"};
    return (struct file_name){link[0] ? "(events and timers)" : "(unknown)", "other"};
}
