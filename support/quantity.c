#include "support/quantity.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "support/macros.h"
#include "support/text.h"

#define DAY_S 86400

/* Reads the number, and returns the unit after it; NULL if there is no number. */
static const char *take_number(const char *text, double *number)
{
    char digits[32];
    size_t length = strspn(text, "0123456789.");
    snprintf(digits, sizeof digits, "%.*s", (int)length, text);
    if (length >= sizeof digits || !text_to_decimal(digits, number))
        return NULL;
    return text + length + strspn(text + length, " ");
}

bool quantity_seconds(const char *text, double bare_s, double *seconds)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {
        {"seconds", 1},  {"minutes", 60},      {"hours", 3600},
        {"days", DAY_S}, {"weeks", 7 * DAY_S}, {"years", 365.25 * DAY_S},
    };
    double count;
    const char *unit = take_number(text, &count);
    for (size_t i = 0; unit && i < LENGTH(units); i++) {
        if (strncasecmp(unit, units[i].name, strlen(unit)) == 0) {
            *seconds = count * (*unit ? units[i].seconds : bare_s);
            return *unit || bare_s > 0;
        }
    }
    return false;
}

int quantity_check_age(const char *text, struct error *error)
{
    double count;
    const char *unit = take_number(text, &count);
    if (unit && strcasecmp(unit, "m") == 0)
        return error_set(
            error, "'%s' could be minutes or months; write an age such as 30min or 180d", text);
    return 0;
}

bool quantity_bytes(const char *text, double *bytes)
{
    static const char prefixes[] = "KMGT";
    const char *unit = take_number(text, bytes);
    if (!unit || !*unit)
        return unit;
    const char *prefix = strchr(prefixes, toupper((unsigned char)*unit++));
    if (!prefix)
        return false;
    *bytes *= (double)(1LL << 10 * (prefix - prefixes + 1));
    return !*unit || strcasecmp(unit, "B") == 0 || strcasecmp(unit, "iB") == 0;
}
