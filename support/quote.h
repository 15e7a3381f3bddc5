/* Users' text inside a command that we suggest. */
#pragma once

/* One word for a POSIX shell: as it is if that is safe, else in quotes. The caller frees it. */
char *quote_for_shell(const char *text);

/* The same without allocating, into QUOTED_SIZE(strlen(text)) bytes. */
void quote_into(char *quoted, const char *text);

#define QUOTED_SIZE(length) (4 * (length) + 3)
