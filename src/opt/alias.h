// Whether two accesses can touch the same bytes. Works on finished functions and on a builder's body alike.
#pragma once
#include "opt/optimizer.h"

typedef struct {
    IrValue base; // the address less its constant offset
    int64_t offset, size;
    IrSpace space;
} Access;

// A set of spaces has bit `1 << space` for each. Only these three can be written.
enum { OPT_WRITABLE_SPACES = 1 << IR_SPACE_GLOBAL | 1 << IR_SPACE_SHARED | 1 << IR_SPACE_LOCAL };

static inline unsigned opt_spaces_of(unsigned space) {
    return space ? (1U << space) & OPT_WRITABLE_SPACES : OPT_WRITABLE_SPACES;
}

// Whether it is a plain load or store of one value, and the type of that.
static inline bool opt_is_single_access(const IrInst *inst) {
    return opt_is_plain_access(inst) &&
           (inst->op == IR_LOAD ? inst->type != IR_TUPLE : inst->op == IR_STORE && inst->count == 2);
}

static inline IrType opt_moved_type(const IrFunction *function, const IrInst *inst) {
    return (IrType)(inst->op == IR_LOAD ? inst : ir_inst(function, inst->operands[1]))->type;
}

// Of a load, a store, or the destination of a copy or fill.
Access opt_access(const IrFunction *function, const IrInst *inst);
bool opt_may_alias(const IrModule *module, const IrFunction *function, const IrSignature *signature, Access a,
                   Access b);
bool opt_is_in_slot(const IrFunction *function, const IrInst *access);
bool opt_reads_known_bytes(const IrModule *module, const IrFunction *function, const IrInst *load);
bool opt_never_changes(const IrModule *module, const IrFunction *function, const IrInst *load);
// Whether a load can be done even where the program would not have done it.
bool opt_cannot_fault(const IrModule *module, const IrFunction *function, const IrInst *load);
// Whether the instruction writes exactly what opt_access describes.
bool opt_is_simple_write(const IrInst *inst);
// The spaces whose contents may differ after the instruction, by its doing or by other threads'.
unsigned opt_written_spaces(const IrModule *module, const IrInst *inst);
// The same for each whole loop, in the scratch arena.
uint8_t *opt_loop_writes(const IrModule *module, const IrFunction *function);
