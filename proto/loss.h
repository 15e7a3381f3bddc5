/* What can go unrecorded. Each kind is counted, stored, and named by the reports. */
#pragma once

/* The numbers are part of the arena and the protocol: append only. */
enum loss {
    LOSS_FOLDED_CALLS,
    LOSS_PEER_MESSAGES,
    LOSS_SIZE_MESSAGES,
    LOSS_OUTSIDE_WORLD,
    LOSS_UNSEEN_RECEIVES,
    LOSS_PAUSED_CALLS,
    LOSS_NO_MEMORY,
    LOSS_TORN_ROWS,
    LOSS_ASSUMED_SIZES,
    LOSS_FOLDED_NAMES,
    LOSS_UNPLACED_CALLS,
    LOSS_DEEP_CALLS,
    LOSS_HEAP_CALLS,
    LOSS_OWN_MALLOC,
    LOSS_FOLDED_FILES,
    LOSS_FILE_CALLS,
    LOSS_UNCOUNTED_PATHS,
    LOSS_UNCOUNTED_THREADS,
    LOSS_UNSEEN_IO,
    LOSS_LATE_HEAP,
    LOSS_UNTRACED_THREADS,
    LOSS_UNTRACED_COMMS,
    LOSS_UNSEEN_MPI,
    LOSS_KINDS,
};

struct loss_text {
    const char *kind;
    const char *description; /* reads well after a count */
};

extern const struct loss_text loss_texts[LOSS_KINDS];
