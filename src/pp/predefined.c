// The macros that exist before the first line of source, as text to preprocess: a definition there costs a name and no
// tokens. With runtime compilation they are NVRTC's; otherwise they are nvcc's, over those of gcc for 64-bit Linux.
#include "pp/state.h"

#define DEFINE(name, value) "#define " #name " " #value "\n"
#define DEFINE_1(name) "#define " #name " 1\n"

// X(feature, its value under C++11, 14, 17 and 20); 0 where it is not defined.
// clang-format off
#define LANGUAGE_FEATURES(X) \
    X(aggregate_bases, 0, 0, 201603, 201603) X(aggregate_nsdmi, 0, 201304, 201304, 201304) \
    X(aggregate_paren_init, 0, 0, 0, 201902) X(alias_templates, 200704, 200704, 200704, 200704) \
    X(aligned_new, 0, 0, 201606, 201606) X(attributes, 200809, 200809, 200809, 200809) \
    X(binary_literals, 201304, 201304, 201304, 201304) X(capture_star_this, 0, 0, 201603, 201603) \
    X(char8_t, 0, 0, 0, 201811) X(concepts, 0, 0, 0, 201907) X(conditional_explicit, 0, 0, 0, 201806) \
    X(consteval, 0, 0, 0, 201811) X(constexpr, 200704, 201304, 201603, 201907) X(constinit, 0, 0, 0, 201907) \
    X(constexpr_dynamic_alloc, 0, 0, 0, 201907) X(impl_coroutine, 0, 0, 0, 201902) \
    X(impl_destroying_delete, 0, 0, 0, 201806) X(rvalue_reference, 200610, 200610, 200610, 200610) \
    X(constexpr_in_decltype, 0, 0, 0, 201711) X(decltype, 200707, 200707, 200707, 200707) \
    X(decltype_auto, 0, 201304, 201304, 201304) X(deduction_guides, 0, 0, 201703, 201703) \
    X(delegating_constructors, 200604, 200604, 200604, 200604) X(designated_initializers, 0, 0, 0, 201707) \
    X(digit_separators, 0, 201309, 201309, 201309) X(enumerator_attributes, 0, 0, 201411, 201411) \
    X(exceptions, 199711, 199711, 199711, 199711) X(fold_expressions, 0, 0, 201603, 201603) \
    X(generic_lambdas, 0, 201304, 201304, 201707) X(guaranteed_copy_elision, 0, 0, 201606, 201606) \
    X(hex_float, 201603, 201603, 201603, 201603) X(if_constexpr, 0, 0, 201606, 201606) \
    X(impl_three_way_comparison, 0, 0, 0, 201907) X(inheriting_constructors, 201511, 201511, 201511, 201511) \
    X(init_captures, 0, 201304, 201304, 201803) X(initializer_lists, 200806, 200806, 200806, 200806) \
    X(inline_variables, 0, 0, 201606, 201606) X(lambdas, 200907, 200907, 200907, 200907) \
    X(namespace_attributes, 0, 0, 201411, 201411) X(nested_namespace_definitions, 0, 0, 201411, 201411) \
    X(noexcept_function_type, 0, 0, 201510, 201510) X(nontype_template_args, 0, 0, 201411, 201411) \
    X(nontype_template_parameter_auto, 0, 0, 201606, 201606) X(nsdmi, 200809, 200809, 200809, 200809) \
    X(range_based_for, 200907, 200907, 201603, 201603) X(raw_strings, 200710, 200710, 200710, 200710) \
    X(ref_qualifiers, 200710, 200710, 200710, 200710) X(return_type_deduction, 0, 201304, 201304, 201304) \
    X(rtti, 199711, 199711, 199711, 199711) X(rvalue_references, 200610, 200610, 200610, 200610) \
    X(sized_deallocation, 0, 201309, 201309, 201309) X(static_assert, 200410, 200410, 201411, 201411) \
    X(structured_bindings, 0, 0, 201606, 201606) X(template_template_args, 0, 0, 201611, 201611) \
    X(threadsafe_static_init, 200806, 200806, 200806, 200806) X(unicode_characters, 200704, 200704, 200704, 200704) \
    X(unicode_literals, 200710, 200710, 200710, 200710) X(user_defined_literals, 200809, 200809, 200809, 200809) \
    X(using_enum, 0, 0, 0, 201907) X(variable_templates, 0, 201304, 201304, 201304) \
    X(variadic_templates, 200704, 200704, 200704, 200704) X(variadic_using, 0, 0, 201611, 201611)

static const char common_macros[] =
    DEFINE_1(__BRISK__) DEFINE_1(__CUDACC__) DEFINE_1(__NVCC_DIAG_PRAGMA_SUPPORT__) DEFINE_1(__LP64__)
    DEFINE_1(__STDC__) DEFINE_1(__STDC_HOSTED__) DEFINE_1(__EXCEPTIONS) DEFINE(__STDCPP_DEFAULT_NEW_ALIGNMENT__, 16UL);

// <nv/target> counts as included: its macros are among the special ones. NVRTC has the half-precision functions built
// in, where Brisk compiles the headers' definitions.
static const char runtime_macros[] =
    DEFINE_1(__CUDACC_RTC__) DEFINE_1(__CUDANVVM__) DEFINE_1(__CUDACC_RTC_BUILTIN_VECTOR_TYPES__)
    DEFINE_1(__FORCE_INCLUDE_CUDA_FP16_HPP_FROM_FP16_H__) DEFINE_1(__FORCE_INCLUDE_CUDA_BF16_HPP_FROM_BF16_H__)
    DEFINE(__has_feature(name), 0) DEFINE(__has_extension(name), 0)
    DEFINE(__NV_TARGET_H, ) DEFINE(_NV__TARGET_MACROS, ) DEFINE(__CUDA_MINIMUM_ARCH__, __CUDA_ARCH__)
    "#define _NV_BLOCK_EXPAND(...) NV_IF_TARGET(NV_ANY_TARGET, __VA_ARGS__)\n";

#define INTEGER(name, type, max) "#define __" #name "_TYPE__ " #type "\n#define __" #name "_MAX__ " #max "\n"
#define WIDTH(name, bits) "#define __" #name "_WIDTH__ " #bits "\n"
#define SIZED_INTEGERS(kind, bits, type, unsigned_type, max, unsigned_max) \
    INTEGER(INT##kind##bits, type, max) INTEGER(UINT##kind##bits, unsigned_type, unsigned_max)
#define INTEGERS_8(kind, bits) SIZED_INTEGERS(kind, bits, signed char, unsigned char, 0x7f, 0xff)
#define INTEGERS_16(kind, bits) SIZED_INTEGERS(kind, bits, short int, short unsigned int, 0x7fff, 0xffff)
#define INTEGERS_32(kind, bits) SIZED_INTEGERS(kind, bits, int, unsigned int, 0x7fffffff, 0xffffffffU)
#define INTEGERS_64(kind, bits) \
    SIZED_INTEGERS(kind, bits, long int, long unsigned int, 0x7fffffffffffffffL, 0xffffffffffffffffUL)
#define FLOATING_PROPERTY(type, property, value) "#define __" #type "_" #property "__ " #value "\n"
#define FLOATING(type, mantissa, digits, decimal_digits, min_exp, max_exp, min_10, max_10, max, min, epsilon, least) \
    FLOATING_PROPERTY(type, MANT_DIG, mantissa) FLOATING_PROPERTY(type, DIG, digits) \
    FLOATING_PROPERTY(type, DECIMAL_DIG, decimal_digits) FLOATING_PROPERTY(type, MIN_EXP, min_exp) \
    FLOATING_PROPERTY(type, MAX_EXP, max_exp) FLOATING_PROPERTY(type, MIN_10_EXP, min_10) \
    FLOATING_PROPERTY(type, MAX_10_EXP, max_10) FLOATING_PROPERTY(type, MAX, max) FLOATING_PROPERTY(type, MIN, min) \
    FLOATING_PROPERTY(type, NORM_MAX, max) FLOATING_PROPERTY(type, EPSILON, epsilon) \
    FLOATING_PROPERTY(type, DENORM_MIN, least) FLOATING_PROPERTY(type, HAS_DENORM, 1) \
    FLOATING_PROPERTY(type, HAS_INFINITY, 1) FLOATING_PROPERTY(type, HAS_QUIET_NAN, 1) \
    FLOATING_PROPERTY(type, IS_IEC_60559, 2)
#define LOCK_FREE(type) "#define __GCC_ATOMIC_" #type "_LOCK_FREE 2\n"

static const char hosted_macros[] =
    DEFINE_1(__NVCC__) DEFINE_1(CUDA_DOUBLE_MATH_FUNCTIONS) DEFINE_1(__CUDACC_DEVICE_ATOMIC_BUILTINS__)
#ifdef __aarch64__
    DEFINE_1(__aarch64__)
#else
    DEFINE_1(__x86_64__) DEFINE_1(__x86_64) DEFINE_1(__amd64__) DEFINE_1(__amd64) DEFINE_1(__MMX__) DEFINE_1(__SSE__)
    DEFINE_1(__SSE2__) DEFINE_1(__SSE_MATH__) DEFINE_1(__SSE2_MATH__) DEFINE_1(__FXSR__)
    DEFINE(__SIZEOF_FLOAT128__, 16)
#endif
    DEFINE_1(__linux__) DEFINE_1(__linux) DEFINE_1(__gnu_linux__) DEFINE_1(__unix__) DEFINE_1(__unix) DEFINE_1(__ELF__)
    DEFINE_1(_LP64) DEFINE_1(_GNU_SOURCE) DEFINE_1(__DEPRECATED) DEFINE_1(__NO_INLINE__) DEFINE_1(__GNUC_STDC_INLINE__)
    DEFINE(__GNUG__, __GNUC__) DEFINE(__GXX_ABI_VERSION, 1017) DEFINE_1(__GXX_EXPERIMENTAL_CXX0X__) DEFINE_1(__GXX_RTTI)
    DEFINE_1(__GXX_WEAK__) DEFINE_1(__STDCPP_THREADS__) DEFINE_1(__STDC_UTF_16__) DEFINE_1(__STDC_UTF_32__)
    DEFINE(__USER_LABEL_PREFIX__, ) DEFINE(__REGISTER_PREFIX__, ) DEFINE(__FINITE_MATH_ONLY__, 0)
    DEFINE(__GLIBCXX_TYPE_INT_N_0, __int128) DEFINE(__GLIBCXX_BITSIZE_INT_N_0, 128)

    DEFINE(__ORDER_LITTLE_ENDIAN__, 1234) DEFINE(__ORDER_BIG_ENDIAN__, 4321) DEFINE(__ORDER_PDP_ENDIAN__, 3412)
    DEFINE(__BYTE_ORDER__, __ORDER_LITTLE_ENDIAN__) DEFINE(__FLOAT_WORD_ORDER__, __ORDER_LITTLE_ENDIAN__)
    DEFINE(__CHAR_BIT__, 8) DEFINE(__BIGGEST_ALIGNMENT__, 16)
    DEFINE(__SIZEOF_SHORT__, 2) DEFINE(__SIZEOF_INT__, 4) DEFINE(__SIZEOF_LONG__, 8) DEFINE(__SIZEOF_LONG_LONG__, 8)
    DEFINE(__SIZEOF_INT128__, 16) DEFINE(__SIZEOF_FLOAT__, 4) DEFINE(__SIZEOF_DOUBLE__, 8)
    DEFINE(__SIZEOF_LONG_DOUBLE__, 16) DEFINE(__SIZEOF_POINTER__, 8) DEFINE(__SIZEOF_SIZE_T__, 8)
    DEFINE(__SIZEOF_PTRDIFF_T__, 8) DEFINE(__SIZEOF_WCHAR_T__, 4) DEFINE(__SIZEOF_WINT_T__, 4)

    DEFINE(__SCHAR_MAX__, 0x7f) DEFINE(__SHRT_MAX__, 0x7fff) DEFINE(__INT_MAX__, 0x7fffffff)
    DEFINE(__LONG_MAX__, 0x7fffffffffffffffL) DEFINE(__LONG_LONG_MAX__, 0x7fffffffffffffffLL)
    INTEGERS_8(, 8) INTEGERS_16(, 16) INTEGERS_32(, 32) INTEGERS_64(, 64) INTEGERS_64(, MAX) INTEGERS_64(, PTR)
    INTEGERS_8(_LEAST, 8) INTEGERS_16(_LEAST, 16) INTEGERS_32(_LEAST, 32) INTEGERS_64(_LEAST, 64)
    INTEGERS_8(_FAST, 8) INTEGERS_64(_FAST, 16) INTEGERS_64(_FAST, 32) INTEGERS_64(_FAST, 64)
    INTEGER(SIZE, long unsigned int, 0xffffffffffffffffUL) INTEGER(PTRDIFF, long int, 0x7fffffffffffffffL)
    INTEGER(WCHAR, int, 0x7fffffff) INTEGER(WINT, unsigned int, 0xffffffffU) INTEGER(SIG_ATOMIC, int, 0x7fffffff)
    DEFINE(__WCHAR_MIN__, (-__WCHAR_MAX__ - 1)) DEFINE(__SIG_ATOMIC_MIN__, (-__SIG_ATOMIC_MAX__ - 1))
    DEFINE(__WINT_MIN__, 0U) DEFINE(__CHAR16_TYPE__, short unsigned int) DEFINE(__CHAR32_TYPE__, unsigned int)
    WIDTH(SCHAR, 8) WIDTH(SHRT, 16) WIDTH(INT, 32) WIDTH(LONG, 64) WIDTH(LONG_LONG, 64) WIDTH(WCHAR, 32) WIDTH(WINT, 32)
    WIDTH(SIZE, 64) WIDTH(PTRDIFF, 64) WIDTH(INTMAX, 64) WIDTH(INTPTR, 64) WIDTH(SIG_ATOMIC, 32)
    "#define __INT8_C(c) c\n#define __INT16_C(c) c\n#define __INT32_C(c) c\n#define __INT64_C(c) c ## L\n"
    "#define __UINT8_C(c) c\n#define __UINT16_C(c) c\n#define __UINT32_C(c) c ## U\n#define __UINT64_C(c) c ## UL\n"
    "#define __INTMAX_C(c) c ## L\n#define __UINTMAX_C(c) c ## UL\n"

    DEFINE(__FLT_RADIX__, 2) DEFINE(__FLT_EVAL_METHOD__, 0) DEFINE(__FLT_EVAL_METHOD_TS_18661_3__, 0)
    DEFINE(__DECIMAL_DIG__, 21) DEFINE(__GCC_IEC_559, 2) DEFINE(__GCC_IEC_559_COMPLEX, 2)
    FLOATING(FLT, 24, 6, 9, (-125), 128, (-37), 38, 0x1.fffffep127F, 0x1p-126F, 0x1p-23F, 0x1p-149F)
    FLOATING(DBL, 53, 15, 17, (-1021), 1024, (-307), 308, 0x1.fffffffffffffp1023, 0x1p-1022, 0x1p-52, 0x1p-1074)
    FLOATING(LDBL, 64, 18, 21, (-16381), 16384, (-4931), 4932, 0x1.fffffffffffffffep16383L, 0x1p-16382L, 0x1p-63L,
             0x1p-16445L)

    DEFINE(__ATOMIC_RELAXED, 0) DEFINE(__ATOMIC_CONSUME, 1) DEFINE(__ATOMIC_ACQUIRE, 2) DEFINE(__ATOMIC_RELEASE, 3)
    DEFINE(__ATOMIC_ACQ_REL, 4) DEFINE(__ATOMIC_SEQ_CST, 5) DEFINE_1(__GCC_ATOMIC_TEST_AND_SET_TRUEVAL)
    LOCK_FREE(BOOL) LOCK_FREE(CHAR) LOCK_FREE(CHAR8_T) LOCK_FREE(CHAR16_T) LOCK_FREE(CHAR32_T) LOCK_FREE(WCHAR_T)
    LOCK_FREE(SHORT) LOCK_FREE(INT) LOCK_FREE(LONG) LOCK_FREE(LLONG) LOCK_FREE(POINTER)
    DEFINE_1(__GCC_HAVE_SYNC_COMPARE_AND_SWAP_1) DEFINE_1(__GCC_HAVE_SYNC_COMPARE_AND_SWAP_2)
    DEFINE_1(__GCC_HAVE_SYNC_COMPARE_AND_SWAP_4) DEFINE_1(__GCC_HAVE_SYNC_COMPARE_AND_SWAP_8)
    DEFINE(__GCC_DESTRUCTIVE_SIZE, 64) DEFINE(__GCC_CONSTRUCTIVE_SIZE, 64);
// clang-format on

static void define(Text *text, const char *name, uint32_t value, const char *suffix) {
    text_add(text, "#define ");
    text_add(text, name);
    text_add_char(text, ' ');
    text_add_unsigned(text, value);
    text_add(text, suffix);
    text_add_char(text, '\n');
}

static void define_if(Text *text, const char *name, bool condition) {
    if (condition) define(text, name, 1, "");
}

static void write_language(const Options *options, Text *text) {
    static const struct {
        char name[40];
        uint32_t values[4];
    } features[] = {
#define X(name, ...) {"__cpp_" #name, {__VA_ARGS__}},
        {"__cplusplus", {201103, 201402, 201703, 202002}}, LANGUAGE_FEATURES(X)
#undef X
    };
    uint32_t column = (MIN(MAX(options->standard, 11), 20) - 11) / 3;
    for (size_t i = 0; i < COUNT_OF(features); i++)
        if (features[i].values[column]) define(text, features[i].name, features[i].values[column], "L");
}

static void write_target(const Options *options, Text *text) {
    uint32_t architecture = options->architecture * 10;
    define(text, "__CUDA_ARCH__", architecture, "");
    if (options->architecture_list)
        text_format(text, "#define __CUDA_ARCH_LIST__ %s\n", options->architecture_list);
    else
        define(text, "__CUDA_ARCH_LIST__", architecture, "");
    if (options->architecture_suffix) define(text, "__CUDA_ARCH_FAMILY_SPECIFIC__", architecture, "");
    if (options->architecture_suffix == 'a') {
        define(text, "__CUDA_ARCH_SPECIFIC__", architecture, "");
        text_format(text, "#define __CUDA_ARCH_FEAT_SM%u_ALL 1\n", options->architecture);
    }
    define(text, "__CUDACC_VER_MAJOR__", options->toolkit_version.major, "");
    define(text, "__CUDACC_VER_MINOR__", options->toolkit_version.minor, "");
    define(text, "__CUDACC_VER_BUILD__", options->toolkit_version.patch, "");
    define(text, "__CUDA_API_VER_MAJOR__", options->toolkit_version.major, "");
    define(text, "__CUDA_API_VER_MINOR__", options->toolkit_version.minor, "");
    define_if(text, "__CUDACC_RDC__", options->relocatable);
    define_if(text, "__CUDACC_DEBUG__", options->device_debug);
}

static void write_runtime(const Options *options, Text *text) {
    text_add_bytes(text, runtime_macros, sizeof runtime_macros - 1);
    define(text, "CUDART_VERSION", options->toolkit_version.major * 1000 + options->toolkit_version.minor * 10, "");
    define(text, "NV_TARGET_MINIMUM_SM_INTEGER", options->architecture, "");
    define(text, "__CUDA_FTZ", options->flush_to_zero, "");
    define(text, "__CUDA_PREC_DIV", options->precise_division, "");
    define(text, "__CUDA_PREC_SQRT", options->precise_square_root, "");
    define_if(text, "__CUDACC_RTC_INT128__", options->device_int128);
    define_if(text, "__NV_BUILTIN_MOVE_FORWARD", !options->no_builtin_move_forward);
    define_if(text, "__NV_BUILTIN_INITIALIZER_LIST", !options->no_builtin_initializer_list);
}

static void write_hosted(const Options *options, Text *text) {
    Version gcc = options->host_version;
    text_add_bytes(text, hosted_macros, sizeof hosted_macros - 1);
    define(text, "__GNUC__", gcc.major, "");
    define(text, "__GNUC_MINOR__", gcc.minor, "");
    define(text, "__GNUC_PATCHLEVEL__", gcc.patch, "");
    text_format(text, "#define __VERSION__ \"%u.%u.%u\"\n", gcc.major, gcc.minor, gcc.patch);
    define_if(text, "__CUDACC_EXTENDED_LAMBDA__", options->extended_lambda);
    define_if(text, "__CUDACC_RELAXED_CONSTEXPR__", options->relaxed_constexpr);
    define_if(text, "CUDA_API_PER_THREAD_DEFAULT_STREAM", options->per_thread_stream);
}

void pp_write_predefined(const Options *options, Text *text) {
    text_reserve(text, 4096);
    text_add_bytes(text, common_macros, sizeof common_macros - 1);
    write_language(options, text);
    write_target(options, text);
    (options->runtime_compilation ? write_runtime : write_hosted)(options, text);
}

// A value ends at a line break, and an empty line after it keeps a last backslash from joining the next option.
void pp_write_command_line(const Options *options, Text *text) {
    for (uint32_t i = 0; i < options->macros.count; i++) {
        const MacroOption *macro = &options->macros.items[i];
        size_t length = strcspn(macro->text, "\r\n"), name_length = MIN(strcspn(macro->text, "="), length);
        text_add(text, macro->undefine ? "#undef " : "#define ");
        text_add_bytes(text, macro->text, name_length);
        text_add(text, macro->undefine || name_length < length ? " " : " 1");
        if (name_length < length) text_add_bytes(text, macro->text + name_length + 1, length - name_length - 1);
        text_add(text, "\n\n");
    }
}
