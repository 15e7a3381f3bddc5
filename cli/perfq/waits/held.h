/* An MPI call that may have been held up. What held it can come to light long after its exit, so
 * whatever may still explain it keeps a reference. The last release hands over its waits. */
#pragma once

#include "cli/perfq/waits/absence.h"
#include "cli/perfq/waits/ledger.h"
#include "sql/trace/replay/replay.h"
#include "sql/trace/replay/roles.h"

/* A late receiver of a message so small that the library has most likely just buffered it. */
#define WAIT_DOUBTFUL WAIT_KINDS

struct held_call {
    struct cause entry;
    int64_t exit_ns; /* INT64_MAX until then */
    struct cause causes[WAIT_KINDS + 1];
    struct absence absence; /* the last to end, among those of the ranks that it needed */
    enum wait_kind absence_kind;
    uint32_t references;
    bool has_received;
    bool is_unclear; /* it may have waited for a sender of whom the trace has nothing */
};

/* The MPI call that a strand is in. A loop that only polls is one call, from its first entry. */
struct open_call {
    struct cause entry;
    bool is_open;
    struct held_call *held;          /* made on demand */
    const struct presence *receiver; /* of its blocking send, if that may need one */
    int64_t last_exit_ns;            /* of the call before it */
    uint64_t polls;                  /* in a row that have ended no request, with this one */
    uint64_t pauses;                 /* between those */
};

/* What all parts of the search share. */
struct stage {
    const struct trace_contents *contents;
    enum role *roles;
    struct open_call *calls; /* by strand */
    struct presence *ranks;  /* by the rank's first strand */
    struct wait_taker taker;
};

/* NULL for a rank without a trace. */
struct presence *stage_presence(const struct stage *stage, int rank);

/* The call that the strand is in; NULL if that is none, or a single poll. */
struct held_call *held_by_strand(struct stage *stage, size_t strand);

/* Takes a reference. Both take NULL. */
struct held_call *held_keep(struct held_call *call);
void held_release(struct stage *stage, struct held_call *call);

/* Has no effect unless the cause came during the call, and nearer to its exit than others. */
void held_offer(const struct stage *stage, struct held_call *call, enum wait_kind kind,
                struct cause cause);

/* At the call's exit. It counts if it fills most of the time that no other cause explains. */
void held_offer_absence(struct held_call *call, enum wait_kind kind, struct absence absence);
