#include "cli/perfq/engine/http.h"

#include <curl/curl.h>
#include <dlfcn.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "build_config.h"
#include "cli/perfq/engine/exception.h"
#include "support/alloc.h"
#include "support/cleanup.h"

#define LIBRARY "libcurl.so.4"
#define STATUS_OK 200

/* clang-format off */
#define CURL_FUNCTIONS(EACH)                                                          \
    EACH(easy_init) EACH(easy_cleanup) EACH(easy_setopt) EACH(easy_getinfo)           \
    EACH(easy_perform) EACH(easy_strerror) EACH(slist_append) EACH(slist_free_all)

static struct {
#define DECLARE(name) __typeof__(curl_##name) *(name);
    CURL_FUNCTIONS(DECLARE)
} curl;
/* clang-format on */

struct http {
    CURL *handle;
    struct curl_slist *headers;
    char *url;
    char fault[CURL_ERROR_SIZE];

    /* Of the request under way. */
    FILE *answer;
    char refusal[LONGEST_EXCEPTION];
    size_t refusal_size;
};

static int load(struct error *error)
{
    static bool is_loaded;
    if (is_loaded)
        return 0;
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
#define FIND(name) &&(curl.name = dlsym(library, "curl_" #name))
    is_loaded = library CURL_FUNCTIONS(FIND);
    return is_loaded ? 0 : error_set(error, "an engine needs libcurl: %s", dlerror());
}

static int check_url(const char *url, struct error *error)
{
    if (strpbrk(url, "@?#"))
        return error_set(error, "the engine's URL may have no user, password or parameters; "
                                "credentials come from a file (see: perfq push --help)");
    size_t scheme = strncasecmp(url, "http://", 7) == 0    ? 7
                    : strncasecmp(url, "https://", 8) == 0 ? 8
                                                           : 0;
    const char *host_end = url + scheme + strcspn(url + scheme, url[scheme] == '[' ? "]" : ":/");
    const char *port = host_end + (*host_end == ']');
    const char *path = *port == ':' ? port + 1 + strspn(port + 1, "0123456789") : port;
    if (scheme == 0 || host_end == url + scheme || (*path && *path != '/') || strpbrk(url, " ,"))
        return error_set(error, "the engine's URL must be http://HOST:PORT or https://HOST:PORT");
    return 0;
}

static long status_of(const struct http *http)
{
    long status = 0;
    curl.easy_getinfo(http->handle, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static bool is_web_page(const struct http *http)
{
    const char *type = NULL;
    curl.easy_getinfo(http->handle, CURLINFO_CONTENT_TYPE, &type);
    return type && strncasecmp(type, "text/html", strlen("text/html")) == 0;
}

static size_t take_bytes(char *bytes, size_t one, size_t size, void *context)
{
    struct http *http = context;
    if (status_of(http) == STATUS_OK && http->answer)
        return fwrite(bytes, one, size, http->answer);
    size_t kept = MIN(size, sizeof http->refusal - http->refusal_size);
    memcpy(http->refusal + http->refusal_size, bytes, kept);
    http->refusal_size += kept;
    return size;
}

/* libcurl's defaults verify the server's certificate and name, and follow no redirection. */
static bool set_up(struct http *http, const struct account *account)
{
#define SET(option, value) (curl.easy_setopt(http->handle, CURLOPT_##option, value) == CURLE_OK)
    http->headers = curl.slist_append(NULL, "Expect:");
    return http->handle && http->headers &&
           curl.slist_append(http->headers, "Content-Type: application/octet-stream") &&
           SET(HTTPHEADER, http->headers) && SET(USERAGENT, "perfq/" PERFD_VERSION) &&
           SET(ERRORBUFFER, http->fault) && SET(WRITEFUNCTION, take_bytes) &&
           SET(WRITEDATA, http) && SET(BUFFERSIZE, (long)CURL_MAX_READ_SIZE) &&
           SET(CONNECTTIMEOUT, (long)MIN(CONNECT_WAIT_S, account->timeout_s)) &&
           SET(LOW_SPEED_LIMIT, 1L) &&
           (!account->ca_file || (SET(CAINFO, account->ca_file) && SET(CAPATH, NULL))) &&
           (!account->user || (SET(USERNAME, account->user) &&
                               SET(PASSWORD, account->password ? account->password : "")));
}

struct http *http_create(const char *url, const struct account *account, struct error *error)
{
    if (check_url(url, error) < 0 || load(error) < 0)
        return NULL;
    struct http *http = must_calloc(1, sizeof *http);
    http->url = must_strdup(url);
    http->handle = curl.easy_init();
    if (set_up(http, account))
        return http;
    error_set(error, "libcurl cannot be set up for %s", url);
    http_destroy(http);
    return NULL;
}

void http_destroy(struct http *http)
{
    if (!http)
        return;
    curl.easy_cleanup(http->handle);
    curl.slist_free_all(http->headers);
    free(http->url);
    free(http);
}

int http_post(struct http *http, const struct http_request *request, struct error *error)
{
    bool has_path = strchr(strstr(http->url, "://") + 3, '/');
    AUTO_FREE char *url = must_format("%s%s?%s", http->url, has_path ? "" : "/", request->query);
    http->answer = request->answer;
    http->refusal_size = 0;
    *http->fault = '\0';
    CURLcode result = SET(URL, url) && SET(LOW_SPEED_TIME, (long)request->timeout_s) &&
                              SET(POSTFIELDS, request->body) &&
                              SET(POSTFIELDSIZE_LARGE, (curl_off_t)request->size)
                          ? curl.easy_perform(http->handle)
                          : CURLE_OUT_OF_MEMORY;
    long status = status_of(http);
    if (request->answer && (ferror(request->answer) || fflush(request->answer) != 0))
        return error_errno(error, "cannot keep the engine's answer in a file of TMPDIR");
    if (is_web_page(http))
        return error_set(error,
                         "%s answers with a web page and status %ld, so that is another server "
                         "than the engine, or a proxy (see: no_proxy)",
                         http->url, status);
    if (result != CURLE_OK)
        return error_set(error, "%s the engine at %s: %s",
                         status ? "only a part of an answer came from" : "no answer from",
                         http->url, *http->fault ? http->fault : curl.easy_strerror(result));
    /* A statement without an answer can fail after its status was sent. */
    if (status == STATUS_OK && http->refusal_size == 0)
        return 0;
    if (http->refusal_size == 0 || (status >= 300 && status < 400))
        return error_set(error, "the engine at %s answers with status %ld", http->url, status);
    return exception_tell(http->url, http->refusal, http->refusal_size, error);
}
