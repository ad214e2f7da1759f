// Branches, loops, switches and jumps.
#include "front/constant/constant.h"
#include "front/meaning/body.h"

#include <stdlib.h>

static Expr *test_of(Front *front, Expr *condition) {
    return !condition || is_in_template(front) ? check_expanded(front, condition)
                                               : expr_finish(front, expr_to_bool(front, condition));
}

// The value as an EXPR_INTEGER, or an error.
static Expr *constant_operand(Front *front, Expr *converted, const char *what) {
    WideInteger value;
    if (!constant_integer(front, converted, what, &value)) return expr_error(front);
    return node_wide_integer(front, converted->location, converted->type, value);
}

Stmt *stmt_if(Front *front, SourceLocation location, Expr *condition, bool is_constexpr) {
    Stmt *stmt = stmt_new(front, STMT_IF, location);
    front->constant += is_constexpr;
    condition = test_of(front, condition);
    front->constant -= is_constexpr;
    if (is_constexpr && is_in_template(front)) {
        stmt->flags = STMT_IS_CONSTEXPR;
    } else if (is_constexpr) {
        condition = constant_operand(front, condition, "the condition of 'if constexpr'");
        if (expr_is_error(condition)) condition = node_bool(front, location, false);
    }
    stmt->branch.condition = condition;
    stmt_append(front, stmt);
    return stmt;
}

// ---- Loops.

static Control *innermost_control(Front *front, bool is_switch) {
    Control *control = front->body->control;
    return control && (control->stmt->kind == STMT_SWITCH) != is_switch ? control->other : control;
}

static Stmt *control_begin(Front *front, StmtKind kind, SourceLocation location) {
    Control *control = front_new(front, Control);
    *control = (Control){front->body->control, innermost_control(front, kind != STMT_SWITCH),
                         stmt_new(front, kind, location), front->body->protected};
    front->body->control = control;
    return control->stmt;
}

static Control *control_end(Front *front) {
    Control *control = front->body->control;
    front->body->control = control->outer;
    return control;
}

// As with nvcc, a count that is not positive makes the pragma be ignored.
static Expr *unroll_count(Front *front, Stmt *loop, bool has_unroll, Expr *count) {
    if (has_unroll) loop->flags |= STMT_HAS_UNROLL;
    if (!count || is_in_template(front)) return check_expanded(front, count);
    WideInteger value = 0;
    count = expr_to_constant(front, count, NULL);
    if (constant_integer(front, count, NULL, &value) && value > 0 && value <= INT32_MAX)
        return expr_integer(front, count->location, front->types[TYPE_INT], (uint64_t)value);
    if (!expr_is_error(count) && !front->activity)
        front_warning(front, count->location,
                      "the count of '#pragma unroll' must be a positive constant; the pragma is ignored");
    loop->flags &= ~STMT_HAS_UNROLL;
    return NULL;
}

Stmt *stmt_begin_loop(Front *front, SourceLocation location, bool tests_last, bool has_unroll, Expr *unroll) {
    Stmt *loop = control_begin(front, STMT_LOOP, location);
    loop->flags = tests_last ? STMT_TESTS_LAST : 0;
    loop->loop.unroll = unroll_count(front, loop, has_unroll, unroll);
    return loop;
}

void stmt_end_loop(Front *front, Stmt *loop, Decl *variable, Expr *condition, Expr *step, Stmt *body) {
    control_end(front);
    if (variable) {
        Protected *protected = front->body->protected;
        loop->loop.declaration = variable_statement(front, variable);
        front->body->protected = protected;
        condition = stmt_condition_variable(front, variable);
    }
    loop->loop.condition = test_of(front, condition);
    loop->loop.step =
        !step || is_in_template(front) ? check_expanded(front, step) : expr_finish(front, convert_to_void(front, step));
    loop->loop.body = body;
    stmt_append(front, loop);
}

static Expr *declare_hidden(Front *front, Type *type, Expr *value) {
    if (expr_is_error(value)) return value;
    Decl *variable = hidden_variable_new(front, value->location, type);
    variable_initialize(front, variable, value, true);
    stmt_declaration(front, variable);
    return type_is_error(variable->type) ? expr_error(front) : node_variable(front, value->location, variable);
}

Expr *range_bound(Front *front, Expr *range, Name name) {
    SourceLocation location = range->location;
    Type *type = range->type;
    if (type->kind == TYPE_ARRAY)
        return node_address(front, node_element(front, range, name == front->names.end ? type->length : 0));
    if (type_is_class(type) && lookup_in_class(front, type->decl, front->names.begin, LOOKUP_ORDINARY).found.count &&
        lookup_in_class(front, type->decl, front->names.end, LOOKUP_ORDINARY).found.count)
        return expr_call(front, location, access_by_name(front, location, range, name, NULL), (ExprList){0});
    if (!lookup_for_arguments(front, name, (ExprList){&range, 1}).count)
        return expr_fail(front, location, "a value of type %T is not a range: it has no %N", type, name);
    return call_by_arguments(front, location, name, NULL, range);
}

// Leaves two blocks open: that of the hidden variables, and that of one trip.
static void begin_iteration(Front *front, Stmt *loop, Decl *variable, Expr *range) {
    SourceLocation location = loop->location;
    Type *automatic = type_auto(front, false);
    stmt_begin_block(front, location);
    range = declare_hidden(front, type_rvalue_reference(front, automatic), range);
    if (!expr_is_error(range) && !type_require_complete(front, range->type, location, "the range"))
        range = expr_error(front);
    Expr *begin =
        expr_is_error(range) ? range : declare_hidden(front, automatic, range_bound(front, range, front->names.begin));
    Expr *end =
        expr_is_error(begin) ? begin : declare_hidden(front, automatic, range_bound(front, range, front->names.end));
    loop->loop.condition = test_of(front, expr_binary(front, location, OPERATOR_NOT_EQUAL, begin, end));
    loop->loop.step =
        expr_finish(front, convert_to_void(front, expr_unary(front, location, OPERATOR_PRE_INCREMENT, begin)));
    stmt_begin_block(front, location);
    variable_initialize(front, variable, expr_unary(front, location, OPERATOR_DEREFERENCE, begin), true);
    stmt_declaration(front, variable);
}

Stmt *stmt_begin_range_for(Front *front, SourceLocation location, Decl *variable, Expr *range, bool has_unroll,
                           Expr *unroll) {
    if (!is_in_template(front)) {
        Stmt *loop = stmt_begin_loop(front, location, false, has_unroll, unroll);
        begin_iteration(front, loop, variable, range);
        return loop;
    }
    Stmt *loop = control_begin(front, STMT_RANGE_FOR, location);
    loop->range.decl = variable;
    loop->range.range = check_expanded(front, range);
    loop->range.unroll = unroll_count(front, loop, has_unroll, unroll);
    return loop;
}

Expr *range_of_variable(Front *front, const Decl *variable) {
    for (const Control *control = front->body ? front->body->control : NULL; control; control = control->outer)
        if (control->stmt->kind == STMT_RANGE_FOR && control->stmt->range.decl == variable)
            return control->stmt->range.range;
    return NULL;
}

void stmt_end_range_for(Front *front, Stmt *loop, Stmt *body) {
    control_end(front);
    if (loop->kind == STMT_RANGE_FOR) {
        loop->range.body = body;
        stmt_append(front, loop);
        return;
    }
    stmt_append(front, body);
    loop->loop.body = block_close(front);
    stmt_append(front, loop);
    Stmt *whole = block_close(front);
    stmt_append(front, whole);
}

// ---- Switches.

Stmt *stmt_begin_switch(Front *front, SourceLocation location, Expr *value) {
    Stmt *stmt = control_begin(front, STMT_SWITCH, location);
    if (!is_in_template(front)) {
        value = convert_contextually(front, value, type_is_integer_or_enum, "an integer or an enumeration");
        if (type_is_integral(value->type)) value = convert_arithmetic(front, value, expr_promoted_type(front, value));
        value = expr_finish(front, value);
    }
    stmt->selection.value = check_expanded(front, value);
    return stmt;
}

typedef struct {
    WideInteger first, last;
    const Stmt *label;
} CaseRange;

static int compare_ranges(const void *left, const void *right) {
    const CaseRange *a = left, *b = right;
    if (a->first != b->first) return a->first < b->first ? -1 : 1;
    return a->label->label_case.index < b->label->label_case.index ? -1 : 1;
}

static void check_cases_differ(Front *front, const Control *control) {
    ArenaMark mark = scratch_mark(front);
    CaseRange *ranges = scratch_array(front, CaseRange, control->cases.count);
    uint32_t count = 0;
    array_for_each (label, &control->cases) {
        Expr *first = (*label)->label_case.value, *last = (*label)->label_case.last;
        CaseRange *range = &ranges[count];
        range->label = *label;
        count += first && constant_integer(front, first, NULL, &range->first) &&
                 constant_integer(front, last ? last : first, NULL, &range->last) && range->first <= range->last;
    }
    qsort(ranges, count, sizeof *ranges, compare_ranges);
    for (const CaseRange *range = ranges + 1, *furthest = ranges; range < ranges + count; range++) {
        if (range->first <= furthest->last) {
            front_error(front, range->label->location, "the switch already has a case for %lld",
                        (long long)range->first);
            front_note(front, furthest->label->location, "it is here");
        }
        if (range->last > furthest->last) furthest = range;
    }
    scratch_release(front, mark);
}

void stmt_end_switch(Front *front, Stmt *selection, Stmt *body) {
    const Control *control = control_end(front);
    if (!is_in_template(front)) check_cases_differ(front, control);
    selection->selection.body = body;
    selection->selection.cases = control->cases.items;
    selection->selection.case_count = control->cases.count;
    stmt_append(front, selection);
}

static Expr *case_value(Front *front, const Control *control, Expr *value) {
    Type *type = control->stmt->selection.value->type;
    if (!value || is_in_template(front)) return check_expanded(front, value);
    if (type_is_error(type)) return expr_error(front);
    if (type_is_integer(type)) value = convert_contextually(front, value, type_is_integral, "an integer");
    return constant_operand(front, initialize(front, type, value, 0), "the value of 'case'");
}

static void report_bypass(Front *front, SourceLocation location, const Protected *protected) {
    if (!protected->variable) {
        front_error(front, location, "the jump leads into a statement expression or a branch of 'if constexpr'");
        return;
    }
    front_error(front, location, "the jump passes the initialization of %N, which has a destructor",
                protected->variable->name);
    front_note(front, protected->variable->location, "declared here");
}

void stmt_case(Front *front, SourceLocation location, Expr *value, Expr *last) {
    Control *control = innermost_control(front, true);
    if (!control) {
        front_error(front, location, "'%s' is not inside a switch", value ? "case" : "default");
        return;
    }
    if (front->body->protected != control->protected) report_bypass(front, location, front->body->protected);
    Stmt *stmt = stmt_new(front, STMT_CASE, location);
    stmt->label_case.value = value = case_value(front, control, value);
    stmt->label_case.last = case_value(front, control, last);
    stmt->label_case.index = control->cases.count;
    if (!value) {
        if (control->has_default) front_error(front, location, "the switch already has a 'default'");
        control->has_default = true;
        stmt->flags = STMT_IS_DEFAULT;
    }
    array_push(&front->context->arena, &control->cases, stmt);
    stmt_append(front, stmt);
}

// ---- Jumps.

void protect_from_jumps(Front *front, Decl *variable) {
    Body *body = front->body;
    Protected *protected = front_new(front, Protected);
    *protected = (Protected){body->protected, variable, ++body->time, UINT32_MAX};
    body->protected = protected;
}

void stmt_begin_sealed(Front *front) { protect_from_jumps(front, NULL); }

void stmt_end_sealed(Front *front) {
    Body *body = front->body;
    body->protected->end = ++body->time;
    body->protected = body->protected->outer;
}

void stmt_break(Front *front, SourceLocation location) {
    if (!front->body->control) front_error(front, location, "'break' is not inside a loop or a switch");
    stmt_append(front, stmt_new(front, STMT_BREAK, location));
}

void stmt_continue(Front *front, SourceLocation location) {
    if (!innermost_control(front, false)) front_error(front, location, "'continue' is not inside a loop");
    stmt_append(front, stmt_new(front, STMT_CONTINUE, location));
}

static Stmt *append_with_label(Front *front, StmtKind kind, SourceLocation location, Name name) {
    Map *labels = &front->body->labels;
    Stmt *stmt = stmt_new(front, kind, location);
    stmt->label = map_get_pointer(labels, name);
    if (!stmt->label) {
        stmt->label = front_new(front, Label);
        *stmt->label = (Label){name, location, labels->count};
        map_put_pointer(&front->context->arena, labels, name, stmt->label);
    }
    stmt_append(front, stmt);
    return stmt;
}

void stmt_label(Front *front, SourceLocation location, Name name) {
    Stmt *stmt = append_with_label(front, STMT_LABEL, location, name);
    Label *label = stmt->label;
    if (label->definition) {
        front_error(front, location, "the label %N is already defined", name);
        front_note(front, label->location, "it is here");
    }
    *label = (Label){name, location, label->index, stmt, expression_state(front)->block->block};
    map_put_pointer(&front->context->arena, &front->body->label_scopes, (uintptr_t)label, front->body->protected);
}

void stmt_goto(Front *front, SourceLocation location, Name name) {
    Jump jump = {append_with_label(front, STMT_GOTO, location, name), front->body->time};
    array_push(&front->context->arena, &front->body->jumps, jump);
}

void check_jumps(Front *front) {
    array_for_each (jump, &front->body->jumps) {
        const Label *label = jump->stmt->label;
        const Protected *protected = map_get_pointer(&front->body->label_scopes, (uintptr_t)label);
        if (!label->definition)
            front_error(front, jump->stmt->location, "the label %N is not defined", label->name);
        else if (protected && (jump->time < protected->start || jump->time >= protected->end))
            report_bypass(front, jump->stmt->location, protected);
    }
}
