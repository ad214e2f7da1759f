// Makes and walks expression nodes. Nothing here checks its operands.
#include "front/meaning/analysis.h"

#define UP_TO(member) (offsetof(Expr, member) + sizeof(((Expr *)0)->member))

static size_t node_size(ExprKind kind) {
    switch (kind) {
    case EXPR_STRING:
    case EXPR_CAST: // with room for a declared type
    case EXPR_MEMBER:
    case EXPR_MEMBER_AT:
    case EXPR_BINARY:
    case EXPR_COMPARE:
    case EXPR_POINTER_ADD:
    case EXPR_POINTER_DIFFERENCE:
    case EXPR_AND:
    case EXPR_OR:
    case EXPR_COMMA:
    case EXPR_ASSIGN:
    case EXPR_DESTROY:
    case EXPR_AGGREGATE:
    case EXPR_TEMPORARY:
    case EXPR_STATEMENTS:
    case EXPR_ACCESS:
    case EXPR_BRACES:
    case EXPR_PARENTHESES:
    case EXPR_WRITTEN_CAST:
    case EXPR_WRITTEN_CONSTRUCT:
    case EXPR_QUERY:
    case EXPR_PACK_SIZE: return UP_TO(binary);
    case EXPR_CONDITIONAL:
    case EXPR_WRITTEN_CHOICE:
    case EXPR_COMPOUND_ASSIGN:
    case EXPR_DESIGNATED:
    case EXPR_ARRAY: return UP_TO(conditional);
    case EXPR_CALL:
    case EXPR_CONSTRUCT:
    case EXPR_WRITTEN_CALL:
    case EXPR_WRITTEN_UNARY:
    case EXPR_WRITTEN_BINARY:
    case EXPR_FOLD: return UP_TO(call);
    case EXPR_WRITTEN_NEW: return UP_TO(allocation);
    default: return UP_TO(operand);
    }
}

ExpressionState *expression_state_create(Front *front) {
    ExpressionState *state = front->expressions = front_new(front, ExpressionState);
    state->error = node_new(front, EXPR_ERROR, 0, front->types[TYPE_ERROR], VALUE_LVALUE);
    state->move = name_from_string(front->context, "move");
    state->forward = name_from_string(front->context, "forward");
    return state;
}

Expr *expr_error(Front *front) { return expression_state(front)->error; }

Expr *node_new(Front *front, ExprKind kind, SourceLocation location, Type *type, ValueCategory category) {
    Expr *expr = arena_zeroed(front->trees, node_size(kind));
    expr->kind = kind;
    expr->category = category;
    expr->location = location;
    expr->type = type;
    front->context->work++;
    return expr;
}

Expr *node_copy(Front *front, const Expr *expr) { return arena_copy(front->trees, expr, node_size(expr->kind)); }

Expr *node_written(Front *front, ExprKind kind, SourceLocation location, unsigned flags) {
    Expr *expr = node_new(front, kind, location, front->types[TYPE_DEPENDENT], VALUE_PRVALUE);
    expr->flags = flags | EXPR_IS_DEPENDENT;
    return expr;
}

Expr *node_typed(Front *front, ExprKind kind, SourceLocation location, uint8_t op, Type *type, Expr *operand) {
    Expr *expr = node_written(front, kind, location, expr_flags(operand) | (type ? flags_of_holds(type->holds) : 0));
    expr->op = op;
    expr->typed.written = type;
    expr->typed.operand = operand;
    return expr;
}

Expr *node_unary(Front *front, ExprKind kind, Type *type, ValueCategory category, Expr *operand) {
    Expr *expr = node_new(front, kind, operand->location, type, category);
    expr->operand = operand;
    return expr;
}

Expr *node_binary(Front *front, ExprKind kind, SourceLocation location, Operator op, Type *type, Expr *left,
                  Expr *right) {
    Expr *expr = node_new(front, kind, location, type, VALUE_PRVALUE);
    expr->op = op;
    expr->binary.left = left;
    expr->binary.right = right;
    return expr;
}

Expr *node_cast(Front *front, CastKind kind, Type *type, ValueCategory category, Expr *operand) {
    Expr *expr = node_unary(front, EXPR_CAST, type, category, operand);
    expr->op = kind;
    return expr;
}

Expr *node_conditional(Front *front, SourceLocation location, Expr *condition, Expr *then, Expr *otherwise) {
    const Expr *model = then->kind == EXPR_THROW ? otherwise : then;
    Expr *expr = node_new(front, EXPR_CONDITIONAL, location, model->type, model->category);
    expr->conditional.condition = condition;
    expr->conditional.then = then;
    expr->conditional.otherwise = otherwise;
    return expr;
}

Expr *expr_integer(Front *front, SourceLocation location, Type *type, uint64_t value) {
    Expr *expr = node_new(front, EXPR_INTEGER, location, type->unqualified, VALUE_PRVALUE);
    const Type *underlying = type->kind == TYPE_ENUM ? type_underlying(type) : type;
    // An enumeration that is still being defined has no underlying type yet.
    const FundamentalType *traits =
        underlying && type_is_integer(underlying) ? &fundamental_types[underlying->kind] : 0;
    if (traits && traits->size < 8)
        value = traits->is_signed ? (uint64_t)bits_sign_extend(value, traits->size * 8)
                                  : bits_truncate(value, traits->size * 8);
    expr->integer = value;
    return expr;
}

Expr *node_literal(Front *front, SourceLocation location, TypeKind kind, uint64_t value) {
    Expr *expr = expr_integer(front, location, front->types[kind], value);
    expr->flags |= EXPR_IS_LITERAL;
    return expr;
}

Expr *node_wide_integer(Front *front, SourceLocation location, Type *type, WideInteger value) {
    Type *underlying = type_underlying(type);
    bool is_wide = underlying && (underlying->kind == TYPE_INT128 || underlying->kind == TYPE_UNSIGNED_INT128);
    if (!is_wide || (value >= 0 && value <= INT64_MAX)) return expr_integer(front, location, type, (uint64_t)value);
    Type *bits = front->types[TYPE_UNSIGNED_INT128];
    Expr *high = node_binary(front, EXPR_BINARY, location, OPERATOR_SHIFT_LEFT, bits,
                             expr_integer(front, location, bits, (uint64_t)(value >> 64)),
                             expr_integer(front, location, front->types[TYPE_INT], 64));
    Expr *low = expr_integer(front, location, bits, (uint64_t)value);
    return convert_arithmetic(front, node_binary(front, EXPR_BINARY, location, OPERATOR_BIT_OR, bits, high, low), type);
}

Expr *node_bool(Front *front, SourceLocation location, bool value) {
    return expr_integer(front, location, front->types[TYPE_BOOL], value);
}

Expr *node_float(Front *front, SourceLocation location, Type *type, double value) {
    Expr *expr = node_new(front, EXPR_FLOAT, location, type, VALUE_PRVALUE);
    expr->floating = value;
    return expr;
}

Expr *node_string(Front *front, SourceLocation location, const char *text) {
    size_t size = strlen(text) + 1;
    Type *type = type_array(front, type_qualified(front, front->types[TYPE_CHAR], QUALIFIER_CONST), size);
    Expr *expr = node_new(front, EXPR_STRING, location, type, VALUE_LVALUE);
    expr->string.bytes = arena_copy(&front->context->arena, text, size);
    expr->string.size = (uint32_t)size;
    return expr;
}

void note_use(Front *front, Decl *decl) {
    if (UNLIKELY(front->watches_host_code) && !front->unevaluated && !front->discarded &&
        (decl->kind == DECL_FUNCTION || decl->parent->kind != DECL_FUNCTION))
        decl_list_add(front, &front->watched, decl);
}

Expr *node_variable(Front *front, SourceLocation location, Decl *variable) {
    Expr *expr = node_new(front, EXPR_VARIABLE, location, type_without_reference(variable->type), VALUE_LVALUE);
    expr->decl = variable;
    note_use(front, variable);
    return expr;
}

Expr *node_function(Front *front, SourceLocation location, Decl *function) {
    Expr *expr = node_new(front, EXPR_FUNCTION, location, function->type, VALUE_LVALUE);
    expr->decl = function;
    note_use(front, function);
    return expr;
}

Expr *node_member(Front *front, SourceLocation location, Expr *object, Decl *field) {
    Expr *expr = node_new(front, EXPR_MEMBER, location, field->type, object->category);
    unsigned inherited = object->type->qualifiers & (field->field.is_mutable ? QUALIFIER_VOLATILE : QUALIFIER_CV);
    if (type_is_reference(field->type)) {
        expr->type = field->type->base;
        expr->category = VALUE_LVALUE;
    } else if (inherited) {
        expr->type = type_qualified(front, field->type, inherited);
    }
    expr->member.object = object;
    expr->member.decl = field;
    return expr;
}

Expr *node_address(Front *front, Expr *object) {
    return node_unary(front, EXPR_ADDRESS, type_pointer(front, object->type), VALUE_PRVALUE, object);
}

Expr *node_dereference(Front *front, Expr *pointer) {
    return node_unary(front, EXPR_DEREFERENCE, pointer->type->base, VALUE_LVALUE, pointer);
}

Expr *node_element(Front *front, Expr *array, uint64_t index) {
    Expr *first = convert_to_prvalue(front, array);
    Expr *offset = expr_integer(front, array->location, front->types[TYPE_LONG], index);
    Expr *element = node_dereference(
        front, node_binary(front, EXPR_POINTER_ADD, array->location, OPERATOR_ADD, first->type, first, offset));
    element->category = array->category;
    return element;
}

Expr *node_as_xvalue(Front *front, Expr *object) {
    return node_cast(front, CAST_NO_OP, object->type, VALUE_XVALUE, object);
}

Expr *node_with_declared_type(Front *front, Expr *expr, Type *declared) {
    if (!front->unevaluated || expr_is_error(expr)) return expr;
    expr = node_cast(front, CAST_NO_OP, expr->type, expr->category, expr);
    expr->flags |= EXPR_HAS_DECLARED_TYPE;
    expr->typed.written = declared;
    return expr;
}

void node_set_result(Expr *expr, Type *declared) {
    if (type_is_reference(declared)) {
        expr->type = declared->base;
        bool is_lvalue = declared->kind == TYPE_LVALUE_REFERENCE || declared->base->kind == TYPE_FUNCTION;
        expr->category = is_lvalue ? VALUE_LVALUE : VALUE_XVALUE;
    } else {
        expr->type = type_is_class(declared) || declared->kind == TYPE_ARRAY ? declared : declared->unqualified;
        expr->category = VALUE_PRVALUE;
    }
}

Expr node_stand_in(SourceLocation location, Type *declared) {
    Expr expr = {.kind = EXPR_PLACEHOLDER, .location = location};
    node_set_result(&expr, declared);
    return expr;
}

Expr *expr_placeholder(Front *front, SourceLocation location, Type *type) {
    if (type->kind != TYPE_VOID) type = type_rvalue_reference(front, type);
    Expr expr = node_stand_in(location, type);
    return node_copy(front, &expr);
}

ExprList list_copy(Front *front, ExprList list) {
    if (!list.count) return (ExprList){0};
    return (ExprList){arena_copy(&front->context->arena, list.items, list.count * sizeof(Expr *)), list.count};
}

bool list_has_error(ExprList list) {
    for (uint32_t i = 0; i < list.count; i++)
        if (expr_is_error(list.items[i])) return true;
    return false;
}

unsigned list_flags(ExprList list) {
    unsigned flags = 0;
    for (uint32_t i = 0; i < list.count; i++) flags |= list.items[i]->flags;
    return flags & EXPR_INHERITED_FLAGS;
}

ExprChildren expr_children(const Expr *expr) {
    switch ((ExprKind)expr->kind) {
    case EXPR_LOAD:
    case EXPR_CAST:
    case EXPR_ADDRESS:
    case EXPR_DEREFERENCE:
    case EXPR_MEMBER:
    case EXPR_UNARY:
    case EXPR_DESTROY:
    case EXPR_TEMPORARY:
    case EXPR_FULL:
    case EXPR_THROW:
    case EXPR_ACCESS:
    case EXPR_WRITTEN_UNARY:
    case EXPR_WRITTEN_CAST:
    case EXPR_WRITTEN_CONSTRUCT:
    case EXPR_WRITTEN_DELETE:
    case EXPR_QUERY:
    case EXPR_PACK_SIZE:
    case EXPR_EXPANSION: return (ExprChildren){{expr->operand}};
    case EXPR_MEMBER_AT:
    case EXPR_BINARY ... EXPR_COMMA:
    case EXPR_ASSIGN:
    case EXPR_COMPOUND_ASSIGN:
    case EXPR_WRITTEN_BINARY:
    case EXPR_DESIGNATED:
    case EXPR_FOLD: return (ExprChildren){{expr->binary.left, expr->binary.right}};
    case EXPR_CONDITIONAL:
    case EXPR_WRITTEN_CHOICE:
        return (ExprChildren){{expr->conditional.condition, expr->conditional.then, expr->conditional.otherwise}};
    case EXPR_CALL:
    case EXPR_CONSTRUCT:
    case EXPR_WRITTEN_CALL: return (ExprChildren){{expr->call.callee, expr->call.object}, expr->call.arguments};
    case EXPR_ARRAY: return (ExprChildren){{expr->array.filler}, expr->array.items};
    case EXPR_STATEMENTS: return (ExprChildren){{expr->statements.result}};
    case EXPR_BRACES:
    case EXPR_PARENTHESES: return (ExprChildren){.list = expr->list};
    case EXPR_WRITTEN_NEW:
        return (ExprChildren){{expr->allocation.bound, expr->allocation.initializer}, expr->allocation.placement};
    default: return (ExprChildren){0};
    }
}

bool expr_find(Front *front, Expr *expr, WalkStep (*visit)(Front *front, Expr *expr, void *state), void *state) {
    Arena *scratch = &front->context->scratch;
    ArenaMark mark = arena_mark(scratch);
    Array(Expr *) pending = {0};
    WalkStep step = WALK_SKIP;
    for (; expr; expr = pending.count ? array_pop(&pending) : NULL) {
        front->context->work++;
        step = visit(front, expr, state);
        if (step == WALK_FOUND) break;
        if (step == WALK_SKIP) continue;
        ExprChildren children = expr_children(expr);
        for (size_t i = 0; i < COUNT_OF(children.fixed); i++)
            if (children.fixed[i]) array_push(scratch, &pending, children.fixed[i]);
        array_append(scratch, &pending, children.list.items, children.list.count);
        if (expr->kind != EXPR_AGGREGATE) continue;
        for (uint32_t i = 0; i < expr->aggregate.count; i++)
            array_push(scratch, &pending, expr->aggregate.parts[i].value);
    }
    arena_release(scratch, mark);
    return step == WALK_FOUND;
}

Decl *expr_bit_field(const Expr *expr) {
    while (expr_is_glvalue(expr)) {
        switch (expr->kind) {
        case EXPR_MEMBER: return expr->member.decl->field.is_bit_field ? expr->member.decl : NULL;
        case EXPR_ASSIGN:
        case EXPR_COMPOUND_ASSIGN: expr = expr->binary.left; break;
        case EXPR_COMMA: expr = expr->binary.right; break;
        case EXPR_CAST:
            if (expr->op != CAST_NO_OP) return NULL;
            expr = expr->operand;
            break;
        default: return NULL;
        }
    }
    return NULL;
}

bool expr_is_null_constant(const Expr *expr) {
    return expr->type->kind == TYPE_NULLPTR || ((expr->flags & EXPR_IS_LITERAL) && expr->integer == 0);
}

const char *operator_spelling(Operator op) {
    static const char *const spellings[] = {
#define X(name, spelling, mangling) spelling,
        FRONT_OPERATORS(X)
#undef X
    };
    return spellings[op];
}

Name operator_function_name(Front *front, Operator op) {
    Name *name = &expression_state(front)->operator_names[op];
    if (!*name) {
        char text[32] = "operator";
        const char *spelling = operator_spelling(op);
        memcpy(text + strlen("operator"), spelling, strlen(spelling) + 1);
        *name = name_from_string(front->context, text);
    }
    return *name;
}

Expr *expr_zero_as_null(Front *front, Expr *value, const Type *target) {
    if (target->kind != TYPE_POINTER || value->kind != EXPR_INTEGER || value->integer || front->trap ||
        !type_is_integer(value->type))
        return value;
    value = node_copy(front, value);
    value->flags |= EXPR_IS_LITERAL;
    return value;
}
