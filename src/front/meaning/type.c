// Interning of types and template argument lists. A type is hashed from its kind and the addresses of its parts, which
// are interned already. The commonest derived types hang from the type that they derive from, and need no hashing.
#include "front/meaning/declare.h"

const FundamentalType fundamental_types[TYPE_FUNDAMENTAL_COUNT] = {
#define X(kind, spelling, size, is_signed) {spelling, size, is_signed},
    FUNDAMENTAL_TYPES(X)
#undef X
};

static uint32_t intern_hash(uint64_t mixed) { return (uint32_t)mixed | 0x80000000U; }

static void intern_grow(Front *front, InternSet *set) {
    Arena *arena = &front->context->arena;
    InternSet old = *set;
    set->capacity = old.capacity ? old.capacity * (old.capacity < 1 << 16 ? 4 : 2) : 64;
    set->hashes = arena_new_array(arena, uint32_t, set->capacity);
    set->slots = arena_allocate(arena, set->capacity * sizeof(void *));
    for (uint32_t i = 0; i < old.capacity; i++) {
        if (!old.hashes[i]) continue;
        uint32_t at = old.hashes[i] & (set->capacity - 1);
        while (set->hashes[at]) at = (at + 1) & (set->capacity - 1);
        set->hashes[at] = old.hashes[i];
        set->slots[at] = old.slots[i];
    }
    arena_discard(arena, old.hashes, old.capacity * sizeof(uint32_t));
    arena_discard(arena, (void *)old.slots, old.capacity * sizeof(void *));
}

// Makes room for one more, and gives the slot at which to begin the search.
static uint32_t intern_begin(Front *front, InternSet *set, uint32_t hash) {
    if (UNLIKELY(set->count * 3 >= set->capacity * 2)) intern_grow(front, set);
    return hash & (set->capacity - 1);
}

static void *intern_add(InternSet *set, uint32_t at, uint32_t hash, void *object) {
    set->count++;
    set->hashes[at] = hash;
    return set->slots[at] = object;
}

static unsigned expr_holds(const Expr *expr) {
    if (expr_is_error(expr)) return HOLDS_ERROR;
    return (expr_is_dependent(expr) ? HOLDS_DEPENDENT : 0) | (expr->flags & EXPR_HAS_PACK ? HOLDS_PACK : 0);
}

static unsigned decl_holds(const Decl *decl) {
    unsigned holds = decl->is_templated ? HOLDS_DEPENDENT : 0;
    return holds | (decl_has_internal_linkage(decl) ? HOLDS_LOCAL : 0);
}

static unsigned type_holds(const Type *type) {
    unsigned holds = type->base ? type->base->holds : 0;
    if (type->expr && type->kind != TYPE_AUTO) holds |= expr_holds(type->expr) | HOLDS_DEPENDENT;
    if (type->kind >= TYPE_PARAMETER) holds |= HOLDS_DEPENDENT;
    switch (type->kind) {
    case TYPE_MEMBER_POINTER:
    case TYPE_MEMBER: return holds | type->owner->holds;
    case TYPE_FUNCTION:
        for (uint32_t i = 0; i < type->parameter_count; i++) holds |= type->parameters[i]->holds;
        return holds;
    case TYPE_AUTO: return HOLDS_AUTO;
    case TYPE_PARAMETER: return holds | (type->parameter.is_pack ? HOLDS_PACK : 0);
    case TYPE_SPECIALIZATION:
    case TYPE_TRANSFORM: return holds | type->arguments->holds;
    case TYPE_EXPANSION: return holds & ~HOLDS_PACK;
    default: return holds;
    }
}

// What tells a type from others of its kind, beside its base, its expression and its parameters.
typedef struct {
    uint64_t first, second;
} TypeKey;

static TypeKey type_key(const Type *type) {
    switch (type->kind) {
    case TYPE_ARRAY:
    case TYPE_VECTOR: return (TypeKey){type->length, 0};
    case TYPE_AUTO: return (TypeKey){type->is_decltype_auto, 0};
    case TYPE_CLASS:
    case TYPE_ENUM:
    case TYPE_TEMPLATE: return (TypeKey){(uintptr_t)type->decl, 0};
    case TYPE_MEMBER_POINTER:
    case TYPE_MEMBER: return (TypeKey){(uintptr_t)type->owner, type->name};
    case TYPE_SPECIALIZATION:
    case TYPE_TRANSFORM: return (TypeKey){(uintptr_t)type->arguments, type->transform};
    case TYPE_PARAMETER:
        return (TypeKey){map_pair_key(type->parameter.depth, type->parameter.index), type->parameter.is_pack};
    case TYPE_FUNCTION: {
        FunctionTraits traits = type->function;
        return (TypeKey){type->parameter_count, traits.qualifiers | traits.ref_qualifier << 3 |
                                                    traits.is_variadic << 5 | traits.is_noexcept << 6};
    }
    default: return (TypeKey){0, 0};
    }
}

static bool type_matches(const Type *type, const Type *model, TypeKey key) {
    if (type->kind != model->kind || type->qualifiers != model->qualifiers || type->base != model->base ||
        type->expr != model->expr)
        return false;
    TypeKey own = type_key(type);
    if (own.first != key.first || own.second != key.second) return false;
    return type->kind != TYPE_FUNCTION || !type->parameter_count ||
           memcmp((void *)type->parameters, (void *)model->parameters, type->parameter_count * sizeof(Type *)) == 0;
}

static Type *type_create(Front *front, const Type *model) {
    Type *type = arena_copy(front->trees, model, sizeof(Type));
    type->pointer = type->reference = type->constant = NULL;
    if (!model->qualifiers) {
        type->unqualified = type;
        type->holds = (uint8_t)type_holds(type);
    }
    return type;
}

Type *type_intern(Front *front, const Type *model) {
    TypeKey key = type_key(model);
    uint64_t mixed = hash_combine((uintptr_t)model->base + model->kind + ((uint64_t)model->qualifiers << 56),
                                  key.first * 31 + key.second + (uintptr_t)model->expr * 7);
    if (model->kind == TYPE_FUNCTION)
        for (uint32_t i = 0; i < model->parameter_count; i++)
            mixed = hash_combine(mixed, (uintptr_t)model->parameters[i]);
    InternSet *set = &front->tables->types;
    uint32_t hash = intern_hash(mixed), at = intern_begin(front, set, hash);
    for (; set->hashes[at]; at = (at + 1) & (set->capacity - 1))
        if (set->hashes[at] == hash && type_matches(set->slots[at], model, key)) return set->slots[at];
    Type *type = type_create(front, model);
    type->hash = hash;
    if (type->kind == TYPE_FUNCTION && type->parameter_count)
        type->parameters =
            arena_copy(&front->context->arena, (void *)model->parameters, model->parameter_count * sizeof(Type *));
    return intern_add(set, at, hash, type);
}

Type *type_for_decl(Front *front, TypeKind kind, Decl *decl) {
    Type *type = type_create(front, &(Type){.kind = kind, .decl = decl});
    type->holds = (uint8_t)decl_holds(decl);
    return type;
}

Type *type_with_qualifiers(Front *front, Type *type, unsigned qualifiers) {
    if (type->qualifiers == qualifiers) return type;
    if (type_is_reference(type) || type->kind == TYPE_FUNCTION || type->kind == TYPE_ERROR) return type;
    Type *plain = type->unqualified;
    if (!qualifiers) return plain;
    if (qualifiers == QUALIFIER_CONST && plain->constant) return plain->constant;
    Type model = *plain;
    model.qualifiers = (uint8_t)qualifiers;
    if (model.kind == TYPE_ARRAY) model.base = type_with_qualifiers(front, model.base, qualifiers);
    if (qualifiers != QUALIFIER_CONST) return type_intern(front, &model);
    return plain->constant = type_create(front, &model);
}

Type *type_qualified(Front *front, Type *type, unsigned qualifiers) {
    return type_with_qualifiers(front, type, type->qualifiers | qualifiers);
}

Type *type_pointer(Front *front, Type *base) {
    if (base->kind == TYPE_ERROR) return base;
    if (!base->pointer) base->pointer = type_create(front, &(Type){.kind = TYPE_POINTER, .base = base});
    return base->pointer;
}

Type *type_lvalue_reference(Front *front, Type *base) {
    base = type_without_reference(base);
    if (base->kind == TYPE_ERROR) return base;
    if (!base->reference) base->reference = type_create(front, &(Type){.kind = TYPE_LVALUE_REFERENCE, .base = base});
    return base->reference;
}

Type *type_rvalue_reference(Front *front, Type *base) {
    if (type_is_reference(base) || base->kind == TYPE_ERROR) return base;
    return type_intern(front, &(Type){.kind = TYPE_RVALUE_REFERENCE, .base = base});
}

Type *type_member_pointer(Front *front, Type *base, Type *owner) {
    return type_intern(front, &(Type){.kind = TYPE_MEMBER_POINTER, .base = base, .owner = owner->unqualified});
}

Type *type_array(Front *front, Type *element, uint64_t length) {
    Type *plain = type_intern(front, &(Type){.kind = TYPE_ARRAY, .base = element->unqualified, .length = length});
    return type_with_qualifiers(front, plain, element->qualifiers);
}

Type *type_function(Front *front, Type *result, Type *const *parameters, uint32_t count, FunctionTraits traits) {
    return type_intern(front, &(Type){.kind = TYPE_FUNCTION,
                                      .base = result,
                                      .parameters = (Type **)parameters,
                                      .parameter_count = count,
                                      .function = traits});
}

Type *type_function_with(Front *front, Type *function, Type *result, FunctionTraits traits) {
    return type_function(front, result, function->parameters, function->parameter_count, traits);
}

Type *type_auto(Front *front, bool is_decltype_auto) {
    return type_intern(front, &(Type){.kind = TYPE_AUTO, .is_decltype_auto = is_decltype_auto});
}

Type *type_parameter(Front *front, ParameterPosition position) {
    return type_intern(front, &(Type){.kind = TYPE_PARAMETER, .parameter = position});
}

Type *type_member(Front *front, Type *owner, Name name) {
    return type_intern(front, &(Type){.kind = TYPE_MEMBER, .owner = owner->unqualified, .name = name});
}

Type *type_expansion(Front *front, Type *pattern) {
    return type_intern(front, &(Type){.kind = TYPE_EXPANSION, .base = pattern});
}

Type *type_specialization(Front *front, Type *name, TemplateArguments *arguments) {
    return type_intern(front, &(Type){.kind = TYPE_SPECIALIZATION, .base = name, .arguments = arguments});
}

Type *type_of_parameter(Front *front, Type *declared) {
    if (declared->kind == TYPE_ARRAY) return type_pointer(front, declared->base);
    return declared->kind == TYPE_FUNCTION ? type_pointer(front, declared) : declared;
}

Type *type_decay(Front *front, Type *type) {
    if (type->kind == TYPE_EXPANSION) return type_expansion(front, type_decay(front, type->base));
    return type_of_parameter(front, type)->unqualified;
}

Type *type_replace_auto(Front *front, Type *type, Type *replacement) {
    if (!(type->holds & HOLDS_AUTO) || (!type->base && type->kind != TYPE_AUTO)) return type;
    Type *base = type->kind == TYPE_AUTO ? replacement : type_replace_auto(front, type->base, replacement), *result;
    switch (type->kind) {
    case TYPE_AUTO: result = base; break;
    case TYPE_POINTER: result = type_pointer(front, base); break;
    case TYPE_LVALUE_REFERENCE: return type_lvalue_reference(front, base);
    case TYPE_RVALUE_REFERENCE: return type_rvalue_reference(front, base);
    default: {
        Type model = *type->unqualified;
        model.base = type->kind == TYPE_ARRAY ? base->unqualified : base;
        result = type_qualified(front, type_intern(front, &model), type->kind == TYPE_ARRAY ? base->qualifiers : 0);
    }
    }
    return type_qualified(front, result, type->qualifiers);
}

Type *type_underlying(Type *type) {
    return type->kind == TYPE_ENUM ? type->decl->enumeration.underlying : type->unqualified;
}

Type *type_to_unsigned(Front *front, Type *type) {
    switch (type->kind) {
    case TYPE_CHAR: return front->types[TYPE_UNSIGNED_CHAR];
    case TYPE_WCHAR: return front->types[TYPE_UNSIGNED_INT];
    default: return fundamental_types[type->kind].is_signed ? front->types[type->kind + 1] : type->unqualified;
    }
}

Type *type_innermost_element(Type *type) {
    while (type->kind == TYPE_ARRAY) type = type->base;
    return type;
}

bool type_is_signed(Type *type) {
    type = type_underlying(type);
    return type->kind < TYPE_FUNDAMENTAL_COUNT && fundamental_types[type->kind].is_signed;
}

bool value_fits(WideInteger value, Type *type) {
    type = type_underlying(type);
    unsigned bits = type->kind == TYPE_BOOL ? 1 : fundamental_types[type->kind].size * 8U;
    if (!type_is_signed(type)) return value >= 0 && (bits == 128 || value >> bits == 0);
    return value >> (bits - 1) == 0 || value >> (bits - 1) == -1;
}

unsigned argument_holds(const TemplateArgument *argument) {
    unsigned holds = argument->type ? argument->type->holds : 0;
    if (argument->kind == ARGUMENT_EXPRESSION)
        holds |= expr_holds(argument->expr);
    else if (argument->kind == ARGUMENT_PACK)
        holds |= argument->pack->holds;
    else if (argument->kind == ARGUMENT_ADDRESS && argument->decl)
        holds |= decl_holds(argument->decl);
    return argument->is_expansion ? (holds & ~HOLDS_PACK) | HOLDS_DEPENDENT : holds;
}

static bool arguments_match(const TemplateArguments *list, const TemplateArgument *items, uint32_t count) {
    if (list->count != count) return false;
    for (uint32_t i = 0; i < count; i++) {
        const TemplateArgument *a = &list->items[i], *b = &items[i];
        if (a->kind != b->kind || a->is_expansion != b->is_expansion || a->type != b->type || a->integer != b->integer)
            return false;
    }
    return true;
}

TemplateArguments *arguments_intern(Front *front, const TemplateArgument *items, uint32_t count) {
    uint64_t mixed = count;
    for (uint32_t i = 0; i < count; i++)
        mixed = hash_combine(mixed, (uintptr_t)items[i].type * 31 + (uint64_t)items[i].integer);
    InternSet *set = &front->tables->arguments;
    uint32_t hash = intern_hash(mixed), at = intern_begin(front, set, hash);
    for (; set->hashes[at]; at = (at + 1) & (set->capacity - 1))
        if (set->hashes[at] == hash && arguments_match(set->slots[at], items, count)) return set->slots[at];
    if (UNLIKELY(count > TEMPLATE_ARGUMENT_LIMIT))
        diagnostic_fatal(front->context, front->activity ? front->activity->location : 0,
                         "a list of template arguments is over the limit of %d", TEMPLATE_ARGUMENT_LIMIT);
    TemplateArguments *list = arena_allocate(front->trees, sizeof *list + count * sizeof *items);
    *list = (TemplateArguments){.count = count, .id = set->count + 1};
    for (uint32_t i = 0; i < count; i++) {
        list->items[i] = items[i];
        list->holds |= (uint8_t)argument_holds(&items[i]);
    }
    front->context->work += count;
    return intern_add(set, at, hash, list);
}

TemplateArguments *argument_stack_take(Front *front, uint32_t mark) {
    uint32_t count = front->tables->argument_stack.count - mark;
    argument_stack_drop(front, mark);
    return arguments_intern(front, count ? front->tables->argument_stack.items + mark : NULL, count);
}

void *pointer_stack_take(Front *front, uint32_t mark, uint32_t *count) {
    *count = front->tables->pointer_stack.count - mark;
    front->tables->pointer_stack.count = mark;
    if (!*count) return NULL;
    return arena_copy(&front->context->arena, (void *)(front->tables->pointer_stack.items + mark),
                      *count * sizeof(void *));
}
