// The built-in <=>, and the bodies of defaulted comparisons, spelled out with ordinary comparisons.
#include "front/meaning/analysis.h"

static const char *const category_names[] = {"partial_ordering", "weak_ordering", "strong_ordering"};
enum { CATEGORY_PARTIAL, CATEGORY_WEAK, CATEGORY_STRONG };

static Type *category_type(Front *front, SourceLocation location, unsigned category) {
    Decl *decl = lookup_in_std(front, category_names[category]);
    if (decl && decl_as_type(decl)) return decl_as_type(decl);
    front_error(front, location, "'<=>' needs std::%s: include <compare>", category_names[category]);
    return front->types[TYPE_ERROR];
}

static Expr *category_value(Front *front, SourceLocation location, Type *type, const char *text) {
    if (type_is_error(type)) return expr_error(front);
    NameReference name = {.name = name_from_string(front->context, text), .location = location, .qualifier = type};
    name.lookup = lookup_in_type(front, type, name.name, LOOKUP_ORDINARY, location);
    return initialize(front, type, expr_name(front, &name), 0);
}

Expr *builtin_three_way(Front *front, SourceLocation location, Expr *left, Expr *right) {
    bool is_partial = type_is_floating(left->type);
    Type *type = category_type(front, location, is_partial ? CATEGORY_PARTIAL : CATEGORY_STRONG);
    stmt_begin_block(front, location);
    Expr *a = hold_value(front, left), *b = hold_value(front, right);
    static const struct {
        Operator op;
        const char *name;
    } outcomes[] = {{OPERATOR_GREATER, "greater"}, {OPERATOR_EQUAL, "equivalent"}, {OPERATOR_LESS, "less"}};
    Expr *result = category_value(front, location, type, is_partial ? "unordered" : "greater");
    for (size_t i = !is_partial; i < COUNT_OF(outcomes); i++)
        result = expr_conditional(front, location, builtin_binary(front, location, outcomes[i].op, a, b),
                                  category_value(front, location, type, outcomes[i].name), result);
    return block_close_with_result(front, result);
}

typedef struct {
    Front *front;
    SourceLocation location;
    Operator op;
    Type *category; // the result of a <=>, unless it is to be deduced
    Array(Expr *) results;
} Comparison;

// A <=> whose result is given takes a part that has only == and <.
static Expr *order_from_operators(const Comparison *comparison, Expr *a, Expr *b) {
    Front *front = comparison->front;
    SourceLocation location = comparison->location;
    Type *type = comparison->category;
    Expr *result = category_value(front, location, type, "greater");
    if (type == category_type(front, location, CATEGORY_PARTIAL))
        result = expr_conditional(front, location, expr_binary(front, location, OPERATOR_LESS, b, a), result,
                                  category_value(front, location, type, "unordered"));
    result = expr_conditional(front, location, expr_binary(front, location, OPERATOR_LESS, a, b),
                              category_value(front, location, type, "less"), result);
    return expr_conditional(front, location, expr_binary(front, location, OPERATOR_EQUAL, a, b),
                            category_value(front, location, type, "equivalent"), result);
}

static Expr *compare_values(const Comparison *comparison, Expr *a, Expr *b) {
    Front *front = comparison->front;
    Trap trap;
    if (comparison->category) trap_begin(front, &trap);
    Expr *result = expr_binary(front, comparison->location, comparison->op, a, b);
    return !comparison->category || trap_end(front, &trap) ? result : order_from_operators(comparison, a, b);
}

static void compare_part(Comparison *comparison, Expr *a, Expr *b) {
    Front *front = comparison->front;
    if (a->type->kind == TYPE_ARRAY && !type_require_complete(front, a->type, comparison->location, "a compared field"))
        return;
    if (a->type->kind != TYPE_ARRAY)
        array_push(&front->context->arena, &comparison->results, compare_values(comparison, a, b));
    for (uint64_t i = 0; a->type->kind == TYPE_ARRAY && i < a->type->length; i++)
        compare_part(comparison, node_element(front, a, i), node_element(front, b, i));
}

static void compare_parts(Comparison *comparison, Expr *a, Expr *b) {
    Front *front = comparison->front;
    const ClassDecl *record = &a->type->decl->record;
    if (record->is_union && record->fields.count)
        front_error(front, comparison->location, "a defaulted comparison cannot compare the union %T", a->type);
    for (uint32_t i = 0; i < record->base_count; i++)
        compare_part(comparison, convert_to_base(front, a, record->bases[i].type->decl),
                     convert_to_base(front, b, record->bases[i].type->decl));
    for (uint32_t i = 0; i < record->fields.count; i++) {
        Decl *field = record->fields.items[i];
        if (!field_is_padding(field))
            (field->name ? compare_part : compare_parts)(comparison, node_member(front, a->location, a, field),
                                                         node_member(front, b->location, b, field));
    }
}

static Type *common_category(const Comparison *comparison) {
    unsigned weakest = CATEGORY_STRONG;
    array_for_each (result, &comparison->results)
        for (unsigned i = 0; i < weakest; i++)
            if (type_is_class((*result)->type) &&
                !strcmp(name_text(comparison->front->context, (*result)->type->decl->name), category_names[i]))
                weakest = i;
    return category_type(comparison->front, comparison->location, weakest);
}

static Expr *compare_with_zero(Front *front, Operator op, Expr *order) {
    Expr *zero = node_literal(front, order->location, TYPE_INT, 0);
    return expr_binary(front, order->location, op, order, zero);
}

static void return_first_difference(const Comparison *comparison, Type *type) {
    Front *front = comparison->front;
    SourceLocation location = comparison->location;
    if (type->holds & HOLDS_AUTO) type = common_category(comparison);
    array_for_each (result, &comparison->results) {
        Decl *order = hidden_variable_new(front, location, type);
        variable_initialize(front, order, expr_cast(front, location, STYLE_STATIC, type, *result), true);
        stmt_declaration(front, order);
        if (type_is_error(type)) return;
        Stmt *test =
            stmt_if(front, location,
                    compare_with_zero(front, OPERATOR_NOT_EQUAL, node_variable(front, location, order)), false);
        stmt_begin_block(front, location);
        stmt_return(front, location, node_variable(front, location, order));
        test->branch.then = stmt_end_block(front);
    }
    stmt_return(front, location, category_value(front, location, type, "equivalent"));
}

static Comparison comparison_of(Front *front, const Decl *function) {
    Comparison comparison = {front, function->location, OPERATOR_EQUAL};
    while (comparison.op < OPERATOR_THREE_WAY && operator_function_name(front, comparison.op) != function->name)
        comparison.op++;
    return comparison;
}

void settle_defaulted_comparison(Front *front, Decl *function) {
    Comparison comparison = comparison_of(front, function);
    if (operator_function_name(front, comparison.op) != function->name) return;
    function->function.is_deletion_known = true;
    if (comparison.op == OPERATOR_THREE_WAY ? !(function->type->base->holds & HOLDS_AUTO)
                                            : comparison.op != OPERATOR_EQUAL)
        return;
    Type *record = type_qualified(front, type_without_reference(function->type->parameters[0]), QUALIFIER_CONST);
    if (!type_is_class(record) || !type_is_complete(front, record, function->location)) return;
    Activity activity;
    activity_begin(front, &activity, ACTIVITY_DEFINE, function, function->location);
    Trap trap;
    trap_begin(front, &trap);
    front->unevaluated++;
    Expr *object = expr_placeholder(front, function->location, type_lvalue_reference(front, record));
    compare_parts(&comparison, object, object);
    function->function.is_deleted = !trap_end(front, &trap);
    activity_end(front, &activity);
}

void define_comparison(Front *front, Decl *function) {
    Comparison comparison = comparison_of(front, function);
    SourceLocation location = function->location;
    DeclList parameters = function->function.parameters;
    Expr *a = parameters.count == 2 ? node_variable(front, location, parameters.items[0])
                                    : node_dereference(front, expr_this(front, location));
    Expr *b = node_variable(front, location, parameters.items[parameters.count - 1]);
    if (comparison.op == OPERATOR_NOT_EQUAL) {
        stmt_return(front, location,
                    expr_unary(front, location, OPERATOR_NOT, expr_binary(front, location, OPERATOR_EQUAL, a, b)));
    } else if (comparison.op == OPERATOR_THREE_WAY) {
        if (type_is_class(function->type->base)) comparison.category = function->type->base->unqualified;
        compare_parts(&comparison, a, b);
        return_first_difference(&comparison, function->type->base);
    } else if (comparison.op != OPERATOR_EQUAL) {
        stmt_return(front, location,
                    compare_with_zero(front, comparison.op, expr_binary(front, location, OPERATOR_THREE_WAY, a, b)));
    } else {
        compare_parts(&comparison, a, b);
        Expr *all = node_bool(front, location, true);
        array_for_each (result, &comparison.results) all = builtin_binary(front, location, OPERATOR_AND, all, *result);
        stmt_return(front, location, all);
    }
}
