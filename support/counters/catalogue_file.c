/* Finds and reads the catalogue's files. docs/metrics.md describes them. */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "build_config.h"
#include "support/cleanup.h"
#include "support/counters/catalogue.h"
#include "support/counters/catalogue_section.h"
#include "support/files.h"
#include "support/perf_event.h"
#include "support/text.h"

#define FILE_LIMIT (1 << 20)

static void clear_entry(struct catalogue_entry *entry)
{
    for (size_t i = 0; i < entry->formula_count; i++)
        formula_clear(&entry->formulas[i]);
    for (size_t i = 0; i < entry->member_count; i++)
        free(entry->members[i].name);
    free(entry->formulas);
    free(entry->members);
    free(entry->name);
    free(entry->meaning);
    free(entry->retired);
}

static void truncate_to(struct catalogue *catalogue, size_t count)
{
    while (catalogue->count > count)
        clear_entry(&catalogue->entries[--catalogue->count]);
}

/* Takes no new memory, since the map has held all of these before. */
static void index_anew(struct catalogue *catalogue)
{
    map_empty(&catalogue->places);
    for (size_t i = 0; i < catalogue->count; i++)
        catalogue_index(catalogue, i);
}

void catalogue_clear(struct catalogue *catalogue)
{
    truncate_to(catalogue, 0);
    free(catalogue->entries);
    map_clear(&catalogue->places);
    *catalogue = (struct catalogue){0};
}

static int refuse(const struct catalogue *catalogue, const char *what, const char *name,
                  const char *advice, struct error *error)
{
    const char *nearest = catalogue_nearest(catalogue, name);
    if (nearest)
        return error_set(error, "unknown %s %s; did you mean %s? If not, %s", what, name, nearest,
                         advice);
    return error_set(error, "unknown %s %s; %s", what, name, advice);
}

static int check_formula(const struct catalogue *catalogue, struct formula *formula,
                         struct error *error)
{
    for (size_t i = 0; i < formula->event_count; i++) {
        char *name = formula->events[i];
        const struct catalogue_entry *entry = catalogue_find(catalogue, name);
        if (entry && entry->kind != ENTRY_EVENT)
            return error_set(error, "%s is a %s, and a formula takes only events", name,
                             entry->kind == ENTRY_METRIC ? "metric" : "group");
        if (entry)
            memcpy(name, entry->name, strlen(name)); /* they differ in letter case alone */
        else if (!formula->is_braced[i])
            return refuse(catalogue, "event", name, "put a native event in braces", error);
        else if (catalogue_check_event(name, error) < 0)
            return -1;
    }
    return 0;
}

static int check_group(const struct catalogue *catalogue, const struct catalogue_entry *group,
                       struct error *error)
{
    if (!group->member_count && !group->retired)
        return error_set(error, "it has neither events nor metrics");
    for (size_t i = 0; i < group->member_count; i++) {
        const char *name = group->members[i].name;
        const struct catalogue_entry *entry = catalogue_find(catalogue, name);
        if (entry && entry->kind == ENTRY_GROUP)
            return error_set(error, "%s is a group, and a group takes events and metrics", name);
        if (group->members[i].is_metric && !catalogue_metric(catalogue, name))
            return refuse(catalogue, "metric", name, "define it as [metric NAME]", error);
        /* Any other name may be that of a native event. */
        if (!entry && strncasecmp(name, "PAPI_", strlen("PAPI_")) == 0)
            return refuse(catalogue, "event", name, "add it under [events]", error);
    }
    struct choice choice = {0};
    return group->retired ? 0
                          : catalogue_expand(catalogue, group->name, NULL, NULL, &choice, error);
}

/* Once the whole file is read, so that its order does not matter. */
static int check_entry(const struct catalogue *catalogue, struct catalogue_entry *entry,
                       struct error *error)
{
    if (entry->kind == ENTRY_GROUP)
        return check_group(catalogue, entry, error);
    if (entry->kind == ENTRY_METRIC && !entry->formula_count)
        return error_set(error, "it has no formula");
    for (size_t i = 0; i < entry->formula_count; i++) {
        if (check_formula(catalogue, &entry->formulas[i], error) < 0)
            return -1;
    }
    return 0;
}

/* A new entry takes the place of an old one of its name, and a group's number from any. */
static void replace_older(struct catalogue *catalogue, size_t first_new)
{
    size_t kept = first_new;
    for (size_t i = first_new; i < catalogue->count; i++) {
        struct catalogue_entry entry = catalogue->entries[i], *place = NULL;
        for (size_t j = 0; j < first_new; j++) {
            struct catalogue_entry *old = &catalogue->entries[j];
            if (strcasecmp(old->name, entry.name) == 0)
                place = old;
            else if (old->number == entry.number)
                old->number = -1;
        }
        if (place) {
            entry.number = entry.number < 0 ? place->number : entry.number;
            clear_entry(place);
        }
        *(place ? place : &catalogue->entries[kept++]) = entry;
    }
    catalogue->count = kept;
}

static int read_file(struct catalogue *catalogue, const char *path, struct error *error)
{
    if (plain_file_size(path, FILE_LIMIT, error) < 0)
        return -1;

    struct section_reader reader = {.catalogue = catalogue, .first_new = catalogue->count};
    if (ini_file_read(path, section_take, &reader, error) < 0)
        return -1;
    /* Metrics first, as a group is checked by expanding it. */
    for (enum entry_kind kind = ENTRY_METRIC; kind <= ENTRY_GROUP; kind++) {
        for (size_t i = reader.first_new; i < catalogue->count; i++) {
            struct catalogue_entry *entry = &catalogue->entries[i];
            if (entry->kind == kind && check_entry(catalogue, entry, error) < 0)
                return error_set(error, "%s:%d: %s %s: %s", path, entry->line,
                                 kind == ENTRY_GROUP ? "group" : "metric", entry->name,
                                 error->text);
        }
    }
    return 0;
}

int catalogue_add_file(struct catalogue *catalogue, const char *path, struct error *error)
{
    size_t first_new = catalogue->count;
    int result = read_file(catalogue, path, error);
    if (result < 0) {
        text_make_printable(error->text);
        truncate_to(catalogue, first_new);
    } else {
        replace_older(catalogue, first_new);
    }
    index_anew(catalogue);
    return result;
}

int catalogue_open(struct catalogue *catalogue, const char *path, struct error *error)
{
    *catalogue =
        (struct catalogue){.entries = calloc(perf_event_count, sizeof *catalogue->entries)};
    for (size_t i = 0; catalogue->entries && i < perf_event_count; i++) {
        struct catalogue_entry entry = {.kind = ENTRY_EVENT,
                                        .name = strdup(perf_events[i].name),
                                        .meaning = strdup(perf_events[i].meaning),
                                        .number = -1};
        if (entry.name && entry.meaning)
            catalogue->entries[catalogue->count++] = entry;
        else
            clear_entry(&entry);
    }
    size_t indexed = 0;
    while (indexed < catalogue->count && catalogue_index(catalogue, indexed))
        indexed++;
    if (indexed < perf_event_count)
        return error_set(error, "out of memory");
    return catalogue_add_file(catalogue, path, error);
}

static void add_optional(struct catalogue *catalogue, const char *path)
{
    struct error fault;
    if (catalogue_add_file(catalogue, path, &fault) < 0 && !catalogue->fault.text[0])
        catalogue->fault = fault;
}

static int find_installed(char path[PATH_MAX], enum catalogue_user user, struct error *error)
{
    if (user == CATALOGUE_FOR_PROGRAM)
        return path_beside(path, "/proc/self/exe", PERFD_CATALOGUE_FROM_BINDIR, error);
    bool is_plugin = user == CATALOGUE_FOR_PLUGIN;
    return path_beside_library(
        path, is_plugin ? "../" PERFD_CATALOGUE_FROM_LIBDIR : PERFD_CATALOGUE_FROM_LIBDIR, error);
}

int catalogue_load(struct catalogue *catalogue, enum catalogue_user user, struct error *error)
{
    KEEP_ERRNO;
    *catalogue = (struct catalogue){0};
    char path[PATH_MAX];
    if (find_installed(path, user, error) < 0 || catalogue_open(catalogue, path, error) < 0)
        return -1;

    const char *config = text_from_environment("PERFD_CONFIG");
    config = config ? config : PERFD_DEFAULT_CONFIG;
    int directory = (int)(text_basename(config) - config);
    if (path_format(path, error, "%.*scounters.ini", directory, config) == 0 &&
        access(path, F_OK) == 0)
        add_optional(catalogue, path);
    const char *own = text_from_environment("PERFD_METRICS");
    if (own)
        add_optional(catalogue, own);
    return 0;
}
