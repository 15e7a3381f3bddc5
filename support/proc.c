#include "support/proc.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "support/files.h"
#include "support/hash.h"

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum { STAT_STATE = 3, STAT_PARENT = 4, STAT_THREADS = 20, STAT_START = 22 };

struct proc_file {
    char text[4096];
};

static void read_proc(pid_t pid, const char *name, struct proc_file *file)
{
    char path[64];
    if (pid == getpid()) /* right even where /proc is of another pid namespace */
        snprintf(path, sizeof path, "/proc/self/%s", name);
    else
        snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    read_small_file(path, file->text, sizeof file->text);
}

/* The command's name, field 2, may itself hold spaces and brackets. */
static const char *stat_field(const struct proc_file *stat, int number)
{
    const char *at = strrchr(stat->text, ')');
    for (int field = 2; at && field < number; field++)
        at = strchr(at + 1, ' ');
    return at ? at + 1 : "";
}

static uint64_t stat_number(const struct proc_file *stat, int number)
{
    return strtoull(stat_field(stat, number), NULL, 10);
}

static uint64_t boot_id(void)
{
    char boot[64];
    read_small_file("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    return hash_text(HASH_START, boot);
}

uint64_t proc_host_id(void)
{
    struct utsname host = {0};
    uname(&host);
    return hash_text(boot_id(), host.nodename);
}

uint64_t proc_token(pid_t pid)
{
    struct proc_file file;
    struct stat pid_namespace = {0};
    read_proc(pid, "stat", &file);
    stat("/proc/self/ns/pid", &pid_namespace);
    uint64_t token = hash_number(boot_id(), pid_namespace.st_ino);
    return hash_number(hash_number(token, (uint64_t)pid), stat_number(&file, STAT_START));
}

pid_t proc_parent(pid_t pid)
{
    struct proc_file stat;
    read_proc(pid, "stat", &stat);
    return (pid_t)stat_number(&stat, STAT_PARENT);
}

bool proc_alive(pid_t pid)
{
    struct proc_file stat;
    read_proc(pid, "stat", &stat);
    if (!stat.text[0])
        return pid > 0 && kill(pid, 0) == 0;
    /* A process whose main thread alone has left also shows as a zombie. */
    return !strchr("ZX", *stat_field(&stat, STAT_STATE)) || stat_number(&stat, STAT_THREADS) > 1;
}

uint64_t proc_max_rss_bytes(pid_t pid)
{
    static const char label[] = "\nVmHWM:";
    struct proc_file status;
    read_proc(pid, "status", &status);
    const char *line = strstr(status.text, label);
    return line ? strtoull(line + strlen(label), NULL, 10) * 1024 : 0;
}

int proc_open_pidfd(pid_t pid)
{
#ifdef SYS_pidfd_open
    return (int)syscall(SYS_pidfd_open, pid, 0);
#else
    return -1;
#endif
}
