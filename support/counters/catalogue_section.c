#include "support/counters/catalogue_section.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "support/text.h"

#define MOST_ENTRIES 4096
#define MOST_MEMBERS 100
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define BLANKS " \t"

static const char *const kind_names[] = {"an event", "a metric", "a group"};

static int copy_text(char **place, const char *text, size_t length, struct error *error)
{
    *place = strndup(text, length);
    return *place ? 0 : error_set(error, "out of memory");
}

/* Makes room for one more, which is all zeros. */
static int grow(void *array, size_t count, size_t size, struct error *error)
{
    char *moved = reallocarray(*(void **)array, count + 1, size);
    if (!moved)
        return error_set(error, "out of memory");
    memset(moved + count * size, 0, size);
    *(void **)array = moved;
    return 0;
}

static struct catalogue_entry *last_entry(const struct section_reader *reader)
{
    return &reader->catalogue->entries[reader->catalogue->count - 1];
}

static int index_last(const struct section_reader *reader, struct error *error)
{
    struct catalogue *catalogue = reader->catalogue;
    return catalogue_index(catalogue, catalogue->count - 1) ? 0 : error_set(error, "out of memory");
}

static bool is_new(const struct section_reader *reader, const struct catalogue_entry *entry)
{
    return entry && entry >= reader->catalogue->entries + reader->first_new;
}

static int add_entry(struct section_reader *reader, enum entry_kind kind, const char *name,
                     int line, struct error *error)
{
    struct catalogue *catalogue = reader->catalogue;
    if (catalogue->count == MOST_ENTRIES)
        return error_set(error, "there are more than %d events, metrics and groups", MOST_ENTRIES);
    const struct catalogue_entry *other = catalogue_find(catalogue, name);
    if (is_new(reader, other))
        return error_set(error, "%s is already defined on line %d", name, other->line);
    if (other && other->kind != kind)
        return error_set(error, "%s is the name of %s; choose another", name,
                         kind_names[other->kind]);
    if (grow(&catalogue->entries, catalogue->count, sizeof *catalogue->entries, error) < 0)
        return -1;
    struct catalogue_entry *entry = &catalogue->entries[catalogue->count];
    *entry = (struct catalogue_entry){.kind = kind, .line = line, .number = -1};
    if (copy_text(&entry->name, name, strlen(name), error) < 0)
        return -1;
    catalogue->count++;
    return index_last(reader, error);
}

static int set_text(char **place, const char *key, const char *value, struct error *error)
{
    if (*place)
        return error_set(error, "%s is set twice", key);
    return copy_text(place, value, strlen(value), error);
}

static int take_event(struct section_reader *reader, const struct ini_entry *line,
                      struct error *error)
{
    if (strcasecmp(line->key, "event") != 0)
        return error_set(error, "a line of [events] is: event = NAME MEANING");
    char name[CATALOGUE_EVENT_LIMIT + 2];
    size_t length = strcspn(line->value, BLANKS);
    snprintf(name, sizeof name, "%.*s", (int)length, line->value);
    if (catalogue_check_event(name, error) < 0 ||
        add_entry(reader, ENTRY_EVENT, name, line->line, error) < 0)
        return -1;
    const char *meaning = line->value + length + strspn(line->value + length, BLANKS);
    return set_text(&last_entry(reader)->meaning, "meaning", meaning, error);
}

static int add_formula(struct catalogue_entry *metric, const char *text, struct error *error)
{
    if (metric->formula_count == CATALOGUE_MOST_FORMULAS)
        return error_set(error, "a metric has at most %d formulas", CATALOGUE_MOST_FORMULAS);
    if (grow(&metric->formulas, metric->formula_count, sizeof *metric->formulas, error) < 0)
        return -1;
    struct formula *formula = &metric->formulas[metric->formula_count++];
    if (formula_parse(formula, text, error) < 0)
        return error_set(error, "the formula of %s: %s", metric->name, error->text);
    return formula->event_count ? 0
                                : error_set(error, "the formula of %s has no event", metric->name);
}

static int add_members(struct catalogue_entry *group, const char *list, bool are_metrics,
                       struct error *error)
{
    while (*(list += strspn(list, "," BLANKS))) {
        size_t length = strcspn(list, "," BLANKS);
        if (group->member_count == MOST_MEMBERS)
            return error_set(error, "a group has at most %d events and metrics", MOST_MEMBERS);
        if (grow(&group->members, group->member_count, sizeof *group->members, error) < 0)
            return -1;
        struct member *member = &group->members[group->member_count++];
        member->is_metric = are_metrics;
        if (copy_text(&member->name, list, length, error) < 0 ||
            catalogue_check_event(member->name, error) < 0)
            return -1;
        list += length;
    }
    return 0;
}

static int set_number(struct section_reader *reader, const char *text, struct error *error)
{
    long number;
    if (last_entry(reader)->number >= 0)
        return error_set(error, "number is set twice");
    if (!text_to_long(text, 0, 9999, &number))
        return error_set(error, "number is \"%.40s\"; it takes 0 to 9999", text);
    const struct catalogue_entry *other = catalogue_find(reader->catalogue, text);
    if (is_new(reader, other))
        return error_set(error, "group %s on line %d has this number", other->name, other->line);
    last_entry(reader)->number = (int)number;
    return index_last(reader, error);
}

static int refuse_key(const char *key, enum entry_kind kind, struct error *error)
{
    static const char *const keys[] = {"formula", "meaning", "events",
                                       "metrics", "number",  "retired"};
    bool is_group = kind == ENTRY_GROUP;
    const char *nearest = text_nearest(key, keys + is_group, is_group ? LENGTH(keys) - 1 : 2);
    if (nearest)
        return error_set(error, "unknown key %s; did you mean %s?", key, nearest);
    return error_set(error, "unknown key %s; %s has %s", key, kind_names[kind],
                     is_group ? "number, meaning, events, metrics and retired"
                              : "formula and meaning");
}

static int take_key(struct section_reader *reader, const char *key, const char *value,
                    struct error *error)
{
    struct catalogue_entry *entry = last_entry(reader);
    if (strcasecmp(key, "meaning") == 0)
        return set_text(&entry->meaning, "meaning", value, error);
    if (entry->kind == ENTRY_METRIC)
        return strcasecmp(key, "formula") == 0 ? add_formula(entry, value, error)
                                               : refuse_key(key, entry->kind, error);
    bool are_metrics = strcasecmp(key, "metrics") == 0;
    if (are_metrics || strcasecmp(key, "events") == 0)
        return add_members(entry, value, are_metrics, error);
    if (strcasecmp(key, "number") == 0)
        return set_number(reader, value, error);
    if (strcasecmp(key, "retired") == 0)
        return set_text(&entry->retired, "retired", value, error);
    return refuse_key(key, entry->kind, error);
}

/* Of [metric NAME] or [group "NAME"]. */
static int open_section(struct section_reader *reader, const struct ini_entry *line,
                        struct error *error)
{
    char kind[8] = "", name[64] = "", more[2] = "";
    int count = sscanf(line->section, " %7[" LETTERS "]%*[ \t\"']%63[^ \t\"']%*[ \t\"']%1s", kind,
                       name, more);
    bool is_metric = strcasecmp(kind, "metric") == 0;
    if (count < 2 || (!is_metric && strcasecmp(kind, "group") != 0))
        return error_set(error,
                         "unknown section [%s]; there are [events], [metric NAME] and [group NAME]",
                         line->section);
    const char *bare = name + (is_metric && strncasecmp(name, "GPTL_", 5) == 0 ? 5 : 0);
    if (more[0] || strlen(name) > CATALOGUE_NAME_LIMIT || !strspn(bare, LETTERS) ||
        bare[strspn(bare, LETTERS "0123456789_-")])
        return error_set(error, "a name is a letter and up to %d more letters, digits, _ or -",
                         CATALOGUE_NAME_LIMIT - 1);
    if (add_entry(reader, is_metric ? ENTRY_METRIC : ENTRY_GROUP, bare, line->section_line, error) <
        0)
        return -1;
    reader->section_line = line->section_line;
    return 0;
}

static bool is_events(const char *section)
{
    char word[8] = "", more[2];
    return sscanf(section, "%7s %1s", word, more) == 1 && strcasecmp(word, "events") == 0;
}

int section_take(void *owner, struct ini_entry *line, struct error *error)
{
    struct section_reader *reader = owner;
    if (!line->section_line)
        return error_set(error, "%s comes before any section, such as [metric NAME]", line->key);
    if (is_events(line->section))
        return take_event(reader, line, error);
    if (line->section_line != reader->section_line && open_section(reader, line, error) < 0) {
        line->line = line->section_line;
        return -1;
    }
    if (!line->value[0])
        return error_set(error, "%s has no value", line->key);
    return take_key(reader, line->key, line->value, error);
}
