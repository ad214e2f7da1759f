// Extended lambdas stay ordinary lambdas for the host compiler. So that traits can tell them apart all the same, each
// passes through a function whose signature defines a friend for its type, and the traits look for that friend.
#include "driver/host/rewrite.h"

static const char traits[] =
    "template <class L> struct __brisk_lambda { friend constexpr int __brisk_spaces(__brisk_lambda); }; "
    "template <class L, int N> struct __brisk_extended { "
    "friend constexpr int __brisk_spaces(__brisk_lambda<L>) { return N; } }; "
    "template <int N, class L, int = sizeof(__brisk_extended<L, N>)> "
    "constexpr L __brisk_mark(L &&lambda) { return static_cast<L &&>(lambda); } "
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

bool host_add_lambda_traits(HostEditor *editor) {
    if (!strstr(editor->source.text, HOST_LAMBDA_SPACES)) return false;
    host_insert_before(editor, 1, traits);
    return true;
}

void host_mark_lambda(HostEditor *editor, uint32_t attribute, unsigned spaces) {
    const HostSource *source = &editor->source;
    host_insert_before(editor, find_captures(source, attribute),
                       arena_format(&source->context->arena, "::__brisk_mark<%u>(", spaces));
    host_insert_after(editor, host_partner(source, host_lambda_body(source, attribute)), ")");
}
