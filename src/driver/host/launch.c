// Rewrites `kernel<<<configuration>>>(arguments)` as a call of the kernel's stub, after the configuration has been
// handed to the runtime. The kernel is a postfix expression, whose start is found by walking back over it.
#include "driver/host/rewrite.h"

static bool is_triple(const HostSource *source, uint32_t token, int kind) {
    return host_kind(source, token) == kind && host_kind(source, token + 1) == kind &&
           host_kind(source, token + 2) == kind;
}

bool host_is_launch(const HostSource *source, uint32_t token) {
    return is_triple(source, token, '<') && host_kind(source, token - 1) != HOST_OPERATOR;
}

// The last `>>>(` of the statement, since the configuration may hold one too: `static_cast<A<B<C>>>(x)`. 0 if none.
static uint32_t find_configuration_end(const HostSource *source, uint32_t token) {
    uint32_t end = 0;
    for (;; token = host_skip(source, token)) {
        int kind = host_kind(source, token);
        if (kind == ';' || kind == HOST_END || host_closes(kind) || host_is_launch(source, token)) return end;
        if (is_triple(source, token, '>') && host_kind(source, token + 3) == '(') end = token;
    }
}

static Name name_of(const HostSource *source, uint32_t token) {
    const HostToken *word = &source->tokens.items[token];
    return word->kind == HOST_IDENTIFIER
               ? name_find(source->context, source->text + word->start, word->end - word->start)
               : 0;
}

static bool names_kernel(const HostSource *source, const Map *kernels, uint32_t token) {
    Name name = name_of(source, token);
    return name && map_get(kernels, name);
}

// The `<` that matches the `>` at `token`, or 0. A comparison or a shift among the arguments ends the count of angle
// brackets too early, so a kernel's name further back is preferred.
static uint32_t find_open_angle(const HostSource *source, const Map *kernels, uint32_t token) {
    uint32_t counted = 0;
    for (int depth = 0;; token--) {
        int kind = host_kind(source, token);
        if (kind == HOST_END || kind == ';' || host_opens(kind) || (token > 2 && host_is_launch(source, token - 2)))
            return counted;
        if (host_closes(kind)) token = host_partner(source, token);
        depth += kind == '>';
        if (kind != '<') continue;
        if (host_kind(source, token - 1) == '<') {
            token--;
            continue;
        }
        depth--;
        if (names_kernel(source, kernels, token - 1) && depth < !counted) return token;
        if (!depth && !counted) counted = token;
    }
}

// Whether `token` can be the last of an operand, and not of `if (...)` or another statement's head.
static bool ends_operand(const HostSource *source, uint32_t token) {
    int kind = host_kind(source, token);
    if (kind != ')') return kind == HOST_IDENTIFIER || kind == ']' || kind == '>';
    uint32_t open = host_partner(source, token);
    int before = host_kind(source, open - 1);
    bool is_void_cast = open + 2 == token && host_kind(source, open + 1) == HOST_FUNDAMENTAL;
    return before != HOST_CONDITION && before != HOST_CONSTEXPR && !is_void_cast;
}

// The first token of the postfix expression that ends at `token`, or 0.
static uint32_t find_kernel_start(const HostSource *source, const Map *kernels, uint32_t token) {
    for (;;) {
        int kind = host_kind(source, token);
        if (kind == '>') {
            if (!(token = find_open_angle(source, kernels, token))) return 0;
            token--;
        } else if (kind == ')' || kind == ']') {
            token = host_partner(source, token);
            if (!ends_operand(source, token - 1)) return token;
            token--;
        } else if (kind == HOST_IDENTIFIER) {
            token -= host_kind(source, token - 1) == HOST_TEMPLATE;
            int before = host_kind(source, token - 1);
            if (before != HOST_SCOPE && before != HOST_ARROW && before != '.') return token;
            if (!ends_operand(source, token - 2)) return token - 1;
            token -= 2;
        } else {
            return 0;
        }
    }
}

// A malformed launch is left as it is, for the host compiler to point at.
void host_rewrite_launch(HostEditor *editor, const Map *kernels, uint32_t token) {
    const HostSource *source = &editor->source;
    uint32_t start = find_kernel_start(source, kernels, token - 1), end = find_configuration_end(source, token + 3);
    if (!start || !end) return;
    const char *configuration = host_spelling(source, token + 3, end);
    host_insert_before(
        editor, start,
        arena_format(&source->context->arena, "(::__cudaPushCallConfiguration(%s) ? (void)0 : ", configuration));
    host_replace(editor, token, end + 2, "");
    host_insert_after(editor, host_partner(source, end + 3), ")");
}

static bool starts_statement(const HostSource *source, uint32_t token) {
    int before = host_kind(source, token - 1);
    if (before == ')') return host_kind(source, host_partner(source, token - 1) - 1) == HOST_CONDITION;
    return before == ';' || before == '{' || before == '}' || before == HOST_STATEMENT;
}

// Scopes are not known here, so a name counts only if nothing but kernels could have been declared with it. Each
// mention that may be a declaration takes one off the name's count.
void host_refuse_plain_calls(HostEditor *editor, Map *kernels) {
    const HostSource *source = &editor->source;
    Arena *arena = &source->context->arena;
    IndexArray calls = {0};
    for (uint32_t token = 1; token < source->tokens.count && kernels->count; token++) {
        if (!names_kernel(source, kernels, token) || host_kind(source, token + 1) == '<') continue;
        if (starts_statement(source, token) && host_kind(source, token + 1) == '(')
            array_push(arena, &calls, token);
        else if (host_kind(source, token - 1) != '(')
            --*map_slot(arena, kernels, name_of(source, token));
    }
    array_for_each (token, &calls) {
        if (names_kernel(source, kernels, *token))
            host_insert_before(editor, *token,
                               "static_assert(false, \"a __global__ function must be launched with <<<...>>>\"); ");
    }
}
