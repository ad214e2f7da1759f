// Visits each CUDA attribute and launch of the source once. A kernel's body becomes a stub that launches it, a device
// function's body is dropped unless it gives a type or a constant, and a device variable stays as its own shadow, whose
// address names it to the runtime. Host code is not parsed, so it may be whatever the host compiler takes.
#include "driver/host/rewrite.h"
#include "driver/host/lambda.h"
#include "driver/host/outline.h"

#define LAMBDA_TRAIT(name, spaces)                                                                                     \
    "#define __nv_is_extended_" #name "(...) (::" HOST_LAMBDA_SPACES "<__VA_ARGS__>(0) == " #spaces ")\n"
_Static_assert(CUDA_DEVICE == 2 && CUDA_HOST == 1, "the prelude spells these out");

// The toolkit defines rsqrt, erfinv and their like for the host only where __CUDACC__ is not defined.
// clang-format off
const char host_prelude[] =
    "#pragma GCC system_header\n"
    LAMBDA_TRAIT(device_lambda_closure_type, 2)
    LAMBDA_TRAIT(host_device_lambda_closure_type, 3)
    LAMBDA_TRAIT(device_lambda_with_preserved_return_type, 2)
    "#include <cuda_runtime.h>\n"
    "#pragma push_macro(\"__CUDACC__\")\n"
    "#undef __CUDACC__\n"
    "#undef __MATH_FUNCTIONS_HPP__\n"
    "#define __CUDA_INTERNAL_COMPILATION__\n"
    "#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__\n"
    "#include <crt/math_functions.hpp>\n"
    "#undef __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__\n"
    "#undef __CUDA_INTERNAL_COMPILATION__\n"
    "#undef __func__\n"
    "#undef __device_func__\n"
    "#pragma pop_macro(\"__CUDACC__\")\n";

static const char prologue[] =
    "static inline void __brisk_launch(const void *marker, void **arguments); "
    "static inline __attribute__((noreturn)) void __brisk_device_only(); "
    "template <class T> struct __brisk_size { char bytes[sizeof(T)]; }; "
    "template <class T> struct __brisk_size<T &> { char bytes[sizeof(T *)]; }; "
    "template <class... T> struct __brisk_marker { char stub[sizeof(void *)]; }; "
    "template <class T, class... U> struct __brisk_marker<T, U...> { __brisk_marker<U...> rest; __brisk_size<T> own; }; ";
// clang-format on

typedef struct {
    HostEditor editor;
    Arena *arena;
    HostNames names;
    Map kernels;                // see host_rewrite_launch
    uint32_t outlined_until;    // attributes before this token belong to a declaration that has been handled
    uint32_t device_code_until; // the end of a device body that stays
} Rewriter;

// Gives the address of each parameter to __brisk_launch, naming those that have no name.
static const char *make_stub(Rewriter *rewriter, uint32_t parameters) {
    const HostSource *source = &rewriter->editor.source;
    Text stub = {.arena = rewriter->arena}, addresses = {.arena = rewriter->arena}, types = {.arena = rewriter->arena};
    text_add(&stub, "{ ");
    uint32_t end = host_partner(source, parameters);
    bool is_void = parameters + 2 == end && !strcmp(host_spelling(source, parameters + 1, end), "void");
    for (uint32_t first = parameters + 1; first < end && !is_void;) {
        HostDeclarator parameter = host_declarator(source, first, end, false);
        const char *name = parameter.name ? host_spelling(source, parameter.name, parameter.name + 1)
                                          : arena_format(rewriter->arena, " __brisk_unnamed%u", first - parameters);
        if (!parameter.name) host_insert_before(&rewriter->editor, parameter.name_place, name);
        text_format(&types, "%s__decltype(%s)%s", types.length ? ", " : "", name, parameter.is_pack ? "..." : "");
        if (parameter.is_reference && !parameter.is_pack) {
            text_format(&stub, "void *__brisk_reference%u = (void *)__builtin_addressof(%s); ", first - parameters,
                        name);
            name = arena_format(rewriter->arena, "__brisk_reference%u", first - parameters);
        }
        text_format(&addresses, "(void *)__builtin_addressof(%s)%s, ", name, parameter.is_pack ? "..." : "");
        first = parameter.end + 1;
    }
    text_format(&stub, "static ::__brisk_marker<%s> " HOST_STUB_MARKER " __attribute__((used, aligned(8))); ",
                text_string(&types));
    text_format(&stub,
                "void *__brisk_arguments[] = {%s0}; ::__brisk_launch(&" HOST_STUB_MARKER ", __brisk_arguments); }",
                text_string(&addresses));
    return text_string(&stub);
}

// `__managed__ int x = 1;` becomes `extern int (&x);`, since the runtime decides where it lives.
static void rewrite_managed(Rewriter *rewriter, const HostOutline *outline) {
    HostEditor *editor = &rewriter->editor;
    if (outline->static_keyword) host_replace(editor, outline->static_keyword, outline->static_keyword, "");
    uint32_t start = outline->is_template ? host_skip_angles(&editor->source, outline->first + 1, outline->last) : 0;
    start = MAX(start, outline->first);
    if (!outline->extern_keyword) host_insert_before(editor, start, "extern ");
    for (uint32_t first = start; first < outline->last;) {
        HostDeclarator variable = host_declarator(&editor->source, first, outline->last, first != start);
        first = variable.end + 1;
        if (!variable.name) continue;
        const char *name = host_spelling(&editor->source, variable.name, variable.name + 1);
        host_replace(editor, variable.name, variable.name, arena_format(rewriter->arena, "(&%s)", name));
        if (variable.initializer) host_replace(editor, variable.initializer, variable.end - 1, "");
        array_push(rewriter->arena, &rewriter->names.managed_variables, name);
        if (outline->is_template) array_push(rewriter->arena, &rewriter->names.variable_templates, name);
    }
}

static void note_variable_template(Rewriter *rewriter, const HostOutline *outline, uint32_t attribute) {
    const HostSource *source = &rewriter->editor.source;
    uint32_t name = host_declarator(source, attribute, outline->last, false).name;
    if (name) array_push(rewriter->arena, &rewriter->names.variable_templates, host_spelling(source, name, name + 1));
}

// Whether a function's name is an identifier after a return type.
static bool is_plainly_named(const Rewriter *rewriter, const HostOutline *outline) {
    const HostSource *source = &rewriter->editor.source;
    int before = host_kind(source, outline->parameters - 2);
    return host_kind(source, outline->parameters - 1) == HOST_IDENTIFIER &&
           (before == HOST_FUNDAMENTAL || before == HOST_IDENTIFIER || before == '*');
}

// Returns the specifier that takes the place of the attribute.
static const char *rewrite_device_function(Rewriter *rewriter, const HostOutline *outline) {
    bool is_empty = outline->last == outline->body + 1; // as the constructor of a device variable must be
    if (outline->body_has_meaning)
        rewriter->device_code_until = MAX(rewriter->device_code_until, outline->last);
    else if (!is_empty)
        host_replace(&rewriter->editor, outline->body, outline->last, "{ ::__brisk_device_only(); }");
    // What stays may call intrinsics, which the host cannot link, so it must be compiled only if the host uses it.
    bool keeps_code = outline->body_has_meaning || outline->has_member_initializers;
    if (keeps_code) return outline->is_inline ? "" : "inline";
    // nvcc only warns of calls from __host__ __device__ templates, which mostly go to templates and operators.
    bool is_refused = !rewriter->arena->context->options->host_is_clang && !is_empty && !outline->is_template &&
                      is_plainly_named(rewriter, outline);
    return is_refused ? "__attribute__((noinline, error(\"host code cannot call a __device__ function\")))" : "";
}

// Returns the specifier that takes the place of the attribute.
static const char *rewrite_declaration(Rewriter *rewriter, const HostOutline *outline, uint32_t attribute) {
    HostEditor *editor = &rewriter->editor;
    if (outline->cuda & CUDA_HOST) return outline->body && outline->static_keyword ? "__attribute__((unused))" : "";
    host_quiet(editor, outline->first, outline->last);
    if (outline->cuda & CUDA_GLOBAL) {
        if (outline->parameters && host_kind(&editor->source, outline->parameters - 1) == HOST_IDENTIFIER) {
            Name name = host_name(&editor->source, outline->parameters - 1);
            uint64_t *count = map_slot(rewriter->arena, &rewriter->kernels, name);
            *count = MAX(*count, 1) + 1;
        }
        if (!outline->body) return "";
        host_replace(editor, outline->body, outline->last, make_stub(rewriter, outline->parameters));
        return "__attribute__((used))";
    }
    if (outline->body) return rewrite_device_function(rewriter, outline);
    if (outline->cuda & CUDA_SHARED) return outline->extern_keyword || outline->static_keyword ? "" : "static";
    if (outline->cuda & CUDA_MANAGED)
        rewrite_managed(rewriter, outline);
    else if (outline->is_template && !outline->parameters)
        note_variable_template(rewriter, outline, attribute);
    return "";
}

// The toolkit declares the functions of the C and C++ libraries again, to give them a device side.
static bool redeclares_library(const HostOutline *outline) {
    unsigned marks = CUDA_HOST | CUDA_DEVICE | CUDA_RUNTIME_BUILTIN;
    return (outline->cuda & marks) == marks && !outline->body && !outline->static_keyword;
}

// A lambda keeps its body, from which the host compiler works out the captures.
static void rewrite_lambda(Rewriter *rewriter, uint32_t attribute, uint32_t body) {
    const HostSource *source = &rewriter->editor.source;
    unsigned spaces = source->tokens.items[attribute].cuda | source->tokens.items[attribute + 1].cuda;
    rewriter->outlined_until = body;
    if (attribute < rewriter->device_code_until || !(spaces & CUDA_DEVICE)) return;
    if (source->context->options->extended_lambda) host_mark_lambda(&rewriter->editor, attribute, spaces);
    if (!(spaces & CUDA_HOST)) rewriter->device_code_until = host_partner(source, body);
}

// Returns the last token that needs no further look.
static uint32_t rewrite_attribute(Rewriter *rewriter, uint32_t token) {
    HostEditor *editor = &rewriter->editor;
    const HostSource *source = &editor->source;
    bool is_new = source->tokens.items[token].cuda & CUDA_SPACES && token >= rewriter->outlined_until;
    uint32_t lambda_body = is_new ? host_lambda_body(source, token) : 0;
    const char *specifier = "";
    if (lambda_body) {
        rewrite_lambda(rewriter, token, lambda_body);
    } else if (is_new) {
        HostOutline outline = host_outline(source, token);
        rewriter->outlined_until = outline.body ? outline.body : outline.last;
        if (redeclares_library(&outline)) {
            host_replace(editor, outline.first, outline.last, "");
            return outline.last;
        }
        specifier = rewrite_declaration(rewriter, &outline, token);
        int before = host_kind(source, token - 1);
        if (before == '*' || before == '&' || (outline.parameters && token > outline.parameters)) specifier = "";
    }
    host_replace(editor, token, token, specifier);
    return token;
}

// Inline PTX in a body that stays becomes a list of its operands, which a lambda must still capture.
static void rewrite_assembly(HostEditor *editor, uint32_t keyword) {
    const HostSource *source = &editor->source;
    uint32_t open = keyword + 1;
    while (host_kind(source, open) == HOST_QUALIFIER) open++;
    if (host_kind(source, open) != '(') return;
    host_replace(editor, keyword, open, "((void)0");
    for (uint32_t token = open + 1; token < host_partner(source, open); token = host_skip(source, token)) {
        if (host_kind(source, token) == '(')
            host_insert_before(editor, token, ", (void)");
        else
            host_replace(editor, token, host_skip(source, token) - 1, "");
    }
}

HostNames host_rewrite(HostSource source, Text *output) {
    Rewriter rewriter = {{source}, &source.context->arena};
    HostEditor *editor = &rewriter.editor;
    host_insert_before(editor, 1, prologue);
    if (source.context->options->extended_lambda || strstr(source.text, HOST_LAMBDA_SPACES))
        host_insert_before(editor, 1, host_lambda_prologue);
    for (uint32_t token = 1; token < source.tokens.count; token++) {
        int kind = host_kind(&source, token);
        if (source.tokens.items[token].cuda)
            token = rewrite_attribute(&rewriter, token);
        else if (kind == HOST_NOINLINE)
            host_replace(editor, token, token, "__attribute__((noinline))");
        else if (kind == HOST_ASM && token < rewriter.device_code_until)
            rewrite_assembly(editor, token);
        else if (kind == '<' && host_is_launch(&source, token))
            host_rewrite_launch(editor, &rewriter.kernels, token);
    }
    host_refuse_plain_calls(editor, &rewriter.kernels);
    host_apply_edits(editor, output);
    return rewriter.names;
}
