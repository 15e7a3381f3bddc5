#include "sql/read/singular.h"

#include <string.h>

#include "support/alloc.h"
#include "support/text.h"

static const struct {
    const char *many, *one;
} beginnings[] = {
    {"allocations or frees are", "allocation or free is"},
    {"call paths have their counters' counts in their callers'",
     "call path has its counters' counts in its caller's"},
    {"calls are not in their files'", "call is not in its file's"},
    {"calls of", "call of"},
    {"calls or messages were", "call or message was"},
    {"calls were folded into their callers because they were",
     "call was folded into its caller because it was"},
    {"calls were folded into their callers", "call was folded into its caller"},
    {"calls were", "call was"},
    {"communicators are", "communicator is"},
    {"ends of", "end of"},
    {"messages are not in the matrix because their", "message is not in the matrix because its"},
    {"messages are", "message is"},
    {"of the processes lack trace events, as the collector could not get at their",
     "of the processes lacks trace events, as the collector could not get at its"},
    {"opened files were", "opened file was"},
    {"receives of MPI_Isendrecv are counted as they were",
     "receive of MPI_Isendrecv is counted as it was"},
    {"receives were freed before their", "receive was freed before its"},
    {"rows were", "row was"},
    {"streams lack bytes in their files' figures: they",
     "stream lacks bytes in its file's figures: it"},
    {"threads are", "thread is"},
    {"threads have no counts for their calls, as counters could not be opened for them",
     "thread has no counts for its calls, as counters could not be opened for it"},
    {"threads' traces end early because the program wrote over their buffers",
     "thread's trace ends early because the program wrote over its buffer"},
    {"trace events were", "trace event was"},
};

char *singular_of(const char *description)
{
    for (size_t i = 0; i < LENGTH(beginnings); i++) {
        if (text_starts_with(description, beginnings[i].many))
            return must_format("%s%s", beginnings[i].one, description + strlen(beginnings[i].many));
    }
    return must_strdup(description);
}
