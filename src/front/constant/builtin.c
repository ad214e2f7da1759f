// The built-in functions that have no body to run. Only operations with one exact result are here, so that folding
// gives the bits that the device would.
#include "front/constant/evaluator.h"

#include <math.h>

// Whether `name` is `stem`, or that with the suffix of a type.
static bool has_stem(const char *name, const char *stem) {
    size_t length = strlen(stem);
    if (strncmp(name, stem, length) != 0) return false;
    name += length;
    return !*name || !strcmp(name, "f") || !strcmp(name, "l") || !strcmp(name, "ll");
}

static Value argument(Evaluator *evaluator, const Expr *call, uint32_t index) {
    return evaluate(evaluator, call->call.arguments.items[index]);
}

static bool evaluate_special_number(const char *name, const Type *type, Value *result) {
    const uint64_t signalling = 0x7ff4000000000000;
    if (!type_is_floating(type)) return false;
    if (has_stem(name, "inf") || has_stem(name, "huge_val"))
        result->floating = INFINITY;
    else if (has_stem(name, "nan") || has_stem(name, "nans"))
        result->floating = has_stem(name, "nan") ? NAN : bits_to_double(signalling);
    else
        return false;
    return true;
}

static bool evaluate_floating(Evaluator *evaluator, const Expr *call, const char *name, Value *result) {
    static const struct {
        const char *stem;
        double (*unary)(double);
        double (*binary)(double, double);
    } functions[] = {
        {"fabs", fabs},   {"sqrt", sqrt}, {"floor", floor},     {"ceil", ceil},       {"trunc", trunc},
        {"round", round}, {"rint", rint}, {"fmin", NULL, fmin}, {"fmax", NULL, fmax}, {"copysign", NULL, copysign},
    };
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (!has_stem(name, functions[i].stem) || call->call.arguments.count != (functions[i].unary ? 1 : 2)) continue;
        double first = argument(evaluator, call, 0).floating;
        double value = functions[i].unary ? functions[i].unary(first)
                                          : functions[i].binary(first, argument(evaluator, call, 1).floating);
        result->floating = call->type->kind == TYPE_FLOAT ? float_from_bits(float_to_bits(value)) : value;
        return true;
    }
    return false;
}

static bool evaluate_bit_count(Evaluator *evaluator, const Expr *call, const char *name, Value *result) {
    bool is_leading = has_stem(name, "clz"), is_trailing = has_stem(name, "ctz");
    if (!is_leading && !is_trailing && !has_stem(name, "popcount")) return false;
    uint64_t bits = (uint64_t)argument(evaluator, call, 0).integer;
    uint64_t width = layout_size(evaluator->front, call->call.arguments.items[0]->type) * 8;
    if (is_leading)
        result->integer = bits ? width - 1 - bits_log2(bits) : width;
    else
        result->integer = is_trailing ? MIN(bits_trailing_zeros(bits), width) : (uint64_t)__builtin_popcountll(bits);
    return true;
}

static bool evaluate_hint(Evaluator *evaluator, const Expr *call, const char *name, Value *result) {
    if (!strcmp(name, "is_constant_evaluated")) {
        if (!evaluator->is_manifest) evaluator_fail(evaluator, call->location, "it may be evaluated at run time", NULL);
        result->integer = true;
    } else if (!strcmp(name, "assume")) {
        result->integer = 0;
    } else if (call->call.arguments.count && (!strncmp(name, "expect", 6) || !strcmp(name, "assume_aligned"))) {
        *result = argument(evaluator, call, 0);
    } else {
        return false;
    }
    return true;
}

static bool evaluate_copy(Evaluator *evaluator, const Expr *call, const char *name, Value *result) {
    if (strcmp(name, "memcpy") != 0 && strcmp(name, "memmove") != 0) return false;
    *result = argument(evaluator, call, 0);
    Address source = argument(evaluator, call, 1).address;
    WideInteger size = argument(evaluator, call, 2).integer;
    memory_copy(evaluator, result->address, source, (uint64_t)MIN(size, CONSTANT_SIZE_LIMIT), true, call->location);
    return true;
}

void evaluate_free(Evaluator *evaluator, Address address, SourceLocation location) {
    if (!address.object) return;
    if (!address.object->is_allocated || address.offset)
        evaluator_fail(evaluator, location, "it deletes what it has not allocated", NULL);
    address.object->is_allocated = false;
    address.object->size = 0;
}

// An allocated object counts as a result, so that no pointer to it outlives the evaluation.
static Value evaluate_allocation(Evaluator *evaluator, const Expr *call, const Decl *function) {
    const Type *type = function->type;
    if (function->function.operator_token == TOKEN_DELETE) {
        evaluate_free(evaluator, argument(evaluator, call, 0).address, call->location);
        return (Value){0};
    }
    if (type->parameter_count == 2 && type->parameters[1] == type->base) return argument(evaluator, call, 1);
    if (!evaluator->is_manifest) evaluator_fail(evaluator, call->location, "it may allocate at run time", NULL);
    Front *front = evaluator->front;
    WideInteger size = argument(evaluator, call, 0).integer;
    Constant *object = object_new_static(
        front, type_array(front, front->types[TYPE_UNSIGNED_CHAR], (uint64_t)MIN(size, CONSTANT_SIZE_LIMIT)));
    object->is_result = object->is_allocated = true;
    object->writer = evaluator;
    evaluator->steps += sizeof *object;
    return (Value){.address = object_address(object)};
}

bool evaluate_builtin(Evaluator *evaluator, Expr *call, Decl *function, Value *result) {
    static const char prefix[] = "__builtin_";
    unsigned token = function->function.operator_token;
    if ((token == TOKEN_NEW || token == TOKEN_DELETE) && !decl_is_member(function) &&
        evaluator->front->standard >= 20) {
        *result = evaluate_allocation(evaluator, call, function);
        return true;
    }
    if (!function->is_builtin || (function->is_constexpr && function->function.has_body)) return false;
    const char *name = name_text(evaluator->front->context, function->name);
    if (strncmp(name, prefix, sizeof prefix - 1) != 0) return false;
    name += sizeof prefix - 1;
    return evaluate_hint(evaluator, call, name, result) || evaluate_special_number(name, call->type, result) ||
           evaluate_bit_count(evaluator, call, name, result) || evaluate_floating(evaluator, call, name, result) ||
           evaluate_copy(evaluator, call, name, result);
}
