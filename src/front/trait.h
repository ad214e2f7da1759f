// The built-in type traits, such as __is_same(T, U) and __remove_cv(T).
#pragma once

#include "front/type.h"

// X(kind, spelling, operands); 0 operands means one or more.
// clang-format off
#define VALUE_TRAITS(X) \
    X(IS_SAME, "__is_same", 2) X(IS_SAME_AS, "__is_same_as", 2) X(IS_BASE_OF, "__is_base_of", 2) \
    X(IS_CLASS, "__is_class", 1) X(IS_UNION, "__is_union", 1) X(IS_ENUM, "__is_enum", 1) \
    X(IS_EMPTY, "__is_empty", 1) X(IS_FINAL, "__is_final", 1) X(IS_ABSTRACT, "__is_abstract", 1) \
    X(IS_POLYMORPHIC, "__is_polymorphic", 1) X(IS_AGGREGATE, "__is_aggregate", 1) X(IS_POD, "__is_pod", 1) \
    X(IS_TRIVIAL, "__is_trivial", 1) X(IS_TRIVIALLY_COPYABLE, "__is_trivially_copyable", 1) \
    X(IS_STANDARD_LAYOUT, "__is_standard_layout", 1) X(IS_LITERAL_TYPE, "__is_literal_type", 1) \
    X(IS_CONSTRUCTIBLE, "__is_constructible", 0) X(IS_TRIVIALLY_CONSTRUCTIBLE, "__is_trivially_constructible", 0) \
    X(IS_NOTHROW_CONSTRUCTIBLE, "__is_nothrow_constructible", 0) X(IS_ASSIGNABLE, "__is_assignable", 2) \
    X(IS_TRIVIALLY_ASSIGNABLE, "__is_trivially_assignable", 2) X(IS_NOTHROW_ASSIGNABLE, "__is_nothrow_assignable", 2) \
    X(IS_CONVERTIBLE, "__is_convertible", 2) X(IS_CONVERTIBLE_TO, "__is_convertible_to", 2) \
    X(IS_NOTHROW_CONVERTIBLE, "__is_nothrow_convertible", 2) X(IS_DESTRUCTIBLE, "__is_destructible", 1) \
    X(IS_TRIVIALLY_DESTRUCTIBLE, "__is_trivially_destructible", 1) \
    X(IS_NOTHROW_DESTRUCTIBLE, "__is_nothrow_destructible", 1) \
    X(HAS_TRIVIAL_DESTRUCTOR, "__has_trivial_destructor", 1) X(HAS_TRIVIAL_CONSTRUCTOR, "__has_trivial_constructor", 1) \
    X(HAS_TRIVIAL_COPY, "__has_trivial_copy", 1) X(HAS_TRIVIAL_ASSIGN, "__has_trivial_assign", 1) \
    X(HAS_NOTHROW_CONSTRUCTOR, "__has_nothrow_constructor", 1) X(HAS_NOTHROW_COPY, "__has_nothrow_copy", 1) \
    X(HAS_NOTHROW_ASSIGN, "__has_nothrow_assign", 1) \
    X(HAS_VIRTUAL_DESTRUCTOR, "__has_virtual_destructor", 1) \
    X(HAS_UNIQUE_REPRESENTATIONS, "__has_unique_object_representations", 1) \
    X(IS_DEVICE_LAMBDA, "__nv_is_extended_device_lambda_closure_type", 1) \
    X(IS_HOST_DEVICE_LAMBDA, "__nv_is_extended_host_device_lambda_closure_type", 1) \
    X(IS_DEVICE_LAMBDA_WITH_RESULT, "__nv_is_extended_device_lambda_with_preserved_return_type", 1)
#define TYPE_TRANSFORMS(X) \
    X(UNDERLYING_TYPE, "__underlying_type", 1) X(REMOVE_CV, "__remove_cv", 1) X(REMOVE_CVREF, "__remove_cvref", 1) \
    X(REMOVE_CONST, "__remove_const", 1) X(REMOVE_VOLATILE, "__remove_volatile", 1) \
    X(REMOVE_REFERENCE, "__remove_reference_t", 1) X(REMOVE_POINTER, "__remove_pointer", 1) \
    X(REMOVE_EXTENT, "__remove_extent", 1) X(REMOVE_ALL_EXTENTS, "__remove_all_extents", 1) \
    X(ADD_POINTER, "__add_pointer", 1) X(ADD_LVALUE_REFERENCE, "__add_lvalue_reference", 1) \
    X(ADD_RVALUE_REFERENCE, "__add_rvalue_reference", 1) X(DECAY, "__decay", 1) \
    X(TYPE_PACK_ELEMENT, "__type_pack_element", 0) X(MAKE_INTEGER_SEQUENCE, "__make_integer_seq", 3)
// clang-format on

typedef enum {
    TRAIT_NONE,
#define X(kind, ...) TRAIT_##kind,
    VALUE_TRAITS(X) TYPE_TRANSFORMS(X)
#undef X
        TRAIT_COUNT,
    TRAIT_FIRST_TRANSFORM = TRAIT_UNDERLYING_TYPE,
} TypeTrait;

const char *trait_spelling(TypeTrait trait);
TypeTrait trait_find(const char *spelling);
// The operands must not be dependent. Returns false after an error.
bool trait_evaluate(Front *front, TypeTrait trait, TemplateArguments *operands, SourceLocation location, bool *value);
// With dependent operands the result is a TYPE_TRANSFORM.
Type *trait_transform(Front *front, TypeTrait trait, TemplateArguments *operands, SourceLocation location);
