// Chooses the form of the report. The page is a fixed template, whose script draws it from the JSON form.
#include "explain/report.h"

#include "explain_page.inc"

static void write_page(ExplainReport *report, Text *text) {
    static const char marker[] = "@REPORT@";
    const char *place = strstr(page, marker);
    text_add_bytes(text, page, (size_t)(place - page));
    explain_write_json(report, true, text);
    text_add(text, place + strlen(marker));
}

void explain_write(const ExplainInput *input, ExplainFormat format, Text *text) {
    ExplainReport report = explain_gather(input);
    if (format == EXPLAIN_HTML)
        write_page(&report, text);
    else if (format == EXPLAIN_JSON)
        explain_write_json(&report, false, text);
    else
        explain_write_text(&report, text);
}
