#include "cli/perfq/moment.h"

#include <string.h>
#include <strings.h>
#include <time.h>

#include "proto/clock.h"
#include "support/quantity.h"

/* What may follow a date, longest first. */
static const struct {
    const char *format;
    int seconds;
} clock_times[] = {{"%H:%M:%S", 1}, {"%H:%M", 60}};

static bool parse_age(struct moment *moment, const char *text)
{
    double seconds;
    if (!quantity_seconds(text, 0, &seconds))
        return false;
    moment->first = moment->after = clock_wall_s() - seconds;
    return true;
}

/* By the calendar, since a day with a change of the clocks does not have 24 hours. */
static double midnight(struct tm day, int days_later)
{
    return (double)mktime(&(struct tm){
        .tm_year = day.tm_year,
        .tm_mon = day.tm_mon,
        .tm_mday = day.tm_mday + days_later,
        .tm_isdst = -1,
    });
}

static bool parse_word(struct moment *moment, const char *text)
{
    if (strcasecmp(text, "now") == 0)
        return parse_age(moment, "0s");
    bool yesterday = strcasecmp(text, "yesterday") == 0;
    if (!yesterday && strcasecmp(text, "today") != 0)
        return false;
    struct tm today;
    localtime_r(&(time_t){time(NULL)}, &today);
    *moment = (struct moment){midnight(today, -yesterday), midnight(today, 1 - yesterday)};
    return true;
}

static bool parse_clock_time(struct moment *moment, struct tm day, const char *text)
{
    for (size_t i = 0; i < LENGTH(clock_times); i++) {
        struct tm parts = day;
        const char *zone = strptime(text, clock_times[i].format, &parts);
        const char *end = zone && *zone ? strptime(zone, "%z", &parts) : zone;
        if (!end || *end)
            continue;
        long offset = parts.tm_gmtoff;
        moment->first = (double)(*zone ? timegm(&parts) - offset : mktime(&parts));
        moment->after = moment->first + clock_times[i].seconds;
        return true;
    }
    return false;
}

static bool parse_date(struct moment *moment, const char *text)
{
    struct tm day = {.tm_isdst = -1};
    const char *rest = strspn(text, "0123456789") == 4 ? strptime(text, "%Y-%m-%d", &day) : NULL;
    struct tm real = day;
    timegm(&real); /* moves 30 February into March */
    if (!rest || real.tm_mday != day.tm_mday)
        return false;
    if (*rest)
        return strchr("T ", *rest) && parse_clock_time(moment, day, rest + 1);
    *moment = (struct moment){midnight(day, 0), midnight(day, 1)};
    return true;
}

int moment_parse(struct moment *moment, const char *option, const char *text, struct error *error)
{
    if (parse_word(moment, text) || parse_age(moment, text) || parse_date(moment, text))
        return 0;
    return error_set(error,
                     "%s takes a date such as 2024-05-31 or 2024-05-31T14:00, or an age such as "
                     "30min, 12h or 90d, not '%s'",
                     option, text);
}
