/* perfd --check-config */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collectd/service/log.h"
#include "collectd/service/modes.h"
#include "collectd/service/policy.h"

/* Neither is a fault: the file system may be mounted later, and the word may be meant as it is. */
static void warn_of_hook(char **words, const struct monitor_config *monitor,
                         const char *config_file)
{
    if (words && words[0][0] == '/' && access(words[0], X_OK) < 0)
        log_line(LOG_WARNING, "%s:%d: warning: monitor %s cannot run %s: %m", config_file,
                 monitor->line, monitor->name, words[0]);
    while (words && *words && !(**words && !(*words)[strspn(*words, "<>|&;")]))
        words++;
    if (words && *words)
        log_line(LOG_WARNING, "%s:%d: warning: no shell sees the %s of monitor %s; use sh -c '...'",
                 config_file, monitor->line, *words, monitor->name);
}

void warn_of_oddities(const struct config *config, const char *config_file)
{
    for (size_t i = 0; i < config->monitors.count; i++) {
        const struct monitor_config *monitor = &config->monitors.items[i];
        warn_of_hook(monitor->pause, monitor, config_file);
        warn_of_hook(monitor->resume, monitor, config_file);
    }
    if (!isinf(config->retention_s) && !(config->store && config_user_code(config->store)))
        log_line(LOG_WARNING,
                 "%s: warning: retention needs a store with %%u, %%U or %%h in its path",
                 config_file);
}

int check_config(const struct config *config, const char *config_file)
{
    struct policy policy;
    if (access(config_file, F_OK) < 0) {
        printf("There is no %s, so the defaults hold.\n", config_file);
        return EXIT_SUCCESS;
    }
    policy_load(&policy, config);
    policy_clear(&policy);
    warn_of_oddities(config, config_file);
    printf("%s is sound, and has %zu monitor%s.\n", config_file, config->monitors.count,
           config->monitors.count == 1 ? "" : "s");
    return EXIT_SUCCESS;
}
