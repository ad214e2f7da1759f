// Inlining. A callee is copied straight into the round's builder, with its own calls inlined in turn, so the work is
// linear in the code that results. A call is judged by the size of all the copies that the same decision will make:
// those for the other calls to this callee, and for every trip and copy of the code around them.
#include "opt/simplify.h"

enum {
    TINY_CALLEE = 16,          // no bigger than the call
    SMALL_LIBRARY_CALLEE = 40, // such as expf
    LIBRARY_COPIES_SIZE = 3000,
    SHARED_SLOT_SIZE = 256,
};

typedef struct {
    const char *reason, *advice;
    bool is_over_budget;
} Refusal;

static uint64_t count_calls(const IrCopier *copier, Frame *frame, IrFunctionId callee) {
    if (!frame->call_counts.count) {
        opt_for_each_value (value, copier->source) {
            const IrInst *inst = ir_inst(copier->source, value);
            if (inst->op == IR_CALL)
                ++*map_slot(&frame->round->optimizer->context->scratch, &frame->call_counts, inst->detail);
        }
    }
    return map_get(&frame->call_counts, callee);
}

// Each kind of gain is worth twice the code of the one before.
typedef enum { GAINS_NOTHING, GAINS_CONSTANT, GAINS_OBJECT } Gain;

// An object whose address goes to a real call must stay in memory, and a call through a passed pointer stays indirect.
static Gain find_gain(const IrBuilder *builder, const IrValue *arguments, uint32_t count) {
    Gain gain = GAINS_NOTHING;
    for (uint32_t i = 0; i < count; i++) {
        const IrInst *argument = ir_built(builder, arguments[i]);
        if (argument->op == IR_FUNCTION || (argument->op == IR_TO_GENERIC && argument->space >= IR_SPACE_LOCAL))
            return GAINS_OBJECT;
        if (argument->op == IR_CONSTANT) gain = GAINS_CONSTANT;
    }
    return gain;
}

static Refusal judge(IrCopier *copier, const IrFunction *callee, const IrValue *arguments, uint64_t copies) {
    Round *round = ((Frame *)copier->state)->round;
    const Summary *summary = &round->optimizer->summaries[callee->id];
    uint64_t size = summary->expanded_size, total = opt_saturating_product(size, copies);
    if (size <= TINY_CALLEE) return (Refusal){0};
    if (size > round->largest_callee || size > opt_round_room(round, copier->builder))
        return (Refusal){"the function would grow past the budget",
                         "raise the budget with -Xopencc -OPT:Olimit=N, or leave it a call", true};
    if (callee->is_library) {
        if (size <= SMALL_LIBRARY_CALLEE || (round->is_root && total <= LIBRARY_COPIES_SIZE)) return (Refusal){0};
        return (Refusal){"it is a large math routine with many calls, which share one copy",
                         "nothing; one copy is kinder to the instruction cache"};
    }
    if (callee->inlining == IR_INLINE_ALWAYS || copies == 1) return (Refusal){0};
    Gain gain = find_gain(copier->builder, arguments, callee->signature.parameter_count);
    if (gain == GAINS_OBJECT && size <= OPT_CACHE_SIZE) return (Refusal){0};
    if (total <= (uint64_t)OPT_CACHE_SIZE << gain) return (Refusal){0};
    return (Refusal){"its copies would not fit the instruction cache", "mark it __forceinline__ to inline it anyway"};
}

static void report(const IrCopier *copier, const IrFunction *callee, Refusal refusal) {
    const Round *round = ((Frame *)copier->state)->round;
    Optimizer *optimizer = round->optimizer;
    Summary *summary = &optimizer->summaries[callee->id];
    SourceLocation location = copier->builder->location;
    if (!round->is_root) return;
    bool was_shared = summary->is_shared_for_size,
         is_first_in_tree = !optimizer->summaries[round->function->id].is_shared_for_size;
    summary->is_shared_for_size |= refusal.is_over_budget;
    opt_remark(optimizer, (Remark){REMARK_NOT_INLINED, round->function->id, location, 0, callee->source_name,
                                   summary->expanded_size, refusal.reason, refusal.advice});
    if (callee->inlining == IR_INLINE_ALWAYS && refusal.is_over_budget && !was_shared && is_first_in_tree)
        diagnostic_remark(
            optimizer->context, location, "'%s' stays a call despite __forceinline__: %s of %llu instructions",
            name_text(optimizer->context, callee->source_name), refusal.reason, (unsigned long long)optimizer->budget);
}

// Copies of one callee are never alive together, so they can share its large slots and keep the stack small.
static IrValue *share_slots(Round *round, IrBuilder *builder, const IrFunction *callee) {
    IrValue *slots = arena_new_array(&round->optimizer->context->scratch, IrValue, callee->slots.count);
    for (uint32_t i = 1; i < callee->slots.count; i++) {
        if (callee->slots.items[i].size <= SHARED_SLOT_SIZE) continue;
        uint64_t *shared = map_slot(builder->draft->arena, &round->shared_slots, map_pair_key(callee->id, i));
        if (!*shared) *shared = ir_new_slot(builder, callee->slots.items[i]);
        slots[i] = (IrValue)*shared;
    }
    return slots;
}

static void define_results(IrCopier *copier, IrValue call, const IrValue *results) {
    const IrFunction *source = copier->source;
    ir_copy_define(copier, call, ir_inst(source, call)->type == IR_TUPLE ? 0 : results[0]);
    uint32_t remaining = ir_inst(source, call)->type == IR_TUPLE ? source->use_counts.items[call] : 0;
    for (IrValue value = call + 1; remaining; value++) {
        const IrInst *inst = ir_inst(source, value);
        if (inst->op != IR_RESULT || inst->operands[0] != call) continue;
        ir_copy_define(copier, value, results[inst->detail]);
        remaining--;
    }
}

static void copy_callee(IrCopier *copier, IrValue call, const IrFunction *callee, const IrValue *arguments,
                        uint64_t copies) {
    IrBuilder *builder = copier->builder;
    Round *round = ((Frame *)copier->state)->round;
    Context *context = round->optimizer->context;
    ArenaMark mark = arena_mark(&context->scratch);
    IrValue *results = arena_new_array(&context->scratch, IrValue, callee->signature.result_count + 1);
    Frame frame = {round, copies};
    IrCopier inner = {builder, callee, .state = &frame, .call_location = builder->location};
    if (context->options->explain)
        inner.sites.to = ir_add_site(builder->module, (IrSite){builder->site, builder->location, callee->id});
    opt_copy_frame(&inner, arguments, share_slots(round, builder, callee), results);
    if (builder->block) define_results(copier, call, results);
    arena_release(&context->scratch, mark);
    round->changed |= callee->blocks.count > 2 || callee->slots.count > 1 || copier->source->loops.count > 1 ||
                      round->optimizer->summaries[callee->id].has_calls;
}

bool opt_inline_call(IrCopier *copier, IrValue call) {
    Frame *frame = copier->state;
    const Optimizer *optimizer = frame->round->optimizer;
    const IrInst *inst = ir_inst(copier->source, call);
    const IrFunction *callee = optimizer->module->functions.items[inst->detail];
    if (!opt_can_inline(optimizer, callee->id)) {
        if (optimizer->summaries[callee->id].is_recursive)
            report(copier, callee,
                   (Refusal){"it is recursive", "rewrite the recursion as a loop, or over a template argument"});
        return false;
    }
    const IrValue *arguments = ir_copy_operands(copier, inst);
    uint64_t copies = opt_saturating_product(frame->copies, count_calls(copier, frame, callee->id));
    Refusal refusal = judge(copier, callee, arguments, copies);
    if (refusal.reason)
        report(copier, callee, refusal);
    else
        copy_callee(copier, call, callee, arguments, copies);
    return !refusal.reason;
}
