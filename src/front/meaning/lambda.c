// Lambdas. A local of an enclosing function is captured when the body first uses it, by each lambda in between; the use
// becomes a field of *this, and the lambda expression an aggregate of the closure type.
//
// A lambda in a template only lists what it names. A generic lambda's body is analysed after its closure is complete,
// so it captures all that its pattern names.
#include "front/meaning/body.h"

typedef struct {
    SourceLocation location;
    CaptureKind kind;
    Decl *variable;    // null for `this`
    Decl *field;       // null in a template
    Expr *initializer; // of an init-capture; as written in a template
    bool is_explicit, expands;
    const Decl *copy; // if it is a constant, which the body reads from there
    int32_t uses;     // of that copy, other than reading its value
} Capture;

struct Lambda {
    SourceLocation location;
    CaptureKind implicit;
    Decl *closure, *call; // `call` is a function or a template
    Decl *enclosing;      // the function around it, or null
    Type *this_type;      // of the *this that its body sees
    Array(Capture) captures;
    Map capture_indices;                // variable -> 1 + index
    Map forwarded;                      // a conversion to a function pointer, or its target -> the operator() called
    Map conversions;                    // a specialization of a generic operator() -> its conversion
    Map parents;                        // of a pattern: the set of those in which it has an instance
    Array(TemplateArgument) unexpanded; // of a pattern: the types and expressions in its body that name outer packs
    uint16_t template_depth;            // that of its own template parameters
    bool is_pattern, is_complete;
};

static Lambda *lambda_of(const Decl *function) {
    return function && decl_is_member(function) ? function->parent->record.lambda : NULL;
}

Lambda *current_lambda(Front *front) {
    const Decl *context = front->context_decl;
    return context && context->kind == DECL_CLASS ? context->record.lambda : lambda_of(current_function(front));
}

Type *lambda_this_type(const Lambda *lambda) { return lambda->this_type; }

static uint64_t capture_key(const Decl *variable) { return (uintptr_t)variable + 1; }

static Capture *find_capture(const Lambda *lambda, const Decl *variable) {
    uint64_t index = map_get(&lambda->capture_indices, capture_key(variable));
    return index ? &lambda->captures.items[index - 1] : NULL;
}

static Decl *owner_of(const Decl *local) {
    return local->kind == DECL_BINDING ? local->binding.object->parent : local->parent;
}

static Expr *reference_from(Front *front, SourceLocation location, Decl *function, Decl *variable);

static Type *field_type(Front *front, const Capture *capture) {
    if (!capture->variable)
        return capture->kind == CAPTURE_COPY ? capture->initializer->type->base : capture->initializer->type;
    if (capture->variable->parent->kind == DECL_CLASS) return capture->variable->type; // an init-capture
    const Expr *source = capture->initializer;
    Type *type = source->type;
    // A copy of what an enclosing lambda captured is not const merely because that lambda is.
    if (capture->kind == CAPTURE_COPY && source->kind == EXPR_MEMBER && source->member.decl->parent->record.lambda)
        type = type_without_reference(source->member.decl->type);
    return capture->kind == CAPTURE_REFERENCE || type->kind == TYPE_FUNCTION ? type_lvalue_reference(front, type)
                                                                             : type;
}

static Capture *add_capture(Front *front, Lambda *lambda, Capture capture) {
    Context *context = front->context;
    if (!lambda->is_pattern) {
        if (!capture.initializer)
            capture.initializer = reference_from(front, capture.location, lambda->enclosing, capture.variable);
        if (expr_is_error(capture.initializer)) return NULL;
        Name name = name_from_string(
            context, arena_format(&context->arena, "<%s>",
                                  capture.variable ? name_text(context, capture.variable->name) : "this"));
        capture.field = decl_new(front, DECL_FIELD, name, capture.location);
        capture.field->parent = lambda->closure;
        capture.field->is_templated = false;
        capture.field->access = ACCESS_PUBLIC;
        capture.field->type = field_type(front, &capture);
    }
    array_push(&context->arena, &lambda->captures, capture);
    map_put(&context->arena, &lambda->capture_indices, capture_key(capture.variable), lambda->captures.count);
    return &array_last(&lambda->captures);
}

static Capture *capture_implicitly(Front *front, SourceLocation location, Lambda *lambda, Decl *variable) {
    Capture *capture = find_capture(lambda, variable);
    if (capture) return capture;
    if (lambda->implicit != CAPTURE_NONE && !lambda->is_complete)
        return add_capture(front, lambda,
                           (Capture){location, variable ? lambda->implicit : CAPTURE_REFERENCE, variable});
    if (variable)
        front_error(front, location, "the lambda does not capture %N", variable->name);
    else
        front_error(front, location, "the lambda does not capture 'this'");
    front_note(front, lambda->location, "the lambda begins here");
    return NULL;
}

static Expr *plain_local(Front *front, SourceLocation location, Decl *local) {
    if (local->kind == DECL_BINDING ? !local->binding.expr : type_has_placeholder(local->type))
        return expr_fail(front, location, "%N is used in its own initializer", local->name);
    return local->kind == DECL_BINDING ? local->binding.expr : node_variable(front, location, local);
}

// The local, or the pointer `this`, as `function` sees it.
static Expr *reference_from(Front *front, SourceLocation location, Decl *function, Decl *variable) {
    if (variable && owner_of(variable) == function) return plain_local(front, location, variable);
    Lambda *lambda = lambda_of(function);
    if (!lambda && variable)
        return expr_fail(front, location, "%N is a local of an enclosing function, and cannot be used here",
                         variable->name);
    Type *self = function && function_has_this(function)
                     ? type_qualified(front, function->parent->type, function->type->function.qualifiers & QUALIFIER_CV)
                     : NULL;
    if (!lambda)
        return node_new(front, EXPR_THIS, location, type_pointer(front, self ? self : current_this_type(front)),
                        VALUE_PRVALUE);
    const Capture *capture = capture_implicitly(front, location, lambda, variable);
    if (!capture) return expr_error(front);
    Expr *closure =
        node_dereference(front, node_new(front, EXPR_THIS, location, type_pointer(front, self), VALUE_PRVALUE));
    Expr *member = node_member(front, location, closure, capture->field);
    if (variable) return member;
    return capture->kind == CAPTURE_COPY ? node_address(front, member) : convert_to_prvalue(front, member);
}

// The closure of an extended lambda is made by the host compiler, which captures a constant that is used as an object.
static void count_constant_use(Front *front, SourceLocation location, Lambda *lambda, Decl *local, const Decl *copy) {
    if (!lambda || !lambda->closure->record.extended_lambda_space || lambda->implicit == CAPTURE_NONE ||
        lambda->is_complete)
        return;
    Capture *capture = capture_implicitly(front, location, lambda, local);
    if (!capture || capture->is_explicit) return;
    capture->copy = copy;
    capture->uses++;
}

void note_constant_read(Front *front, const Expr *expr) {
    const Lambda *lambda = front->unevaluated ? NULL : lambda_of(current_function(front));
    if (!lambda || !lambda->closure->record.extended_lambda_space) return;
    while (expr->kind == EXPR_MEMBER) expr = expr->member.object;
    array_for_each (capture, &lambda->captures)
        capture->uses -= expr->kind == EXPR_VARIABLE && capture->copy == expr->decl;
}

static bool can_capture(const Lambda *lambda, const Decl *local) {
    for (; lambda && !find_capture(lambda, local); lambda = lambda_of(lambda->enclosing)) {
        if (lambda->implicit == CAPTURE_NONE || lambda->is_complete) return false;
        if (local ? owner_of(local) == lambda->enclosing : !lambda_of(lambda->enclosing))
            return local || lambda->this_type;
    }
    return lambda;
}

Expr *reference_local(Front *front, SourceLocation location, Decl *local) {
    Decl *function = current_function(front);
    if (LIKELY(owner_of(local) == function) || front->unevaluated) return plain_local(front, location, local);
    Decl *copy = constant_copy(front, local);
    if (!copy && front->constant && lambda_of(function) && !can_capture(lambda_of(function), local))
        return plain_local(front, location, local); // a constant expression cannot read it anyway
    if (!copy) return reference_from(front, location, function, local);
    count_constant_use(front, location, lambda_of(function), local, copy);
    return node_variable(front, location, copy);
}

Expr *reference_this(Front *front, SourceLocation location) {
    if (!front->unevaluated && lambda_of(current_function(front)))
        return reference_from(front, location, current_function(front), NULL);
    return node_new(front, EXPR_THIS, location, type_pointer(front, current_this_type(front)), VALUE_PRVALUE);
}

bool may_reference_this(Front *front) {
    for (const Lambda *lambda = current_lambda(front); lambda && !find_capture(lambda, NULL);
         lambda = lambda_of(lambda->enclosing))
        if (lambda->implicit == CAPTURE_NONE || lambda->is_complete) return false;
    return true;
}

void note_use_in_template(Front *front, Decl *local) {
    const Decl *function = current_function(front);
    for (Lambda *lambda; (lambda = lambda_of(function)) && !(local && owner_of(local) == function);
         function = lambda->enclosing) {
        if (find_capture(lambda, local)) return;
        if (lambda->is_pattern) {
            add_capture(front, lambda, (Capture){lambda->location, CAPTURE_NONE, local});
        } else {
            if (!front->unevaluated && can_capture(lambda, local))
                capture_implicitly(front, lambda->location, lambda, local);
            return;
        }
    }
}

// ---- The lambda expression.

Lambda *lambda_begin(Front *front, SourceLocation location, Decl *closure, CaptureKind implicit) {
    Lambda *lambda = front_new(front, Lambda);
    *lambda = (Lambda){location,
                       implicit,
                       closure,
                       .template_depth = front->template_depth,
                       .is_pattern = closure->is_templated,
                       .this_type = current_this_type(front)};
    lambda->enclosing = closure->parent->kind == DECL_FUNCTION ? closure->parent : NULL;
    closure->record.lambda = lambda;
    return lambda;
}

static Expr *initialize_capture(Front *front, const Lambda *lambda, Decl *variable, Expr *written) {
    variable->parent = lambda->closure;
    variable->variable.is_local = true;
    variable->is_templated = lambda->is_pattern;
    if (lambda->is_pattern) return written;
    variable_initialize(front, variable, written, written->kind != EXPR_BRACES && written->kind != EXPR_PARENTHESES);
    Expr *value = variable->variable.initializer;
    variable->variable.has_initializer = false; // it is a field, and never a constant
    variable->variable.initializer = NULL;
    return value ? value : node_new(front, EXPR_UNINITIALIZED, written->location, variable->type, VALUE_PRVALUE);
}

void lambda_capture(Front *front, Lambda *lambda, SourceLocation location, CaptureKind kind, Decl *variable,
                    Expr *initializer, bool expands) {
    if (!variable && !lambda->this_type) {
        front_error(front, location, "there is no 'this' to capture here");
    } else if (variable && !initializer && variable->kind != DECL_BINDING && variable->kind != DECL_PARAMETER &&
               !(variable->kind == DECL_VARIABLE && variable->variable.is_local)) {
        front_error(front, location, "%N is not a local variable, and cannot be captured", variable->name);
    } else if (find_capture(lambda, variable)) {
        front_error(front, location, "the lambda captures this twice");
    } else if (variable && !initializer && kind == lambda->implicit) {
        front_error(front, location, "the lambda's '%s' already captures %N that way", kind == CAPTURE_COPY ? "=" : "&",
                    variable->name);
    } else {
        if (initializer)
            initializer = initialize_capture(front, lambda, variable, initializer);
        else if (lambda->is_pattern)
            note_use_in_template(front, variable);
        add_capture(front, lambda, (Capture){location, kind, variable, NULL, initializer, true, expands});
    }
}

void lambda_set_call(Front *front, Lambda *lambda, Decl *function) {
    lambda->call = function->kind == DECL_FUNCTION && function->primary ? function->primary : function;
    const Capture *self = find_capture(lambda, NULL);
    if (self && self->kind == CAPTURE_COPY)
        lambda->this_type =
            type_qualified(front, lambda->this_type, decl_entity(function)->type->function.qualifiers & QUALIFIER_CV);
}

static Decl *forwarding_member(Front *front, Lambda *lambda, Decl *call, Name name, Type *type) {
    Decl *function = function_new(front, lambda->closure, name, type, lambda->location);
    function->access = ACCESS_PUBLIC;
    function->is_templated = false;
    function->is_implicit = function->is_inline = function->is_constexpr = true;
    function->function.is_defaulted = function->function.is_deletion_known = function->function.is_noexcept_known =
        true;
    function->function.space = call->function.space;
    map_put_pointer(&front->context->arena, &lambda->forwarded, function->id, call);
    return function;
}

static Type *with_this_qualifiers(Front *front, Type *function, unsigned qualifiers) {
    FunctionTraits traits = function->function;
    traits.qualifiers = qualifiers;
    return type_function_with(front, function, function->base, traits);
}

static Decl *pointer_conversion(Front *front, Lambda *lambda, Decl *call) {
    FunctionTraits traits = {.qualifiers = QUALIFIER_CONST, .is_noexcept = true};
    Type *type = type_function(front, type_pointer(front, with_this_qualifiers(front, call->type, 0)), NULL, 0, traits);
    return forwarding_member(front, lambda, call, front->names.conversion, type);
}

static bool captures_nothing(const Lambda *lambda) {
    return lambda->implicit == CAPTURE_NONE && !lambda->captures.count;
}

Decl *generic_lambda_conversion(Front *front, Lambda *lambda, Type *pointer) {
    if (!lambda->call || lambda->call->kind != DECL_TEMPLATE || !captures_nothing(lambda)) return NULL;
    if (pointer->kind != TYPE_POINTER || pointer->base->kind != TYPE_FUNCTION) return NULL;
    Type *wanted = with_this_qualifiers(front, pointer->base, decl_entity(lambda->call)->type->function.qualifiers);
    Decl *call = deduce_from_function_type(front, lambda->call, NULL, wanted);
    if (call && !map_get(&lambda->conversions, call->id))
        map_put_pointer(&front->context->arena, &lambda->conversions, call->id,
                        pointer_conversion(front, lambda, call));
    return call ? map_get_pointer(&lambda->conversions, call->id) : NULL;
}

void define_lambda_member(Front *front, Decl *function) {
    Lambda *lambda = function->parent->record.lambda;
    SourceLocation location = lambda->location;
    Decl *call = map_get_pointer(&lambda->forwarded, function->id);
    if (function->function.kind == FUNCTION_CONVERSION) {
        Decl *target = forwarding_member(front, lambda, call, name_from_string(front->context, "_FUN"),
                                         function->type->base->base);
        target->is_static = true;
        stmt_return(front, location, node_function(front, location, target));
    } else {
        Expr *closure = node_new(front, EXPR_ZERO, location, lambda->closure->type, VALUE_PRVALUE);
        stmt_return(front, location,
                    call_function(front, location, call, closure, forwarded_parameters(front, function), true));
    }
}

static bool has_field(const Capture *capture) { return capture->field && (!capture->copy || capture->uses > 0); }

static Expr *written_lambda(Front *front, Lambda *lambda) {
    Expr *expr = node_written(front, EXPR_LAMBDA, lambda->location, 0);
    expr->lambda = lambda;
    PackSearch search = {0};
    pack_search_lambda(front, &search, lambda);
    if (search.has_known || search.has_unknown) expr->flags |= EXPR_HAS_PACK;
    return expr;
}

Expr *lambda_end(Front *front, Lambda *lambda) {
    Decl *call = lambda->call;
    array_for_each (capture, &lambda->captures)
        if (has_field(capture)) class_add_member(front, lambda->closure, capture->field);
    bool has_pointer = !lambda->is_pattern && call && call->kind == DECL_FUNCTION && captures_nothing(lambda);
    if (has_pointer && !(call->type->holds & (HOLDS_AUTO | HOLDS_ERROR)))
        class_add_member(front, lambda->closure, pointer_conversion(front, lambda, call));
    lambda->is_complete = true;
    class_finish(front, lambda->closure);
    if (!call || type_is_error(decl_entity(call)->type)) return expr_error(front);
    if (lambda->is_pattern) return written_lambda(front, lambda);
    Expr *expr = node_new(front, EXPR_AGGREGATE, lambda->location, lambda->closure->type, VALUE_PRVALUE);
    expr->aggregate.parts = front_new_array(front, AggregatePart, lambda->captures.count);
    array_for_each (capture, &lambda->captures) {
        if (!has_field(capture)) continue;
        Expr *value = capture->initializer;
        if (!capture->variable && capture->kind == CAPTURE_COPY) value = node_dereference(front, value);
        if (!capture->variable || capture->variable->parent != lambda->closure)
            value = initialize_by_copy(front, capture->field->type, value, 0);
        if (expr_is_error(value)) return value;
        expr->aggregate.parts[expr->aggregate.count++] = (AggregatePart){capture->field, value};
    }
    return expr;
}

// ---- In templates.

typedef struct {
    PackSearch search;
    uint16_t depth;
} InnermostPack;

static void note_pack_depth(PackSearch *search, ParameterPosition position) {
    InnermostPack *innermost = (InnermostPack *)search;
    innermost->depth = MAX(innermost->depth, position.depth);
}

bool lambda_keep_packs(Front *front, TemplateArgument part) {
    const Decl *context = front->context_decl;
    while (context && !lambda_of(context)) context = context->parent;
    Lambda *lambda = lambda_of(context);
    InnermostPack innermost = {{.visit = note_pack_depth}};
    pack_search_argument(front, &innermost.search, &part);
    if (!lambda || !lambda->is_pattern || lambda->is_complete || innermost.depth >= lambda->template_depth)
        return false;
    array_push(&front->context->arena, &lambda->unexpanded, part);
    return true;
}

void pack_search_lambda(Front *front, PackSearch *search, const Lambda *lambda) {
    array_for_each (capture, &lambda->captures) {
        if (capture->expands) continue;
        if (capture->initializer)
            pack_search_expr(front, search, capture->initializer);
        else if (capture->is_explicit && capture->variable && capture->variable->is_pack)
            pack_search_decl(front, search, capture->variable);
    }
    if (lambda->call) pack_search_type(front, search, decl_entity(lambda->call)->type);
    array_for_each (part, &lambda->unexpanded) pack_search_argument(front, search, part);
}

static void substitute_init_capture(Front *front, Substitution *substitution, Lambda *lambda, const Capture *pattern) {
    ExprList values = {0};
    Expr *written =
        pattern->expands ? expr_expansion(front, pattern->location, pattern->initializer) : pattern->initializer;
    if (!substitute_list(front, substitution, (ExprList){&written, 1}, &values)) return;
    Decl *instance = pattern->expands ? decl_new(front, DECL_PACK, pattern->variable->name, pattern->location) : NULL;
    for (uint32_t i = 0; i < values.count; i++) {
        Decl *variable = decl_new(front, DECL_VARIABLE, pattern->variable->name, pattern->location);
        Type *type = pattern->variable->type;
        variable->type = type->kind == TYPE_EXPANSION ? type->base : type;
        lambda_capture(front, lambda, pattern->location, pattern->kind, variable, values.items[i], false);
        if (pattern->expands)
            decl_list_add(front, &instance->pack, variable);
        else
            instance = variable;
    }
    substitution_add_local(front, substitution, pattern->variable, instance);
}

static void substitute_capture(Front *front, Substitution *substitution, Lambda *lambda, const Capture *pattern) {
    Substitution whole = *substitution;
    if (pattern->expands || !pattern->is_explicit) whole.pack_index = -1;
    Decl *found = pattern->variable ? substitute_decl(front, &whole, pattern->variable) : NULL;
    if (pattern->variable && !found) return;
    DeclList variables = found && found->kind == DECL_PACK ? found->pack : (DeclList){&found, 1};
    for (uint32_t i = 0; i < variables.count; i++) {
        Decl *variable = variables.items[i];
        if (pattern->is_explicit)
            lambda_capture(front, lambda, pattern->location, pattern->kind, variable, NULL, false);
        else if (can_capture(lambda, variable) &&
                 !(variable &&
                   (constant_copy(front, variable) || (variable->type && type_has_placeholder(variable->type)))))
            capture_implicitly(front, pattern->location, lambda, variable);
    }
}

// A lambda in a pack expansion or a variable template has several instances in one parent, whose names must differ.
static uint32_t closure_number(Front *front, Lambda *pattern, const Decl *parent) {
    enum { FIRST_REPEAT = 1 << 20 };
    uint64_t *is_taken = map_slot(&front->context->arena, &pattern->parents, (uintptr_t)parent);
    if (*is_taken) return FIRST_REPEAT + expression_state(front)->repeated_closures++;
    *is_taken = true;
    return pattern->closure->record.number;
}

Expr *substitute_lambda(Front *front, Substitution *outer, Lambda *pattern) {
    if (!pattern->call) return expr_error(front);
    Substitution *substitution = substitution_new(front, outer, 0, NULL);
    substitution->pack_index = outer->pack_index;
    substitution_open_locals(front, substitution);
    Decl *closure = class_new(front, 0, pattern->location);
    closure->is_templated = false;
    closure->record.number = closure_number(front, pattern, closure->parent);
    closure->record.extended_lambda_space = pattern->closure->record.extended_lambda_space;
    substitution_add_local(front, substitution, pattern->closure, closure);
    Lambda *lambda = lambda_begin(front, pattern->location, closure, pattern->implicit);
    array_for_each (capture, &pattern->captures) {
        if (capture->initializer)
            substitute_init_capture(front, substitution, lambda, capture);
        else if (capture->is_explicit || pattern->call->kind == DECL_TEMPLATE)
            substitute_capture(front, substitution, lambda, capture);
    }
    Decl *call = instantiate_member_function(front, substitution, pattern->call, closure);
    if (call) {
        class_add_member(front, closure, call);
        lambda_set_call(front, lambda, call);
        if (call->kind == DECL_FUNCTION && !function_require_body(front, call, pattern->location)) lambda->call = NULL;
    }
    return lambda_end(front, lambda);
}
