#include "cli/perfq/render/json.h"

#include <math.h>

#include "support/cleanup.h"
#include "support/utf8.h"

json_t *json_from_text(const char *text)
{
    if (!text)
        return json_null();
    AUTO_FREE char *valid = utf8_valid(text);
    return json_string(valid);
}

json_t *json_from_measure(double number)
{
    return isfinite(number) ? json_real(round(number * 1e9) / 1e9) : json_null();
}
