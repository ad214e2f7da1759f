// Formats statements straight into the output buffer, and hands out virtual registers.
#include "ptx/write/writer.h"

// More than any one call writes, apart from names.
enum { FORMAT_ROOM = 512 };

typedef struct {
    char prefix[4], in_register[6], in_memory[5];
    uint8_t class; // the type whose registers it uses
} TypeSpelling;

static const TypeSpelling spellings[IR_TUPLE] = {
    [IR_I1] = {"%p", ".pred", "", IR_I1},       [IR_I8] = {"%rs", ".b16", ".u8", IR_I16},
    [IR_I16] = {"%rs", ".b16", ".u16", IR_I16}, [IR_I32] = {"%r", ".b32", ".u32", IR_I32},
    [IR_I64] = {"%rd", ".b64", ".u64", IR_I64}, [IR_F32] = {"%f", ".f32", ".f32", IR_F32},
    [IR_F64] = {"%fd", ".f64", ".f64", IR_F64}};

const char *ptx_register_suffix(unsigned type) { return spellings[type].in_register; }
const char *ptx_memory_suffix(unsigned type) { return spellings[type].in_memory; }

PtxVirtual ptx_new_virtual(PtxWriter *writer, IrType type) {
    return ++writer->register_counts[spellings[type].class] << 4 | type;
}

static PtxVirtual own_register(PtxWriter *writer, IrValue value) {
    value = ptx_home(writer, value);
    PtxValuePlan *plan = &writer->values[value];
    if (!plan->number) plan->number = ptx_new_virtual(writer, ptx_inst(writer, value)->type);
    return plan->number;
}

PtxVirtual ptx_virtual_of(PtxWriter *writer, IrValue value) {
    const IrInst *inst = ptx_inst(writer, value);
    if (!ptx_is_immediate(inst)) return own_register(writer, value);
    PtxVirtual copy = ptx_new_virtual(writer, inst->type);
    ptx_line(writer, "mov%s %r, %v", ptx_register_suffix(inst->type), copy, value);
    return copy;
}

void ptx_write_register_declarations(PtxWriter *writer) {
    for (unsigned type = IR_I1; type < IR_TUPLE; type++) {
        uint32_t count = writer->register_counts[type];
        if (count) ptx_line(writer, ".reg %s %s<%u>", spellings[type].in_register, spellings[type].prefix, count + 1);
    }
}

// The digits are made backwards, and then copied with whatever follows them, which later text overwrites.
static inline char *put_unsigned(char *out, uint64_t value) {
    enum { MOST_DIGITS = 24 };
    char digits[2 * MOST_DIGITS], *first = digits + MOST_DIGITS;
    do *--first = (char)('0' + value % 10);
    while (value /= 10);
    memcpy(out, first, MOST_DIGITS);
    return out + (digits + MOST_DIGITS - first);
}

static char *put_signed(char *out, int64_t value) {
    if (value < 0) *out++ = '-';
    return put_unsigned(out, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

static char *put_register(char *out, PtxVirtual reg) {
    const char *prefix = spellings[reg & 15].prefix;
    memcpy(out, prefix, sizeof spellings->prefix);
    return put_unsigned(out + (prefix[2] ? 3 : 2), reg >> 4);
}

static char *put_value(PtxWriter *writer, char *out, IrValue value) {
    const IrInst *inst = ptx_inst(writer, value);
    if (!ptx_is_immediate(inst)) return put_register(out, own_register(writer, value));
    uint64_t bits = inst->op == IR_CONSTANT ? ir_constant_bits(inst) : 0;
    if (inst->type <= IR_I16) return put_unsigned(out, bits);
    if (!ir_type_is_float(inst->type)) return put_signed(out, bits_sign_extend(bits, ir_type_bits(inst->type)));
    *out++ = '0';
    *out++ = inst->type == IR_F32 ? 'f' : 'd';
    for (unsigned shift = ir_type_bits(inst->type); shift;) *out++ = "0123456789ABCDEF"[bits >> (shift -= 4) & 15];
    return out;
}

static void put_address(PtxWriter *writer, PtxAddress address) {
    const IrInst *base = ptx_inst(writer, address.base);
    if (address.reg)
        ptx_put(writer, "%r", address.reg);
    else if (!address.is_symbol)
        ptx_put(writer, "%v", address.base);
    else if (base->op == IR_GLOBAL)
        ptx_put(writer, "%n", writer->global_names[base->detail]);
    else if (base->op == IR_FUNCTION)
        ptx_put(writer, "%n", writer->function_names[base->detail]);
    else if (base->op == IR_SLOT)
        ptx_put(writer, "$local%u", base->detail);
    else
        ptx_put(writer, "$parameter%u", writer->parameter_variables[base->detail]);
    if (address.offset) ptx_put(writer, "+%d", address.offset);
}

static char *put_string(char *out, const char *string) {
    while (*string) *out++ = *string++;
    return out;
}

static char *put_scalar(PtxWriter *writer, char *out, char conversion, va_list *arguments) {
    switch (conversion) {
    case 'v': return put_value(writer, out, va_arg(*arguments, IrValue));
    case 's': return put_string(out, va_arg(*arguments, const char *));
    case 'r': return put_register(out, va_arg(*arguments, PtxVirtual));
    case 'u': return put_unsigned(out, va_arg(*arguments, uint32_t));
    case 'U': return put_unsigned(out, va_arg(*arguments, uint64_t));
    case 'd': return put_signed(out, va_arg(*arguments, int32_t));
    default: return put_signed(out, va_arg(*arguments, int64_t));
    }
}

static void put_list(PtxWriter *writer, const char *format, va_list *arguments) {
    Text *text = writer->text;
    char *out = text_reserve(text, FORMAT_ROOM);
    for (char next; (next = *format++);) {
        if (next != '%') {
            *out++ = next;
        } else if (*format != 'n' && *format != 'a') {
            out = put_scalar(writer, out, *format++, arguments);
        } else {
            text->length = (size_t)(out - text->bytes);
            if (*format++ == 'n')
                text_add_name(text, va_arg(*arguments, Name));
            else
                put_address(writer, va_arg(*arguments, PtxAddress));
            out = text_reserve(text, FORMAT_ROOM);
        }
    }
    text->length = (size_t)(out - text->bytes);
}

void ptx_put(PtxWriter *writer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    put_list(writer, format, &arguments);
    va_end(arguments);
}

void ptx_line(PtxWriter *writer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_add_char(writer->text, '\t');
    put_list(writer, format, &arguments);
    text_add_bytes(writer->text, ";\n", 2);
    va_end(arguments);
}
