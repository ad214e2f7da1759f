// Evaluates the condition of an #if by precedence climbing, in 64-bit arithmetic. After an error, the rest of the line
// reads as its end.
#include "pp/literal.h"
#include "pp/state.h"

typedef struct {
    uint64_t bits;
    bool is_unsigned;
    Name tested;     // X, if the expression is exactly `defined X`
    bool is_negated; // or `!defined X`
} Value;

typedef struct {
    Preprocessor *pp;
    Token token;
    uint32_t depth;
    uint32_t unevaluated; // above 0 in an operand that && || or ?: leaves out
    bool has_failed;
} Evaluator;

enum { PRECEDENCE_COMMA = 1, PRECEDENCE_CHOICE };

// clang-format off
static const uint8_t precedences[TOKEN_KIND_COUNT] = {
    [TOKEN_COMMA] = PRECEDENCE_COMMA, [TOKEN_QUESTION] = PRECEDENCE_CHOICE,
    [TOKEN_PIPE_PIPE] = 3, [TOKEN_AMP_AMP] = 4, [TOKEN_PIPE] = 5, [TOKEN_CARET] = 6, [TOKEN_AMP] = 7,
    [TOKEN_EQUAL_EQUAL] = 8, [TOKEN_BANG_EQUAL] = 8,
    [TOKEN_LESS] = 9, [TOKEN_GREATER] = 9, [TOKEN_LESS_EQUAL] = 9, [TOKEN_GREATER_EQUAL] = 9,
    [TOKEN_LESS_LESS] = 10, [TOKEN_GREATER_GREATER] = 10, [TOKEN_PLUS] = 11, [TOKEN_MINUS] = 11,
    [TOKEN_STAR] = 12, [TOKEN_SLASH] = 12, [TOKEN_PERCENT] = 12,
};
// clang-format on

static void advance(Evaluator *evaluator) {
    if (!evaluator->has_failed) pp_next(evaluator->pp, &evaluator->token);
}

static Value stop(Evaluator *evaluator) {
    while (evaluator->token.kind != TOKEN_END) pp_read(evaluator->pp, &evaluator->token);
    evaluator->has_failed = true;
    return (Value){0};
}

static Value fail(Evaluator *evaluator, SourceLocation location, const char *message) {
    if (!evaluator->has_failed) diagnostic_error(evaluator->pp->context, location, "%s in #if", message);
    return stop(evaluator);
}

static void expect(Evaluator *evaluator, TokenKind kind, const char *message) {
    if (evaluator->token.kind != kind) fail(evaluator, evaluator->token.location, message);
    advance(evaluator);
}

static Value read_defined(Evaluator *evaluator) {
    Token *token = &evaluator->token;
    pp_read(evaluator->pp, token);
    bool has_parentheses = token->kind == TOKEN_LEFT_PAREN;
    if (has_parentheses) pp_read(evaluator->pp, token);
    if (!token_is_word(token)) return fail(evaluator, token->location, "expected a macro's name after 'defined'");
    Value value = {pp_macro(evaluator->pp, token->spelling) != NULL, .tested = token->spelling};
    advance(evaluator);
    if (has_parentheses) expect(evaluator, TOKEN_RIGHT_PAREN, "expected ')'");
    return value;
}

static Value read_primary(Evaluator *evaluator) {
    Context *context = evaluator->pp->context;
    Token token = evaluator->token;
    Value value = {token.kind == TOKEN_TRUE};
    if (token.kind == TOKEN_NUMBER) {
        NumberLiteral number;
        if (!literal_read_number(context, &token, &number)) return stop(evaluator);
        if (number.is_floating || number.user_suffix) return fail(evaluator, token.location, "expected an integer");
        value = (Value){number.integer, number.is_unsigned || number.integer > INT64_MAX};
    } else if (token.kind == TOKEN_CHARACTER) {
        CharacterLiteral character;
        if (!literal_read_character(context, &token, &character)) return stop(evaluator);
        value = (Value){(uint64_t)character.value,
                        character.encoding == ENCODING_UTF16 || character.encoding == ENCODING_UTF32};
    } else if (!token_is_word(&token)) {
        return fail(evaluator, token.location, "expected a value");
    }
    advance(evaluator);
    if (token.kind == TOKEN_IDENTIFIER && evaluator->token.kind == TOKEN_LEFT_PAREN) {
        diagnostic_error(context, token.location, "the function-like macro '%s' is not defined",
                         name_text(context, token.spelling));
        return stop(evaluator);
    }
    return value;
}

static Value read_binary(Evaluator *evaluator, unsigned lowest);

static Value read_unary(Evaluator *evaluator) {
    TokenKind kind = evaluator->token.kind;
    if (evaluator->token.spelling == evaluator->pp->defined) return read_defined(evaluator);
    if (kind != TOKEN_LEFT_PAREN && kind != TOKEN_PLUS && kind != TOKEN_MINUS && kind != TOKEN_TILDE &&
        kind != TOKEN_BANG)
        return read_primary(evaluator);
    advance(evaluator);
    Value value = read_binary(evaluator, kind == TOKEN_LEFT_PAREN ? PRECEDENCE_COMMA : UINT8_MAX);
    switch (kind) {
    case TOKEN_LEFT_PAREN: expect(evaluator, TOKEN_RIGHT_PAREN, "expected ')'"); return value;
    case TOKEN_BANG: return (Value){!value.bits, false, value.tested, !value.is_negated};
    case TOKEN_MINUS: return (Value){-value.bits, value.is_unsigned};
    case TOKEN_TILDE: return (Value){~value.bits, value.is_unsigned};
    default: return (Value){value.bits, value.is_unsigned};
    }
}

// A negative count shifts the other way.
static Value shift(Value value, Value count, bool is_left) {
    if (!count.is_unsigned && (int64_t)count.bits < 0) {
        count.bits = -count.bits;
        is_left = !is_left;
    }
    uint64_t bits = count.bits > 63 ? 0 : is_left ? value.bits << count.bits : value.bits >> count.bits;
    if (!is_left && !value.is_unsigned) bits = (uint64_t)((int64_t)value.bits >> MIN(count.bits, 63));
    return (Value){bits, value.is_unsigned};
}

static Value combine(Evaluator *evaluator, const Token *symbol, Value left, Value right) {
    bool is_unsigned = left.is_unsigned || right.is_unsigned;
    __int128 a = is_unsigned ? (__int128)left.bits : (int64_t)left.bits;
    __int128 b = is_unsigned ? (__int128)right.bits : (int64_t)right.bits;
    switch (symbol->kind) {
    case TOKEN_COMMA: return (Value){right.bits, right.is_unsigned};
    case TOKEN_PIPE_PIPE: return (Value){a || b};
    case TOKEN_AMP_AMP: return (Value){a && b};
    case TOKEN_EQUAL_EQUAL: return (Value){a == b};
    case TOKEN_BANG_EQUAL: return (Value){a != b};
    case TOKEN_LESS: return (Value){a < b};
    case TOKEN_GREATER: return (Value){a > b};
    case TOKEN_LESS_EQUAL: return (Value){a <= b};
    case TOKEN_GREATER_EQUAL: return (Value){a >= b};
    case TOKEN_LESS_LESS: return shift(left, right, true);
    case TOKEN_GREATER_GREATER: return shift(left, right, false);
    case TOKEN_PIPE: return (Value){left.bits | right.bits, is_unsigned};
    case TOKEN_CARET: return (Value){left.bits ^ right.bits, is_unsigned};
    case TOKEN_AMP: return (Value){left.bits & right.bits, is_unsigned};
    case TOKEN_PLUS: return (Value){left.bits + right.bits, is_unsigned};
    case TOKEN_MINUS: return (Value){left.bits - right.bits, is_unsigned};
    case TOKEN_STAR: return (Value){left.bits * right.bits, is_unsigned};
    default:
        if (b) return (Value){(uint64_t)(symbol->kind == TOKEN_SLASH ? a / b : a % b), is_unsigned};
        return evaluator->unevaluated ? (Value){0, is_unsigned} : fail(evaluator, symbol->location, "division by zero");
    }
}

static Value read_operand(Evaluator *evaluator, unsigned lowest, bool is_evaluated) {
    evaluator->unevaluated += !is_evaluated;
    Value value = read_binary(evaluator, lowest);
    evaluator->unevaluated -= !is_evaluated;
    return value;
}

static Value read_binary(Evaluator *evaluator, unsigned lowest) {
    if (++evaluator->depth > PP_NESTING_LIMIT)
        diagnostic_fatal(evaluator->pp->context, evaluator->token.location,
                         "the condition is nested deeper than the limit of %d", PP_NESTING_LIMIT);
    Value left = read_unary(evaluator);
    while (precedences[evaluator->token.kind] >= lowest) {
        Token symbol = evaluator->token;
        advance(evaluator);
        if (symbol.kind == TOKEN_QUESTION) {
            Value then = read_operand(evaluator, PRECEDENCE_COMMA, left.bits);
            expect(evaluator, TOKEN_COLON, "expected ':'");
            Value otherwise = read_operand(evaluator, PRECEDENCE_CHOICE, !left.bits);
            left = (Value){left.bits ? then.bits : otherwise.bits, then.is_unsigned || otherwise.is_unsigned};
        } else {
            bool is_decided = symbol.kind == (left.bits ? TOKEN_PIPE_PIPE : TOKEN_AMP_AMP);
            left =
                combine(evaluator, &symbol, left, read_operand(evaluator, precedences[symbol.kind] + 1U, !is_decided));
        }
    }
    evaluator->depth--;
    return left;
}

bool pp_condition(Preprocessor *pp, Name *negated) {
    Evaluator evaluator = {pp};
    uint64_t work = pp->context->work;
    advance(&evaluator);
    Value value = read_binary(&evaluator, PRECEDENCE_COMMA);
    if (evaluator.token.kind != TOKEN_END) fail(&evaluator, evaluator.token.location, "expected an operator");
    bool used_macros = pp->context->work != work;
    if (value.is_negated && !used_macros) *negated = value.tested;
    return value.bits && !evaluator.has_failed;
}
