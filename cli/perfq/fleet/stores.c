#include "cli/perfq/fleet/stores.h"

#include <glob.h>
#include <pwd.h>
#include <sys/stat.h>

#include "client-lib/site.h"
#include "support/hash.h"

static void add_literal(struct texts *parts, const char *text)
{
    for (; *text; text++)
        texts_add(parts, "%s%c", strchr("*?[\\", *text) ? "\\" : "", *text);
}

/* Directory services often will not list their users, and those who have left still have a history.
 * So any name will do. */
static void add_matches(struct texts *paths, const char *setting, const char *home)
{
    AUTO_TEXTS struct texts parts = {0};
    for (const char *at = setting; *at; at++) {
        char piece[3] = {*at};
        if (*at == '%' && at[1])
            piece[1] = *++at;
        AUTO_FREE char *own = site_expand(piece);
        if (piece[1] == 'u' || piece[1] == 'U')
            texts_add(&parts, "*");
        else
            add_literal(&parts, piece[1] == 'h' && home ? home : own);
    }
    AUTO_FREE char *pattern = texts_join(&parts, "", SIZE_MAX);
    glob_t found = {0};
    glob(pattern, GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        texts_add(paths, "%s", found.gl_pathv[i]);
    globfree(&found);
}

static void list_homes(struct texts *homes)
{
    for (const struct passwd *user; (user = getpwent());)
        texts_add(homes, "%s", user->pw_dir);
    endpwent();
    texts_sort_unique(homes);
}

size_t stores_find(struct texts *stores, const char *setting)
{
    AUTO_TEXTS struct texts paths = {0};
    AUTO_TEXTS struct texts homes = {0};
    /* The user's own is found even where the directory above it cannot be listed. */
    *array_push(&paths) = site_expand(setting);
    add_matches(&paths, setting, NULL);
    if (strstr(setting, "%h"))
        list_homes(&homes);
    for (size_t i = 0; i < homes.count; i++)
        add_matches(&paths, setting, homes.items[i]);
    texts_sort_unique(&paths);

    size_t closed = 0;
    CLEANUP(map_clear) struct map seen = {0};
    for (size_t i = 0; i < paths.count; i++) {
        struct stat status;
        if (stat(paths.items[i], &status) < 0 || !S_ISDIR(status.st_mode))
            continue;
        uint64_t id = hash_number(hash_number(HASH_START, status.st_dev), status.st_ino);
        if (map_get(&seen, id))
            continue;
        must_put(&seen, id, stores);
        AUTO_CLOSEDIR DIR *entries = opendir(paths.items[i]);
        if (!entries && errno == EACCES)
            closed++;
        else
            texts_add(stores, "%s", paths.items[i]);
    }
    return closed;
}
