// The front end's entry points.
#include "front/front.h"

#include "builtin/builtin.h"
#include "front/abi/mangle.h"
#include "front/meaning/declare.h"
#include "front/print.h"

static void create_fundamental_types(Front *front) {
    Type *types = front_new_array(front, Type, TYPE_FUNDAMENTAL_COUNT);
    for (unsigned kind = 0; kind < TYPE_FUNDAMENTAL_COUNT; kind++) {
        types[kind] = (Type){.kind = (uint8_t)kind, .unqualified = &types[kind]};
        front->types[kind] = &types[kind];
    }
    types[TYPE_ERROR].holds = HOLDS_ERROR;
    types[TYPE_DEPENDENT].holds = HOLDS_DEPENDENT;
}

Front *front_create(Context *context, Preprocessor *pp) {
    Front *front = arena_new(&context->arena, Front);
    *front = (Front){.context = context, .pp = pp, .standard = (int)context->options->standard, .horizon = UINT32_MAX};
    front->trees = &context->arena;
    Tables *tables = front->tables = front_new(front, Tables);
    tables->builtin_snippets = front_allocate(front, builtin_snippet_count() / 8 + 1);
    tables->builtin_horizon = tables->waking_position = UINT32_MAX;
#define X(field, spelling) front->names.field = name_intern(context, spelling, sizeof(spelling) - 1);
    FRONT_NAMES(X)
#undef X
    create_fundamental_types(front);
    front->context_decl = front->global = decl_new(front, DECL_NAMESPACE, 0, 0);
    front->global->members = scope_new(front, SCOPE_NAMESPACE, NULL, front->global);
    front->in_builtin = true;
    tables->std = namespace_open(front, front->names.std, 0, false);
    front->in_builtin = tables->std->is_builtin = false;
    front->global->members->has_builtins = tables->std->members->has_builtins = true;
    return front;
}

void front_parse(Front *front) {
    front->tables->tokens = pp_run(front->pp);
    parse_unit(front, front->tables->tokens.tokens);
    front->scope = NULL;
}

void front_begin_last_part(Front *front) { front->trees = &front->context->trees; }

void front_destroy(Front *front) {
    TokenList list = front->tables->tokens;
    arena_discard(&front->context->texts, list.tokens, list.count * sizeof(Token));
    arena_free(&front->context->trees);
}

DeclList front_kernels(Front *front) { return front->tables->kernels; }
DeclList front_device_variables(Front *front) { return front->tables->device_variables; }
DeclList front_device_functions(Front *front) { return front->tables->device_functions; }
bool front_has_host_templates(Front *front) { return front->tables->has_host_templates; }

const char *front_mangled_name(Front *front, Decl *decl) { return mangle_decl(front, decl, MANGLE_COMPLETE); }
const char *front_display_name(Front *front, Decl *decl) { return decl_name_text(front, decl); }

const char *front_type_name(Front *front, Type *type) {
    Text text = {.arena = &front->context->arena};
    type_print(front, &text, type);
    return text_string(&text);
}
