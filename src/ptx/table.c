// Expands the tables of table.h, and finds words in them.
#include "ptx/table.h"

#include <string.h>

#define TYPE(name, spelling, class, bits, lanes) [PTX_TYPE_##name] = {spelling, class, bits, lanes},
#define OPCODE(name, spelling, flags, first) [PTX_OP_##name] = {spelling, flags, first},
#define MODIFIER(name, spelling, class) [PTX_MOD_##name] = {spelling, PTX_CLASS_##class},
#define SPECIAL(name, spelling, bits, changes, first) [PTX_SPECIAL_##name] = {spelling, bits, changes, first},

const PtxTypeInfo ptx_types[PTX_TYPE_COUNT] = {PTX_TYPES(TYPE)};
const PtxOpcodeInfo ptx_opcodes[PTX_OP_COUNT] = {[PTX_OP_UNKNOWN] = {"", PTX_ANYTHING, 10}, PTX_OPCODES(OPCODE)};
const PtxModifierInfo ptx_modifiers[PTX_MOD_COUNT] = {PTX_MODIFIERS(MODIFIER)};
const PtxSpecialInfo ptx_specials[PTX_SPECIAL_COUNT] = {[PTX_SPECIAL_UNKNOWN] = {"", 32, true, 10},
                                                        PTX_SPECIAL_REGISTERS(SPECIAL)};

// Each row starts with its name, padded with NULs to at least eight bytes, so that one comparison rejects most rows.
// A scan is quick enough because the parser decodes each distinct mnemonic only once.
static unsigned find_row(const void *table, size_t row_size, unsigned row_count, size_t name_size, const char *word,
                         size_t length) {
    if (length >= name_size) return 0;
    uint64_t head = 0;
    memcpy(&head, word, length < sizeof head ? length : sizeof head);
    for (unsigned row = 1; row < row_count; row++) {
        const char *name = (const char *)table + row * row_size;
        if (memcmp(name, &head, sizeof head) == 0 && !name[length] && memcmp(name, word, length) == 0) return row;
    }
    return 0;
}

#define FIND(table, count) find_row(table, sizeof *(table), count, sizeof((table)->name), word, length)

PtxType ptx_find_type(const char *word, size_t length) { return FIND(ptx_types, PTX_TYPE_COUNT); }
PtxOpcode ptx_find_opcode(const char *word, size_t length) { return FIND(ptx_opcodes, PTX_OP_COUNT); }
PtxModifier ptx_find_modifier(const char *word, size_t length) { return FIND(ptx_modifiers, PTX_MOD_COUNT); }
PtxSpecial ptx_find_special(const char *word, size_t length) { return FIND(ptx_specials, PTX_SPECIAL_COUNT); }
