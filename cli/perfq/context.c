#include "cli/perfq/context.h"

#include <fnmatch.h>

#include "cli/site.h"
#include "client-lib/client.h"
#include "client-lib/endpoint.h"
#include "client-lib/launch.h"
#include "client-lib/places.h"
#include "proto/clock.h"
#include "sql/publish.h"
#include "support/cleanup.h"
#include "support/say.h"
#include "support/text.h"

#define ALIVE_WAIT_MS 1000
#define DONE_WAIT_MS 10000

static const struct config *site(void)
{
    static struct config config;
    static bool loaded;
    struct error error;
    if (!loaded && config_load(&config, NULL, &error) < 0)
        say("perfq", "%s; going on without the site's settings", error.text);
    loaded = true;
    return &config;
}

int context_store(char store[PATH_MAX], const char *flag, struct error *error)
{
    return site_store(store, site(), flag, error);
}

int context_open_runtime(char runtime[PATH_MAX])
{
    struct error ignored;
    if (site_runtime(runtime, site(), &ignored) < 0)
        return -1;
    return places_open_runtime(runtime, false, &ignored);
}

const char *context_job(void)
{
    const char *job = text_from_environment("PERFD_JOB");
    return job ? job : launch_batch_job();
}

static void ask_to_publish(int socket, const char *store)
{
    static struct client client;
    Wire__Sync sync = WIRE__SYNC__INIT;
    sync.store = (char *)store;
    Wire__Request request = WIRE__REQUEST__INIT;
    request.body_case = WIRE__REQUEST__BODY_SYNC;
    request.sync = &sync;

    struct error error;
    client_attach(&client, socket);
    int64_t now = clock_ms();
    enum client_result result =
        client_request(&client, &request, now + ALIVE_WAIT_MS, now + DONE_WAIT_MS, &error);
    if (result == CLIENT_LATE)
        say("perfq", "a collector on this node does not answer, so its runs may be out of date");
    client_close(&client);
}

void context_refresh(const char *store)
{
    struct error error;
    char runtime[PATH_MAX];
    int fd = context_open_runtime(runtime);
    AUTO_CLOSEDIR DIR *directory = fd < 0 ? NULL : fdopendir(fd);
    if (!directory)
        return; /* nothing of this user's has run here */

    for (struct dirent *entry; (entry = readdir(directory));) {
        int socket = fnmatch("*" ENDPOINT_SUFFIX, entry->d_name, 0) == 0
                         ? endpoint_connect_at(fd, entry->d_name)
                         : -1;
        if (socket >= 0)
            ask_to_publish(socket, store);
    }
    if (publish_leftovers(runtime, store, &error) < 0)
        say("perfq", "%s", error.text);
}
