// Blocks and simple statements. In a template they keep their expressions as written.
#include "front/constant/constant.h"
#include "front/meaning/body.h"
#include "front/meaning/overload.h"

bool is_in_template(Front *front) { return front->body && front->body->is_templated; }

Stmt *stmt_new(Front *front, StmtKind kind, SourceLocation location) {
    size_t pointers = kind == STMT_LOOP || kind == STMT_SWITCH || kind == STMT_RANGE_FOR             ? 5
                      : kind == STMT_IF || kind == STMT_CASE                                         ? 3
                      : kind == STMT_VARIABLE || kind == STMT_DECLARATION || kind == STMT_INITIALIZE ? 2
                                                                                                     : 1;
    Stmt *stmt = arena_zeroed(front->trees, offsetof(Stmt, expr) + pointers * sizeof(void *));
    stmt->kind = kind;
    stmt->location = location;
    front->context->work++;
    return stmt;
}

void stmt_begin_block(Front *front, SourceLocation location) {
    ExpressionState *state = expression_state(front);
    OpenBlock *open = state->spare_blocks ? state->spare_blocks : front_new(front, OpenBlock);
    state->spare_blocks = open->outer;
    Stmt *block = stmt_new(front, STMT_BLOCK, location);
    *open = (OpenBlock){state->block, block, &block->first, .protected = front->body ? front->body->protected : NULL};
    state->block = open;
}

Stmt *block_close(Front *front) {
    ExpressionState *state = expression_state(front);
    OpenBlock *open = state->block;
    for (Body *body = front->body; body && body->protected != open->protected; body->protected = body->protected->outer)
        body->protected->end = ++body->time;
    state->block = open->outer;
    open->outer = state->spare_blocks;
    state->spare_blocks = open;
    return open->block;
}

Stmt *stmt_end_block(Front *front) {
    Stmt *block = block_close(front), *first = block->first;
    return first && !first->next && first->kind == STMT_IF ? first : block;
}

Expr *block_close_with_result(Front *front, Expr *result) {
    Stmt *block = block_close(front);
    if (result && expr_is_error(result)) return result;
    Expr *expr = node_new(front, EXPR_STATEMENTS, block->location, result ? result->type : front->types[TYPE_VOID],
                          VALUE_PRVALUE);
    expr->statements.block = block;
    expr->statements.result = result;
    return expr;
}

void stmt_append(Front *front, Stmt *stmt) {
    if (!stmt) return;
    OpenBlock *open = expression_state(front)->block;
    *open->tail = stmt;
    open->tail = &stmt->next;
}

static Stmt *append_with_expression(Front *front, StmtKind kind, SourceLocation location, Expr *expr) {
    Stmt *stmt = stmt_new(front, kind, location);
    stmt->expr = expr;
    stmt_append(front, stmt);
    return stmt;
}

void append_evaluation(Front *front, Expr *expr) {
    append_with_expression(front, STMT_EXPRESSION, expr->location, expr);
}

void append_initialization(Front *front, Expr *target, Expr *value, unsigned flags) {
    if (value->kind == EXPR_UNINITIALIZED) return;
    Stmt *stmt = stmt_new(front, STMT_INITIALIZE, value->location);
    stmt->flags = flags;
    stmt->initialize.target = target;
    stmt->initialize.value = value;
    stmt_append(front, stmt);
}

void stmt_expression(Front *front, Expr *expr) {
    expr = check_expanded(front, expr);
    if (expr->kind == EXPR_NAME && expr->name->lookup.found.count && !expr_is_dependent(expr))
        front_warning(front, expr->location, "this names %N without calling it", expr->name->name);
    Expr *discarded = is_in_template(front) ? expr : expr_finish(front, convert_to_void(front, expr));
    Stmt *stmt = append_with_expression(front, STMT_EXPRESSION, expr->location, discarded);
    ExpressionState *state = expression_state(front);
    state->last_statement = stmt;
    state->last_written = expr;
}

Expr *expr_statements(Front *front, SourceLocation location, Stmt *block) {
    if (block->kind != STMT_BLOCK) {
        stmt_begin_block(front, location);
        stmt_append(front, block);
        block = block_close(front);
    }
    Expr *expr = is_in_template(front)
                     ? node_written(front, EXPR_STATEMENTS, location, 0)
                     : node_new(front, EXPR_STATEMENTS, location, front->types[TYPE_VOID], VALUE_PRVALUE);
    expr->statements.block = block;
    const ExpressionState *state = expression_state(front);
    Stmt **last = &block->first;
    while (*last && (*last)->next) last = &(*last)->next;
    if (expr_is_dependent(expr) || !*last || *last != state->last_statement ||
        state->last_written->type->kind == TYPE_VOID)
        return expr;
    *last = NULL;
    Expr *value = convert_to_prvalue(front, state->last_written);
    value = expr_finish(front, initialize(front, value->type->unqualified, value, 0));
    expr->type = value->type;
    expr->statements.result = value;
    return expr_is_error(value) ? value : expr;
}

Stmt *variable_statement(Front *front, Decl *variable) {
    Stmt *stmt = stmt_new(front, STMT_VARIABLE, variable->location);
    stmt->variable.decl = variable;
    Type *element = type_innermost_element(variable->type);
    if (is_in_template(front) || !variable->variable.is_local || !type_is_class(element) ||
        element->decl->state != STATE_DEFINED)
        return stmt;
    stmt->variable.cleanup = destroy_object(front, node_variable(front, variable->location, variable));
    if (stmt->variable.cleanup && front->body) protect_from_jumps(front, variable);
    return stmt;
}

void stmt_declaration(Front *front, Decl *decl) {
    if (decl->kind == DECL_VARIABLE && (is_in_template(front) || !decl->is_extern)) {
        stmt_append(front, variable_statement(front, decl));
        if (decl->variable.bindings.count && !is_in_template(front) && decl->variable.is_local)
            variable_decompose(front, decl);
    } else if (is_in_template(front)) {
        Stmt *stmt = stmt_new(front, STMT_DECLARATION, decl->location);
        stmt->variable.decl = decl;
        stmt_append(front, stmt);
    }
}

Expr *stmt_condition_variable(Front *front, Decl *variable) {
    return expr_of_declaration(front, variable->location, variable);
}

// ---- return

void deduce_result(Front *front, SourceLocation location, Expr *value) {
    Decl *function = front->body->function;
    Type *declared = function->function.declared_result, *type = front->types[TYPE_VOID];
    if (value && value->kind == EXPR_BRACES)
        value = expr_fail(front, location, "a return type cannot be deduced from an initializer list");
    if (value && (value->type->kind != TYPE_VOID || declared->kind != TYPE_AUTO)) {
        type = expr_is_error(value) ? value->type : deduce_auto(front, declared, value);
    } else if (declared->kind != TYPE_AUTO) {
        front_error(front, location, "the return type %T cannot be deduced without a value", declared);
        type = front->types[TYPE_ERROR];
    }
    Type *earlier = function->type->base;
    if (earlier->holds & HOLDS_AUTO)
        function->type = type_function_with(front, function->type, type, function->type->function);
    else if (earlier != type && !type_is_error(earlier) && !type_is_error(type))
        front_error(front, location, "this return deduces %T, but an earlier one deduced %T", type, earlier);
}

// A local that is returned is moved if that is possible, and else copied.
static Expr *initialize_result(Front *front, Type *type, Expr *value) {
    const Decl *local = value->kind == EXPR_VARIABLE ? value->decl : NULL;
    bool is_movable =
        local && local->variable.is_local && type_is_class(value->type) && !type_is_reference(type) &&
        (!type_is_reference(local->type) || (front->standard >= 20 && local->type->kind == TYPE_RVALUE_REFERENCE)) &&
        !(value->type->qualifiers & QUALIFIER_VOLATILE) && !class_plainness(front, value->type->decl);
    if (is_movable) {
        Trap trap;
        trap_begin(front, &trap);
        Expr *moved = initialize(front, type, node_as_xvalue(front, value), 0);
        if (trap_end(front, &trap)) return moved;
    }
    return initialize(front, type, value, 0);
}

static Expr *returned_value(Front *front, SourceLocation location, Expr *value) {
    Decl *function = front->body->function;
    if (function->function.declared_result) deduce_result(front, location, value);
    Type *type = function->type->base;
    if (type_is_error(type) || (value && expr_is_error(value))) return expr_error(front);
    if (type->kind != TYPE_VOID) {
        if (value) return expr_finish(front, initialize_result(front, type, value));
        bool is_error = !type_is_scalar(type) || function->is_constexpr; // nvcc lets the others pass
        (is_error ? front_error : front_warning)(front, location, "%D must return a value of type %T", function, type);
        return is_error ? expr_error(front) : initialize_by_default(front, location, type, 0);
    }
    if (value && value->type->kind != TYPE_VOID)
        return expr_fail(front, value->location, "%D returns 'void', so it cannot return a value", function);
    return value ? expr_finish(front, value) : NULL;
}

void stmt_return(Front *front, SourceLocation location, Expr *value) {
    front->body->has_returned = true;
    value = check_expanded(front, value);
    if (!is_in_template(front) && !front->discarded) value = returned_value(front, location, value);
    append_with_expression(front, STMT_RETURN, location, value);
}

// ---- asm

static Expr *assembly_operand(Front *front, const AssemblyOperand *operand, bool is_output) {
    Expr *value = expr_settle(front, operand->value);
    if (expr_is_error(value)) return value;
    if (is_output != (strpbrk(operand->constraint, "=+") != NULL))
        return expr_fail(front, value->location,
                         "in 'asm', the constraint of an output, and only that, starts with '=' or '+'");
    if (is_output) {
        if (value->category == VALUE_LVALUE && !type_is_const(value->type)) return value;
        return expr_fail(front, value->location, "an output of 'asm' must be a modifiable lvalue");
    }
    if (strchr(operand->constraint, 'm')) return convert_to_glvalue(front, value);
    if (strchr(operand->constraint, 'n')) {
        value = constant_fold(front, expr_to_constant(front, value, NULL), "an operand with the constraint \"n\"");
        return value ? value : expr_error(front);
    }
    value = convert_to_prvalue(front, value);
    if (type_is_scalar(value->type) || expr_is_error(value)) return expr_finish(front, value);
    return expr_fail(front, value->location, "an input of 'asm' must be a scalar, not %T", value->type);
}

void stmt_assembly(Front *front, SourceLocation location, const Assembly *written, bool is_volatile) {
    Stmt *stmt = stmt_new(front, STMT_ASSEMBLY, location);
    stmt->flags = is_volatile ? STMT_IS_VOLATILE : 0;
    stmt->assembly = written;
    for (uint32_t i = 0; i < written->operand_count && !is_in_template(front); i++)
        written->operands[i].value = assembly_operand(front, &written->operands[i], i < written->output_count);
    stmt_append(front, stmt);
}

void stmt_try(Front *front, SourceLocation location, Stmt *block) {
    Stmt *stmt = stmt_new(front, STMT_TRY, location);
    stmt->first = block;
    stmt_append(front, stmt);
}

void stmt_handler(Front *front, SourceLocation location, Stmt *block) {
    Stmt *stmt = stmt_new(front, STMT_HANDLER, location);
    stmt->first = block;
    stmt_append(front, stmt);
}
