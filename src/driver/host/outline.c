// Without names, `<` cannot be told from a comparison, so the depth of angle brackets is only a hint here: a body is
// known by what follows its closing brace, and a specifier that cannot stand in template arguments resets the depth.
#include "driver/host/outline.h"

static uint32_t find_start(const HostSource *source, uint32_t token) {
    for (;; token--) {
        int before = host_kind(source, token - 1);
        if (before == HOST_END || before == ';' || before == '}' || host_opens(before)) return token;
        if (before == ':' && host_kind(source, token - 2) == HOST_ACCESS) return token;
        if (host_closes(before)) token = host_partner(source, token - 1) + 1;
    }
}

uint32_t host_skip_angles(const HostSource *source, uint32_t open, uint32_t end) {
    for (uint32_t token = open + 1, depth = 1; token < end; token = host_skip(source, token)) {
        int kind = host_kind(source, token), before = host_kind(source, token - 1), next = host_kind(source, token + 1);
        depth += kind == '<' && (before == HOST_IDENTIFIER || before == HOST_TEMPLATE) && next != '<';
        if (kind == '>' && !--depth) return token + 1;
    }
    return 0;
}

// In `requires (x) {`, the keyword opens an expression only if it stands where an operand must.
static bool opens_requirements(const HostSource *source, uint32_t brace) {
    uint32_t keyword = host_kind(source, brace - 1) == ')' ? host_partner(source, brace - 1) - 1 : brace - 1;
    int before = host_kind(source, keyword - 1);
    return host_kind(source, keyword) == HOST_REQUIRES &&
           (before == HOST_REQUIRES || before == '=' || before == '&' || before == '|');
}

// Braces in a function's head, as in `member{1}, ...` and `enable_if_t<trait<T>{}>`, are followed by more of the head.
bool host_is_body(const HostSource *source, uint32_t brace) {
    if (opens_requirements(source, brace)) return false;
    int next = host_kind(source, host_skip(source, brace));
    return next == HOST_END || next == ';' || next == '}' || next == '~' || next == HOST_SCOPE ||
           next >= HOST_ATTRIBUTE;
}

bool host_opens_declarator(const HostSource *source, uint32_t parenthesis) {
    uint32_t token = parenthesis + 1;
    while (host_kind(source, token) == HOST_IDENTIFIER && host_kind(source, token + 1) == HOST_SCOPE) token += 2;
    return host_kind(source, token) == '*' || host_kind(source, token) == '&';
}

static bool may_open_parameters(const HostSource *source, uint32_t parenthesis) {
    int before = host_kind(source, parenthesis - 1);
    return (before == HOST_IDENTIFIER || before == '>' || before == ')') && !host_opens_declarator(source, parenthesis);
}

uint32_t host_operator_parameters(const HostSource *source, uint32_t keyword) {
    uint32_t token = host_skip(source, keyword + 1);
    while (host_kind(source, token) != '(' && host_kind(source, token) != HOST_END) token++;
    return token;
}

// Notes a specifier, and says whether it is one that template arguments cannot hold.
static bool note_specifier(HostOutline *outline, const HostToken *token, uint32_t number) {
    switch (token->kind) {
    case HOST_ATTRIBUTE: outline->cuda |= token->cuda; return token->cuda;
    case HOST_CONSTEXPR: outline->is_inline = outline->body_has_meaning = true; return true;
    case HOST_INLINE: outline->is_inline = true; return true;
    case HOST_EXTERN: outline->extern_keyword = number; return true;
    case HOST_STATIC: outline->static_keyword = number; return true;
    default: return false;
    }
}

HostOutline host_outline(const HostSource *source, uint32_t token) {
    HostOutline outline = {.first = find_start(source, token)};
    outline.is_template = host_kind(source, outline.first) == HOST_TEMPLATE;
    uint32_t angles = 0, likely_parameters = 0;
    bool deduced = false, in_initializer = false;
    for (token = outline.first;; token = host_skip(source, token)) {
        int kind = host_kind(source, token), before = host_kind(source, token - 1);
        if (kind == ';' || kind == HOST_END || host_closes(kind)) break;
        if (in_initializer) continue;
        if (note_specifier(&outline, &source->tokens.items[token], token)) angles = 0;
        if (kind == HOST_OPERATOR && !outline.parameters && !angles)
            token = outline.parameters = likely_parameters = host_operator_parameters(source, token);
        angles += kind == '<' && (before == HOST_IDENTIFIER || before == HOST_TEMPLATE);
        angles -= kind == '>' && angles;
        if (kind == '(' && may_open_parameters(source, token)) {
            likely_parameters = token;
            if (!angles && !outline.parameters) outline.parameters = token;
        }
        if (kind == '{' && likely_parameters && host_is_body(source, token)) {
            outline.body = token;
            if (!outline.parameters) outline.parameters = likely_parameters;
            token = host_partner(source, token);
            break;
        }
        if (angles) continue;
        if (kind == HOST_ARROW) deduced = false;
        deduced |= kind == HOST_AUTO || (before == HOST_DECLTYPE && host_kind(source, token + 1) == HOST_AUTO);
        outline.has_member_initializers |= kind == ':' && outline.parameters;
        bool lists_variables = kind == ',' && before == ')' && !outline.has_member_initializers; // `T a(1), b{2};`
        in_initializer = (kind == '=' || lists_variables) && outline.cuda;
    }
    outline.last = MIN(token, source->tokens.count - 1);
    outline.body_has_meaning |= deduced;
    return outline;
}

// Finds the name among the tokens of a declarator, which end at `end`.
static void find_name(const HostSource *source, HostDeclarator *declarator, uint32_t token, uint32_t end,
                      bool type_seen) {
    for (uint32_t angles = 0; token < end; token = host_skip(source, token)) {
        int kind = host_kind(source, token), before = host_kind(source, token - 1);
        angles += kind == '<';
        angles -= kind == '>' && angles;
        if (angles) continue;
        if (kind == '(' && before != HOST_DECLTYPE && host_opens_declarator(source, token)) {
            end = host_partner(source, token++);
            kind = host_kind(source, token);
        } else if (kind == '[' || (kind == '(' && before != HOST_DECLTYPE)) {
            end = token;
        }
        declarator->is_pack |= kind == HOST_ELLIPSIS;
        declarator->is_reference |= kind == '&';
        if (kind == HOST_IDENTIFIER && type_seen && before != HOST_SCOPE && before != HOST_TEMPLATE &&
            host_kind(source, token + 1) != HOST_SCOPE)
            declarator->name = token;
        type_seen |= kind == HOST_IDENTIFIER || kind == HOST_FUNDAMENTAL || kind == HOST_AUTO ||
                     kind == HOST_DECLTYPE || kind == '{';
    }
    declarator->name_place = end;
}

// In an initializer `<` may be a comparison. It is one if nothing closes it before the next initializer.
static bool is_comparison(const HostSource *source, uint32_t angle, uint32_t end) {
    uint32_t limit = angle;
    while (limit < end && host_kind(source, limit) != '=') limit = host_skip(source, limit);
    return !host_skip_angles(source, angle, limit);
}

// And not the body of a class, which a name follows.
static bool is_initializer_list(const HostSource *source, uint32_t brace, uint32_t end) {
    uint32_t next = host_skip(source, brace);
    return next >= end || host_kind(source, next) == ',';
}

HostDeclarator host_declarator(const HostSource *source, uint32_t first, uint32_t end, bool type_seen) {
    HostDeclarator declarator = {0};
    uint32_t token = first;
    for (uint32_t angles = 0; token < end; token = host_skip(source, token)) {
        int kind = host_kind(source, token);
        angles += kind == '<' && host_kind(source, token - 1) == HOST_IDENTIFIER &&
                  (angles || !declarator.initializer || !is_comparison(source, token, end));
        angles -= kind == '>' && angles;
        if (angles) continue;
        if (kind == ',') break;
        if (!declarator.initializer && (kind == '=' || (kind == '{' && is_initializer_list(source, token, end))))
            declarator.initializer = token;
    }
    declarator.end = MIN(token, end);
    find_name(source, &declarator, first, declarator.initializer ? declarator.initializer : declarator.end, type_seen);
    if (declarator.name && host_kind(source, declarator.name + 1) == '(') declarator.initializer = declarator.name + 1;
    return declarator;
}
