// The evaluator's memory. Automatic objects form a stack, whose headers and buffers are reused. A buffer grows only as
// far as it is touched, so a huge array of zeros costs nothing.
#include "front/constant/evaluator.h"

ConstantState *constant_state(Front *front) {
    if (!front->constants) front->constants = front_new(front, ConstantState);
    return front->constants;
}

// ---- Objects.

// That of a function or of an incomplete type is unbounded.
static uint64_t object_size(Front *front, Type *type) {
    if (!type || type->kind == TYPE_FUNCTION) return LAYOUT_SIZE_LIMIT;
    bool may_be_incomplete = type->kind == TYPE_CLASS || type->kind == TYPE_ARRAY;
    return may_be_incomplete && !type_is_complete(front, type, 0) ? LAYOUT_SIZE_LIMIT : layout_size(front, type);
}

Constant *object_new_static(Front *front, Type *type) {
    ConstantState *state = constant_state(front);
    uint64_t size = object_size(front, type);
    Constant *object = front_new(front, Constant);
    *object = (Constant){.type = type, .size = size, .serial = STATIC_SERIAL + state->statics.count};
    array_push(&front->context->arena, &state->statics, object);
    return object;
}

static Constant *static_object(Front *front, const void *key, Type *type) {
    Map *objects = &constant_state(front)->static_objects;
    Constant *object = map_get_pointer(objects, (uintptr_t)key);
    if (object) return object;
    object = object_new_static(front, type);
    map_put_pointer(&front->context->arena, objects, (uintptr_t)key, object);
    return object;
}

Constant *object_of_decl(Front *front, Decl *decl) {
    Constant *object = static_object(front, decl, decl->type);
    object->decl = decl;
    if (object->type != decl->type) { // its initializer has completed it since
        object->type = decl->type;
        object->size = object_size(front, decl->type);
    }
    return object;
}

Constant *object_of_table(Front *front, const VirtualTable *table) {
    Constant *object = static_object(front, table, NULL);
    object->table = table;
    return object;
}

Constant *object_of_string(Evaluator *evaluator, Expr *string) {
    Constant *object = static_object(evaluator->front, string, string->type);
    if (object->state == VALUE_KNOWN) return object;
    object_fill(evaluator->front, object, string->string.size);
    if (object->filled) memcpy(object->bytes, string->string.bytes, object->filled);
    object->state = VALUE_KNOWN;
    return object;
}

Constant *object_new_automatic(Evaluator *evaluator, Type *type) {
    Front *front = evaluator->front;
    ConstantState *state = evaluator->state;
    uint64_t size = layout_size(front, type);
    if (state->last_serial + 1 == STATIC_SERIAL)
        evaluator_fail(evaluator, evaluator->location, "the unit's constant expressions make too many objects", NULL);
    if (state->live_count == state->automatic.count)
        array_push(&front->context->arena, &state->automatic, front_new(front, Constant));
    Constant *object = state->automatic.items[state->live_count++];
    *object = (Constant){.type = type,
                         .bytes = object->bytes,
                         .tags = object->tags,
                         .size = size,
                         .capacity = object->capacity,
                         .serial = ++state->last_serial,
                         .state = VALUE_KNOWN,
                         .writer = evaluator};
    return object;
}

static bool is_static(const Constant *object) { return object->serial >= STATIC_SERIAL; }

void object_fill(Front *front, Constant *object, uint32_t end) {
    Arena *arena = &front->context->arena;
    if (end <= object->filled) return;
    if (end > object->capacity) {
        uint32_t capacity = (uint32_t)MAX(end, MIN(MAX((uint64_t)object->capacity * 2, 256), object->size));
        object->bytes = arena_resize(arena, object->bytes, object->capacity, capacity);
        object->tags = arena_resize(arena, object->tags, object->capacity, capacity);
        object->capacity = capacity;
    }
    memset(object->bytes + object->filled, 0, end - object->filled);
    memset(object->tags + object->filled, is_static(object) ? TAG_ANY : TAG_UNSET, end - object->filled);
    object->filled = end;
}

Address address_of_field(Front *front, Address object, Decl *field) {
    uint64_t bits = layout_field_bits(front, field);
    Address address = address_plus(object, (int64_t)(bits / 8));
    address.is_mutable |= field->field.is_mutable;
    if (field->field.is_bit_field) {
        address.bit_offset = bits % 8;
        address.bit_width = (uint8_t)MIN(field->field.width, layout_size(front, field->type) * 8);
    }
    return address;
}

// ---- Variables and scopes.

void variable_bind(Evaluator *evaluator, Decl *variable, Constant *object) {
    Arena *arena = &evaluator->front->context->arena;
    ConstantState *state = evaluator->state;
    uint64_t *latest = map_slot(arena, &state->latest_bindings, (uintptr_t)variable);
    array_push(arena, &state->bindings, (Binding){variable, object, (uint32_t)*latest});
    *latest = state->bindings.count;
    object->decl = variable;
}

Constant *variable_object(Evaluator *evaluator, Decl *variable) {
    uint64_t latest = map_get(&evaluator->state->latest_bindings, (uintptr_t)variable);
    if (latest > evaluator->frame->first_binding) return evaluator->state->bindings.items[latest - 1].object;
    return object_of_decl(evaluator->front, variable);
}

Extent extent_begin(const ConstantState *state) {
    return (Extent){state->live_count, state->bindings.count, state->cleanups.count};
}

void extent_unbind(Front *front, uint32_t binding_count) {
    ConstantState *state = front->constants;
    while (state->bindings.count > binding_count) {
        Binding binding = array_pop(&state->bindings);
        map_probe(&state->latest_bindings, (uintptr_t)binding.variable)->value = binding.shadowed;
    }
}

void extent_release(Front *front, Extent extent) {
    ConstantState *state = front->constants;
    extent_unbind(front, extent.bindings);
    while (state->live_count > extent.objects) state->automatic.items[--state->live_count]->serial = 0;
    state->cleanups.count = extent.cleanups;
}

// ---- Access.

typedef struct {
    uint32_t serial;
    int32_t offset;
} StoredAddress;

// A dead object comes back as one whose serial differs.
Address object_stored_address(const ConstantState *state, const uint8_t *bytes) {
    StoredAddress stored;
    memcpy(&stored, bytes, sizeof stored);
    if (stored.serial >= STATIC_SERIAL)
        return (Address){state->statics.items[stored.serial - STATIC_SERIAL], stored.offset, stored.serial};
    uint32_t low = 0;
    for (uint32_t high = state->live_count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        if (state->automatic.items[middle]->serial <= stored.serial)
            low = middle;
        else
            high = middle;
    }
    return (Address){state->automatic.items[low], stored.offset, stored.serial};
}

static inline Constant *check_access(Evaluator *evaluator, Address address, uint64_t size, bool writes,
                                     SourceLocation location) {
    Constant *object = address.object;
    if (!object) evaluator_fail(evaluator, location, "it goes through a null or invalid pointer", NULL);
    if (object->serial != address.serial)
        evaluator_fail(evaluator, location, "it uses an object whose life has ended", NULL);
    if (object->writer != evaluator) {
        if (writes) evaluator_fail(evaluator, location, "it changes an object from outside the expression", NULL);
        if (address.is_mutable) evaluator_fail(evaluator, location, "it reads a mutable member", NULL);
        evaluator_require_value(evaluator, object, location);
    }
    if (address.is_past_end || address.offset < 0 || (uint64_t)address.offset + size > object->size)
        evaluator_fail(evaluator, location, "it goes past the end of an array or object", NULL);
    return object;
}

typedef struct {
    uint8_t *bytes, *tags;
} Span;

static void extend(Evaluator *evaluator, Constant *object, uint64_t end, SourceLocation location) {
    if (end > object->capacity) evaluator->allocated += end - object->filled;
    if (evaluator->allocated > CONSTANT_SIZE_LIMIT || end > CONSTANT_SIZE_LIMIT)
        evaluator_fail(evaluator, location, "its objects are over the limit of 256 MiB", NULL);
    evaluator->steps += (uint32_t)((end - object->filled) >> 8);
    object_fill(evaluator->front, object, (uint32_t)end);
}

static inline Span open_span(Evaluator *evaluator, Address address, uint64_t size, bool writes,
                             SourceLocation location) {
    Constant *object = check_access(evaluator, address, size, writes, location);
    uint64_t end = (uint64_t)address.offset + size;
    if (end > object->filled) extend(evaluator, object, end, location);
    evaluator->writes += writes;
    evaluator->steps += (uint32_t)(size >> 8);
    return (Span){object->bytes + address.offset, object->tags + address.offset};
}

// An unsigned char may look at any number.
static void check_tags(Evaluator *evaluator, Span span, size_t size, uint8_t wanted, SourceLocation location) {
    for (size_t i = 0; i < size; i++) {
        uint8_t tag = span.tags[i];
        if (tag == wanted || tag == TAG_ANY) continue;
        if (tag == TAG_UNSET) evaluator_fail(evaluator, location, "it reads an object that is not initialized", NULL);
        if (tag < TAG_FIRST_SCALAR || (!evaluator->is_lenient && wanted != TAG_FIRST_SCALAR + TYPE_UNSIGNED_CHAR))
            evaluator_fail(evaluator, location, "it reads an object as another type, such as a union's inactive member",
                           NULL);
    }
}

static WideInteger load_bits(Evaluator *evaluator, Address address, size_t size, uint8_t tag, SourceLocation location) {
    Span span = open_span(evaluator, address, size, false, location);
    check_tags(evaluator, span, size, tag, location);
    WideInteger bits = 0;
    memcpy(&bits, span.bytes, size);
    return bits;
}

static void store_bits(Evaluator *evaluator, Address address, size_t size, uint8_t tag, WideInteger bits,
                       SourceLocation location) {
    Span span = open_span(evaluator, address, size, true, location);
    memcpy(span.bytes, &bits, size);
    memset(span.tags, tag, size);
}

static WideInteger load_bit_field(Evaluator *evaluator, Address address, Type *type, SourceLocation location) {
    size_t size = (address.bit_offset + address.bit_width + 7U) / 8;
    Span span = open_span(evaluator, address, size, false, location);
    check_tags(evaluator, span, size, TAG_ANY, location);
    unsigned __int128 bits = 0;
    for (unsigned i = 0, at = address.bit_offset; i < address.bit_width; i++, at++)
        bits |= (unsigned __int128)(span.bytes[at / 8] >> at % 8 & 1) << i;
    unsigned unused = 128U - address.bit_width;
    return type_is_signed(type) ? (WideInteger)(bits << unused) >> unused : (WideInteger)bits;
}

static void store_bit_field(Evaluator *evaluator, Address address, WideInteger bits, SourceLocation location) {
    size_t size = (address.bit_offset + address.bit_width + 7U) / 8;
    Span span = open_span(evaluator, address, size, true, location);
    for (unsigned i = 0, at = address.bit_offset; i < address.bit_width; i++, at++)
        span.bytes[at / 8] = (uint8_t)((span.bytes[at / 8] & ~(1U << at % 8)) | (unsigned)(bits >> i & 1) << at % 8);
    memset(span.tags, TAG_ANY, size);
}

static Address load_address(Evaluator *evaluator, Address address, SourceLocation location) {
    Span span = open_span(evaluator, address, LAYOUT_POINTER_SIZE, false, location);
    if (span.tags[0] == TAG_ADDRESS && span.tags[LAYOUT_POINTER_SIZE - 1] == TAG_ADDRESS_REST &&
        !memcmp(span.tags + 1, span.tags + 2, LAYOUT_POINTER_SIZE - 2))
        return object_stored_address(evaluator->state, span.bytes);
    return (Address){.offset = (int64_t)load_bits(evaluator, address, LAYOUT_POINTER_SIZE, TAG_ANY, location)};
}

static void store_address(Evaluator *evaluator, Address address, Address value, SourceLocation location) {
    if (!value.object) {
        store_bits(evaluator, address, LAYOUT_POINTER_SIZE, TAG_ANY, value.offset, location);
        return;
    }
    StoredAddress stored = {value.serial, (int32_t)value.offset};
    if (stored.offset != value.offset) evaluator_fail(evaluator, location, "it points over 2 GiB into an object", NULL);
    Span span = open_span(evaluator, address, sizeof stored, true, location);
    memcpy(span.bytes, &stored, sizeof stored);
    memset(span.tags, TAG_ADDRESS_REST, sizeof stored);
    span.tags[0] = TAG_ADDRESS;
}

// How a scalar is kept. A long double is a double in the first half of its bytes.
typedef enum { FORM_INTEGER, FORM_FLOAT, FORM_DOUBLE, FORM_ADDRESS, FORM_MEMBER_FUNCTION } Form;

static Form form_of(Evaluator *evaluator, Type *type, SourceLocation location) {
    switch (type->kind) {
    case TYPE_FLOAT: return FORM_FLOAT;
    case TYPE_DOUBLE:
    case TYPE_LONG_DOUBLE: return FORM_DOUBLE;
    case TYPE_MEMBER_POINTER: return type->base->kind == TYPE_FUNCTION ? FORM_MEMBER_FUNCTION : FORM_INTEGER;
    case TYPE_NULLPTR:
    case TYPE_POINTER:
    case TYPE_LVALUE_REFERENCE:
    case TYPE_RVALUE_REFERENCE: return FORM_ADDRESS;
    default:
        if (type_is_integer_or_enum(type)) return FORM_INTEGER;
        evaluator_fail(evaluator, location, type_is_error(type) ? NULL : "values of type %T are not supported there",
                       type);
    }
}

static uint8_t tag_of(Type *type) {
    return TAG_FIRST_SCALAR + (type->kind == TYPE_ENUM ? type_underlying(type) : type)->kind;
}

Value memory_load(Evaluator *evaluator, Address address, Type *type, SourceLocation location) {
    if (type->qualifiers & QUALIFIER_VOLATILE) evaluator_fail(evaluator, location, "it reads a volatile object", NULL);
    if (address.bit_width) return (Value){load_bit_field(evaluator, address, type, location)};
    if (type->kind == TYPE_NULLPTR) return value_null(type);
    Form form = form_of(evaluator, type, location);
    if (form >= FORM_ADDRESS) {
        Value value = {.address = load_address(evaluator, address, location)};
        if (form == FORM_MEMBER_FUNCTION)
            value.adjustment = load_address(evaluator, address_plus(address, LAYOUT_POINTER_SIZE), location).offset;
        return value;
    }
    WideInteger bits = load_bits(evaluator, address, layout_size(evaluator->front, type), tag_of(type), location);
    if (form == FORM_INTEGER)
        return (Value){type->kind == TYPE_MEMBER_POINTER ? (int64_t)bits : integer_wrap(type, bits)};
    return (Value){.floating = form == FORM_FLOAT ? float_from_bits((uint32_t)bits) : bits_to_double((uint64_t)bits)};
}

void memory_store(Evaluator *evaluator, Address address, Type *type, Value value, SourceLocation location) {
    Form form = form_of(evaluator, type, location);
    if (address.bit_width) {
        store_bit_field(evaluator, address, value.integer, location);
    } else if (form >= FORM_ADDRESS) {
        store_address(evaluator, address, value.address, location);
        if (form == FORM_MEMBER_FUNCTION)
            store_address(evaluator, address_plus(address, LAYOUT_POINTER_SIZE), (Address){.offset = value.adjustment},
                          location);
    } else {
        WideInteger bits = form == FORM_INTEGER ? value.integer
                           : form == FORM_FLOAT ? float_to_bits(value.floating)
                                                : bits_from_double(value.floating);
        store_bits(evaluator, address, layout_size(evaluator->front, type), tag_of(type), bits, location);
    }
}

void memory_copy(Evaluator *evaluator, Address to, Address from, uint64_t size, bool keeps_types,
                 SourceLocation location) {
    if (!size) return;
    open_span(evaluator, from, size, false, location);
    Span target = open_span(evaluator, to, size, true, location); // may move the source's bytes
    memmove(target.bytes, from.object->bytes + from.offset, size);
    memmove(target.tags, from.object->tags + from.offset, size);
    for (uint64_t i = 0; !keeps_types && i < size; i++)
        if (target.tags[i] >= TAG_FIRST_SCALAR) target.tags[i] = TAG_ANY;
}

// A null pointer to a data member is not all zeros.
static void store_null_members(Evaluator *evaluator, Address address, Type *type, uint64_t count,
                               SourceLocation location) {
    Front *front = evaluator->front;
    for (; type->kind == TYPE_ARRAY; type = type->base) count *= type->length == UNKNOWN_LENGTH ? 0 : type->length;
    if (type->kind == TYPE_CLASS ? !layout_of(front, type->decl)->holds_member_pointer
                                 : type->kind != TYPE_MEMBER_POINTER)
        return;
    for (; count--; address = address_plus(address, (int64_t)layout_size(front, type))) {
        if (type->kind == TYPE_MEMBER_POINTER) {
            memory_store(evaluator, address, type, value_null(type), location);
            continue;
        }
        const ClassDecl *record = &type->decl->record;
        for (uint32_t i = 0; i < record->base_count; i++)
            store_null_members(evaluator, address_plus(address, (int64_t)record->layout->base_offsets[i]),
                               record->bases[i].type, 1, location);
        for (uint32_t i = 0; i < (record->is_union ? MIN(record->fields.count, 1) : record->fields.count); i++)
            store_null_members(evaluator, address_of_field(front, address, record->fields.items[i]),
                               record->fields.items[i]->type, 1, location);
    }
}

void memory_zero(Evaluator *evaluator, Address address, Type *type, uint64_t count, SourceLocation location) {
    uint64_t size = (count - 1) * layout_size(evaluator->front, type) + layout_data_size(evaluator->front, type);
    Constant *object = check_access(evaluator, address, size, true, location);
    if (is_static(object)) size = MIN(size, object->filled - MIN(object->filled, (uint64_t)address.offset));
    if (size) {
        Span span = open_span(evaluator, address, size, true, location);
        memset(span.bytes, 0, size);
        memset(span.tags, TAG_ANY, size);
    }
    store_null_members(evaluator, address, type, count, location);
}
