// Command-line options as rows of tables. Parsing and --help read the same rows.
#pragma once
#include "base/context.h"

typedef struct OptionSpec OptionSpec;

// One use of an option.
typedef struct {
    Context *context;
    const OptionSpec *spec;
    void *target;      // the struct that the table fills
    void *field;       // its member at the row's offset
    const char *name;  // as it was written
    const char *value; // null if there is none
} OptionUse;

// Reports an error if the value is bad.
typedef void OptionAction(const OptionUse *use);

struct OptionSpec {
    const char *names; // separated by spaces
    const char *value; // null for a switch; "[=X]" for a value that may be left out; "a|b" for a choice
    OptionAction *action;
    size_t offset;
    const char *help; // for a refused option, the reason
};

typedef struct {
    const char *title;
    const OptionSpec *rows; // the last has no names
} OptionTable;

// Applies the option that starts at `arguments[0]`, and gives the number of arguments that it took, or 0 if no table
// has it. `tables` ends in null, and an earlier table wins.
size_t option_apply(Context *context, const OptionTable *const *tables, void *target, const char *const *arguments,
                    size_t count);
// Whether the argument is an option whose value is the next argument.
bool option_awaits_value(const OptionTable *const *tables, const char *argument);
void option_add_help(const OptionTable *table, Text *text);

OptionAction option_set, option_set_boolean, option_clear_boolean, option_set_number, option_set_string, option_append;
OptionAction option_ignore, option_refuse;

// For other actions. Each reports a bad value, and then gives 0.
void option_reject(const OptionUse *use, const char *expected);
uint32_t option_choice(const OptionUse *use); // the value's place among the row's choices
uint32_t option_number(const OptionUse *use, const char *digits);
// Splits a list for another tool at commas and spaces, which quotes and a backslash protect.
StringArray option_split(Arena *arena, const char *list);
// The same at spaces alone, as a shell would.
StringArray option_split_words(Arena *arena, const char *text);
