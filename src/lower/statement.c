// Statements to blocks. Loops are tested at the top, as written; the optimizer rotates them.
#include "lower/state.h"

static void lower_variable(Lowering *lowering, const Stmt *stmt) {
    Decl *variable = stmt->variable.decl;
    if (!variable->variable.is_local || lower_is_module_constant(lowering, variable)) return;
    Place place = lower_declare_local(lowering, variable);
    Expr *initializer = variable_initializer(lowering->front, variable, stmt->location);
    if (variable->is_constexpr && variable->variable.value && !lower_is_object(variable->type) &&
        !type_is_reference(variable->type))
        lower_store(lowering, place, lower_constant_value(lowering, variable->variable.value));
    else if (initializer)
        lower_initialize(lowering, place, initializer);
    if (stmt->variable.cleanup && variable != lowering->frame.named_result)
        lower_push_cleanup(lowering, (Cleanup){.expr = stmt->variable.cleanup});
}

static void lower_member_initializer(Lowering *lowering, const Stmt *stmt) {
    Expr *target = stmt->initialize.target;
    Place place = target->kind == EXPR_MEMBER
                      ? lower_field(lowering, lower_place(lowering, target->member.object), target->member.decl)
                      : lower_place(lowering, target);
    lower_initialize(lowering, place, stmt->initialize.value);
}

static void set_table_pointers(Lowering *lowering) {
    Instance instance = lowering->frame.instance;
    const VirtualTable *table = vtable_of(lowering->front, instance.decl->parent, instance.placement);
    for (const VirtualPointer *pointer = table->pointers; pointer < table->pointers + table->pointer_count; pointer++)
        ir_store(
            lowering->builder, IR_SPACE_GENERIC, lower_offset(lowering, lowering->frame.this_value, pointer->offset),
            lower_offset(lowering, lower_virtual_table(lowering, table), (int64_t)pointer->index * LAYOUT_POINTER_SIZE),
            LAYOUT_POINTER_SIZE, 0);
}

static void lower_if(Lowering *lowering, Stmt *stmt) {
    IrBuilder *builder = lowering->builder;
    IrBlockId done = ir_new_block(builder);
    for (; stmt && stmt->kind == STMT_IF; stmt = stmt->branch.otherwise) {
        IrBlockId then = ir_new_block(builder), otherwise = stmt->branch.otherwise ? ir_new_block(builder) : done;
        lower_condition(lowering, stmt->branch.condition, then, otherwise);
        ir_enter_block(builder, then);
        lower_statement(lowering, stmt->branch.then);
        ir_jump(builder, done);
        if (otherwise != done) ir_enter_block(builder, otherwise);
    }
    lower_statement(lowering, stmt);
    ir_enter_block(builder, done);
}

static void jump_out(Lowering *lowering, JumpTarget target) {
    lower_run_cleanups(lowering, target.level);
    ir_jump(lowering->builder, target.block);
}

static void test_loop(Lowering *lowering, Expr *condition) {
    IrBuilder *builder = lowering->builder;
    JumpTarget out = lowering->frame.on_break;
    IrBlockId stay = ir_new_block(builder),
              leave = lowering->cleanups.count > out.level ? ir_new_block(builder) : out.block;
    lower_condition(lowering, condition, stay, leave);
    if (leave != out.block) {
        ir_enter_block(builder, leave);
        jump_out(lowering, out);
    }
    ir_enter_block(builder, stay);
}

static IrLoopHint loop_hint(const Stmt *stmt) {
    IrLoopHint hint = {.location = stmt->location};
    if (stmt->flags & STMT_HAS_UNROLL)
        hint.unroll = stmt->loop.unroll ? (uint32_t)MIN(stmt->loop.unroll->integer, IR_UNROLL_FULLY) : IR_UNROLL_FULLY;
    return hint;
}

static void lower_loop(Lowering *lowering, const Stmt *stmt) {
    IrBuilder *builder = lowering->builder;
    Frame *frame = &lowering->frame;
    JumpTarget outer_break = frame->on_break, outer_continue = frame->on_continue;
    IrBlockId header = ir_new_block(builder);
    bool tests_last = stmt->flags & STMT_TESTS_LAST;
    frame->on_break = (JumpTarget){ir_new_block(builder), lowering->cleanups.count};
    ir_hint_loop(builder, header, loop_hint(stmt));
    ir_enter_block(builder, header);
    lower_statement(lowering, stmt->loop.declaration);
    if (stmt->loop.condition && !tests_last) test_loop(lowering, stmt->loop.condition);
    frame->on_continue = (JumpTarget){ir_new_block(builder), lowering->cleanups.count};
    lower_statement(lowering, stmt->loop.body);
    ir_enter_block(builder, frame->on_continue.block);
    if (stmt->loop.step) lower_effects(lowering, stmt->loop.step);
    if (stmt->loop.condition && tests_last) test_loop(lowering, stmt->loop.condition);
    lower_leave_scope(lowering, frame->on_break.level);
    ir_jump(builder, header);
    ir_enter_block(builder, frame->on_break.block);
    frame->on_break = outer_break;
    frame->on_continue = outer_continue;
}

// GNU's `case first ... last`, and a case of 128 bits, are tests before the switch.
static void branch_on_range(Lowering *lowering, Value value, const Stmt *label, IrBlockId block) {
    IrBuilder *builder = lowering->builder;
    Expr *first = label->label_case.value, *last = label->label_case.last ? label->label_case.last : first;
    IrValue above = lower_compare(lowering, OPERATOR_GREATER_EQUAL, first->type, value, lower_value(lowering, first));
    IrValue below = lower_compare(lowering, OPERATOR_LESS_EQUAL, first->type, value, lower_value(lowering, last));
    IrBlockId next = ir_new_block(builder);
    ir_branch(builder, ir_binary(builder, IR_AND, above, below), block, next, 0);
    ir_enter_block(builder, next);
}

static void lower_switch(Lowering *lowering, const Stmt *stmt) {
    IrBuilder *builder = lowering->builder;
    Frame *frame = &lowering->frame;
    Value selector = lower_value(lowering, stmt->selection.value);
    IrType type = MAX(ir_type_of(builder, selector.low), IR_I32);
    IrValue value = ir_resize(builder, type, selector.low, type_is_signed(stmt->selection.value->type));

    IrBlockId *blocks = arena_new_array(&lowering->context->arena, IrBlockId, stmt->selection.case_count);
    IrCase *cases = arena_new_array(&lowering->context->arena, IrCase, stmt->selection.case_count);
    IrBlockId done = ir_new_block(builder), otherwise = done;
    uint32_t count = 0;
    for (uint32_t i = 0; i < stmt->selection.case_count; i++) {
        const Stmt *label = stmt->selection.cases[i];
        blocks[i] = ir_new_block(builder);
        if (label->flags & STMT_IS_DEFAULT)
            otherwise = blocks[i];
        else if (label->label_case.last || selector.high)
            branch_on_range(lowering, selector, label, blocks[i]);
        else
            cases[count++] = (IrCase){bits_truncate(label->label_case.value->integer, ir_type_bits(type)), blocks[i]};
    }
    ir_switch(builder, value, otherwise, cases, count);

    JumpTarget outer_break = frame->on_break;
    const IrBlockId *outer_blocks = frame->case_blocks;
    frame->on_break = (JumpTarget){done, lowering->cleanups.count};
    frame->case_blocks = blocks;
    lower_statement(lowering, stmt->selection.body);
    ir_enter_block(builder, done);
    frame->on_break = outer_break;
    frame->case_blocks = outer_blocks;
}

static JumpTarget label_target(Lowering *lowering, const Label *label) {
    JumpTarget *target = &lowering->labels.items[label->index];
    if (!target->block) target->block = ir_new_block(lowering->builder);
    return *target;
}

static void lower_goto(Lowering *lowering, const Label *label) {
    JumpTarget target = label_target(lowering, label);
    jump_out(lowering, (JumpTarget){target.block, lower_cleanups_at_label(lowering, target)});
}

void lower_statement(Lowering *lowering, Stmt *stmt) {
    if (!stmt || (stmt->flags & STMT_IS_COMPLETE_ONLY && lowering->frame.instance.variant == MANGLE_BASE)) return;
    IrBuilder *builder = lowering->builder;
    context_check_stack(lowering->context, stmt->location);
    builder->location = stmt->location;
    uint32_t level = lowering->cleanups.count;
    switch (stmt->kind) {
    case STMT_EXPRESSION: lower_effects(lowering, stmt->expr); break;
    case STMT_VARIABLE: lower_variable(lowering, stmt); break;
    case STMT_BLOCK:
        for (Stmt *inner = stmt->first; inner; inner = inner->next) lower_statement(lowering, inner);
        lower_leave_scope(lowering, level);
        break;
    case STMT_CLEANUP: lower_push_cleanup(lowering, (Cleanup){.expr = stmt->expr}); break;
    case STMT_INITIALIZE: lower_member_initializer(lowering, stmt); break;
    case STMT_SET_VTABLES: set_table_pointers(lowering); break;
    case STMT_IF: lower_if(lowering, stmt); break;
    case STMT_LOOP: lower_loop(lowering, stmt); break;
    case STMT_SWITCH: lower_switch(lowering, stmt); break;
    case STMT_CASE: ir_enter_block(builder, lowering->frame.case_blocks[stmt->label_case.index]); break;
    case STMT_BREAK: jump_out(lowering, lowering->frame.on_break); break;
    case STMT_CONTINUE: jump_out(lowering, lowering->frame.on_continue); break;
    case STMT_RETURN: lower_return(lowering, stmt->expr); break;
    case STMT_LABEL: ir_enter_block(builder, label_target(lowering, stmt->label).block); break;
    case STMT_GOTO: lower_goto(lowering, stmt->label); break;
    case STMT_ASSEMBLY: lower_assembly(lowering, stmt); break;
    case STMT_TRY: lower_error(lowering, "device code does not support exceptions"); break;
    default: break;
    }
}
