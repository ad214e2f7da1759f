// Class layout, in the order of section 2.4 of the Itanium C++ ABI: the primary base or the table pointer, the other
// bases that are not virtual, the fields, the virtual bases. Two empty subobjects of one class may not share an
// address, so those that could collide are kept in a set. Bit-fields follow the System V rules.
#include "front/abi/layout.h"

#include "front/state.h"

// A virtual base that is the primary base of some subobject lies where the first such subobject does.
typedef struct {
    bool is_claimed, is_visited;
    int32_t root; // the virtual base that holds that subobject, or -1
    uint64_t offset;
} Claim;

typedef struct {
    Front *front;
    Decl *record;
    ClassLayout *layout;
    uint64_t data_bits;   // where the next field may start
    Map empties;          // the pairs of an empty class and an offset that are taken
    uint64_t empties_end; // all lie below this offset
    uint64_t empty_reach; // the largest empty part, which is tried at offset 0
    Claim *claims;
} Builder;

static uint64_t saturate(uint64_t size) { return MIN(size, LAYOUT_SIZE_LIMIT); }
static uint64_t data_bytes(const Builder *builder) { return (builder->data_bits + 7) / 8; }
static Decl *base_record(const Decl *record, uint32_t index) { return record->record.bases[index].type->decl; }

static int32_t find_virtual_base(const ClassLayout *layout, const Decl *base) {
    for (uint32_t i = 0; i < layout->virtual_base_count; i++)
        if (layout->virtual_bases[i].record == base) return (int32_t)i;
    return -1;
}

// ---- Empty subobjects.

typedef struct {
    uint64_t end; // offsets from here on do not matter
    bool takes;   // adds to the set, where otherwise it only looks for a collision
} EmptyWalk;

static bool walk_type(Builder *builder, EmptyWalk walk, Type *type, uint64_t offset);

// Returns false at a collision.
static bool walk_class(Builder *builder, EmptyWalk walk, Decl *record, uint64_t offset, bool is_complete) {
    const ClassLayout *layout = layout_of(builder->front, record);
    if (!layout->holds_empty_class || offset >= walk.end) return true;
    if (record->record.is_empty) {
        uint64_t key = map_pair_key(record->id + 1, (uint32_t)offset);
        if (!walk.takes && map_get(&builder->empties, key)) return false;
        if (walk.takes) map_put(&builder->front->context->arena, &builder->empties, key, 1);
        if (walk.takes) builder->empties_end = MAX(builder->empties_end, offset + 1);
    }
    bool fits = true;
    for (uint32_t i = 0; fits && i < record->record.base_count; i++)
        if (!record->record.bases[i].is_virtual)
            fits = walk_class(builder, walk, base_record(record, i), offset + layout->base_offsets[i], false);
    for (uint32_t i = 0; fits && is_complete && i < layout->virtual_base_count; i++)
        fits =
            walk_class(builder, walk, layout->virtual_bases[i].record, offset + layout->virtual_bases[i].offset, false);
    for (uint32_t i = 0; fits && i < record->record.fields.count; i++)
        fits = walk_type(builder, walk, record->record.fields.items[i]->type, offset + layout->field_bits[i] / 8);
    return fits;
}

static bool walk_type(Builder *builder, EmptyWalk walk, Type *type, uint64_t offset) {
    Type *element = type_innermost_element(type);
    if (element->kind != TYPE_CLASS || !layout_of(builder->front, element->decl)->holds_empty_class) return true;
    uint64_t end = MIN(walk.end, offset + layout_size(builder->front, type));
    for (; offset < end; offset += layout_size(builder->front, element))
        if (!walk_class(builder, walk, element->decl, offset, true)) return false;
    return true;
}

// A base or a field that is not a bit-field.
typedef struct {
    Type *type;
    bool is_base, is_empty;
    uint64_t size, data_size;
    uint32_t alignment;
} Part;

static bool walk_part(Builder *builder, EmptyWalk walk, const Part *part, uint64_t offset) {
    if (!walk.end) return true;
    return part->is_base ? walk_class(builder, walk, part->type->decl, offset, false)
                         : walk_type(builder, walk, part->type, offset);
}

static uint64_t place(Builder *builder, Part part) {
    ClassLayout *layout = builder->layout;
    uint64_t offset = 0;
    EmptyWalk look = {builder->empties_end, false};
    if (!builder->record->record.is_union) {
        if (!part.is_empty || !walk_part(builder, look, &part, 0))
            offset = bits_align_up(data_bytes(builder), part.alignment);
        while (!walk_part(builder, look, &part, offset)) offset += part.alignment;
        walk_part(builder, (EmptyWalk){part.is_empty ? UINT64_MAX : builder->empty_reach, true}, &part, offset);
    }
    if (!part.is_empty) builder->data_bits = MAX(builder->data_bits, saturate(offset + part.data_size) * 8);
    layout->size = MAX(layout->size, saturate(offset + part.size));
    layout->alignment = MAX(layout->alignment, part.alignment);
    return offset;
}

// ---- Bases.

static uint32_t limit_by_pragma(const Decl *record, uint32_t alignment) {
    return record->record.pack ? MIN(alignment, record->record.pack) : alignment;
}

static uint64_t place_base(Builder *builder, Decl *base) {
    const ClassLayout *layout = layout_of(builder->front, base);
    bool is_empty = base->record.is_empty;
    return place(builder, (Part){base->type, true, is_empty, is_empty ? layout->size : layout->base_size,
                                 layout->base_size, limit_by_pragma(builder->record, layout->base_alignment)});
}

static void list_virtual_bases(Builder *builder) {
    const ClassDecl *record = &builder->record->record;
    ClassLayout *layout = builder->layout;
    uint32_t most = 0;
    for (uint32_t i = 0; i < record->base_count; i++)
        most +=
            record->bases[i].is_virtual + layout_of(builder->front, record->bases[i].type->decl)->virtual_base_count;
    if (!most) return;
    layout->virtual_bases = front_new_array(builder->front, VirtualBase, most);
    builder->claims = front_new_array(builder->front, Claim, most);
    for (uint32_t i = 0; i < record->base_count; i++) {
        Decl *base = record->bases[i].type->decl;
        const ClassLayout *inner = base->record.layout;
        for (int32_t j = record->bases[i].is_virtual ? -1 : 0; j < (int32_t)inner->virtual_base_count; j++) {
            Decl *found = j < 0 ? base : inner->virtual_bases[j].record;
            if (find_virtual_base(layout, found) < 0)
                layout->virtual_bases[layout->virtual_base_count++].record = found;
        }
    }
}

// Walks the bases of `record`, which lies at `offset` in the virtual base `root`.
static void claim_primary_bases(Builder *builder, Decl *record, int32_t root, uint64_t offset) {
    const ClassLayout *layout = record->record.layout;
    if (layout->is_primary_base_virtual) {
        Claim *claim = &builder->claims[find_virtual_base(builder->layout, layout->primary_base)];
        if (!claim->is_claimed) *claim = (Claim){true, claim->is_visited, root, offset};
    }
    for (uint32_t i = 0; layout->virtual_base_count && i < record->record.base_count; i++) {
        Decl *base = base_record(record, i);
        if (!record->record.bases[i].is_virtual) {
            claim_primary_bases(builder, base, root, offset + layout->base_offsets[i]);
            continue;
        }
        int32_t index = find_virtual_base(builder->layout, base);
        if (builder->claims[index].is_visited) continue;
        builder->claims[index].is_visited = true;
        claim_primary_bases(builder, base, index, 0);
    }
}

static void find_claims(Builder *builder) {
    if (!builder->claims) return;
    memset(builder->claims, 0, builder->layout->virtual_base_count * sizeof(Claim));
    claim_primary_bases(builder, builder->record, -1, 0);
}

// The first dynamic base that is not virtual; or else the first virtual one that is nothing but a table pointer, and
// if possible is not the primary base of another.
static void choose_primary_base(Builder *builder) {
    ClassLayout *layout = builder->layout;
    for (uint32_t i = 0; i < builder->record->record.base_count && !layout->primary_base; i++) {
        Decl *base = base_record(builder->record, i);
        if (!builder->record->record.bases[i].is_virtual && base->record.layout->is_dynamic)
            layout->primary_base = base;
    }
    if (layout->primary_base) return;
    find_claims(builder);
    for (uint32_t i = 0; i < layout->virtual_base_count; i++) {
        Decl *base = layout->virtual_bases[i].record;
        if (!base->record.layout->is_dynamic || base->record.layout->base_size != LAYOUT_POINTER_SIZE) continue;
        if (!layout->primary_base || !builder->claims[i].is_claimed) layout->primary_base = base;
        if (!builder->claims[i].is_claimed) break;
    }
    layout->is_primary_base_virtual = layout->primary_base;
}

static void place_nonvirtual_bases(Builder *builder) {
    ClassLayout *layout = builder->layout;
    Decl *record = builder->record;
    if (layout->primary_base) {
        place_base(builder, layout->primary_base);
    } else if (layout->is_dynamic) {
        layout->size = LAYOUT_POINTER_SIZE;
        layout->alignment = record->is_packed ? 1 : limit_by_pragma(record, LAYOUT_POINTER_SIZE);
        builder->data_bits = layout->size * 8;
    }
    for (uint32_t i = 0; i < record->record.base_count; i++) {
        bool is_primary = base_record(record, i) == layout->primary_base && !layout->is_primary_base_virtual;
        if (!record->record.bases[i].is_virtual && !is_primary)
            layout->base_offsets[i] = place_base(builder, base_record(record, i));
    }
}

static void place_virtual_bases(Builder *builder) {
    ClassLayout *layout = builder->layout;
    find_claims(builder);
    for (uint32_t i = 0; i < layout->virtual_base_count; i++)
        if (!builder->claims[i].is_claimed)
            layout->virtual_bases[i].offset = place_base(builder, layout->virtual_bases[i].record);
    for (uint32_t i = 0; i < layout->virtual_base_count; i++) {
        int32_t at = (int32_t)i;
        uint64_t offset = 0;
        for (; at >= 0 && builder->claims[at].is_claimed; at = builder->claims[at].root)
            offset += builder->claims[at].offset;
        layout->virtual_bases[i].offset = offset + (at < 0 ? 0 : layout->virtual_bases[at].offset);
    }
    for (uint32_t i = 0; i < builder->record->record.base_count; i++)
        if (builder->record->record.bases[i].is_virtual)
            layout->base_offsets[i] =
                layout->virtual_bases[find_virtual_base(layout, base_record(builder->record, i))].offset;
}

// ---- Fields.

static bool is_packed(const Decl *field) { return field->is_packed || field->parent->is_packed; }

static bool is_empty_field(const Decl *field) {
    return field->field.has_no_unique_address && field->type->kind == TYPE_CLASS && field->type->decl->record.is_empty;
}

static uint64_t place_bit_field(Builder *builder, Decl *field) {
    Decl *record = builder->record;
    uint64_t offset = record->record.is_union ? 0 : builder->data_bits, width = field->field.width;
    uint64_t unit = layout_size(builder->front, field->type) * 8;
    if (width > unit) unit = MAX(unit, MIN((uint64_t)1 << bits_log2(width), 64));
    uint32_t asked = limit_by_pragma(record, decl_attribute(field, ATTRIBUTE_ALIGNMENT));
    bool may_straddle = is_packed(field) || record->record.pack;
    if (asked) offset = bits_align_up(offset, (uint64_t)asked * 8);
    if (!width || (!may_straddle && offset % unit + width > unit)) offset = bits_align_up(offset, unit);

    builder->data_bits = MAX(builder->data_bits, offset + width);
    builder->layout->size = MAX(builder->layout->size, data_bytes(builder));
    uint32_t alignment = is_packed(field) && !record->record.pack ? 1 : limit_by_pragma(record, (uint32_t)unit / 8);
    if (field->name) builder->layout->alignment = MAX(builder->layout->alignment, MAX(alignment, asked));
    return offset;
}

static uint64_t place_field(Builder *builder, Decl *field) {
    if (field->field.is_bit_field) return place_bit_field(builder, field);
    Front *front = builder->front;
    uint64_t size = layout_size(front, field->type);
    uint64_t data_size = field->field.has_no_unique_address ? layout_data_size(front, field->type) : size;
    bool is_empty = is_empty_field(field);
    return 8 * place(builder, (Part){field->type, false, is_empty, is_empty ? size : data_size, data_size,
                                     layout_decl_alignment(front, field)});
}

// ---- Classes.

static void note_part(Builder *builder, Type *type, bool may_overlap) {
    type = type_innermost_element(type);
    builder->layout->holds_member_pointer |= type->kind == TYPE_MEMBER_POINTER;
    if (type->kind != TYPE_CLASS) return;
    const ClassLayout *part = layout_of(builder->front, type->decl);
    builder->layout->holds_member_pointer |= part->holds_member_pointer;
    builder->layout->holds_empty_class |= part->holds_empty_class;
    if (may_overlap && type->decl->record.is_empty) builder->empty_reach = MAX(builder->empty_reach, part->size);
}

static void lay_out(Builder *builder) {
    const ClassDecl *record = &builder->record->record;
    ClassLayout *layout = builder->layout;
    list_virtual_bases(builder);
    layout->is_dynamic = record->is_polymorphic || layout->virtual_base_count;
    for (uint32_t i = 0; i < record->base_count; i++) note_part(builder, record->bases[i].type, true);
    for (uint32_t i = 0; i < layout->virtual_base_count; i++)
        note_part(builder, layout->virtual_bases[i].record->type, true);
    for (uint32_t i = 0; i < record->fields.count; i++)
        note_part(builder, record->fields.items[i]->type, record->fields.items[i]->field.has_no_unique_address);

    choose_primary_base(builder);
    place_nonvirtual_bases(builder);
    for (uint32_t i = 0; i < record->fields.count; i++)
        layout->field_bits[i] = place_field(builder, record->fields.items[i]);
    layout->alignment = MAX(layout->alignment, decl_attribute(builder->record, ATTRIBUTE_ALIGNMENT));
    layout->base_size = layout->size;
    layout->base_alignment = layout->alignment;
    builder->data_bits = data_bytes(builder) * 8;
    place_virtual_bases(builder);

    layout->data_size = layout->size;
    layout->size = bits_align_up(MAX(layout->size, record->is_empty || !record->fields.count), layout->alignment);
    if (layout->size >= LAYOUT_SIZE_LIMIT)
        diagnostic_fatal(builder->front->context, builder->record->location,
                         "the class is too large: the limit is 2^56 bytes");
    if (record->is_layout_pod) layout->base_size = layout->data_size = layout->size;
    if (record->is_empty) layout->base_size = layout->data_size = 0;
}

const ClassLayout *layout_of(Front *front, Decl *record) {
    if (record->record.layout) return record->record.layout;
    context_check_stack(front->context, record->location);
    bool is_complete = class_complete(front, record, record->location);
    if (record->record.layout) return record->record.layout;
    ClassLayout *layout = front_new(front, ClassLayout);
    *layout = (ClassLayout){.alignment = 1, .base_alignment = 1, .holds_empty_class = record->record.is_empty};
    layout->field_bits = front_new_array(front, uint64_t, record->record.fields.count + record->record.base_count);
    layout->base_offsets = layout->field_bits + record->record.fields.count;
    if (!is_complete) { // its user has been told
        layout->size = 1;
        return layout;
    }
    record->record.layout = layout;
    lay_out(&(Builder){front, record, layout});
    return layout;
}

// ---- Queries.

uint64_t layout_size(Front *front, Type *type) {
    switch (type->kind) {
    case TYPE_CLASS: return layout_of(front, type->decl)->size;
    case TYPE_ENUM: return fundamental_types[type_underlying(type)->kind].size;
    case TYPE_MEMBER_POINTER: return type->base->kind == TYPE_FUNCTION ? 2 * LAYOUT_POINTER_SIZE : LAYOUT_POINTER_SIZE;
    case TYPE_FUNCTION: return 1;
    case TYPE_ARRAY:
    case TYPE_VECTOR: {
        uint64_t size, length = type->length == UNKNOWN_LENGTH ? 0 : type->length;
        return __builtin_mul_overflow(length, layout_size(front, type->base), &size) ? LAYOUT_SIZE_LIMIT
                                                                                     : saturate(size);
    }
    default: return type->kind < TYPE_FUNDAMENTAL_COUNT ? fundamental_types[type->kind].size : LAYOUT_POINTER_SIZE;
    }
}

uint32_t layout_alignment(Front *front, Type *type) {
    type = type_innermost_element(type);
    switch (type->kind) {
    case TYPE_CLASS: return layout_of(front, type->decl)->alignment;
    case TYPE_ENUM: return MAX((uint32_t)layout_size(front, type), decl_attribute(type->decl, ATTRIBUTE_ALIGNMENT));
    case TYPE_MEMBER_POINTER: return LAYOUT_POINTER_SIZE;
    default: return (uint32_t)1 << bits_log2(MIN(layout_size(front, type) | 1, 64));
    }
}

uint64_t layout_data_size(Front *front, Type *type) {
    return type->kind == TYPE_CLASS ? layout_of(front, type->decl)->data_size : layout_size(front, type);
}

uint32_t layout_decl_alignment(Front *front, Decl *object) {
    bool is_field = object->kind == DECL_FIELD;
    uint32_t natural = layout_alignment(front, object->type), named = decl_attribute(object, ATTRIBUTE_TYPE_ALIGNMENT);
    if (named) natural = is_field ? named : MAX(natural, named);
    if (is_field && is_packed(object)) natural = 1;
    uint32_t alignment = MAX(natural, decl_attribute(object, ATTRIBUTE_ALIGNMENT));
    return is_field ? limit_by_pragma(object->parent, alignment) : alignment;
}

uint64_t layout_field_bits(Front *front, Decl *field) {
    return layout_of(front, field->parent)->field_bits[field->field.index];
}

uint64_t layout_base_offset(Front *front, Decl *derived, Decl *base) {
    const ClassLayout *layout = layout_of(front, derived);
    for (uint32_t i = 0; i < derived->record.base_count; i++)
        if (base_record(derived, i) == base) return layout->base_offsets[i];
    diagnostic_internal(front->context, "'%s' is not a direct base", name_text(front->context, base->name));
}

uint64_t layout_virtual_base_offset(Front *front, Decl *derived, Decl *base) {
    const ClassLayout *layout = layout_of(front, derived);
    int32_t index = find_virtual_base(layout, base);
    ENSURE(front->context, index >= 0);
    return layout->virtual_bases[index].offset;
}

uint64_t layout_member_offset(Front *front, Decl *field) {
    Decl *record = field->parent;
    DeclList around =
        record->record.is_anonymous && decl_is_member(record) ? record->parent->record.fields : (DeclList){0};
    for (uint32_t i = 0; i < around.count; i++)
        if (around.items[i]->type->unqualified == record->type)
            return layout_member_offset(front, around.items[i]) + layout_field_offset(front, field);
    return layout_field_offset(front, field);
}
