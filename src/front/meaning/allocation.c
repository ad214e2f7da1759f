// new and delete, spelled out as statements: the call of the allocation function, a test for null, and the
// initialization or destruction of the objects. An array that has destructors keeps its length in a cookie before it,
// as the Itanium ABI says.
#include "front/abi/layout.h"
#include "front/meaning/analysis.h"

static Expr *size_constant(Front *front, SourceLocation location, uint64_t value) {
    return expr_integer(front, location, front->types[TYPE_UNSIGNED_LONG], value);
}

static NameReference allocation_function(Front *front, SourceLocation location, Operator op, Type *type, bool global) {
    NameReference name = {.name = operator_function_name(front, op), .location = location};
    type = type_innermost_element(type);
    if (!global && type_is_class(type) && type_is_complete(front, type, location))
        name.lookup = lookup_in_class(front, type->decl, name.name, LOOKUP_ORDINARY);
    if (name.lookup.found.count) return name;
    name.qualifier_namespace = front->global;
    name.lookup = lookup_in_namespace(front, front->global, name.name, LOOKUP_ORDINARY);
    return name;
}

// The std::align_val_t to pass for an over-aligned type, if one of the functions takes it; or null.
static Expr *alignment_argument(Front *front, const NameReference *function, Type *type) {
    enum { HEAP_ALIGNMENT = 16 };
    if (front->standard < 17 || layout_alignment(front, type) <= HEAP_ALIGNMENT) return NULL;
    Type *tag = decl_as_type(lookup_in_std(front, "align_val_t"));
    for (uint32_t i = 0; i < function->lookup.found.count; i++) {
        const Type *signature = decl_entity(function->lookup.found.items[i])->type;
        if (signature->parameter_count == 2 && signature->parameters[1] == tag)
            return expr_integer(front, function->location, tag, layout_alignment(front, type));
    }
    return NULL;
}

// Of the usual deallocation functions, the one with a size is called only if there is no form without it.
static bool needs_size(const NameReference *function) {
    for (uint32_t i = 0; i < function->lookup.found.count; i++)
        if (decl_entity(function->lookup.found.items[i])->type->parameter_count == 1) return false;
    return function->lookup.found.count;
}

static uint64_t cookie_size(Front *front, SourceLocation location, Type *element, bool global) {
    NameReference function = allocation_function(front, location, OPERATOR_DELETE_ARRAY, element, global);
    bool needs_length = needs_size(&function) || !type_is_trivially_destructible(front, element);
    return needs_length ? MAX(LAYOUT_POINTER_SIZE, layout_alignment(front, element)) : 0;
}

// Unlike a reinterpret_cast, it may be evaluated while compiling.
static Expr *as_pointer_to(Front *front, Type *target, Expr *pointer) {
    return node_cast(front, CAST_POINTER, type_pointer(front, target), VALUE_PRVALUE,
                     convert_to_prvalue(front, pointer));
}

static Expr *move_by_bytes(Front *front, Expr *pointer, Operator op, uint64_t bytes, Type *target) {
    SourceLocation location = pointer->location;
    Expr *address = as_pointer_to(front, front->types[TYPE_CHAR], pointer);
    address = builtin_binary(front, location, op, address, size_constant(front, location, bytes));
    return as_pointer_to(front, target, address);
}

static Expr *cookie_of(Front *front, Expr *pointer) {
    return node_dereference(
        front, move_by_bytes(front, pointer, OPERATOR_SUBTRACT, LAYOUT_POINTER_SIZE, front->types[TYPE_UNSIGNED_LONG]));
}

static void append_loop(Front *front, SourceLocation location, Expr *condition, Expr *step, Stmt *body) {
    Stmt *loop = stmt_new(front, STMT_LOOP, location);
    loop->loop.condition = condition;
    loop->loop.step = step;
    loop->loop.body = body;
    stmt_append(front, loop);
}

void append_unless_null(Front *front, Expr *pointer) {
    Stmt *test = stmt_new(front, STMT_IF, pointer->location);
    test->branch.then = block_close(front);
    test->branch.condition = expr_to_bool(front, pointer);
    stmt_append(front, test);
}

static bool initialize_elements(Front *front, Expr *pointer, Expr *count, Expr *written) {
    SourceLocation location = pointer->location;
    Type *element = pointer->type->base;
    uint64_t listed = written && written->kind == EXPR_BRACES ? written->list.count : 0;
    if (written && written->list.count) {
        Expr *first = initialize(front, type_array(front, element, UNKNOWN_LENGTH), written, INITIALIZE_DIRECT);
        if (expr_is_error(first)) return false;
        listed = first->type->length;
        append_initialization(front, node_dereference(front, as_pointer_to(front, first->type, pointer)), first, 0);
    }
    Expr *constant = count->decl->variable.initializer;
    if (constant->kind == EXPR_INTEGER && constant->integer <= listed) return true;
    Expr *filler =
        written ? initialize_by_value(front, location, element, 0) : initialize_by_default(front, location, element, 0);
    if (expr_is_error(filler) || filler->kind == EXPR_UNINITIALIZED) return !expr_is_error(filler);
    Expr *index = hold_value(front, size_constant(front, location, listed));
    stmt_begin_block(front, location);
    append_initialization(front, builtin_binary(front, location, OPERATOR_SUBSCRIPT, pointer, index),
                          expr_finish(front, filler), 0);
    append_loop(front, location, builtin_binary(front, location, OPERATOR_LESS, index, count),
                builtin_unary(front, location, OPERATOR_PRE_INCREMENT, index), block_close(front));
    return true;
}

static Expr *call_allocation(Front *front, const NameReference *function, Expr *size, ExprList more) {
    ExprList arguments = {front_new_array(front, Expr *, more.count + 1), more.count + 1};
    for (uint32_t i = 0; i < arguments.count; i++) arguments.items[i] = i ? more.items[i - 1] : size;
    return expr_call(front, function->location, expr_name(front, function), arguments);
}

// Whether the call would go to the global operator new(size_t, void *), which only returns its place.
static bool is_placement_only(Front *front, const NameReference *function, ExprList placement) {
    if (!function->qualifier_namespace || placement.count != 1) return false;
    Trap trap;
    trap_begin(front, &trap);
    front->unevaluated++;
    const Expr *call = call_allocation(front, function, size_constant(front, function->location, 1), placement);
    front->unevaluated--;
    if (!trap_end(front, &trap) || call->kind != EXPR_CALL) return false;
    const Decl *chosen = call->call.callee->decl;
    return !chosen->primary && chosen->type->parameter_count == 2 &&
           chosen->type->parameters[1] == type_pointer(front, front->types[TYPE_VOID]);
}

typedef struct {
    SourceLocation location;
    Type *type; // of an element, in an array new
    Expr *bound, *initializer;
    ExprList placement;
    bool is_global;
} Allocation;

// Appends the statements to the open block, and returns the pointer.
static Expr *allocate(Front *front, const Allocation *new) {
    SourceLocation location = new->location;
    NameReference function =
        allocation_function(front, location, new->bound ? OPERATOR_NEW_ARRAY : OPERATOR_NEW, new->type, new->is_global);
    bool is_in_place = is_placement_only(front, &function, new->placement);
    uint64_t cookie = new->bound && !is_in_place ? cookie_size(front, location, new->type, new->is_global) : 0;
    Expr *size = size_constant(front, location, layout_size(front, new->type)), *count = NULL;
    if (new->bound) {
        count = hold_value(front, convert_arithmetic(front, new->bound, size->type));
        size = builtin_binary(front, location, OPERATOR_MULTIPLY, count, size);
        size = builtin_binary(front, location, OPERATOR_ADD, size, size_constant(front, location, cookie));
    }
    Expr *alignment = new->placement.count ? NULL : alignment_argument(front, &function, new->type);
    Expr *memory = call_allocation(front, &function, size, alignment ? (ExprList){&alignment, 1} : new->placement);
    if (expr_is_error(memory)) return memory;
    Expr *place = is_in_place && memory->kind == EXPR_CALL ? memory->call.arguments.items[1] : NULL;
    if (place) memory = place->kind == EXPR_CAST && place->op == CAST_POINTER ? place->operand : place;
    Expr *pointer = expr_cast(front, location, STYLE_C, type_pointer(front, new->type),
                              place && memory->type->base != new->type ? place : memory);
    if (expr_is_error(pointer)) return pointer;
    pointer = hold_value(front, pointer);

    stmt_begin_block(front, location);
    bool is_good;
    if (cookie) {
        append_evaluation(front, builtin_binary(front, location, OPERATOR_ASSIGN, pointer,
                                                move_by_bytes(front, pointer, OPERATOR_ADD, cookie, new->type)));
        append_initialization(front, cookie_of(front, pointer), convert_to_prvalue(front, count), 0);
    }
    if (count) {
        is_good = initialize_elements(front, pointer, count, new->initializer);
    } else {
        Expr *value = new->initializer ? initialize(front, new->type, new->initializer, INITIALIZE_DIRECT)
                                       : initialize_by_default(front, location, new->type, 0);
        is_good = !expr_is_error(value);
        append_initialization(front, node_dereference(front, convert_to_prvalue(front, pointer)), value, 0);
    }
    if (is_in_place)
        stmt_append(front, block_close(front));
    else
        append_unless_null(front, pointer);
    return is_good ? convert_to_prvalue(front, pointer) : expr_error(front);
}

Expr *expr_new(Front *front, SourceLocation location, bool global, ExprList placement, Type *type, Expr *bound,
               Expr *initializer) {
    if (type_is_error(type) || !check_arguments(front, placement) || (bound && expr_is_error(bound)) ||
        (initializer && expr_is_error(initializer)))
        return expr_error(front);
    unsigned flags = flags_of_holds(type->holds) | list_flags(placement) | expr_flags(bound) | expr_flags(initializer);
    if (flags) {
        Expr *expr = node_written(front, EXPR_WRITTEN_NEW, location, flags | (global ? EXPR_IS_GLOBAL : 0));
        expr->allocation.written = type;
        expr->allocation.bound = bound;
        expr->allocation.initializer = initializer;
        expr->allocation.placement = list_copy(front, placement);
        return expr;
    }
    if (type_has_placeholder(type)) type = deduce_placeholder(front, location, type, initializer, false);
    if (!bound && type->kind == TYPE_ARRAY) {
        if (type->length == UNKNOWN_LENGTH && !initializer)
            return expr_fail(front, location, "a new %T needs a length or an initializer", type);
        if (type->length == UNKNOWN_LENGTH) type = initialize(front, type, initializer, INITIALIZE_DIRECT)->type;
        if (type_is_error(type)) return expr_error(front);
        bound = size_constant(front, location, type->length);
        type = type->base;
    }
    if (bound) bound = convert_contextually(front, bound, type_is_integral, "an integer");
    if (type_is_error(type) || (bound && expr_is_error(bound))) return expr_error(front);
    if (type_is_reference(type) || type->kind == TYPE_FUNCTION)
        return expr_fail(front, location, "'new' cannot make a %T", type);
    if (!type_require_complete(front, type, location, "the new object")) return expr_error(front);
    if (!initializer && type_is_const(type) && type_is_scalar(type))
        return expr_fail(front, location, "a new %T needs an initializer", type);
    stmt_begin_block(front, location);
    return block_close_with_result(
        front, allocate(front, &(Allocation){location, type, bound, initializer, placement, global}));
}

static bool is_pointer(const Type *type) { return type->kind == TYPE_POINTER; }

static Expr *deallocate(Front *front, const NameReference *function, Expr *memory, Expr *size) {
    Type *type = memory->type->base;
    Expr *alignment =
        type_is_complete(front, type, function->location) ? alignment_argument(front, function, type) : NULL;
    Expr *arguments[] = {
        expr_cast(front, function->location, STYLE_C, type_pointer(front, front->types[TYPE_VOID]), memory),
        alignment ? alignment : size};
    uint32_t count = alignment || needs_size(function) ? 2 : 1;
    return expr_call(front, function->location, expr_name(front, function), (ExprList){arguments, count});
}

// Of a dynamic class, by the offset to the top in its table. The pointer keeps its type.
static Expr *complete_object_of(Front *front, Expr *pointer) {
    SourceLocation location = pointer->location;
    Type *entry = front->types[TYPE_LONG];
    Expr *table = node_dereference(front, as_pointer_to(front, type_pointer(front, entry), pointer));
    Expr *offset =
        node_dereference(front, move_by_bytes(front, table, OPERATOR_SUBTRACT, 2 * LAYOUT_POINTER_SIZE, entry));
    Expr *bytes = as_pointer_to(front, front->types[TYPE_CHAR], pointer);
    return as_pointer_to(front, pointer->type->base, builtin_binary(front, location, OPERATOR_ADD, bytes, offset));
}

static Expr *destroy_and_free(Front *front, SourceLocation location, Expr *pointer, bool global, bool array) {
    Type *type = pointer->type->base;
    Decl *destructor = NULL;
    bool is_complete = type_is_complete(front, type, location);
    if (!is_complete) front_warning(front, location, "deleting a pointer to the incomplete type %T", type);
    if (is_complete && !find_destructor(front, location, type, &destructor)) return expr_error(front);
    NameReference function =
        allocation_function(front, location, array ? OPERATOR_DELETE_ARRAY : OPERATOR_DELETE, type, global);
    Expr *size = size_constant(front, location, is_complete ? layout_size(front, type) : 0);
    uint64_t cookie = array && is_complete ? cookie_size(front, location, type, global) : 0;
    if (cookie) {
        Expr *index = hold_value(front, convert_to_prvalue(front, cookie_of(front, pointer)));
        size = hold_value(front, builtin_binary(front, location, OPERATOR_ADD,
                                                builtin_binary(front, location, OPERATOR_MULTIPLY, index, size),
                                                size_constant(front, location, cookie)));
        stmt_begin_block(front, location);
        Expr *element = builtin_binary(front, location, OPERATOR_SUBSCRIPT, pointer, index);
        if (destructor) append_evaluation(front, destroy_object(front, element));
        append_loop(front, location,
                    expr_to_bool(front, builtin_unary(front, location, OPERATOR_POST_DECREMENT, index)), NULL,
                    block_close(front));
        pointer = move_by_bytes(front, pointer, OPERATOR_SUBTRACT, cookie, type);
    } else if (destructor) {
        Expr *destruction = destroy_object(front, node_dereference(front, convert_to_prvalue(front, pointer)));
        if (destructor->function.is_virtual) {
            destruction->flags |= EXPR_IS_VIRTUAL | (global ? 0 : EXPR_IS_DELETING);
            if (!global) return destruction;
            pointer = hold_value(front, complete_object_of(front, pointer));
        }
        append_evaluation(front, destruction);
    }
    return deallocate(front, &function, pointer, size);
}

Expr *expr_delete(Front *front, SourceLocation location, bool global, bool array, Expr *operand) {
    if (expr_is_dependent(operand)) {
        Expr *expr =
            node_written(front, EXPR_WRITTEN_DELETE, location, expr_flags(operand) | (global ? EXPR_IS_GLOBAL : 0));
        expr->op = array ? OPERATOR_DELETE_ARRAY : OPERATOR_DELETE;
        expr->operand = operand;
        return expr;
    }
    operand = convert_contextually(front, operand, is_pointer, "a pointer");
    if (expr_is_error(operand)) return operand;
    stmt_begin_block(front, location);
    Expr *pointer = hold_value(front, operand);
    stmt_begin_block(front, location);
    Expr *last = destroy_and_free(front, location, pointer, global, array);
    append_evaluation(front, last);
    append_unless_null(front, pointer);
    return block_close_with_result(front, expr_is_error(last) ? last : NULL);
}

Expr *expr_free_object(Front *front, SourceLocation location, Decl *record) {
    NameReference function = allocation_function(front, location, OPERATOR_DELETE, record->type, false);
    Expr *this = node_new(front, EXPR_THIS, location, type_pointer(front, record->type), VALUE_PRVALUE);
    return deallocate(front, &function, this, size_constant(front, location, layout_size(front, record->type)));
}
