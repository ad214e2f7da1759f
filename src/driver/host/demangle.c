// Demangling is left to binutils' c++filt, since the C++ library's refuses long names. The few template arguments that
// it prints in a notation of its own are then spelled as C++.
#include "driver/host/demangle.h"

// c++filt prints gcc's form of the value nullptr just as it prints the type, and clang's form as a cast of 0.
static void add_mangled(Text *lines, const char *name) {
    for (const char *null; (null = strstr(name, "LDnE")); name = null + strlen("LDnE"))
        text_format(lines, "%.*sLDn0E", (int)(null - name), name);
    text_format(lines, "%s\n", name);
}

// Each is matched as a whole word. Where `ending` is set, the bits of the value follow in hexadecimal, up to a `]`.
static const struct {
    const char *printed, *meant, *ending;
} notations[] = {
    {" restrict", " __restrict__"},
    {"-2147483648", "(-2147483647 - 1)"},
    {"-9223372036854775808l", "(-9223372036854775807l - 1)"},
    {"-9223372036854775808ll", "(-9223372036854775807ll - 1)"},
    {"(float)[", "__builtin_bit_cast(float, 0x", "u)"},
    {"(double)[", "__builtin_bit_cast(double, 0x", "ul)"},
};

// Returns the end of the notation at `at`, or null if there is none.
static const char *add_notation(Text *text, const char *at) {
    for (size_t i = 0; i < COUNT_OF(notations); i++) {
        size_t length = strlen(notations[i].printed);
        if (*at != *notations[i].printed || strncmp(at, notations[i].printed, length) != 0) continue;
        const char *end = at + length;
        if (!notations[i].ending) {
            if (host_is_word_byte(*end) || (*at == ' ' && at[-1] == ',')) continue;
            text_add(text, notations[i].meant);
            return end;
        }
        int digits = (int)strspn(end, "0123456789abcdef");
        if (end[digits] != ']') continue;
        text_format(text, "%s%.*s%s", notations[i].meant, digits, end, notations[i].ending);
        return end + digits + 1;
    }
    return NULL;
}

static const char *spell_as_source(Arena *arena, const char *at, const char *end) {
    Text text = {.arena = arena};
    while (at < end) {
        const char *next = text.length ? add_notation(&text, at) : NULL;
        if (!next) text_add_char(&text, *at);
        at = next ? next : at + 1;
    }
    return text_string(&text);
}

StringArray host_demangle(const Build *build, Context *context, StringArray names) {
    Arena *arena = &context->arena;
    Text lines = {.arena = arena};
    array_for_each (name, &names) add_mangled(&lines, *name);
    if (!strstr(text_string(&lines), "_Z")) return names;
    Process process = {.input = bytes_of(&lines), .captures_output = true, .is_quiet = true};
    process_add(arena, &process, "c++filt", "--no-recurse-limit");
    workspace_run(build->workspace, context, &process);
    StringArray demangled = {0};
    for (const char *line = process.output.data, *end; (end = strchr(line, '\n')); line = end + 1)
        array_push(arena, &demangled, spell_as_source(arena, line, end));
    if (demangled.count != names.count) diagnostic_fatal(context, 0, "c++filt did not give a line for each name");
    return demangled;
}

const char *host_find_opening(const char *start, const char *close, char opening) {
    char closing = *close;
    for (int depth = 0; close > start; close--)
        if (!(depth += (*close == closing) - (*close == opening))) break;
    return close;
}

// The name starts after the last space outside brackets.
const char *host_without_return_type(const char *demangled) {
    const char *at = host_find_opening(demangled, demangled + strlen(demangled) - 1, '(');
    for (; at > demangled && at[-1] != ' '; at--) {
        if (at[-1] == '>') at = host_find_opening(demangled, at - 1, '<') + 1;
        if (at[-1] == ')' && at[0] == ':') at = host_find_opening(demangled, at - 1, '(') + 1;
    }
    return at;
}
