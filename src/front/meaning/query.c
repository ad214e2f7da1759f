// Questions about unevaluated operands: sizeof, alignof, offsetof, noexcept, decltype and the type traits.
#include "front/abi/layout.h"
#include "front/constant/constant.h"
#include "front/meaning/analysis.h"
#include "front/trait.h"

static Expr *size_value(Front *front, SourceLocation location, uint64_t size) {
    return expr_integer(front, location, front->types[TYPE_UNSIGNED_LONG], size);
}

static Expr *measure(Front *front, SourceLocation location, QueryKind query, Type *type, const Expr *operand) {
    const char *what = query == QUERY_SIZEOF ? "the operand of 'sizeof'" : "the operand of 'alignof'";
    type = type_without_reference(type);
    if (query == QUERY_ALIGNOF) type = type_innermost_element(type);
    if (type->kind == TYPE_FUNCTION || (operand && expr_bit_field(operand)))
        return expr_fail(front, location, "%s cannot be a %s", what,
                         type->kind == TYPE_FUNCTION ? "function" : "bit-field");
    if (type->kind == TYPE_VOID && !front->trap) {
        front_warning(front, location, "%s is 'void', which counts as one byte", what);
        return size_value(front, location, 1);
    }
    if (!type_require_complete(front, type, location, what)) return expr_error(front);
    if (query == QUERY_SIZEOF) return size_value(front, location, layout_size(front, type));
    Decl *object = !operand                         ? NULL
                   : operand->kind == EXPR_VARIABLE ? operand->decl
                   : operand->kind == EXPR_MEMBER   ? operand->member.decl
                                                    : NULL;
    return size_value(front, location,
                      object && !type_is_reference(object->type) ? layout_decl_alignment(front, object)
                                                                 : layout_alignment(front, type));
}

// Of a subobject, from the placeholder at the root of the expression. An index need not be constant.
static Expr *subobject_offset(Front *front, SourceLocation location, const Expr *expr) {
    uint64_t fixed = 0;
    Expr *sum = size_value(front, location, 0);
    for (; expr->kind != EXPR_PLACEHOLDER; expr = expr->operand) {
        if (expr->kind == EXPR_MEMBER && !expr->member.decl->field.is_bit_field) {
            fixed += layout_field_offset(front, expr->member.decl);
        } else if (expr->kind == EXPR_CAST && expr->op == CAST_TO_BASE) {
            fixed += layout_base_offset(front, expr->operand->type->decl, expr->type->decl);
        } else if (expr->kind == EXPR_POINTER_ADD) {
            Expr *stride = size_value(front, location, layout_size(front, expr->type->base));
            Expr *index = convert_arithmetic(front, expr->binary.right, stride->type);
            sum = builtin_binary(front, location, OPERATOR_ADD, sum,
                                 builtin_binary(front, location, OPERATOR_MULTIPLY, index, stride));
        } else if (expr->kind != EXPR_DEREFERENCE && !(expr->kind == EXPR_CAST && expr->op == CAST_DECAY)) {
            return expr_fail(front, location, "the member in 'offsetof' has no fixed offset");
        }
    }
    return builtin_binary(front, location, OPERATOR_ADD, sum, size_value(front, location, fixed));
}

static Expr *offset_of(Front *front, SourceLocation location, Type *type, ExprList path) {
    Expr *member = expr_placeholder(front, location, type_lvalue_reference(front, type));
    for (uint32_t i = 0; i < path.count; i++) {
        Expr *step = path.items[i];
        member = step->kind == EXPR_DESIGNATED
                     ? access_by_name(front, step->location, member, step->designated.name, NULL)
                     : builtin_binary(front, step->location, OPERATOR_SUBSCRIPT, member, step);
        if (expr_is_error(member)) return member;
    }
    return subobject_offset(front, location, member);
}

Expr *expr_of_run_time_type(Front *front, SourceLocation location, Type *declared, const char *keyword) {
    const Decl *function = current_function(front);
    if (!declared || (function && !(function->function.space & SPACE_HOST) && !front->unevaluated))
        return expr_fail(front, location, "%s is not supported in device code", keyword);
    Expr *expr = node_new(front, EXPR_RUN_TIME_TYPE, location, NULL, VALUE_PRVALUE);
    node_set_result(expr, declared);
    return expr;
}

static Expr *type_identity(Front *front, SourceLocation location) {
    Type *info = decl_as_type(lookup_in_std(front, "type_info"));
    Type *type = info ? type_lvalue_reference(front, type_qualified(front, info, QUALIFIER_CONST)) : NULL;
    return expr_of_run_time_type(front, location, type, "typeid");
}

Expr *expr_query(Front *front, SourceLocation location, QueryKind query, Type *type, Expr *operand) {
    if ((type && type_is_error(type)) || (operand && expr_is_error(operand))) return expr_error(front);
    if ((type && type_is_dependent(type)) || expr_flags(operand))
        return node_typed(front, EXPR_QUERY, location, query, type, operand);
    if (query == QUERY_TYPEID) return type_identity(front, location);
    if (query == QUERY_OFFSETOF) return offset_of(front, location, type, operand->list);
    front->unevaluated++;
    if (operand) operand = query == QUERY_NOEXCEPT ? convert_to_void(front, operand) : expr_settle(front, operand);
    front->unevaluated--;
    if (operand && expr_is_error(operand)) return operand;
    if (query == QUERY_NOEXCEPT) return node_bool(front, location, !expr_may_throw(front, operand));
    return measure(front, location, query, operand ? operand->type : type, operand);
}

Expr *expr_trait(Front *front, SourceLocation location, uint8_t trait, TemplateArguments *operands) {
    if (!operands || (operands->holds & HOLDS_ERROR)) return expr_error(front);
    if (flags_of_holds(operands->holds)) {
        Expr *expr = node_written(front, EXPR_TRAIT, location, flags_of_holds(operands->holds));
        expr->op = trait;
        expr->trait = operands;
        return expr;
    }
    bool value;
    return trait_evaluate(front, trait, operands, location, &value) ? node_bool(front, location, value)
                                                                    : expr_error(front);
}

Expr *expr_throw(Front *front, SourceLocation location, Expr *operand) {
    if (operand && expr_is_error(operand)) return operand;
    Expr *expr = node_new(front, EXPR_THROW, location, front->types[TYPE_VOID], VALUE_PRVALUE);
    expr->flags = expr_flags(operand);
    expr->operand = operand;
    return expr;
}

static Type *dependent_decltype(Front *front, Expr *operand) {
    bool is_plain_name = operand->kind == EXPR_VARIABLE && operand->decl->kind != DECL_BINDING &&
                         !(operand->flags & (EXPR_IS_PARENTHESIZED | EXPR_HAS_PACK));
    Type *declared = is_plain_name ? operand->decl->type : NULL;
    if (declared && !type_is_dependent(declared) && !type_has_placeholder(declared) && declared->kind != TYPE_ARRAY)
        return declared;
    return type_intern(front, &(Type){.kind = TYPE_DECLTYPE, .expr = operand});
}

Type *expr_decltype(Front *front, Expr *operand) {
    if (expr_is_dependent(operand)) return dependent_decltype(front, operand);
    operand = expr_settle(front, operand);
    if (expr_is_error(operand)) return operand->type;
    if (!(operand->flags & EXPR_IS_PARENTHESIZED)) {
        if (operand->flags & EXPR_HAS_DECLARED_TYPE) return operand->typed.written;
        if (operand->kind == EXPR_VARIABLE || operand->kind == EXPR_FUNCTION) return operand->decl->type;
        if (operand->kind == EXPR_MEMBER) return operand->member.decl->type;
    }
    if (!expr_is_glvalue(operand)) return operand->type;
    return operand->category == VALUE_LVALUE ? type_lvalue_reference(front, operand->type)
                                             : type_rvalue_reference(front, operand->type);
}

// Of the statements that spell out new and delete.
static bool statement_may_throw(Front *front, const Stmt *stmt) {
    for (; stmt; stmt = stmt->next) {
        Expr *expr = stmt->kind == STMT_VARIABLE     ? stmt->variable.decl->variable.initializer
                     : stmt->kind == STMT_INITIALIZE ? stmt->initialize.value
                     : stmt->kind == STMT_EXPRESSION ? stmt->expr
                                                     : NULL;
        const Stmt *inner = stmt->kind == STMT_BLOCK  ? stmt->first
                            : stmt->kind == STMT_IF   ? stmt->branch.then
                            : stmt->kind == STMT_LOOP ? stmt->loop.body
                                                      : NULL;
        if ((expr && expr_may_throw(front, expr)) || statement_may_throw(front, inner)) return true;
    }
    return false;
}

static bool call_may_throw(Front *front, const Expr *callee) {
    if (callee->kind == EXPR_FUNCTION) return !function_is_noexcept(front, callee->decl);
    return !(callee->type->kind == TYPE_POINTER ? callee->type->base : callee->type)->function.is_noexcept;
}

static WalkStep find_throw(Front *front, Expr *expr, void *state) {
    (void)state;
    bool throws = expr->kind == EXPR_THROW;
    if (expr->kind == EXPR_CALL || expr->kind == EXPR_CONSTRUCT) throws = call_may_throw(front, expr->call.callee);
    if (expr->kind == EXPR_DESTROY || expr->kind == EXPR_TEMPORARY)
        throws = expr->member.decl && !function_is_noexcept(front, expr->member.decl);
    if (expr->kind == EXPR_STATEMENTS) throws = statement_may_throw(front, expr->statements.block);
    return throws ? WALK_FOUND : WALK_DESCEND;
}

bool expr_may_throw(Front *front, Expr *expr) { return expr_find(front, expr, find_throw, NULL); }

static WalkStep find_effect(Front *front, Expr *expr, void *state) {
    (void)front, (void)state;
    bool acts = (expr->kind >= EXPR_ASSIGN && expr->kind <= EXPR_DESTROY) || expr->kind == EXPR_STATEMENTS;
    return acts ? WALK_FOUND : WALK_DESCEND;
}

bool expr_has_effect(Front *front, Expr *expr) { return expr_find(front, expr, find_effect, NULL); }

static WalkStep find_call(Front *front, Expr *expr, void *state) {
    (void)front, (void)state;
    return expr->kind == EXPR_CALL || expr->kind == EXPR_CONSTRUCT || expr->kind == EXPR_DESTROY ? WALK_FOUND
                                                                                                 : WALK_DESCEND;
}

bool expr_is_trivial(Front *front, Expr *expr) { return !expr_find(front, expr, find_call, NULL); }
