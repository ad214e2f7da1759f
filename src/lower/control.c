// Control flow within expressions, and cleanups. Cleanups form one stack, and each jump out of a scope runs its own
// copy of those that it passes. A temporary made under a condition sets a bit in a mask of its full-expression, which
// the cleanup tests and clears.
#include "lower/builtin.h"

enum { CONDITIONAL_TEMPORARY_LIMIT = 64 };

static bool belongs_to_scope(const Cleanup *cleanup) {
    return cleanup->expr || cleanup->temporary->flags & EXPR_IS_EXTENDED;
}

void lower_push_cleanup(Lowering *lowering, Cleanup cleanup) {
    cleanup.level = (lowering->cleanups.count ? array_last(&lowering->cleanups).level : 0) + belongs_to_scope(&cleanup);
    cleanup.nesting = lowering->frame.nesting;
    array_push(&lowering->context->arena, &lowering->cleanups, cleanup);
}

static void run_cleanup(Lowering *lowering, Cleanup cleanup) {
    IrBuilder *builder = lowering->builder;
    if (!builder->block) return;
    if (cleanup.expr) {
        lower_effects(lowering, cleanup.expr);
        return;
    }
    IrBlockId done = cleanup.flag ? ir_new_block(builder) : 0;
    if (done) {
        IrBlockId destroy = ir_new_block(builder);
        IrValue mask = ir_get(builder, cleanup.mask);
        IrValue bit = ir_binary_constant(builder, IR_AND, mask, (uint64_t)1 << (cleanup.flag - 1));
        ir_set(builder, cleanup.mask, ir_binary(builder, IR_XOR, mask, bit)); // for the next element of an array
        ir_branch(builder, ir_compare(builder, IR_NOT_EQUAL, bit, lower_long(lowering, 0)), destroy, done, 0);
        ir_enter_block(builder, destroy);
    }
    lower_destroy(lowering, lower_slot_place(lowering, cleanup.temporary->type, cleanup.slot),
                  cleanup.temporary->member.decl, 0);
    if (done) ir_enter_block(builder, done);
}

void lower_run_cleanups(Lowering *lowering, uint32_t level) {
    for (uint32_t i = lowering->cleanups.count; i > level; i--) run_cleanup(lowering, lowering->cleanups.items[i - 1]);
}

// A temporary is live at a label only if that lies in a statement expression within the temporary's full-expression.
uint32_t lower_cleanups_at_label(const Lowering *lowering, JumpTarget label) {
    uint32_t count = lowering->cleanups.count;
    for (; count; count--) {
        const Cleanup *last = &lowering->cleanups.items[count - 1];
        if (last->level <= label.level && (belongs_to_scope(last) || last->nesting < label.nesting)) break;
    }
    return count;
}

void lower_leave_scope(Lowering *lowering, uint32_t level) {
    lower_run_cleanups(lowering, level);
    lowering->cleanups.count = level;
}

Place lower_materialize(Lowering *lowering, Expr *temporary) {
    IrBuilder *builder = lowering->builder;
    builder->location = temporary->location;
    Cleanup cleanup = {
        .temporary = temporary,
        .slot = lower_new_slot(lowering, temporary->type, 0, layout_alignment(lowering->front, temporary->type))};
    Place place = lower_slot_place(lowering, temporary->type, cleanup.slot);
    lower_initialize(lowering, place, temporary->member.object);
    if (!temporary->member.decl) return place;

    FullExpression *full = lowering->frame.full;
    if (full && full->branch_depth != lowering->frame.branch_depth) {
        if (full->flag_count == CONDITIONAL_TEMPORARY_LIMIT)
            diagnostic_fatal(lowering->context, temporary->location,
                             "one expression makes more than %d temporaries with destructors under conditions",
                             CONDITIONAL_TEMPORARY_LIMIT);
        uint64_t bit = (uint64_t)1 << full->flag_count;
        cleanup.flag = ++full->flag_count;
        cleanup.mask = full->mask;
        ir_set(builder, full->mask, ir_binary_constant(builder, IR_OR, ir_get(builder, full->mask), bit));
    }
    lower_push_cleanup(lowering, cleanup);
    return place;
}

static void lower_full_expression(Lowering *lowering, Expr *expr, Request *request) {
    FullExpression full = {ir_new_variable(lowering->builder, IR_I64), .branch_depth = lowering->frame.branch_depth};
    FullExpression *outer = lowering->frame.full;
    uint32_t level = lowering->cleanups.count;
    ir_set(lowering->builder, full.mask, lower_long(lowering, 0));
    lowering->frame.full = &full;
    lower_request(lowering, expr->operand, request);
    lowering->frame.full = outer;

    // Temporaries that a reference extends stay, for the scope to destroy.
    uint32_t end = lowering->cleanups.count;
    for (uint32_t i = end; i > level; i--)
        if (!belongs_to_scope(&lowering->cleanups.items[i - 1])) run_cleanup(lowering, lowering->cleanups.items[i - 1]);
    for (uint32_t i = level; i < end; i++)
        if (belongs_to_scope(&lowering->cleanups.items[i]))
            lowering->cleanups.items[level++] = lowering->cleanups.items[i];
    lowering->cleanups.count = level;
}

// IR_LIKELY or IR_UNLIKELY, for a condition that is a call of __builtin_expect.
static unsigned expectation(Lowering *lowering, const Expr *expr) {
    if (expr->kind != EXPR_CAST || expr->cast.operand->kind != EXPR_CALL) return 0;
    const Expr *call = expr->cast.operand;
    if (call->call.callee->kind != EXPR_FUNCTION || !lower_builtin_label(call->call.callee->decl)) return 0;
    WideInteger expected;
    if (strcmp(name_text(lowering->context, call->call.callee->decl->name), "__builtin_expect") != 0 ||
        !constant_integer(lowering->front, call->call.arguments.items[1], NULL, &expected))
        return 0;
    return expected ? IR_LIKELY : IR_UNLIKELY;
}

void lower_condition(Lowering *lowering, Expr *expr, IrBlockId if_true, IrBlockId if_false) {
    IrBuilder *builder = lowering->builder;
    context_check_stack(lowering->context, expr->location);
    if (expr->kind == EXPR_UNARY && expr->op == OPERATOR_NOT) {
        lower_condition(lowering, expr->operand, if_false, if_true);
        return;
    }
    if (expr->kind != EXPR_AND && expr->kind != EXPR_OR) {
        ir_branch(builder, lower_value(lowering, expr).low, if_true, if_false, expectation(lowering, expr));
        return;
    }
    uint8_t kind = expr->kind;
    uint32_t base = lowering->spine.count, depth = lowering->frame.branch_depth;
    for (; expr->kind == kind; expr = expr->binary.left)
        array_push(&lowering->context->arena, &lowering->spine, expr->binary.right);
    for (; lowering->spine.count > base; expr = array_pop(&lowering->spine)) {
        IrBlockId next = ir_new_block(builder);
        lower_condition(lowering, expr, kind == EXPR_AND ? next : if_true, kind == EXPR_AND ? if_false : next);
        ir_enter_block(builder, next);
        lowering->frame.branch_depth = depth + 1;
    }
    lower_condition(lowering, expr, if_true, if_false);
    lowering->frame.branch_depth = depth;
}

IrValue lower_logical(Lowering *lowering, Expr *expr) {
    IrBuilder *builder = lowering->builder;
    IrVariable result = ir_new_variable(builder, IR_I1);
    IrBlockId last = ir_new_block(builder), done = ir_new_block(builder);
    bool is_and = expr->kind == EXPR_AND;
    ir_set(builder, result, ir_constant(builder, IR_I1, !is_and));
    lower_condition(lowering, expr->binary.left, is_and ? last : done, is_and ? done : last);
    ir_enter_block(builder, last);
    lowering->frame.branch_depth++;
    ir_set(builder, result, lower_value(lowering, expr->binary.right).low);
    lowering->frame.branch_depth--;
    ir_enter_block(builder, done);
    return ir_get(builder, result);
}

// For a place, `request->place` gathers the alignment that all arms have, where one has less than its type.
static void lower_arm(Lowering *lowering, Expr *arm, Request *request, Place result) {
    Request own = *request;
    lower_request(lowering, arm, &own);
    if (!result.type || arm->kind == EXPR_THROW) return;
    if (own.want == WANT_VALUE) {
        lower_store(lowering, result, own.value);
        return;
    }
    if (own.place.bit_width)
        lower_error(lowering, "a conditional expression that designates a bit-field can only be read");
    if (own.place.alignment && own.place.alignment < lower_alignment(lowering, request->place))
        request->place.alignment = own.place.alignment;
    lower_store(lowering, result, lower_word(lower_address(lowering, own.place)));
}

static void lower_conditional(Lowering *lowering, Expr *expr, Request *request) {
    IrBuilder *builder = lowering->builder;
    Type *type = expr->type;
    Place result = {0};
    if (request->want == WANT_PLACE) request->place = (Place){type};
    if (request->want == WANT_PLACE || (request->want == WANT_VALUE && type->kind != TYPE_VOID)) {
        result.type = request->want == WANT_PLACE ? lowering->front->types[TYPE_UNSIGNED_LONG] : type;
        result.variables[0] = ir_new_variable(builder, lower_word_type(lowering, result.type));
        if (lower_is_wide(result.type)) result.variables[1] = ir_new_variable(builder, IR_I64);
    }
    IrBlockId done = ir_new_block(builder);
    uint32_t depth = lowering->frame.branch_depth;
    for (; expr->kind == EXPR_CONDITIONAL; expr = expr->conditional.otherwise) {
        IrBlockId then = ir_new_block(builder), otherwise = ir_new_block(builder);
        lower_condition(lowering, expr->conditional.condition, then, otherwise);
        lowering->frame.branch_depth = depth + 1;
        ir_enter_block(builder, then);
        lower_arm(lowering, expr->conditional.then, request, result);
        ir_jump(builder, done);
        ir_enter_block(builder, otherwise);
    }
    lower_arm(lowering, expr, request, result);
    lowering->frame.branch_depth = depth;
    ir_enter_block(builder, done);
    if (result.type) request->value = lower_load(lowering, result);
    if (request->want == WANT_PLACE) request->place.address = request->value.low;
}

static void lower_comma(Lowering *lowering, Expr *expr, Request *request) {
    uint32_t base = lowering->spine.count;
    for (; expr->kind == EXPR_COMMA; expr = expr->binary.left)
        array_push(&lowering->context->arena, &lowering->spine, expr->binary.right);
    for (; lowering->spine.count > base; expr = array_pop(&lowering->spine)) lower_effects(lowering, expr);
    lower_request(lowering, expr, request);
}

static void lower_statement_expression(Lowering *lowering, Expr *expr, Request *request) {
    uint32_t level = lowering->cleanups.count;
    lowering->frame.nesting++;
    for (Stmt *stmt = expr->statements.block->first; stmt; stmt = stmt->next) lower_statement(lowering, stmt);
    lowering->frame.nesting--;
    if (expr->statements.result) lower_request(lowering, expr->statements.result, request);
    lower_leave_scope(lowering, level);
}

void lower_sequence(Lowering *lowering, Expr *expr, Request *request) {
    context_check_stack(lowering->context, expr->location);
    switch (expr->kind) {
    case EXPR_COMMA: lower_comma(lowering, expr, request); break;
    case EXPR_CONDITIONAL: lower_conditional(lowering, expr, request); break;
    case EXPR_FULL: lower_full_expression(lowering, expr, request); break;
    case EXPR_STATEMENTS: lower_statement_expression(lowering, expr, request); break;
    case EXPR_THROW:
        diagnostic_error(lowering->context, expr->location, "device code does not support exceptions");
        break;
    case EXPR_RUN_TIME_TYPE:
        diagnostic_fatal(lowering->context, expr->location, "typeid and dynamic_cast are not supported in device code");
    case EXPR_ERROR: context_abandon(lowering->context);
    default: diagnostic_internal(lowering->context, "expression of kind %d cannot be lowered", expr->kind);
    }
}

void lower_request(Lowering *lowering, Expr *expr, Request *request) {
    switch (request->want) {
    case WANT_VALUE: request->value = lower_value(lowering, expr); break;
    case WANT_PLACE: request->place = lower_place(lowering, expr); break;
    case WANT_OBJECT: lower_initialize(lowering, request->place, expr); break;
    case WANT_EFFECTS: lower_effects(lowering, expr); break;
    }
}
