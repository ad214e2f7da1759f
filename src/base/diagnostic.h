// Messages for the user, in clang's layout, gathered in the context's log. Each shows its source line with a caret,
// the chain of includes and macro expansions, and whatever the running stage adds through `add_notes`.
#pragma once
#include "base/source.h"
#include "base/text.h"

typedef enum { DIAGNOSTIC_NOTE, DIAGNOSTIC_REMARK, DIAGNOSTIC_WARNING, DIAGNOSTIC_ERROR, DIAGNOSTIC_FATAL } Severity;

enum { DIAGNOSTIC_ERROR_LIMIT = 20 }; // the next error ends the compile

typedef struct {
    Text log;
    uint32_t error_count, warning_count;
    bool suppresses_some;              // a pragma of the user's has named a warning to be suppressed
    bool last_was_dropped;             // and so are the notes that follow it
    SourceLocation last_include_shown; // a chain of includes is shown once for a run of messages
    // Called after each warning and error, for the chain of instantiations.
    void (*add_notes)(void *state);
    void *add_notes_state;
} Diagnostics;

void diagnostic_report(Context *context, Severity severity, SourceLocation location, const char *format,
                       va_list arguments);
void diagnostic_error(Context *context, SourceLocation location, const char *format, ...) PRINTF_LIKE(3);
void diagnostic_warning(Context *context, SourceLocation location, const char *format, ...) PRINTF_LIKE(3);
void diagnostic_remark(Context *context, SourceLocation location, const char *format, ...) PRINTF_LIKE(3);
void diagnostic_note(Context *context, SourceLocation location, const char *format, ...) PRINTF_LIKE(3);
// An error after which the compile cannot go on.
_Noreturn void diagnostic_fatal(Context *context, SourceLocation location, const char *format, ...) PRINTF_LIKE(3);
// A fault in Brisk itself. Ends the compile, and says how to report it.
_Noreturn void diagnostic_internal(Context *context, const char *format, ...) PRINTF_LIKE(2);

// Checks an invariant, in every build.
#define ENSURE(context, condition)                                                                                     \
    (LIKELY(condition) ? (void)0 : diagnostic_internal(context, "%s: expected %s", __func__, #condition))
