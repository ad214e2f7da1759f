// Instantiation of bodies: walks a pattern's statements and makes each again, as the parser would.
#include "front/meaning/body.h"
#include "front/meaning/declare.h"

static void substitute_statement(Front *front, Substitution *substitution, const Stmt *pattern);

static Expr *substitute_constant(Front *front, Substitution *substitution, Expr *expr) {
    front->constant++;
    expr = substitute_optional(front, substitution, expr);
    front->constant--;
    return expr;
}

static void substitute_contents(Front *front, Substitution *substitution, const Stmt *pattern) {
    if (pattern && pattern->kind != STMT_BLOCK) substitute_statement(front, substitution, pattern);
    for (const Stmt *stmt = pattern && pattern->kind == STMT_BLOCK ? pattern->first : NULL; stmt; stmt = stmt->next)
        substitute_statement(front, substitution, stmt);
}

Stmt *substitute_block(Front *front, Substitution *substitution, const Stmt *pattern) {
    if (!pattern) return NULL;
    context_check_stack(front->context, pattern->location);
    stmt_begin_block(front, pattern->location);
    substitute_contents(front, substitution, pattern);
    return block_close(front);
}

void instantiate_initializer(Front *front, Substitution *substitution, Decl *variable, Decl *pattern) {
    front->constant += variable->is_constexpr;
    Expr *written = substitute_optional(front, substitution, pattern->variable.initializer);
    front->constant -= variable->is_constexpr;
    variable_initialize(front, variable, written, pattern->variable.initializer_style == WRITTEN_COPY);
}

static Decl *substitute_variable(Front *front, Substitution *substitution, Decl *pattern) {
    Decl *variable = instantiate_local(front, substitution, pattern);
    if (!variable->is_extern) instantiate_initializer(front, substitution, variable, pattern);
    return variable;
}

// An else-if chain is followed with a loop. `link` is where the next statement of the chain goes, if not in the block.
static void substitute_if(Front *front, Substitution *substitution, const Stmt *pattern) {
    Stmt **link = NULL;
    while (pattern && pattern->kind == STMT_IF) {
        bool is_constexpr = pattern->flags & STMT_IS_CONSTEXPR;
        Expr *condition =
            (is_constexpr ? substitute_constant : substitute_optional)(front, substitution, pattern->branch.condition);
        bool is_unlinked = link || is_constexpr;
        if (is_unlinked) stmt_begin_block(front, pattern->location);
        Stmt *stmt = stmt_if(front, pattern->location, condition, is_constexpr);
        if (is_unlinked) block_close(front);
        if (is_constexpr) {
            pattern = stmt->branch.condition->integer ? pattern->branch.then : pattern->branch.otherwise;
            continue;
        }
        if (link) *link = stmt;
        stmt->branch.then = substitute_block(front, substitution, pattern->branch.then);
        link = &stmt->branch.otherwise;
        pattern = pattern->branch.otherwise;
    }
    Stmt *last = substitute_block(front, substitution, pattern);
    if (link)
        *link = last;
    else
        stmt_append(front, last);
}

static void substitute_loop(Front *front, Substitution *substitution, const Stmt *pattern) {
    Stmt *loop =
        stmt_begin_loop(front, pattern->location, pattern->flags & STMT_TESTS_LAST, pattern->flags & STMT_HAS_UNROLL,
                        substitute_constant(front, substitution, pattern->loop.unroll));
    Decl *variable = pattern->loop.declaration
                         ? substitute_variable(front, substitution, pattern->loop.declaration->variable.decl)
                         : NULL;
    Expr *condition = variable ? NULL : substitute_optional(front, substitution, pattern->loop.condition);
    Expr *step = substitute_optional(front, substitution, pattern->loop.step);
    stmt_end_loop(front, loop, variable, condition, step, substitute_block(front, substitution, pattern->loop.body));
}

static void substitute_range_for(Front *front, Substitution *substitution, const Stmt *pattern) {
    Expr *range = substitute_expr(front, substitution, pattern->range.range);
    Stmt *loop = stmt_begin_range_for(
        front, pattern->location, instantiate_local(front, substitution, pattern->range.decl), range,
        pattern->flags & STMT_HAS_UNROLL, substitute_constant(front, substitution, pattern->range.unroll));
    stmt_end_range_for(front, loop, substitute_block(front, substitution, pattern->range.body));
}

static void substitute_assembly(Front *front, Substitution *substitution, const Stmt *pattern) {
    Arena *arena = &front->context->arena;
    Assembly *assembly = arena_copy(arena, pattern->assembly, sizeof(Assembly));
    assembly->operands = front_new_array(front, AssemblyOperand, assembly->operand_count);
    for (uint32_t i = 0; i < assembly->operand_count; i++) {
        assembly->operands[i] = pattern->assembly->operands[i];
        assembly->operands[i].value = substitute_expr(front, substitution, assembly->operands[i].value);
    }
    stmt_assembly(front, pattern->location, assembly, pattern->flags & STMT_IS_VOLATILE);
}

static void substitute_statement(Front *front, Substitution *substitution, const Stmt *pattern) {
    SourceLocation location = substitution->location = pattern->location;
    switch ((StmtKind)pattern->kind) {
    case STMT_EXPRESSION: stmt_expression(front, substitute_expr(front, substitution, pattern->expr)); break;
    case STMT_VARIABLE:
        stmt_declaration(front, substitute_variable(front, substitution, pattern->variable.decl));
        break;
    case STMT_DECLARATION:
        if (!substitution_find_local(substitution, pattern->variable.decl))
            instantiate_local(front, substitution, pattern->variable.decl);
        break;
    case STMT_BLOCK: stmt_append(front, substitute_block(front, substitution, pattern)); break;
    case STMT_IF: substitute_if(front, substitution, pattern); break;
    case STMT_LOOP: substitute_loop(front, substitution, pattern); break;
    case STMT_RANGE_FOR: substitute_range_for(front, substitution, pattern); break;
    case STMT_SWITCH: {
        Stmt *selection =
            stmt_begin_switch(front, location, substitute_expr(front, substitution, pattern->selection.value));
        stmt_end_switch(front, selection, substitute_block(front, substitution, pattern->selection.body));
        break;
    }
    case STMT_CASE:
        stmt_case(front, location, substitute_constant(front, substitution, pattern->label_case.value),
                  substitute_constant(front, substitution, pattern->label_case.last));
        break;
    case STMT_BREAK: stmt_break(front, location); break;
    case STMT_CONTINUE: stmt_continue(front, location); break;
    case STMT_RETURN: stmt_return(front, location, substitute_optional(front, substitution, pattern->expr)); break;
    case STMT_LABEL: stmt_label(front, location, pattern->label->name); break;
    case STMT_GOTO: stmt_goto(front, location, pattern->label->name); break;
    case STMT_ASSEMBLY: substitute_assembly(front, substitution, pattern); break;
    case STMT_TRY: stmt_try(front, location, substitute_block(front, substitution, pattern->first)); break;
    case STMT_HANDLER: stmt_handler(front, location, substitute_block(front, substitution, pattern->first)); break;
    default: break; // the rest are made only outside templates
    }
}

static void substitute_member_initializer(Front *front, Substitution *substitution, const MemberInitializer *pattern) {
    PackSearch search = {substitution};
    if (pattern->expands) pack_search_type(front, &search, pattern->base);
    Substitution element = *substitution;
    element.location = pattern->location;
    for (int32_t i = 0; i < (pattern->expands ? pack_search_length(front, &search) : 1); i++) {
        if (pattern->expands) element.pack_index = i;
        Decl *field = pattern->field ? substitute_decl(front, &element, pattern->field) : NULL;
        Type *base = pattern->field ? NULL : substitute_type(front, &element, pattern->base);
        if (field || base)
            body_add_initializer(front, pattern->location, field, base, substitute_expr(front, &element, pattern->list),
                                 false);
    }
}

void instantiate_body(Front *front, Substitution *substitution, Decl *function, Decl *pattern) {
    body_begin(front, function);
    if (function->function.kind == FUNCTION_CONSTRUCTOR) {
        const FunctionBody *written = pattern->function.definition;
        for (uint32_t i = 0; written && i < written->initializers.count; i++)
            substitute_member_initializer(front, substitution, &written->initializers.items[i]);
        body_finish_initializers(front);
    }
    substitute_contents(front, substitution, pattern->function.body);
    body_end(front, pattern->location);
}
