// The constants that declarations need: bounds, conditions, template arguments and the operands of attributes.
#include "front/constant/constant.h"
#include "front/meaning/declare.h"

static bool evaluate(Front *front, Expr *converted, const char *what, WideInteger *value) {
    if (constant_integer(front, converted, what, value)) return true;
    front_fail(front);
    return false;
}

Type *value_of_integer(Front *front, Expr *expr, Type *type, const char *what, WideInteger *value) {
    Expr *converted = expr_to_constant(front, expr, type);
    return evaluate(front, converted, what, value) ? converted->type->unqualified : NULL;
}

bool value_of_condition(Front *front, Expr *expr, bool *value) {
    WideInteger wide = 0;
    bool is_constant = evaluate(front, expr_to_bool(front, expr), "the condition", &wide);
    *value = wide != 0;
    return is_constant;
}

bool value_of_size(Front *front, Expr *expr, const char *what, uint64_t *value) {
    WideInteger wide;
    if (!value_of_integer(front, expr, NULL, what, &wide)) return false;
    *value = (uint64_t)wide;
    if (wide >= 0 && wide < (WideInteger)LAYOUT_SIZE_LIMIT) return true;
    front_error(front, expr->location, "%s is %s", what, wide < 0 ? "negative" : "too large");
    return false;
}

TemplateArgument argument_of_value(Front *front, Expr *expr) {
    WideInteger value;
    if (expr->kind != EXPR_INTEGER || expr_is_dependent(expr) || !evaluate(front, expr, NULL, &value))
        return argument_of_expression(expr);
    return argument_of_integer(expr->type->unqualified, value);
}

void check_static_assertion(Front *front, SourceLocation location, Expr *condition, Name message) {
    bool holds;
    if (!value_of_condition(front, condition, &holds) || holds) return;
    front_error(front, location, "static assertion failed%s%s", message ? ": " : "",
                name_text(front->context, message));
}

void attribute_set_value(Front *front, Attributes *attributes, AttributeValueKind kind, Expr *expr) {
    AttributeValue *slot = &attributes->values[kind];
    if (expr_is_dependent(expr)) {
        slot->expr = expr;
        return;
    }
    uint64_t value;
    if (!value_of_size(front, expr, "the attribute's operand", &value)) return;
    if (value > INT32_MAX)
        front_error(front, expr->location, "the attribute's operand is too large");
    else if (kind != ATTRIBUTE_ALIGNMENT)
        slot->value = (uint32_t)value;
    else if (value && !bits_is_power_of_two(value))
        front_error(front, expr->location, "the alignment %llu is not a power of 2", value);
    else
        slot->value = MAX(slot->value, (uint32_t)value);
}
