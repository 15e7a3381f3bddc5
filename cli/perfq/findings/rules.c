#include "cli/perfq/findings/rules.h"

#include <fnmatch.h>
#include <string.h>

#include "build_config.h"
#include "support/files.h"
#include "support/text.h"

#define USUAL_ORDER "500"
#define USUAL_TIME_LIMIT_S 10

static struct rule *find_rule(const struct rules *rules, const char *name)
{
    for (size_t i = 0; i < rules->all.count; i++) {
        if (strcmp(rules->all.items[i].name, name) == 0)
            return &rules->all.items[i];
    }
    return NULL;
}

/* A slip in a threshold's name would otherwise change nothing, without a word. */
static int check_change(const struct rule *rule, const struct rule *change, struct error *error)
{
    if (change->lists[RULE_QUERY].count > 0 || change->lists[RULE_DETAIL].count > 0)
        return 0;
    const char *name;
    json_t *value;
    AUTO_TEXTS struct texts known = {0};
    json_object_foreach (rule->thresholds, name, value)
        texts_add(&known, "%s", name);
    json_object_foreach (change->thresholds, name, value) {
        if (texts_contain(&known, name))
            continue;
        AUTO_FREE char *names = texts_join(&known, ", ", SIZE_MAX);
        return error_set(error, "%s: the rule has no threshold %s; it has %s", change->path, name,
                         known.count > 0 ? names : "none");
    }
    return 0;
}

static void apply_change(struct rule *rule, struct rule *change)
{
    for (int list = 0; list < RULE_LISTS; list++) {
        if (change->lists[list].count == 0)
            continue;
        texts_clear(&rule->lists[list]);
        rule->lists[list] = change->lists[list];
        change->lists[list] = (struct texts){0};
    }
    json_object_update(rule->thresholds, change->thresholds);
    free(rule->path);
    rule->path = TAKE(change->path);
}

static int add_file(struct rules *rules, const char *path, struct error *error)
{
    CLEANUP(rule_clear) struct rule rule = {0};
    if (rule_read(&rule, path, error) < 0)
        return -1;
    struct rule *earlier = find_rule(rules, rule.name);
    if (earlier) {
        if (check_change(earlier, &rule, error) < 0)
            return -1;
        apply_change(earlier, &rule);
        return 0;
    }
    if (rule.lists[RULE_QUERY].count == 0 || rule.lists[RULE_TITLE].count == 0)
        return error_set(error,
                         "%s: there is no rule %s to change, and a new one needs a query "
                         "and a title",
                         path, rule.name);
    if (!json_object_get(rule.thresholds, RULE_TIME_LIMIT))
        json_object_set_new(rule.thresholds, RULE_TIME_LIMIT, json_real(USUAL_TIME_LIMIT_S));
    *array_push(&rules->all) = rule;
    rule = (struct rule){0};
    return 0;
}

static void add_folder(struct rules *rules, const char *folder, bool must_exist,
                       struct texts *faults)
{
    AUTO_CLOSEDIR DIR *entries = opendir(folder);
    if (!entries) {
        if (must_exist || errno != ENOENT)
            texts_add(faults, "cannot read the rules in %s: %s", folder, strerror(errno));
        return;
    }
    AUTO_TEXTS struct texts paths = {0};
    for (const struct dirent *entry; (entry = readdir(entries));) {
        if (fnmatch("*.ini", entry->d_name, FNM_PERIOD) == 0)
            texts_add(&paths, "%s/%s", folder, entry->d_name);
    }
    texts_sort_unique(&paths);
    struct error error;
    for (size_t i = 0; i < paths.count; i++) {
        if (add_file(rules, paths.items[i], &error) < 0)
            texts_add(faults, "%s; going on without that file", error.text);
    }
}

static int compare_rules(const void *left, const void *right)
{
    const struct rule *a = left, *b = right;
    long later = strtol(rule_value(a, RULE_ORDER, USUAL_ORDER), NULL, 10) -
                 strtol(rule_value(b, RULE_ORDER, USUAL_ORDER), NULL, 10);
    return later ? (int)later : strcmp(a->name, b->name);
}

static void arrange(struct rules *rules)
{
    size_t kept = 0;
    for (size_t i = 0; i < rules->all.count; i++) {
        texts_add_once(&rules->kinds, rule_kind(&rules->all.items[i]));
        texts_add_once(&rules->kinds, rules->all.items[i].name);
        if (strcmp(rule_value(&rules->all.items[i], RULE_ENABLED, "yes"), "yes") == 0)
            rules->all.items[kept++] = rules->all.items[i];
        else
            rule_clear(&rules->all.items[i]);
    }
    rules->all.count = kept;
    if (kept > 0)
        qsort(rules->all.items, kept, sizeof *rules->all.items, compare_rules);
}

void rules_load(struct rules *rules, struct texts *faults)
{
    char path[PATH_MAX];
    struct error error;
    if (path_beside(path, "/proc/self/exe", PERFD_RULES_FROM_BINDIR, &error) < 0)
        texts_add(faults, "cannot find the rules: %s", error.text);
    else
        add_folder(rules, path, true, faults);

    const char *config = text_from_environment("PERFD_CONFIG");
    config = config ? config : PERFD_DEFAULT_CONFIG;
    AUTO_FREE char *site = must_format("%.*srules", (int)(text_basename(config) - config), config);
    add_folder(rules, site, false, faults);

    const char *own = text_from_environment("PERFD_RULES");
    if (own)
        add_folder(rules, own, true, faults);
    arrange(rules);
}

void rules_clear(struct rules *rules)
{
    for (size_t i = 0; i < rules->all.count; i++)
        rule_clear(&rules->all.items[i]);
    free(rules->all.items);
    texts_clear(&rules->kinds);
}
