#include "cli/perfq/counts/offer.h"

#include "support/alloc.h"
#include "support/counters/event_probe.h"

static bool works(const char *event, void *offers)
{
    return offers_get(offers, event, NULL)->works == WORKS_FULLY;
}

void offers_expand(struct offers *offers, const char *word, struct choice *choice)
{
    struct error ignored;
    *choice = (struct choice){0};
    catalogue_expand(&offers->catalogue, word, works, offers, choice, &ignored);
}

static void try_event(struct offer *offer)
{
    struct event_recipe recipe;
    struct error why;
    if (event_probe(offer->name, &recipe, &why) == 0)
        offer->works = WORKS_FULLY;
    else
        offer->note = must_strdup(why.text);
    offer->source = event_source_name(recipe.source);
}

static void try_events_of(struct offers *offers, struct offer *offer)
{
    struct choice choice;
    offers_expand(offers, offer->name, &choice);
    AUTO_TEXTS struct texts all = {0}, lacking = {0};
    for (size_t i = 0; i < choice.event_count; i++) {
        texts_add(&all, "%s", choice.events[i].name);
        if (!works(choice.events[i].name, offers))
            texts_add(&lacking, "%s", choice.events[i].name);
    }
    offer->definition = texts_join(&all, ",", SIZE_MAX);
    bool runs_without = offer->kind == ENTRY_GROUP && lacking.count < all.count;
    offer->works = lacking.count == 0 ? WORKS_FULLY : runs_without ? WORKS_PARTLY : WORKS_NOT;
    AUTO_FREE char *names = texts_join(&lacking, ", ", SIZE_MAX);
    offer->note = lacking.count ? must_format("lacks %s", names) : NULL;
}

static void try_entry(struct offers *offers, const struct catalogue_entry *entry,
                      struct offer *offer)
{
    if (entry->retired) {
        offer->note = must_format("retired: %s", entry->retired);
        return;
    }
    try_events_of(offers, offer);
    if (entry->kind == ENTRY_METRIC) {
        const struct formula *formula = catalogue_formula(entry, works, offers);
        free(offer->definition);
        offer->definition = must_strdup((formula ? formula : entry->formulas)->text);
    }
}

const struct offer *offers_get(struct offers *offers, const char *word, const char *meaning)
{
    const struct catalogue_entry *entry = catalogue_find(&offers->catalogue, word);
    const char *name = entry ? entry->name : word;
    uint64_t key = hash_text(HASH_START, name);
    struct offer *offer;
    for (; (offer = map_get(&offers->made, key)); key++) {
        if (strcmp(offer->name, name) == 0)
            return offer;
    }
    const struct perf_event *generic = perf_event_find(name);
    meaning = entry ? entry->meaning : generic ? generic->meaning : meaning;
    offer = must_put(&offers->made, key, must_calloc(1, sizeof *offer));
    *offer = (struct offer){.kind = entry ? entry->kind : ENTRY_EVENT,
                            .name = must_strdup(name),
                            .meaning = must_strdup(meaning ? meaning : ""),
                            .number = entry ? entry->number : -1};
    if (entry && entry->kind != ENTRY_EVENT)
        try_entry(offers, entry, offer);
    else
        try_event(offer);
    return offer;
}

void offers_clear(struct offers *offers)
{
    MAP_FOREACH (slot, &offers->made) {
        struct offer *offer = slot->value;
        free(offer->name);
        free(offer->meaning);
        free(offer->definition);
        free(offer->note);
        free(offer);
    }
    map_clear(&offers->made);
    catalogue_clear(&offers->catalogue);
}
