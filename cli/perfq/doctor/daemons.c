/* Checks of the collector and the site service. */
#include <ftw.h>
#include <stdio.h>
#include <string.h>

#include "cli/perfq/context.h"
#include "cli/perfq/doctor/check.h"
#include "client-lib/places.h"
#include "client-lib/service.h"
#include "client-lib/site.h"
#include "client-lib/socket.h"
#include "sql/find/store.h"
#include "support/files.h"
#include "support/text.h"

#define TRIAL_JOB "doctor"
#define ANSWER_WAIT_MS 3000 /* on a busy node */

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

/* With a configuration of its own, so that no monitor is paused, and with none of a launcher's
 * variables, so that it is no part of a job. */
static int record_trial(const char *directory, struct error *error)
{
    char wrap[PATH_MAX], self[PATH_MAX], config[PATH_MAX], store[PATH_MAX], output[768];
    const char *settings = "[service]\nsocket = /proc/self/none\n";
    if (path_beside(wrap, "/proc/self/exe", "perfd-wrap", error) < 0 ||
        path_beside(self, "/proc/self/exe", "perfq", error) < 0 ||
        path_format(config, error, "%s/perfd.conf", directory) < 0 ||
        path_format(store, error, "%s/store", directory) < 0 ||
        replace_file(config, settings, strlen(settings), error) < 0)
        return -1;
    AUTO_TEXTS struct texts environment = {0};
    texts_add(&environment, "PERFD_CONFIG=%s", config);
    texts_add(&environment, "PERFD_RUNTIME_DIR=%s", directory);
    if (text_from_environment("LD_LIBRARY_PATH"))
        texts_add(&environment, "LD_LIBRARY_PATH=%s", getenv("LD_LIBRARY_PATH"));
    *array_push(&environment) = NULL;
    char *argv[] = {wrap, "-q", "--job", TRIAL_JOB, "--store", store, self, "--version", NULL};
    bool has_run = check_command(argv, environment.items, output, sizeof output);

    AUTO_JOB struct job job = {0};
    AUTO_TEXTS struct texts problems = {0};
    store_find_job(store, TRIAL_JOB, &job, &problems);
    if (has_run && job.runs.count == 1)
        return 0;
    const char *said = "it said nothing";
    for (char *rest = output, *line; (line = strsep(&rest, "\n"));)
        said = *line && !text_starts_with(line, "perfq ") ? line : said;
    return error_set(error, "%s", problems.count ? problems.items[0] : said);
}

void check_recording(const struct patient *patient)
{
    char runtime[PATH_MAX], trial[PATH_MAX];
    struct error error;
    AUTO_CLOSE int directory = site_runtime(runtime, patient->config, &error) < 0
                                   ? -1
                                   : places_open_runtime(runtime, true, &error);
    if (directory < 0 || path_format(trial, &error, "%s/.doctor-XXXXXX", runtime) < 0 ||
        !mkdtemp(trial)) {
        verdict(patient, HEALTH_SKIPPED, NULL, "a trial needs the runtime directory");
        return;
    }
    if (record_trial(trial, &error) == 0)
        verdict(patient, HEALTH_OK, NULL, "a collector started, and published a trial run");
    else
        verdict(patient, HEALTH_FAULT,
                "Mend any fault above. Then see whether perfd --version runs on this node, and "
                "that ulimit -u, -n, -f and -v leave room",
                "a trial run was not recorded: %s", error.text);
    nftw(trial, remove_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

struct round {
    const struct patient *patient;
    int answering, silent;
};

static void ask_collectors(const char *runtime, DIR *entries, void *context)
{
    struct round *round = context;
    for (int socket; (socket = context_next_collector(entries)) >= 0;) {
        struct ucred peer = {0};
        socket_peer(socket, &peer);
        /* The runtime directory is nobody's store, so this makes no work. */
        if (context_ask_to_publish(socket, runtime, ANSWER_WAIT_MS)) {
            round->answering++;
            continue;
        }
        round->silent++;
        struct error remedy;
        error_set(&remedy,
                  "If it is stopped: kill -CONT %d. Else kill it, and its jobs start another",
                  peer.pid);
        verdict(round->patient, HEALTH_FAULT, remedy.text,
                "the collector in %s (pid %d) does not answer", runtime, peer.pid);
    }
}

void check_collectors(const struct patient *patient)
{
    struct round round = {.patient = patient};
    context_each_runtime_of(patient->config, ask_collectors, &round);
    if (round.silent == 0 && round.answering == 0)
        verdict(patient, HEALTH_OK, NULL, "none of yours is running; a job starts its own");
    else if (round.silent == 0)
        verdict(patient, HEALTH_OK, NULL, "%d of yours running, and answering", round.answering);
}

void check_service(const struct patient *patient)
{
    CLIENT(client, CLIENT_SMALL, FRAME_REPLY_LIMIT);
    Wire__Status status = WIRE__STATUS__INIT;
    Wire__ServiceRequest request = WIRE__SERVICE_REQUEST__INIT;
    request.body_case = WIRE__SERVICE_REQUEST__BODY_STATUS;
    request.status = &status;

    const char *start = "Have the admin run: systemctl enable --now perfd.socket";
    struct error error;
    AUTO_FREE char *socket = site_expand(patient->config->socket);
    if (service_ask(&client, socket, &request, 0, &error))
        verdict(patient, HEALTH_OK, NULL, "it answers at %s", socket);
    else if (errno != ENOENT)
        verdict(patient, HEALTH_FAULT,
                "Have the admin read journalctl -u perfd, and run: systemctl restart perfd.socket",
                "%s", error.text);
    else if (patient->config->monitors.count > 0)
        verdict(patient, HEALTH_WARNING, start,
                "there is none at %s, so the monitors' hooks run as the job's user", socket);
    else
        verdict(patient, HEALTH_OK, NULL, "there is none at %s, and none is needed", socket);
}
