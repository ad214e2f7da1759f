// The types of dependent expressions, as far as the parser needs them to tell a member template. In a template, any use
// of a local counts as dependent, even where the language knows its type and so asks for no keyword `template`.
#include "front/meaning/body.h"

static Expr *approximate(Front *front, Expr *expr);

static Expr *stand_in_for(Front *front, const Expr *expr, Type *type) {
    if (type->holds & (HOLDS_ERROR | HOLDS_AUTO) || type->kind == TYPE_DEPENDENT) return NULL;
    return node_new(front, EXPR_PLACEHOLDER, expr->location, type_without_reference(type), VALUE_LVALUE);
}

// What initializes the variable of an open range-based for.
static Expr *approximate_element(Front *front, const Decl *variable) {
    Expr *range = range_of_variable(front, variable);
    if (range) range = approximate(front, range);
    if (!range || type_is_dependent(range->type) || !type_is_complete(front, range->type, range->location)) return NULL;
    return expr_unary(front, range->location, OPERATOR_DEREFERENCE, range_bound(front, range, front->names.begin));
}

static Expr *approximate_variable(Front *front, const Expr *expr) {
    Decl *variable = expr->decl;
    if (variable->kind != DECL_VARIABLE || type_is_dependent(variable->type)) return NULL;
    Expr *written = variable->variable.initializer;
    variable->variable.initializer = NULL; // it may name the variable
    Expr *value = written ? approximate(front, written) : approximate_element(front, variable);
    variable->variable.initializer = written;
    if (!value || type_is_dependent(value->type)) return NULL;
    return stand_in_for(front, expr, deduce_placeholder(front, expr->location, variable->type, value, true));
}

static Expr *approximate_access(Front *front, const Expr *expr) {
    Expr *object = approximate(front, expr->access.object);
    if (!object) return NULL;
    if (!type_is_dependent(object->type)) {
        if (expr->op) object = expr_follow_arrow(front, expr->location, object);
        return expr_access(front, object, expr->op, expr->access.name);
    }
    Decl *record =
        class_of_type(front, expr->op && object->type->kind == TYPE_POINTER ? object->type->base : object->type);
    DeclList found =
        record ? lookup_in_class(front, record, expr->access.name->name, LOOKUP_ORDINARY).found : (DeclList){0};
    return found.count == 1 && found.items[0]->kind == DECL_FIELD ? stand_in_for(front, expr, found.items[0]->type)
                                                                  : NULL;
}

static Expr *approximate_operation(Front *front, Expr *expr) {
    ExprChildren children = expr_children(expr);
    children.list = list_copy(front, children.list);
    for (uint32_t i = 0; i < children.list.count + 2; i++) {
        Expr **child = i < 2 ? &children.fixed[i] : &children.list.items[i - 2];
        if (!*child) continue;
        *child = approximate(front, *child);
        if (!*child) return NULL;
        if (!type_is_dependent((*child)->type)) continue;
        bool dereferences = expr->op == OPERATOR_DEREFERENCE && (*child)->type->kind == TYPE_POINTER;
        return dereferences ? stand_in_for(front, expr, (*child)->type->base) : NULL;
    }
    if (expr->kind == EXPR_WRITTEN_CALL) return expr_call(front, expr->location, children.fixed[0], children.list);
    if (expr->kind == EXPR_WRITTEN_UNARY)
        return resolve_unary(front, expr->location, expr->op, children.fixed[0], &expr->written.visible);
    return resolve_binary(front, expr->location, expr->op, children.fixed[0], children.fixed[1],
                          &expr->written.visible);
}

static Expr *approximate_choice(Front *front, const Expr *expr) {
    Expr *then = expr->conditional.then ? approximate(front, expr->conditional.then) : NULL;
    Expr *otherwise = then ? approximate(front, expr->conditional.otherwise) : NULL;
    if (!otherwise || type_is_dependent(then->type) || type_is_dependent(otherwise->type)) return NULL;
    return expr_conditional(front, expr->location, node_bool(front, expr->location, true), then, otherwise);
}

// An expression of the same type that is not dependent, though its type may be the current instantiation; or null.
static Expr *approximate(Front *front, Expr *expr) {
    if (!expr_is_dependent(expr)) return expr;
    if (expr->type->kind != TYPE_DEPENDENT) return stand_in_for(front, expr, expr->type);
    context_check_stack(front->context, expr->location);
    Expr *result = NULL;
    switch (expr->kind) {
    case EXPR_VARIABLE: result = approximate_variable(front, expr); break;
    case EXPR_ACCESS: result = approximate_access(front, expr); break;
    case EXPR_PARAMETER: result = stand_in_for(front, expr, expr->decl->type); break;
    case EXPR_TRAIT: result = node_bool(front, expr->location, false); break;
    case EXPR_PACK_SIZE:
    case EXPR_QUERY:
        result = expr_query(front, expr->location, expr->op == QUERY_TYPEID ? QUERY_TYPEID : QUERY_SIZEOF,
                            front->types[TYPE_INT], NULL);
        break;
    case EXPR_WRITTEN_CHOICE: result = approximate_choice(front, expr); break;
    case EXPR_WRITTEN_CAST:
    case EXPR_WRITTEN_CONSTRUCT: result = stand_in_for(front, expr, expr->typed.written); break;
    case EXPR_WRITTEN_CALL:
    case EXPR_WRITTEN_UNARY:
    case EXPR_WRITTEN_BINARY: result = approximate_operation(front, expr); break;
    default: break;
    }
    return result && !expr_is_error(result) && !expr_is_dependent(result) ? result : NULL;
}

Type *expr_accessed_type(Front *front, Expr *object, bool arrow) {
    Trap trap;
    trap_begin(front, &trap);
    front->unevaluated++;
    object = approximate(front, object);
    if (object && arrow && !type_is_dependent(object->type))
        object = expr_follow_arrow(front, object->location, object);
    front->unevaluated--;
    trap_end(front, &trap);
    if (!object || expr_is_error(object)) return NULL;
    if (!arrow) return object->type;
    return object->type->kind == TYPE_POINTER ? object->type->base : NULL;
}
