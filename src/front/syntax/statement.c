// Statements. An else-if chain and a run of labels are read by loops, so they may have any length.
#include "front/syntax/parser.h"

static void parse_statement(Parser *parser);

static void open_block(Parser *parser) {
    stmt_begin_block(parser->front, parser_location(parser));
    scope_push(parser->front, SCOPE_BLOCK);
}

static Stmt *close_block(Parser *parser) {
    scope_pop(parser->front);
    return stmt_end_block(parser->front);
}

static void parse_braced_statements(Parser *parser) {
    const Token *open = parser->at;
    parser_expect(parser, TOKEN_LEFT_BRACE);
    while (parser->kind != TOKEN_RIGHT_BRACE && parser->kind != TOKEN_END) {
        const Token *start = parser->at;
        parse_statement(parser);
        parser_recover(parser, start);
    }
    parser_close(parser, open);
}

void parse_statements(Parser *parser) {
    bool was_closing = parser->greater_closes, was_direct = parser->is_direct_linkage;
    parser->greater_closes = parser->is_direct_linkage = false;
    scope_push(parser->front, SCOPE_BLOCK);
    parse_braced_statements(parser);
    scope_pop(parser->front);
    parser->greater_closes = was_closing;
    parser->is_direct_linkage = was_direct;
}

// `has_head` says that the current scope is that of the statement's own parentheses.
static Stmt *parse_substatement(Parser *parser, bool has_head) {
    if (parser->kind == TOKEN_LEFT_BRACKET) parse_ignored_attributes(parser);
    open_block(parser);
    parser->front->scope->is_controlled = has_head;
    if (parser->kind == TOKEN_LEFT_BRACE)
        parse_braced_statements(parser);
    else
        parse_statement(parser);
    return close_block(parser);
}

// ---- Conditions.

// Whether the parentheses that the cursor is in hold a declaration, or a `;`, so that they need a block around them.
static bool has_init_statement(const Token *token) {
    for (; token->kind != TOKEN_RIGHT_PAREN && token->kind != TOKEN_END;
         token = token->kind == TOKEN_LEFT_PAREN || token->kind == TOKEN_LEFT_BRACE ? skip_brackets(token) : token + 1)
        if (token->kind == TOKEN_SEMICOLON) return true;
    return false;
}

static void parse_simple_statement(Parser *parser) {
    if (parser->kind == TOKEN_SEMICOLON || starts_declaration(parser)) {
        parse_declaration(parser, PLACE_BLOCK);
        return;
    }
    uint32_t errors = parser->front->error_count;
    stmt_expression(parser->front, parse_expression(parser));
    bool goes_on = parser->kind != TOKEN_SEMICOLON && parser->kind != TOKEN_RIGHT_BRACE &&
                   !(parser->at->flags & TOKEN_STARTS_LINE);
    if (parser->front->error_count > errors && goes_on)
        parser_give_up(parser); // most likely it began with a misspelled keyword
    parser_expect(parser, TOKEN_SEMICOLON);
}

static Decl *parse_condition_variable(Parser *parser) {
    Specifiers specifiers;
    Declarator declarator;
    parse_specifiers(parser, PLACE_BLOCK, &specifiers);
    parse_declarator(parser, &specifiers, &declarator);
    if (parser->kind != TOKEN_EQUAL && parser->kind != TOKEN_LEFT_BRACE) parser_expected(parser, "an initializer");
    Decl *variable = declare_local_variable(parser, &declarator);
    parse_local_initializer(parser, variable);
    return variable;
}

// A declared condition is returned through `variable`, or else becomes a statement before its user.
static Expr *parse_condition(Parser *parser, Decl **variable) {
    if (!starts_declaration(parser)) return parse_expression(parser);
    Decl *declared = parse_condition_variable(parser);
    if (variable)
        *variable = declared;
    else
        stmt_declaration(parser->front, declared);
    return stmt_condition_variable(parser->front, declared);
}

// The parentheses of an `if` or a `switch`. Opens a block if they declare something, and says so.
static Expr *parse_selector(Parser *parser, bool is_constant, bool *has_block) {
    parser_expect(parser, TOKEN_LEFT_PAREN);
    bool has_init = has_init_statement(parser->at);
    *has_block = has_init || starts_declaration(parser);
    if (*has_block) open_block(parser);
    if (has_init) parse_simple_statement(parser);
    parser->front->constant += is_constant;
    Expr *condition = parse_condition(parser, NULL);
    parser->front->constant -= is_constant;
    parser_expect(parser, TOKEN_RIGHT_PAREN);
    return condition;
}

typedef struct PendingIf {
    Stmt *stmt;
    bool has_block, is_constexpr, discards_else;
    struct PendingIf *outer;
} PendingIf;

static void begin_branch(Front *front, const PendingIf *head, bool is_discarded) {
    front->discarded += is_discarded;
    if (head->is_constexpr) stmt_begin_sealed(front);
}

static void end_branch(Front *front, const PendingIf *head, bool is_discarded) {
    front->discarded -= is_discarded;
    if (head->is_constexpr) stmt_end_sealed(front);
}

static PendingIf parse_if_head(Parser *parser) {
    Front *front = parser->front;
    SourceLocation location = parser_location(parser);
    parser_advance(parser);
    bool is_constexpr = parser_accept(parser, TOKEN_CONSTEXPR);
    PendingIf head = {.is_constexpr = is_constexpr};
    Expr *condition = parse_selector(parser, is_constexpr, &head.has_block);
    head.stmt = stmt_if(front, location, condition, is_constexpr);
    condition = head.stmt->branch.condition;
    bool is_known = is_constexpr && condition->kind == EXPR_INTEGER && !front->context_decl->is_templated;
    bool discards_then = is_known && !condition->integer;
    head.discards_else = is_known && condition->integer;
    begin_branch(front, &head, discards_then);
    Stmt *then = parse_substatement(parser, head.has_block);
    end_branch(front, &head, discards_then);
    if (!discards_then) head.stmt->branch.then = then;
    return head;
}

static void parse_if(Parser *parser) {
    Front *front = parser->front;
    PendingIf current = parse_if_head(parser);
    bool has_else;
    Stmt *otherwise = NULL;
    while ((has_else = parser_accept(parser, TOKEN_ELSE))) {
        begin_branch(front, &current, current.discards_else);
        if (parser->kind != TOKEN_IF) break;
        PendingIf *outer = arena_copy(&front->context->arena, &current, sizeof current);
        stmt_begin_block(front, parser_location(parser));
        current = parse_if_head(parser);
        current.outer = outer;
    }
    if (has_else) otherwise = parse_substatement(parser, current.has_block);
    for (const PendingIf *pending = &current; pending; pending = pending->outer) {
        if (otherwise) end_branch(front, pending, pending->discards_else);
        if (!pending->discards_else) pending->stmt->branch.otherwise = otherwise;
        if (pending->has_block) stmt_append(front, close_block(parser));
        if (pending->outer) otherwise = stmt_end_block(front);
    }
}

static void parse_switch(Parser *parser) {
    Front *front = parser->front;
    SourceLocation location = parser_location(parser);
    parser_advance(parser);
    bool has_block;
    Stmt *selection = stmt_begin_switch(front, location, parse_selector(parser, false, &has_block));
    stmt_end_switch(front, selection, parse_substatement(parser, has_block));
    if (has_block) stmt_append(front, close_block(parser));
}

// ---- Loops.

typedef struct {
    SourceLocation location;
    bool has_unroll;
    Expr *unroll;
} LoopHead;

// Reads the loop's keyword, and the pragma before it.
static LoopHead parse_loop_keyword(Parser *parser) {
    Front *front = parser->front;
    LoopHead head = {parser_location(parser), parser->unroll_target == parser->at};
    const Token *word = parser->unroll;
    parser_advance(parser);
    if (!head.has_unroll) return head;
    if (name_text(front->context, word->spelling)[0] == 'n') {
        head.unroll = expr_integer(front, word->location, front->types[TYPE_INT], 1);
    } else if (word[1].kind != TOKEN_PRAGMA_END) {
        Cursor resume = parser->cursor;
        parser_seek(parser, word + 1);
        head.unroll = parse_constant_expression(parser);
        if (parser->kind != TOKEN_PRAGMA_END)
            front_warning(front, parser_location(parser), "the rest of this pragma is ignored");
        parser_restore(parser, resume);
    }
    return head;
}

static void parse_while(Parser *parser) {
    Front *front = parser->front;
    LoopHead head = parse_loop_keyword(parser);
    Decl *variable = NULL;
    scope_push(front, SCOPE_BLOCK);
    parser_expect(parser, TOKEN_LEFT_PAREN);
    Expr *condition = parse_condition(parser, &variable);
    parser_expect(parser, TOKEN_RIGHT_PAREN);
    Stmt *loop = stmt_begin_loop(front, head.location, false, head.has_unroll, head.unroll);
    stmt_end_loop(front, loop, variable, condition, NULL, parse_substatement(parser, true));
    scope_pop(front);
}

static void parse_do(Parser *parser) {
    Front *front = parser->front;
    LoopHead head = parse_loop_keyword(parser);
    Stmt *loop = stmt_begin_loop(front, head.location, true, head.has_unroll, head.unroll),
         *body = parse_substatement(parser, false);
    parser_expect(parser, TOKEN_WHILE);
    parser_expect(parser, TOKEN_LEFT_PAREN);
    stmt_end_loop(front, loop, NULL, parse_expression(parser), NULL, body);
    parser_expect(parser, TOKEN_RIGHT_PAREN);
    parser_expect(parser, TOKEN_SEMICOLON);
}

// The variable is not in scope in the range.
static void parse_range_for(Parser *parser, LoopHead head) {
    Front *front = parser->front;
    Specifiers specifiers;
    Declarator declarator;
    parse_specifiers(parser, PLACE_BLOCK, &specifiers);
    parse_declarator(parser, &specifiers, &declarator);
    parser_expect(parser, TOKEN_COLON);
    Expr *range = parser->kind == TOKEN_LEFT_BRACE ? parse_braces(parser) : parse_expression(parser);
    parser_expect(parser, TOKEN_RIGHT_PAREN);
    Cursor body = parser->cursor;
    parser->kind = TOKEN_END; // so that the body's brace is not taken for an initializer
    Decl *variable = declare_local_variable(parser, &declarator);
    parser_restore(parser, body);
    Stmt *loop = stmt_begin_range_for(front, head.location, variable, range, head.has_unroll, head.unroll);
    stmt_end_range_for(front, loop, parse_substatement(parser, true));
}

static void parse_plain_for(Parser *parser, LoopHead head) {
    Front *front = parser->front;
    Decl *variable = NULL;
    Expr *condition = parser->kind == TOKEN_SEMICOLON ? NULL : parse_condition(parser, &variable);
    parser_expect(parser, TOKEN_SEMICOLON);
    Expr *step = parser->kind == TOKEN_RIGHT_PAREN ? NULL : parse_expression(parser);
    parser_expect(parser, TOKEN_RIGHT_PAREN);
    Stmt *loop = stmt_begin_loop(front, head.location, false, head.has_unroll, head.unroll);
    stmt_end_loop(front, loop, variable, condition, step, parse_substatement(parser, true));
}

// Whether a `:` that belongs to no `?` comes before any `;`.
static bool at_range_declaration(const Token *token) {
    for (; token->kind != TOKEN_COLON;
         token = token->kind == TOKEN_LEFT_PAREN || token->kind == TOKEN_LEFT_BRACE ? skip_brackets(token) : token + 1)
        if (token->kind == TOKEN_SEMICOLON || token->kind == TOKEN_EQUAL || token->kind == TOKEN_RIGHT_PAREN ||
            token->kind == TOKEN_END)
            return false;
    return !has_init_statement(token);
}

static void parse_for(Parser *parser) {
    LoopHead head = parse_loop_keyword(parser);
    open_block(parser);
    parser_expect(parser, TOKEN_LEFT_PAREN);
    bool is_range = at_range_declaration(parser->at);
    if (!is_range && !has_init_statement(parser->at) && parser->kind != TOKEN_END)
        parser_fail(parser, head.location, "the three parts of a 'for' are separated by ';'");
    if (!is_range) parse_simple_statement(parser);
    (at_range_declaration(parser->at) ? parse_range_for : parse_plain_for)(parser, head);
    stmt_append(parser->front, close_block(parser));
}

// ---- Others.

static AssemblyOperand parse_assembly_operand(Parser *parser) {
    AssemblyOperand operand = {0};
    if (parser_accept(parser, TOKEN_LEFT_BRACKET)) {
        operand.name = parser_expect_identifier(parser);
        parser_expect(parser, TOKEN_RIGHT_BRACKET);
    }
    operand.constraint = name_text(parser->front->context, parse_string(parser));
    parser_expect(parser, TOKEN_LEFT_PAREN);
    operand.value = check_expanded(parser->front, parse_expression(parser));
    parser_expect(parser, TOKEN_RIGHT_PAREN);
    return operand;
}

static void parse_assembly(Parser *parser) {
    enum { OUTPUTS = 1, INPUTS, CLOBBERS };
    Front *front = parser->front;
    SourceLocation location = parser_location(parser);
    bool is_volatile = false;
    for (parser_advance(parser); parser->kind == TOKEN_VOLATILE || parser->kind == TOKEN_INLINE; parser_advance(parser))
        is_volatile |= parser->kind == TOKEN_VOLATILE;
    parser_expect(parser, TOKEN_LEFT_PAREN);
    Name text = parse_string(parser);
    Assembly *assembly = front_new(front, Assembly);
    *assembly = (Assembly){name_text(front->context, text), name_length(front->context, text),
                           .is_basic = parser->kind == TOKEN_RIGHT_PAREN};
    Array(AssemblyOperand) operands = {0};
    for (int section = 0; parser->kind == TOKEN_COLON || parser->kind == TOKEN_COLON_COLON;) {
        section += parser->kind == TOKEN_COLON ? 1 : 2;
        parser_advance(parser);
        for (bool more = parser->kind == TOKEN_STRING || parser->kind == TOKEN_LEFT_BRACKET; more;
             more = parser_accept(parser, TOKEN_COMMA) || parser->kind == TOKEN_STRING) { // nvcc does without the comma
            if (section < CLOBBERS)
                array_push(&front->context->arena, &operands, parse_assembly_operand(parser));
            else
                assembly->clobbers_memory |= !strcmp(name_text(front->context, parse_string(parser)), "memory");
            assembly->output_count += section == OUTPUTS;
        }
    }
    assembly->operands = operands.items;
    assembly->operand_count = operands.count;
    parser_expect(parser, TOKEN_RIGHT_PAREN);
    if (!front->is_recovering) stmt_assembly(front, location, assembly, is_volatile);
    parser_expect(parser, TOKEN_SEMICOLON);
}

// Only host code gets here, and it is never lowered, so the exception is a variable that lies elsewhere.
static Stmt *parse_handler(Parser *parser) {
    open_block(parser);
    parser_expect(parser, TOKEN_LEFT_PAREN);
    if (!parser_accept(parser, TOKEN_ELLIPSIS)) {
        Specifiers specifiers;
        Declarator declarator;
        parse_specifiers(parser, PLACE_PARAMETER, &specifiers);
        parse_declarator(parser, &specifiers, &declarator);
        Decl *exception = declare_local_variable(parser, &declarator);
        exception->is_extern = true;
        stmt_declaration(parser->front, exception);
    }
    parser_expect(parser, TOKEN_RIGHT_PAREN);
    parse_braced_statements(parser);
    return close_block(parser);
}

static void parse_try(Parser *parser) {
    SourceLocation location = parser_location(parser);
    parser_advance(parser);
    stmt_try(parser->front, location, parse_substatement(parser, false));
    if (parser->kind != TOKEN_CATCH) parser_expected_token(parser, TOKEN_CATCH);
    while (parser_accept(parser, TOKEN_CATCH)) stmt_handler(parser->front, location, parse_handler(parser));
}

static void parse_jump(Parser *parser) {
    Front *front = parser->front;
    SourceLocation location = parser_location(parser);
    TokenKind keyword = parser->kind;
    parser_advance(parser);
    if (keyword == TOKEN_BREAK)
        stmt_break(front, location);
    else if (keyword == TOKEN_CONTINUE)
        stmt_continue(front, location);
    else if (keyword == TOKEN_GOTO)
        stmt_goto(front, location, parser_expect_identifier(parser));
    else
        stmt_return(front, location,
                    parser->kind == TOKEN_SEMICOLON    ? NULL
                    : parser->kind == TOKEN_LEFT_BRACE ? parse_braces(parser)
                                                       : parse_expression(parser));
    parser_expect(parser, TOKEN_SEMICOLON);
}

// Returns whether there were any.
static bool parse_labels(Parser *parser) {
    Front *front = parser->front;
    for (bool has_label = false;; has_label = true) {
        SourceLocation location = parser_location(parser);
        if (parser->kind == TOKEN_IDENTIFIER && parser->at[1].kind == TOKEN_COLON) {
            stmt_label(front, location, parser_expect_identifier(parser));
        } else if (parser_accept(parser, TOKEN_CASE)) {
            Expr *value = parse_constant_expression(parser);
            stmt_case(front, location, value,
                      parser_accept(parser, TOKEN_ELLIPSIS) ? parse_constant_expression(parser) : NULL);
        } else if (parser_accept(parser, TOKEN_DEFAULT)) {
            stmt_case(front, location, NULL, NULL);
        } else {
            return has_label;
        }
        parser_expect(parser, TOKEN_COLON);
    }
}

static void parse_statement(Parser *parser) {
    Front *front = parser->front;
    context_check_stack(front->context, parser_location(parser));
    front->context->work++;
    if (parser->kind == TOKEN_LEFT_BRACKET) {
        TokenKind after = skip_attributes(parser->at)->kind;
        if (after == TOKEN_CASE || after == TOKEN_DEFAULT) parse_ignored_attributes(parser);
    }
    if (parse_labels(parser) && parser->kind == TOKEN_RIGHT_BRACE) return;
    while (parser_accept(parser, TOKEN_EXTENSION)) continue;
    if (parser_at_attribute(parser)) { // they matter only on a declaration
        Cursor start = parser->cursor;
        parse_ignored_attributes(parser);
        if (parser->kind != TOKEN_SEMICOLON && starts_declaration(parser)) parser_restore(parser, start);
    }
    switch (parser->kind) {
    case TOKEN_LEFT_BRACE: stmt_append(front, parse_substatement(parser, false)); break;
    case TOKEN_IF: parse_if(parser); break;
    case TOKEN_SWITCH: parse_switch(parser); break;
    case TOKEN_WHILE: parse_while(parser); break;
    case TOKEN_DO: parse_do(parser); break;
    case TOKEN_FOR: parse_for(parser); break;
    case TOKEN_ASM: parse_assembly(parser); break;
    case TOKEN_TRY: parse_try(parser); break;
    case TOKEN_BREAK:
    case TOKEN_CONTINUE:
    case TOKEN_GOTO:
    case TOKEN_RETURN: parse_jump(parser); break;
    case TOKEN_USING:
    case TOKEN_STATIC_ASSERT:
    case TOKEN_NAMESPACE:
    case TOKEN_TEMPLATE: parse_declaration(parser, PLACE_BLOCK); break;
    case TOKEN_ELSE: parser_fail(parser, parser_location(parser), "this 'else' belongs to no 'if'"); break;
    default: parse_simple_statement(parser); break;
    }
}
