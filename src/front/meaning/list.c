// List-initialization ([dcl.init.list]), and aggregates with their elided braces and designators.
#include "front/meaning/declare.h"
#include "front/meaning/overload.h"

static Expr *make_list(Front *front, ExprKind kind, SourceLocation location, ExprList items) {
    if (!check_arguments(front, items)) return expr_error(front);
    Expr *expr = node_new(front, kind, location, front->types[TYPE_BRACES], VALUE_PRVALUE);
    expr->flags = list_flags(items);
    expr->list = list_copy(front, items);
    return expr;
}

Expr *expr_braces(Front *front, SourceLocation location, ExprList items) {
    return make_list(front, EXPR_BRACES, location, items);
}

Expr *expr_parentheses(Front *front, SourceLocation location, ExprList items) {
    return make_list(front, EXPR_PARENTHESES, location, items);
}

Expr *expr_designator(Front *front, SourceLocation location, Name name, Expr *index, Expr *value) {
    if ((value && expr_is_error(value)) || (index && expr_is_error(index))) return expr_error(front);
    Expr *expr = node_new(front, EXPR_DESIGNATED, location, front->types[TYPE_BRACES], VALUE_PRVALUE);
    expr->flags = expr_flags(value) | expr_flags(index);
    expr->designated.name = name;
    expr->designated.index = index;
    expr->designated.value = value;
    return expr;
}

// ---- Strings.

bool string_initializes(const Type *array, const Expr *value) {
    if (value->kind != EXPR_STRING || array->kind != TYPE_ARRAY) return false;
    TypeKind element = array->base->kind, unit = value->type->base->kind;
    return element == unit ||
           ((unit == TYPE_CHAR || unit == TYPE_CHAR8) && element >= TYPE_CHAR && element <= TYPE_UNSIGNED_CHAR);
}

Expr *initialize_from_string(Front *front, Type *array, Expr *string) {
    if (array->length == UNKNOWN_LENGTH) array = type_array(front, array->base, string->type->length);
    if (array->length < string->type->length)
        return expr_fail(front, string->location, "the string is too long for %T", array);
    uint64_t size = array->length * fundamental_types[array->base->kind].size;
    if (size > UINT32_MAX)
        return expr_fail(front, string->location, "%T is too large to initialize from a string", array);
    Expr *padded = node_copy(front, string);
    padded->type = type_qualified(front, array, QUALIFIER_CONST);
    padded->string.bytes = memcpy(front_allocate(front, size), string->string.bytes, string->string.size);
    padded->string.size = (uint32_t)size;
    return node_unary(front, EXPR_LOAD, array, VALUE_PRVALUE, padded);
}

// ---- Aggregates.

// The elements of one pair of braces, of which nested aggregates take their share.
typedef struct {
    Front *front;
    SourceLocation location;
    ExprList items;
    uint32_t next;
    bool is_parenthesized;
} Elements;

static Expr *fill_aggregate(Elements *elements, Type *type, bool is_outermost);

static Expr *peek(const Elements *elements) {
    return elements->next < elements->items.count ? elements->items.items[elements->next] : NULL;
}

static bool elides_braces(const Elements *elements, Type *type, Expr *item) {
    Front *front = elements->front;
    if ((type->kind != TYPE_ARRAY && !type_is_class(type)) || item->kind == EXPR_BRACES || elements->is_parenthesized)
        return false;
    if (type->kind == TYPE_ARRAY) return !string_initializes(type, item);
    const ClassDecl *record = &type->decl->record;
    return record->is_aggregate && (record->fields.count || record->base_count) &&
           !conversion_exists(front, item, type);
}

static Expr *take_element(Elements *elements, Type *type, unsigned flags) {
    Expr *item = peek(elements);
    if (elides_braces(elements, type, item)) return fill_aggregate(elements, type, false);
    elements->next++;
    return initialize(elements->front, type, item, flags | (elements->is_parenthesized ? 0 : INITIALIZE_NO_NARROWING));
}

static Expr *missing_element(const Elements *elements, Type *type, unsigned flags) {
    Front *front = elements->front;
    if (!type_is_class(type_innermost_element(type)) || elements->is_parenthesized)
        return initialize_by_value(front, elements->location, type, flags);
    return initialize_from_list(front, type, expr_braces(front, elements->location, (ExprList){0}), flags);
}

static bool has_positional(const Elements *elements) {
    return peek(elements) && peek(elements)->kind != EXPR_DESIGNATED;
}

static bool continues_designator(const Expr *item, Name name) {
    return item && item->kind == EXPR_DESIGNATED && item->designated.name == name &&
           item->designated.value->kind == EXPR_DESIGNATED;
}

// The next item's value. `.a.x = 1, .a.y = 2` is taken as `.a = {.x = 1, .y = 2}`.
static Expr *take_designated(Elements *elements, Type *type) {
    Front *front = elements->front;
    Expr *item = elements->items.items[elements->next++], *value = item->designated.value;
    if (value->kind == EXPR_DESIGNATED) {
        Array(Expr *) inner = {0};
        array_push(&front->context->arena, &inner, value);
        for (Name name = item->designated.name; name && continues_designator(peek(elements), name); elements->next++)
            array_push(&front->context->arena, &inner, peek(elements)->designated.value);
        value = expr_braces(front, item->location, (ExprList){inner.items, inner.count});
    }
    return initialize(front, type, value, INITIALIZE_NO_NARROWING);
}

// The element at `position`, where an `[index] = value` comes next.
static Expr *take_indexed(Elements *elements, Type *array, uint64_t position) {
    enum { INDEX_LIMIT = 1 << 24 };
    Front *front = elements->front;
    Expr *index = peek(elements)->designated.index;
    uint64_t wanted;
    if (!value_of_size(front, index, "the designator", &wanted)) return expr_error(front);
    if (wanted < position || wanted >= MIN(array->length, INDEX_LIMIT))
        return expr_fail(front, index->location, "the designator is out of order, or outside %T", array);
    return wanted == position ? take_designated(elements, array->base) : missing_element(elements, array->base, 0);
}

static Expr *fill_array(Elements *elements, Type *type, bool takes_designators) {
    Front *front = elements->front;
    if (!type_require_complete(front, type->base, elements->location, "an element")) return expr_error(front);
    Array(Expr *) items = {0};
    items.capacity = MIN(type->length, elements->items.count - elements->next);
    items.items = front_new_array(front, Expr *, items.capacity);
    while (items.count < type->length && peek(elements)) {
        bool is_indexed = !has_positional(elements);
        if (is_indexed && !(takes_designators && peek(elements)->designated.index)) break;
        uint32_t before = elements->next;
        Expr *item = is_indexed ? take_indexed(elements, type, items.count) : take_element(elements, type->base, 0);
        if (expr_is_error(item)) return item;
        if (!is_indexed && elements->next == before) break;
        array_push(&front->context->arena, &items, item);
    }
    Expr *array = node_new(front, EXPR_ARRAY, elements->location, type, VALUE_PRVALUE);
    array->array.items = (ExprList){items.items, items.count};
    if (type->length == UNKNOWN_LENGTH) array->type = type_array(front, type->base, items.count);
    if (items.count == array->type->length) return array;
    Expr *filler = array->array.filler = missing_element(elements, type->base, 0);
    if (expr_is_error(filler)) return filler;
    bool is_zero = filler->kind == EXPR_ZERO || (filler->kind == EXPR_INTEGER && !filler->integer);
    return is_zero && !items.count ? node_new(front, EXPR_ZERO, elements->location, type, VALUE_PRVALUE) : array;
}

static bool holds_designated(Front *front, const Decl *field, Name name) {
    return !field->name && type_is_class(field->type) &&
           lookup_in_class(front, field->type->decl, name, LOOKUP_ORDINARY).found.count;
}

static bool is_designated(const Elements *elements, const Decl *field) {
    const Expr *item = peek(elements);
    return item && item->kind == EXPR_DESIGNATED && item->designated.name &&
           (item->designated.name == field->name || holds_designated(elements->front, field, item->designated.name));
}

static Expr *written_field(Elements *elements, Decl *field, bool takes_designators) {
    if (takes_designators && is_designated(elements, field))
        return field->name ? take_designated(elements, field->type) : fill_aggregate(elements, field->type, true);
    return has_positional(elements) ? take_element(elements, field->type, 0) : NULL;
}

static AggregatePart fill_field(Elements *elements, Decl *field, bool takes_designators) {
    Front *front = elements->front;
    bool is_flexible = type_is_unbounded_array(field->type);
    Expr *value = written_field(elements, field, takes_designators);
    if (value && is_flexible && value->type->kind == TYPE_ARRAY && value->type->length && value->kind != EXPR_ZERO)
        value = expr_fail(front, value->location, "initializing the flexible array %D is not supported", field);
    if (value) return (AggregatePart){field, value};
    if (field->field.has_initializer) {
        // Its temporaries last to the end of the aggregate's full-expression.
        value = default_member_initializer(front, elements->location, field);
        return (AggregatePart){field, value->kind == EXPR_FULL ? value->operand : value, true};
    }
    if (is_flexible)
        return (AggregatePart){field,
                               node_new(front, EXPR_UNINITIALIZED, elements->location, field->type, VALUE_PRVALUE)};
    return (AggregatePart){field, missing_element(elements, field->type, 0)};
}

// The designated field, or with no initializer the one that has a default, or else the first.
static Decl *union_field(const Elements *elements, DeclList fields) {
    Decl *first = NULL;
    for (uint32_t i = 0; i < fields.count; i++) {
        Decl *field = fields.items[i];
        if (is_designated(elements, field) ||
            (!has_positional(elements) && field->field.has_initializer && !peek(elements)))
            return field;
        if (!first && !field_is_padding(field)) first = field;
    }
    return first;
}

static Expr *fill_class(Elements *elements, Type *type, bool takes_designators) {
    Front *front = elements->front;
    const ClassDecl *record = &type->decl->record;
    if (!peek(elements) && class_plainness(front, type->decl))
        return node_new(front, EXPR_ZERO, elements->location, type, VALUE_PRVALUE);
    Expr *expr = node_new(front, EXPR_AGGREGATE, elements->location, type, VALUE_PRVALUE);
    AggregatePart *parts = expr->aggregate.parts =
        front_new_array(front, AggregatePart, record->base_count + record->fields.count);
    Decl *chosen = record->is_union ? union_field(elements, record->fields) : NULL;
    for (uint32_t i = 0; i < record->base_count + record->fields.count; i++) {
        AggregatePart part = {0};
        if (i < record->base_count) {
            Type *base = record->bases[i].type;
            part.value = has_positional(elements) ? take_element(elements, base, INITIALIZE_BASE)
                                                  : missing_element(elements, base, INITIALIZE_BASE);
        } else {
            Decl *field = record->fields.items[i - record->base_count];
            if (field_is_padding(field) || (record->is_union && field != chosen)) continue;
            part = fill_field(elements, field, takes_designators);
        }
        if (expr_is_error(part.value)) return part.value;
        parts[expr->aggregate.count++] = part;
    }
    return expr;
}

static Expr *fill_aggregate(Elements *elements, Type *type, bool is_outermost) {
    context_check_stack(elements->front->context, elements->location);
    return type->kind == TYPE_ARRAY ? fill_array(elements, type, is_outermost)
                                    : fill_class(elements, type, is_outermost);
}

static Expr *initialize_aggregate(Front *front, Type *type, Expr *braces, unsigned flags) {
    Elements elements = {front, braces->location, braces->list, 0, flags & INITIALIZE_FROM_PARENTHESES};
    Expr *result = fill_aggregate(&elements, type, true);
    const Expr *extra = peek(&elements);
    if (!extra || expr_is_error(result)) return result;
    if (extra->kind != EXPR_DESIGNATED || extra->designated.index)
        return expr_fail(front, extra->location, "too many initializers for %T", type);
    Name name = extra->designated.name;
    if (type_is_class(type) && lookup_in_class(front, type->decl, name, LOOKUP_ORDINARY).found.count)
        return expr_fail(front, extra->location, "the designator %N is out of the order of the fields of %T", name,
                         type);
    return expr_fail(front, extra->location, "%T has no field %N", type, name);
}

// ---- std::initializer_list.

Type *initializer_list_element(Front *front, Type *type) {
    if (type->kind != TYPE_CLASS && type->kind != TYPE_SPECIALIZATION) return NULL;
    if (type->kind == TYPE_CLASS && type->decl->name != front->names.initializer_list) return NULL;
    Type *name;
    TemplateArguments *arguments;
    if (!type_as_specialization(front, type_expand_alias(front, type), &name, &arguments) ||
        name->kind != TYPE_TEMPLATE)
        return NULL;
    if (name->decl->name != front->names.initializer_list || !decl_is_in_std(front, name->decl)) return NULL;
    return arguments->count == 1 && arguments->items[0].kind == ARGUMENT_TYPE ? arguments->items[0].type : NULL;
}

Type *initializer_list_of(Front *front, SourceLocation location, Type *element) {
    TemplateArgument argument = argument_of_type(element);
    Type *type = template_apply_found(front, lookup_in_std(front, "initializer_list"), &argument, 1, location);
    if (type) return type;
    front_error(front, location, "this list needs std::initializer_list: include <initializer_list>");
    return front->types[TYPE_ERROR];
}

// Its two fields are a pointer to a temporary array, and the length.
static Expr *make_initializer_list(Front *front, Type *type, Type *element, Expr *braces) {
    SourceLocation location = braces->location;
    DeclList fields = type->decl->record.fields;
    if (fields.count != 2 || fields.items[0]->type->kind != TYPE_POINTER || !type_is_integer(fields.items[1]->type))
        return expr_fail(front, location, "%T must hold a pointer and a length", type);
    if (!braces->list.count) return node_new(front, EXPR_ZERO, location, type, VALUE_PRVALUE);
    Expr *array =
        node_new(front, EXPR_ARRAY, location,
                 type_array(front, type_qualified(front, element, QUALIFIER_CONST), braces->list.count), VALUE_PRVALUE);
    array->array.items = list_copy(front, braces->list);
    for (uint32_t i = 0; i < braces->list.count; i++)
        if (expr_is_error(array->array.items.items[i] =
                              initialize(front, element, braces->list.items[i], INITIALIZE_NO_NARROWING)))
            return expr_error(front);
    Expr *pointer = convert_to_prvalue(front, array);
    if (expr_is_error(pointer)) return pointer;
    Expr *list = node_new(front, EXPR_AGGREGATE, location, type, VALUE_PRVALUE);
    list->aggregate.parts = front_new_array(front, AggregatePart, 2);
    list->aggregate.parts[0] = (AggregatePart){fields.items[0], pointer};
    list->aggregate.parts[1] =
        (AggregatePart){fields.items[1], expr_integer(front, location, fields.items[1]->type, braces->list.count)};
    list->aggregate.count = 2;
    return list;
}

// ---- The cases of list-initialization.

static Expr *construct_from_list(Front *front, Type *type, Expr *braces, unsigned flags) {
    SourceLocation location = braces->location;
    if (type->decl->record.is_abstract && !(flags & INITIALIZE_BASE))
        return initialize_by_value(front, location, type, flags);
    Overloads set = {.front = front, .location = location};
    if ((flags & INITIALIZE_DIRECT) && braces->list.count == 1) set.first_flags = CONVERT_EXPLICIT;
    Decl *constructor = choose_list_constructor(&set, type, &braces) ? set.best->function : NULL;
    if (!constructor) overloads_report(&set, "constructor of", type->decl->name);
    overloads_end(&set);
    if (!constructor) return expr_error(front);
    if (constructor->function.is_explicit && !(flags & INITIALIZE_DIRECT))
        return expr_fail(front, location, "the explicit constructor %F cannot be used in copy-initialization",
                         constructor);
    if (!set.arguments.count) return initialize_by_value(front, location, type, flags);
    return initialize_with_constructor(front, location, type, constructor, set.arguments, flags | INITIALIZE_FROM_LIST);
}

static Expr *list_to_class(Front *front, Type *type, Expr *braces, Expr *only, unsigned flags) {
    if (!check_constructible(front, braces->location, type, flags)) return expr_error(front);
    bool is_aggregate = type->decl->record.is_aggregate;
    if (only && is_aggregate && !(flags & INITIALIZE_FROM_PARENTHESES) &&
        reference_relation(front, type, only->type) != REFERENCE_UNRELATED)
        return initialize(front, type, only, flags);
    if (only && !expr_is_glvalue(only) && only->type->unqualified == type->unqualified && !(flags & INITIALIZE_BASE))
        return only;
    Type *element = initializer_list_element(front, type);
    if (element && !(only && only->type->unqualified == type->unqualified))
        return make_initializer_list(front, type, element, braces);
    return is_aggregate ? initialize_aggregate(front, type, braces, flags)
                        : construct_from_list(front, type, braces, flags);
}

static Expr *list_to_reference(Front *front, Type *type, Expr *braces, Expr *only, unsigned flags) {
    if (only && reference_relation(front, type->base, only->type) != REFERENCE_UNRELATED)
        return initialize(front, type, only, flags);
    if (type->kind == TYPE_LVALUE_REFERENCE && !type_is_const(type->base))
        return expr_fail(front, braces->location, "cannot bind %T to an initializer list", type);
    return convert_to_glvalue(front, initialize_from_list(front, type->base, braces, 0));
}

Expr *initialize_from_list(Front *front, Type *type, Expr *braces, unsigned flags) {
    flags &= ~INITIALIZE_NO_NARROWING;
    Expr *only =
        braces->list.count == 1 && braces->list.items[0]->kind != EXPR_DESIGNATED ? braces->list.items[0] : NULL;
    if (type_is_reference(type)) return list_to_reference(front, type, braces, only, flags);
    if (type_is_class(type)) return list_to_class(front, type, braces, only, flags);
    if (only && string_initializes(type, only)) return initialize_from_string(front, type, only);
    if (type->kind == TYPE_ARRAY) return initialize_aggregate(front, type, braces, flags);
    if (!braces->list.count) return initialize_by_value(front, braces->location, type, flags);
    if (!only) return expr_fail(front, braces->location, "too many initializers for %T", type);
    if (only->kind == EXPR_BRACES && front->trap)
        return expr_fail(front, only->location, "too many braces for %T", type);
    if (type->kind == TYPE_ENUM && type->decl->enumeration.is_fixed && (flags & INITIALIZE_DIRECT) &&
        type_is_numeric(only->type))
        return convert_arithmetic(front, initialize(front, type_underlying(type), only, INITIALIZE_NO_NARROWING), type);
    return initialize(front, type, only, flags | INITIALIZE_NO_NARROWING);
}
