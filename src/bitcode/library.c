// Reads the index of the library: the start of the module up to the first function's body, and the symbol table at its
// end, which says where each body is. Names stay packed until one is compared or needed.
#include "bitcode/library.h"

enum { MAGIC = 0xdec04342, HEAD_SIZE = 16 << 10, MODULE_OPERANDS_USED = 3, USUAL_VALUE_COUNT = 1024 };
enum { MODULE_VERSION = 1, MODULE_VARIABLE = 7, MODULE_FUNCTION = 8, MODULE_SYMBOLS_OFFSET = 13 };
enum { SYMBOL_VALUE = 1, SYMBOL_FUNCTION = 3 };
enum {
    TYPE_COUNT = 1,
    TYPE_VOID = 2,
    TYPE_FLOAT = 3,
    TYPE_DOUBLE = 4,
    TYPE_INTEGER = 7,
    TYPE_POINTER = 8,
    TYPE_ARRAY = 11,
    TYPE_STRUCT = 18,
    TYPE_STRUCT_NAME = 19,
    TYPE_NAMED_STRUCT = 20,
    TYPE_FUNCTION = 21
};
enum {
    CONSTANT_TYPE = 1,
    CONSTANT_NULL = 2,
    CONSTANT_UNDEFINED = 3,
    CONSTANT_INTEGER = 4,
    CONSTANT_FLOAT = 6,
    CONSTANT_STRING = 9,
    CONSTANT_ELEMENT = 20,
    CONSTANT_DATA = 22,
    CONSTANT_ASSEMBLY = 23
};

const BitcodeType *bitcode_type(const BitcodeLibrary *library, uint64_t id) {
    bitcode_require(&library->file, id < library->types.count, "a type is not defined");
    return &library->types.items[id];
}

BitcodeValue *bitcode_value(const BitcodeLibrary *library, uint64_t id) {
    bitcode_require(&library->file, id < library->values.count, "a value is not defined");
    return &library->values.items[id];
}

static uint64_t operand_at(const BitcodeLibrary *library, const BitcodeEntry *entry, uint32_t index) {
    bitcode_require(&library->file, index < entry->count, "a record is too short");
    return entry->operands[index];
}

static BitcodeType scalar_type(IrType type) {
    return (BitcodeType){BITCODE_TYPE_SCALAR, ir_type_size(type), {type}, 1};
}

// The members are all operands but the first.
static BitcodeType composite_type(BitcodeLibrary *library, BitcodeTypeKind kind, const BitcodeEntry *entry) {
    uint64_t first = operand_at(library, entry, 0);
    uint32_t *members = arena_new_array(library->arena, uint32_t, entry->count);
    BitcodeType type = {.kind = kind, .members = members, .member_count = entry->count - 1};
    bool is_small = kind == BITCODE_TYPE_STRUCT && type.member_count <= BITCODE_MOST_FIELDS;
    for (uint32_t i = 0; i < type.member_count; i++) {
        const BitcodeType *member = bitcode_type(library, entry->operands[i + 1]);
        members[i] = (uint32_t)entry->operands[i + 1];
        is_small &= member->kind == BITCODE_TYPE_SCALAR;
        if (is_small) type.parts[i] = member->parts[0];
    }
    if (is_small) type.part_count = (uint8_t)type.member_count;
    bitcode_require(&library->file, kind == BITCODE_TYPE_STRUCT || type.member_count, "a record is too short");
    if (kind == BITCODE_TYPE_ARRAY) type.size = MIN(first, UINT16_MAX + 1) * bitcode_type(library, members[0])->size;
    bitcode_require(&library->file, type.size <= UINT16_MAX, "an array is too large");
    return type;
}

static BitcodeType decode_type(BitcodeLibrary *library, const BitcodeEntry *entry) {
    switch (entry->code) {
    case TYPE_VOID: return (BitcodeType){BITCODE_TYPE_VOID};
    case TYPE_FLOAT: return scalar_type(IR_F32);
    case TYPE_DOUBLE: return scalar_type(IR_F64);
    case TYPE_POINTER: return scalar_type(IR_I64);
    case TYPE_ARRAY: return composite_type(library, BITCODE_TYPE_ARRAY, entry);
    case TYPE_STRUCT:
    case TYPE_NAMED_STRUCT: return composite_type(library, BITCODE_TYPE_STRUCT, entry);
    case TYPE_FUNCTION: return composite_type(library, BITCODE_TYPE_FUNCTION, entry);
    case TYPE_INTEGER:
        for (IrType type = IR_I1; type <= IR_I64; type++)
            if (ir_type_bits(type) == operand_at(library, entry, 0)) return scalar_type(type);
        return (BitcodeType){BITCODE_TYPE_OTHER};
    default: return (BitcodeType){BITCODE_TYPE_OTHER};
    }
}

static void read_types(BitcodeLibrary *library, BitcodeStream *outer) {
    BitcodeStream stream = bitcode_enter(outer, BITCODE_BLOCK_TYPES);
    for (BitcodeEntry entry; (entry = bitcode_next(&stream)).kind;) {
        if (entry.kind == BITCODE_BLOCK)
            bitcode_skip(&stream);
        else if (entry.code != TYPE_COUNT && entry.code != TYPE_STRUCT_NAME)
            array_push(library->arena, &library->types, decode_type(library, &entry));
    }
    while (library->boolean_type < library->types.count &&
           library->types.items[library->boolean_type].parts[0] != IR_I1)
        library->boolean_type++;
}

static BitcodeValue decode_constant(BitcodeLibrary *library, const BitcodeEntry *entry) {
    BitcodeValueKind kind = BITCODE_DATA;
    switch (entry->code) {
    case CONSTANT_NULL: return (BitcodeValue){BITCODE_NUMBER};
    case CONSTANT_UNDEFINED: return (BitcodeValue){BITCODE_UNDEFINED};
    case CONSTANT_FLOAT: return (BitcodeValue){BITCODE_NUMBER, .bits = operand_at(library, entry, 0)};
    case CONSTANT_INTEGER: {
        uint64_t code = operand_at(library, entry, 0); // the sign is the lowest bit; -0 stands for the smallest number
        return (BitcodeValue){BITCODE_NUMBER, .bits = code == 1  ? (uint64_t)1 << 63
                                                      : code & 1 ? -(code >> 1)
                                                                 : code >> 1};
    }
    case CONSTANT_ELEMENT: kind = BITCODE_ELEMENT; break;
    case CONSTANT_ASSEMBLY: kind = BITCODE_ASSEMBLY; break;
    case CONSTANT_STRING:
    case CONSTANT_DATA: break;
    default: bitcode_fail(&library->file, "a kind of constant is not supported");
    }
    return (BitcodeValue){kind, .count = entry->count,
                          .items = arena_copy(library->arena, entry->operands, entry->count * sizeof(uint64_t))};
}

void bitcode_read_constants(BitcodeLibrary *library, BitcodeStream *outer) {
    BitcodeStream stream = bitcode_enter(outer, BITCODE_BLOCK_CONSTANTS);
    uint32_t type = UINT32_MAX;
    for (BitcodeEntry entry; (entry = bitcode_next(&stream)).kind;) {
        if (entry.kind == BITCODE_BLOCK) {
            bitcode_skip(&stream);
        } else if (entry.code == CONSTANT_TYPE) {
            type = (uint32_t)operand_at(library, &entry, 0);
        } else {
            BitcodeValue value = decode_constant(library, &entry);
            value.type = type;
            array_push(library->arena, &library->values, value);
        }
    }
}

static void read_symbols(BitcodeLibrary *library, uint64_t word) {
    BitcodeStream stream = bitcode_open_block(&library->file, word, BITCODE_BLOCK_SYMBOLS, library->module_id_width);
    stream.defers_strings = true;
    library->names = arena_new_array(library->arena, BitcodeString, library->global_count);
    for (BitcodeEntry entry; (entry = bitcode_next(&stream)).kind;) {
        if (entry.kind == BITCODE_BLOCK) {
            bitcode_skip(&stream);
        } else if (entry.code == SYMBOL_VALUE || entry.code == SYMBOL_FUNCTION) {
            BitcodeValue *value = bitcode_value(library, operand_at(library, &entry, 0));
            library->names[entry.operands[0]] = entry.string;
            if (entry.code == SYMBOL_FUNCTION && value->kind == BITCODE_FUNCTION)
                value->bits = (uint32_t)operand_at(library, &entry, 1);
        }
    }
}

// Gives the word at which the symbol table starts, if the record says it.
static uint64_t read_module_record(BitcodeLibrary *library, const BitcodeEntry *entry) {
    if (entry->code == MODULE_FUNCTION || entry->code == MODULE_VARIABLE) {
        BitcodeValue value = {BITCODE_FUNCTION, (uint32_t)operand_at(library, entry, 0)};
        if (entry->code == MODULE_VARIABLE)
            value = (BitcodeValue){BITCODE_VARIABLE, value.type, .bits = operand_at(library, entry, 2)};
        array_push(library->arena, &library->values, value);
    } else if (entry->code == MODULE_VERSION) {
        bitcode_require(&library->file, operand_at(library, entry, 0) == 1,
                        "its version of the format is not supported");
    }
    return entry->code == MODULE_SYMBOLS_OFFSET ? (uint32_t)operand_at(library, entry, 0) : 0;
}

void bitcode_read_index(BitcodeLibrary *library) {
    BitcodeFile *file = &library->file;
    BitcodeStream top = bitcode_open(file, 0, HEAD_SIZE);
    bitcode_require(file, top.end >= 32 && bitcode_read_fixed(&top, 32) == MAGIC, "it is not LLVM bitcode");
    for (BitcodeEntry entry;
         (entry = bitcode_next(&top)).code != BITCODE_BLOCK_MODULE || entry.kind != BITCODE_BLOCK;) {
        bitcode_require(file, entry.kind == BITCODE_BLOCK, "it holds no module");
        bitcode_skip(&top);
    }
    BitcodeStream stream = bitcode_enter(&top, BITCODE_BLOCK_MODULE);
    library->module_id_width = stream.id_width;
    stream.operand_limit = MODULE_OPERANDS_USED;
    array_reserve(library->arena, &library->values, USUAL_VALUE_COUNT);
    uint64_t symbols = 0;
    for (BitcodeEntry entry; (entry = bitcode_next(&stream)).kind;) {
        if (entry.kind == BITCODE_RECORD)
            symbols |= read_module_record(library, &entry);
        else if (entry.code == BITCODE_BLOCK_FUNCTION)
            break;
        else if (entry.code == BITCODE_BLOCK_INFO)
            bitcode_read_block_info(&stream);
        else if (entry.code == BITCODE_BLOCK_TYPES)
            read_types(library, &stream);
        else if (entry.code == BITCODE_BLOCK_CONSTANTS)
            bitcode_read_constants(library, &stream);
        else
            bitcode_skip(&stream);
    }
    bitcode_require(file, symbols, "it has no index of functions");
    library->global_count = library->values.count;
    read_symbols(library, symbols);
}

const char *bitcode_name(BitcodeLibrary *library, uint32_t global) {
    const BitcodeString *string = &library->names[global];
    char *name = arena_zeroed(library->arena, (size_t)string->length + 1);
    for (uint32_t i = 0; i < string->length; i++) name[i] = bitcode_string_at(string, i);
    return name;
}

uint32_t bitcode_find_function(const BitcodeLibrary *library, const char *name) {
    size_t length = strlen(name);
    for (uint32_t id = 0; id < library->global_count; id++) {
        const BitcodeString *string = &library->names[id];
        if (string->length != length) continue;
        uint32_t left = string->length; // from the end, since all start alike
        while (left && bitcode_string_at(string, left - 1) == name[left - 1]) left--;
        if (!left && library->values.items[id].kind == BITCODE_FUNCTION && library->values.items[id].bits) return id;
    }
    return UINT32_MAX;
}
