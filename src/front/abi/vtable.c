// A class's slots extend those of its primary base. Its table has one part for each table pointer in it, and each slot
// holds the final overrider, found on the graph of the class's subobjects.
#include "front/abi/vtable.h"

#include "front/abi/mangle.h"
#include "front/abi/state.h"

enum { ENTRIES_BEFORE_SLOTS = 2 };

typedef struct {
    Decl *introducer; // callers expect its type of result
    Decl *function;   // the last to override it along the primary bases
    bool is_deleting;
} Slot;

typedef struct VirtualSlots {
    Array(Slot) functions;
    Array(Decl *) bases; // the virtual ones, nearest to the slots first
} VirtualSlots;

static bool overrides(const Decl *function, const Decl *other) {
    if (function == other) return true;
    for (uint32_t i = 0; function->name == other->name && i < function->function.overrides.count; i++)
        if (overrides(function->function.overrides.items[i], other)) return true;
    return false;
}

// From the class that `function` returns to the one that `expected` does.
static ResultAdjustment result_adjustment(Front *front, Decl *function, Decl *expected) {
    Type *given = function->type->base->base, *wanted = expected->type->base->base;
    ResultAdjustment adjustment = {0};
    BasePath path;
    if (!given || !wanted || given->kind != TYPE_CLASS || wanted->kind != TYPE_CLASS || given->decl == wanted->decl ||
        !class_find_base(front, given->decl, wanted->decl, &path))
        return adjustment;
    Decl *record = given->decl;
    for (uint32_t i = 0; i < path.count; record = path.steps[i++]->type->decl) {
        Decl *base = path.steps[i]->type->decl;
        if (path.steps[i]->is_virtual)
            adjustment = (ResultAdjustment){0, vtable_virtual_base_slot(front, given->decl, base)};
        else
            adjustment.offset += (int64_t)layout_base_offset(front, record, base);
    }
    return adjustment;
}

static void add_function(Front *front, VirtualSlots *slots, Decl *function) {
    bool has_slot = false;
    array_for_each (slot, &slots->functions) {
        if (!overrides(function, slot->function)) continue;
        slot->function = function;
        has_slot |= !vtable_adjusts(result_adjustment(front, function, slot->introducer));
    }
    if (has_slot) return;
    array_push(&front->context->arena, &slots->functions, (Slot){function, function, false});
    if (function->function.kind == FUNCTION_DESTRUCTOR)
        array_push(&front->context->arena, &slots->functions, (Slot){function, function, true});
}

static int32_t base_position(const VirtualSlots *slots, const Decl *base) {
    for (uint32_t i = 0; i < slots->bases.count; i++)
        if (slots->bases.items[i] == base) return (int32_t)i;
    return -1;
}

static const VirtualSlots *slots_of(Front *front, Decl *record) {
    const ClassLayout *layout = layout_of(front, record);
    if (layout->slots) return layout->slots;
    Arena *arena = &front->context->arena;
    VirtualSlots *slots = front_new(front, VirtualSlots);
    if (layout->primary_base) {
        const VirtualSlots *inherited = slots_of(front, layout->primary_base);
        array_append(arena, &slots->functions, inherited->functions.items, inherited->functions.count);
        array_append(arena, &slots->bases, inherited->bases.items, inherited->bases.count);
    }
    for (uint32_t i = 0; i < layout->virtual_base_count; i++)
        if (base_position(slots, layout->virtual_bases[i].record) < 0)
            array_push(arena, &slots->bases, layout->virtual_bases[i].record);
    record->record.layout->slots = slots; // a covariant result of this very class needs its bases
    for (uint32_t i = 0; i < record->record.virtuals.count; i++)
        add_function(front, slots, record->record.virtuals.items[i]);
    return slots;
}

uint32_t vtable_slot(Front *front, Decl *function) {
    const VirtualSlots *slots = slots_of(front, function->parent);
    for (uint32_t i = 0; i < slots->functions.count; i++) {
        const Slot *slot = &slots->functions.items[i];
        if (slot->function == function && !vtable_adjusts(result_adjustment(front, function, slot->introducer)))
            return i;
    }
    diagnostic_internal(front->context, "'%s' has no virtual slot", name_text(front->context, function->name));
}

int32_t vtable_virtual_base_slot(Front *front, Decl *derived, Decl *base) {
    return -ENTRIES_BEFORE_SLOTS - 1 - base_position(slots_of(front, derived), base);
}

// ---- Tables.

// A dynamic subobject.
typedef struct Subobject {
    Decl *record;
    int64_t offset; // in the complete object
    Array(struct Subobject *) bases;
} Subobject;

typedef struct {
    Front *front;
    Arena *arena;
    Placement placement;
    Array(Subobject *) subobjects; // in preorder
    Array(VirtualEntry) entries;
    Array(VirtualPointer) pointers;
} TableBuilder;

static int64_t virtual_base_offset(const TableBuilder *builder, Decl *base) {
    return (int64_t)layout_virtual_base_offset(builder->front, builder->placement.complete, base);
}

static Subobject *subobject_at(TableBuilder *builder, Decl *record, int64_t offset) {
    array_for_each (known, &builder->subobjects)
        if ((*known)->record == record && (*known)->offset == offset) return *known;
    Subobject *subobject = arena_new(builder->arena, Subobject);
    *subobject = (Subobject){record, offset};
    array_push(builder->arena, &builder->subobjects, subobject);
    for (uint32_t i = 0; i < record->record.base_count; i++) {
        Decl *base = record->record.bases[i].type->decl;
        if (!base->record.layout->is_dynamic) continue;
        int64_t at = record->record.bases[i].is_virtual ? virtual_base_offset(builder, base)
                                                        : offset + (int64_t)record->record.layout->base_offsets[i];
        array_push(builder->arena, &subobject->bases, subobject_at(builder, base, at));
    }
    return subobject;
}

static bool contains(const Subobject *outer, const Subobject *inner) {
    for (uint32_t i = 0; i < outer->bases.count; i++)
        if (contains(outer->bases.items[i], inner)) return true;
    return outer == inner;
}

static VirtualEntry entry_for(TableBuilder *builder, Subobject *owner, const Slot *slot) {
    Subobject *best = owner;
    while (best->record != slot->function->parent) {
        const ClassLayout *layout = best->record->record.layout;
        best = subobject_at(builder, layout->primary_base,
                            layout->is_primary_base_virtual ? virtual_base_offset(builder, layout->primary_base)
                                                            : best->offset);
    }
    Decl *overrider = slot->function;
    array_for_each (candidate, &builder->subobjects) {
        DeclList virtuals = (*candidate)->record->record.virtuals;
        for (uint32_t i = 0; i < virtuals.count; i++) {
            if (!overrides(virtuals.items[i], overrider) || !contains(*candidate, best)) continue;
            best = *candidate;
            overrider = virtuals.items[i];
        }
    }
    if (overrider->function.is_pure || function_is_deleted(builder->front, overrider)) return (VirtualEntry){0};
    return (VirtualEntry){overrider, best->offset - owner->offset,
                          result_adjustment(builder->front, overrider, slot->introducer), slot->is_deleting};
}

// Of the subobjects that share a table pointer, the most derived owns it.
static bool owns_pointer(const TableBuilder *builder, const Subobject *subobject) {
    for (uint32_t i = 0; i < builder->subobjects.count; i++) {
        const Subobject *other = builder->subobjects.items[i];
        if (other != subobject && other->offset == subobject->offset && contains(other, subobject)) return false;
    }
    return true;
}

static void add_part(TableBuilder *builder, Subobject *owner) {
    const VirtualSlots *slots = slots_of(builder->front, owner->record);
    int64_t offset = owner->offset - (int64_t)builder->placement.offset;
    for (uint32_t i = slots->bases.count; i--;)
        array_push(builder->arena, &builder->entries,
                   (VirtualEntry){.offset = virtual_base_offset(builder, slots->bases.items[i]) - owner->offset});
    array_extend(builder->arena, &builder->entries, ENTRIES_BEFORE_SLOTS)->offset = -offset;
    array_push(builder->arena, &builder->pointers, (VirtualPointer){offset, builder->entries.count});
    for (uint32_t i = 0; i < slots->functions.count; i++)
        array_push(builder->arena, &builder->entries, entry_for(builder, owner, &slots->functions.items[i]));
}

const VirtualTable *vtable_of(Front *front, Decl *record, Placement placement) {
    Arena *arena = &front->context->arena;
    if (!layout_of(front, record)->virtual_base_count || !placement.complete) placement = (Placement){record, 0};
    const char *name = placement.complete == record
                           ? arena_format(arena, "_ZTV%s", mangle_type(front, record->type))
                           : arena_format(arena, "_ZTC%s%lu_%s", mangle_type(front, placement.complete->type),
                                          placement.offset, mangle_type(front, record->type));
    Name key = name_from_string(front->context, name);
    VirtualTable *table = map_get_pointer(&abi_state(front)->tables, key);
    if (table) return table;

    TableBuilder builder = {front, arena, placement};
    subobject_at(&builder, record, (int64_t)placement.offset);
    for (uint32_t i = 0; i < builder.subobjects.count; i++)
        if (owns_pointer(&builder, builder.subobjects.items[i])) add_part(&builder, builder.subobjects.items[i]);
    table = front_new(front, VirtualTable);
    *table = (VirtualTable){name, builder.entries.items, builder.pointers.items, builder.entries.count,
                            builder.pointers.count};
    map_put_pointer(arena, &abi_state(front)->tables, key, table);
    return table;
}
