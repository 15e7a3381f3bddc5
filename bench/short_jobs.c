/* Plays Slurm on a node that runs one short job after another: short-jobs SOCKET FIRST COUNT EVERY
 *
 * Each job has a prolog, a task that joins the site service and asks for a collector, and an
 * epilog. One in EVERY is `perfd-wrap true`, with its pause and its profile. The others name a
 * socket that is not there, so their collector ends just before its exec, which the service cannot
 * tell from a very short life. */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "client-lib/service.h"
#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/text.h"

#define HOOKS_WAIT_MS 30000

enum ending {
    EXITS,
    TAKES_LEAVE,
    OUTLASTS_THE_EPILOG,
    ENDINGS
};

CLIENT(client, CLIENT_SMALL, CLIENT_SMALL);
static const char *service;

static const Wire__Reply *ask(Wire__ServiceRequest__BodyCase kind, void *body)
{
    struct error error;
    Wire__ServiceRequest request = WIRE__SERVICE_REQUEST__INIT;
    request.body_case = kind;
    request.join = body; /* all bodies share a union */
    const Wire__Reply *reply = service_ask(&client, service, &request, HOOKS_WAIT_MS, &error);
    if (!reply)
        errx(EXIT_FAILURE, "%s", error.text);
    return reply;
}

static void tell(char *job, bool ended)
{
    Wire__JobEvent event = WIRE__JOB_EVENT__INIT;
    event.job = job;
    event.uid = geteuid();
    event.ended = ended;
    ask(WIRE__SERVICE_REQUEST__BODY_JOB_EVENT, &event);
}

static _Noreturn void be_cheap_task(enum ending ending)
{
    struct error error;
    const char *runtime =
        ask(WIRE__SERVICE_REQUEST__BODY_JOIN, &(Wire__Join)WIRE__JOIN__INIT)->runtime;
    AUTO_FREE char *nowhere = must_format("%s/nowhere", runtime);
    if (service_start_collector(service, nowhere, socket(AF_UNIX, SOCK_STREAM, 0), &error) == 0 ||
        !strstr(error.text, nowhere))
        errx(EXIT_FAILURE, "the service started no process for a collector: %s", error.text);
    if (ending == TAKES_LEAVE)
        ask(WIRE__SERVICE_REQUEST__BODY_LEAVE, &(Wire__Leave)WIRE__LEAVE__INIT);
    if (ending == OUTLASTS_THE_EPILOG)
        raise(SIGSTOP);
    _exit(EXIT_SUCCESS);
}

static void run_job(long number, bool is_whole)
{
    AUTO_FREE char *job = must_format("%ld", number);
    tell(job, false);
    pid_t task = fork();
    if (task == 0 && !is_whole)
        be_cheap_task(number % ENDINGS);
    if (task == 0) {
        setenv("SLURM_JOB_ID", job, 1);
        execlp("perfd-wrap", "perfd-wrap", "-q", "true", NULL);
        err(EXIT_FAILURE, "perfd-wrap");
    }
    int status;
    if (task < 0 || waitpid(task, &status, WUNTRACED) < 0 || (status && !WIFSTOPPED(status)))
        errx(EXIT_FAILURE, "job %s failed", job);
    tell(job, true);
    if (WIFSTOPPED(status) && kill(task, SIGKILL) == 0)
        waitpid(task, NULL, 0);
}

int main(int argc, char **argv)
{
    long first, count, every;
    if (argc != 5 || !text_to_long(argv[2], 1, INT_MAX, &first) ||
        !text_to_long(argv[3], 1, INT_MAX, &count) || !text_to_long(argv[4], 1, INT_MAX, &every))
        errx(EXIT_FAILURE, "usage: short-jobs SOCKET FIRST COUNT EVERY");
    service = must_strdup(argv[1]);
    program_invocation_short_name = "short-jobs";

    /* The service learns a task's job from the title of its parent, if that is root's. */
    size_t room = (size_t)(strchr(argv[argc - 1], '\0') - argv[0]);
    for (long number = first; number < first + count; number++) {
        snprintf(argv[0], room, "slurmstepd: [%ld.0]", number);
        run_job(number, number % every == 0);
    }
    return EXIT_SUCCESS;
}
