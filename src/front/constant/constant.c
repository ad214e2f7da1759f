// The evaluator's entry points: each runs one evaluation, checks that its result may outlive it, and converts it.
#include "front/constant/evaluator.h"

enum { CALLS_SHOWN = 6 };

void evaluator_fail(Evaluator *evaluator, SourceLocation location, const char *reason, const void *argument) {
    Front *front = evaluator->front;
    if (evaluator->what && !reason) front_fail(front);
    if (evaluator->what && reason) {
        front_error(front, evaluator->location, "%s is not a constant expression", evaluator->what);
        front_note(front, location, reason, argument);
        const Frame *frame = evaluator->frame;
        for (int shown = 0; frame->function && shown < CALLS_SHOWN; frame = frame->caller, shown++)
            front_note(front, frame->call, "in this call of %D", frame->function);
        // Each further use of the same function would take as long to fail.
        if (evaluator->steps > CONSTANT_STEP_LIMIT && front->context->diagnostics.error_count && !front->trap &&
            !front->keeper)
            context_abandon(front->context);
    }
    longjmp(evaluator->exit, 1);
}

// ---- One evaluation.

// A value is left in `value`; with an `object`, the expression initializes that.
typedef struct {
    Expr *expr;
    Constant *object;
    Value value;
} Task;

static bool has_constant_address(const Decl *decl) {
    if (decl->kind == DECL_FUNCTION) return true;
    return decl->kind != DECL_FIELD && !decl->variable.is_local; // a field stands for what a lambda captures
}

static void check_address(Evaluator *evaluator, Address address) {
    const Constant *object = address.object;
    if (!object) return;
    if (address.serial < STATIC_SERIAL || object->is_result)
        evaluator_fail(evaluator, evaluator->location, "it points to a temporary or a local variable", NULL);
    const Decl *decl = object->decl;
    if (decl &&
        (!has_constant_address(decl) || (decl->kind == DECL_VARIABLE && decl->variable.memory == MEMORY_SHARED)))
        evaluator_fail(evaluator, evaluator->location, "the address of %D is not constant", decl);
}

// The offset of the next stored address, or the object's filled size.
static uint32_t next_address(const Constant *object, uint32_t from) {
    const uint8_t *tag = from < object->filled ? memchr(object->tags + from, TAG_ADDRESS, object->filled - from) : NULL;
    return tag ? (uint32_t)(tag - object->tags) : object->filled;
}

static void check_object(Evaluator *evaluator, const Constant *object) {
    if (object->is_allocated)
        evaluator_fail(evaluator, evaluator->location, "it does not free what it allocates", NULL);
    for (uint32_t at = 0; (at = next_address(object, at)) < object->filled; at += LAYOUT_POINTER_SIZE) {
        if (at + LAYOUT_POINTER_SIZE > object->filled || object->tags[at + LAYOUT_POINTER_SIZE - 1] != TAG_ADDRESS_REST)
            evaluator_fail(evaluator, evaluator->location, "it holds part of an address", NULL);
        check_address(evaluator, object_stored_address(evaluator->state, object->bytes + at));
    }
}

// The static objects from `first_static` on were made by this evaluation or a nested one.
static bool attempt(Evaluator *evaluator, Task *task, uint32_t first_static) {
    if (setjmp(evaluator->exit)) return false;
    ConstantState *state = evaluator->state;
    uint32_t first_cleanup = state->cleanups.count;
    if (task->object)
        evaluate_into(evaluator, task->expr, object_address(task->object));
    else
        task->value = evaluate(evaluator, task->expr);
    execute_cleanups(evaluator, first_cleanup, true);
    if (task->object) check_object(evaluator, task->object);
    for (uint32_t i = first_static; i < state->statics.count; i++)
        if (state->statics.items[i]->writer == evaluator && state->statics.items[i]->size)
            check_object(evaluator, state->statics.items[i]);
    return true;
}

typedef struct {
    const char *what;
    bool is_manifest, is_lenient, runs_default_constructors;
} Manner;

static bool run(Front *front, Task *task, Manner manner) {
    Expr *expr = task->expr;
    if (expr_is_error(expr) || expr_is_dependent(expr)) {
        if (expr_is_error(expr) && manner.what) front_fail(front);
        return false;
    }
    ConstantState *state = constant_state(front);
    Frame outermost = {.first_binding = state->bindings.count};
    Evaluator evaluator = {front,
                           state,
                           manner.what,
                           expr->location,
                           manner.is_manifest,
                           manner.is_lenient,
                           manner.runs_default_constructors,
                           &outermost};
    Extent extent = extent_begin(state);
    uint32_t chain = state->chain.count, arguments = state->arguments.count, first_static = state->statics.count;
    if (task->object) task->object->writer = &evaluator;

    bool succeeded = attempt(&evaluator, task, first_static);

    if (task->object) task->object->writer = NULL;
    for (uint32_t i = first_static; i < state->statics.count; i++)
        if (state->statics.items[i]->writer == &evaluator) state->statics.items[i]->writer = NULL;
    extent_release(front, extent);
    state->chain.count = chain;
    state->arguments.count = arguments;
    front->context->work += evaluator.steps + 1;
    return succeeded;
}

// An expression's value in an object of its own, or NULL.
static Constant *run_into_result(Front *front, Expr *expr, const char *what) {
    if (!expr->type) return NULL;
    Constant *object =
        object_new_static(front, expr_is_glvalue(expr) ? type_lvalue_reference(front, expr->type) : expr->type);
    object->is_result = true;
    object->state = VALUE_KNOWN;
    return run(front, &(Task){expr, object}, (Manner){what, what}) ? object : NULL;
}

// ---- Expressions.

bool constant_integer(Front *front, Expr *expr, const char *what, WideInteger *value) {
    if (expr->kind == EXPR_INTEGER) {
        *value = type_is_signed(expr->type) ? (WideInteger)(int64_t)expr->integer : expr->integer;
        return true;
    }
    Task task = {expr};
    if (!run(front, &task, (Manner){what, what})) return false;
    *value = task.value.integer;
    return true;
}

static Expr *new_node(Front *front, ExprKind kind, const Expr *original) {
    Expr *node = front_new(front, Expr);
    node->kind = kind;
    node->location = original->location;
    node->type = original->type;
    return node;
}

Expr *constant_fold(Front *front, Expr *expr, const char *what) {
    if (expr->kind == EXPR_INTEGER || expr->kind == EXPR_FLOAT || expr->kind == EXPR_CONSTANT) return expr;
    Type *type = expr->type;
    if (type && !expr_is_glvalue(expr) && (type_is_floating(type) || type_is_integer_or_enum(type))) {
        Task task = {expr};
        if (!run(front, &task, (Manner){what, what})) return NULL;
        WideInteger integer = task.value.integer;
        if (type_is_floating(type) ||
            integer == (type_is_signed(type) ? (WideInteger)(int64_t)integer : (uint64_t)integer)) {
            Expr *node = new_node(front, type_is_floating(type) ? EXPR_FLOAT : EXPR_INTEGER, expr);
            node->integer = type_is_floating(type) ? bits_from_double(task.value.floating) : (uint64_t)integer;
            return node;
        }
    }
    Constant *object = expr_is_glvalue(expr) ? NULL : run_into_result(front, expr, what);
    if (!object) return NULL;
    Expr *node = new_node(front, EXPR_CONSTANT, expr);
    node->constant = object;
    return node;
}

// The member that a pointer to a member of `record` designates, if it is not a plain function.
static Decl *find_member(Front *front, Decl *record, Type *type, int64_t word) {
    DeclList members = type->kind == TYPE_FUNCTION ? record->record.virtuals : record->record.fields;
    for (uint32_t i = 0; i < members.count; i++) {
        Decl *member = members.items[i];
        Decl *inner = !member->name && member->type->kind == TYPE_CLASS
                          ? find_member(front, member->type->decl, type, word)
                          : NULL;
        if (inner) return inner;
        if (type->kind == TYPE_FUNCTION ? vtable_slot(front, member) == word / LAYOUT_POINTER_SIZE
                                        : (int64_t)layout_member_offset(front, member) == word &&
                                              member->type->unqualified == type->unqualified)
            return member;
    }
    return NULL;
}

bool constant_template_argument(Front *front, Expr *expr, Type *type, const char *what, TemplateArgument *argument) {
    if (type_is_integer_or_enum(type)) {
        WideInteger value;
        if (!constant_integer(front, expr, what, &value)) return false;
        *argument = argument_of_integer(type, value);
        return true;
    }
    while (expr->kind == EXPR_CAST && expr->op == CAST_NO_OP) expr = expr->operand;
    if (expr->kind == EXPR_MEMBER_POINTER) { // which needs no layout, and tells a union's members apart
        *argument = argument_of_address(type, expr->decl);
        return true;
    }
    Task task = {expr};
    if (!run(front, &task, (Manner){what, what})) return false;
    if (type_is_floating(type)) {
        *argument = argument_of_integer(type, bits_from_double(task.value.floating));
        return true;
    }
    Address address = task.value.address;
    Decl *decl = NULL;
    if (type_is_reference(type) || value_is_true(type, task.value)) {
        if (type->kind == TYPE_MEMBER_POINTER && (type->base->kind != TYPE_FUNCTION || !address.object))
            decl = find_member(front, type->owner->decl, type->base,
                               type->base->kind == TYPE_FUNCTION ? address.offset : (int64_t)task.value.integer);
        else if (address.serial >= STATIC_SERIAL && !address.offset && address.object->decl &&
                 has_constant_address(address.object->decl))
            decl = address.object->decl;
        if (!decl) {
            if (what)
                front_error(front, expr->location, "%s must refer to a function, a member or a whole static variable",
                            what);
            return false;
        }
    }
    *argument = argument_of_address(type, decl);
    return true;
}

// ---- Variables.

static bool is_const_object(const Decl *variable) {
    return (variable->type->qualifiers & QUALIFIER_CV) == QUALIFIER_CONST;
}

static bool may_be_usable(const Decl *variable) {
    if (variable->kind != DECL_VARIABLE) return false;
    return variable->is_constexpr || type_is_reference(variable->type) ||
           (is_const_object(variable) && type_is_integer_or_enum(variable->type));
}

// A temporary has the qualifiers of the reference that extends its life.
static void qualify_temporary(Front *front, const Constant *reference, const Expr *initializer) {
    while (initializer->kind == EXPR_CAST || initializer->kind == EXPR_FULL) initializer = initializer->operand;
    if (initializer->kind != EXPR_TEMPORARY) return;
    Constant *target = object_stored_address(front->constants, reference->bytes).object;

    target->type = type_qualified(front, target->type, reference->type->base->qualifiers);
}

static const Constant *evaluate_variable(Front *front, Decl *variable, const char *what, bool is_for_device) {
    if (variable->kind != DECL_VARIABLE) return NULL;
    if (variable->variable.value) return variable->variable.value;
    Expr *initializer = variable_initializer(front, variable, variable->location);
    if (variable->variable.value) return variable->variable.value;
    if (!initializer && (variable->variable.is_local || variable->variable.has_initializer ||
                         !variable_has_definition(front, variable)))
        return NULL;
    Constant *object = object_of_decl(front, variable);
    if (object->state == VALUE_IN_PROGRESS || (object->state == VALUE_NOT_CONSTANT && !what && !is_for_device))
        return NULL;

    Expr zero = {.kind = EXPR_ZERO, .location = variable->location, .type = variable->type};
    bool is_zero = !initializer || initializer->kind == EXPR_UNINITIALIZED;
    if (is_zero && variable->variable.is_local && !variable->is_constexpr) return NULL;
    Manner manner = {what, !variable->variable.is_local || may_be_usable(variable), !variable->is_constexpr,
                     is_for_device};
    object->state = VALUE_IN_PROGRESS;
    object->filled = 0;
    bool is_constant = run(front, &(Task){is_zero ? &zero : initializer, object}, manner);
    if (is_constant && type_is_reference(variable->type) && !is_zero) qualify_temporary(front, object, initializer);
    object->state = is_constant ? VALUE_KNOWN : VALUE_NOT_CONSTANT;
    return variable->variable.value = is_constant ? object : NULL;
}

const Constant *constant_of_variable(Front *front, Decl *variable, const char *what) {
    return evaluate_variable(front, variable, what, false);
}

const Constant *constant_of_device_variable(Front *front, Decl *variable, const char *what) {
    return evaluate_variable(front, variable, what, true);
}

void evaluator_require_value(Evaluator *evaluator, Constant *object, SourceLocation location) {
    Decl *decl = object->decl;
    if (!decl) {
        // A temporary that a reference is bound to may have changed since, unless it is const.
        if (object->state == VALUE_KNOWN && (object->is_result || type_is_const(object->type))) return;
        evaluator_fail(evaluator, location, "it reads an object that is not const", NULL);
    }
    if (decl->is_invalid) evaluator_fail(evaluator, location, NULL, NULL);
    if (decl->kind == DECL_PARAMETER) evaluator_fail(evaluator, location, "it reads the parameter %D", decl);
    // The host may write to a const variable on the device, unless its value is part of the language's constants.
    // nvcc also reads a const float of the host or of a function.
    bool is_foldable = decl->kind == DECL_VARIABLE && is_const_object(decl) &&
                       (evaluator->is_lenient || type_is_floating(decl->type)) &&
                       (decl->variable.memory == MEMORY_DEFAULT || decl->parent->kind == DECL_FUNCTION);
    if (!may_be_usable(decl) && !is_foldable)
        evaluator_fail(evaluator, location, "it reads %D, which is not constexpr", decl);
    if (!constant_of_variable(evaluator->front, decl, NULL))
        evaluator_fail(evaluator, location, "it reads %D, which has no constant initializer", decl);
}

// ---- Images.

ConstantImage constant_image(Front *front, const Constant *constant) {
    Arena *arena = &front->context->arena;
    Constant *object = (Constant *)constant;
    uint32_t zeros = 0;
    while (zeros < object->filled && !object->bytes[zeros]) zeros++;
    if (zeros == object->filled && object->size > 1 << 20) return (ConstantImage){object->type, NULL, object->size};
    if (object->size > INT32_MAX)
        diagnostic_fatal(front->context, object->decl ? object->decl->location : 0,
                         "an initialized object is over the limit of 2 GiB");
    object_fill(front, object, (uint32_t)object->size);
    uint8_t *bytes = object->bytes;
    Array(ConstantRelocation) relocations = {0};
    for (uint32_t at = 0; (at = next_address(object, at)) < object->filled; at += LAYOUT_POINTER_SIZE) {
        Address address = object_stored_address(front->constants, object->bytes + at);
        const Constant *target = address.object;
        if (!relocations.count) bytes = arena_copy(arena, object->bytes, object->filled);
        memset(bytes + at, 0, LAYOUT_POINTER_SIZE);
        array_push(arena, &relocations,
                   (ConstantRelocation){at, address.offset, target->decl, target->decl || target->table ? NULL : target,
                                        target->table});
    }
    return (ConstantImage){object->type, bytes, object->size, relocations.items, relocations.count};
}
