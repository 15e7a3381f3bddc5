#include "support/counters/catalogue.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "support/text.h"

#define EVENT_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-:.=/+@[]"
#define SEPARATORS ", \t\r\n"

static const char *without(const char *prefix, const char *word)
{
    size_t length = strlen(prefix);
    return strncasecmp(word, prefix, length) == 0 && word[length] ? word + length : word;
}

static bool is_number(const char *word)
{
    word += word[0] == '-';
    return word[0] && !word[strspn(word, "0123456789")];
}

static uint64_t name_key(const char *name, bool is_metric)
{
    uint64_t key = hash_number(HASH_START, is_metric);
    for (; *name; name++)
        key = hash_bytes(key, &(char){(char)(*name >= 'A' && *name <= 'Z' ? *name | 0x20 : *name)},
                         1);
    return key;
}

bool catalogue_index(struct catalogue *catalogue, size_t place)
{
    const struct catalogue_entry *entry = &catalogue->entries[place];
    void *value = map_value_of((int)place);
    return map_put(&catalogue->places, name_key(entry->name, entry->kind == ENTRY_METRIC), value) &&
           (entry->number < 0 || map_put(&catalogue->places, (uint64_t)entry->number, value));
}

static const struct catalogue_entry *entry_at(const struct catalogue *catalogue, uint64_t key)
{
    const void *place = map_get(&catalogue->places, key);
    return place ? &catalogue->entries[map_int_of(place)] : NULL;
}

const struct catalogue_entry *catalogue_find(const struct catalogue *catalogue, const char *word)
{
    long number;
    if (text_to_long(word, 0, INT_MAX, &number))
        return entry_at(catalogue, (uint64_t)number);
    const struct catalogue_entry *metric =
        entry_at(catalogue, name_key(without("GPTL_", word), true));
    const struct catalogue_entry *other = entry_at(catalogue, name_key(word, false));
    return metric && (!other || metric > other) ? metric : other;
}

const struct catalogue_entry *catalogue_metric(const struct catalogue *catalogue, const char *word)
{
    const struct catalogue_entry *entry = catalogue_find(catalogue, word);
    return entry && entry->kind == ENTRY_METRIC ? entry : NULL;
}

const char *catalogue_nearest(const struct catalogue *catalogue, const char *word)
{
    const char **names = calloc(catalogue->count + 1, sizeof *names), *nearest = NULL;
    for (size_t i = 0; names && i < catalogue->count; i++) {
        names[i] = catalogue->entries[i].name;
        if (strcasecmp(word, without("PAPI_", without("perf::", names[i]))) == 0)
            nearest = names[i];
    }
    if (names && !nearest)
        nearest = text_nearest(without("GPTL_", word), names, catalogue->count);
    free(names);
    return nearest;
}

const struct formula *catalogue_formula(const struct catalogue_entry *metric, event_test *has,
                                        void *data)
{
    for (size_t i = 0; i < metric->formula_count; i++) {
        const struct formula *formula = &metric->formulas[i];
        size_t passed = 0;
        while (passed < formula->event_count && has(formula->events[passed], data))
            passed++;
        if (passed == formula->event_count)
            return formula;
    }
    return NULL;
}

int catalogue_check_event(const char *name, struct error *error)
{
    if (strlen(name) > CATALOGUE_EVENT_LIMIT)
        return error_set(error, "the event %.40s... has a name of more than %d bytes", name,
                         CATALOGUE_EVENT_LIMIT);
    if (name[0] && !name[strspn(name, EVENT_LETTERS)])
        return 0;
    error_set(error,
              "'%s' is no event: names have only letters, digits and _-:.=/+@[], and commas or "
              "blanks part them",
              name);
    text_make_printable(error->text);
    return -1;
}

struct expansion {
    const struct catalogue *catalogue;
    event_test *has;
    void *data;
    struct choice *choice;
    struct error *error;
    int result;
};

static void refuse(struct expansion *expansion, const struct error *fault)
{
    if (expansion->result == 0)
        *expansion->error = *fault;
    expansion->result = -1;
}

static void add_event(struct expansion *expansion, const char *word, bool is_named)
{
    struct choice *choice = expansion->choice;
    const struct catalogue_entry *entry = catalogue_find(expansion->catalogue, word);
    bool is_known = entry && entry->kind == ENTRY_EVENT;
    size_t i = 0;
    while (i < choice->event_count && strcasecmp(choice->events[i].name, word) != 0)
        i++;
    if (i == CATALOGUE_MOST_CHOSEN) {
        struct error fault;
        error_set(&fault, "%s is one event too many: a run counts at most %d", word,
                  CATALOGUE_MOST_CHOSEN);
        refuse(expansion, &fault);
        return;
    }
    struct chosen_event *event = &choice->events[i];
    if (i == choice->event_count) {
        *event = (struct chosen_event){.is_known = is_known};
        snprintf(event->name, sizeof event->name, "%s", is_known ? entry->name : word);
        choice->event_count++;
    }
    event->is_named |= is_named;
}

static void add_metric(struct expansion *expansion, const struct catalogue_entry *metric)
{
    const struct formula *formula =
        expansion->has ? catalogue_formula(metric, expansion->has, expansion->data) : NULL;
    formula = formula ? formula : &metric->formulas[0];
    for (size_t i = 0; i < formula->event_count; i++)
        add_event(expansion, formula->events[i], false);

    struct choice *choice = expansion->choice;
    size_t i = 0;
    while (i < choice->metric_count && choice->metrics[i] != metric)
        i++;
    if (i == choice->metric_count && i < LENGTH(choice->metrics))
        choice->metrics[choice->metric_count++] = metric;
}

static void add_group(struct expansion *expansion, const struct catalogue_entry *group)
{
    for (size_t i = 0; i < group->member_count; i++) {
        const struct catalogue_entry *metric =
            catalogue_metric(expansion->catalogue, group->members[i].name);
        if (metric)
            add_metric(expansion, metric);
        else
            add_event(expansion, group->members[i].name, false);
    }
}

bool catalogue_is_time(const char *word)
{
    static const char *const names[] = {"GET_TIME_OF_DAY", "TIME", "P_WALL_CLOCK_TIME",
                                        "LINUX_TIMERS"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        if (strcasecmp(word, names[i]) == 0)
            return true;
    }
    return false;
}

static int check_unknown(const struct catalogue *catalogue, const char *word, struct error *error)
{
    if (catalogue_check_event(word, error) < 0)
        return -1;
    /* It may be in the file that was left out, which is no reason to refuse a job. */
    if (catalogue->fault.text[0])
        return 0;
    if (is_number(word))
        return error_set(error, "there is no counter group %s (see: perfq events)", word);
    if (without("GPTL_", word) == word)
        return 0;
    const char *nearest = catalogue_nearest(catalogue, word);
    if (nearest)
        return error_set(error, "there is no metric %s; did you mean %s?", word, nearest);
    return error_set(error, "there is no metric %s (see: perfq events)", word);
}

static void add_word(struct expansion *expansion, const char *word)
{
    const struct catalogue_entry *entry = catalogue_find(expansion->catalogue, word);
    struct error fault;
    if (entry && entry->retired) {
        error_set(&fault, "counter group %s is retired: %s", word, entry->retired);
        refuse(expansion, &fault);
    } else if (entry && entry->kind == ENTRY_GROUP) {
        add_group(expansion, entry);
    } else if (entry && entry->kind == ENTRY_METRIC) {
        add_metric(expansion, entry);
    } else if (!entry && check_unknown(expansion->catalogue, word, &fault) < 0) {
        refuse(expansion, &fault);
    } else if (!catalogue_is_time(word)) {
        /* TAU puts this in front of a native event. */
        add_event(expansion, without("PAPI_NATIVE:", without("PAPI_NATIVE_", word)), true);
    }
}

int catalogue_expand(const struct catalogue *catalogue, const char *list, event_test *has,
                     void *data, struct choice *choice, struct error *error)
{
    struct expansion expansion = {catalogue, has, data, choice, error, 0};
    while (*(list += strspn(list, SEPARATORS))) {
        char word[CATALOGUE_EVENT_LIMIT + 2]; /* so that one too long stays too long */
        size_t length = strcspn(list, SEPARATORS);
        size_t kept = length < sizeof word ? length : sizeof word - 1;
        memcpy(word, list, kept);
        word[kept] = '\0';
        add_word(&expansion, word);
        list += length;
    }
    return expansion.result;
}
