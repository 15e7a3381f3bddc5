#include "proto/loss.h"

const struct loss_text loss_texts[LOSS_KINDS] = {
    [LOSS_FOLDED_CALLS] = {"folded_calls",
                           "calls were folded into (other) because the table of paths was full"},
    [LOSS_PEER_MESSAGES] = {"peer_messages",
                            "messages are not in the matrix because the table of peers was full"},
    [LOSS_SIZE_MESSAGES] = {"size_messages",
                            "messages are not in the histogram because its table was full"},
    [LOSS_OUTSIDE_WORLD] = {"outside_world", "messages are not in the matrix because their peer "
                                             "is outside MPI_COMM_WORLD"},
    [LOSS_UNSEEN_RECEIVES] = {"unseen_receives", "receives were freed before their message came, "
                                                 "so only the sender counts it"},
    [LOSS_PAUSED_CALLS] = {"paused_calls", "calls were not recorded because of MPI_Pcontrol(0)"},
    [LOSS_NO_MEMORY] = {"no_memory", "calls or messages were not recorded for lack of memory"},
    [LOSS_TORN_ROWS] = {"torn_rows", "rows were being updated when the process died, and may "
                                     "be off by one call"},
    [LOSS_ASSUMED_SIZES] = {"assumed_sizes", "receives of MPI_Isendrecv are counted as they were "
                                             "posted, since MPI did not say what arrived"},
    [LOSS_FOLDED_NAMES] = {"folded_names",
                           "calls were folded into (other) because the table of names was full"},
    [LOSS_UNPLACED_CALLS] = {"unplaced_calls", "calls were folded into their callers because the "
                                               "table of paths was full"},
    [LOSS_DEEP_CALLS] = {"deep_calls",
                         "calls were folded into their callers because they were nested too deep"},
    [LOSS_HEAP_CALLS] = {"heap_calls",
                         "allocations or frees are not in the heap's figures for lack of room"},
    [LOSS_OWN_MALLOC] = {"own_malloc", "of the processes had an allocator linked into the program, "
                                       "whose blocks the heap's figures lack"},
    [LOSS_FOLDED_FILES] = {"folded_files", "opened files were folded into (other files) because "
                                           "the table of files was full"},
    [LOSS_UNSEEN_IO] = {"unseen_io", "streams lack bytes in their files' figures: they had wide "
                                     "characters, or inlined unlocked calls in several threads"},
    [LOSS_LATE_HEAP] = {"late_heap", "of the processes allocated before they began to record; the "
                                     "first million such blocks count as start-up, without sites. "
                                     "Put perfd-wrap right in front of the program"},
    [LOSS_FILE_CALLS] = {"file_calls", "calls are not in their files' figures for lack of room"},
    [LOSS_UNCOUNTED_PATHS] = {"uncounted_paths", "call paths have their counters' counts in their "
                                                 "callers' because the table of counts was full"},
    [LOSS_UNCOUNTED_THREADS] = {"uncounted_threads",
                                "threads have no counts for their calls, as counters could not be "
                                "opened for them (see: ulimit -n)"},
    [LOSS_UNTRACED_THREADS] = {"untraced_threads", "threads are not in the trace for lack of room "
                                                   "(see: perfd-wrap --trace-buffer)"},
    [LOSS_UNTRACED_COMMS] = {"untraced_comms", "communicators are not described in the trace for "
                                               "lack of room (see: perfd-wrap --trace-buffer)"},
    [LOSS_UNSEEN_MPI] = {"unseen_mpi", "of the processes had MPI calls that perfd could not see; "
                                       "that time counts as the program's own"},
};
