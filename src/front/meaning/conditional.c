// The conditional operator ([expr.cond]): brings its two arms to one type and category.
#include "front/meaning/overload.h"

// The type, maybe a reference, that makes `from` match `to`; or null.
static Type *matching_target(Front *front, Expr *from, const Expr *to) {
    bool is_related = reference_relation(front, to->type, from->type) != REFERENCE_UNRELATED;
    if (expr_is_glvalue(to) && (is_related ? from->category == to->category : type_is_class(from->type))) {
        Type *reference = to->category == VALUE_LVALUE ? type_lvalue_reference(front, to->type)
                                                       : type_rvalue_reference(front, to->type);
        Conversion binding = conversion_find(front, from, reference, 0);
        bool is_direct = is_related || (binding.function && type_is_reference(binding.function->type->base) &&
                                        reference_relation(front, to->type, binding.function->type->base->base) ==
                                            REFERENCE_COMPATIBLE);
        if (binding.kind != CONVERSION_NONE && is_direct) return reference;
    }
    if (!type_is_class(from->type) && !type_is_class(to->type)) return NULL;
    if (is_related) return qualifiers_include(to->type->qualifiers, from->type->qualifiers) ? to->type : NULL;
    if (type_is_derived_from(front, to->type, from->type)) return NULL;
    Type *target = type_is_class(to->type) ? to->type : type_decay(front, to->type);
    return conversion_exists(front, from, target) ? target : NULL;
}

static Expr *convert_arm(Front *front, Expr *arm, Type *target) {
    arm = initialize(front, target, arm, 0);
    if (expr_is_error(arm) || arm->type == type_without_reference(target)) return arm;
    if (expr_is_glvalue(arm)) return node_cast(front, CAST_NO_OP, target->base, arm->category, arm);
    arm = node_copy(front, arm);
    arm->type = target;
    return arm;
}

// Returns false if each arm converts to the other.
static bool match_arms(Front *front, Expr **arms) {
    if (arms[0]->type == arms[1]->type) return true;
    if (!type_is_class(arms[0]->type) && !type_is_class(arms[1]->type) &&
        arms[0]->type->unqualified != arms[1]->type->unqualified)
        return true;
    Type *first = matching_target(front, arms[0], arms[1]), *second = matching_target(front, arms[1], arms[0]);
    if (first && second) return false;
    if (first) arms[0] = convert_arm(front, arms[0], first);
    if (second) arms[1] = convert_arm(front, arms[1], second);
    return true;
}

// Returns false, quietly, if the arms have nothing in common.
static bool unify_arms(Front *front, SourceLocation location, Expr **arms) {
    if (arms[0]->kind == EXPR_THROW || arms[1]->kind == EXPR_THROW) return true;
    if (arms[0]->type->kind == TYPE_VOID || arms[1]->type->kind == TYPE_VOID) return arms[0]->type == arms[1]->type;
    if (!match_arms(front, arms)) return false;
    if (expr_is_error(arms[0]) || expr_is_error(arms[1])) return true;
    bool is_same = arms[0]->type == arms[1]->type;
    if (is_same && arms[0]->category == arms[1]->category && !expr_bit_field(arms[0]) && !expr_bit_field(arms[1]))
        return true;
    if (type_is_class(arms[0]->type) && arms[0]->type->unqualified == arms[1]->type->unqualified) {
        Type *type = type_qualified(front, arms[0]->type, arms[1]->type->qualifiers);
        for (unsigned i = 0; i < 2; i++) arms[i] = convert_arm(front, arms[i], type);
        return true;
    }
    if ((type_is_class(arms[0]->type) || type_is_class(arms[1]->type)) &&
        !convert_conditional_operands(front, location, arms))
        return false;
    for (unsigned i = 0; i < 2; i++) arms[i] = convert_to_prvalue(front, arms[i]);
    return arms[0]->type == arms[1]->type || convert_to_common_type(front, &arms[0], &arms[1]);
}

// GNU's `a ?: b` evaluates `a` once.
static Expr *conditional_without_middle(Front *front, SourceLocation location, Expr *condition, Expr *otherwise) {
    condition = convert_to_prvalue(front, condition);
    if (expr_is_error(condition)) return condition;
    if (!type_is_scalar(condition->type))
        return expr_fail(front, location, "'?:' with no middle operand needs a scalar condition");
    stmt_begin_block(front, location);
    Expr *value = convert_to_prvalue(front, hold_value(front, condition));
    return block_close_with_result(front, expr_conditional(front, location, value, value, otherwise));
}

Expr *expr_conditional(Front *front, SourceLocation location, Expr *condition, Expr *then, Expr *otherwise) {
    if (expr_is_error(condition) || (then && expr_is_error(then)) || expr_is_error(otherwise)) return expr_error(front);
    unsigned flags = expr_flags(condition) | expr_flags(then) | expr_flags(otherwise);
    if (flags) {
        Expr *expr = node_written(front, EXPR_WRITTEN_CHOICE, location, flags);
        expr->conditional.condition = condition;
        expr->conditional.then = then;
        expr->conditional.otherwise = otherwise;
        return expr;
    }
    if (!then) return conditional_without_middle(front, location, condition, otherwise);
    condition = expr_to_bool(front, condition);
    Expr *arms[] = {expr_settle(front, then), expr_settle(front, otherwise)};
    if (expr_is_error(condition) || list_has_error((ExprList){arms, 2})) return expr_error(front);
    if (!unify_arms(front, location, arms))
        return expr_fail(front, location, "the operands of '?:' have no common type: %T and %T", then->type,
                         otherwise->type);
    if (list_has_error((ExprList){arms, 2})) return expr_error(front);
    return node_conditional(front, location, condition, arms[0], arms[1]);
}
