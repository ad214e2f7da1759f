// Decodes a function's records, and works out the shape of its control flow. Most of libdevice's blocks only choose
// between two forms of an operation by asking __nvvm_reflect, so the question, the comparison and the branch are folded
// right here, and the dead arms are never translated.
#include "bitcode/body.h"

enum { DECLARE_BLOCKS = 1, DEBUG_LOCATION_AGAIN = 33, DEBUG_LOCATION = 35, EXPLICIT_CALL_TYPE = 1 << 15 };
enum { FIRST_INTEGER_PREDICATE = 32 };

// A letter for each operand of a record: v is a relative value, which a type follows if it lies ahead; w is a relative
// value alone; s is a signed relative value; n is a plain number. The letters after | are optional, and repeat.
static const char layouts[BITCODE_STORE + 1][10] = {
    [BITCODE_BINARY] = "vwn|n",  [BITCODE_CAST] = "vnn",      [BITCODE_RETURN] = "|v",  [BITCODE_BRANCH] = "n|nw",
    [BITCODE_PHI] = "n|sn",      [BITCODE_ALLOCA] = "nnnn",   [BITCODE_LOAD] = "vnn|n", [BITCODE_EXTRACT] = "vn",
    [BITCODE_INSERT] = "vvn",    [BITCODE_COMPARE] = "vwn|n", [BITCODE_SELECT] = "vwv", [BITCODE_CALL] = "nnnv|w",
    [BITCODE_ADDRESS] = "nnv|v", [BITCODE_STORE] = "vvn|n"};

unsigned bitcode_condition(uint32_t predicate) {
    static const uint8_t integers[] = {IR_EQUAL,
                                       IR_NOT_EQUAL,
                                       IR_GREATER | IR_UNSIGNED,
                                       IR_GREATER_EQUAL | IR_UNSIGNED,
                                       IR_LESS | IR_UNSIGNED,
                                       IR_LESS_EQUAL | IR_UNSIGNED,
                                       IR_GREATER,
                                       IR_GREATER_EQUAL,
                                       IR_LESS,
                                       IR_LESS_EQUAL};
    if (predicate - FIRST_INTEGER_PREDICATE < COUNT_OF(integers)) return integers[predicate - FIRST_INTEGER_PREDICATE];
    if (predicate >= 15) return 0;
    return (predicate & 1 ? IR_EQUAL : 0) | (predicate & 2 ? IR_GREATER : 0) | (predicate & 4 ? IR_LESS : 0) |
           (predicate & IR_UNORDERED);
}

static BitcodeInstruction decode_operands(BitcodeBody *body, const BitcodeEntry *entry) {
    BitcodeLibrary *library = body->library;
    const char *layout = entry->code < COUNT_OF(layouts) ? layouts[entry->code] : "", *optional = NULL;
    bitcode_require(&library->file, *layout, "a kind of instruction is not supported");
    BitcodeInstruction instruction = {entry->code, UINT32_MAX, body->operands.count};
    array_reserve(library->arena, &body->operands, (size_t)body->operands.count + entry->count + 1);
    uint32_t next_value = library->values.count, *operands = body->operands.items + instruction.first;
    for (uint32_t i = 0; i < entry->count; i++, layout++) {
        if (*layout == '|') optional = ++layout;
        if (!*layout) layout = optional;
        bitcode_require(&library->file, layout, "a record is too long");
        uint32_t operand = (uint32_t)entry->operands[i];
        if (*layout == 's') operand = operand & 1 ? -(operand >> 1) : operand >> 1;
        if (*layout != 'n') operand = next_value - operand;
        i += *layout == 'v' && operand >= next_value;
        operands[instruction.count++] = operand;
    }
    bitcode_require(&library->file, !*layout || *layout == '|', "a record is too short");
    body->operands.count += instruction.count;
    return instruction;
}

static const BitcodeValue *as_number(const BitcodeLibrary *library, uint32_t id) {
    return id < library->values.count && library->values.items[id].kind == BITCODE_NUMBER ? &library->values.items[id]
                                                                                          : NULL;
}

static bool is_reflect(BitcodeLibrary *library, uint32_t id) {
    if (id >= library->global_count || library->names[id].length != strlen("__nvvm_reflect")) return false;
    if (!library->reflect && strcmp(bitcode_name(library, id), "__nvvm_reflect") == 0) library->reflect = id + 1;
    return library->reflect == id + 1;
}

// The value that the instruction defines: a number if that is known. An answer of __nvvm_reflect is small and positive.
static BitcodeValue fold(BitcodeBody *body, const BitcodeInstruction *instruction) {
    BitcodeLibrary *library = body->library;
    const uint32_t *operands = bitcode_operands(body, instruction);
    if (instruction->opcode == BITCODE_CALL && instruction->count == 5 && is_reflect(library, operands[3]))
        return (BitcodeValue){BITCODE_NUMBER, bitcode_type(library, operands[2])->members[0],
                              .bits = bitcode_reflect(library, operands[4])};
    if (instruction->opcode == BITCODE_COMPARE && operands[2] >= FIRST_INTEGER_PREDICATE) {
        const BitcodeValue *left = as_number(library, operands[0]), *right = as_number(library, operands[1]);
        if (left && right && (left->bits | right->bits) <= INT32_MAX) {
            unsigned outcome = left->bits < right->bits ? IR_LESS : left->bits == right->bits ? IR_EQUAL : IR_GREATER;
            return (BitcodeValue){BITCODE_NUMBER, library->boolean_type,
                                  .bits = (bitcode_condition(operands[2]) & outcome) != 0};
        }
    }
    return (BitcodeValue){BITCODE_LOCAL};
}

static bool defines_value(const BitcodeBody *body, const BitcodeInstruction *instruction) {
    const BitcodeLibrary *library = body->library;
    if (instruction->opcode != BITCODE_CALL)
        return instruction->opcode != BITCODE_STORE && instruction->opcode != BITCODE_BRANCH &&
               instruction->opcode != BITCODE_RETURN;
    const uint32_t *operands = bitcode_operands(body, instruction);
    const BitcodeType *type = bitcode_type(library, operands[2]);
    bitcode_require(&library->file, operands[1] == EXPLICIT_CALL_TYPE || operands[1] == EXPLICIT_CALL_TYPE + 1,
                    "a kind of call is not supported");
    bitcode_require(&library->file, type->kind == BITCODE_TYPE_FUNCTION && type->member_count == instruction->count - 3,
                    "a call does not match its type");
    return bitcode_type(library, type->members[0])->kind != BITCODE_TYPE_VOID;
}

static void end_block(BitcodeBody *body, BitcodeInstruction *terminator) {
    uint32_t *operands = body->operands.items + terminator->first;
    bitcode_require(&body->library->file, terminator->count < 4 && terminator->count != 2, "a terminator is invalid");
    const BitcodeValue *condition =
        terminator->opcode == BITCODE_BRANCH && terminator->count == 3 ? as_number(body->library, operands[2]) : NULL;
    if (condition) {
        operands[0] = operands[!(condition->bits & 1)];
        terminator->count = 1;
    }
    uint32_t first = body->blocks.count ? array_last(&body->blocks).end : 0;
    array_push(body->library->arena, &body->blocks, (BitcodeBlock){first, body->instructions.count});
}

// `positions` maps the number of each instruction in the file to its index in the body.
static void add_instruction(BitcodeBody *body, const BitcodeEntry *entry, IndexArray *positions) {
    BitcodeLibrary *library = body->library;
    BitcodeInstruction instruction = decode_operands(body, entry);
    array_push(library->arena, positions, body->instructions.count);
    if (defines_value(body, &instruction)) {
        instruction.value = library->values.count;
        array_push(library->arena, &library->values, fold(body, &instruction));
        if (array_last(&library->values).kind == BITCODE_NUMBER) {
            body->operands.count = instruction.first;
            return;
        }
    }
    array_push(library->arena, &body->instructions, instruction);
    if (instruction.opcode == BITCODE_BRANCH || instruction.opcode == BITCODE_RETURN)
        end_block(body, &array_last(&body->instructions));
}

// The only metadata on libdevice's branches says not to unroll the loop that the branch closes.
static void read_attachments(BitcodeBody *body, BitcodeStream *outer, const IndexArray *positions) {
    BitcodeStream stream = bitcode_enter(outer, BITCODE_BLOCK_ATTACHMENTS);
    for (BitcodeEntry entry; (entry = bitcode_next(&stream)).kind;) {
        if (entry.kind == BITCODE_BLOCK) bitcode_skip(&stream);
        if (entry.count % 2 == 0 || entry.operands[0] >= positions->count) continue;
        uint32_t position = positions->items[entry.operands[0]];
        if (position >= body->instructions.count || body->instructions.items[position].opcode != BITCODE_BRANCH)
            continue;
        uint32_t header = bitcode_operands(body, &body->instructions.items[position])[0];
        if (header < body->blocks.count) body->blocks.items[header].is_never_unrolled = true;
    }
}

static void visit(BitcodeBody *body, uint32_t block) {
    BitcodeLibrary *library = body->library;
    bitcode_require(&library->file, block < body->blocks.count, "a block is not defined");
    if (body->blocks.items[block].edge_count++) return;
    context_check_stack(library->module->context, 0);
    IrList successors = bitcode_successors(body, block);
    for (uint32_t i = successors.count; i--;) visit(body, successors.items[i]);
    array_push(library->arena, &body->order, block);
}

bool bitcode_dominates(const BitcodeBody *body, uint32_t above, uint32_t below) {
    const BitcodeBlock *blocks = body->blocks.items;
    while (blocks[below].order > blocks[above].order) below = blocks[below].dominator;
    return below == above;
}

// In reverse postorder, a block's forward edges are all known before it is reached. That is enough for dominators,
// since control flow that is not reducible is refused.
static void order_blocks(BitcodeBody *body) {
    visit(body, 0);
    BitcodeBlock *blocks = body->blocks.items;
    uint32_t *order = body->order.items, count = body->order.count;
    bitcode_require(&body->library->file, blocks[0].edge_count == 1, "a branch leads to the entry");
    for (uint32_t i = 0; i < count; i++) blocks[order[i]].order = count - i;
    for (uint32_t id = 0; id < body->blocks.count; id++) {
        if (blocks[id].order) order[blocks[id].order - 1] = id;
        blocks[id].dominator = UINT32_MAX;
    }
    for (uint32_t i = 0; i < count; i++) {
        IrList successors = bitcode_successors(body, order[i]);
        for (uint32_t j = 0; j < successors.count; j++) {
            BitcodeBlock *target = &blocks[successors.items[j]];
            if (target->order <= i + 1) {
                bitcode_require(&body->library->file, bitcode_dominates(body, successors.items[j], order[i]),
                                "a loop has two entries");
                continue;
            }
            uint32_t a = order[i], b = target->dominator == UINT32_MAX ? a : target->dominator;
            while (a != b) {
                if (blocks[a].order > blocks[b].order)
                    a = blocks[a].dominator;
                else
                    b = blocks[b].dominator;
            }
            target->dominator = a;
        }
    }
}

BitcodeBody bitcode_decode_body(BitcodeLibrary *library, uint32_t function) {
    BitcodeBody body = {library};
    BitcodeValue value = library->values.items[function];
    BitcodeStream stream =
        bitcode_open_block(&library->file, value.bits, BITCODE_BLOCK_FUNCTION, library->module_id_width);
    library->values.count = library->global_count;
    array_extend(library->arena, &library->values, bitcode_type(library, value.type)->member_count - 1);
    IndexArray positions = {0};
    for (BitcodeEntry entry; (entry = bitcode_next(&stream)).kind;) {
        if (entry.kind == BITCODE_RECORD) {
            if (entry.code != DECLARE_BLOCKS && entry.code != DEBUG_LOCATION && entry.code != DEBUG_LOCATION_AGAIN)
                add_instruction(&body, &entry, &positions);
        } else if (entry.code == BITCODE_BLOCK_CONSTANTS) {
            bitcode_read_constants(library, &stream);
        } else if (entry.code == BITCODE_BLOCK_ATTACHMENTS) {
            read_attachments(&body, &stream, &positions);
        } else {
            bitcode_skip(&stream);
        }
    }
    order_blocks(&body);
    return body;
}
