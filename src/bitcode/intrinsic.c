// Spells libdevice's intrinsics and inline assembly as PTX, which the PTX reader then turns into IR.
#include "bitcode/library.h"

// An intrinsic's name is a stem, then modifiers and a type. In its PTX, @ stands for the rounding or .approx, * for
// .ftz if the name has it, and # for the float type of the first argument.
static const struct {
    char stem[16], ptx[32];
} intrinsics[] = {
    {"nvvm.fma", "fma@*# %0, %1, %2, %3;"},
    {"nvvm.add", "add@*# %0, %1, %2;"},
    {"nvvm.mul", "mul@*# %0, %1, %2;"},
    {"nvvm.div", "div@*# %0, %1, %2;"},
    {"nvvm.rcp", "rcp@*# %0, %1;"},
    {"nvvm.sqrt", "sqrt@*# %0, %1;"},
    {"nvvm.rsqrt", "rsqrt@*# %0, %1;"},
    {"nvvm.ex2", "ex2@*# %0, %1;"},
    {"nvvm.lg2", "lg2@*# %0, %1;"},
    {"nvvm.sin", "sin@*# %0, %1;"},
    {"nvvm.cos", "cos@*# %0, %1;"},
    {"nvvm.tanh", "tanh@# %0, %1;"},
    {"nvvm.fabs", "abs*# %0, %1;"},
    {"nvvm.fmin", "min*# %0, %1, %2;"},
    {"nvvm.fmax", "max*# %0, %1, %2;"},
    {"nvvm.floor", "cvt.rmi*## %0, %1;"},
    {"nvvm.ceil", "cvt.rpi*## %0, %1;"},
    {"nvvm.trunc", "cvt.rzi*## %0, %1;"},
    {"nvvm.round", "cvt.rni*## %0, %1;"},
    {"nvvm.saturate", "cvt*.sat## %0, %1;"},
    {"nvvm.d2i.lo", "mov.b64 {%0, _}, %1;"},
    {"nvvm.d2i.hi", "mov.b64 {_, %0}, %1;"},
    {"nvvm.lohi.i2d", "mov.b64 %0, {%1, %2};"},
    {"nvvm.d2f", "cvt@*.f32.f64 %0, %1;"},
    {"nvvm.f2h", "cvt@*.f16.f32 %0, %1;"},
    {"nvvm.f2i", "cvt@i*.s32# %0, %1;"},
    {"nvvm.d2i", "cvt@i.s32# %0, %1;"},
    {"nvvm.f2ui", "cvt@i*.u32# %0, %1;"},
    {"nvvm.d2ui", "cvt@i.u32# %0, %1;"},
    {"nvvm.f2ll", "cvt@i*.s64# %0, %1;"},
    {"nvvm.d2ll", "cvt@i.s64# %0, %1;"},
    {"nvvm.f2ull", "cvt@i*.u64# %0, %1;"},
    {"nvvm.d2ull", "cvt@i.u64# %0, %1;"},
    {"nvvm.i2f", "cvt@.f32.s32 %0, %1;"},
    {"nvvm.i2d", "cvt@.f64.s32 %0, %1;"},
    {"nvvm.ui2f", "cvt@.f32.u32 %0, %1;"},
    {"nvvm.ui2d", "cvt@.f64.u32 %0, %1;"},
    {"nvvm.ll2f", "cvt@.f32.s64 %0, %1;"},
    {"nvvm.ll2d", "cvt@.f64.s64 %0, %1;"},
    {"nvvm.ull2f", "cvt@.f32.u64 %0, %1;"},
    {"nvvm.ull2d", "cvt@.f64.u64 %0, %1;"},
    {"nvvm.mulhi.i", "mul.hi.s32 %0, %1, %2;"},
    {"nvvm.mulhi.ui", "mul.hi.u32 %0, %1, %2;"},
    {"nvvm.mulhi.ll", "mul.hi.s64 %0, %1, %2;"},
    {"nvvm.mulhi.ull", "mul.hi.u64 %0, %1, %2;"},
    {"nvvm.sad.i", "sad.s32 %0, %1, %2, %3;"},
    {"nvvm.sad.ui", "sad.u32 %0, %1, %2, %3;"},
    {"nvvm.prmt", "prmt.b32 %0, %1, %2, %3;"},
    {"copysign", "copysign# %0, %2, %1;"},
    {"nvvm.h2f", "cvt.f32.f16 %0, %1;"},
    {"nvvm.clz.i", "clz.b32 %0, %1;"},
    {"nvvm.clz.ll", "clz.b64 %0, %1;"},
    {"nvvm.popc.i", "popc.b32 %0, %1;"},
    {"nvvm.popc.ll", "popc.b64 %0, %1;"},
    {"nvvm.brev32", "brev.b32 %0, %1;"},
    {"nvvm.brev64", "brev.b64 %0, %1;"},
    {"nvvm.abs.i", "abs.s32 %0, %1;"},
    {"nvvm.abs.ll", "abs.s64 %0, %1;"},
    {"nvvm.min.i", "min.s32 %0, %1, %2;"},
    {"nvvm.min.ui", "min.u32 %0, %1, %2;"},
    {"nvvm.min.ll", "min.s64 %0, %1, %2;"},
    {"nvvm.min.ull", "min.u64 %0, %1, %2;"},
    {"nvvm.max.i", "max.s32 %0, %1, %2;"},
    {"nvvm.max.ui", "max.u32 %0, %1, %2;"},
    {"nvvm.max.ll", "max.s64 %0, %1, %2;"},
    {"nvvm.max.ull", "max.u64 %0, %1, %2;"},
};

static void spell_intrinsic(BitcodeLibrary *library, uint32_t id, Text *text) {
    const char *name = bitcode_name(library, id), *stem = strncmp(name, "llvm.", 5) == 0 ? name + 5 : "";
    const BitcodeType *type = bitcode_type(library, library->values.items[id].type);
    bool is_double = type->member_count > 1 && bitcode_type(library, type->members[1])->parts[0] == IR_F64;
    for (unsigned i = 0; i < COUNT_OF(intrinsics); i++) {
        size_t length = strlen(intrinsics[i].stem);
        if (strncmp(stem, intrinsics[i].stem, length) != 0 || (stem[length] && stem[length] != '.')) continue;
        const char *modifiers = stem + length;
        for (const char *at = intrinsics[i].ptx; *at; at++) {
            if (*at == '@')
                text_add_bytes(text, modifiers, *modifiers ? strcspn(modifiers + 1, ".") + 1 : 0);
            else if (*at == '*')
                text_add(text, strstr(modifiers, ".ftz") ? ".ftz" : "");
            else if (*at == '#')
                text_add(text, is_double ? ".f64" : ".f32");
            else
                text_add_char(text, *at);
        }
        return;
    }
    bitcode_fail(&library->file, arena_format(library->arena, "the intrinsic '%s' is not supported", name));
}

// The record is flags, the text's length, the text, and constraints, of which only the order of operands matters.
static void spell_assembly(BitcodeLibrary *library, const BitcodeValue *value, Text *text) {
    bitcode_require(&library->file, value->count >= 2 && value->items[1] <= value->count - 2, "a record is too short");
    const uint64_t *end = value->items + 2 + value->items[1];
    for (const uint64_t *at = value->items + 2; at < end; at++) {
        bool is_escaped = *at == '$' && at + 1 < end && at[1] == '$';
        text_add_char(text, *at == '$' && !is_escaped ? '%' : (char)*at);
        at += is_escaped;
    }
}

Name bitcode_ptx_of_callee(BitcodeLibrary *library, uint32_t id) {
    BitcodeValue *value = bitcode_value(library, id);
    if (value->made) return value->made;
    Text text = {.arena = library->arena};
    if (value->kind == BITCODE_ASSEMBLY)
        spell_assembly(library, value, &text);
    else
        spell_intrinsic(library, id, &text);
    return value->made = name_intern(library->module->context, text_string(&text), text.length);
}

static bool spells(const BitcodeValue *string, const char *word) {
    if (string->count != strlen(word)) return false;
    for (uint32_t i = 0; i < string->count; i++)
        if (string->items[i] != (uint64_t)word[i]) return false;
    return true;
}

uint64_t bitcode_reflect(BitcodeLibrary *library, uint32_t argument) {
    const Options *options = library->module->context->options;
    const BitcodeValue *value = bitcode_value(library, argument);
    if (value->kind == BITCODE_ELEMENT && value->count > 2) value = bitcode_value(library, value->items[2]);
    if (value->kind == BITCODE_VARIABLE) value = bitcode_value(library, value->bits - 1);
    bitcode_require(&library->file, value->kind == BITCODE_DATA, "__nvvm_reflect is not given a string");
    if (spells(value, "__CUDA_FTZ")) return options->flush_to_zero;
    if (spells(value, "__CUDA_PREC_SQRT")) return options->precise_square_root;
    if (spells(value, "__CUDA_PREC_DIV")) return options->precise_division;
    return spells(value, "__CUDA_ARCH") ? options->architecture * 10 : 0;
}
