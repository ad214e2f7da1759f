// Declarations in general, and the parts of functions and variables that are made on first need. Such a part comes from
// deferred tokens, from the same part of a pattern, or from the rules for implicit members.
#include "front/meaning/declare.h"

void *front_allocate(Front *front, size_t size) { return arena_zeroed(&front->context->arena, size); }

// The capacity is the next power of two.
void decl_list_add(Front *front, DeclList *list, Decl *decl) {
    uint32_t count = list->count++;
    if (!(count & (count - 1))) {
        Decl **items = arena_allocate(front->trees, (count ? count * 2 : 1) * sizeof(Decl *));
        if (count) memcpy((void *)items, (void *)list->items, count * sizeof(Decl *));
        list->items = items;
    }
    list->items[count] = decl;
}

static size_t decl_size(DeclKind kind) {
    switch (kind) {
    case DECL_CLASS: return sizeof(ClassDecl);
    case DECL_ENUM: return sizeof(EnumDecl);
    case DECL_FUNCTION: return sizeof(FunctionDecl);
    case DECL_VARIABLE:
    case DECL_PARAMETER: return sizeof(VariableDecl);
    case DECL_FIELD: return sizeof(FieldDecl);
    case DECL_TEMPLATE: return sizeof(TemplateDecl);
    case DECL_TEMPLATE_PARAMETER: return sizeof(TemplateParameterDecl);
    case DECL_TYPEDEF: return 0;
    default: return sizeof(((Decl *)NULL)->enumerator);
    }
}

Decl *decl_new(Front *front, DeclKind kind, Name name, SourceLocation location) {
    Decl *decl = arena_zeroed(front->trees, offsetof(Decl, members) + decl_size(kind));
    decl->kind = kind;
    decl->self = decl;
    decl->name = name;
    decl->location = location;
    decl->id = ++front->decl_count;
    decl->position = UINT32_MAX;
    decl->parent = front->context_decl;
    decl->is_templated = front->template_depth || (decl->parent && decl->parent->is_templated);
    decl->is_in_system_header = front->in_system_header;
    decl->is_builtin = front->in_builtin;
    front->context->work++;
    return decl;
}

bool decl_check_usable(Front *front, Decl *decl, SourceLocation location) {
    if (!decl->is_invalid) return true;
    report_kept_error(front, decl, location);
    return false;
}

uint32_t decl_attribute(const Decl *decl, AttributeValueKind kind) {
    return decl->attributes ? decl->attributes->values[kind].value : 0;
}

static bool is_internal_by_itself(const Decl *decl) {
    if (decl->arguments && decl->arguments->holds & HOLDS_LOCAL) return true;
    if (decl->kind == DECL_NAMESPACE) return !decl->name;
    if (decl->parent->kind == DECL_FUNCTION) return !decl->parent->is_inline && !decl->parent->pattern;
    if (decl->parent->kind != DECL_NAMESPACE) return false;
    if (decl->kind == DECL_VARIABLE && decl->type->qualifiers == QUALIFIER_CONST && !decl->is_inline &&
        !decl->primary && !decl->variable.was_extern)
        return true;
    return decl->is_static;
}

bool decl_has_internal_linkage(const Decl *decl) {
    if (decl->is_extern_c) return decl->is_static;
    for (; decl->parent; decl = decl->parent)
        if (is_internal_by_itself(decl)) return true;
    return false;
}

bool decl_is_in_std(Front *front, const Decl *decl) {
    const Decl *parent = decl->parent;
    while (parent && parent->kind == DECL_NAMESPACE && parent->is_inline) parent = parent->parent;
    return parent == front->tables->std;
}

Decl *decl_enclosing(Decl *decl, DeclKind kind) {
    while (decl && decl->kind != kind) decl = decl->parent;
    return decl;
}

Type *decl_as_type(Decl *decl) {
    if (!decl) return NULL;
    switch (decl->kind) {
    case DECL_TYPEDEF:
    case DECL_CLASS:
    case DECL_ENUM:
    case DECL_TEMPLATE: return decl->type;
    case DECL_TEMPLATE_PARAMETER: return decl->parameter.kind == PARAMETER_VALUE ? NULL : decl->type;
    default: return NULL;
    }
}

void finish_definition(Front *front, Decl *decl, bool succeeded) {
    decl->state = succeeded ? STATE_DEFINED : STATE_FAILED;
    if (succeeded) return;
    bool was_invalid = decl->is_invalid;
    decl_invalidate(front, decl);
    decl->is_invalid = was_invalid;
}

// ---- Functions.

Decl *function_new(Front *front, Decl *parent, Name name, Type *type, SourceLocation location) {
    Decl *function = decl_new(front, DECL_FUNCTION, name, location);
    function->parent = parent;
    function->type = type;
    function->is_templated = parent->is_templated;
    function->is_in_system_header = parent->is_in_system_header;
    function->function.space = SPACE_HOST | SPACE_DEVICE;
    function->function.kind = name == front->names.constructor  ? FUNCTION_CONSTRUCTOR
                              : name == front->names.destructor ? FUNCTION_DESTRUCTOR
                              : name == front->names.conversion ? FUNCTION_CONVERSION
                                                                : FUNCTION_ORDINARY;
    for (uint32_t i = 0; i < type->parameter_count; i++) {
        Decl *parameter = decl_new(front, DECL_PARAMETER, 0, location);
        parameter->parent = function;
        parameter->type = type->parameters[i];
        parameter->is_templated = function->is_templated;
        parameter->is_pack = parameter->type->kind == TYPE_EXPANSION;
        parameter->variable.index = i;
        parameter->variable.is_local = true;
        decl_list_add(front, &function->function.parameters, parameter);
    }
    return function;
}

static bool follows_pattern(const Decl *decl) { return decl->pattern && !decl->is_specialized; }

bool function_has_definition(Front *front, Decl *function) {
    const FunctionDecl *self = &function->function;
    if (self->has_body || self->body || self->is_defaulted || self->inherited) return true;
    return follows_pattern(function) && function_has_definition(front, function->pattern);
}

// The definition may have come after the instance was declared, so its parameters and attributes are taken anew.
static void instantiate_definition(Front *front, Decl *function, SourceLocation location) {
    Decl *pattern = function->pattern;
    bool is_host = front->tables->reads_host_body && function->function.space & SPACE_HOST;
    if (!function_require_body(front, pattern, location) && !(is_host && pattern->function.body)) {
        front_fail(front);
        return;
    }
    function->is_inline |= pattern->is_inline;
    function->function.is_forceinline |= pattern->function.is_forceinline;
    function->function.is_noinline |= pattern->function.is_noinline;
    function->function.skips_space_check |= pattern->function.skips_space_check;
    Substitution *substitution = substitution_copy(front, function->substitution);
    substitution->location = pattern->location;
    substitution_open_locals(front, substitution);
    substitution_add_local(front, substitution, pattern, function);
    instantiate_attributes(front, substitution, function, pattern);
    if (instantiate_parameters(front, substitution, pattern->function.parameters, function,
                               &function->function.parameters))
        instantiate_body(front, substitution, function, pattern);
}

bool function_require_body(Front *front, Decl *function, SourceLocation location) {
    if (function->state == STATE_DEFINED || (function->state == STATE_DECLARED && function->function.body)) return true;
    if (function->state == STATE_FAILED || function->is_invalid) {
        report_kept_error(front, function, location);
        return false;
    }
    if (function->state == STATE_IN_PROGRESS || !function_has_definition(front, function)) return false;
    bool is_implicit = function->function.is_defaulted || function->function.inherited ||
                       (follows_pattern(function) && function->pattern->function.is_defaulted);
    if (!function->deferred && !is_implicit && !follows_pattern(function)) return false;
    function->state = STATE_IN_PROGRESS;
    Activity activity;
    activity_begin(front, &activity,
                   function->deferred ? ACTIVITY_PARSE
                   : is_implicit      ? ACTIVITY_DEFINE
                                      : ACTIVITY_INSTANTIATE,
                   function, location);
    Name outer = front->context->activity;
    front->context->activity = function->name;
    if (function->deferred)
        parse_deferred_body(front, function);
    else if (is_implicit)
        define_implicit_function(front, function);
    else
        instantiate_definition(front, function, location);
    front->context->activity = outer;
    finish_definition(front, function, activity_end(front, &activity) && function->function.body);
    return function->state == STATE_DEFINED;
}

bool function_require_result(Front *front, Decl *function, SourceLocation location) {
    if (!(function->type->base->holds & HOLDS_AUTO) || function->is_templated) return true;
    function_require_body(front, function, location);
    if (function->state == STATE_FAILED)
        front_fail(front);
    else if (function->type->base->holds & HOLDS_AUTO)
        front_error(front, location, "%D is used before its return type is deduced", function);
    else
        return true;
    return false;
}

// The operand of noexcept(...), as written.
static Expr *written_noexcept(Front *front, Decl *function) {
    if (function->function.noexcept_tokens) {
        Activity activity;
        activity_begin(front, &activity, ACTIVITY_PARSE, function, function->location);
        function->function.noexcept_condition = parse_deferred_noexcept(front, function);
        activity_end(front, &activity);
    }
    return function->function.noexcept_condition;
}

static bool evaluate_noexcept(Front *front, Decl *function) {
    if (function->function.inherited) return function_is_noexcept(front, function->function.inherited);
    if (!function->function.has_written_noexcept)
        return (function->function.is_defaulted || function->function.kind == FUNCTION_DESTRUCTOR) &&
               implicit_is_noexcept(front, function);
    Expr *condition = written_noexcept(front, follows_pattern(function) ? function->pattern : function);
    bool value = function->type->function.is_noexcept;
    if (!condition) return value;
    Activity activity;
    activity_begin(front, &activity, ACTIVITY_INSTANTIATE, function, function->location);
    front->constant++;
    if (follows_pattern(function)) condition = substitute_expr(front, function->substitution, condition);
    value_of_condition(front, condition, &value);
    activity_end(front, &activity);
    return value;
}

bool function_is_noexcept(Front *front, Decl *function) {
    if (function->type->kind != TYPE_FUNCTION) return false;
    if (!function->function.is_noexcept_known && !function->is_templated) {
        function->function.is_noexcept_known = true;
        FunctionTraits traits = function->type->function;
        if (!traits.is_noexcept && evaluate_noexcept(front, function)) {
            traits.is_noexcept = true;
            function->type = type_function_with(front, function->type, function->type->base, traits);
        }
    }
    return function->type->function.is_noexcept;
}

uint32_t function_required_arguments(const Decl *function) {
    DeclList parameters = function->function.parameters;
    while (parameters.count && (parameters.items[parameters.count - 1]->variable.has_initializer ||
                                parameters.items[parameters.count - 1]->is_pack))
        parameters.count--;
    return parameters.count;
}

// ---- Initializers.

static Expr **initializer_slot(Decl *decl) {
    return decl->kind == DECL_FIELD ? &decl->field.initializer : &decl->variable.initializer;
}

static Expr *require_initializer(Front *front, Decl *decl, SourceLocation location);

static void instantiate_any_initializer(Front *front, Decl *decl, SourceLocation location) {
    Expr *written = require_initializer(front, decl->pattern, location);
    if (decl->pattern->state != STATE_DEFINED) {
        front_fail(front);
    } else if (!decl->substitution) { // a parameter of an inheriting constructor
        *initializer_slot(decl) = written;
    } else if (decl->kind == DECL_VARIABLE) {
        instantiate_initializer(front, decl->substitution, decl, decl->pattern);
    } else {
        Expr *value = substitute_expr(front, decl->substitution, written);
        bool is_direct = decl->kind == DECL_FIELD && decl->pattern->field.is_directly_initialized;
        *initializer_slot(decl) =
            is_direct ? expr_initialize_direct(front, decl->type, value) : expr_initialize(front, decl->type, value);
    }
}

static Expr *require_initializer(Front *front, Decl *decl, SourceLocation location) {
    if (decl->state == STATE_FAILED) {
        report_kept_error(front, decl, location);
        return expr_error(front);
    }
    if (decl->state == STATE_IN_PROGRESS && decl->kind != DECL_VARIABLE) {
        front_error(front, location, "the initializer of %D is needed to make itself", decl);
        return expr_error(front);
    }
    if (decl->state != STATE_DECLARED || (!decl->deferred && !follows_pattern(decl))) return *initializer_slot(decl);
    decl->state = STATE_IN_PROGRESS;
    Activity activity;
    activity_begin(front, &activity, decl->deferred ? ACTIVITY_PARSE : ACTIVITY_INSTANTIATE, decl, location);
    front->this_type = decl->kind == DECL_FIELD ? decl->parent->type : NULL;
    if (decl->deferred)
        parse_deferred_initializer(front, decl);
    else
        instantiate_any_initializer(front, decl, location);
    finish_definition(front, decl, activity_end(front, &activity));
    return decl->state == STATE_DEFINED ? *initializer_slot(decl) : expr_error(front);
}

Expr *parameter_default_argument(Front *front, Decl *parameter, SourceLocation location) {
    return parameter->variable.has_initializer ? require_initializer(front, parameter, location) : NULL;
}

Expr *field_initializer(Front *front, Decl *field, SourceLocation location) {
    return field->field.has_initializer ? require_initializer(front, field, location) : NULL;
}

Expr *variable_initializer(Front *front, Decl *variable, SourceLocation location) {
    if (variable->kind != DECL_VARIABLE) return NULL;
    if (variable->state == STATE_DECLARED && follows_pattern(variable) && variable->pattern->is_extern &&
        !variable->pattern->variable.has_initializer)
        return NULL;
    return require_initializer(front, variable, location);
}

bool variable_require_type(Front *front, Decl *variable, SourceLocation location) {
    Type *type = variable->type;
    if (variable->is_templated ||
        (!type_has_placeholder(type) && (type->kind != TYPE_ARRAY || type->length != UNKNOWN_LENGTH)))
        return true;
    variable_initializer(front, variable, location);
    if (!type_has_placeholder(variable->type)) return true;
    if (variable->state == STATE_FAILED)
        front_fail(front);
    else
        front_error(front, location, "%D is used before its type is deduced", variable);
    return false;
}

bool variable_has_definition(Front *front, Decl *variable) {
    return follows_pattern(variable) ? variable_has_definition(front, variable->pattern)
                                     : !variable->is_extern || variable->variable.has_initializer;
}
