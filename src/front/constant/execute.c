// Statements and calls. A switch runs its body in a seeking mode, in which nothing happens until the chosen label is
// met. Temporaries and parameters are released with the statement that made them.
#include "front/constant/evaluator.h"

typedef enum { FLOW_NEXT, FLOW_BREAK, FLOW_CONTINUE, FLOW_RETURN } Flow;

void evaluator_step(Evaluator *evaluator, SourceLocation location) {
    if (++evaluator->steps > CONSTANT_STEP_LIMIT)
        evaluator_fail(evaluator, location, "it takes over the limit of 33554432 steps; does a loop never end?", NULL);
}

// ---- Scopes.

void execute_cleanups(Evaluator *evaluator, uint32_t first, bool spares_extended) {
    ConstantState *state = evaluator->state;
    for (uint32_t i = state->cleanups.count; i-- > first;) {
        Cleanup cleanup = state->cleanups.items[i];
        if (spares_extended && cleanup.expr->flags & EXPR_IS_EXTENDED) continue;
        memmove(&state->cleanups.items[i], &state->cleanups.items[i + 1],
                (--state->cleanups.count - i) * sizeof cleanup);
        if (cleanup.temporary.object)
            execute_destroy(evaluator, cleanup.expr, cleanup.expr->type, cleanup.temporary);
        else
            evaluate(evaluator, cleanup.expr);
    }
}

static void close_scope(Evaluator *evaluator, Extent extent) {
    execute_cleanups(evaluator, extent.cleanups, false);
    extent_release(evaluator->front, extent);
}

static Value evaluate_full(Evaluator *evaluator, Expr *expr) {
    Extent extent = extent_begin(evaluator->state);
    Value value = evaluate(evaluator, expr);
    close_scope(evaluator, extent);
    return value;
}

static void add_cleanup(Evaluator *evaluator, Expr *expr) {
    if (expr) array_push(&evaluator->front->context->arena, &evaluator->state->cleanups, (Cleanup){expr});
}

// ---- Statements.

static Flow execute(Evaluator *evaluator, Stmt *stmt);

// A constexpr or static local has one object for all calls.
static void declare_variable(Evaluator *evaluator, Stmt *stmt) {
    Decl *variable = stmt->variable.decl;
    if (variable->is_constexpr) return;
    if (!variable->variable.is_local) evaluator_fail(evaluator, stmt->location, "%D is a static variable", variable);
    Constant *object = object_new_automatic(evaluator, variable->type);
    variable_bind(evaluator, variable, object);
    if (evaluator->frame->sought_case) return;
    Expr *initializer = variable_initializer(evaluator->front, variable, stmt->location);
    if (initializer) evaluate_into(evaluator, initializer, object_address(object));
    add_cleanup(evaluator, stmt->variable.cleanup);
}

static Flow execute_list(Evaluator *evaluator, Stmt *stmt) {
    Flow flow = FLOW_NEXT;
    for (; stmt && flow == FLOW_NEXT; stmt = stmt->next) flow = execute(evaluator, stmt);
    return flow;
}

void execute_statements(Evaluator *evaluator, Stmt *block) {
    if (execute_list(evaluator, block->first) != FLOW_NEXT)
        evaluator_fail(evaluator, block->location, "it jumps out of a statement expression", NULL);
}

static Flow execute_if(Evaluator *evaluator, Stmt *stmt) {
    for (; stmt && stmt->kind == STMT_IF; stmt = stmt->branch.otherwise) {
        bool is_seeking = evaluator->frame->sought_case;
        if (!is_seeking && !evaluate_full(evaluator, stmt->branch.condition).integer) continue;
        Flow flow = execute(evaluator, stmt->branch.then);
        if (!evaluator->frame->sought_case) return flow;
    }
    return execute(evaluator, stmt);
}

// One trip. Returns FLOW_CONTINUE if another follows.
static Flow execute_trip(Evaluator *evaluator, Stmt *loop) {
    Expr *condition = loop->loop.condition;
    bool tests_last = loop->flags & STMT_TESTS_LAST;
    evaluator_step(evaluator, loop->location);
    execute(evaluator, loop->loop.declaration);
    if (condition && !tests_last && !evaluator->frame->sought_case && !evaluate_full(evaluator, condition).integer)
        return FLOW_NEXT;
    Flow flow = execute(evaluator, loop->loop.body);
    if (flow == FLOW_RETURN) return flow;
    if (flow == FLOW_BREAK || evaluator->frame->sought_case) return FLOW_NEXT;
    if (loop->loop.step) evaluate_full(evaluator, loop->loop.step);
    return condition && tests_last && !evaluate_full(evaluator, condition).integer ? FLOW_NEXT : FLOW_CONTINUE;
}

static Flow execute_loop(Evaluator *evaluator, Stmt *loop) {
    Flow flow = FLOW_CONTINUE;
    while (flow == FLOW_CONTINUE) {
        Extent extent = extent_begin(evaluator->state);
        flow = execute_trip(evaluator, loop);
        close_scope(evaluator, extent);
    }
    return flow;
}

static bool case_matches(Evaluator *evaluator, const Stmt *label, Type *type, Value value) {
    Value first = evaluate(evaluator, label->label_case.value);
    Value last = label->label_case.last ? evaluate(evaluator, label->label_case.last) : first;
    return value_compare(evaluator, OPERATOR_LESS_EQUAL, type, first, value, label->location) &&
           value_compare(evaluator, OPERATOR_LESS_EQUAL, type, value, last, label->location);
}

static Flow execute_switch(Evaluator *evaluator, Stmt *stmt) {
    Value value = evaluate_full(evaluator, stmt->selection.value);
    Stmt *chosen = NULL;
    for (uint32_t i = 0; i < stmt->selection.case_count; i++) {
        Stmt *label = stmt->selection.cases[i];
        if (label->flags & STMT_IS_DEFAULT ? !chosen
                                           : case_matches(evaluator, label, stmt->selection.value->type, value))
            chosen = label;
    }
    if (!chosen) return FLOW_NEXT;
    evaluator->frame->sought_case = chosen;
    Flow flow = execute(evaluator, stmt->selection.body);
    return flow == FLOW_BREAK ? FLOW_NEXT : flow;
}

static void execute_return(Evaluator *evaluator, Expr *value) {
    Frame *frame = evaluator->frame;
    if (value && frame->result_object.object)
        evaluate_into(evaluator, value, frame->result_object);
    else if (value)
        frame->result = evaluate(evaluator, value);
}

static void execute_initializer(Evaluator *evaluator, const Stmt *stmt) {
    Expr *target = stmt->initialize.target;
    Address place = target->kind == EXPR_MEMBER
                        ? address_of_field(evaluator->front, evaluate(evaluator, target->member.object).address,
                                           target->member.decl)
                        : evaluate(evaluator, target).address;
    evaluate_into(evaluator, stmt->initialize.value, place);
}

static void set_table_pointers(Evaluator *evaluator, SourceLocation location) {
    Front *front = evaluator->front;
    Decl *record = evaluator->frame->function->parent;
    if (layout_of(front, record)->virtual_base_count)
        evaluator_fail(evaluator, location, "%D has a virtual base", record);
    const VirtualTable *table = vtable_of(front, record, (Placement){record, 0});
    Address entries = object_address(object_of_table(front, table));
    for (const VirtualPointer *pointer = table->pointers; pointer < table->pointers + table->pointer_count; pointer++) {
        Value value = {.address = address_plus(entries, (int64_t)pointer->index * LAYOUT_POINTER_SIZE)};
        memory_store(evaluator, address_plus(evaluator->frame->this_object, pointer->offset),
                     type_pointer(front, front->types[TYPE_VOID]), value, location);
    }
}

// A statement that has no case label of the enclosing switch inside it.
static Flow execute_simple(Evaluator *evaluator, Stmt *stmt) {
    switch (stmt->kind) {
    case STMT_EXPRESSION: evaluate_full(evaluator, stmt->expr); break;
    case STMT_CLEANUP: add_cleanup(evaluator, stmt->expr); break;
    case STMT_INITIALIZE: execute_initializer(evaluator, stmt); break;
    case STMT_SET_VTABLES: set_table_pointers(evaluator, stmt->location); break;
    case STMT_SWITCH: return execute_switch(evaluator, stmt);
    case STMT_BREAK: return FLOW_BREAK;
    case STMT_CONTINUE: return FLOW_CONTINUE;
    case STMT_RETURN: execute_return(evaluator, stmt->expr); return FLOW_RETURN;
    case STMT_LABEL:
    case STMT_HANDLER:
    case STMT_DECLARATION: break;
    default: evaluator_fail(evaluator, stmt->location, "this statement cannot run while compiling", NULL);
    }
    return FLOW_NEXT;
}

static Flow execute(Evaluator *evaluator, Stmt *stmt) {
    if (!stmt) return FLOW_NEXT;
    context_check_stack(evaluator->front->context, stmt->location);
    evaluator_step(evaluator, stmt->location);
    switch (stmt->kind) {
    case STMT_TRY:
    case STMT_BLOCK: {
        Extent extent = extent_begin(evaluator->state);
        Flow flow = execute_list(evaluator, stmt->first);
        close_scope(evaluator, extent);
        return flow;
    }
    case STMT_VARIABLE: declare_variable(evaluator, stmt); return FLOW_NEXT;
    case STMT_IF: return execute_if(evaluator, stmt);
    case STMT_LOOP: return execute_loop(evaluator, stmt);
    case STMT_CASE:
        if (evaluator->frame->sought_case == stmt) evaluator->frame->sought_case = NULL;
        return FLOW_NEXT;
    default: return evaluator->frame->sought_case ? FLOW_NEXT : execute_simple(evaluator, stmt);
    }
}

// ---- Calls.

static bool may_run(const Evaluator *evaluator, const Decl *function) {
    if (function->is_constexpr || function->function.is_consteval) return true;
    if (function->is_builtin) return function->function.has_body;
    // Lambdas and defaulted members are constexpr wherever they can be.
    if (function->function.is_defaulted || function->is_implicit) return true;
    if (decl_is_member(function) && function->parent->record.lambda) return evaluator->front->standard >= 17;
    return evaluator->runs_default_constructors && function->function.special == SPECIAL_DEFAULT_CONSTRUCTOR;
}

static void require_body(Evaluator *evaluator, Decl *function, SourceLocation location) {
    Front *front = evaluator->front;
    if (!may_run(evaluator, function))
        evaluator_fail(evaluator, location, "it calls %D, which is not constexpr", function);
    if (function->state == STATE_DEFINED && function->function.body) return;
    if (function->state == STATE_IN_PROGRESS || !function_has_definition(front, function))
        evaluator_fail(evaluator, location, "it calls %D, which is not defined yet", function);
    if (!function_require_body(front, function, location)) evaluator_fail(evaluator, location, NULL, NULL);
}

// The parameters come into scope together, since the caller may be the same function.
static void bind_arguments(Evaluator *evaluator, Frame *frame, ExprList arguments) {
    ConstantState *state = evaluator->state;
    DeclList parameters = frame->function->function.parameters;
    uint32_t first = state->arguments.count;
    for (uint32_t i = 0; i < arguments.count; i++) {
        Expr *argument = arguments.items[i];
        Type *type = i < parameters.count ? parameters.items[i]->type : argument->type;
        Constant *object;
        if (expr_is_glvalue(argument) && !type_is_reference(type)) {
            object = evaluate(evaluator, argument).address.object;
        } else {
            object = object_new_automatic(evaluator, type);
            evaluate_into(evaluator, argument, object_address(object));
        }
        array_push(&evaluator->front->context->arena, &state->arguments, object);
    }
    frame->first_binding = state->bindings.count;
    for (uint32_t i = 0; i < MIN(parameters.count, arguments.count); i++)
        variable_bind(evaluator, parameters.items[i], state->arguments.items[first + i]);
    state->arguments.count = first;
}

static Value run_function(Evaluator *evaluator, Frame frame, ExprList arguments) {
    evaluator->steps += 1 + arguments.count;
    require_body(evaluator, frame.function, frame.call);
    bind_arguments(evaluator, &frame, arguments);
    if (++evaluator->depth > CONSTANT_CALL_LIMIT)
        evaluator_fail(evaluator, frame.call, "its calls are nested deeper than the limit of 2048", NULL);
    frame.caller = evaluator->frame;
    evaluator->frame = &frame;
    Flow flow = execute(evaluator, frame.function->function.body);
    if (flow != FLOW_RETURN && frame.function->type->base->kind != TYPE_VOID)
        evaluator_fail(evaluator, frame.function->location, "%D ends without returning a value", frame.function);
    evaluator->frame = frame.caller;
    evaluator->depth--;
    extent_unbind(evaluator->front, frame.first_binding);
    return frame.result;
}

// Chooses the function in a slot of the object's table. Returns what to add to its result.
static int64_t dispatch(Evaluator *evaluator, Frame *frame, int64_t slot) {
    Front *front = evaluator->front;
    Address table =
        memory_load(evaluator, frame->this_object, type_pointer(front, front->types[TYPE_VOID]), frame->call).address;
    uint64_t index = (uint64_t)(table.offset / LAYOUT_POINTER_SIZE + slot);
    const VirtualTable *entries = table.object ? table.object->table : NULL;
    if (!entries || index >= entries->entry_count || !entries->entries[index].function)
        evaluator_fail(evaluator, frame->call, "it calls a pure virtual function", NULL);
    frame->function = entries->entries[index].function;
    frame->this_object = address_plus(frame->this_object, entries->entries[index].offset);
    return entries->entries[index].result.offset;
}

// Sets the frame's function and object. Returns what to add to the result.
static int64_t find_callee(Evaluator *evaluator, Expr *call, Frame *frame) {
    Expr *callee = call->call.callee,
         *object = callee->kind == EXPR_MEMBER_AT ? callee->binary.left : call->call.object;
    frame->has_this = object;
    if (object) frame->this_object = evaluate(evaluator, object).address;
    if (callee->kind == EXPR_FUNCTION) {
        frame->function = callee->decl;
        return call->flags & EXPR_IS_VIRTUAL ? dispatch(evaluator, frame, vtable_slot(evaluator->front, callee->decl))
                                             : 0;
    }
    Value pointer = evaluate(evaluator, callee->kind == EXPR_MEMBER_AT ? callee->binary.right : callee);
    if (callee->kind == EXPR_MEMBER_AT) {
        frame->this_object = address_plus(frame->this_object, pointer.adjustment);
        if (!pointer.address.object && pointer.address.offset)
            return dispatch(evaluator, frame, pointer.address.offset / LAYOUT_POINTER_SIZE);
    }
    frame->function = pointer.address.object ? pointer.address.object->decl : NULL;
    if (!frame->function || frame->function->kind != DECL_FUNCTION ||
        frame->function->type->parameter_count > call->call.arguments.count)
        evaluator_fail(evaluator, call->location, "it calls through a null or invalid pointer", NULL);
    return 0;
}

Value execute_call(Evaluator *evaluator, Expr *call, Address result) {
    Frame frame = {.call = call->location, .result_object = result};
    int64_t adjustment = find_callee(evaluator, call, &frame);
    Value value;
    if (!result.object && evaluate_builtin(evaluator, call, frame.function, &value)) return value;
    value = run_function(evaluator, frame, call->call.arguments);
    if (adjustment && !address_is_null(value.address)) value.address = address_plus(value.address, adjustment);
    return value;
}

// Runs a constructor or destructor on an object, or on each element of an array until one needs no writes.
static void run_on_elements(Evaluator *evaluator, Frame frame, Type *type, ExprList arguments) {
    int64_t stride = (int64_t)layout_size(evaluator->front, type_innermost_element(type));
    int64_t count = type->kind == TYPE_ARRAY ? (int64_t)layout_size(evaluator->front, type) / MAX(stride, 1) : 1;
    if (frame.function->function.kind == FUNCTION_DESTRUCTOR) {
        frame.this_object.offset += (count - 1) * stride;
        stride = -stride;
    }
    for (uint64_t writes = UINT64_MAX; count && writes != evaluator->writes;
         count--, frame.this_object.offset += stride) {
        writes = evaluator->writes;
        run_function(evaluator, frame, arguments);
    }
}

void execute_construct(Evaluator *evaluator, Expr *construct, Address target) {
    if (construct->flags & EXPR_ZEROES_FIRST) memory_zero(evaluator, target, construct->type, 1, construct->location);
    Frame frame = {
        .function = construct->call.callee->decl, .call = construct->location, .has_this = true, .this_object = target};
    run_on_elements(evaluator, frame, construct->type, construct->call.arguments);
}

void execute_destroy(Evaluator *evaluator, Expr *destroy, Type *type, Address object) {
    Frame frame = {
        .function = destroy->member.decl, .call = destroy->location, .has_this = true, .this_object = object};
    if (destroy->flags & EXPR_IS_VIRTUAL) dispatch(evaluator, &frame, vtable_slot(evaluator->front, frame.function));
    run_on_elements(evaluator, frame, type, (ExprList){0});
    if (destroy->flags & EXPR_IS_DELETING) evaluate_free(evaluator, frame.this_object, destroy->location);
}
