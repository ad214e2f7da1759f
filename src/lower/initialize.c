// Initializes and destroys objects. A class prvalue is built directly in the place that its consumer supplies. Work on
// the elements of an array is a loop, and a long list of literals is a copy from a constant of the module.
#include "lower/state.h"

enum { LITERAL_TABLE_LENGTH = 16 };

typedef struct {
    IrVariable index;
    IrBlockId header, done;
    Place element;
} ElementLoop;

// Starts a loop over `count` elements of an array, from element `first` on, in steps of 1 or -1.
static ElementLoop begin_elements(Lowering *lowering, Place array, Type *element, uint64_t first, uint64_t count,
                                  int step) {
    IrBuilder *builder = lowering->builder;
    uint64_t size = layout_size(lowering->front, element);
    ElementLoop loop = {ir_new_variable(builder, IR_I64), ir_new_block(builder), ir_new_block(builder)};
    IrBlockId body = ir_new_block(builder);
    uint32_t alignment = (uint32_t)MIN(lower_alignment(lowering, array), MAX(size & -size, 1));
    IrValue start = lower_offset(lowering, array.address, (int64_t)(first * size));
    ir_set(builder, loop.index, lower_long(lowering, 0));
    ir_hint_loop(builder, loop.header, (IrLoopHint){.location = builder->location});
    ir_enter_block(builder, loop.header);
    IrValue index = ir_get(builder, loop.index);
    ir_branch(builder, ir_compare(builder, IR_LESS, index, lower_long(lowering, count)), body, loop.done, 0);
    ir_enter_block(builder, body);
    IrValue offset = ir_binary_constant(builder, IR_MUL, index, size * (uint64_t)step);
    loop.element = (Place){element, ir_binary(builder, IR_OFFSET, start, offset), alignment};
    return loop;
}

static void end_elements(Lowering *lowering, ElementLoop loop) {
    IrBuilder *builder = lowering->builder;
    ir_set(builder, loop.index, ir_binary_constant(builder, IR_ADD, ir_get(builder, loop.index), 1));
    ir_jump(builder, loop.header);
    ir_enter_block(builder, loop.done);
}

static uint64_t innermost_count(Type *type) {
    uint64_t count = 1;
    for (; type->kind == TYPE_ARRAY; type = type->base) count *= type->length;
    return count;
}

static Place base_place(Lowering *lowering, Place object, Type *base) {
    return lower_part(lowering, object, base, layout_base_offset(lowering->front, object.type->decl, base->decl));
}

static void store_null_member_pointers(Lowering *lowering, Place place, bool is_base) {
    Type *type = place.type;
    if (!lower_shape(lowering, type)->holds_member_pointer) return;
    if (type->kind == TYPE_MEMBER_POINTER) {
        lower_store(lowering, place, lower_zero_value(lowering, type));
    } else if (type->kind == TYPE_ARRAY) {
        ElementLoop loop = begin_elements(lowering, place, type->base, 0, type->length, 1);
        store_null_member_pointers(lowering, loop.element, false);
        end_elements(lowering, loop);
    } else {
        const ClassDecl *record = &type->decl->record;
        for (uint32_t i = 0; i < record->base_count; i++)
            if (!record->bases[i].is_virtual)
                store_null_member_pointers(lowering, base_place(lowering, place, record->bases[i].type), true);
        const ClassLayout *layout = layout_of(lowering->front, type->decl);
        for (uint32_t i = 0; !is_base && i < layout->virtual_base_count; i++) {
            VirtualBase base = layout->virtual_bases[i];
            store_null_member_pointers(lowering, lower_part(lowering, place, base.record->type, base.offset), true);
        }
        for (uint32_t i = 0; i < (record->is_union ? 1 : record->fields.count); i++)
            store_null_member_pointers(lowering, lower_field(lowering, place, record->fields.items[i]), false);
    }
}

static void zero_object(Lowering *lowering, Place place, bool is_base) {
    Front *front = lowering->front;
    uint64_t size = layout_data_size(front, place.type);
    if (is_base) size = MIN(size, layout_of(front, place.type->decl)->base_size);
    lower_fill_zeros(lowering, place, size);
    store_null_member_pointers(lowering, place, is_base);
}

// Which variant of a constructor or destructor to call on a base of the object that the current one works on.
static Instance base_instance(Lowering *lowering, Decl *function) {
    Instance current = lowering->frame.instance;
    Decl *derived = current.decl->parent, *base = function->parent;
    if (base == derived) return (Instance){function, current.variant, current.placement};
    if (!base->record.has_virtual_bases) return (Instance){function};
    Instance instance = {function, MANGLE_BASE, current.placement};
    for (uint32_t i = 0; i < derived->record.base_count; i++) {
        if (derived->record.bases[i].type->decl != base || derived->record.bases[i].is_virtual) continue;
        instance.placement.offset += layout_base_offset(lowering->front, derived, base);
        return instance;
    }
    instance.placement.offset = layout_virtual_base_offset(lowering->front, current.placement.complete, base);
    return instance;
}

static void construct(Lowering *lowering, Place place, Expr *expr) {
    Decl *constructor = expr->call.callee->decl;
    bool is_base = expr->flags & EXPR_IS_BASE_OBJECT;
    // A delegating constructor initializes *this, and passes its own variant on.
    bool delegates = place.address == lowering->frame.this_value &&
                     constructor->parent == lowering->frame.instance.decl->parent &&
                     lowering->frame.instance.variant == MANGLE_BASE;
    Instance instance = is_base || delegates ? base_instance(lowering, constructor) : (Instance){constructor};
    if (expr->flags & EXPR_ZEROES_FIRST) zero_object(lowering, place, is_base);
    if (place.type->kind != TYPE_ARRAY) {
        lower_call_member(lowering, instance, place.address, expr->call.arguments, false);
        return;
    }
    ElementLoop loop =
        begin_elements(lowering, place, type_innermost_element(place.type), 0, innermost_count(place.type), 1);
    uint32_t level = lowering->cleanups.count;
    lower_call_member(lowering, instance, loop.element.address, expr->call.arguments, false);
    lower_leave_scope(lowering, level);
    end_elements(lowering, loop);
}

void lower_destroy(Lowering *lowering, Place place, Decl *destructor, unsigned flags) {
    Instance instance = {destructor, flags & EXPR_IS_DELETING ? MANGLE_DELETING : MANGLE_COMPLETE};
    if (flags & EXPR_IS_BASE_OBJECT) instance = base_instance(lowering, destructor);
    if (place.type->kind != TYPE_ARRAY) {
        lower_call_member(lowering, instance, place.address, (ExprList){0}, flags & EXPR_IS_VIRTUAL);
        return;
    }
    uint64_t count = innermost_count(place.type);
    ElementLoop loop = begin_elements(lowering, place, type_innermost_element(place.type), count - 1, count, -1);
    lower_call_member(lowering, instance, loop.element.address, (ExprList){0}, false);
    end_elements(lowering, loop);
}

static void initialize_aggregate(Lowering *lowering, Place place, const Expr *expr) {
    IrValue outer_this = lowering->frame.this_value;
    for (const AggregatePart *part = expr->aggregate.parts; part < expr->aggregate.parts + expr->aggregate.count;
         part++) {
        Place target =
            part->field ? lower_field(lowering, place, part->field) : base_place(lowering, place, part->value->type);
        if (part->binds_this) lowering->frame.this_value = place.address;
        lower_initialize(lowering, target, part->value);
        lowering->frame.this_value = outer_this;
    }
}

// How many literals an initializer is made of; 0 if it holds anything else.
static uint64_t count_literals(const Expr *expr) {
    uint64_t total = 0, count = 1;
    switch (expr->kind) {
    case EXPR_INTEGER:
    case EXPR_FLOAT:
    case EXPR_ZERO: return 1;
    case EXPR_UNARY: return count_literals(expr->operand);
    case EXPR_CAST: return expr->op == CAST_ARITHMETIC ? count_literals(expr->cast.operand) : 0;
    case EXPR_AGGREGATE:
        for (uint32_t i = 0; count && i < expr->aggregate.count; i++)
            total += count = count_literals(expr->aggregate.parts[i].value);
        return count ? total : 0;
    case EXPR_ARRAY:
        if (expr->array.filler) count = count_literals(expr->array.filler);
        for (uint32_t i = 0; count && i < expr->array.items.count; i++)
            total += count = count_literals(expr->array.items.items[i]);
        return count ? total : 0;
    default: return 0;
    }
}

static void initialize_array(Lowering *lowering, Place place, Expr *expr) {
    Expr *table = count_literals(expr) > LITERAL_TABLE_LENGTH ? constant_fold(lowering->front, expr, NULL) : NULL;
    if (table) {
        lower_store_constant(lowering, place, table->constant);
        return;
    }
    Type *element = place.type->base;
    uint64_t size = layout_size(lowering->front, element), count = expr->array.items.count;
    for (uint32_t i = 0; i < count; i++)
        lower_initialize(lowering, lower_part(lowering, place, element, i * size), expr->array.items.items[i]);
    Expr *filler = expr->array.filler;
    if (!filler || filler->kind == EXPR_UNINITIALIZED) return;
    uint64_t rest = expr->type->length - count;
    if (filler->kind == EXPR_ZERO) {
        zero_object(lowering, lower_part(lowering, place, type_array(lowering->front, element, rest), count * size),
                    false);
        return;
    }
    ElementLoop loop = begin_elements(lowering, place, element, count, rest, 1);
    uint32_t level = lowering->cleanups.count;
    lower_initialize(lowering, loop.element, filler);
    lower_leave_scope(lowering, level);
    end_elements(lowering, loop);
}

Place lower_bits_place(Lowering *lowering, const Expr *cast) {
    Expr *operand = cast->cast.operand;
    Place source =
        lower_is_object(operand->type) ? lower_place(lowering, operand) : lower_temporary(lowering, operand->type);
    if (!lower_is_object(operand->type)) lower_store(lowering, source, lower_value(lowering, operand));
    return lower_part(lowering, source, cast->type, 0);
}

// A function takes the place of its result to be aligned, which a field of a packed class is not.
static void initialize_by_call(Lowering *lowering, Place place, Expr *call) {
    bool needs_copy = lower_shape(lowering, place.type)->passing == PASS_COPY &&
                      lower_alignment(lowering, place) < layout_alignment(lowering->front, place.type);
    if (needs_copy)
        lower_copy(lowering, place, lower_readable(lowering, call));
    else
        lower_call(lowering, call, place);
}

void lower_initialize(Lowering *lowering, Place place, Expr *initializer) {
    if (initializer->kind == EXPR_UNINITIALIZED) return;
    if (!lower_is_object(place.type)) {
        lower_store(lowering, place, lower_scalar_initializer(lowering, place.type, initializer));
        return;
    }
    context_check_stack(lowering->context, initializer->location);
    lowering->builder->location = initializer->location;
    switch (initializer->kind) {
    case EXPR_CONSTANT: lower_store_constant(lowering, place, initializer->constant); break;
    case EXPR_ZERO: zero_object(lowering, place, initializer->flags & EXPR_IS_BASE_OBJECT); break;
    case EXPR_LOAD: lower_copy(lowering, place, lower_readable(lowering, initializer)); break;
    case EXPR_CALL: initialize_by_call(lowering, place, initializer); break;
    case EXPR_CONSTRUCT: construct(lowering, place, initializer); break;
    case EXPR_AGGREGATE: initialize_aggregate(lowering, place, initializer); break;
    case EXPR_ARRAY: initialize_array(lowering, place, initializer); break;
    case EXPR_CAST:
        if (initializer->op == CAST_BITS)
            lower_copy(lowering, place, lower_bits_place(lowering, initializer));
        else
            lower_initialize(lowering, place, initializer->cast.operand);
        break;
    default: lower_sequence(lowering, initializer, &(Request){WANT_OBJECT, .place = place}); break;
    }
}

Place lower_readable(Lowering *lowering, Expr *expr) {
    bool is_copy = expr->kind == EXPR_LOAD;
    // Copying an empty object, such as a tag or a functor, must not need the variable that names it.
    if (is_copy && expr->operand->kind == EXPR_VARIABLE && !layout_data_size(lowering->front, expr->type))
        return lower_memory(expr->type, lower_long(lowering, 0));
    if (is_copy) return lower_place(lowering, expr->operand);
    Place temporary = lower_temporary(lowering, expr->type);
    lower_initialize(lowering, temporary, expr);
    return temporary;
}
