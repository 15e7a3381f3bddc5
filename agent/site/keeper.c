#include "agent/site/keeper.h"

#include <unistd.h>

#include "client-lib/endpoint.h"

static struct {
    pid_t pid; /* that it holds them for; 0 if none */
    int64_t wait_ms;
    struct endpoint endpoint;
} keeper;

void keeper_note(const char *runtime, const char *daemon, int64_t wait_ms)
{
    endpoint_init_keeper(&keeper.endpoint, runtime, daemon);
    keeper.wait_ms = wait_ms;
    keeper.pid = getpid();
}

void keeper_leave(void)
{
    CLIENT(client, CLIENT_SMALL, CLIENT_SMALL);
    static bool has_left;
    if (keeper.pid != getpid() || __atomic_exchange_n(&has_left, true, __ATOMIC_ACQ_REL))
        return;
    Wire__Leave leave = WIRE__LEAVE__INIT;
    Wire__ServiceRequest request = WIRE__SERVICE_REQUEST__INIT;
    request.body_case = WIRE__SERVICE_REQUEST__BODY_LEAVE;
    request.leave = &leave;
    struct error ignored;
    endpoint_ask_keeper(&client, &keeper.endpoint, &request, keeper.wait_ms, &ignored);
}
