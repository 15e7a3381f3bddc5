#include "cli/perfq/findings.h"

#include <string.h>

#include "cli/perfq/output.h"

#define MOST_REASONS 3

static char *find_incomplete(const struct request *request)
{
    AUTO_TEXTS struct texts gaps = {0};
    const char *estimates = request->status.estimates;
    for (size_t i = 0; i < request->warnings.count; i++) {
        if (!estimates || strcmp(request->warnings.items[i], estimates) != 0)
            texts_add_once(&gaps, request->warnings.items[i]);
    }
    if (gaps.count == 0)
        return NULL;
    AUTO_FREE char *reasons = texts_join(&gaps, "; ", MOST_REASONS);
    return must_format("The data is incomplete: %s.", reasons);
}

static char *find_estimated(const struct request *request)
{
    return request->status.estimates
               ? must_strdup("Times marked ~ are estimates from a sample; all counts are exact.")
               : NULL;
}

/* A rule returns its finding's text, or NULL if it has nothing to say. */
static const struct {
    const char *kind;
    char *(*find)(const struct request *request);
} rules[] = {
    {"incomplete", find_incomplete},
    {"estimated", find_estimated},
};

void findings_collect(struct findings *findings, const struct request *request)
{
    for (size_t i = 0; i < LENGTH(rules); i++) {
        char *text = rules[i].find(request);
        if (text)
            *array_push(&findings->all) = (struct finding){rules[i].kind, text};
    }
}

void findings_print(const struct findings *findings)
{
    if (findings->all.count == 0)
        return;
    output_line(STYLE_BOLD, "Findings");
    for (size_t i = 0; i < findings->all.count; i++)
        output_line(STYLE_ALERT, "  %s", findings->all.items[i].text);
    putchar('\n');
}

json_t *findings_json(const struct findings *findings)
{
    json_t *list = json_array();
    for (size_t i = 0; i < findings->all.count; i++) {
        const struct finding *finding = &findings->all.items[i];
        json_array_append_new(list, json_pack("{s:s, s:o}", "kind", finding->kind, "text",
                                              json_from_text(finding->text)));
    }
    return json_pack("{s:o}", "findings", list);
}

void findings_clear(struct findings *findings)
{
    for (size_t i = 0; i < findings->all.count; i++)
        free(findings->all.items[i].text);
    free(findings->all.items);
}
