/* In place of http.c, where there is no libcurl. */
#include "cli/perfq/engine/http.h"

static int refuse(struct error *error)
{
    return error_set(error, "this perfq was built without libcurl, so it cannot reach an engine");
}

struct http *http_create(const char *url, const struct account *account, struct error *error)
{
    (void)url, (void)account;
    refuse(error);
    return NULL;
}

void http_destroy(struct http *http)
{
    (void)http;
}

int http_post(struct http *http, const struct http_request *request, struct error *error)
{
    (void)http, (void)request;
    return refuse(error);
}
