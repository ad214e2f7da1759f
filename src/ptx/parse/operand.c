// Parses operands, and evaluates constant expressions by precedence climbing, in 64-bit or double arithmetic.
#include "ptx/parse/parser.h"

enum { WARP_SIZE = 32, PRECEDENCE_OF_SUM = 9 };

static PtxOperand integer(uint64_t bits) { return (PtxOperand){.kind = PTX_OPERAND_INTEGER, .bits = bits}; }

static PtxOperand typed_integer(uint64_t bits, bool is_unsigned) {
    return (PtxOperand){.kind = PTX_OPERAND_INTEGER, .is_unsigned = is_unsigned, .bits = bits};
}

uint64_t ptx_immediate_bits(const PtxOperand *operand, PtxType type) {
    if (type == PTX_TYPE_F32 && operand->kind == PTX_OPERAND_DOUBLE)
        return bits_from_float((float)bits_to_double(operand->bits));
    if (type == PTX_TYPE_F64 && operand->kind == PTX_OPERAND_FLOAT)
        return bits_from_double(bits_to_float((uint32_t)operand->bits));
    if (type == PTX_TYPE_PRED) return operand->bits != 0;
    return type ? bits_truncate(operand->bits, ptx_types[type].bits) : operand->bits;
}

static int precedence_of(int token) {
    switch (token) {
    case '*':
    case '/':
    case '%': return 10;
    case '+':
    case '-': return PRECEDENCE_OF_SUM;
    case PTX_TOKEN_SHIFT_LEFT:
    case PTX_TOKEN_SHIFT_RIGHT: return 8;
    case '<':
    case '>':
    case PTX_TOKEN_LESS_EQUAL:
    case PTX_TOKEN_GREATER_EQUAL: return 7;
    case PTX_TOKEN_EQUAL:
    case PTX_TOKEN_NOT_EQUAL: return 6;
    case '&': return 5;
    case '^': return 4;
    case '|': return 3;
    case PTX_TOKEN_AND_AND: return 2;
    case PTX_TOKEN_OR_OR: return 1;
    default: return 0;
    }
}

// The types of the results are PTX's, which differ from C's for the remainder.
static PtxOperand combine_integers(int operator, PtxOperand left, PtxOperand right) {
    uint64_t a = left.bits, b = right.bits;
    bool is_unsigned = left.is_unsigned || right.is_unsigned;
    bool is_less = is_unsigned ? a < b : (int64_t)a < (int64_t)b;
    switch (operator) {
    case '*': return typed_integer(a * b, is_unsigned);
    case '/':
        if (is_unsigned) return typed_integer(a / b, true);
        return integer(b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b));
    case '%': return typed_integer(a % b, true);
    case '+': return typed_integer(a + b, is_unsigned);
    case '-': return typed_integer(a - b, is_unsigned);
    case PTX_TOKEN_SHIFT_LEFT: return typed_integer(a << (b & 63), left.is_unsigned);
    case PTX_TOKEN_SHIFT_RIGHT:
        return left.is_unsigned ? typed_integer(a >> (b & 63), true) : integer((uint64_t)((int64_t)a >> (b & 63)));
    case '<': return integer(is_less);
    case '>': return integer(!is_less && a != b);
    case PTX_TOKEN_LESS_EQUAL: return integer(is_less || a == b);
    case PTX_TOKEN_GREATER_EQUAL: return integer(!is_less);
    case PTX_TOKEN_EQUAL: return integer(a == b);
    case PTX_TOKEN_NOT_EQUAL: return integer(a != b);
    case '&': return typed_integer(a & b, is_unsigned);
    case '^': return typed_integer(a ^ b, is_unsigned);
    case '|': return typed_integer(a | b, is_unsigned);
    case PTX_TOKEN_AND_AND: return integer(a && b);
    default: return integer(a || b);
    }
}

static PtxOperand combine(PtxParser *parser, PtxToken operator, PtxOperand left, PtxOperand right) {
    int kind = operator.kind;
    if (left.kind == PTX_OPERAND_INTEGER && right.kind == PTX_OPERAND_INTEGER) {
        if (right.bits || (kind != '/' && kind != '%')) return combine_integers(kind, left, right);
        ptx_fail_at(parser, operator.text.start, "division by zero");
    } else if (left.kind == PTX_OPERAND_DOUBLE && right.kind == PTX_OPERAND_DOUBLE && kind != '%' &&
               precedence_of(kind) >= PRECEDENCE_OF_SUM) {
        double a = bits_to_double(left.bits), b = bits_to_double(right.bits);
        left.bits = bits_from_double(kind == '+' ? a + b : kind == '-' ? a - b : kind == '*' ? a * b : a / b);
    } else {
        ptx_fail_at(parser, operator.text.start, "invalid operands in a constant expression");
    }
    return left;
}

static PtxOperand parse_unary(PtxParser *parser) {
    context_check_stack(parser->context, 0);
    PtxToken token = parser->token;
    if (ptx_accept(parser, PTX_TOKEN_INTEGER))
        return typed_integer(token.bits, token.bits > INT64_MAX || token.text.start[token.text.length - 1] == 'U');
    if (ptx_accept(parser, PTX_TOKEN_FLOAT)) return (PtxOperand){.kind = PTX_OPERAND_FLOAT, .bits = token.bits};
    if (ptx_accept(parser, PTX_TOKEN_DOUBLE)) return (PtxOperand){.kind = PTX_OPERAND_DOUBLE, .bits = token.bits};
    if (ptx_accept_word(parser, "WARP_SZ")) return integer(WARP_SIZE);
    if (ptx_accept(parser, '+')) return parse_unary(parser);
    if (ptx_accept(parser, '!')) return integer(!parse_unary(parser).bits);
    if (ptx_accept(parser, '~')) return typed_integer(~parse_unary(parser).bits, true);
    if (ptx_accept(parser, '-')) {
        PtxOperand value = parse_unary(parser);
        if (value.kind == PTX_OPERAND_INTEGER) return typed_integer(-value.bits, value.is_unsigned);
        value.bits ^= (uint64_t)1 << (value.kind == PTX_OPERAND_FLOAT ? 31 : 63);
        return value;
    }
    if (ptx_accept(parser, '(')) {
        bool is_unsigned = ptx_accept_word(parser, ".u64"), is_cast = is_unsigned || ptx_accept_word(parser, ".s64");
        PtxOperand value = is_cast ? integer(0) : ptx_parse_constant(parser);
        ptx_expect(parser, ')');
        return is_cast ? typed_integer(parse_unary(parser).bits, is_unsigned) : value;
    }
    ptx_fail_expecting(parser, "an operand");
    return integer(0);
}

static PtxOperand parse_operators(PtxParser *parser, PtxOperand left, int lowest) {
    for (int precedence; (precedence = precedence_of(parser->token.kind)) >= lowest;) {
        PtxToken operator= parser->token;
        ptx_advance(parser);
        left = combine(parser, operator, left, parse_operators(parser, parse_unary(parser), precedence + 1));
    }
    return left;
}

PtxOperand ptx_parse_constant(PtxParser *parser) {
    PtxOperand value = parse_operators(parser, parse_unary(parser), 1);
    if (!ptx_accept(parser, '?')) return value;
    PtxOperand if_true = ptx_parse_constant(parser);
    ptx_expect(parser, ':');
    PtxOperand if_false = ptx_parse_constant(parser);
    return value.bits ? if_true : if_false;
}

int64_t ptx_parse_offset(PtxParser *parser) {
    if (parser->token.kind != '+' && parser->token.kind != '-') return 0;
    return (int64_t)parse_operators(parser, integer(0), PRECEDENCE_OF_SUM).bits;
}

// The .x of a vector register, or the .b0 or .h10 of a video instruction's operand.
static bool select_part(PtxOperand *operand, PtxText suffix) {
    if (operand->kind == PTX_OPERAND_VECTOR) {
        static const char letters[] = "xyzwrgba";
        const char *letter = suffix.length == 1 ? strchr(letters, suffix.start[0]) : NULL;
        if (!letter || (letter - letters) % 4 >= operand->count) return false;
        *operand = operand->elements[(letter - letters) % 4];
        return true;
    }
    if (operand->kind != PTX_OPERAND_REGISTER || suffix.length < 2 || suffix.length > 5) return false;
    operand->selector_bits = suffix.start[0] == 'b' ? 8 : suffix.start[0] == 'h' ? 16 : 0;
    operand->selector_count = (uint8_t)(suffix.length - 1);
    for (uint32_t i = 1; i < suffix.length; i++) {
        if (suffix.start[i] < '0' || suffix.start[i] > '7') return false;
        operand->selector = (uint16_t)(operand->selector << 4 | (suffix.start[i] - '0'));
    }
    return operand->selector_bits != 0;
}

static void count_mention(PtxParser *parser, const PtxOperand *operand) {
    if (operand->kind == PTX_OPERAND_REGISTER) parser->function->registers.items[operand->index].mentions++;
    if (operand->kind == PTX_OPERAND_VARIABLE) operand->variable->mentions++;
    if (operand->kind != PTX_OPERAND_VECTOR) return;
    for (uint32_t i = 0; i < operand->count; i++) count_mention(parser, &operand->elements[i]);
}

PtxOperand ptx_parse_name(PtxParser *parser) {
    PtxOperand operand = {.kind = PTX_OPERAND_SINK};
    if (parser->token.kind != PTX_TOKEN_WORD) {
        ptx_fail_expecting(parser, "a name");
        return operand;
    }
    PtxText name = parser->token.text, whole = ptx_take_dotted(parser);
    if (ptx_text_is(whole, "_")) return operand;
    if (!ptx_look_up(parser, name, &operand)) {
        PtxSpecial special = ptx_find_special(whole.start, whole.length);
        if (special) return (PtxOperand){.kind = PTX_OPERAND_SPECIAL, .index = special};
        if (!parser->is_statement) {
            ptx_fail_at(parser, name.start, "unknown name '%.*s'", (int)whole.length, whole.start);
            return (PtxOperand){.kind = PTX_OPERAND_SINK};
        }
        operand = ptx_new_register(parser, PTX_TYPE_NONE); // an earlier statement may have declared it
        ptx_bind(parser, name, operand);
    }
    if (whole.length > name.length &&
        !select_part(&operand, (PtxText){name.start + name.length + 1, whole.length - name.length - 1}))
        ptx_fail_at(parser, name.start, "invalid suffix on '%.*s'", (int)name.length, name.start);
    count_mention(parser, &operand);
    return operand;
}

PtxOperand ptx_pop_operands(PtxParser *parser, PtxOperandKind kind, uint32_t base) {
    PtxOperand group = {.kind = kind, .count = parser->operand_stack.count - base};
    if (group.count)
        group.elements = arena_copy(parser->arena, parser->operand_stack.items + base, group.count * sizeof group);
    parser->operand_stack.count = base;
    return group;
}

static PtxOperand parse_group(PtxParser *parser, PtxOperandKind kind, char closer) {
    context_check_stack(parser->context, 0);
    uint32_t base = parser->operand_stack.count;
    do array_push(parser->arena, &parser->operand_stack, ptx_parse_operand(parser));
    while (ptx_accept(parser, ','));
    ptx_expect(parser, closer);
    return ptx_pop_operands(parser, kind, base);
}

bool ptx_at_name(const PtxParser *parser) {
    return parser->token.kind == PTX_TOKEN_WORD && !ptx_text_is(parser->token.text, "WARP_SZ");
}

static PtxOperand parse_named_operand(PtxParser *parser) {
    PtxOperand operand = ptx_parse_name(parser);
    if (operand.kind == PTX_OPERAND_VARIABLE && ptx_accept(parser, '[')) {
        operand.offset = (int64_t)(ptx_parse_constant(parser).bits * (ptx_types[operand.variable->type].bits / 8));
        ptx_expect(parser, ']');
    }
    operand.offset = (int64_t)((uint64_t)operand.offset + (uint64_t)ptx_parse_offset(parser));
    return operand;
}

PtxOperand ptx_parse_operand(PtxParser *parser) {
    PtxOperand operand;
    if (ptx_at_name(parser)) {
        operand = parse_named_operand(parser);
    } else if (ptx_accept(parser, '{')) {
        operand = parse_group(parser, PTX_OPERAND_VECTOR, '}');
    } else if (ptx_accept(parser, '[')) {
        operand = parse_group(parser, PTX_OPERAND_ADDRESS, ']');
        operand.offset = operand.elements[0].offset;
        operand.elements[0].offset = 0;
    } else {
        PtxToken first = parser->token;
        const char *cursor = parser->cursor;
        bool negated = ptx_accept(parser, '!') || ptx_accept(parser, '-');
        if (negated && ptx_at_name(parser)) {
            operand = ptx_parse_name(parser);
            operand.negated = true;
            return operand;
        }
        if (parser->error->message) return integer(0);
        parser->token = first;
        parser->cursor = cursor;
        return ptx_parse_constant(parser);
    }
    if (!ptx_accept(parser, '|')) return operand;
    PtxOperand pair[] = {operand, ptx_parse_name(parser)};
    return (PtxOperand){.kind = PTX_OPERAND_PAIR, .count = 2, .elements = arena_copy(parser->arena, pair, sizeof pair)};
}
