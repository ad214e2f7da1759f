// Chooses the form of the report.
#include "explain/explain.h"

void explain_write(const ExplainInput *input, ExplainFormat format, Text *text) {
    (void)format;
    (void)text;
    diagnostic_fatal(input->module->context, 0, "--explain is not supported");
}
