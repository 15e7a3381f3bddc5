#include "cli/perfq/run_filter.h"

#include <math.h>

#include "cli/perfq/moment.h"
#include "support/pattern.h"
#include "support/text.h"

int run_filter_read(struct run_filter *filter, const struct options *options, struct error *error)
{
    struct moment since = {.first = -INFINITY}, until = {.after = INFINITY};
    if ((options->since && moment_parse(&since, "--since", options->since, error) < 0) ||
        (options->until && moment_parse(&until, "--until", options->until, error) < 0))
        return -1;
    if (since.first > until.after)
        return error_set(error, "--since %s is later than --until %s", options->since,
                         options->until);
    *filter = (struct run_filter){
        .user = options->user,
        .program = options->program ? text_basename(options->program) : NULL,
        .since = since.first,
        .until = until.after,
    };
    return 0;
}

bool run_filter_passes(const struct run_filter *filter, const struct run *run)
{
    return (!filter->user || pattern_matches(filter->user, run->user)) &&
           (!filter->program || pattern_matches(filter->program, run->program)) &&
           run->start >= filter->since && run->start < filter->until;
}
