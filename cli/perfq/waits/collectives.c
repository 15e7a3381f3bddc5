#include "cli/perfq/waits/collectives.h"

#include "sql/trace/replay/lookup.h"

#define MOST_UNDER_WAY PENDING_MOST(16)
#define MOST_GONE (1 << 17)

/* A rank's part in a collective. */
struct part {
    uint64_t key;
    bool is_open, needs_root;
};

/* A rank that left before all had entered, which may be so only by the clocks. */
struct gone {
    struct gone *next;
    struct held_call *call;
    bool needs_root;
};

struct instance {
    struct cause latest, root;
    struct absence absence; /* of a member, if it is non-blocking */
    uint32_t members, entered, left;
    struct gone *gone;
};

struct collectives {
    struct stage *stage;
    struct pending instances;
    struct pending requests;   /* parts in non-blocking ones */
    struct part *blocking;     /* by strand */
    struct map traced_members; /* by a list of ranks, which equal communicators share */
    size_t gone_count;
};

static void blame(struct stage *stage, const struct instance *instance, struct held_call *call,
                  bool needs_root)
{
    bool is_root_late = needs_root && instance->root.time_ns > call->entry.time_ns;
    held_offer(stage, call, WAIT_COLLECTIVE, is_root_late ? instance->root : instance->latest);
}

static void release_gone(void *entry, void *context)
{
    struct instance *instance = entry;
    struct collectives *collectives = context;
    for (struct gone *gone; (gone = instance->gone); free(gone)) {
        instance->gone = gone->next;
        blame(collectives->stage, instance, gone->call, gone->needs_root);
        held_release(collectives->stage, gone->call);
        collectives->gone_count--;
    }
}

struct collectives *collectives_create(struct stage *stage)
{
    struct collectives *collectives = must_calloc(1, sizeof *collectives);
    *collectives = (struct collectives){
        .stage = stage,
        .instances = {.size = sizeof(struct instance), MOST_UNDER_WAY, release_gone, collectives},
        .requests = {.size = sizeof(struct part), MOST_UNDER_WAY},
        .blocking = must_calloc(stage->contents->strand_count, sizeof(struct part)),
    };
    return collectives;
}

void collectives_destroy(struct collectives *collectives)
{
    pending_clear(&collectives->instances);
    pending_clear(&collectives->requests);
    map_clear(&collectives->traced_members);
    free(collectives->blocking);
    free(collectives);
}

/* A rank without a trace will never be seen to come. */
static uint32_t traced_members(struct collectives *collectives, uint64_t id)
{
    const struct trace_contents *contents = collectives->stage->contents;
    const struct trace_comm *comm = lookup_comm(contents, id);
    if (!comm)
        return UINT32_MAX;
    const void *known = map_get(&collectives->traced_members, (uintptr_t)comm->ranks);
    if (known)
        return (uint32_t)map_int_of(known);
    int count = 0;
    for (uint32_t i = 0; i < comm->size; i++)
        count += lookup_rank(contents, comm->ranks[i]) != NULL;
    must_put(&collectives->traced_members, (uintptr_t)comm->ranks, map_value_of(count));
    return (uint32_t)count;
}

void collectives_start(struct collectives *collectives, size_t strand, uint32_t routine,
                       int64_t time_ns, const struct trace_collective *collective)
{
    struct stage *stage = collectives->stage;
    int rank = stage->contents->strands[strand].rank;
    bool is_root = collective->root == rank;
    struct part part = {key_of_collective(collective), true,
                        stage->roles[routine] == ROLE_FROM_ROOT && !is_root};
    struct instance *instance = pending_get(&collectives->instances, part.key);
    if (instance->entered++ == 0)
        instance->members = traced_members(collectives, collective->comm);
    instance->latest = (struct cause){time_ns, (uint32_t)strand, routine};
    if (is_root)
        instance->root = instance->latest;
    if (instance->entered == instance->members)
        release_gone(instance, collectives);
    if (!collective->request) {
        collectives->blocking[strand] = part;
        return;
    }
    *(struct part *)pending_get(&collectives->requests, key_of_request(rank, collective->request)) =
        part;
    stage_presence(stage, rank)->last_started = part.key;
}

void collectives_resume(struct collectives *collectives, const struct presence *presence)
{
    struct instance *instance = pending_find(&collectives->instances, presence->last_started);
    if (instance)
        absence_note(&instance->absence, presence->absence);
}

static void end_part(struct collectives *collectives, size_t strand, struct part part)
{
    struct stage *stage = collectives->stage;
    struct instance *instance = pending_find(&collectives->instances, part.key);
    if (!instance)
        return;
    struct held_call *call = held_by_strand(stage, strand);
    if (call)
        blame(stage, instance, call, part.needs_root);
    held_offer_absence(call, WAIT_COLLECTIVE, instance->absence);
    if (call && instance->entered < instance->members && stage->contents->node_count > 1 &&
        collectives->gone_count < MOST_GONE) {
        struct gone gone = {instance->gone, held_keep(call), part.needs_root};
        instance->gone = must_copy(&gone, sizeof gone);
        collectives->gone_count++;
    }
    if (++instance->left >= instance->members) {
        release_gone(instance, collectives);
        pending_remove(&collectives->instances, instance);
    }
}

void collectives_complete(struct collectives *collectives, size_t strand, uint64_t request)
{
    int rank = collectives->stage->contents->strands[strand].rank;
    struct part *part = pending_find(&collectives->requests, key_of_request(rank, request));
    if (!part)
        return;
    struct presence *presence = stage_presence(collectives->stage, rank);
    if (presence->last_started == part->key)
        presence->last_started = 0;
    end_part(collectives, strand, *part);
    pending_remove(&collectives->requests, part);
}

void collectives_leave(struct collectives *collectives, size_t strand)
{
    struct part *part = &collectives->blocking[strand];
    if (part->is_open)
        end_part(collectives, strand, *part);
    part->is_open = false;
}
