#include "cli/wrap/settings.h"

#include <stdio.h>
#include <sys/socket.h>

#include "client-lib/site.h"
#include "client-lib/site_settings.h"
#include "client-lib/spawn.h"
#include "support/cleanup.h"

int settings_main(void)
{
    static struct site_settings settings;
    CLEANUP(config_clear) struct config config;
    config_load(&config, NULL, &settings.problem);
    if (config.store && site_store(settings.store, &config, NULL, &settings.problem) < 0)
        settings.store[0] = '\0';
    if (site_runtime(settings.runtime, &config, &settings.problem) < 0)
        settings.runtime[0] = '\0';
    settings.interval_s = config.interval_s;
    snprintf(settings.sample, sizeof settings.sample, "%s", config.sample ? config.sample : "");
    settings.without_summary = !config.summary_counters;
    bool sent = send(SPAWN_FD, &settings, sizeof settings, MSG_NOSIGNAL) == sizeof settings;
    return sent ? EXIT_SUCCESS : EXIT_FAILURE;
}
