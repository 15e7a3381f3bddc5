/* Reads one rule's files. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "cli/perfq/findings/rules.h"
#include "cli/perfq/findings/wording.h"
#include "support/files.h"
#include "support/ini_file.h"
#include "support/text.h"

#define FILE_LIMIT (1 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MOST_ORDER 1000

typedef int taker(struct rule *rule, enum rule_list list, const char *value, struct error *error);

static int take_once(struct rule *rule, enum rule_list list, const char *value, struct error *error)
{
    if (rule->lists[list].count > 0)
        return error_set(error, "it is given twice");
    texts_add(&rule->lists[list], "%s", value);
    return 0;
}

static int check_word(const char *word, struct error *error)
{
    if (word[0] && !word[strspn(word, WORD_LETTERS)])
        return 0;
    return error_set(error, "\"%s\" must be a word of a-z, 0-9 and _", word);
}

static int take_kind(struct rule *rule, enum rule_list list, const char *value, struct error *error)
{
    return check_word(value, error) < 0 ? -1 : take_once(rule, list, value, error);
}

static int take_kinds(struct rule *rule, enum rule_list list, const char *value,
                      struct error *error)
{
    AUTO_FREE char *copy = must_strdup(value);
    for (char *rest = copy, *kind; (kind = strsep(&rest, ", \t"));) {
        if (kind[0] && check_word(kind, error) < 0)
            return -1;
        if (kind[0])
            texts_add(&rule->lists[list], "%s", kind);
    }
    return 0;
}

static int take_order(struct rule *rule, enum rule_list list, const char *value,
                      struct error *error)
{
    long order;
    if (!text_to_long(value, 0, MOST_ORDER, &order))
        return error_set(error, "\"%s\" is not a whole number from 0 to %d", value, MOST_ORDER);
    return take_once(rule, list, value, error);
}

static int take_switch(struct rule *rule, enum rule_list list, const char *value,
                       struct error *error)
{
    bool is_on;
    if (!text_to_switch(value, &is_on))
        return error_set(error, "\"%s\" is neither yes nor no", value);
    return take_once(rule, list, is_on ? "yes" : "no", error);
}

static char *path_of(const struct rule *rule, const char *file, size_t length)
{
    int directory = file[0] == '/' ? 0 : (int)(text_basename(rule->path) - rule->path);
    return must_format("%.*s%.*s", directory, rule->path, (int)length, file);
}

static int take_query(struct rule *rule, enum rule_list list, const char *value,
                      struct error *error)
{
    AUTO_FREE char *path = path_of(rule, value, strlen(value));
    return plain_file_size(path, FILE_LIMIT, error) < 0 ? -1 : take_once(rule, list, path, error);
}

/* FILE, or FILE for FIGURE. */
static int take_detail(struct rule *rule, enum rule_list list, const char *value,
                       struct error *error)
{
    const char *link = strstr(value, " for ");
    const char *figure = link ? link + strlen(" for ") : "rank";
    AUTO_FREE char *path = path_of(rule, value, link ? (size_t)(link - value) : strlen(value));
    if (plain_file_size(path, FILE_LIMIT, error) < 0 || check_word(figure, error) < 0)
        return -1;
    texts_add(&rule->lists[list], "%s", path);
    texts_add(&rule->lists[RULE_DETAIL_RANK], "%s", figure);
    return 0;
}

static int take_wording(struct rule *rule, enum rule_list list, const char *value,
                        struct error *error)
{
    if (wording_check(value, error) < 0)
        return -1;
    texts_add(&rule->lists[list], "%s", value);
    return 0;
}

static const struct {
    const char *section, *key;
    enum rule_list list;
    taker *take;
} keys[] = {
    {"rule", "kind", RULE_KIND, take_kind},
    {"rule", "order", RULE_ORDER, take_order},
    {"rule", "enabled", RULE_ENABLED, take_switch},
    {"rule", "query", RULE_QUERY, take_query},
    {"rule", "detail", RULE_DETAIL, take_detail},
    {"rule", "effect_of", RULE_EFFECT_OF, take_kinds},
    {"wording", "title", RULE_TITLE, take_wording},
    {"wording", "text", RULE_TEXT, take_wording},
    {"wording", "effect_title", RULE_EFFECT_TITLE, take_wording},
    {"wording", "effect_text", RULE_EFFECT_TEXT, take_wording},
    {"wording", "site", RULE_SITE, take_wording},
    {"wording", "command", RULE_COMMAND, take_wording},
};

static int take_threshold(struct rule *rule, const struct ini_entry *entry, struct error *error)
{
    double number;
    AUTO_FREE char *name = must_strdup(entry->key);
    for (char *letter = name; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    if (check_word(name, error) < 0)
        return -1;
    if (json_object_get(rule->thresholds, name))
        return error_set(error, "%s: it is given twice", entry->key);
    if (!text_to_decimal(entry->value, &number) || !__builtin_isfinite(number))
        return error_set(error, "%s: \"%s\" is not a number such as 20 or 0.25", entry->key,
                         entry->value);
    if (figure_is_share(name) && number > 1)
        return error_set(error, "%s: a share runs from 0 to 1, so %s%% is %g", entry->key,
                         entry->value, number / 100);
    return json_object_set_new(rule->thresholds, name, json_real(number));
}

static int refuse_key(const struct ini_entry *entry, struct error *error)
{
    const char *known[LENGTH(keys)];
    size_t count = 0;
    for (size_t i = 0; i < LENGTH(keys); i++) {
        if (strcasecmp(entry->key, keys[i].key) == 0)
            return error_set(error, "%s belongs under [%s]", entry->key, keys[i].section);
        if (strcasecmp(entry->section, keys[i].section) == 0)
            known[count++] = keys[i].key;
    }
    if (count == 0)
        return error_set(error, "%s is under none of [rule], [thresholds] and [wording]",
                         entry->key);
    const char *near = text_nearest(entry->key, known, count);
    return error_set(error, "[%s] has no key %s%s%s", entry->section, entry->key,
                     near ? "; the nearest is " : "", near ? near : "");
}

static int take_entry(void *owner, struct ini_entry *entry, struct error *error)
{
    if (strcasecmp(entry->section, "thresholds") == 0)
        return take_threshold(owner, entry, error);
    for (size_t i = 0; i < LENGTH(keys); i++) {
        if (strcasecmp(entry->section, keys[i].section) != 0 ||
            strcasecmp(entry->key, keys[i].key) != 0)
            continue;
        if (!entry->value[0])
            return error_set(error, "%s has no value", entry->key);
        if (keys[i].take(owner, keys[i].list, entry->value, error) < 0)
            return error_set(error, "%s: %s", entry->key, error->text);
        return 0;
    }
    return refuse_key(entry, error);
}

int rule_read(struct rule *rule, const char *path, struct error *error)
{
    const char *file = text_basename(path);
    *rule = (struct rule){.name = must_format("%.*s", (int)(strrchr(file, '.') - file), file),
                          .path = must_strdup(path),
                          .thresholds = json_object()};
    if (check_word(rule->name, error) < 0)
        return error_set(error, "%s: the name %s", path, error->text);
    return plain_file_size(path, FILE_LIMIT, error) < 0
               ? -1
               : ini_file_read(path, take_entry, rule, error);
}

void rule_clear(struct rule *rule)
{
    free(rule->name);
    free(rule->path);
    for (int list = 0; list < RULE_LISTS; list++)
        texts_clear(&rule->lists[list]);
    json_decref(rule->thresholds);
    *rule = (struct rule){0};
}

char *rule_read_sql(const char *path, struct error *error)
{
    ssize_t size = plain_file_size(path, FILE_LIMIT, error);
    if (size < 0)
        return NULL;
    AUTO_FREE char *sql = must_calloc((size_t)size + 1, 1);
    ssize_t length = read_small_file(path, sql, (size_t)size + 1);
    if (length < 0)
        error_errno(error, "cannot read %s", path);
    else if (strlen(sql) < (size_t)length)
        error_set(error, "%s: there is a NUL byte; save the file as UTF-8", path);
    else
        return must_strdup(sql + (text_starts_with(sql, BYTE_ORDER_MARK) ? 3 : 0));
    return NULL;
}
