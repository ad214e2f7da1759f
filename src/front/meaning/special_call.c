// The built-in functions that no declaration could describe, and __func__ and its kin.
#include "front/constant/constant.h"
#include "front/front.h"
#include "front/meaning/analysis.h"
#include "front/print.h"

static const char *function_name(Front *front) {
    const Decl *function = current_function(front);
    if (!function) return "";
    if (function->function.kind == FUNCTION_CONSTRUCTOR) return name_text(front->context, function->parent->name);
    if (function->function.kind != FUNCTION_DESTRUCTOR) return name_text(front->context, function->name);
    return arena_format(&front->context->arena, "~%s", name_text(front->context, function->parent->name));
}

static void add_template_arguments(Front *front, Text *text, const Decl *decl) {
    if (decl->parent) add_template_arguments(front, text, decl->parent);
    if (!decl->primary || !decl->arguments) return;
    DeclList parameters = decl->primary->generic.parameters->list;
    for (uint32_t i = 0; i < MIN(parameters.count, decl->arguments->count); i++) {
        text_add(text, text->length ? "; " : " [with ");
        if (parameters.items[i]->parameter.kind == PARAMETER_VALUE && !type_is_dependent(parameters.items[i]->type))
            text_format(text, "%s ", front_type_name(front, parameters.items[i]->type));
        text_format(text, "%s = ", name_text(front->context, parameters.items[i]->name));
        argument_print(front, text, &decl->arguments->items[i]);
    }
}

// In gcc's form, from which libraries cut the names of types.
static const char *pretty_function_name(Front *front) {
    Decl *function = current_function(front);
    if (!function) return "top level";
    Text text = {.arena = &front->context->arena}, arguments = text;
    if (function->function.kind == FUNCTION_ORDINARY)
        text_format(&text, "%s ", front_type_name(front, function->type->base));
    if (function->parent != front->global) text_format(&text, "%s::", front_display_name(front, function->parent));
    text_format(&text, "%s(", function_name(front));
    Type *type =
        function->pattern && function->pattern->kind == DECL_FUNCTION ? function->pattern->type : function->type;
    if (type_is_dependent(type)) type = function->type;
    for (uint32_t i = 0; i < type->parameter_count; i++)
        text_format(&text, "%s%s", i ? ", " : "", front_type_name(front, type->parameters[i]));
    text_add(&text, type->function.qualifiers & QUALIFIER_CONST ? ") const" : ")");
    add_template_arguments(front, &arguments, function);
    if (arguments.length) text_format(&text, "%s]", text_string(&arguments));
    return text_string(&text);
}

Expr *predefined_identifier(Front *front, SourceLocation location, Name name) {
    const char *text = name_text(front->context, name);
    bool is_pretty = !strcmp(text, "__PRETTY_FUNCTION__");
    if (!is_pretty && strcmp(text, "__func__") && strcmp(text, "__FUNCTION__")) return NULL;
    if (!is_in_template(front))
        return node_string(front, location, is_pretty ? pretty_function_name(front) : function_name(front));
    Expr *expr = node_written(front, EXPR_NAME, location, 0);
    expr->name = name_keep(front, &(NameReference){.name = name, .location = location});
    return expr;
}

static Expr *address_of(Front *front, SourceLocation location, Expr **arguments) {
    return builtin_unary(front, location, OPERATOR_ADDRESS, expr_parenthesize(front, arguments[0]));
}

static Expr *launder(Front *front, SourceLocation location, Expr **arguments) {
    Expr *pointer = convert_to_prvalue(front, arguments[0]);
    if (expr_is_error(pointer) || pointer->type->kind == TYPE_POINTER) return pointer;
    return expr_fail(front, location, "'__builtin_launder' needs a pointer");
}

static Expr *choose(Front *front, SourceLocation location, Expr **arguments) {
    (void)location;
    WideInteger value;
    if (!constant_integer(front, expr_to_bool(front, arguments[0]), "the condition", &value)) return expr_error(front);
    return arguments[value ? 1 : 2];
}

// The evaluator knows this function by name; where a call is left to run, lowering makes it false.
static Expr *is_constant_evaluated(Front *front, SourceLocation location, Expr **arguments) {
    Type *type = type_function(front, front->types[TYPE_BOOL], NULL, 0, (FunctionTraits){.is_noexcept = true});
    Name name = name_from_string(front->context, "__builtin_is_constant_evaluated");
    Decl *function = function_new(front, front->global, name, type, location);
    function->is_templated = false;
    function->is_builtin = function->is_constexpr = function->function.is_noexcept_known = true;
    function->function.space = SPACE_HOST | SPACE_DEVICE;
    function->attributes = front_new(front, Attributes);
    function->attributes->label = name_from_string(front->context, "@false");
    return call_function(front, location, function, NULL, (ExprList){arguments, 0}, false);
}

static Expr *is_constant(Front *front, SourceLocation location, Expr **arguments) {
    Expr *value = convert_to_prvalue(front, arguments[0]);
    return expr_integer(front, location, front->types[TYPE_INT],
                        type_is_scalar(value->type) && constant_fold(front, value, NULL));
}

// ---- The place in the source.

typedef enum { PLACE_LINE, PLACE_COLUMN, PLACE_FILE, PLACE_FUNCTION, PLACE_WHOLE, PLACE_PART_COUNT } PlacePart;

// The address of a constant std::source_location::__impl.
static Expr *whole_place(Front *front, SourceLocation location) {
    Context *context = front->context;
    Decl *owner = lookup_in_std(front, "source_location");
    DeclList found = {0};
    if (owner && owner->kind == DECL_CLASS)
        found = lookup_in_class(front, owner, name_from_string(context, "__impl"), LOOKUP_TAG).found;
    if (!found.count) return expr_fail(front, location, "'__builtin_source_location' needs <source_location>");
    SourcePosition position = source_position(context, location);
    Expr *parts[] = {node_string(front, location, name_text(context, position.path)),
                     node_string(front, location, current_function(front) ? pretty_function_name(front) : ""),
                     expr_integer(front, location, front->types[TYPE_INT], position.line),
                     expr_integer(front, location, front->types[TYPE_INT], position.column)};
    Type *type = type_qualified(front, decl_as_type(found.items[0]), QUALIFIER_CONST);
    Expr *value = initialize(front, type, expr_braces(front, location, (ExprList){parts, COUNT_OF(parts)}), 0);
    if (expr_is_error(value)) return value;
    Name name = name_from_string(context, arena_format(&context->arena, "place$%u", front->decl_count));
    Expr *object = node_variable(front, location, constant_variable_new(front, location, name, type, value));
    return convert_standard(front, node_address(front, object),
                            type_pointer(front, type_qualified(front, front->types[TYPE_VOID], QUALIFIER_CONST)));
}

// The value, under a cast by which relocate_default_argument knows it.
static Expr *source_place(Front *front, SourceLocation location, PlacePart part) {
    SourcePosition position = source_position(front->context, location);
    const char *text = part == PLACE_FILE ? name_text(front->context, position.path) : function_name(front);
    Expr *value = part == PLACE_WHOLE  ? whole_place(front, location)
                  : part >= PLACE_FILE ? convert_to_prvalue(front, node_string(front, location, text))
                                       : expr_integer(front, location, front->types[TYPE_INT],
                                                      part == PLACE_LINE ? position.line : position.column);
    if (expr_is_error(value)) return value;
    value = node_cast(front, CAST_NO_OP, value->type, VALUE_PRVALUE, value);
    map_put(&front->context->arena, &expression_state(front)->source_places, (uintptr_t)value, part + 1);
    return value;
}

void note_folded_place(Front *front, Expr *value, Expr *call) {
    Map *places = &expression_state(front)->source_places;
    for (uint32_t i = 0; places->count && i < call->call.arguments.count; i++)
        if (map_get(places, (uintptr_t)call->call.arguments.items[i]))
            map_put_pointer(&front->context->arena, places, (uintptr_t)value, call);
}

Expr *relocate_default_argument(Front *front, SourceLocation location, Expr *value) {
    const Map *places = &expression_state(front)->source_places;
    if (!places->count) return value;
    uint64_t part = map_get(places, (uintptr_t)value);
    if (part > PLACE_PART_COUNT)
        return evaluate_immediately(front, relocate_default_argument(front, location, (Expr *)(uintptr_t)part));
    if (part) return source_place(front, location, part - 1);
    if (value->kind == EXPR_CAST || value->kind == EXPR_TEMPORARY || value->kind == EXPR_LOAD) {
        value = node_copy(front, value);
        value->operand = relocate_default_argument(front, location, value->operand);
    } else if (value->kind == EXPR_CALL || value->kind == EXPR_CONSTRUCT) {
        value = node_copy(front, value);
        ExprList arguments = value->call.arguments = list_copy(front, value->call.arguments);
        for (uint32_t i = 0; i < arguments.count; i++)
            arguments.items[i] = relocate_default_argument(front, location, arguments.items[i]);
    }
    return value;
}

// ---- The table.

typedef struct {
    const char *name;
    uint32_t argument_count;
    Expr *(*build)(Front *front, SourceLocation location, Expr **arguments);
    PlacePart part; // if `build` is null
} SpecialBuiltin;

static const SpecialBuiltin special_builtins[] = {
    {"__builtin_addressof", 1, address_of},         {"__builtin_launder", 1, launder},
    {"__builtin_choose_expr", 3, choose},           {"__builtin_is_constant_evaluated", 0, is_constant_evaluated},
    {"__builtin_constant_p", 1, is_constant},       {"__builtin_LINE", .part = PLACE_LINE},
    {"__builtin_COLUMN", .part = PLACE_COLUMN},     {"__builtin_FILE", .part = PLACE_FILE},
    {"__builtin_FUNCTION", .part = PLACE_FUNCTION}, {"__builtin_source_location", .part = PLACE_WHOLE},
};

static const SpecialBuiltin *find_special_builtin(const char *name) {
    for (size_t i = 0; i < COUNT_OF(special_builtins); i++)
        if (!strcmp(special_builtins[i].name, name)) return &special_builtins[i];
    return NULL;
}

bool expr_is_special_builtin(const char *name) { return find_special_builtin(name); }

Expr *call_special_builtin(Front *front, SourceLocation location, Name name, ExprList arguments) {
    const SpecialBuiltin *builtin = find_special_builtin(name_text(front->context, name));
    if (!builtin) return NULL;
    if (arguments.count == builtin->argument_count)
        return builtin->build ? builtin->build(front, location, arguments.items)
                              : source_place(front, location, builtin->part);
    return expr_fail(front, location, "%N takes %u arguments, not %u", name, builtin->argument_count, arguments.count);
}
