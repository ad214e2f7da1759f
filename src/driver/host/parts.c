// Reads declarations by their brackets and keywords alone. A declaration that is not plainly understood, or that may
// put something in the object file by being there, is no part, and so stays with whatever surrounds it.
//
// Even an unused class, alias or inline function can do that: by instantiating a static member whose initializer
// registers something, as libraries for serialization do. The compiler's and the toolkit's headers do not, and C
// cannot. Of all other headers, only whole templates are parts.
#include "driver/host/parts.h"
#include "driver/host/outline.h"

enum { NESTING_LIMIT = 64 };

typedef struct {
    const HostSource *source;
    Arena *arena;
    HostParts found;
    StringArray toolkit_folders;
    uint32_t next_directive;
    bool is_system, is_known; // of the header where the directives have been read to
    uint32_t c_end;           // of the latest `extern "C" {`
} Reader;

typedef struct {
    uint32_t first, last, body;
    uint32_t header_end;      // the token after its template parameters
    uint32_t name, qualifier; // the latter is the first name of `A<T>::B::name`, or 0
    uint32_t arguments;       // the `<` after the name
    uint32_t stop;            // what follows the name and its arguments, or `operator`
    uint32_t parameters;      // of a function
    uint32_t seen;            // a bit for each keyword before `stop`
    bool is_member, is_template, has_type;
} Declaration;

static uint32_t bit(int keyword) { return 1U << (keyword - HOST_IDENTIFIER); }
static int kind_at(const Reader *reader, uint32_t token) { return host_kind(reader->source, token); }

static bool is_known_header(const Reader *reader, const HostDirective *marker) {
    static const char *const compilers[] = {"/include/c++/", "-gnu/c++/", "/lib/gcc/", "/lib64/gcc/", "/lib/clang/"};
    const char *path = reader->source->text + marker->path_start + 1;
    for (size_t i = 0; i < COUNT_OF(compilers); i++)
        if (memmem(path, marker->path_end - marker->path_start - 1, compilers[i], strlen(compilers[i]))) return true;
    array_for_each (folder, &reader->toolkit_folders)
        if (!strncmp(path, *folder, strlen(*folder))) return true;
    return false;
}

// Tokens must be asked about in order.
static bool is_in_system_header(Reader *reader, uint32_t token) {
    const HostSource *source = reader->source;
    for (; reader->next_directive < source->directives.count; reader->next_directive++) {
        const HostDirective *directive = &source->directives.items[reader->next_directive];
        if (directive->start > source->tokens.items[token].start) break;
        if (!directive->path_end) continue;
        reader->is_system = directive->is_system;
        reader->is_known = is_known_header(reader, directive);
    }
    return reader->is_system;
}

static void find_end(const Reader *reader, Declaration *declaration) {
    bool has_parentheses = false;
    uint32_t token = declaration->first;
    for (int kind; (kind = kind_at(reader, token)) != ';'; token = host_skip(reader->source, token)) {
        if (kind == HOST_END || host_closes(kind)) {
            token--;
            break;
        }
        has_parentheses |= kind == '(';
        if (kind != '{' || !host_is_body(reader->source, token)) continue;
        declaration->body = token;
        uint32_t next = host_skip(reader->source, token);
        while (kind_at(reader, next) == HOST_ATTRIBUTE) next++;
        if (!has_parentheses || kind_at(reader, next) == ';' || kind_at(reader, next) == HOST_CATCH) continue;
        token = host_partner(reader->source, token);
        break;
    }
    declaration->last = MAX(token, declaration->first);
}

static bool is_final(const Reader *reader, uint32_t token) {
    int next = kind_at(reader, token + 1);
    return (next == ':' || next == '{') && !strcmp(host_spelling(reader->source, token, token + 1), "final");
}

// Passes over template parameters, specifiers and types, to the declared name. Returns false if it loses its way.
static bool find_name(const Reader *reader, Declaration *declaration) {
    uint32_t token = declaration->first;
    while (token && kind_at(reader, token) == HOST_TEMPLATE && kind_at(reader, token + 1) == '<') {
        declaration->is_template |= kind_at(reader, token + 2) != '>';
        token = host_skip_angles(reader->source, token + 1, declaration->last);
    }
    for (declaration->header_end = token; token && token <= declaration->last;) {
        int kind = kind_at(reader, token), before = kind_at(reader, token - 1);
        bool follows_name = declaration->name && (before == HOST_IDENTIFIER || before == '>');
        if (kind == HOST_OPERATOR || (kind == HOST_IDENTIFIER && !is_final(reader, token))) {
            bool is_qualified = before == HOST_SCOPE || (before == '~' && kind_at(reader, token - 2) == HOST_SCOPE);
            declaration->has_type |= declaration->name && !is_qualified;
            if (!is_qualified || !declaration->qualifier) declaration->qualifier = is_qualified ? declaration->name : 0;
            declaration->name = token;
            declaration->arguments = 0;
        }
        if (kind == HOST_OPERATOR || (kind < HOST_LITERAL && strchr("=;{[,:", kind)) || (kind == '(' && follows_name)) {
            declaration->stop = token;
            return declaration->name;
        }
        if (kind > HOST_IDENTIFIER) declaration->seen |= bit(kind);
        if (kind == '<') declaration->arguments = token;
        token =
            kind == '<' ? host_skip_angles(reader->source, token, declaration->last) : host_skip(reader->source, token);
    }
    return false;
}

static bool has_effective_attribute(const Reader *reader, const Declaration *declaration) {
    static const char *const words[] = {"(used",  "_used",   " used",     "structor",
                                        "alias(", "alias (", "alias__ (", "ifunc"};
    for (uint32_t token = declaration->first; token <= declaration->last; token = host_skip(reader->source, token)) {
        const HostToken *attribute = &reader->source->tokens.items[token];
        for (size_t i = 0; i < COUNT_OF(words) && attribute->kind == HOST_ATTRIBUTE; i++) {
            if (memmem(reader->source->text + attribute->start, attribute->end - attribute->start, words[i],
                       strlen(words[i])))
                return true;
        }
    }
    return false;
}

static bool has_several_declarators(const Reader *reader, const Declaration *declaration) {
    for (uint32_t token = declaration->stop; token && token < declaration->last && !declaration->is_template;) {
        if (kind_at(reader, token) == ',') return true;
        bool opens = kind_at(reader, token) == '<' && kind_at(reader, token - 1) == HOST_IDENTIFIER;
        token = opens ? host_skip_angles(reader->source, token, declaration->last) : host_skip(reader->source, token);
        if (!token) return true;
    }
    return false;
}

// `struct X`, its definition or a specialization, and nothing more.
static bool is_class(const Reader *reader, const Declaration *declaration) {
    uint32_t token = declaration->header_end;
    token += kind_at(reader, token) == HOST_FRIEND;
    if (kind_at(reader, token++) != HOST_CLASS) return false;
    while (kind_at(reader, token) == HOST_ATTRIBUTE) token++;
    if (token != (declaration->qualifier ? declaration->qualifier : declaration->name)) return false;
    int stop = kind_at(reader, declaration->stop);
    return stop == ';' || ((stop == ':' || stop == '{') && declaration->body &&
                           host_skip(reader->source, declaration->body) == declaration->last);
}

// And not the arguments of a variable's constructor.
static bool starts_parameter(const Reader *reader, uint32_t token) {
    int kind = kind_at(reader, token), next = kind_at(reader, token + 1);
    if (kind == HOST_FUNDAMENTAL) return next != '(' && next != '{';
    return kind == ')' || kind == HOST_QUALIFIER ||
           (kind == HOST_IDENTIFIER && (next == HOST_IDENTIFIER || next == '*'));
}

static bool is_idle_function(const Reader *reader, Declaration *declaration) {
    const HostSource *source = reader->source;
    bool is_operator = kind_at(reader, declaration->stop) == HOST_OPERATOR;
    declaration->parameters = is_operator ? host_operator_parameters(source, declaration->stop) : declaration->stop;
    if (kind_at(reader, declaration->parameters) != '(' || declaration->parameters > declaration->last) return false;
    int next = kind_at(reader, host_skip(source, declaration->parameters));
    if (next == '(' || host_opens_declarator(source, declaration->parameters)) return false;
    if (declaration->is_template || declaration->is_member ||
        declaration->seen & (bit(HOST_INLINE) | bit(HOST_CONSTEXPR)))
        return true;
    if (declaration->body) return declaration->seen & bit(HOST_STATIC);
    return declaration->seen & (bit(HOST_EXTERN) | bit(HOST_TYPEDEF)) ||
           starts_parameter(reader, declaration->parameters + 1);
}

static bool is_idle_name(const Reader *reader, const Declaration *declaration) {
    uint32_t seen = declaration->seen;
    int stop = kind_at(reader, declaration->stop);
    if (seen & bit(HOST_USING)) return stop == '=' || !declaration->is_member; // a member may inherit constructors
    if (declaration->is_template) return true;
    if (seen & (bit(HOST_CLASS) | bit(HOST_ENUM)) && (stop == '{' || stop == ':')) return false;
    if (seen & (bit(HOST_TYPEDEF) | bit(HOST_CONSTEXPR))) return !declaration->qualifier;
    if (declaration->is_member) return seen & bit(HOST_STATIC) && !(seen & bit(HOST_INLINE));
    return seen & bit(HOST_EXTERN) && stop == ';';
}

static void add_need(Reader *reader, Name name, bool only_if_class) {
    array_push(reader->arena, &reader->found.needs, (HostNeed){reader->found.parts.count - 1, name, only_if_class});
}

static bool is_in_header(const Reader *reader, const Declaration *declaration, uint32_t token) {
    for (uint32_t own = declaration->first; own < declaration->header_end; own++)
        if (host_same_spelling(reader->source, own, token)) return true;
    return false;
}

// A parameter or an argument of a specialization that is plainly `X<T>` or `X &` matches nothing unless X is used.
// `must_deduce` leaves out those that a conversion could reach. Returns the token after it.
static uint32_t need_type(Reader *reader, const Declaration *declaration, uint32_t token, uint32_t end,
                          bool must_deduce) {
    uint32_t head = 0, after = 0;
    bool is_deduced = false, is_plain = true;
    while (kind_at(reader, token) == HOST_QUALIFIER || kind_at(reader, token) == HOST_SCOPE) token++;
    while (kind_at(reader, token) == HOST_IDENTIFIER && kind_at(reader, token + 1) == HOST_SCOPE) token += 2;
    if (kind_at(reader, token) == HOST_IDENTIFIER) head = token++;
    if (head && kind_at(reader, token) == '<' && (after = host_skip_angles(reader->source, token, end))) {
        for (int next; token < after; token++) {
            next = kind_at(reader, token + 1);
            is_deduced |= kind_at(reader, token) == HOST_IDENTIFIER && next != '<' && next != HOST_SCOPE &&
                          is_in_header(reader, declaration, token);
        }
    }
    while (token && token < end && kind_at(reader, token) != ',') {
        int kind = kind_at(reader, token);
        is_plain &= kind == '&' || kind == '*' || kind == HOST_QUALIFIER || kind == HOST_IDENTIFIER;
        token = kind == '<' ? host_skip_angles(reader->source, token, end) : host_skip(reader->source, token);
    }
    if (head && is_plain && (is_deduced || !must_deduce) && !is_in_header(reader, declaration, head))
        add_need(reader, host_name(reader->source, head), true);
    return token ? token + 1 : end;
}

static void need_types(Reader *reader, const Declaration *declaration, uint32_t open, uint32_t close,
                       bool must_deduce) {
    for (uint32_t token = open + 1; token < close;) token = need_type(reader, declaration, token, close, must_deduce);
}

Name host_suffix_name(Context *context, const char *suffix, size_t length) {
    return name_from_string(context, arena_format(&context->arena, "\"\"%.*s", (int)length, suffix));
}

static void add_needs(Reader *reader, const Declaration *declaration, bool is_class) {
    const HostSource *source = reader->source;
    bool is_operator = kind_at(reader, declaration->name) == HOST_OPERATOR;
    if (declaration->qualifier && !(declaration->seen & bit(HOST_USING)))
        add_need(reader, host_name(source, declaration->qualifier), true);
    if (!is_operator) {
        Name name = host_name(source, declaration->name);
        add_need(reader, name, false);
        bool is_alias = declaration->seen & bit(HOST_TYPEDEF) || kind_at(reader, declaration->stop) == '=';
        *map_slot(reader->arena, &reader->found.meanings, name) |= is_class ? NAMES_CLASS : is_alias * NAMES_OTHER;
    } else if (kind_at(reader, declaration->name + 1) == HOST_LITERAL) {
        const HostToken *suffix = &source->tokens.items[declaration->name + 2];
        add_need(reader, host_suffix_name(source->context, source->text + suffix->start, suffix->end - suffix->start),
                 false);
    }
    if (declaration->parameters) {
        // Without its constructors, a class might be laid out differently.
        uint32_t types = bit(HOST_FUNDAMENTAL) | bit(HOST_AUTO) | bit(HOST_DECLTYPE);
        if (!declaration->has_type && !(declaration->seen & types)) return;
        if (declaration->is_template && !is_operator && !declaration->qualifier &&
            !(declaration->seen & bit(HOST_FRIEND)))
            array_last(&reader->found.parts).overload = host_name(source, declaration->name);
        bool is_free_operator = is_operator && !declaration->is_member && !declaration->qualifier;
        need_types(reader, declaration, declaration->parameters, host_partner(source, declaration->parameters),
                   !is_free_operator);
    } else if (declaration->arguments) {
        need_types(reader, declaration, declaration->arguments,
                   host_skip_angles(reader->source, declaration->arguments, declaration->last) - 1, false);
    }
}

static void read_scope(Reader *reader, uint32_t token, uint32_t end, bool is_class, unsigned depth);

static void begin_part(Reader *reader, const Declaration *declaration) {
    uint32_t index = reader->found.parts.count;
    array_push(reader->arena, &reader->found.parts, (HostPart){declaration->first, declaration->last, index + 1});
}

// `extern template` only spares the compiler work, so it matters only if all that it names does.
static void read_extern_template(Reader *reader, const Declaration *declaration) {
    begin_part(reader, declaration);
    for (uint32_t token = declaration->first; token < declaration->last; token++) {
        if (kind_at(reader, token) == HOST_IDENTIFIER) add_need(reader, host_name(reader->source, token), false);
    }
}

static void read_declaration(Reader *reader, Declaration *declaration, unsigned depth) {
    int opening = kind_at(reader, declaration->first), second = kind_at(reader, declaration->first + 1);
    if (opening == HOST_TEMPLATE && second != '<') {
        if (second == HOST_CLASS && find_name(reader, declaration))
            array_push(reader->arena, &reader->found.instantiated, host_name(reader->source, declaration->name));
        return;
    }
    if (!is_in_system_header(reader, declaration->first)) return;
    if (opening == HOST_EXTERN && second == HOST_TEMPLATE) {
        read_extern_template(reader, declaration);
        return;
    }
    if (!find_name(reader, declaration) || declaration->seen & (bit(HOST_VIRTUAL) | bit(HOST_NAMESPACE))) return;
    bool is_inert = reader->is_known || declaration->first < reader->c_end;
    if (!is_inert && !declaration->is_template) return;
    int stop = kind_at(reader, declaration->stop);
    bool is_type = is_class(reader, declaration), is_function = stop == '(' || stop == HOST_OPERATOR;
    if (!is_type) {
        if (!(is_function ? is_idle_function(reader, declaration) : is_idle_name(reader, declaration))) return;
        if (!(is_function && declaration->body) && has_several_declarators(reader, declaration)) return;
        if (!declaration->is_template && has_effective_attribute(reader, declaration)) return;
        if (!is_in_system_header(reader, declaration->last)) return;
    }
    uint32_t index = reader->found.parts.count;
    begin_part(reader, declaration);
    add_needs(reader, declaration, is_type);
    if (is_type && declaration->body && is_inert)
        read_scope(reader, declaration->body + 1, host_partner(reader->source, declaration->body), true, depth + 1);
    reader->found.parts.items[index].end = reader->found.parts.count;
}

// The `{` of a namespace or of `extern "C"` that starts at `token`, or 0.
static uint32_t find_open_scope(const Reader *reader, uint32_t token) {
    if (kind_at(reader, token) == HOST_EXTERN && kind_at(reader, token + 1) == HOST_LITERAL) {
        token += 2;
    } else if (kind_at(reader, token += kind_at(reader, token) == HOST_INLINE) == HOST_NAMESPACE) {
        while (kind_at(reader, token) >= HOST_LITERAL) token++;
    } else {
        return 0;
    }
    return kind_at(reader, token) == '{' ? token : 0;
}

// A namespace needs no closing, so only classes nest.
static void read_scope(Reader *reader, uint32_t token, uint32_t end, bool is_class, unsigned depth) {
    while (token < end && depth < NESTING_LIMIT) {
        int kind = kind_at(reader, token);
        uint32_t open = find_open_scope(reader, token);
        if (open && kind == HOST_EXTERN && !strcmp(host_spelling(reader->source, token + 1, open), "\"C\""))
            reader->c_end = MAX(reader->c_end, host_partner(reader->source, open));
        if (open || kind == '}' || kind == ';' || kind == HOST_ACCESS) {
            token = open ? open + 1 : token + 1 + (kind == HOST_ACCESS);
            continue;
        }
        Declaration declaration = {token, .is_member = is_class};
        find_end(reader, &declaration);
        read_declaration(reader, &declaration, depth);
        token = declaration.last + 1;
    }
}

HostParts host_find_parts(const HostSource *source, StringArray toolkit_folders) {
    Reader reader = {source, &source->context->arena, .toolkit_folders = toolkit_folders};
    begin_part(&reader, &(Declaration){1, source->tokens.count - 2});
    read_scope(&reader, 1, source->tokens.count - 1, false, 0);
    reader.found.parts.items[0].end = reader.found.parts.count;
    return reader.found;
}
