// Operators in expressions ([over.match.oper]): member, non-member, rewritten and built-in candidates. Of the endless
// built-in candidates, only those are made that the operands' own types and conversion functions could select.
#include "front/meaning/overload.h"

typedef Array(Type *) TypeSet;

typedef struct {
    Overloads set;
    Operator op; // OPERATOR_NONE for ?:
    Expr *operands[2];
    TypeSet types[2]; // what each operand is or converts to, as declared
    bool is_binary;
} OperatorSearch;

static bool is_overloadable(const Expr *operand) {
    return type_is_class(operand->type) || operand->type->kind == TYPE_ENUM;
}
static bool has_class_operand(const OperatorSearch *search) {
    return type_is_class(search->operands[0]->type) || (search->is_binary && type_is_class(search->operands[1]->type));
}

// ---- Built-in candidates.

static void type_set_add(Front *front, TypeSet *set, Type *type) {
    array_for_each (known, set)
        if (*known == type) return;
    array_push(&front->context->scratch, set, type);
}

// False for a class that converts to nothing.
static bool gather_types(Front *front, Expr *operand, TypeSet *set) {
    Type *type = operand->type;
    if (!type_is_class(type)) {
        type_set_add(front, set, operand->category == VALUE_LVALUE ? type_lvalue_reference(front, type) : type);
        return true;
    }
    if (!type_is_complete(front, type, operand->location) || !type->decl->record.has_conversions) return false;
    DeclList functions = class_conversions(front, type->decl);
    for (uint32_t i = 0; i < functions.count; i++) {
        Decl *function = functions.items[i];
        if (function->kind == DECL_TEMPLATE)
            type_set_add(front, set, front->types[TYPE_INT]);
        else if (function_require_result(front, function, operand->location))
            type_set_add(front, set, function->type->base);
    }
    return true;
}

static void add_builtin(OperatorSearch *search, Type *left, Type *right) {
    Overloads *set = &search->set;
    Type *types[] = {left, right};
    Conversion conversions[2] = {0};
    array_for_each (known, &set->candidates)
        if (known->operands[0] == left && known->operands[1] == right) return;
    bool is_logical = search->op == OPERATOR_NOT || search->op == OPERATOR_AND || search->op == OPERATOR_OR;
    for (uint32_t i = 0; i < set->arguments.count; i++) {
        if (!types[i]) continue; // the zero of a postfix operator
        conversions[i] = conversion_find(set->front, search->operands[i], types[i], is_logical ? CONVERT_EXPLICIT : 0);
        if (conversions[i].kind == CONVERSION_NONE) return;
    }
    Candidate *candidate = overloads_push(set, NULL);
    memcpy(candidate->operands, types, sizeof types);
    memcpy(candidate->conversions, conversions, set->arguments.count * sizeof(Conversion));
}

// The promoted arithmetic types that the operand reaches at least as well as any other.
static TypeSet best_arithmetic_types(OperatorSearch *search, unsigned index, bool integral) {
    Front *front = search->set.front;
    Expr *operand = search->operands[index];
    TypeSet all = {0}, best = {0};
    array_for_each (declared, &search->types[index]) {
        Type *type = type_without_reference(*declared);
        if (!type_is_numeric(type)) continue;
        bool needs_integer = integral && type_is_floating(type);
        if (needs_integer && !type_is_class(operand->type)) continue;
        type_set_add(front, &all, needs_integer ? front->types[TYPE_INT] : type_promoted(front, type));
    }
    Conversion *conversions = scratch_array(front, Conversion, all.count);
    for (uint32_t i = 0; i < all.count; i++) conversions[i] = conversion_find(front, operand, all.items[i], 0);
    for (uint32_t i = 0; i < all.count; i++) {
        bool is_beaten = conversions[i].kind == CONVERSION_NONE;
        for (uint32_t j = 0; j < all.count && !is_beaten; j++)
            is_beaten = conversion_compare(front, &conversions[j], &conversions[i]) > 0;
        if (!is_beaten) type_set_add(front, &best, all.items[i]);
    }
    return best;
}

static void add_arithmetic(OperatorSearch *search, bool integral) {
    TypeSet left = best_arithmetic_types(search, 0, integral);
    if (!search->is_binary) {
        array_for_each (a, &left) add_builtin(search, *a, NULL);
        return;
    }
    TypeSet right = best_arithmetic_types(search, 1, integral);
    array_for_each (a, &left)
        array_for_each (b, &right) add_builtin(search, *a, *b);
}

static void add_updates(OperatorSearch *search) {
    Front *front = search->set.front;
    Operator op = search->op;
    bool is_step = !search->is_binary;
    TypeSet right = is_step ? (TypeSet){0} : best_arithmetic_types(search, 1, op >= OPERATOR_REMAINDER_ASSIGN);
    array_for_each (left, &search->types[0]) {
        if ((*left)->kind != TYPE_LVALUE_REFERENCE || type_is_const((*left)->base)) continue;
        bool is_pointer = (*left)->base->kind == TYPE_POINTER;
        if (!is_pointer && !type_is_arithmetic((*left)->base)) continue;
        if (is_step)
            add_builtin(search, *left, NULL);
        else if (!is_pointer)
            array_for_each (type, &right) add_builtin(search, *left, *type);
        else if (op <= OPERATOR_SUBTRACT_ASSIGN)
            add_builtin(search, *left, front->types[TYPE_LONG]);
    }
}

// The candidates for one type, other than an arithmetic one, that operand `index` converts to.
static void add_for_type(OperatorSearch *search, unsigned index, Type *type) {
    Type *difference = search->set.front->types[TYPE_LONG];
    Operator op = search->op;
    bool is_pointer = type->kind == TYPE_POINTER;
    if (operator_is_comparison(op) || op == OPERATOR_NONE) {
        if (type_is_scalar(type) && !type_is_arithmetic(type)) add_builtin(search, type, type);
    } else if (is_pointer && (op == OPERATOR_ADD || op == OPERATOR_SUBSCRIPT)) {
        add_builtin(search, index ? difference : type, index ? type : difference);
    } else if (is_pointer && op == OPERATOR_SUBTRACT) {
        add_builtin(search, type, type);
        if (!index) add_builtin(search, type, difference);
    } else if (is_pointer && (op == OPERATOR_DEREFERENCE || op == OPERATOR_PLUS)) {
        add_builtin(search, type, NULL);
    } else if (is_pointer && op == OPERATOR_ARROW_STAR && !index) {
        add_builtin(search, type, search->operands[1]->type->unqualified);
    }
}

static void add_builtins(OperatorSearch *search) {
    Front *front = search->set.front;
    Operator op = search->op;
    if (op == OPERATOR_ASSIGN || op == OPERATOR_COMMA || op == OPERATOR_ADDRESS) return;
    for (unsigned i = 0; i <= search->is_binary; i++)
        if (!gather_types(front, search->operands[i], &search->types[i])) return;
    if (op == OPERATOR_NOT || op == OPERATOR_AND || op == OPERATOR_OR) {
        add_builtin(search, front->types[TYPE_BOOL], search->is_binary ? front->types[TYPE_BOOL] : NULL);
    } else if (operator_is_compound(op) || op >= OPERATOR_PRE_INCREMENT) {
        add_updates(search);
    } else {
        if (op != OPERATOR_SUBSCRIPT && op != OPERATOR_DEREFERENCE && op != OPERATOR_ARROW_STAR)
            add_arithmetic(search,
                           (op >= OPERATOR_REMAINDER && op <= OPERATOR_SHIFT_RIGHT) || op == OPERATOR_COMPLEMENT);
        for (unsigned i = 0; i <= search->is_binary; i++)
            array_for_each (type, &search->types[i])
                add_for_type(search, i, type_decay(front, type_without_reference(*type)));
    }
}

// A built-in candidate needs a user-defined conversion for a class, so it loses to a function that needs none at all.
static bool beats_builtins(const OperatorSearch *search) {
    array_for_each (candidate, &search->set.candidates) {
        bool is_exact = !candidate->failure && has_class_operand(search);
        for (uint32_t i = 0; is_exact && i < search->set.arguments.count; i++)
            is_exact = candidate->conversions[i].kind == CONVERSION_STANDARD &&
                       (candidate->conversions[i].rank == RANK_EXACT || type_is_class(search->operands[i]->type));
        if (is_exact) return true;
    }
    return false;
}

static bool convert_class_operands(Front *front, Operator op, Expr **operands, Type *const *types) {
    for (unsigned i = 0; i < 2; i++) {
        if (!types[i] || !type_is_class(operands[i]->type)) continue;
        bool is_logical = op == OPERATOR_NOT || op == OPERATOR_AND || op == OPERATOR_OR;
        operands[i] = initialize(front, types[i], operands[i], is_logical ? INITIALIZE_DIRECT : 0);
        if (expr_is_error(operands[i])) return false;
    }
    return true;
}

bool convert_conditional_operands(Front *front, SourceLocation location, Expr **operands) {
    OperatorSearch search = {
        .set = {.front = front, .location = location}, .operands = {operands[0], operands[1]}, .is_binary = true};
    search.set.arguments = (ExprList){search.operands, 2};
    overloads_begin(&search.set);
    add_builtins(&search);
    Candidate best = overloads_choose(&search.set) ? *search.set.best : (Candidate){0};
    overloads_end(&search.set);
    return best.operands[0] && convert_class_operands(front, OPERATOR_NONE, operands, best.operands);
}

// ---- Operator functions.

// The operator whose functions can stand in for this one in C++20, or OPERATOR_NONE.
static Operator rewritten_operator(Front *front, Operator op) {
    if (front->standard < 20 || !operator_is_comparison(op)) return OPERATOR_NONE;
    return op <= OPERATOR_NOT_EQUAL ? OPERATOR_EQUAL : OPERATOR_THREE_WAY;
}

static bool is_member_only(Operator op) {
    return op == OPERATOR_ASSIGN || op == OPERATOR_SUBSCRIPT || op == OPERATOR_DOT_STAR;
}

static DeclList lookup_visible(Front *front, Operator op) {
    if (is_member_only(op)) return (DeclList){0};
    DeclList found = lookup_operator(front, operator_function_name(front, op)).found;
    Operator other = rewritten_operator(front, op);
    DeclList more =
        other && other != op ? lookup_operator(front, operator_function_name(front, other)).found : (DeclList){0};
    if (!more.count) return found;
    DeclList both = {0};
    for (uint32_t i = 0; i < found.count + more.count; i++)
        decl_list_add(front, &both, i < found.count ? found.items[i] : more.items[i - found.count]);
    return both;
}

// Where no operand is a class, a function must take one of them as the enumeration that it is.
static bool may_take_enum(Decl *function) {
    for (uint32_t i = 0; i < function->type->parameter_count; i++) {
        const Type *type = type_without_reference(function->type->parameters[i]);
        if (type->kind == TYPE_ENUM || (type_is_dependent(type) && type->kind != TYPE_SPECIALIZATION)) return true;
    }
    return false;
}

static void add_non_members(OperatorSearch *search, DeclList found, Name name) {
    DeclList usable = {scratch_array(search->set.front, Decl *, found.count), 0};
    for (uint32_t i = 0; i < found.count; i++) {
        Decl *function = decl_entity(found.items[i]);
        if (function->name != name || function->kind != DECL_FUNCTION || function->type->kind != TYPE_FUNCTION)
            continue;
        if (has_class_operand(search) || may_take_enum(function)) usable.items[usable.count++] = found.items[i];
    }
    overloads_add_all(&search->set, usable);
}

static void add_functions(OperatorSearch *search, Operator op, DeclList visible) {
    Overloads *set = &search->set;
    Front *front = set->front;
    Name name = operator_function_name(front, op);
    Type *left = search->operands[0]->type;
    if (type_is_class(left) && type_is_complete(front, left, set->location)) {
        DeclList members = lookup_in_class(front, left->decl, name, LOOKUP_ORDINARY).found;
        // Members that a using-declaration brought into a class count as its own.
        set->object_class = NULL;
        for (uint32_t i = 0; i < members.count; i++) {
            Decl *owner = members.items[i]->parent;
            if (!set->object_class || type_is_derived_from(front, owner->type, set->object_class->type))
                set->object_class = owner;
        }
        overloads_add_all(set, members);
    }
    if (is_member_only(op)) return;
    add_non_members(search, visible, name);
    add_non_members(search, lookup_for_arguments(front, name, set->arguments), name);
}

static void add_rewritten(OperatorSearch *search, Operator op, DeclList visible, bool reverses) {
    OperatorSearch other = {
        .set = search->set, .operands = {search->operands[reverses], search->operands[!reverses]}, .is_binary = true};
    other.set.arguments.items = other.operands;
    memset(&other.set.candidates, 0, sizeof other.set.candidates);
    add_functions(&other, op, visible);
    array_for_each (candidate, &other.set.candidates) {
        if (candidate->failure) continue;
        Conversion first = candidate->conversions[reverses];
        candidate->conversions[1] = candidate->conversions[!reverses];
        candidate->conversions[0] = first;
        candidate->is_rewritten = true;
        candidate->is_reversed = reverses;
        array_push(&search->set.front->context->scratch, &search->set.candidates, *candidate);
    }
}

// Whether it is the same object whatever is evaluated before it.
static bool is_fixed_place(const Expr *place) {
    while (place->kind == EXPR_MEMBER || place->kind == EXPR_CAST || place->kind == EXPR_DEREFERENCE)
        place = place->operand;
    return place->kind == EXPR_VARIABLE || place->kind == EXPR_THIS;
}

// An overloaded assignment evaluates its right operand first, as a built-in one does.
static Expr *evaluate_right_first(Front *front, Expr *call) {
    if (call->kind != EXPR_CALL || front->unevaluated || call->call.callee->decl->is_builtin) return call;
    Expr **right = &call->call.arguments.items[call->call.arguments.count - 1];
    Expr *left = call->call.object ? call->call.object : call->call.arguments.items[0];
    if (is_fixed_place(left) || !(expr_has_effect(front, left) || expr_has_effect(front, *right))) return call;
    stmt_begin_block(front, call->location);
    Expr *held = hold_value(front, *right);
    *right = expr_is_glvalue(*right) ? held : node_unary(front, EXPR_LOAD, held->type, VALUE_PRVALUE, held);
    if (!expr_is_glvalue(call)) return block_close_with_result(front, call);
    Expr *result = node_dereference(front, block_close_with_result(front, node_address(front, call)));
    result->category = call->category;
    return result;
}

static Expr *call_operator(OperatorSearch *search, const Candidate *best) {
    Front *front = search->set.front;
    SourceLocation location = search->set.location;
    Expr *operands[] = {search->operands[best->is_reversed], search->operands[!best->is_reversed]};
    uint32_t count = search->set.arguments.count;
    Expr *call;
    if (!decl_is_member(best->function))
        call = call_function(front, location, best->function, NULL, (ExprList){operands, count}, false);
    else if (check_member_access(front, best->function, operands[0]->type->decl, location))
        call = call_function(front, location, best->function, operands[0], (ExprList){operands + 1, count - 1}, false);
    else
        return expr_error(front);
    if (search->op == OPERATOR_ASSIGN || operator_is_compound(search->op)) return evaluate_right_first(front, call);
    if (!best->is_rewritten || search->op == OPERATOR_EQUAL || expr_is_error(call)) return call;
    if (search->op == OPERATOR_NOT_EQUAL) return builtin_unary(front, location, OPERATOR_NOT, call);
    Expr *zero = node_literal(front, location, TYPE_INT, 0);
    return resolve_binary(front, location, search->op, best->is_reversed ? zero : call, best->is_reversed ? call : zero,
                          &(DeclList){0});
}

static bool has_viable(const Overloads *set) {
    array_for_each (candidate, &set->candidates)
        if (!candidate->failure) return true;
    return false;
}

static void note_missing_axis(Front *front, const Expr *operand) {
    if (operand->kind == EXPR_VARIABLE && operand->decl->is_builtin && type_is_class(operand->type))
        front_note(front, operand->location, "did you mean '%s.x'?", name_text(front->context, operand->decl->name));
}

static Expr *resolve_operator(Front *front, SourceLocation location, Operator op, Expr *left, Expr *right,
                              const DeclList *known) {
    context_check_stack(front->context, location);
    DeclList visible = known ? *known : lookup_visible(front, op);
    OperatorSearch search = {.set = {.front = front, .location = location, .mode = OVERLOAD_OPERATOR},
                             .op = op,
                             .operands = {left, right},
                             .is_binary = right != NULL};
    if (op >= OPERATOR_POST_INCREMENT) search.operands[1] = expr_integer(front, location, front->types[TYPE_INT], 0);
    search.set.arguments = (ExprList){search.operands, search.operands[1] ? 2 : 1};
    if (!check_arguments(front, search.set.arguments)) return expr_error(front);
    overloads_begin(&search.set);
    add_functions(&search, op, visible);
    Operator other = rewritten_operator(front, op);
    if (other && other != op) add_rewritten(&search, other, visible, false);
    if (other) add_rewritten(&search, other, visible, true);

    Candidate best = {0};
    bool is_builtin =
        !has_viable(&search.set) && (!has_class_operand(&search) || op == OPERATOR_COMMA || op == OPERATOR_ADDRESS);
    if (!is_builtin && !beats_builtins(&search)) add_builtins(&search);
    bool is_chosen = is_builtin || overloads_choose(&search.set);
    if (search.set.best) best = *search.set.best;
    if (!is_chosen) overloads_report(&search.set, "operator function", operator_function_name(front, op));
    for (unsigned i = 0; !is_chosen && i <= search.is_binary; i++) note_missing_axis(front, search.operands[i]);
    overloads_end(&search.set);
    if (best.function) return call_operator(&search, &best);
    if (!is_chosen || !convert_class_operands(front, op, search.operands, best.operands)) return expr_error(front);
    return right ? builtin_binary(front, location, op, search.operands[0], search.operands[1])
                 : builtin_unary(front, location, op, search.operands[0]);
}

static Expr *written_operator(Front *front, ExprKind kind, SourceLocation location, Operator op, Expr *left,
                              Expr *right, const DeclList *visible) {
    Expr *expr = node_written(front, kind, location, expr_flags(left) | expr_flags(right));
    expr->op = op;
    expr->written.left = left;
    expr->written.right = right;
    expr->written.visible = visible ? *visible : lookup_visible(front, op);
    return expr;
}

Expr *resolve_unary(Front *front, SourceLocation location, Operator op, Expr *operand, const DeclList *visible) {
    if (expr_is_error(operand)) return operand;
    if (expr_is_dependent(operand))
        return written_operator(front, EXPR_WRITTEN_UNARY, location, op, operand, NULL, visible);
    if (!is_overloadable(operand) || (op == OPERATOR_ADDRESS && expr_names_member(operand)))
        return builtin_unary(front, location, op, operand);
    return resolve_operator(front, location, op, operand, NULL, visible);
}

static bool is_plain_assignment(Front *front, const Expr *left, const Expr *right) {
    return left->category == VALUE_LVALUE && left->type == right->type->unqualified &&
           !(right->type->qualifiers & QUALIFIER_VOLATILE) && class_plainness(front, left->type->decl) == CLASS_PLAIN;
}

Expr *resolve_binary(Front *front, SourceLocation location, Operator op, Expr *left, Expr *right,
                     const DeclList *visible) {
    if (expr_is_error(left) || expr_is_error(right)) return expr_error(front);
    if (expr_is_dependent(left) || expr_is_dependent(right))
        return written_operator(front, EXPR_WRITTEN_BINARY, location, op, left, right, visible);
    bool is_builtin = op == OPERATOR_ASSIGN
                          ? !type_is_class(left->type) || is_plain_assignment(front, left, right)
                          : op == OPERATOR_DOT_STAR || (!is_overloadable(left) && !is_overloadable(right));
    return is_builtin ? builtin_binary(front, location, op, left, right)
                      : resolve_operator(front, location, op, left, right, visible);
}

Expr *expr_unary(Front *front, SourceLocation location, Operator op, Expr *operand) {
    return resolve_unary(front, location, op, op == OPERATOR_ADDRESS ? expr_as_own_object(front, operand) : operand,
                         NULL);
}

Expr *expr_binary(Front *front, SourceLocation location, Operator op, Expr *left, Expr *right) {
    return resolve_binary(front, location, op, left, right, NULL);
}

Expr *resolve_fold(Front *front, SourceLocation location, Operator op, Expr *left, Expr *right,
                   const DeclList *visible) {
    if ((left && expr_is_error(left)) || (right && expr_is_error(right))) return expr_error(front);
    if (!((expr_flags(left) ^ expr_flags(right)) & EXPR_HAS_PACK))
        return expr_fail(front, location, "exactly one operand of a fold expression must name a parameter pack");
    Expr *fold = written_operator(front, EXPR_FOLD, location, op, left, right, visible);
    fold->flags &= ~EXPR_HAS_PACK;
    return fold;
}

Expr *expr_fold(Front *front, SourceLocation location, Operator op, Expr *left, Expr *right) {
    return resolve_fold(front, location, op, left, right, NULL);
}
