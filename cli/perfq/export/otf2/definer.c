#include "cli/perfq/export/otf2/definer.h"

#include "cli/perfq/render/width.h"
#include "support/alloc.h"
#include "support/cleanup.h"

#define LONGEST_STRING 65536 /* a record must fit in a chunk */

OTF2_StringRef definer_string(struct definer *definer, const char *text)
{
    uint64_t key = hash_text(HASH_START, text);
    void *known = map_get(&definer->strings, key);
    if (known)
        return (OTF2_StringRef)map_int_of(known);
    OTF2_StringRef string = definer->strings.count;
    must_put(&definer->strings, key, map_value_of((int)string));
    AUTO_FREE char *printable = utf8_printable(text ? text : "");
    if (strlen(printable) > LONGEST_STRING)
        printable[utf8_prefix(printable, LONGEST_STRING / 4)] = '\0';
    OTF2_GlobalDefWriter_WriteString(definer->writer, string, printable);
    return string;
}
