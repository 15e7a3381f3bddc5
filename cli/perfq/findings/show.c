/* Findings for people, and as JSON. */
#include <math.h>
#include <string.h>

#include "cli/perfq/findings/command.h"
#include "cli/perfq/findings/findings.h"
#include "cli/perfq/findings/split.h"
#include "cli/perfq/findings/wording.h"
#include "cli/perfq/render/output.h"

#define MOST_IN_FULL 2 /* of those with seconds; the rest have their title and command */

/* A bare word such as "main" could be in the sentences by chance. */
static bool is_named(const struct finding *finding)
{
    AUTO_FREE char *phrase = must_format(" in %s.", finding->site);
    return strstr(finding->detail, phrase) != NULL;
}

static void print_body(const struct finding *finding)
{
    if (finding->detail[0])
        output_line(STYLE_PLAIN, "   %s", finding->detail);
    if (finding->site && !is_named(finding))
        output_hanging_line(STYLE_PLAIN, 7, "   At: %s", finding->site);
}

static void print_effects(const struct findings *findings, const struct finding *cause)
{
    for (size_t i = 0; i < findings->all.count; i++) {
        const struct finding *effect = &findings->all.items[i];
        if (!effect->cause || strcmp(effect->cause, cause->kind) != 0)
            continue;
        output_hanging_line(STYLE_PLAIN, 5, "   → %s%s%s.%s%s", effect->title,
                            effect->site ? ", at " : "", effect->site ? effect->site : "",
                            effect->detail[0] ? " " : "", effect->detail);
    }
}

static void print_finding(const struct findings *findings, size_t place)
{
    const struct finding *finding = &findings->all.items[place];
    if (isnan(finding->seconds)) {
        output_hanging_line(STYLE_ALERT, 3, "•  %s", finding->title);
    } else {
        AUTO_FREE char *time = wording_of_time(finding->seconds);
        output_hanging_line(STYLE_ALERT, 3, "%zu. %s (%s, %.0f%%)", place + 1, finding->title, time,
                            100 * finding->share);
    }
    if (place < MOST_IN_FULL || isnan(finding->seconds))
        print_body(finding);
    if (finding->command)
        command_print("   See: ", finding->command);
    print_effects(findings, finding);
}

void findings_print(const struct findings *findings)
{
    if (findings->all.count == 0)
        output_line(STYLE_BOLD, "Findings: none%s",
                    findings->is_partial ? ", but not all rules could be applied" : "");
    else
        output_line(STYLE_BOLD, "Findings%s",
                    isnan(findings->all.items[0].seconds) ? "" : ", by the time at stake");
    for (size_t i = 0; i < findings->all.count; i++) {
        if (!findings->all.items[i].cause)
            print_finding(findings, i);
    }
}

json_t *findings_json(const struct findings *findings)
{
    json_t *list = json_array();
    for (size_t i = 0; i < findings->all.count; i++) {
        const struct finding *finding = &findings->all.items[i];
        json_array_append_new(
            list,
            json_pack("{s:s, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:O}", "kind", finding->kind,
                      "text", json_from_text(finding->text), "title",
                      json_from_text(finding->title), "detail", json_from_text(finding->detail),
                      "seconds", json_from_measure(finding->seconds), "share",
                      json_from_measure(finding->share), "site", json_from_text(finding->site),
                      "command", json_from_text(finding->command), "cause",
                      json_from_text(finding->cause), "evidence", finding->evidence));
    }
    return json_pack("{s:o}", "findings", list);
}
