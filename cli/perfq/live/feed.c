#include "cli/perfq/live/feed.h"

#include <string.h>
#include <sys/stat.h>

#include "proto/clock.h"

#define REREAD_MS 2000 /* a file system may hide a change of the directory for long */
#define REST_FACTOR 5  /* a large job is read for at most one part of the time in so many */

int feed_open(struct feed *feed, struct request *request)
{
    if (census_open(&feed->census, request) < 0)
        return -1;
    feed->directory = request->run->directory;
    feed->hang = hang_find(&feed->census);
    return 0;
}

bool feed_catch_up(struct feed *feed, bool always)
{
    struct stat status;
    int64_t now = clock_ms();
    if (stat(feed->directory, &status) < 0)
        return feed->is_removed = errno == ENOENT;
    bool is_changed = memcmp(&status.st_mtim, &feed->changed, sizeof feed->changed) != 0;
    if (!always && (now < feed->rests_until || (!is_changed && now < feed->read_at + REREAD_MS)))
        return false;
    AUTO_CENSUS struct census census = {0};
    texts_clear(&feed->problems);
    bool is_read = census_read(&census, feed->directory, &feed->problems);
    feed->changed = status.st_mtim;
    feed->read_at = now;
    feed->rests_until = now + REST_FACTOR * (clock_ms() - now);
    if (!is_read)
        return false;
    bool is_new = census.latest != feed->census.latest ||
                  census_state(&census) != census_state(&feed->census);
    hang_clear(&feed->hang);
    census_clear(&feed->census);
    feed->census = census;
    census = (struct census){0};
    feed->hang = hang_find(&feed->census);
    return is_new;
}

bool feed_goes_on(const struct feed *feed)
{
    return feed->census.in_state[RANK_RUNNING] > 0 && !feed->is_removed;
}

void feed_clear(struct feed *feed)
{
    hang_clear(&feed->hang);
    census_clear(&feed->census);
    texts_clear(&feed->problems);
}
