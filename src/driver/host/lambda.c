// Extended lambdas stay ordinary lambdas for the host compiler, and each passes through a function that notes it. The
// function's signature defines a friend for the lambda's type, which the traits look for. Its body leaves a symbol that
// holds the lambda's place in the source, since the number in a mangled name also counts lambdas that only the host
// has.
#include "driver/host/lambda.h"
#include "driver/host/demangle.h"
#include <stdlib.h>

#define PLACE "__brisk_lambda_place"

const char host_lambda_prologue[] =
    "template <class L> struct __brisk_lambda { friend constexpr int __brisk_spaces(__brisk_lambda); }; "
    "template <class L, int N> struct __brisk_extended { "
    "friend constexpr int __brisk_spaces(__brisk_lambda<L>) { return N; } }; "
    "template <int P, class L> struct " PLACE " { static char id __attribute__((used)); }; "
    "template <int P, class L> char " PLACE "<P, L>::id; "
    "template <int N, int P, class L, int = sizeof(__brisk_extended<L, N>)> "
    "constexpr L __brisk_mark(L &&lambda) { return (void)&" PLACE "<P, L>::id, static_cast<L &&>(lambda); } "
    "template <class L> struct __brisk_plain { typedef __brisk_lambda<L> type; }; "
    "template <class L> struct __brisk_plain<const L> : __brisk_plain<L> {}; "
    "template <class L, int N = __brisk_spaces(typename __brisk_plain<L>::type())> "
    "constexpr int " HOST_LAMBDA_SPACES "(int) { return N; } "
    "template <class L> constexpr int " HOST_LAMBDA_SPACES "(long) { return 0; } ";

// The `[` of the captures, or 0. An execution space follows the captures, the template parameters or the parameters.
static uint32_t find_captures(const HostSource *source, uint32_t attribute) {
    uint32_t token = attribute - 1;
    if (host_kind(source, token) == ')') token = host_partner(source, token) - 1;
    if (host_kind(source, token) == '>')
        while (token && host_kind(source, token) != ']' && host_kind(source, token) != HOST_TEMPLATE &&
               host_kind(source, token) != ';')
            token--;
    if (host_kind(source, token) != ']') return 0;
    int before = host_kind(source, host_partner(source, token) - 1);
    if (before == HOST_IDENTIFIER || before == HOST_OPERATOR || before == HOST_FUNDAMENTAL || before == ']') return 0;
    return host_partner(source, token);
}

uint32_t host_lambda_body(const HostSource *source, uint32_t attribute) {
    if (!find_captures(source, attribute)) return 0;
    uint32_t token = attribute;
    for (; host_kind(source, token) != '{'; token = host_skip(source, token))
        if (host_kind(source, token) == HOST_END || host_kind(source, token) == ';') return 0;
    return token;
}

void host_mark_lambda(HostEditor *editor, uint32_t attribute, unsigned spaces) {
    const HostSource *source = &editor->source;
    host_insert_before(editor, find_captures(source, attribute),
                       arena_format(&source->context->arena, "::__brisk_mark<%u, %u>(", spaces, attribute));
    host_insert_after(editor, host_partner(source, host_lambda_body(source, attribute)), ")");
}

// The length of `function::` in `function::{lambda(int)#2}`, or in clang's `function::$_2`.
static size_t scope_length(const char *name) {
    const char *last = name + strlen(name) - 1;
    const char *own = *last == '}' ? host_find_opening(name, last, '{') : strrchr(name, '$');
    return own ? (size_t)(own - name) : 0;
}

void host_note_lambda(Arena *arena, HostLambdas *lambdas, const char *demangled) {
    static const char start[] = PLACE "<", ending[] = ">::id";
    if (strncmp(demangled, start, strlen(start)) != 0) return;
    char *name;
    uint32_t place = (uint32_t)strtoul(demangled + strlen(start), &name, 10);
    name += strspn(name, ", ");
    name = arena_format(arena, "%.*s", (int)(strlen(name) - strlen(ending)), name);
    if (scope_length(name)) array_push(arena, lambdas, (HostLambda){name, scope_length(name), place});
}

static uint32_t count_in_function(HostLambdas lambdas, const HostLambda *lambda) {
    uint32_t ordinal = 0;
    array_for_each (other, &lambdas) {
        ordinal += other->place <= lambda->place && other->scope_length == lambda->scope_length &&
                   !memcmp(other->name, lambda->name, lambda->scope_length);
    }
    return ordinal;
}

// The name of a lambda may hold those of others, so all are found in the old text before any is changed.
const char *host_renumber_lambdas(Arena *arena, HostLambdas lambdas, const char *expression) {
    if (!strpbrk(expression, "{$")) return expression;
    const HostLambda **starts = arena_new_array(arena, const HostLambda *, strlen(expression));
    array_for_each (lambda, &lambdas) {
        for (const char *at = expression; (at = strstr(at, lambda->name)); at++) {
            bool is_tail = at > expression && (host_is_word_byte(at[-1]) || at[-1] == ':');
            if (!is_tail && !isdigit((unsigned char)at[strlen(lambda->name)]))
                starts[(size_t)(at - expression) + lambda->scope_length] = lambda;
        }
    }
    Text text = {.arena = arena};
    for (size_t i = 0; expression[i];) {
        const HostLambda *lambda = starts[i];
        if (lambda)
            text_format(&text, "{device lambda#%u}", count_in_function(lambdas, lambda));
        else
            text_add_char(&text, expression[i]);
        i += lambda ? strlen(lambda->name) - lambda->scope_length : 1;
    }
    return text_string(&text);
}
