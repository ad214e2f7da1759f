// Finds the data symbols by their `.type` and `.local` directives. A stub is known by its marker, a local static whose
// mangled name holds the stub's own.
#include "driver/host/assembly.h"
#include "driver/host/demangle.h"
#include "driver/host/lambda.h"
#include <ctype.h>
#include <stdlib.h>

size_t host_symbol_length(const char *text) {
    const char *end = text;
    while (isalnum((unsigned char)*end) || *end == '_' || *end & 0x80 || (*end == '$' && end > text)) end++;
    return (size_t)(end - text);
}

// The symbol after `directive`, if the line has it.
static const char *directive_symbol(const char *line, const char *directive) {
    line += strspn(line, " \t");
    size_t length = strlen(directive);
    if (strncmp(line, directive, length) != 0 || !isblank((unsigned char)line[length])) return NULL;
    return line + length + strspn(line + length, " \t\"");
}

// _ZZ<function>E12__brisk_stub. A C function's part is just its name, after its length.
static const char *stub_of_marker(Arena *arena, const char *marker, size_t length) {
    static const char ending[] = "E12" HOST_STUB_MARKER;
    size_t overhead = strlen("_ZZ") + strlen(ending);
    if (length <= overhead || strncmp(marker, "_ZZ", 3) != 0 || strcmp(marker + length - strlen(ending), ending) != 0)
        return NULL;
    const char *function = marker + 3;
    size_t function_length = length - overhead, digits = 0, name_length = 0;
    while (isdigit((unsigned char)function[digits]))
        name_length = name_length * 10 + (size_t)(function[digits++] - '0');
    if (digits && digits + name_length == function_length) return arena_string(arena, function + digits, name_length);
    return arena_format(arena, "_Z%.*s", (int)function_length, function);
}

// Whether one of the identifiers stands in the mangled name, after its length.
static bool holds_identifier(const Context *context, const Map *identifiers, const char *symbol, const char *end) {
    for (const char *at = symbol; at < end; at++) {
        if (!isdigit((unsigned char)*at)) continue;
        char *identifier;
        size_t length = strtoul(at, &identifier, 10);
        Name name = length <= (size_t)(end - identifier) ? name_find(context, identifier, length) : 0;
        if (name && map_get(identifiers, name)) return true;
    }
    return false;
}

// A managed variable is only referred to, so it is looked for by its identifier.
static void find_references(Context *context, HostAssembly *assembly, Map *seen) {
    Map identifiers = {0};
    array_for_each (identifier, &assembly->names.managed_variables)
        map_put(&context->arena, &identifiers, name_from_string(context, *identifier), 1);
    for (const char *at = assembly->text.data, *end; (at = strstr(at, "_Z")); at = end) {
        end = at + host_symbol_length(at);
        if (at > assembly->text.data && host_symbol_length(at - 1)) continue;
        Name name = name_intern(context, at, (size_t)(end - at));
        if (!(*map_slot(&context->arena, seen, name))++ && holds_identifier(context, &identifiers, at, end))
            array_push(&context->arena, &assembly->symbols, (HostSymbol){name_text(context, name)});
    }
}

static void note_size(Context *context, Map *sizes, const char *line) {
    const char *symbol = directive_symbol(line, ".size");
    if (!symbol) symbol = directive_symbol(line, ".comm");
    if (!symbol || strncmp(symbol, "_ZZ", 3) != 0) return;
    size_t length = host_symbol_length(symbol);
    const char *size = symbol + length + strspn(symbol + length, "\", ");
    map_put(&context->arena, sizes, name_intern(context, symbol, length), strtoull(size, NULL, 10));
}

HostAssembly host_read_assembly(Context *context, Bytes text, HostNames names) {
    Arena *arena = &context->arena;
    HostAssembly assembly = {text, .names = names};
    Map weak = {0}, sizes = {0}, seen = {0};
    for (const char *line = text.data, *end; *line; line = end + (*end != 0)) {
        end = strchrnul(line, '\n');
        const char *symbol = directive_symbol(line, ".weak");
        if (symbol && host_symbol_length(symbol))
            map_put(arena, &weak, name_intern(context, symbol, host_symbol_length(symbol)), 1);
        note_size(context, &sizes, line);
        symbol = directive_symbol(line, ".type");
        if (!symbol || !memmem(symbol, (size_t)(end - symbol), "object", 6)) symbol = directive_symbol(line, ".local");
        size_t length = symbol ? host_symbol_length(symbol) : 0;
        if (!length || symbol[length] == '.') continue;
        Name name = name_intern(context, symbol, length);
        if ((*map_slot(arena, &seen, name))++) continue;
        const char *stub = stub_of_marker(arena, name_text(context, name), length);
        array_push(arena, &assembly.symbols,
                   stub ? (HostSymbol){stub, name_text(context, name)} : (HostSymbol){name_text(context, name)});
    }
    array_for_each (symbol, &assembly.symbols) {
        symbol->is_weak = map_get(&weak, name_from_string(context, symbol->name));
        if (symbol->marker)
            symbol->parameter_bytes = map_get(&sizes, name_from_string(context, symbol->marker)) - sizeof(void *);
    }
    if (names.managed_variables.count) find_references(context, &assembly, &seen);
    return assembly;
}

static bool is_instance(const HostAssembly *assembly, const HostSymbol *symbol) {
    const char *start = symbol->demangled, *last = start + strlen(start) - 1;
    if (symbol->marker) return *last == ')' && (last = host_find_opening(start, last, '(')) > start && last[-1] == '>';
    if (*last != '>') return false;
    const char *name_end = host_find_opening(start, last, '<'), *name = name_end;
    while (name > start && host_symbol_length(name - 1)) name--;
    if (name > start && name[-1] != ':') return false; // a virtual table, say
    array_for_each (variable, &assembly->names.variable_templates) {
        if (strlen(*variable) == (size_t)(name_end - name) && !strncmp(*variable, name, strlen(*variable))) return true;
    }
    return false;
}

HostInstances host_find_instances(const Build *build, Context *context, HostAssembly *assembly) {
    StringArray names = {0};
    HostInstances instances = {0};
    array_for_each (symbol, &assembly->symbols) array_push(&context->arena, &names, symbol->name);
    names = host_demangle(build, context, names);
    HostLambdas lambdas = {0};
    array_for_each (name, &names) host_note_lambda(&context->arena, &lambdas, *name);
    for (uint32_t i = 0; i < names.count; i++) {
        HostSymbol *symbol = &assembly->symbols.items[i];
        symbol->demangled = names.items[i];
        if (!is_instance(assembly, symbol)) continue;
        const char *expression = symbol->marker ? host_without_return_type(symbol->demangled) : symbol->demangled;
        expression = host_renumber_lambdas(&context->arena, lambdas, expression);
        array_push(&context->arena, &instances, (HostInstance){symbol->name, expression});
    }
    return instances;
}
