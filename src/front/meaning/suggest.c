// The report of a name that was not found. It ends in the first advice that applies: a dependent base or another scope
// that has the name, the header that declares it, or the nearest spelling in scope.
#include "builtin/builtin.h"
#include "front/meaning/declare.h"
#include "front/print.h"
#include "front/syntax/parser.h"

#include <strings.h>

enum { LONGEST_SUGGESTION = 64 };

typedef struct {
    Front *front;
    Name wanted, best;
    uint32_t distance;
    Decl *elsewhere; // has the very name, in a scope that lookup did not search
} Suggestion;

// Levenshtein's distance, one row at a time
static uint32_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    uint32_t row[LONGEST_SUGGESTION];
    for (uint32_t j = 0; j <= b_length; j++) row[j] = j;
    for (uint32_t i = 1; i <= a_length; i++) {
        uint32_t diagonal = row[0];
        row[0] = i;
        for (uint32_t j = 1; j <= b_length; j++) {
            uint32_t replaced = diagonal + (a[i - 1] != b[j - 1]);
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[b_length];
}

// As `X` for `x`, or `shared` for `__shared__`.
static bool differs_in_style(const char *wanted, size_t wanted_length, const char *text, size_t length) {
    bool is_wrapped = length == wanted_length + 4 && !strncmp(text, "__", 2) && !strncmp(text + length - 2, "__", 2);
    return (is_wrapped || length == wanted_length) &&
           !strncasecmp(wanted, text + (is_wrapped ? 2 : 0), wanted_length) && memcmp(wanted, text, wanted_length) != 0;
}

static void consider_spelling(void *state, const char *text, size_t length) {
    Suggestion *suggestion = state;
    Context *context = suggestion->front->context;
    size_t wanted_length = name_length(context, suggestion->wanted);
    if (differs_in_style(name_text(context, suggestion->wanted), wanted_length, text, length) &&
        (suggestion->distance || !suggestion->best)) {
        suggestion->best = name_intern(context, text, length);
        suggestion->distance = 0;
    }
    if (length >= LONGEST_SUGGESTION || MAX(length, wanted_length) - MIN(length, wanted_length) > suggestion->distance)
        return;
    uint32_t distance = edit_distance(name_text(context, suggestion->wanted), wanted_length, text, length);
    if (!distance || distance > suggestion->distance || (suggestion->best && distance == suggestion->distance)) return;
    suggestion->best = name_intern(context, text, length);
    suggestion->distance = distance;
}

static Scope *inner_scope(const Decl *decl) {
    if (decl->kind == DECL_NAMESPACE) return decl->members;
    return decl->kind == DECL_ENUM ? decl->enumeration.scope : NULL;
}

static void consider_decl(void *state, Name name, Decl *decl) {
    Suggestion *suggestion = state;
    Front *front = suggestion->front;
    consider_spelling(state, name_text(front->context, name), name_length(front->context, name));
    if (suggestion->elsewhere || !inner_scope(decl) || (decl->is_in_system_header && decl != front->tables->std))
        return;
    DeclList found = scope_peek(inner_scope(decl), suggestion->wanted);
    if (found.count) suggestion->elsewhere = found.items[0];
}

static void consider_class(Suggestion *suggestion, Decl *record) {
    if (record->pattern && record->pattern->record.scope)
        scope_for_each_name(record->pattern->record.scope, consider_decl, suggestion);
    if (record->record.scope) scope_for_each_name(record->record.scope, consider_decl, suggestion);
    for (uint32_t i = 0; i < record->record.base_count; i++)
        if (record->record.bases[i].type->kind == TYPE_CLASS)
            consider_class(suggestion, record->record.bases[i].type->decl);
}

static void consider_scopes(Suggestion *suggestion, const NameReference *name) {
    Front *front = suggestion->front;
    if (name->qualifier_namespace) {
        scope_for_each_name(name->qualifier_namespace->members, consider_decl, suggestion);
    } else if (name->qualifier && name->qualifier->kind == TYPE_CLASS) {
        consider_class(suggestion, name->qualifier->decl);
    } else if (name->qualifier && name->qualifier->kind == TYPE_ENUM) {
        scope_for_each_name(name->qualifier->decl->enumeration.scope, consider_decl, suggestion);
    } else if (!name->qualifier) {
        for (Scope *scope = front->scope; scope; scope = scope->parent) {
            if (scope->kind == SCOPE_CLASS)
                consider_class(suggestion, scope->owner);
            else
                scope_for_each_name(scope, consider_decl, suggestion);
        }
        for (Name other = 1; other < front->tables->names.count; other++)
            if (front->tables->names.items[other].dormant && name_text(front->context, other)[0] != '_')
                consider_spelling(suggestion, name_text(front->context, other), name_length(front->context, other));
        for (TokenKind kind = TOKEN_FIRST_KEYWORD; kind < TOKEN_KIND_COUNT; kind++)
            consider_spelling(suggestion, token_kind_text(kind), strlen(token_kind_text(kind)));
        static const char *const qualifiers[] = {"__global__", "__device__", "__host__", "__shared__", "__constant__"};
        for (size_t i = 0; i < COUNT_OF(qualifiers); i++)
            consider_spelling(suggestion, qualifiers[i], strlen(qualifiers[i]));
        builtin_for_each_name(!front->context->options->runtime_compilation, consider_spelling, suggestion);
    }
}

static bool is_in_dependent_base(Front *front, Name name) {
    Decl *record = decl_enclosing(front->context_decl, DECL_CLASS);
    if (record && record->pattern) return lookup_in_class(front, record, name, LOOKUP_ORDINARY).found.count;
    for (uint32_t i = 0; record && i < record->record.base_count; i++)
        if (lookup_in_primary(front, record->record.bases[i].type, name).count) return true;
    return false;
}

static const char *header_for(Front *front, Name name) {
    static const struct {
        const char *names, *hosted, *nvrtc;
    } headers[] = {
        {" half half2 __half __half2 __float2half __half2float ", "cuda_fp16.h"},
        {" __nv_bfloat16 __nv_bfloat162 nv_bfloat16 __float2bfloat16 __bfloat162float ", "cuda_bf16.h"},
        {" __nv_fp8_e4m3 __nv_fp8_e5m2 ", "cuda_fp8.h"},
        {" nvcuda ", "mma.h"},
        {" cooperative_groups ", "cooperative_groups.h"},
        {" curandState curandState_t curand_init curand_uniform ", "curand_kernel.h"},
        {" cuComplex cuFloatComplex cuDoubleComplex ", "cuComplex.h"},
        {" cub ", "cub/cub.cuh"},
        {" int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t uintptr_t ", "cstdint",
         "cuda/std/cstdint"},
        {" FLT_MAX FLT_MIN FLT_EPSILON DBL_MAX DBL_MIN DBL_EPSILON ", "cfloat", "cuda/std/cfloat"},
        {" INT_MAX INT_MIN UINT_MAX ", "climits", "cuda/std/climits"},
    };
    const char *word = arena_format(&front->context->arena, " %s ", name_text(front->context, name));
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        if (strstr(headers[i].names, word))
            return headers[i].nvrtc && front->context->options->runtime_compilation ? headers[i].nvrtc
                                                                                    : headers[i].hosted;
    return NULL;
}

static const char *advice(Front *front, const NameReference *name) {
    if (front->trap || front->keeper || front->is_recovering) return "";
    Arena *arena = &front->context->arena;
    const char *text = name_text(front->context, name->name);
    bool is_plain = !name->qualifier && !name->qualifier_namespace;
    if (is_plain && is_in_dependent_base(front, name->name))
        return arena_format(arena, "; it is in a base that depends on the template, so write 'this->%s'", text);
    const char *header = is_plain ? header_for(front, name->name) : NULL;
    if (header) return arena_format(arena, "; did you forget to include <%s>?", header);
    Suggestion suggestion = {front, name->name, 0, (name_length(front->context, name->name) + 1) / 3};
    consider_scopes(&suggestion, name);
    if (!suggestion.elsewhere && !suggestion.best) return "";
    return arena_format(arena, "; did you mean '%s'?",
                        suggestion.elsewhere ? decl_name_text(front, suggestion.elsewhere)
                                             : name_text(front->context, suggestion.best));
}

// Where the user's source goes on to declare a function of that name, or 0.
static SourceLocation later_declaration(const Front *front, const NameReference *name) {
    TokenList list = front->tables->tokens;
    for (const Token *token = list.tokens + 1; token + 1 < list.tokens + list.count; token++)
        if (token->spelling == name->name && token->location > name->location && token[1].kind == TOKEN_LEFT_PAREN &&
            (token[-1].kind == TOKEN_IDENTIFIER || token_is_simple_type(token[-1].kind)))
            return token->location;
    return 0;
}

// Once in each function.
static void report_undeclared(Front *front, const NameReference *name) {
    bool is_muted = front->trap || front->keeper || front->is_recovering;
    Decl *function = is_muted ? NULL : decl_enclosing(front->context_decl, DECL_FUNCTION);
    if (function &&
        (*map_slot(&front->context->arena, &front->tables->undeclared, map_pair_key(function->id, name->name)))++) {
        front_fail(front);
        return;
    }
    SourceLocation later = is_muted ? 0 : later_declaration(front, name);
    front_error(front, name->location, "use of undeclared identifier %N%s", name->name,
                later ? "" : advice(front, name));
    if (later) front_note(front, later, "it is declared here, after its use; declare it before that");
}

void lookup_report_failure(Front *front, const NameReference *name) {
    Type *qualifier = name->qualifier;
    if (name->lookup.is_ambiguous) {
        front_error(front, name->location, "reference to %N is ambiguous", name->name);
        for (uint32_t i = 0; i < name->lookup.found.count; i++)
            front_note(front, name->lookup.found.items[i]->location, "it could be %D", name->lookup.found.items[i]);
    } else if (qualifier && (type_is_error(qualifier) ||
                             (qualifier->kind == TYPE_CLASS &&
                              (qualifier->decl->state == STATE_DECLARED || qualifier->decl->state == STATE_FAILED)))) {
        front_fail(front);
    } else if (qualifier) {
        front_error(front, name->location, "no member named %N in %T%s", name->name, qualifier, advice(front, name));
    } else if (name->qualifier_namespace == front->global) {
        front_error(front, name->location, "no member named %N in the global namespace%s", name->name,
                    advice(front, name));
    } else if (name->qualifier_namespace) {
        front_error(front, name->location, "no member named %N in namespace %D%s", name->name,
                    name->qualifier_namespace, advice(front, name));
    } else {
        report_undeclared(front, name);
    }
}
