/* Requests to one ClickHouse server. libcurl is loaded by the first connection: linking it and its
 * thirty libraries would slow every start of perfq. */
#pragma once

#include <stdio.h>

#include "cli/perfq/engine/account.h"

struct http;

struct http_request {
    const char *query; /* of the URL, already escaped */
    const void *body;
    size_t size;
    FILE *answer;     /* gets the body of an answer with status 200 */
    double timeout_s; /* for a server that sends and takes nothing */
};

/* Sends nothing yet. The account must outlive it. A URL that is refused is not in the message,
 * since it may hold a password. NULL on failure. */
struct http *http_create(const char *url, const struct account *account, struct error *error);
void http_destroy(struct http *http);

/* Fails unless all of an answer with status 200 has come. Any one thread may call it. */
int http_post(struct http *http, const struct http_request *request, struct error *error);
