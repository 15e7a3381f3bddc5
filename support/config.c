#include "support/config.h"

#include <pwd.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "build_config.h"
#include "support/cleanup.h"
#include "support/config_values.h"
#include "support/ini_file.h"
#include "support/text.h"
#include "support/words.h"

#define MONITOR_LIMIT 256
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.@ "

static int value_pause_for(const char *text, void *place, struct error *error)
{
    static const char *const names[] = {
        [PAUSE_FOR_NONE] = "none",
        [PAUSE_FOR_COUNTERS] = "counters",
        [PAUSE_FOR_CHOSEN] = "chosen",
        [PAUSE_FOR_ALL] = "all",
    };
    for (size_t i = 0; i < LENGTH(names); i++) {
        if (strcasecmp(text, names[i]) == 0) {
            *(enum pause_for *)place = (enum pause_for)i;
            return 0;
        }
    }
    return error_set(error, "it takes all, chosen, counters or none");
}

struct key {
    const char *name;
    value_reader *read;
    size_t offset;
    const char *fallback;
};

#define IN_SERVICE(field) offsetof(struct config, field)
#define IN_MONITOR(field) offsetof(struct monitor_config, field)

static const struct key service_keys[] = {
    {"socket", value_node_path, IN_SERVICE(socket), "/run/perfd/perfd.sock"},
    {"state_dir", value_node_path, IN_SERVICE(state_dir), "/var/lib/perfd"},
    {"store", value_user_path, IN_SERVICE(store), NULL},
    {"runtime_dir", value_user_path, IN_SERVICE(runtime_dir), NULL},
    {"interval", value_interval, IN_SERVICE(interval_s), NULL},
    {"sample", value_sample_rate, IN_SERVICE(sample), NULL},
    {"summary_counters", value_switch, IN_SERVICE(summary_counters), "on"},
    {"pause_for", value_pause_for, IN_SERVICE(pause_for), "chosen"},
    {"may_pause", value_names, IN_SERVICE(may_pause), NULL},
    {"max_pause", value_time_limit, IN_SERVICE(max_pause_s), "none"},
    {"between_steps", value_duration, IN_SERVICE(between_steps_s), "60s"},
    {"max_connections", value_count, IN_SERVICE(max_connections), "2048"},
    {"max_collectors", value_count, IN_SERVICE(max_collectors), "64"},
    {"max_rate", value_count, IN_SERVICE(max_rate), "2000"},
    {"collector_memory", value_memory, IN_SERVICE(collector_bytes), "2G"},
    {"retention", value_age_limit, IN_SERVICE(retention_s), "none"},
    {"metrics_file", value_metrics_file, IN_SERVICE(metrics_file), NULL},
    {"metrics_interval", value_metrics_interval, IN_SERVICE(metrics_interval_s), "10s"},
    {0},
};

static const struct key monitor_keys[] = {
    {"pause", value_command, IN_MONITOR(pause), NULL},
    {"resume", value_command, IN_MONITOR(resume), NULL},
    {"unit", value_unit, IN_MONITOR(unit), NULL},
    {"timeout", value_duration, IN_MONITOR(timeout_s), "10s"},
    {0},
};

struct loader {
    struct config *config;
    uint32_t given[1 + MONITOR_LIMIT]; /* a bit for each key of [service], then of each monitor */
};

static void set_defaults(const struct key *keys, void *section)
{
    struct error never;
    for (; keys->name; keys++) {
        if (keys->fallback)
            keys->read(keys->fallback, (char *)section + keys->offset, &never);
    }
}

static const struct key *find_key(const struct key *keys, const char *name)
{
    while (keys->name && strcasecmp(keys->name, name) != 0)
        keys++;
    return keys->name ? keys : NULL;
}

static int refuse_key(const struct key *keys, const char *name, struct error *error)
{
    const char *known[LENGTH(service_keys)];
    size_t count = 0;
    for (; keys[count].name; count++)
        known[count] = keys[count].name;
    bool in_service = keys == service_keys;
    if (find_key(in_service ? monitor_keys : service_keys, name))
        return error_set(error, "%s belongs in %s", name,
                         in_service ? "[monitor \"NAME\"]" : "[service]");
    const char *nearest = text_nearest(name, known, count);
    if (nearest)
        return error_set(error, "unknown key %s; did you mean %s?", name, nearest);
    return error_set(error, "unknown key %s (see: man perfd.conf)", name);
}

static int set_key(const struct key *keys, void *section, uint32_t *given,
                   const struct ini_entry *entry, struct error *error)
{
    const struct key *key = find_key(keys, entry->key);
    if (!key)
        return refuse_key(keys, entry->key, error);
    uint32_t bit = 1U << (key - keys);
    if (*given & bit)
        return error_set(error, "%s is set twice in [%s]", key->name, entry->section);
    *given |= bit;
    if (!entry->value[0])
        return error_set(error, "%s has no value", key->name);
    if (key->read(entry->value, (char *)section + key->offset, error) < 0)
        return error_set(error, "%s is \"%.200s\"; %s", key->name, entry->value, error->text);
    return 0;
}

/* The monitor's place in the list, to which a new one is added. */
static int find_monitor(struct config *config, const char *name, int line, struct error *error)
{
    for (size_t i = 0; i < config->monitors.count; i++) {
        if (strcmp(config->monitors.items[i].name, name) == 0)
            return (int)i;
    }
    if (!name[0] || strlen(name) > CONFIG_NAME_LIMIT || name[strspn(name, NAME_LETTERS)])
        return error_set(error, "a monitor's name takes 1 to %d letters, digits, blanks or _-+.@",
                         CONFIG_NAME_LIMIT);
    if (config->monitors.count == MONITOR_LIMIT)
        return error_set(error, "there are more than %d monitors", MONITOR_LIMIT);
    struct monitor_config *monitor = array_push(&config->monitors);
    *monitor = (struct monitor_config){.name = must_strdup(name), .line = line};
    set_defaults(monitor_keys, monitor);
    return (int)config->monitors.count - 1;
}

static int refuse_section(const char *section, const char *kind, struct error *error)
{
    const char *nearest = text_nearest(kind, (const char *[]){"service", "monitor"}, 2);
    if (nearest && strcasecmp(nearest, kind) != 0)
        return error_set(error, "unknown section [%s]; did you mean %s?", section, nearest);
    return error_set(error, "unknown section [%s]; there are [service] and [monitor \"NAME\"]",
                     section);
}

static int take_entry(void *owner, struct ini_entry *entry, struct error *error)
{
    struct loader *loader = owner;
    struct config *config = loader->config;
    if (!entry->section_line)
        return error_set(error, "%s comes before any section; put [service] above it", entry->key);
    AUTO_WORDS char **words = words_split(entry->section, error);
    size_t count = words ? words_count(words) : 0;
    if (count == 1 && strcasecmp(words[0], "service") == 0)
        return set_key(service_keys, config, loader->given, entry, error);

    int at = -1;
    if (count > 0 && count <= 2 && strcasecmp(words[0], "monitor") == 0)
        at = find_monitor(config, words[count - 1], entry->section_line, error);
    else if (strlen(entry->section) > CONFIG_NAME_LIMIT + strlen("monitor \"\""))
        error_set(error, "the name is too long; a monitor's takes %d bytes", CONFIG_NAME_LIMIT);
    else
        refuse_section(entry->section, count ? words[0] : "", error);
    if (at >= 0)
        return set_key(monitor_keys, &config->monitors.items[at], &loader->given[1 + at], entry,
                       error);
    entry->line = entry->section_line;
    return -1;
}

static int check_monitors(const struct config *config, const char *path, struct error *error)
{
    for (size_t i = 0; i < config->monitors.count; i++) {
        const struct monitor_config *monitor = &config->monitors.items[i];
        if (monitor->unit ? monitor->pause || monitor->resume : !monitor->pause || !monitor->resume)
            return error_set(error,
                             "%s:%d: monitor %s needs either both pause and resume, or a unit",
                             path, monitor->line, monitor->name);
    }
    return 0;
}

static void clear_monitors(struct config *config)
{
    while (config->monitors.count > 0) {
        struct monitor_config *monitor = &config->monitors.items[--config->monitors.count];
        free(monitor->name);
        words_free(monitor->pause);
        words_free(monitor->resume);
        free(monitor->unit);
    }
}

const char *config_path(void)
{
    const char *path = text_from_environment("PERFD_CONFIG");
    return path ? path : PERFD_DEFAULT_CONFIG;
}

int config_load(struct config *config, const char *path, struct error *error)
{
    *config = (struct config){0};
    set_defaults(service_keys, config);
    path = path ? path : config_path();
    struct loader loader = {.config = config};
    struct error fault;
    if (ini_file_read(path, take_entry, &loader, &fault) == 0
            ? check_monitors(config, path, &fault) == 0
            : errno == ENOENT && strcmp(path, PERFD_DEFAULT_CONFIG) == 0)
        return 0;
    clear_monitors(config);
    *error = fault;
    return -1;
}

void config_clear(struct config *config)
{
    clear_monitors(config);
    free(config->monitors.items);
    free(config->socket);
    free(config->state_dir);
    free(config->store);
    free(config->runtime_dir);
    free(config->sample);
    free(config->metrics_file);
    words_free(config->may_pause);
    *config = (struct config){0};
}

char *config_expand(const char *setting, uid_t uid, const char *node)
{
    char *text = must_strdup("");
    for (const char *at = setting; *at; at++) {
        AUTO_FREE char *before = text;
        int code = at[0] == '%' && at[1] ? *++at : 0;
        const struct passwd *account = code == 'u' || code == 'h' ? getpwuid(uid) : NULL;
        if (account)
            text = must_format("%s%s", before, code == 'u' ? account->pw_name : account->pw_dir);
        else if (code == 'n')
            text = must_format("%s%s", before, node);
        else if (code && code != '%')
            text = must_format("%s%u", before, uid);
        else
            text = must_format("%s%c", before, *at);
    }
    return text;
}

const char *config_user_code(const char *setting)
{
    const char *at = strchr(setting, '%');
    while (at && !strchr("uUh", at[1]))
        at = strchr(at + 2, '%');
    return at;
}
