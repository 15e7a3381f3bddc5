#include "cli/perfq/html/page.h"

#include <string.h>

#include "cli/perfq/html/page_text.h"
#include "cli/perfq/html/values.h"

size_t page_frame_size(void)
{
    return strlen(page_before_data) + strlen(page_after_data);
}

/* Inside a script element only a '<' can mean anything to HTML, and JSON has it only in strings. */
static int put_json(const char *bytes, size_t size, void *file)
{
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '<')
            fputs_unlocked("\\u003c", file);
        else
            putc_unlocked(bytes[i], file);
    }
    return 0;
}

void page_write(FILE *file, const json_t *data)
{
    fputs(page_before_data, file);
    json_dump_callback(data, put_json, file, VALUES_FLAGS);
    fputs(page_after_data, file);
}
