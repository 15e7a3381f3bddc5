/* Who perfq is to the engine: the credentials file, as docs/engine.md describes it. */
#pragma once

#include "support/error.h"

#define CONNECT_WAIT_S 30 /* unless the timeout is shorter */

/* Texts are NULL where the file is silent, but there is always a database. */
struct account {
    char *url, *user, *password, *database, *ca_file;
    double timeout_s;       /* for an engine that sends and takes nothing */
    double first_timeout_s; /* the same for the queries that only look whether it is there */
};

/* Reads `flag` (may be NULL), else PERFD_CREDENTIALS, else the default file, which alone may be
 * missing. No message has a word from the file. Clear the account either way. */
int account_read(struct account *account, const char *flag, struct error *error);

void account_clear(struct account *account);
