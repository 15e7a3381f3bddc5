#include "agent/gptl/sheet.h"

#include <errno.h>

#include "agent/gptl/faults.h"
#include "agent/gptl/gptl.h"
#include "agent/gptl/timers.h"
#include "build_config.h"
#include "support/text.h"

FILE *sheet_open(const char *path, const char *function)
{
    FILE *sheet = strcmp(path, "stderr") == 0 ? stderr : fopen(path, "we");
    if (!sheet) {
        fault_warning(function, "cannot write %s: %s; using stderr", path, strerror(errno));
        sheet = stderr;
    }
    fputs("GPTL version info: the interface of GPTL 8, by perfd " PERFD_VERSION "\n", sheet);
    if (GPTLnum_errors() > 0)
        fprintf(sheet, "WARNING: %d calls failed; see the lines \"GPTL error\" on stderr\n",
                GPTLnum_errors());
    return sheet;
}

int sheet_close(FILE *sheet, const char *path, const char *function)
{
    if (sheet == stderr)
        return 0;
    bool failed = ferror(sheet);
    if (fclose(sheet) != 0 || failed)
        return fault_error(function, "cannot write %s: %s", path, strerror(errno));
    return 0;
}

void sheet_put_name(FILE *sheet, const char *name, size_t width)
{
    char printable[TIMER_NAME_LIMIT + 1];
    snprintf(printable, sizeof printable, "%s", name);
    text_make_printable(printable);
    fprintf(sheet, "%-*s", (int)width, printable);
}
