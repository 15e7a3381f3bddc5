#include "support/config.h"

#include <ini.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "build_config.h"
#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/text.h"

struct reader {
    FILE *file;
    struct config *config;
    int line, fault_line;
    struct error fault;
};

static int take(void *data, const char *section, const char *key, const char *value)
{
    struct reader *reader = data;
    struct config *config = reader->config;
    char **place = strcasecmp(key, "store") == 0         ? &config->store
                   : strcasecmp(key, "runtime_dir") == 0 ? &config->runtime_dir
                   : strcasecmp(key, "interval") == 0    ? &config->interval
                                                         : NULL;
    if (place && strcasecmp(section, "service") == 0) {
        free(*place);
        *place = must_strdup(value);
    }
    return 1;
}

const char *config_path(void)
{
    const char *path = text_from_environment("PERFD_CONFIG");
    return path ? path : PERFD_DEFAULT_CONFIG;
}

int config_load(struct config *config, const char *path, struct error *error)
{
    *config = (struct config){0};
    path = path ? path : config_path();
    struct reader reader = {.config = config};
    int line = ini_parse(path, take, &reader);
    if (line < 0 && errno == ENOENT && strcmp(path, PERFD_DEFAULT_CONFIG) == 0)
        return 0;
    if (line < 0)
        return error_errno(error, "cannot read %s", path);
    if (line > 0) {
        config_clear(config);
        return error_set(error, "%s:%d: this is neither [section] nor key = value", path, line);
    }
    return 0;
}

void config_clear(struct config *config)
{
    free(config->store);
    free(config->runtime_dir);
    free(config->interval);
    *config = (struct config){0};
}

char *config_expand(const char *setting)
{
    char *text = must_strdup("");
    for (const char *at = setting; *at; at++) {
        AUTO_FREE char *before = text;
        int code = at[0] == '%' && at[1] ? *++at : 0;
        const struct passwd *account = code == 'u' ? getpwuid(geteuid()) : NULL;
        if (account)
            text = must_format("%s%s", before, account->pw_name);
        else if (code == 'u' || code == 'U')
            text = must_format("%s%u", before, geteuid());
        else
            text = must_format("%s%c", before, *at);
    }
    return text;
}
