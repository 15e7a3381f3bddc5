#include "proto/trace_settings.h"

#include <strings.h>

#include "proto/trace_pool.h"
#include "support/quantity.h"
#include "support/text.h"

#define USUAL_BUFFER ((uint64_t)32 << 20)
#define USUAL_LIMIT ((uint64_t)1 << 30)
#define LEAST_LIMIT ((uint64_t)64 << 10)
#define MOST_LIMIT ((uint64_t)1024 << 40)

const struct trace_setting_name trace_setting_names[TRACE_SETTINGS] = {
    [TRACE_SETTING_MODE] = {"--trace", "PERFD_TRACE"},
    [TRACE_SETTING_BUFFER] = {"--trace-buffer", "PERFD_TRACE_BUFFER"},
    [TRACE_SETTING_LIMIT] = {"--trace-limit", "PERFD_TRACE_LIMIT"},
};

static const char *const ranges[TRACE_SETTINGS] = {
    [TRACE_SETTING_MODE] = "on, off or paused",
    [TRACE_SETTING_BUFFER] = "a size from 256K to 4G",
    [TRACE_SETTING_LIMIT] = "a size from 64K to 1024T",
};

static bool read_mode(const char *text, enum trace_mode *mode)
{
    bool is_on;
    if (strcasecmp(text, "paused") == 0)
        *mode = TRACE_MODE_PAUSED;
    else if (text_to_switch(text, &is_on))
        *mode = is_on ? TRACE_MODE_ON : TRACE_MODE_OFF;
    else
        return false;
    return true;
}

static bool read_size(const char *text, uint64_t least, uint64_t most, uint64_t *size)
{
    double bytes;
    if (!quantity_bytes(text, &bytes) || bytes < (double)least || bytes > (double)most)
        return false;
    *size = (uint64_t)bytes;
    return true;
}

static bool read_one(struct trace_settings *settings, enum trace_setting which, const char *text)
{
    if (which == TRACE_SETTING_MODE)
        return read_mode(text, &settings->mode);
    if (which == TRACE_SETTING_BUFFER)
        return read_size(text, POOL_MIN_SIZE, POOL_MAX_SIZE, &settings->buffer_bytes);
    return read_size(text, LEAST_LIMIT, MOST_LIMIT, &settings->limit_bytes);
}

int trace_settings_read(struct trace_settings *settings, const char *const flags[TRACE_SETTINGS],
                        struct error *error)
{
    int result = 0;
    *settings = (struct trace_settings){TRACE_MODE_OFF, USUAL_BUFFER, USUAL_LIMIT};
    for (int which = 0; which < TRACE_SETTINGS; which++) {
        const struct trace_setting_name *name = &trace_setting_names[which];
        const char *text = flags[which] ? flags[which] : text_from_environment(name->variable);
        if (text && !read_one(settings, which, text))
            result = error_set(error, "%s is \"%s\"; it takes %s",
                               flags[which] ? name->flag : name->variable, text, ranges[which]);
    }
    return result;
}
