#include "collectd/service/caller.h"

#include <stdio.h>
#include <string.h>

#include "client-lib/socket.h"
#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/files.h"
#include "support/proc.h"

#define DEEPEST_ANCESTOR 64

int caller_identify(struct caller *caller, int socket)
{
    struct ucred peer;
    socklen_t size = 0;
    if (socket_peer(socket, &peer) < 0)
        return -1;
    /* Those of the process, not the account's: no directory service is asked, and so none hangs. */
    getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, NULL, &size);
    AUTO_FREE gid_t *groups = must_calloc(size / sizeof(gid_t) + 1, sizeof(gid_t));
    if (size > 0 && getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, groups, &size) < 0)
        return -1;
    *caller = (struct caller){peer.pid, {peer.uid, peer.gid, TAKE(groups), size / sizeof(gid_t)}};
    return 0;
}

void caller_clear(struct caller *caller)
{
    free(TAKE(caller->rights.groups));
}

bool caller_is_in_group(const struct caller *caller, gid_t group)
{
    for (size_t i = 0; i < caller->rights.group_count; i++) {
        if (caller->rights.groups[i] == group)
            return true;
    }
    return caller->rights.gid == group;
}

static bool take_number(const char *text, char job[CALLER_JOB_LIMIT + 1])
{
    size_t digits = strspn(text, "0123456789");
    snprintf(job, CALLER_JOB_LIMIT + 1, "%.*s", digits <= CALLER_JOB_LIMIT ? (int)digits : 0, text);
    return job[0];
}

/* Slurm's are /slurm[_NODE]/uid_U/job_J/... in version 1, and in version 2
 * /system.slice/[NODE_]slurmstepd.scope/job_J/... Users can name cgroups beneath user.slice. */
bool caller_job_in_cgroups(char *cgroups, char job[CALLER_JOB_LIMIT + 1])
{
    static const char mark[] = "/job_";
    for (char *line; (line = strsep(&cgroups, "\n"));) {
        const char *at = strstr(line, mark), *slurm = strstr(line, "slurm");
        if (at && slurm && slurm < at && !strstr(line, "/user.slice/") &&
            take_number(at + strlen(mark), job))
            return true;
    }
    return false;
}

/* Anybody can take that title, but not as root. */
static bool job_of_step_daemon(pid_t pid, char job[CALLER_JOB_LIMIT + 1])
{
    static const char title[] = "slurmstepd: [";
    char path[64], words[64];
    snprintf(path, sizeof path, "/proc/%d/cmdline", pid);
    return proc_user(pid) == 0 && read_small_file(path, words, sizeof words) > 0 &&
           strncmp(words, title, strlen(title)) == 0 && take_number(words + strlen(title), job);
}

void caller_job_of(pid_t pid, char job[CALLER_JOB_LIMIT + 1])
{
    char path[64], cgroups[4096];
    snprintf(path, sizeof path, "/proc/%d/cgroup", pid);
    read_small_file(path, cgroups, sizeof cgroups);
    if (caller_job_in_cgroups(cgroups, job))
        return;
    for (int depth = 0; depth < DEEPEST_ANCESTOR && (pid = proc_parent(pid)) > 1; depth++) {
        if (job_of_step_daemon(pid, job))
            return;
    }
    job[0] = '\0';
}
