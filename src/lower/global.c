// The module's data: device variables, constants, strings and virtual tables. A constant that code uses, whether a host
// constexpr variable or a table local to a function, becomes one read-only variable, from which loads fold.
#include "lower/state.h"

static IrGlobal *global_at(const Lowering *lowering, IrGlobalId id) { return lowering->module->globals.items[id]; }

static IrValue generic_address(Lowering *lowering, IrGlobalId id) {
    return ir_to_generic(lowering->builder, global_at(lowering, id)->space, ir_global_address(lowering->builder, id));
}

static IrGlobalId known_global(const Lowering *lowering, const void *key) {
    return (IrGlobalId)map_get(&lowering->globals, (uintptr_t)key);
}

static IrGlobalId add_read_only(Lowering *lowering, const void *key, uint64_t size, uint32_t alignment) {
    Text name = {.arena = &lowering->context->arena};
    text_add(&name, "__constant$");
    text_add_unsigned(&name, ++lowering->constant_count);
    IrGlobalId id =
        ir_add_global(lowering->module, (IrGlobal){.name = name_intern(lowering->context, name.bytes, name.length),
                                                   .space = IR_SPACE_GLOBAL,
                                                   .is_read_only = true,
                                                   .alignment = alignment,
                                                   .size = size});
    if (key) map_put(&lowering->context->arena, &lowering->globals, (uintptr_t)key, id);
    return id;
}

// 0 for a function that only the host has.
IrFunctionId lower_taken_function(Lowering *lowering, Instance instance) {
    if (!lower_runs_on_device(instance.decl)) return 0;
    IrFunctionId id = lower_function_id(lowering, instance);
    lowering->module->functions.items[id]->is_address_taken = true;
    return id;
}

static IrGlobalId table_global(Lowering *lowering, const VirtualTable *table) {
    if (known_global(lowering, table)) return known_global(lowering, table);
    Arena *arena = &lowering->context->arena;
    IrGlobalId id =
        add_read_only(lowering, table, (uint64_t)table->entry_count * LAYOUT_POINTER_SIZE, LAYOUT_POINTER_SIZE);
    int64_t *words = arena_new_array(arena, int64_t, table->entry_count);
    for (uint32_t i = 0; i < table->entry_count; i++) {
        const VirtualEntry *entry = &table->entries[i];
        if (!entry->function) {
            words[i] = entry->offset;
            continue;
        }
        Instance instance = {.decl = entry->function,
                             .variant = entry->is_deleting ? MANGLE_DELETING : MANGLE_COMPLETE,
                             .thunk = entry->offset || vtable_adjusts(entry->result) ? entry : NULL};
        IrRelocation relocation = {(uint64_t)i * LAYOUT_POINTER_SIZE,
                                   .function = lower_taken_function(lowering, instance)};
        if (relocation.function) array_push(arena, &global_at(lowering, id)->relocations, relocation);
    }
    global_at(lowering, id)->bytes = (const uint8_t *)words;
    return id;
}

static IrGlobalId constant_global(Lowering *lowering, const Constant *constant);
static IrGlobalId variable_global(Lowering *lowering, Decl *variable, SourceLocation use);

// Its `global` and `function` are both 0 if it leads to a host function, or after an error.
static IrRelocation resolve_relocation(Lowering *lowering, const ConstantRelocation *source) {
    IrRelocation relocation = {.offset = source->offset, .addend = source->addend, .is_generic = true};
    if (source->table)
        relocation.global = table_global(lowering, source->table);
    else if (source->object)
        relocation.global = constant_global(lowering, source->object);
    else if (source->decl->kind == DECL_FUNCTION)
        relocation.function = lower_taken_function(lowering, (Instance){source->decl});
    else
        relocation.global = variable_global(lowering, source->decl, source->decl->location);
    return relocation;
}

static bool is_all_zero(ConstantImage image) {
    for (uint64_t i = 0; image.bytes && i < image.size; i++)
        if (image.bytes[i]) return false;
    return !image.relocation_count;
}

static void fill_global(Lowering *lowering, IrGlobalId id, ConstantImage image) {
    context_check_stack(lowering->context, global_at(lowering, id)->location);
    global_at(lowering, id)->bytes = is_all_zero(image) ? NULL : image.bytes;
    for (uint32_t i = 0; i < image.relocation_count; i++) {
        IrRelocation relocation = resolve_relocation(lowering, &image.relocations[i]);
        if (relocation.global || relocation.function)
            array_push(&lowering->context->arena, &global_at(lowering, id)->relocations, relocation);
    }
}

static IrGlobalId constant_global(Lowering *lowering, const Constant *constant) {
    if (known_global(lowering, constant)) return known_global(lowering, constant);
    ConstantImage image = constant_image(lowering->front, constant);
    IrGlobalId id = add_read_only(lowering, constant, image.size, layout_alignment(lowering->front, image.type));
    fill_global(lowering, id, image);
    return id;
}

static bool never_changes(Type *type) {
    if (type_is_reference(type)) return true;
    Type *element = type_innermost_element(type);
    return (element->qualifiers & QUALIFIER_CV) == QUALIFIER_CONST &&
           !(element->kind == TYPE_CLASS && element->decl->record.has_mutable_fields);
}

static IrLinkage variable_linkage(const Lowering *lowering, const Decl *variable) {
    bool is_in_function = variable->parent->kind == DECL_FUNCTION && !variable->is_extern;
    if (variable->variable.memory == MEMORY_SHARED) return IR_LINKAGE_INTERNAL;
    if (is_in_function) // all files share the static variables of an inline function
        return lowering->options->relocatable && !decl_has_internal_linkage(variable) ? IR_LINKAGE_WEAK
                                                                                      : IR_LINKAGE_INTERNAL;
    // The host can name even a static variable, so it must stay.
    bool may_repeat = variable->pattern || variable->is_inline || variable->is_weak;
    return lowering->options->relocatable && may_repeat ? IR_LINKAGE_WEAK : IR_LINKAGE_VISIBLE;
}

IrGlobalId lower_device_variable(Lowering *lowering, Decl *variable) {
    static const uint8_t spaces[] = {[MEMORY_DEVICE] = IR_SPACE_GLOBAL,
                                     [MEMORY_SHARED] = IR_SPACE_SHARED,
                                     [MEMORY_CONSTANT] = IR_SPACE_CONSTANT,
                                     [MEMORY_MANAGED] = IR_SPACE_GLOBAL};
    if (known_global(lowering, variable)) return known_global(lowering, variable);
    Front *front = lowering->front;
    variable_require_type(front, variable, variable->location);
    IrGlobal global = {.name = name_from_string(lowering->context, mangle_decl(front, variable, MANGLE_COMPLETE)),
                       .source_name = variable->name,
                       .location = variable->location,
                       .space = spaces[variable->variable.memory],
                       .linkage = variable_linkage(lowering, variable),
                       .is_external = !variable_has_definition(front, variable),
                       .is_managed = variable->variable.memory == MEMORY_MANAGED,
                       .alignment = layout_decl_alignment(front, variable)};
    bool is_dynamic_shared = global.is_external && global.space == IR_SPACE_SHARED;
    if (is_dynamic_shared) global.alignment = MAX(global.alignment, 16);
    if (!is_dynamic_shared && type_is_complete(front, variable->type, variable->location))
        global.size = layout_size(front, variable->type);

    // Block-scope extern declarations of one name are one variable.
    IrGlobalId id = ir_find_global(lowering->module, global.name);
    if (!id) id = ir_add_global(lowering->module, global);
    global_at(lowering, id)->alignment = MAX(global_at(lowering, id)->alignment, global.alignment);
    map_put(&lowering->context->arena, &lowering->globals, (uintptr_t)variable, id);
    if (global.is_external || global.space == IR_SPACE_SHARED) return id;

    const Constant *value = constant_of_device_variable(front, variable, "the initializer of a device variable");
    if (value) fill_global(lowering, id, constant_image(front, value));
    global_at(lowering, id)->is_read_only = variable->variable.has_initializer && never_changes(variable->type);
    return id;
}

// The value of a constant that has no storage on the device, or null.
static const Constant *host_constant(Lowering *lowering, Decl *variable) {
    if (variable->variable.memory != MEMORY_DEFAULT || !never_changes(variable->type)) return NULL;
    if (!variable_initializer(lowering->front, variable, variable->location)) return NULL;
    return constant_of_variable(lowering->front, variable, NULL);
}

static IrGlobalId variable_global(Lowering *lowering, Decl *variable, SourceLocation use) {
    if (known_global(lowering, variable)) return known_global(lowering, variable);
    if (variable->variable.memory != MEMORY_DEFAULT) return lower_device_variable(lowering, variable);
    const Constant *value = host_constant(lowering, variable);
    if (!value) {
        diagnostic_error(lowering->context, use, "host variable '%s' cannot be used in device code",
                         front_display_name(lowering->front, variable));
        return 0;
    }
    ConstantImage image = constant_image(lowering->front, value);
    IrGlobalId id = add_read_only(lowering, variable, image.size, layout_decl_alignment(lowering->front, variable));
    global_at(lowering, id)->source_name = variable->name;
    global_at(lowering, id)->location = variable->location;
    fill_global(lowering, id, image);
    return id;
}

Place lower_global_place(Lowering *lowering, Decl *variable) {
    IrGlobalId id = variable_global(lowering, variable, lowering->builder->location);
    if (!id) return lower_memory(variable->type, ir_undefined(lowering->builder, IR_I64));
    return (Place){variable->type, generic_address(lowering, id), global_at(lowering, id)->alignment};
}

bool lower_is_module_constant(Lowering *lowering, Decl *local) {
    if (!lower_is_object(local->type) || !(local->is_constexpr || local->type->kind == TYPE_ARRAY)) return false;
    return type_is_trivially_destructible(lowering->front, local->type) && host_constant(lowering, local);
}

IrValue lower_string(Lowering *lowering, const Expr *string) {
    uint32_t alignment = layout_alignment(lowering->front, string->type);
    Name text = name_intern(lowering->context, string->string.bytes, string->string.size);
    IrGlobalId id = (IrGlobalId)map_get(&lowering->strings, map_pair_key(alignment, text));
    if (!id) {
        id = add_read_only(lowering, NULL, string->string.size, alignment);
        global_at(lowering, id)->bytes = (const uint8_t *)string->string.bytes;
        map_put(&lowering->context->arena, &lowering->strings, map_pair_key(alignment, text), id);
    }
    return generic_address(lowering, id);
}

IrValue lower_virtual_table(Lowering *lowering, const VirtualTable *table) {
    return generic_address(lowering, table_global(lowering, table));
}

static IrValue image_piece(Lowering *lowering, ConstantImage image, Piece piece) {
    for (uint32_t i = 0; i < image.relocation_count; i++) {
        if (image.relocations[i].offset != piece.offset) continue;
        IrRelocation relocation = resolve_relocation(lowering, &image.relocations[i]);
        if (relocation.function) return ir_function_address(lowering->builder, relocation.function);
        if (relocation.global)
            return lower_offset(lowering, generic_address(lowering, relocation.global), relocation.addend);
    }
    uint64_t bits = 0;
    memcpy(&bits, image.bytes + piece.offset, ir_type_size(piece.type));
    return ir_constant(lowering->builder, piece.type, bits);
}

Value lower_constant_value(Lowering *lowering, const Constant *constant) {
    ConstantImage image = constant_image(lowering->front, constant);
    const Shape *shape = lower_shape(lowering, image.type);
    IrValue high = shape->pieces.count > 1 ? image_piece(lowering, image, shape->pieces.items[1]) : 0;
    return lower_from_words(lowering, image.type, image_piece(lowering, image, shape->pieces.items[0]), high);
}

bool lower_read_host_constant(Lowering *lowering, Decl *variable, Value *value) {
    const Constant *constant = host_constant(lowering, variable);
    if (constant) *value = lower_constant_value(lowering, constant);
    return constant;
}

// False if an address lies across pieces, as in a packed class.
static bool pieces_hold_addresses(const Shape *shape, ConstantImage image) {
    uint32_t held = 0;
    array_for_each (piece, &shape->pieces) {
        for (uint32_t i = 0; piece->type == IR_I64 && i < image.relocation_count; i++)
            held += image.relocations[i].offset == piece->offset;
    }
    return held == image.relocation_count;
}

void lower_store_constant(Lowering *lowering, Place place, const Constant *constant) {
    ConstantImage image = constant_image(lowering->front, constant);
    const Shape *shape = lower_shape(lowering, place.type);
    if (shape->passing == PASS_PIECES && pieces_hold_addresses(shape, image)) {
        array_for_each (piece, &shape->pieces)
            lower_store_piece(lowering, place, *piece, image_piece(lowering, image, *piece));
    } else if (is_all_zero(image)) {
        lower_fill_zeros(lowering, place, layout_data_size(lowering->front, place.type));
    } else {
        lower_copy(lowering, place,
                   lower_memory(image.type, generic_address(lowering, constant_global(lowering, constant))));
    }
}
