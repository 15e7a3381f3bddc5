/* Checks of the installation, the site's files and the two directories. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "build_config.h"
#include "cli/perfq/doctor/check.h"
#include "cli/perfq/render/cell.h"
#include "client-lib/counter_plan.h"
#include "client-lib/launch.h"
#include "client-lib/places.h"
#include "client-lib/site.h"
#include "client-lib/socket.h"
#include "proto/clock.h"
#include "support/cleanup.h"
#include "support/counters/catalogue.h"
#include "support/files.h"

#define LITTLE_SPACE ((int64_t)100 << 20)
#define MOST_SKEW_S 60
#define TRIAL_BYTES 65536
#define REINSTALL "Install perfd again; its parts must stay together when it is moved"

void check_installation(const struct patient *patient)
{
    static const struct {
        const char *from_bindir;
        int mode;
    } parts[] = {
        {"perfd-wrap", X_OK},
        {"perfd", X_OK},
        {PERFD_AGENT_FROM_BINDIR, R_OK},
        {PERFD_SERVICE_FROM_BINDIR, X_OK},
    };
    char path[PATH_MAX];
    struct error error;
    for (size_t i = 0; i < LENGTH(parts); i++) {
        if (path_beside(path, "/proc/self/exe", parts[i].from_bindir, &error) < 0 ||
            (access(path, parts[i].mode) < 0 && error_errno(&error, "cannot use %s", path) < 0)) {
            verdict(patient, HEALTH_FAULT, REINSTALL, "%s", error.text);
            return;
        }
    }
    char agent[PATH_MAX];
    if (path_beside(agent, "/proc/self/exe", PERFD_AGENT_FROM_BINDIR, &error) < 0 ||
        path_beside(path, agent, PLAN_HELPER, &error) < 0 ||
        (access(path, X_OK) < 0 && error_errno(&error, "cannot use %s", path) < 0)) {
        verdict(patient, HEALTH_FAULT, REINSTALL, "%s, so -c counts nothing", error.text);
        return;
    }
    path_beside(path, "/proc/self/exe", "", &error);
    verdict(patient, HEALTH_OK, NULL, "perfd " PERFD_VERSION " in %s", path);
}

static bool check_hook(const struct patient *patient, const struct monitor_config *monitor,
                       char **words)
{
    if (!words || words[0][0] != '/' || access(words[0], F_OK) == 0 || errno != ENOENT)
        return true;
    verdict(patient, HEALTH_WARNING, "Correct the path, or mount its file system on this node",
            "%s:%d: monitor %s has a hook that does not exist: %s", config_path(), monitor->line,
            monitor->name, words[0]);
    return false;
}

void check_configuration(const struct patient *patient)
{
    const struct config *config = patient->config;
    if (patient->config_fault) {
        verdict(patient, HEALTH_FAULT,
                "Mend the file (see: man perfd.conf); until then, no monitor is paused", "%s",
                patient->config_fault);
        return;
    }
    bool is_sound = true;
    for (size_t i = 0; i < config->monitors.count; i++) {
        const struct monitor_config *monitor = &config->monitors.items[i];
        is_sound &= check_hook(patient, monitor, monitor->pause) &&
                    check_hook(patient, monitor, monitor->resume);
    }
    if (access(config_path(), F_OK) < 0)
        verdict(patient, HEALTH_OK, NULL, "there is no %s, so the defaults hold", config_path());
    else if (is_sound)
        verdict(patient, HEALTH_OK, NULL, "%s, with %zu monitor%s", config_path(),
                config->monitors.count, plural((int64_t)config->monitors.count));
}

void check_metrics(const struct patient *patient)
{
    CLEANUP(catalogue_clear) struct catalogue catalogue;
    struct error error;
    if (catalogue_load(&catalogue, CATALOGUE_FOR_PROGRAM, &error) < 0) {
        verdict(patient, HEALTH_FAULT, REINSTALL, "%s", error.text);
    } else if (catalogue.fault.text[0]) {
        verdict(patient, HEALTH_FAULT,
                "Mend the file (see: man perfq); until then, all that it defines is left out", "%s",
                catalogue.fault.text);
    } else {
        size_t counts[ENTRY_GROUP + 1] = {0};
        for (size_t i = 0; i < catalogue.count; i++)
            counts[catalogue.entries[i].kind]++;
        verdict(patient, HEALTH_OK, NULL, "%zu counter groups and %zu metrics are defined",
                counts[ENTRY_GROUP], counts[ENTRY_METRIC]);
    }
}

/* As a collector publishes. `ahead_s` gets how far the file system's clock is ahead of ours. */
static int try_writing(const char *directory, double *ahead_s, struct error *error)
{
    static const char bytes[TRIAL_BYTES];
    char path[PATH_MAX];
    struct stat status;
    double before_s = clock_wall_s();
    if (path_format(path, error, "%s/.doctor-%" PRIx64 "-%d", directory, launch_node_id(),
                    getpid()) < 0 ||
        replace_file(path, bytes, sizeof bytes, error) < 0)
        return -1;
    *ahead_s = stat(path, &status) == 0 ? (double)status.st_mtime - before_s : 0;
    unlink(path);
    return 0;
}

static void report_space(const struct patient *patient, const char *directory, const char *remedy)
{
    struct statfs disk;
    if (statfs(directory, &disk) < 0 || disk.f_blocks == 0) {
        verdict(patient, HEALTH_OK, NULL, "%s takes files", directory);
        return;
    }
    int64_t bytes = (int64_t)(disk.f_bavail * (uint64_t)disk.f_bsize);
    bool is_short = bytes < LITTLE_SPACE;
    verdict(patient, is_short ? HEALTH_WARNING : HEALTH_OK, is_short ? remedy : NULL,
            "%s takes files, and has %s%s free", directory, is_short ? "only " : "",
            SPELL(cell_integer(bytes), COLUMN_BYTES));
}

void check_store(const struct patient *patient)
{
    char store[PATH_MAX];
    struct error error;
    double ahead_s = 0;
    if (site_store(store, patient->config, patient->store, &error) < 0 ||
        make_directories(store, &error) < 0 || try_writing(store, &ahead_s, &error) < 0)
        verdict(patient, HEALTH_FAULT,
                "Set PERFD_STORE to a directory with room that you can write to from every node",
                "%s", error.text);
    else if (fabs(ahead_s) > MOST_SKEW_S)
        verdict(patient, HEALTH_WARNING,
                "Have the admin run NTP or chrony on both; until then, live ranks may seem lost",
                "this node's clock is %.0f s %s that of the server of %s", fabs(ahead_s),
                ahead_s > 0 ? "behind" : "ahead of", store);
    else
        report_space(patient, store, "Make room, as with: perfq gc --older-than 90d");
}

/* NULL for one that is the node's own. */
static const char *shared_file_system(int directory)
{
    static const struct {
        uint32_t magic;
        const char *name;
    } kinds[] = {{0x6969, "NFS"},      {0x0bd00bd0, "Lustre"}, {0x47504653, "GPFS"},
                 {0x00c36400, "Ceph"}, {0x19830326, "BeeGFS"}, {0xff534d42, "CIFS"}};
    struct statfs disk;
    for (size_t i = 0; i < LENGTH(kinds) && fstatfs(directory, &disk) == 0; i++) {
        if ((uint32_t)disk.f_type == kinds[i].magic)
            return kinds[i].name;
    }
    return NULL;
}

static int try_socket(int directory, const char *runtime, struct error *error)
{
    char name[32];
    snprintf(name, sizeof name, ".doctor-%d", getpid());
    AUTO_CLOSE int listener = socket_listen_at(directory, name);
    if (listener < 0)
        return error_errno(error, "cannot make a socket in %s", runtime);
    unlinkat(directory, name, 0);
    return 0;
}

void check_runtime(const struct patient *patient)
{
    const char *elsewhere = "Set PERFD_RUNTIME_DIR to a directory with room on the node's own "
                            "disk or memory, such as /dev/shm";
    char runtime[PATH_MAX];
    struct error error;
    double ahead_s;
    AUTO_CLOSE int directory = site_runtime(runtime, patient->config, &error) < 0
                                   ? -1
                                   : places_open_runtime(runtime, true, &error);
    if (directory < 0 || try_writing(runtime, &ahead_s, &error) < 0 ||
        try_socket(directory, runtime, &error) < 0)
        verdict(patient, HEALTH_FAULT, elsewhere, "%s", error.text);
    else if (shared_file_system(directory))
        verdict(patient, HEALTH_WARNING, elsewhere, "%s is on %s, where working files are not safe",
                runtime, shared_file_system(directory));
    else
        report_space(patient, runtime, elsewhere);
}
