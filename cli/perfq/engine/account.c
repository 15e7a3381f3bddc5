#include "cli/perfq/engine/account.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/files.h"
#include "support/ini_file.h"
#include "support/quantity.h"
#include "support/text.h"

#define LARGEST_FILE 65536
#define USUAL_TIMEOUT_S 300

static int take_entry(void *owner, struct ini_entry *entry, struct error *error)
{
    struct account *account = owner;
    const struct {
        const char *key;
        char **text;
    } places[] = {
        {"url", &account->url},           {"user", &account->user},
        {"password", &account->password}, {"database", &account->database},
        {"ca_file", &account->ca_file},
    };
    if (strcasecmp(entry->section, "engine") != 0)
        return error_set(error, "settings belong under [engine]");
    if (strcasecmp(entry->key, "timeout") == 0) {
        if (!quantity_seconds(entry->value, 1, &account->timeout_s) || account->timeout_s < 1 ||
            account->timeout_s > INT_MAX)
            return error_set(error, "timeout takes a time of a second or more, such as 30s");
        account->first_timeout_s = account->timeout_s;
        return 0;
    }
    for (size_t i = 0; i < LENGTH(places); i++) {
        if (strcasecmp(entry->key, places[i].key) != 0)
            continue;
        if (*places[i].text)
            return error_set(error, "%s is set twice", places[i].key);
        if (!*entry->value && places[i].text != &account->password)
            return error_set(error, "%s has no value", places[i].key);
        *places[i].text = must_strdup(entry->value);
        return 0;
    }
    return error_set(error, "the keys are url, user, password, database, ca_file and timeout");
}

static char *default_path(void)
{
    const char *config = text_from_environment("XDG_CONFIG_HOME");
    const char *home = text_from_environment("HOME");
    if (config)
        return must_format("%s/perfd/engine.conf", config);
    return home ? must_format("%s/.config/perfd/engine.conf", home) : NULL;
}

static int read_file(struct account *account, const char *path, struct error *error)
{
    struct stat facts;
    if (plain_file_size(path, LARGEST_FILE, error) < 0 ||
        ini_file_read(path, take_entry, account, error) < 0)
        return -1;
    if (account->password && !account->user)
        return error_set(error, "%s has a password, but no user", path);
    if (account->password && stat(path, &facts) == 0 && facts.st_mode & (S_IROTH | S_IWOTH))
        return error_set(error, "%s has a password, and is open to all users (see: chmod 600)",
                         path);
    return 0;
}

int account_read(struct account *account, const char *flag, struct error *error)
{
    *account = (struct account){.timeout_s = USUAL_TIMEOUT_S, .first_timeout_s = CONNECT_WAIT_S};
    const char *named = flag ? flag : text_from_environment("PERFD_CREDENTIALS");
    AUTO_FREE char *path = named ? must_strdup(named) : default_path();
    bool is_absent = !named && (!path || (access(path, F_OK) < 0 && errno == ENOENT));
    if (!is_absent && read_file(account, path, error) < 0)
        return -1;
    if (!account->database)
        account->database = must_strdup("perfd");
    return 0;
}

void account_clear(struct account *account)
{
    free(account->url);
    free(account->user);
    free(account->password);
    free(account->database);
    free(account->ca_file);
    *account = (struct account){0};
}
