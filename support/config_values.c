#include "support/config_values.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/quantity.h"
#include "support/sampling.h"
#include "support/text.h"
#include "support/words.h"

#define LEAST_MEMORY (32 << 20) /* a collector does not start in less */

static int set_text(const char *text, char **place)
{
    free(*place);
    *place = must_strdup(text);
    return 0;
}

static int read_path(const char *text, const char *codes, void *place, struct error *error)
{
    for (const char *at = strchr(text, '%'); at; at = strchr(at + 2, '%')) {
        if (!at[1] || !strchr(codes, at[1]))
            return error_set(error, "after %% it takes one of the characters %s", codes);
    }
    if (text[0] != '/' && strncmp(text, "%h", 2) != 0)
        return error_set(error, "it takes an absolute path%s",
                         strchr("$~", text[0]) ? ", and expands neither variables nor ~" : "");
    return set_text(text, place);
}

int value_node_path(const char *text, void *place, struct error *error)
{
    return read_path(text, "n%", place, error);
}

int value_user_path(const char *text, void *place, struct error *error)
{
    return read_path(text, "uUh%", place, error);
}

int value_interval(const char *text, void *place, struct error *error)
{
    double seconds;
    if (!quantity_seconds(text, 1, &seconds) || seconds < 0.01 || seconds > 86400)
        return error_set(error, "it takes a time from 0.01s to 1d");
    *(double *)place = seconds;
    return 0;
}

int value_metrics_file(const char *text, void *place, struct error *error)
{
    if (strcasecmp(text, "none") == 0)
        return 0;
    if (text[0] == '/' && !text_ends_with(text, ".prom"))
        return error_set(error, "it takes a file whose name ends in .prom, as node_exporter reads "
                                "no other, or none");
    return value_node_path(text, place, error);
}

int value_metrics_interval(const char *text, void *place, struct error *error)
{
    double seconds;
    if (!quantity_seconds(text, 1, &seconds) || seconds < 0.1 || seconds > 3600)
        return error_set(error, "it takes a time from 0.1s to 1h");
    *(double *)place = seconds;
    return 0;
}

int value_switch(const char *text, void *place, struct error *error)
{
    return text_to_switch(text, place) ? 0 : error_set(error, "it takes on or off");
}

int value_sample_rate(const char *text, void *place, struct error *error)
{
    int hz;
    if (!sample_read_rate(text, &hz))
        return error_set(error, "it takes " SAMPLE_RATES);
    free(*(char **)place);
    *(char **)place = hz == SAMPLE_AUTO ? must_strdup("auto") : must_format("%d", hz);
    return 0;
}

int value_unit(const char *text, void *place, struct error *error)
{
    if (strpbrk(text, " \t/*?[\"'"))
        return error_set(error, "it takes the name of one systemd unit");
    return set_text(text, place);
}

int value_command(const char *text, void *place, struct error *error)
{
    /* A program's path needs no quotes for its blanks, as long as no argument follows. */
    char **words = text[0] == '/' && access(text, F_OK) == 0
                       ? words_copy((const char *[]){text, NULL})
                       : words_split(text, error);
    if (!words)
        return -1;
    if (!words[0] || !words[0][0] || (words[0][0] != '/' && strchr(words[0], '/'))) {
        words_free(words);
        return error_set(error, "it starts with a program's absolute path, or a name on PATH");
    }
    *(char ***)place = words;
    return 0;
}

int value_names(const char *text, void *place, struct error *error)
{
    AUTO_FREE char *list = must_strdup(text);
    for (char *comma = list; (comma = strchr(comma, ','));)
        *comma = ' ';
    return (*(char ***)place = words_split(list, error)) ? 0 : -1;
}

int value_duration(const char *text, void *place, struct error *error)
{
    double seconds;
    if (!quantity_seconds(text, 1, &seconds) || seconds <= 0)
        return error_set(error, "it takes a time above 0, such as 30s, 10m or 12h");
    *(double *)place = seconds;
    return 0;
}

static bool is_none(const char *text, double *place)
{
    if (strcasecmp(text, "none") != 0)
        return false;
    *place = INFINITY;
    return true;
}

int value_time_limit(const char *text, void *place, struct error *error)
{
    if (is_none(text, place) || value_duration(text, place, error) == 0)
        return 0;
    return error_set(error, "%s, or none", error->text);
}

/* A bare 90 is more likely meant as days than as seconds, and the guess would delete results. */
int value_age_limit(const char *text, void *place, struct error *error)
{
    double seconds;
    if (is_none(text, place))
        return 0;
    if (!quantity_seconds(text, 0, &seconds))
        return error_set(error, "it takes an age with its unit, such as 90d, or none");
    if (quantity_check_age(text, error) < 0)
        return -1;
    *(double *)place = seconds;
    return 0;
}

int value_memory(const char *text, void *place, struct error *error)
{
    double bytes;
    if (is_none(text, place))
        return 0;
    if (!quantity_bytes(text, &bytes) || bytes < LEAST_MEMORY)
        return error_set(error, "it takes a size of 32M or more, such as 512M or 2G, or none");
    *(double *)place = bytes;
    return 0;
}

int value_count(const char *text, void *place, struct error *error)
{
    if (!text_to_long(text, 1, 1000000, place))
        return error_set(error, "it takes a whole number from 1 to 1000000");
    return 0;
}
