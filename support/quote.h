/* Users' text inside a command that we suggest. */
#pragma once

/* One word for a POSIX shell: as it is if that is safe, else in quotes. The caller frees it. */
char *quote_for_shell(const char *text);
