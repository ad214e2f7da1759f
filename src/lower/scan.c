// One walk over a body before it is lowered. It finds the locals whose address is needed, since all other scalars can
// be SSA variables from the start, and counts the cleanups that are live at each label, which a goto must know.
// It also finds a local that can be built in place of the function's result.
#include "lower/state.h"

// What the consumer of a glvalue does with it.
typedef enum { USE_READ, USE_WRITE, USE_ADDRESS } Use;

static void scan_statement(Lowering *lowering, Stmt *stmt);
static void scan_expression(Lowering *lowering, Expr *expr, Use use);

// An initializer that is a glvalue binds a reference, so USE_ADDRESS suits any operand.
static void scan_list(Lowering *lowering, ExprList list) {
    for (uint32_t i = 0; i < list.count; i++) scan_expression(lowering, list.items[i], USE_ADDRESS);
}

static Use use_by_cast(const Expr *cast, Use use) {
    if (cast->op == CAST_NO_OP) return use;
    return cast->op == CAST_TO_VOID || cast->op == CAST_BITS ? USE_READ : USE_ADDRESS;
}

// Scans all operands but one, and returns that one with its use, so that chains of any length take no stack.
static Expr *scan_operands(Lowering *lowering, Expr *expr, Use *use) {
    switch (expr->kind) {
    case EXPR_VARIABLE:
        if (*use == USE_ADDRESS && expr->decl->variable.is_local)
            lower_local(lowering, expr->decl)->is_addressed = true;
        return NULL;
    case EXPR_LOAD: *use = USE_READ; return expr->operand;
    case EXPR_FULL: return expr->operand;
    case EXPR_CAST: *use = use_by_cast(expr, *use); return expr->cast.operand;
    case EXPR_ADDRESS:
    case EXPR_DEREFERENCE:
    case EXPR_UNARY: *use = USE_ADDRESS; return expr->operand;
    case EXPR_TEMPORARY:
        lowering->frame.scope_level += expr->member.decl && (expr->flags & EXPR_IS_EXTENDED);
        // fall through
    case EXPR_MEMBER:
    case EXPR_DESTROY: *use = USE_ADDRESS; return expr->member.object;
    case EXPR_COMMA:
        scan_expression(lowering, expr->binary.right, *use);
        *use = USE_READ;
        return expr->binary.left;
    case EXPR_ASSIGN:
    case EXPR_COMPOUND_ASSIGN:
        scan_expression(lowering, expr->binary.right, USE_READ);
        *use = *use == USE_ADDRESS && expr_is_glvalue(expr) ? USE_ADDRESS : USE_WRITE;
        return expr->binary.left;
    case EXPR_MEMBER_AT:
    case EXPR_BINARY:
    case EXPR_COMPARE:
    case EXPR_POINTER_ADD:
    case EXPR_POINTER_DIFFERENCE:
    case EXPR_AND:
    case EXPR_OR: scan_expression(lowering, expr->binary.right, USE_READ); return expr->binary.left;
    case EXPR_CONDITIONAL: // Each arm can be read by itself, but to write one takes its address.
        *use = *use == USE_READ ? USE_READ : USE_ADDRESS;
        scan_expression(lowering, expr->conditional.condition, USE_READ);
        scan_expression(lowering, expr->conditional.then, *use);
        return expr->conditional.otherwise;
    case EXPR_CALL:
    case EXPR_CONSTRUCT:
        scan_expression(lowering, expr->call.callee, USE_ADDRESS);
        scan_list(lowering, expr->call.arguments);
        *use = USE_ADDRESS;
        return expr->call.object;
    case EXPR_AGGREGATE:
        for (uint32_t i = 0; i < expr->aggregate.count; i++)
            scan_expression(lowering, expr->aggregate.parts[i].value, USE_ADDRESS);
        return NULL;
    case EXPR_ARRAY: scan_list(lowering, expr->array.items); return expr->array.filler;
    case EXPR_STATEMENTS:
        lowering->frame.nesting++;
        scan_statement(lowering, expr->statements.block);
        lowering->frame.nesting--;
        return expr->statements.result;
    default: return NULL;
    }
}

static void scan_expression(Lowering *lowering, Expr *expr, Use use) {
    if (expr) context_check_stack(lowering->context, expr->location);
    while (expr) expr = scan_operands(lowering, expr, &use);
}

static void scan_label(Lowering *lowering, const Label *label) {
    if (lowering->labels.count <= label->index)
        array_extend(&lowering->context->arena, &lowering->labels, label->index + 1 - lowering->labels.count);
    lowering->labels.items[label->index] =
        (JumpTarget){.level = lowering->frame.scope_level, .nesting = lowering->frame.nesting};
}

static void scan_variable(Lowering *lowering, Stmt *stmt) {
    Decl *variable = stmt->variable.decl;
    if (variable->variable.is_local)
        scan_expression(lowering, variable_initializer(lowering->front, variable, stmt->location), USE_ADDRESS);
    scan_expression(lowering, stmt->variable.cleanup, USE_READ);
    lowering->frame.scope_level += stmt->variable.cleanup != NULL;
}

// The variable that an initializer copies or moves, or null.
static Decl *copied_variable(const Expr *expr) {
    bool is_constructed = expr && expr->kind == EXPR_CONSTRUCT && expr->call.arguments.count == 1 &&
                          expr->call.callee->decl->function.special != SPECIAL_NONE;
    if (!is_constructed && !(expr && expr->kind == EXPR_LOAD)) return NULL;
    const Expr *source = is_constructed ? expr->call.arguments.items[0] : expr->operand;
    while (source->kind == EXPR_CAST && source->op == CAST_NO_OP) source = source->cast.operand;
    return source->kind == EXPR_VARIABLE && source->decl->type == expr->type->unqualified ? source->decl : NULL;
}

static void scan_return(Lowering *lowering, Expr *result) {
    Frame *frame = &lowering->frame;
    Decl *variable = copied_variable(result);
    if (!variable || (frame->named_result && frame->named_result != variable)) frame->has_other_result = true;
    frame->named_result = variable;
    scan_expression(lowering, result, USE_ADDRESS);
}

static void scan_statement(Lowering *lowering, Stmt *stmt) {
    for (; stmt && stmt->kind == STMT_IF; stmt = stmt->branch.otherwise) {
        scan_expression(lowering, stmt->branch.condition, USE_READ);
        scan_statement(lowering, stmt->branch.then);
    }
    if (!stmt) return;
    context_check_stack(lowering->context, stmt->location);
    uint32_t level = lowering->frame.scope_level;
    switch (stmt->kind) {
    case STMT_CLEANUP: lowering->frame.scope_level++; // fall through
    case STMT_EXPRESSION: scan_expression(lowering, stmt->expr, USE_READ); break;
    case STMT_RETURN: scan_return(lowering, stmt->expr); break;
    case STMT_VARIABLE: scan_variable(lowering, stmt); break;
    case STMT_LABEL: scan_label(lowering, stmt->label); break;
    case STMT_BLOCK:
        for (Stmt *inner = stmt->first; inner; inner = inner->next) scan_statement(lowering, inner);
        lowering->frame.scope_level = level;
        break;
    case STMT_INITIALIZE:
        scan_expression(lowering, stmt->initialize.target, USE_WRITE);
        scan_expression(lowering, stmt->initialize.value, USE_ADDRESS);
        break;
    case STMT_LOOP:
        scan_statement(lowering, stmt->loop.declaration);
        scan_expression(lowering, stmt->loop.condition, USE_READ);
        scan_statement(lowering, stmt->loop.body);
        scan_expression(lowering, stmt->loop.step, USE_READ);
        lowering->frame.scope_level = level;
        break;
    case STMT_SWITCH:
        scan_expression(lowering, stmt->selection.value, USE_READ);
        scan_statement(lowering, stmt->selection.body);
        break;
    case STMT_ASSEMBLY:
        for (uint32_t i = 0; i < stmt->assembly->operand_count; i++)
            scan_expression(lowering, stmt->assembly->operands[i].value, USE_WRITE);
        break;
    default: break;
    }
}

// A named result must be made once and live until the function returns, as nothing here destroys it.
void lower_scan_body(Lowering *lowering, Stmt *body) {
    Frame *frame = &lowering->frame;
    scan_statement(lowering, body);
    Decl *result = frame->named_result;
    frame->named_result = NULL;
    if (!result || frame->has_other_result || lowering->labels.count || !result->variable.is_local ||
        result->attributes || lower_shape(lowering, result->type)->passing < PASS_COPY)
        return;
    for (Stmt *outer = body->first; outer; outer = outer->next) {
        // The statements as written may lie in a block of their own within the body.
        while (outer->kind == STMT_BLOCK && !outer->next && outer->first) outer = outer->first;
        if (outer->kind == STMT_VARIABLE && outer->variable.decl == result) frame->named_result = result;
    }
}
