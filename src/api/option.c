// Matches arguments as nvcc does: a value follows its name after `=` or a space or in the next argument, and a few
// one-letter names take it joined. Whole names are tried first, so that -lineinfo is no library.
#include "api/option.h"
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

static const char joined_letters[] = "DILOUlt";

// The place of the word `word` in a list with the separator `separator`, or -1.
static int find_word(const char *list, char separator, const char *word, size_t length) {
    for (int place = 0;; place++) {
        const char *end = strchrnul(list, separator);
        if ((size_t)(end - list) == length && !memcmp(list, word, length)) return place;
        if (!*end) return -1;
        list = end + 1;
    }
}

static const OptionSpec *find_option(const OptionTable *const *tables, const char *name, size_t length) {
    for (; *tables; tables++)
        for (const OptionSpec *spec = (*tables)->rows; spec->names; spec++)
            if (find_word(spec->names, ' ', name, length) >= 0) return spec;
    return NULL;
}

static bool needs_value(const OptionSpec *spec) { return spec->value && spec->value[0] != '['; }

bool option_awaits_value(const OptionTable *const *tables, const char *argument) {
    const OptionSpec *spec = find_option(tables, argument, strlen(argument));
    return spec && needs_value(spec);
}

size_t option_apply(Context *context, const OptionTable *const *tables, void *target, const char *const *arguments,
                    size_t count) {
    const char *argument = arguments[0] + strspn(arguments[0], " ");
    if (argument[0] != '-' || !argument[1]) return 0;
    size_t length = strcspn(argument, "= "), taken = 1;
    const OptionSpec *spec = find_option(tables, argument, length);
    const char *value = argument + length + strspn(argument + length, " ");
    value = *value ? value + (*value == '=') : NULL;
    if (!spec && strchr(joined_letters, argument[1])) {
        spec = find_option(tables, argument, length = 2);
        value = argument + 2;
    }
    if (!spec) return 0;

    const char *name = arena_string(&context->arena, argument, length);
    if (!value && needs_value(spec) && count > 1) value = arguments[taken++];
    if (value && !spec->value)
        diagnostic_error(context, 0, "option '%s' takes no value", name);
    else if (!value && needs_value(spec))
        diagnostic_error(context, 0, "option '%s' needs a value: %s", name, spec->value);
    else
        spec->action(&(OptionUse){context, spec, target, (char *)target + spec->offset, name, value});
    return taken;
}

void option_add_help(const OptionTable *table, Text *text) {
    text_format(text, "\n%s:\n", table->title);
    for (const OptionSpec *spec = table->rows; spec->names; spec++) {
        text_add(text, "  ");
        for (const char *at = spec->names; *at; at++) text_format(text, *at == ' ' ? ",%c" : "%c", *at);
        if (spec->value) text_format(text, spec->value[0] == '[' ? "%s" : " %s", spec->value);
        text_add_char(text, '\n');
        if (spec->help) text_format(text, "      %s\n", spec->help);
    }
}

void option_reject(const OptionUse *use, const char *expected) {
    diagnostic_error(use->context, 0, "'%s' is not a value for option '%s'; expected %s", use->value, use->name,
                     expected);
}

uint32_t option_choice(const OptionUse *use) {
    const char *choices = use->spec->value;
    if (choices[0] == '[') choices = arena_string(&use->context->arena, choices + 2, strlen(choices) - 3);
    int place = use->value ? find_word(choices, '|', use->value, strlen(use->value)) : 0;
    if (place < 0) option_reject(use, choices);
    return (uint32_t)MAX(place, 0);
}

uint32_t option_number(const OptionUse *use, const char *digits) {
    char *end;
    errno = 0;
    unsigned long long number = strtoull(digits, &end, 10);
    if (isdigit((unsigned char)digits[0]) && !*end && !errno && number <= UINT32_MAX) return (uint32_t)number;
    option_reject(use, "a number");
    return 0;
}

static StringArray split(Arena *arena, const char *text, bool at_commas) {
    StringArray words = {0};
    for (const char *at = text; *(at += strspn(at, at_commas ? ", \t\r\n" : " \t\r\n"));) {
        Text word = {.arena = arena};
        // The host compiler's own lists, such as -Wl,-rpath,DIR, stay whole.
        bool is_host_list = at[0] == '-' && at[1] == 'W' && isalpha((unsigned char)at[2]) && at[3] == ',';
        const char *separators = at_commas && !is_host_list ? ", \t\r\n" : " \t\r\n";
        for (char quote = 0; *at && (quote || !strchr(separators, *at)); at++) {
            if (*at == '\\' && at[1] && quote != '\'')
                text_add_char(&word, *++at);
            else if (quote ? *at == quote : *at == '"' || *at == '\'')
                quote = quote ? 0 : *at;
            else
                text_add_char(&word, *at);
        }
        if (word.length) array_push(arena, &words, text_string(&word));
    }
    return words;
}

StringArray option_split(Arena *arena, const char *list) { return split(arena, list, true); }
StringArray option_split_words(Arena *arena, const char *text) { return split(arena, text, false); }

void option_set(const OptionUse *use) { *(bool *)use->field = true; }
void option_set_boolean(const OptionUse *use) { *(bool *)use->field = option_choice(use) == 0; }
void option_clear_boolean(const OptionUse *use) { *(bool *)use->field = option_choice(use) != 0; }
void option_set_number(const OptionUse *use) { *(uint32_t *)use->field = option_number(use, use->value); }
void option_set_string(const OptionUse *use) { *(const char **)use->field = use->value; }
void option_append(const OptionUse *use) { array_push(&use->context->arena, (StringArray *)use->field, use->value); }
void option_ignore(const OptionUse *use) { (void)use; }

void option_refuse(const OptionUse *use) {
    diagnostic_error(use->context, 0, "option '%s' is not supported: %s", use->name, use->spec->help);
}
