// The built-in type traits. Those that ask whether an expression is valid build it under a trap.
#include "front/trait.h"

#include "front/abi/layout.h"
#include "front/meaning/declare.h"

static const struct {
    const char *spelling;
    uint8_t operand_count;
} traits[TRAIT_COUNT] = {
#define X(kind, spelling, count) [TRAIT_##kind] = {spelling, count},
    VALUE_TRAITS(X) TYPE_TRANSFORMS(X)
#undef X
};

const char *trait_spelling(TypeTrait trait) { return traits[trait].spelling; }

TypeTrait trait_find(const char *spelling) {
    if (spelling[0] != '_' || spelling[1] != '_') return TRAIT_NONE;
    for (unsigned trait = TRAIT_NONE + 1; trait < TRAIT_COUNT; trait++)
        if (!strcmp(traits[trait].spelling, spelling)) return trait;
    return TRAIT_NONE;
}

static bool check_operands(Front *front, TypeTrait trait, const TemplateArguments *operands, SourceLocation location) {
    if (operands->holds & HOLDS_ERROR) {
        front_fail(front);
        return false;
    }
    bool is_right = traits[trait].operand_count ? operands->count == traits[trait].operand_count : operands->count > 0;
    for (uint32_t i = 0; i < operands->count && trait != TRAIT_MAKE_INTEGER_SEQUENCE; i++)
        is_right &= operands->items[i].kind == ARGUMENT_TYPE || (trait == TRAIT_TYPE_PACK_ELEMENT && !i);
    if (!is_right) front_error(front, location, "wrong operands for '%s'", traits[trait].spelling);
    return is_right;
}

static bool is_referenceable(const Type *type) {
    return type->kind != TYPE_VOID &&
           !(type->kind == TYPE_FUNCTION && (type->function.qualifiers || type->function.ref_qualifier));
}

typedef enum { ASK_VALID, ASK_TRIVIAL, ASK_NOTHROW } Question;

static bool is_destructible(Front *front, Type *type, Question question, SourceLocation location) {
    if (type_is_reference(type)) return true;
    if (type->kind == TYPE_FUNCTION || !type_is_complete(front, type, location)) return false;
    type = type_innermost_element(type);
    if (type->kind != TYPE_CLASS) return true;
    Decl *destructor = class_destructor(front, type->decl);
    if (function_is_deleted(front, destructor) || !member_is_accessible(front, destructor, type->decl)) return false;
    return question == ASK_VALID ||
           (question == ASK_TRIVIAL ? destructor->function.is_trivial : function_is_noexcept(front, destructor));
}

static Expr *construction(Front *front, const TemplateArguments *operands, Question question, SourceLocation location) {
    Type *type = operands->items[0].type;
    if (!is_destructible(front, type, question, location) ||
        (type->kind == TYPE_CLASS && type->decl->record.is_abstract))
        return NULL;
    ExprList arguments = {front_new_array(front, Expr *, operands->count), operands->count - 1};
    for (uint32_t i = 0; i < arguments.count; i++) {
        if (!is_referenceable(operands->items[i + 1].type)) return NULL;
        arguments.items[i] = expr_placeholder(front, location, operands->items[i + 1].type);
    }
    return expr_direct_initialize(front, location, type, arguments);
}

typedef enum { FORM_CONSTRUCT, FORM_ASSIGN, FORM_CONVERT, FORM_DESTROY } Form;

static bool ask(Front *front, Form form, Question question, const TemplateArguments *operands,
                SourceLocation location) {
    Type *first = operands->items[0].type, *last = operands->items[operands->count - 1].type;
    if (form == FORM_CONVERT && last->kind == TYPE_VOID) return first->kind == TYPE_VOID;
    if (!is_referenceable(first) || !is_referenceable(last)) return false;
    Activity activity;
    Trap trap;
    activity_begin(front, &activity, ACTIVITY_SUBSTITUTE, NULL, location);
    trap_begin(front, &trap);
    front->unevaluated++;
    Expr *expr = NULL;
    if (form == FORM_CONSTRUCT)
        expr = construction(front, operands, question, location);
    else if (form == FORM_ASSIGN)
        expr = expr_binary(front, location, OPERATOR_ASSIGN, expr_placeholder(front, location, first),
                           expr_placeholder(front, location, last));
    else if (form == FORM_CONVERT && last->kind != TYPE_ARRAY && is_destructible(front, last, question, location))
        expr = expr_initialize(front, last, expr_placeholder(front, location, first));
    bool answer = form == FORM_DESTROY ? is_destructible(front, first, question, location)
                                       : expr && !expr_is_error(expr) && !trap.failed;
    if (answer && expr && question != ASK_VALID)
        answer = question == ASK_TRIVIAL ? expr_is_trivial(front, expr) : !expr_may_throw(front, expr);
    trap_end(front, &trap);
    activity_end(front, &activity);
    return answer;
}

// The older traits name only the type that is copied.
static bool copies_without_throwing(Front *front, Form form, Type *type, SourceLocation location) {
    type = type_innermost_element(type);
    if (!is_referenceable(type)) return false;
    TemplateArgument operands[] = {
        argument_of_type(form == FORM_ASSIGN ? type_lvalue_reference(front, type) : type),
        argument_of_type(type_lvalue_reference(front, type_qualified(front, type, QUALIFIER_CONST)))};
    return ask(front, form, ASK_NOTHROW, arguments_intern(front, operands, COUNT_OF(operands)), location);
}

static bool has_unique_representations(Front *front, Type *type) {
    type = type_innermost_element(type);
    if (type->kind != TYPE_CLASS) return type_is_scalar(type) && !type_is_floating(type) && type->kind != TYPE_NULLPTR;
    const ClassDecl *record = &type->decl->record;
    uint64_t bits = 0, size = layout_size(front, type) * 8;
    for (uint32_t i = 0; i < record->base_count; i++) {
        Type *base = record->bases[i].type;
        if (base->decl->record.is_empty) continue;
        if (!has_unique_representations(front, base)) return false;
        bits += layout_size(front, base) * 8;
    }
    for (uint32_t i = 0; i < record->fields.count; i++) {
        const Decl *field = record->fields.items[i];
        uint64_t own = field->field.is_bit_field ? field->field.width : layout_size(front, field->type) * 8;
        if (!has_unique_representations(front, field->type) || (record->is_union && own != size)) return false;
        bits = record->is_union ? own : bits + own;
    }
    return bits == size && type_is_trivially_copyable(front, type);
}

static bool is_extended_lambda(const Type *type, unsigned space) {
    return type->kind == TYPE_CLASS && type->decl->record.lambda && type->decl->record.extended_lambda_space == space;
}

// The traits of one type, which is complete unless it is not a class.
static bool has_property(Front *front, TypeTrait trait, Type *type) {
    Type *element = type_innermost_element(type);
    Decl *whole = type->kind == TYPE_CLASS ? type->decl : NULL,
         *part = element->kind == TYPE_CLASS ? element->decl : NULL;
    bool is_data = type_is_trivially_copyable(front, type);
    bool is_trivial = is_data && (!part || class_is_trivial(part, SPECIAL_DEFAULT_CONSTRUCTOR));
    switch (trait) {
    case TRAIT_IS_EMPTY: return whole && whole->record.is_empty && !whole->record.is_union;
    case TRAIT_IS_FINAL: return whole && whole->record.is_final;
    case TRAIT_IS_ABSTRACT: return whole && whole->record.is_abstract;
    case TRAIT_IS_POLYMORPHIC: return whole && whole->record.is_polymorphic;
    case TRAIT_IS_AGGREGATE: return type_is_aggregate(front, type);
    case TRAIT_IS_POD: return is_trivial && (!part || part->record.is_standard_layout);
    case TRAIT_IS_TRIVIAL: return is_trivial;
    case TRAIT_IS_TRIVIALLY_COPYABLE: return is_data;
    case TRAIT_IS_STANDARD_LAYOUT: return part ? part->record.is_standard_layout : is_data;
    case TRAIT_IS_LITERAL_TYPE: return type_is_literal(front, type);
    case TRAIT_HAS_TRIVIAL_DESTRUCTOR:
        return part ? class_is_trivial(part, SPECIAL_DESTRUCTOR) : is_data || type_is_reference(type);
    case TRAIT_HAS_TRIVIAL_CONSTRUCTOR: return part ? class_is_trivial(part, SPECIAL_DEFAULT_CONSTRUCTOR) : is_data;
    case TRAIT_HAS_TRIVIAL_COPY:
        return part ? class_is_trivial(part, SPECIAL_COPY_CONSTRUCTOR) : is_data || type_is_reference(type);
    case TRAIT_HAS_TRIVIAL_ASSIGN:
        return !type_is_const(type) && (part ? class_is_trivial(part, SPECIAL_COPY_ASSIGNMENT) : is_data);
    case TRAIT_HAS_VIRTUAL_DESTRUCTOR:
        return whole && whole->record.is_polymorphic && class_destructor(front, whole)->function.is_virtual;
    default: return has_unique_representations(front, type);
    }
}

static bool is_class(const Type *type) { return type->kind == TYPE_CLASS && !type->decl->record.is_union; }

// Returns -1 for a trait that has_property answers.
static int answer_without_definition(Front *front, TypeTrait trait, TemplateArguments *operands, SourceLocation at) {
    Type *first = operands->items[0].type, *last = operands->items[operands->count - 1].type;
    switch (trait) {
    case TRAIT_IS_SAME:
    case TRAIT_IS_SAME_AS: return first == last;
    case TRAIT_IS_BASE_OF:
        return is_class(first) && is_class(last) &&
               (first->decl == last->decl || class_is_derived_from(front, last->decl, first->decl));
    case TRAIT_IS_CLASS: return is_class(first);
    case TRAIT_IS_UNION: return first->kind == TYPE_CLASS && first->decl->record.is_union;
    case TRAIT_IS_ENUM: return first->kind == TYPE_ENUM;
    case TRAIT_IS_CONSTRUCTIBLE: return ask(front, FORM_CONSTRUCT, ASK_VALID, operands, at);
    case TRAIT_IS_TRIVIALLY_CONSTRUCTIBLE: return ask(front, FORM_CONSTRUCT, ASK_TRIVIAL, operands, at);
    case TRAIT_HAS_NOTHROW_COPY: return copies_without_throwing(front, FORM_CONSTRUCT, first, at);
    case TRAIT_HAS_NOTHROW_ASSIGN: return copies_without_throwing(front, FORM_ASSIGN, first, at);
    case TRAIT_HAS_NOTHROW_CONSTRUCTOR:
    case TRAIT_IS_NOTHROW_CONSTRUCTIBLE: return ask(front, FORM_CONSTRUCT, ASK_NOTHROW, operands, at);
    case TRAIT_IS_ASSIGNABLE: return ask(front, FORM_ASSIGN, ASK_VALID, operands, at);
    case TRAIT_IS_TRIVIALLY_ASSIGNABLE: return ask(front, FORM_ASSIGN, ASK_TRIVIAL, operands, at);
    case TRAIT_IS_NOTHROW_ASSIGNABLE: return ask(front, FORM_ASSIGN, ASK_NOTHROW, operands, at);
    case TRAIT_IS_CONVERTIBLE:
    case TRAIT_IS_CONVERTIBLE_TO: return ask(front, FORM_CONVERT, ASK_VALID, operands, at);
    case TRAIT_IS_NOTHROW_CONVERTIBLE: return ask(front, FORM_CONVERT, ASK_NOTHROW, operands, at);
    case TRAIT_IS_DESTRUCTIBLE: return ask(front, FORM_DESTROY, ASK_VALID, operands, at);
    case TRAIT_IS_TRIVIALLY_DESTRUCTIBLE: return ask(front, FORM_DESTROY, ASK_TRIVIAL, operands, at);
    case TRAIT_IS_NOTHROW_DESTRUCTIBLE: return ask(front, FORM_DESTROY, ASK_NOTHROW, operands, at);
    case TRAIT_IS_DEVICE_LAMBDA: return is_extended_lambda(first, SPACE_DEVICE);
    case TRAIT_IS_HOST_DEVICE_LAMBDA: return is_extended_lambda(first, SPACE_HOST | SPACE_DEVICE);
    case TRAIT_IS_DEVICE_LAMBDA_WITH_RESULT: return false;
    default: return -1;
    }
}

bool trait_evaluate(Front *front, TypeTrait trait, TemplateArguments *operands, SourceLocation location, bool *value) {
    if (!check_operands(front, trait, operands, location)) return false;
    int answer = answer_without_definition(front, trait, operands, location);
    Type *type = operands->items[0].type, *element = type_innermost_element(type);
    if (answer < 0 && element->kind == TYPE_CLASS &&
        !type_require_complete(front, element, location, "the operand of a type trait"))
        return false;
    *value = answer < 0 ? has_property(front, trait, type) : answer;
    return true;
}

static bool operand_as_size(Front *front, const TemplateArgument *operand, SourceLocation location, uint64_t *size) {
    if (operand->kind == ARGUMENT_EXPRESSION) return value_of_size(front, operand->expr, "the operand", size);
    *size = (uint64_t)operand->integer;
    if (operand->kind == ARGUMENT_INTEGER && operand->integer >= 0) return true;
    front_error(front, location, "the operand %A is not a size", operand);
    return false;
}

static Type *make_integer_sequence(Front *front, const TemplateArguments *operands, SourceLocation location) {
    enum { SEQUENCE_LIMIT = 1 << 20 };
    uint64_t count;
    Type *type = operands->items[1].type;
    if (!operand_as_size(front, &operands->items[2], location, &count)) return front->types[TYPE_ERROR];
    if (operands->items[0].kind != ARGUMENT_TEMPLATE || operands->items[1].kind != ARGUMENT_TYPE ||
        !type_is_integer(type) || count > SEQUENCE_LIMIT) {
        front_error(front, location, "an integer sequence needs a template, an integer type and at most %d elements",
                    SEQUENCE_LIMIT);
        return front->types[TYPE_ERROR];
    }
    uint32_t mark = argument_stack_mark(front);
    argument_stack_push(front, operands->items[1]);
    for (uint64_t i = 0; i < count; i++) argument_stack_push(front, argument_of_integer(type->unqualified, i));
    return template_apply(front, operands->items[0].type, argument_stack_take(front, mark), location);
}

static Type *pack_element(Front *front, const TemplateArguments *operands, SourceLocation location) {
    uint64_t index;
    if (!operand_as_size(front, &operands->items[0], location, &index)) return front->types[TYPE_ERROR];
    if (index < operands->count - 1) return operands->items[index + 1].type;
    front_error(front, location, "the index %llu is past the end of the pack", index);
    return front->types[TYPE_ERROR];
}

Type *trait_transform(Front *front, TypeTrait trait, TemplateArguments *operands, SourceLocation location) {
    if (operands->holds & HOLDS_DEPENDENT)
        return type_intern(front, &(Type){.kind = TYPE_TRANSFORM, .arguments = operands, .transform = trait});
    if (!check_operands(front, trait, operands, location)) return front->types[TYPE_ERROR];
    Type *type = operands->items[0].type;
    switch (trait) {
    case TRAIT_REMOVE_CVREF: type = type_without_reference(type); // fall through
    case TRAIT_REMOVE_CV: return type_with_qualifiers(front, type, type->qualifiers & ~QUALIFIER_CV);
    case TRAIT_REMOVE_CONST: return type_with_qualifiers(front, type, type->qualifiers & ~QUALIFIER_CONST);
    case TRAIT_REMOVE_VOLATILE: return type_with_qualifiers(front, type, type->qualifiers & ~QUALIFIER_VOLATILE);
    case TRAIT_REMOVE_REFERENCE: return type_without_reference(type);
    case TRAIT_REMOVE_POINTER: return type->kind == TYPE_POINTER ? type->base : type;
    case TRAIT_REMOVE_EXTENT: return type->kind == TYPE_ARRAY ? type->base : type;
    case TRAIT_REMOVE_ALL_EXTENTS: return type_innermost_element(type);
    case TRAIT_ADD_POINTER:
        return is_referenceable(type) || type->kind == TYPE_VOID ? type_pointer(front, type_without_reference(type))
                                                                 : type;
    case TRAIT_ADD_LVALUE_REFERENCE: return is_referenceable(type) ? type_lvalue_reference(front, type) : type;
    case TRAIT_ADD_RVALUE_REFERENCE: return is_referenceable(type) ? type_rvalue_reference(front, type) : type;
    case TRAIT_DECAY:
        return is_referenceable(type) ? type_decay(front, type_without_reference(type)) : type->unqualified;
    case TRAIT_TYPE_PACK_ELEMENT: return pack_element(front, operands, location);
    case TRAIT_MAKE_INTEGER_SEQUENCE: return make_integer_sequence(front, operands, location);
    default:
        if (type->kind == TYPE_ENUM) return type_underlying(type);
        front_error(front, location, "%T is not an enumeration", type);
        return front->types[TYPE_ERROR];
    }
}
