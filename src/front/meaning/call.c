// Calls: finds the function, checks that it may be called here, and initializes its parameters.
#include "front/constant/constant.h"
#include "front/meaning/overload.h"

// Directly in std or in a library's own, such as cuda::std.
static bool is_in_any_std(Front *front, const Decl *decl) {
    const Decl *space = decl->parent;
    while (space->kind == DECL_NAMESPACE && space->is_inline) space = space->parent;
    return space->kind == DECL_NAMESPACE && space->name == front->names.std;
}

// Whether device code may call it: by its execution space, or because it is implicit, or constexpr under the option.
static bool function_runs_on_device(Front *front, const Decl *function) {
    if ((function->function.space & SPACE_DEVICE) || function->is_builtin) return true;
    if (function->function.space & SPACE_GLOBAL) return false;
    if (function->is_implicit || (function->function.is_defaulted && !function->function.has_written_space))
        return true;
    if (function->is_constexpr && front->context->options->relaxed_constexpr) return true;
    return function->parent->name == front->names.initializer_list && is_in_any_std(front, function->parent);
}

// A __host__ __device__ function may name host functions; lowering objects if device code really reaches one.
static bool check_execution_space(Front *front, SourceLocation location, Decl *callee) {
    const Decl *caller = current_function(front);
    if (!caller || !front->body || front->unevaluated || front->constant || front->discarded) return true;
    if (callee->function.space & SPACE_GLOBAL) {
        if (location == expression_state(front)->launch_location) return true;
        front_error(front, location, "the kernel %D cannot be called; it can only be launched with <<<...>>>", callee);
        return false;
    }
    if (caller->is_templated || (caller->function.space & SPACE_HOST) || caller->function.skips_space_check ||
        caller->is_implicit || callee->function.is_consteval || function_runs_on_device(front, callee))
        return true;
    front_error(front, location, "calling the __host__ function %D from the %s function %D is not allowed", callee,
                caller->function.space & SPACE_GLOBAL ? "__global__" : "__device__", caller);
    front_note(front, callee->location,
               callee->is_constexpr
                   ? "declare it __device__, or allow constexpr functions with --expt-relaxed-constexpr"
                   : "declared here, without __device__");
    return false;
}

bool function_use(Front *front, SourceLocation location, Decl *function) {
    if (UNLIKELY(function->is_invalid || function->error) && !decl_check_usable(front, function, location))
        return false;
    const FunctionDecl *self = &function->function;
    if (self->is_defaulted && !self->is_deletion_known && self->operator_token && !self->special &&
        function_can_be_defaulted(front, function))
        settle_defaulted_comparison(front, function);
    if (function_is_deleted(front, function)) {
        front_error(front, location, "%F is deleted", function);
        front_note(front, function->location, function->is_implicit ? "implicitly, for this class" : "declared here");
        return false;
    }
    note_use(front, function);
    if (!self->request.location && !front->unevaluated) activity_note_request(front, function, location);
    return !(function->type->holds & HOLDS_AUTO) || function_require_result(front, function, location);
}

bool function_use_in_call(Front *front, SourceLocation location, Decl *function) {
    return function_use(front, location, function) && check_execution_space(front, location, function);
}

static Expr *pass_argument(Front *front, Type *parameter, Expr *value) {
    if (!type_is_class(parameter) || expr_is_error(value)) return value;
    if (!type_require_complete(front, parameter, value->location, "the parameter")) return expr_error(front);
    return type_is_trivial_for_calls(front, parameter) ? value : convert_to_glvalue(front, value);
}

static bool check_argument_count(Front *front, SourceLocation location, Decl *function, Type *type, uint32_t count) {
    uint32_t least =
        function && count < type->parameter_count ? function_required_arguments(function) : type->parameter_count;
    bool too_many = count > type->parameter_count && !type->function.is_variadic;
    if (count >= least && !too_many) return true;
    front_error(front, location, "too %s arguments in the call: expected %u, have %u", too_many ? "many" : "few",
                too_many ? type->parameter_count : least, count);
    if (function && !function->is_builtin) front_note(front, function->location, "%F is declared here", function);
    return false;
}

bool convert_arguments(Front *front, SourceLocation location, Decl *function, Type *type, ExprList arguments,
                       unsigned flags, ExprList *converted) {
    if (!check_argument_count(front, location, function, type, arguments.count)) return false;
    converted->count = MAX(arguments.count, type->parameter_count);
    converted->items = front_new_array(front, Expr *, converted->count);
    for (uint32_t i = 0; i < converted->count; i++) {
        Expr *value;
        if (i >= type->parameter_count) {
            value = convert_for_ellipsis(front, arguments.items[i]);
        } else if (i < arguments.count) {
            bool is_explicit = i == 0 && (flags & INITIALIZE_EXPLICIT_FIRST);
            value = initialize(front, type->parameters[i], arguments.items[i],
                               (is_explicit ? INITIALIZE_DIRECT : 0) |
                                   (flags & INITIALIZE_FROM_LIST ? INITIALIZE_NO_NARROWING : 0));
            if (expr_is_error(value) && function && !function->is_builtin)
                front_note(front, function->location, "for argument %u of %F", i + 1, function);
            value = pass_argument(front, type->parameters[i], value);
        } else {
            value = parameter_default_argument(front, function->function.parameters.items[i], location);
            if (value && value->kind == EXPR_FULL) value = value->operand;
            if (value) value = relocate_default_argument(front, location, value);
            value = value ? pass_argument(front, type->parameters[i], value) : expr_error(front);
        }
        if (expr_is_error(value)) return false;
        converted->items[i] = value;
    }
    return true;
}

static Expr *make_call(Front *front, SourceLocation location, Expr *callee, Decl *function, Type *type,
                       ExprList arguments) {
    Expr *call = node_new(front, EXPR_CALL, location, NULL, VALUE_PRVALUE);
    node_set_result(call, type->base);
    call->call.callee = callee;
    if (!convert_arguments(front, location, function, type, arguments, 0, &call->call.arguments))
        return expr_error(front);
    if (type_is_class(type->base) && !front->unevaluated &&
        !type_require_complete(front, type->base, location, "the result"))
        return expr_error(front);
    return call;
}

// std::move and std::forward are casts, and are so common that it pays never to instantiate them.
static bool is_library_cast(Front *front, const Decl *function) {
    const ExpressionState *state = expression_state(front);
    const Type *type = function->type;
    return (function->name == state->move || function->name == state->forward) && function->primary &&
           type->parameter_count == 1 && type_is_reference(type->base) && type_is_reference(type->parameters[0]) &&
           type->base->base == type->parameters[0]->base && is_in_any_std(front, function);
}

static Expr *library_cast(Front *front, Decl *function, Expr *argument) {
    argument = initialize(front, function->type->parameters[0], argument, 0);
    if (expr_is_error(argument)) return argument;
    Expr *expr = node_dereference(front, node_address(front, argument)); // which extends no temporary's life
    node_set_result(expr, function->type->base);
    return expr;
}

static Expr *trivial_assignment(Front *front, SourceLocation location, Decl *function, Expr *object, Expr *source) {
    source = initialize(front, function->type->parameters[0], source, 0);
    if (expr_is_error(source)) return source;
    Type *type = object->type->unqualified;
    if (expr_is_glvalue(source)) source = node_unary(front, EXPR_LOAD, type, VALUE_PRVALUE, source);
    Expr *expr = node_binary(front, EXPR_ASSIGN, location, OPERATOR_ASSIGN, object->type, object, source);
    expr->category = VALUE_LVALUE;
    return expr;
}

static bool has_known_dynamic_type(const Expr *object) {
    if (object->type->decl->record.is_final || object->kind == EXPR_TEMPORARY) return true;
    return (object->kind == EXPR_VARIABLE && !type_is_reference(object->decl->type)) ||
           (object->kind == EXPR_MEMBER && !type_is_reference(object->member.decl->type));
}

static bool is_virtual_call(const Decl *function, const Expr *object, bool is_qualified) {
    return function->function.is_virtual && !is_qualified && !function->function.is_final &&
           !(object->type->decl == function->parent && has_known_dynamic_type(object));
}

Expr *evaluate_immediately(Front *front, Expr *call) {
    const Decl *caller = current_function(front);
    if (front->unevaluated || front->constant || (caller && caller->function.is_consteval)) return call;
    Expr *operand = expr_is_glvalue(call) ? node_address(front, call) : call;
    if (call->type->kind == TYPE_VOID)
        operand = builtin_binary(front, call->location, OPERATOR_COMMA, call, node_bool(front, call->location, true));
    Expr *value = constant_fold(front, expr_finish(front, operand), "the call to a consteval function");
    if (!value) return expr_error(front);
    if (call->type->kind == TYPE_VOID) return node_cast(front, CAST_TO_VOID, call->type, VALUE_PRVALUE, value);
    if (expr_is_glvalue(call)) return node_unary(front, EXPR_DEREFERENCE, call->type, call->category, value);
    note_folded_place(front, value, call);
    return value;
}

Expr *call_function(Front *front, SourceLocation location, Decl *function, Expr *object, ExprList arguments,
                    bool is_qualified) {
    if (arguments.count == 1 && is_library_cast(front, function))
        return library_cast(front, function, arguments.items[0]);
    if (!function_use_in_call(front, location, function)) return expr_error(front);
    Expr *target = NULL;
    if (function_has_this(function)) {
        bool skipped = front->skips_access;
        target = convert_to_glvalue(front, object);
        front->skips_access = true;
        target = convert_to_base(front, target, function->parent);
        front->skips_access = skipped;
        if (expr_is_error(target)) return target;
        if (function->function.is_trivial && function->name == front->names.assign && arguments.count == 1)
            return trivial_assignment(front, location, function, target, arguments.items[0]);
    }
    Expr *call =
        make_call(front, location, node_function(front, location, function), function, function->type, arguments);
    if (expr_is_error(call)) return call;
    call->call.object = target;
    if (target && is_virtual_call(function, object, is_qualified)) call->flags |= EXPR_IS_VIRTUAL;
    if (function->function.is_consteval) call = evaluate_immediately(front, call);
    return object && !target ? evaluate_object_first(front, object, call) : call;
}

// ---- Choosing the function.

static ExprList with_object(Front *front, Expr *object, ExprList arguments) {
    ExprList all = {scratch_array(front, Expr *, arguments.count + 1), arguments.count + 1};
    all.items[0] = object;
    for (uint32_t i = 0; i < arguments.count; i++) all.items[i + 1] = arguments.items[i];
    return all;
}

static Decl *choose_function(Front *front, const NameReference *name, DeclList associated, Expr *object,
                             ExprList arguments) {
    DeclList found = name->lookup.found;
    if (found.count == 1 && !associated.count && !object && !name->arguments && found.items[0]->kind == DECL_FUNCTION &&
        !found.items[0]->function.requires_clause)
        return found.items[0];
    Overloads set = {.front = front, .location = name->location, .arguments = arguments, .written = name->arguments};
    overloads_begin(&set);
    if (object) {
        set.mode = OVERLOAD_MEMBER;
        set.arguments = with_object(front, object, arguments);
    }
    overloads_add_all(&set, found);
    if (associated.count) overloads_add_all(&set, associated);
    Decl *function = overloads_choose(&set) ? set.best->function : NULL;
    if (!function) overloads_report(&set, object ? "member function" : "function", name->name);
    overloads_end(&set);
    return function;
}

DeclList lookup_for_arguments(Front *front, Name name, ExprList arguments) {
    ArenaMark mark = scratch_mark(front);
    Array(Type *) types = {0};
    for (uint32_t i = 0; i < arguments.count; i++) {
        const Expr *argument = arguments.items[i];
        Type *type = argument->type;
        while (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY) type = type->base;
        if (type->kind >= TYPE_FUNDAMENTAL_COUNT) array_push(&front->context->scratch, &types, type);
        if (type->kind != TYPE_OVERLOAD || argument->kind == EXPR_MEMBER_AT) continue;
        DeclList functions = overloaded_name(argument)->lookup.found;
        for (uint32_t j = 0; j < functions.count; j++)
            if (functions.items[j]->kind == DECL_FUNCTION)
                array_push(&front->context->scratch, &types, functions.items[j]->type);
    }
    DeclList found = types.count ? lookup_by_arguments(front, name, types.items, types.count) : (DeclList){0};
    scratch_release(front, mark);
    return found;
}

static Expr *call_free_function(Front *front, const NameReference *name, bool uses_arguments, ExprList arguments) {
    Expr *special =
        name->lookup.found.count ? NULL : call_special_builtin(front, name->location, name->name, arguments);
    if (special) return special;
    DeclList associated = uses_arguments ? lookup_for_arguments(front, name->name, arguments) : (DeclList){0};
    if (!name->lookup.found.count && !associated.count) {
        lookup_report_failure(front, name);
        return expr_error(front);
    }
    Decl *function = choose_function(front, name, associated, NULL, arguments);
    return function ? call_function(front, name->location, function, NULL, arguments, false) : expr_error(front);
}

Expr *call_by_arguments(Front *front, SourceLocation location, Name name, TemplateArguments *written, Expr *argument) {
    NameReference reference = {.name = name, .location = location, .arguments = written};
    return call_free_function(front, &reference, true, (ExprList){&argument, 1});
}

// A null `object` stands for *this, if there is one.
static Expr *call_member(Front *front, const NameReference *name, Expr *object, ExprList arguments) {
    Decl *naming_class = name->lookup.naming_class;
    Type *this_type = object ? NULL : current_this_type(front);
    bool has_this = this_type && type_is_class(this_type) &&
                    (this_type->decl == naming_class || type_is_derived_from(front, this_type, naming_class->type));
    Expr implied = {.kind = EXPR_PLACEHOLDER, .category = VALUE_LVALUE, .location = name->location, .type = this_type};
    Decl *function = choose_function(front, name, (DeclList){0}, has_this ? &implied : object, arguments);
    if (!function || !check_member_access(front, function, naming_class, name->location)) return expr_error(front);
    if (!object && function_has_this(function)) {
        if (!has_this) return expr_fail(front, name->location, "the member function %D needs an object", function);
        object = reference_this(front, name->location);
        if (expr_is_error(object)) return object;
        object = convert_to_base(front, node_dereference(front, object), naming_class);
        if (expr_is_error(object)) return object;
    }
    return call_function(front, name->location, function, object, arguments,
                         name->qualifier && !name->is_qualifier_implied);
}

static Expr *call_destructor(Front *front, const NameReference *name, Expr *object, ExprList arguments) {
    if (arguments.count) return expr_fail(front, name->location, "a destructor takes no arguments");
    Decl *destructor = NULL;
    object = convert_to_glvalue(front, object);
    if (expr_is_error(object) || !type_require_complete(front, object->type, name->location, "the object") ||
        !find_destructor(front, name->location, object->type, &destructor))
        return expr_error(front);
    if (!destructor) return node_cast(front, CAST_TO_VOID, front->types[TYPE_VOID], VALUE_PRVALUE, object);
    Expr *expr = node_unary(front, EXPR_DESTROY, front->types[TYPE_VOID], VALUE_PRVALUE, object);
    expr->member.decl = destructor;
    if (is_virtual_call(destructor, object, name->qualifier)) expr->flags |= EXPR_IS_VIRTUAL;
    return expr;
}

// Each conversion to a function pointer or reference is a candidate too.
static void add_surrogates(Overloads *set, Expr *object) {
    Front *front = set->front;
    DeclList conversions = class_conversions(front, object->type->decl);
    for (uint32_t i = 0; i < conversions.count; i++) {
        Decl *function = conversions.items[i];
        if (function->kind != DECL_FUNCTION || function->function.is_explicit) continue;
        Type *type = type_without_reference(function->type->base);
        if (type->kind == TYPE_POINTER) type = type->base;
        if (type->kind != TYPE_FUNCTION || type->parameter_count != set->arguments.count - 1) continue;
        if (conversion_for_object(front, object, function, object->type->decl).kind == CONVERSION_NONE) continue;
        Candidate *candidate = overloads_push(set, function);
        candidate->is_surrogate = true;
        candidate->conversions[0] =
            (Conversion){.kind = CONVERSION_USER, .from = type, .to = type, .function = function};
        for (uint32_t j = 1; j < set->arguments.count; j++) {
            candidate->conversions[j] = conversion_find(front, set->arguments.items[j], type->parameters[j - 1], 0);
            if (candidate->conversions[j].kind == CONVERSION_NONE) candidate->failure = CANDIDATE_EXCLUDED;
        }
    }
}

static Expr *call_object(Front *front, SourceLocation location, Expr *object, ExprList arguments) {
    if (!type_require_complete(front, object->type, location, "the called object")) return expr_error(front);
    Decl *record = object->type->decl;
    Lookup lookup = lookup_in_class(front, record, front->names.call, LOOKUP_ORDINARY);
    Overloads set = {.front = front, .location = location, .mode = OVERLOAD_MEMBER};
    overloads_begin(&set);
    set.arguments = with_object(front, object, arguments);
    if (!lookup.is_ambiguous) overloads_add_all(&set, lookup.found);
    if (record->record.has_conversions && !record->record.lambda) add_surrogates(&set, object);
    Candidate best = overloads_choose(&set) ? *set.best : (Candidate){0};
    if (!set.candidates.count)
        front_error(front, location, "an object of type %T cannot be called", object->type);
    else if (!best.function)
        overloads_report(&set, "member function", front->names.call);
    overloads_end(&set);
    if (!best.function || !check_member_access(front, best.function, record, location)) return expr_error(front);
    if (!best.is_surrogate) return call_function(front, location, best.function, object, arguments, false);
    return expr_call(front, location, call_function(front, location, best.function, object, (ExprList){0}, false),
                     arguments);
}

static Expr *call_pointer(Front *front, SourceLocation location, Expr *callee, ExprList arguments) {
    if (callee->kind == EXPR_FUNCTION) return call_function(front, location, callee->decl, NULL, arguments, false);
    Expr *pointer = convert_to_prvalue(front, callee);
    if (expr_is_error(pointer)) return pointer;
    if (pointer->type->kind != TYPE_POINTER || pointer->type->base->kind != TYPE_FUNCTION)
        return expr_fail(front, location, "a value of type %T cannot be called", callee->type);
    return make_call(front, location, pointer, NULL, pointer->type->base, arguments);
}

static Expr *call_member_pointer(Front *front, SourceLocation location, Expr *callee, ExprList arguments) {
    callee = node_copy(front, callee);
    callee->type = callee->binary.right->type->base;
    return make_call(front, location, callee, NULL, callee->type, arguments);
}

Expr *expr_call(Front *front, SourceLocation location, Expr *callee, ExprList arguments) {
    if (expr_is_error(callee) || !check_arguments(front, arguments)) return expr_error(front);
    unsigned flags = expr_flags(callee) | list_flags(arguments);
    if (flags) {
        Expr *call = node_written(front, EXPR_WRITTEN_CALL, location, flags);
        call->call.callee = callee;
        call->call.arguments = list_copy(front, arguments);
        return call;
    }
    context_check_stack(front->context, location);
    if (type_is_class(callee->type)) return call_object(front, location, callee, arguments);
    if (callee->type->kind != TYPE_OVERLOAD) return call_pointer(front, location, callee, arguments);
    if (callee->kind == EXPR_MEMBER_AT) return call_member_pointer(front, location, callee, arguments);

    const NameReference *name = overloaded_name(callee);
    Expr *object = callee->kind == EXPR_ACCESS ? callee->access.object : NULL;
    if (object && name->name == front->names.destructor) return call_destructor(front, name, object, arguments);
    if (name->lookup.found.count && !decl_is_function(name->lookup.found.items[0])) return expr_settle(front, callee);
    if (name->lookup.naming_class) return call_member(front, name, object, arguments);
    bool is_plain = callee->kind == EXPR_NAME && !(callee->flags & EXPR_IS_PARENTHESIZED) && !name->qualifier_namespace;
    return call_free_function(front, name, is_plain, arguments);
}

bool check_arguments(Front *front, ExprList arguments) {
    bool is_good = true;
    for (uint32_t i = 0; i < arguments.count; i++) {
        Expr *argument = arguments.items[i];
        if (argument->kind == EXPR_NAME && !expr_is_dependent(argument) && !argument->name->lookup.found.count)
            argument = expr_settle(front, argument);
        is_good &= !expr_is_error(argument);
    }
    return is_good;
}
