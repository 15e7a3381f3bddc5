#include "cli/perfq/context.h"

#include <fnmatch.h>

#include "client-lib/client.h"
#include "client-lib/endpoint.h"
#include "client-lib/launch.h"
#include "client-lib/places.h"
#include "client-lib/site.h"
#include "client-lib/socket.h"
#include "proto/clock.h"
#include "sql/publish.h"
#include "support/cleanup.h"
#include "support/progress.h"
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
        say("perfq", "%s; going on with the rest of the site's settings", error.text);
    loaded = true;
    return &config;
}

int context_store(char store[PATH_MAX], const char *flag, struct error *error)
{
    return site_store(store, site(), flag, error);
}

const char *context_store_pattern(const char *flag)
{
    const char *setting = flag || text_from_environment("PERFD_STORE") ? flag : site()->store;
    return setting && config_user_code(setting) && access(setting, F_OK) < 0 ? setting : NULL;
}

void context_each_runtime_of(const struct config *config, runtime_visitor *visit, void *context)
{
    char paths[2][PATH_MAX] = {"", ""};
    struct error ignored;
    site_runtime(paths[0], config, &ignored);
    site_service_runtime(paths[1], config, &ignored);
    for (size_t i = 0; i < LENGTH(paths); i++) {
        int fd = places_open_runtime(paths[i], false, &ignored);
        AUTO_CLOSEDIR DIR *entries = fd < 0 ? NULL : fdopendir(fd);
        if (entries)
            visit(paths[i], entries, context);
    }
}

void context_each_runtime(runtime_visitor *visit, void *context)
{
    context_each_runtime_of(site(), visit, context);
}

const char *context_job(void)
{
    const char *job = text_from_environment("PERFD_JOB");
    return job ? job : launch_batch_job();
}

bool context_ask_to_publish(int socket, const char *store, int wait_ms)
{
    CLIENT(client, CLIENT_SMALL, CLIENT_SMALL);
    Wire__Sync sync = WIRE__SYNC__INIT;
    sync.store = (char *)store;
    Wire__Request request = WIRE__REQUEST__INIT;
    request.body_case = WIRE__REQUEST__BODY_SYNC;
    request.sync = &sync;

    struct error error;
    client_attach(&client, socket);
    int64_t now = clock_ms();
    enum client_result result =
        client_request(&client, &request, now + wait_ms, now + DONE_WAIT_MS, &error);
    client_close(&client);
    return result != CLIENT_LATE;
}

int context_next_collector(DIR *entries)
{
    for (struct dirent *entry; (entry = readdir(entries));) {
        int socket = fnmatch("*" ENDPOINT_SUFFIX, entry->d_name, 0) == 0
                         ? socket_connect_at(dirfd(entries), entry->d_name)
                         : -1;
        if (socket >= 0)
            return socket;
    }
    return -1;
}

static void warn(const char *text)
{
    progress_hide();
    say("perfq", "%s", text);
}

static void refresh(const char *runtime, DIR *entries, void *store)
{
    for (int socket; (socket = context_next_collector(entries)) >= 0;) {
        if (!context_ask_to_publish(socket, store, ALIVE_WAIT_MS))
            warn("a collector on this node does not answer, so its runs may be out of date");
    }
    struct error error;
    if (publish_leftovers(runtime, store, &error) < 0)
        warn(error.text);
}

void context_refresh(const char *store)
{
    context_each_runtime(refresh, (void *)store);
}
