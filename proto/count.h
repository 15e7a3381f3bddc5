/* What the values of the tallies of counters mean. In each of them, `name` is the event. */
#pragma once

/* TALLY_PROCESS_COUNT, in the order in which the events were asked for. */
enum {
    TOTAL_VALUE,
    TOTAL_FLAGS,
    TOTAL_REASON, /* with COUNT_MISSING or COUNT_PARTIAL: a region whose name says why */
};

/* TALLY_PATH_COUNT. A thread's running count is the sum of its paths' exclusive ones. */
enum {
    PATH_INCLUSIVE, /* of the calls that have ended */
    PATH_EXCLUSIVE, /* until the thread's last probe */
    PATH_AT_OPEN,   /* with COUNT_OPEN: the running count when the open call began */
    PATH_FLAGS,
    PATH_SET_ASIDE, /* in a thread's own row: the agent's rare work, which is in no other value */
    PATH_INHERITED, /* the part of PATH_INCLUSIVE that earlier threads with this row made */
};

/* TALLY_THREAD_COUNT has a thread's own row as its path, and TOTAL_VALUE and TOTAL_FLAGS as another
 * thread last read them. So it also has what came after the last probe. */

enum count_flag {
    COUNT_MISSING = 1 << 0,
    COUNT_MULTIPLEXED = 1 << 1, /* it was counted for part of the time, and scaled up */
    COUNT_PARTIAL = 1 << 2,     /* some threads or some stretches went uncounted */
    COUNT_SEEN = 1 << 3,        /* it did have a counter at some time */
    COUNT_OPEN = 1 << 4,
    COUNT_FINAL = 1 << 5,     /* it was read at the process's end */
    COUNT_IN_PROBES = 1 << 6, /* reading it makes it rise, as with a clock */
    COUNT_UNDEFINED = 1 << 7, /* PAPI has only a placeholder, until the program defines it */
};
