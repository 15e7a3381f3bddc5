#include "support/proc.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "support/cleanup.h"
#include "support/files.h"
#include "support/hash.h"

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum {
    STAT_STATE = 3,
    STAT_PARENT = 4,
    STAT_MINOR_FAULTS = 10,
    STAT_MAJOR_FAULTS = 12,
    STAT_USER_TIME = 14,
    STAT_KERNEL_TIME = 15,
    STAT_THREADS = 20,
    STAT_START = 22
};

struct proc_file {
    char text[4096];
};

/* Such a failure says nothing about the file, and the next try may work. */
static bool is_shortage(ssize_t length)
{
    return length < 0 && (errno == EMFILE || errno == ENFILE || errno == ENOMEM);
}

static ssize_t read_proc(pid_t pid, const char *name, struct proc_file *file)
{
    char path[64];
    if (pid == getpid()) /* right even where /proc is of another pid namespace */
        snprintf(path, sizeof path, "/proc/self/%s", name);
    else
        snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return read_small_file(path, file->text, sizeof file->text);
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

uint64_t proc_boot_id(void)
{
    char boot[64];
    ssize_t length = read_small_file("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    return is_shortage(length) ? 0 : hash_text(HASH_START, boot);
}

uint64_t proc_host_id(void)
{
    struct utsname host = {0};
    uname(&host);
    uint64_t boot = proc_boot_id();
    return boot ? hash_text(boot, host.nodename) : 0;
}

uint64_t proc_token(pid_t pid)
{
    struct proc_file file;
    struct stat pid_namespace = {0};
    uint64_t boot = proc_boot_id();
    if (!boot || is_shortage(read_proc(pid, "stat", &file)))
        return 0;
    stat("/proc/self/ns/pid", &pid_namespace);
    uint64_t token = hash_number(boot, pid_namespace.st_ino);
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

bool proc_tokens_agree(uint64_t a, uint64_t b)
{
    return a == b || !a || !b;
}

bool proc_is(pid_t pid, uint64_t token)
{
    return proc_alive(pid) && proc_tokens_agree(proc_token(pid), token);
}

static uint64_t status_number(const struct proc_file *status, const char *label, uint64_t unknown)
{
    const char *line = strstr(status->text, label);
    return line ? strtoull(line + strlen(label), NULL, 10) : unknown;
}

struct proc_memory proc_memory(pid_t pid)
{
    struct proc_file status;
    read_proc(pid, "status", &status);
    return (struct proc_memory){status_number(&status, "\nVmRSS:", 0) * 1024,
                                status_number(&status, "\nVmHWM:", 0) * 1024,
                                status_number(&status, "\nVmLib:", 0) * 1024};
}

uid_t proc_user(pid_t pid)
{
    struct proc_file status;
    read_proc(pid, "status", &status);
    return (uid_t)status_number(&status, "\nUid:", UINT64_MAX);
}

bool proc_cpu_ns(pid_t pid, uint64_t *ns)
{
    clockid_t clock;
    struct timespec time;
    if (pid <= 0 || clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &time) < 0)
        return false;
    *ns = (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
    return true;
}

uint64_t proc_page_faults(pid_t pid)
{
    struct proc_file stat;
    read_proc(pid, "stat", &stat);
    return stat_number(&stat, STAT_MINOR_FAULTS) + stat_number(&stat, STAT_MAJOR_FAULTS);
}

bool proc_variable(pid_t pid, const char *name, char *value, size_t size)
{
    char path[64], wanted[64];
    snprintf(path, sizeof path, "/proc/%d/environ", pid);
    size_t length = (size_t)snprintf(wanted, sizeof wanted, "%c%s=", '\0', name);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

    /* The pieces overlap, so that none cuts the name. Each variable but the first follows a NUL. */
    struct proc_file piece;
    ssize_t got;
    for (off_t at = 0; (got = pread(fd, piece.text, sizeof piece.text, at)) >= (ssize_t)length;
         at += got - (ssize_t)length + 1) {
        const char *found = memmem(piece.text, (size_t)got, wanted, length);
        bool is_first = at == 0 && memcmp(piece.text, wanted + 1, length - 1) == 0;
        if (!found && !is_first)
            continue;
        at += (off_t)length + (is_first ? -1 : found - piece.text);
        got = pread(fd, value, size - 1, at);
        value[got > 0 ? got : 0] = '\0';
        return value[0];
    }
    return false;
}

bool proc_cpu_times(pid_t pid, double *user_s, double *kernel_s)
{
    struct proc_file file;
    read_proc(pid, "stat", &file);
    double ticks = (double)sysconf(_SC_CLK_TCK);
    *user_s = (double)stat_number(&file, STAT_USER_TIME) / ticks;
    *kernel_s = (double)stat_number(&file, STAT_KERNEL_TIME) / ticks;
    return file.text[0];
}

int proc_open_pidfd(pid_t pid)
{
#ifdef SYS_pidfd_open
    return (int)syscall(SYS_pidfd_open, pid, 0);
#else
    return -1;
#endif
}
