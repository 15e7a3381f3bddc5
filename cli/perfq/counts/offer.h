/* What this machine has to offer: groups, metrics and events, each tried for real. */
#pragma once

#include "support/counters/catalogue.h"
#include "support/map.h"
#include "support/texts.h"

enum works {
    WORKS_NOT,
    WORKS_PARTLY,
    WORKS_FULLY
};

struct offer {
    enum entry_kind kind;
    char *name, *meaning;
    int number; /* of a group, or -1 */
    enum works works;
    const char *source; /* of an event that works */
    char *definition;   /* a group's events or a metric's formula */
    char *note;         /* what it lacks, and why; or NULL */
};

struct offers {
    struct catalogue catalogue;
    struct map made; /* by the hash of the name */
};

/* Each is tried once, and lasts as long as `offers`. Any word that the catalogue does not have is
 * taken for an event; `meaning` is for that case, and may be NULL. */
const struct offer *offers_get(struct offers *offers, const char *word, const char *meaning);

/* A group's or a metric's events on this machine, and a group's metrics. */
void offers_expand(struct offers *offers, const char *word, struct choice *choice);

void offers_clear(struct offers *offers);
