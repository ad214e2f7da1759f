// Variables' initializers: placeholder types, the lifetimes of temporaries, and constants.
#include "front/constant/constant.h"
#include "front/meaning/overload.h"
#include "front/tables.h"

// Whether it stands for its first operand, or for a part of that.
static bool designates_operand(const Expr *expr) {
    if (expr->kind == EXPR_MEMBER) return !type_is_reference(expr->member.decl->type);
    if (expr->kind != EXPR_DEREFERENCE) return true;
    return expr->category == VALUE_XVALUE && expr->operand->kind == EXPR_POINTER_ADD; // an element of an array rvalue
}

// Copies the path to each temporary that it marks, since trees are shared.
static Expr *extend_temporaries(Front *front, Expr *expr, bool is_reference) {
    context_check_stack(front->context, expr->location);
    Expr *copy;
    switch (expr->kind) {
    case EXPR_TEMPORARY:
        if (!is_reference) return expr;
        copy = node_copy(front, expr);
        copy->flags |= EXPR_IS_EXTENDED;
        copy->operand = extend_temporaries(front, expr->operand, false);
        return copy;
    case EXPR_MEMBER:
    case EXPR_MEMBER_AT:
    case EXPR_CAST:
    case EXPR_DEREFERENCE:
    case EXPR_POINTER_ADD:
        if (!is_reference || !designates_operand(expr)) return expr;
        copy = node_copy(front, expr);
        copy->operand = extend_temporaries(front, expr->operand, true);
        return copy;
    case EXPR_COMMA:
        copy = node_copy(front, expr);
        copy->binary.right = extend_temporaries(front, expr->binary.right, is_reference);
        return copy;
    case EXPR_CONDITIONAL:
        if (!is_reference) return expr;
        return node_conditional(front, expr->location, expr->conditional.condition,
                                extend_temporaries(front, expr->conditional.then, true),
                                extend_temporaries(front, expr->conditional.otherwise, true));
    case EXPR_ARRAY:
        if (!type_is_class(type_innermost_element(expr->type))) return expr;
        copy = node_copy(front, expr);
        copy->array.items = list_copy(front, expr->array.items);
        for (uint32_t i = 0; i < copy->array.items.count; i++)
            copy->array.items.items[i] = extend_temporaries(front, expr->array.items.items[i], false);
        return copy;
    case EXPR_AGGREGATE:
        if (class_plainness(front, expr->type->decl)) return expr;
        copy = node_copy(front, expr);
        copy->aggregate.parts =
            arena_copy(&front->context->arena, expr->aggregate.parts, expr->aggregate.count * sizeof(AggregatePart));
        for (uint32_t i = 0; i < expr->aggregate.count; i++) {
            AggregatePart *part = &copy->aggregate.parts[i];
            bool refers =
                (part->field && type_is_reference(part->field->type)) || initializer_list_element(front, expr->type);
            part->value = extend_temporaries(front, part->value, refers);
        }
        return copy;
    default: return expr;
    }
}

static Type *failed_deduction(Front *front, SourceLocation location, const char *message, Type *type) {
    front_error(front, location, message, type);
    return front->types[TYPE_ERROR];
}

Type *deduce_placeholder(Front *front, SourceLocation location, Type *type, Expr *written, bool copy) {
    if (type->kind == TYPE_TEMPLATE)
        return type_qualified(front, deduce_class_arguments(front, location, type->unqualified, written, copy),
                              type->qualifiers);
    if (!written) return failed_deduction(front, location, "%T needs an initializer to deduce the type from", type);
    if (written->kind == EXPR_PARENTHESES || (written->kind == EXPR_BRACES && !copy)) {
        if (written->list.count != 1)
            return failed_deduction(front, location, "%T needs exactly one initializer", type);
        written = written->list.items[0];
    }
    return deduce_auto(front, type, written);
}

static bool is_written_list(const Expr *written) {
    return written->kind == EXPR_PARENTHESES || written->kind == EXPR_BRACES;
}

// `auto [a, b] = array` copies the array.
static Expr *copied_array(const Decl *variable, Expr *written) {
    if (!written || !variable->variable.bindings.count || variable->type->kind != TYPE_AUTO) return NULL;
    if (is_written_list(written) && written->list.count == 1) written = written->list.items[0];
    return written->type->kind == TYPE_ARRAY ? written : NULL;
}

static Expr *initialize_without_initializer(Front *front, Decl *variable) {
    Type *type = variable->type, *element = type_innermost_element(type);
    SourceLocation location = variable->location;
    if (type_is_reference(type))
        return expr_fail(front, location, "the reference %N needs an initializer", variable->name);
    if (!type_require_complete(front, type, location, "the variable")) return expr_error(front);
    bool is_filled_by_host = variable->variable.memory == MEMORY_CONSTANT && !variable->is_constexpr;
    bool sets_nothing =
        !type_is_class(element) || (!element->decl->record.is_empty && class_plainness(front, element->decl));
    if (type_is_const(element) && sets_nothing && !is_filled_by_host)
        return expr_fail(front, location, "the constant %N needs an initializer", variable->name);
    Expr *value = initialize_by_default(front, location, type, 0);
    if (variable->is_constexpr && value->kind == EXPR_UNINITIALIZED) value->kind = EXPR_ZERO;
    return value;
}

static Expr *make_initializer(Front *front, Decl *variable, Expr *written, bool copy) {
    Expr *array = copied_array(variable, written);
    if (array) {
        variable->type = type_qualified(front, array->type, variable->type->qualifiers);
        return initialize_by_copy(front, variable->type, array, 0);
    }
    if (type_has_placeholder(variable->type))
        variable->type = deduce_placeholder(front, variable->location, variable->type, written, copy);
    if (variable->is_constexpr) variable->type = type_qualified(front, variable->type, QUALIFIER_CONST);
    Type *type = variable->type;
    if (type_is_error(type)) return expr_error(front);
    if (!written) return initialize_without_initializer(front, variable);
    if (type->kind == TYPE_VOID)
        return expr_fail(front, variable->location, "the variable %N cannot have type 'void'", variable->name);
    Expr *value = initialize(front, type, written, copy ? 0 : INITIALIZE_DIRECT);
    if (expr_is_error(value)) return value;
    if (type_is_unbounded_array(type)) variable->type = type_array(front, type->base, value->type->length);
    return type_is_scalar(type) ? value : extend_temporaries(front, value, type_is_reference(type));
}

// A constant's value replaces its initializer, so that uses of it fold, and so that no host function in it is called.
static void evaluate_constant(Front *front, Decl *variable) {
    Type *type = variable->type;
    Expr **initializer = &variable->variable.initializer;
    bool is_constant_integer = type->qualifiers == QUALIFIER_CONST && type_is_integer_or_enum(type);
    if (!*initializer || (!variable->is_constexpr && !is_constant_integer)) return;
    if ((*initializer)->kind == EXPR_INTEGER || (*initializer)->kind == EXPR_FLOAT) return;
    const Constant *value = constant_of_variable(
        front, variable, variable->is_constexpr ? "the initializer of the constexpr variable" : NULL);
    variable->is_invalid |= !value && variable->is_constexpr;
    if (!value || type_is_reference(type) || !(type_is_scalar(type) || variable->variable.is_local)) return;
    Expr *folded = constant_fold(front,
                                 node_unary(front, EXPR_LOAD, type->unqualified, VALUE_PRVALUE,
                                            node_variable(front, variable->location, variable)),
                                 NULL);
    if (folded) *initializer = folded;
}

static bool is_in_open_class(const Decl *decl) {
    for (; decl_is_member(decl); decl = decl->parent)
        if (decl->parent->state == STATE_IN_PROGRESS) return true;
    return false;
}

// A static member may hold pointers to the members of its class, which have values only once that is complete.
static bool waits_for_class(Front *front, Decl *variable) {
    return variable->is_constexpr && !type_is_numeric(variable->type) && is_in_open_class(variable) &&
           !constant_of_variable(front, variable, NULL);
}

void variable_evaluate_waiting(Front *front) {
    DeclList waiting = front->tables->waiting_constants;
    front->tables->waiting_constants = (DeclList){0};
    for (uint32_t i = 0; i < waiting.count; i++) {
        if (is_in_open_class(waiting.items[i]))
            decl_list_add(front, &front->tables->waiting_constants, waiting.items[i]);
        else
            evaluate_constant(front, waiting.items[i]);
    }
}

static bool check_shared_initializer(Front *front, const Decl *variable, const Expr *written) {
    if (variable->variable.memory != MEMORY_SHARED || !written) return true;
    front_error(front, variable->location, "the __shared__ variable %N cannot have an initializer", variable->name);
    return false;
}

void variable_initialize(Front *front, Decl *variable, Expr *written, bool copy) {
    VariableDecl *details = &variable->variable;
    details->has_initializer = written;
    details->initializer_style = copy ? WRITTEN_COPY : WRITTEN_DIRECT;
    if (variable->is_templated) {
        details->initializer = variable->is_pack ? written : check_expanded(front, written);
        return;
    }
    front->constant += variable->is_constexpr;
    bool is_good = !(written && expr_is_error(written)) && check_shared_initializer(front, variable, written);
    Expr *value = is_good ? make_initializer(front, variable, written, copy) : expr_error(front);
    front->constant -= variable->is_constexpr;
    if (expr_is_error(value)) {
        front_fail(front);
        if (type_has_placeholder(variable->type)) variable->type = value->type;
        variable->is_invalid |= type_is_error(variable->type) || type_is_const(variable->type) || !details->is_local;
    }
    details->initializer = value->kind == EXPR_UNINITIALIZED ? NULL : expr_finish(front, value);
    variable->state = STATE_DEFINED;
    if (!expr_is_error(value) && waits_for_class(front, variable))
        decl_list_add(front, &front->tables->waiting_constants, variable);
    else if (!expr_is_error(value))
        evaluate_constant(front, variable);
    if (details->bindings.count && !details->is_local) variable_decompose(front, variable);
}

Decl *hidden_variable_new(Front *front, SourceLocation location, Type *type) {
    Decl *variable = decl_new(front, DECL_VARIABLE, 0, location);
    variable->type = type;
    variable->is_templated = false;
    variable->is_implicit = variable->variable.is_local = variable->variable.has_initializer = true;
    variable->state = STATE_DEFINED;
    return variable;
}

Decl *constant_variable_new(Front *front, SourceLocation location, Name name, Type *type, Expr *initializer) {
    Decl *variable = decl_new(front, DECL_VARIABLE, name, location);
    variable->parent = front->global;
    variable->type = type;
    variable->is_templated = false;
    variable->is_static = variable->is_constexpr = variable->is_implicit = true;
    variable->variable.memory = MEMORY_DEVICE;
    variable->variable.has_initializer = true;
    variable->variable.initializer = initializer;
    variable->state = STATE_DEFINED;
    return variable;
}

Expr *hold_value(Front *front, Expr *value) {
    Decl *variable = hidden_variable_new(
        front, value->location, expr_is_glvalue(value) ? type_lvalue_reference(front, value->type) : value->type);
    variable->variable.initializer = value;
    Stmt *stmt = stmt_new(front, STMT_VARIABLE, value->location);
    stmt->variable.decl = variable;
    stmt_append(front, stmt);
    return node_variable(front, value->location, variable);
}
