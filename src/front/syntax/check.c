// The rules that a declaration must keep, apart from those that decide what it means. Each family is a function that
// returns what is wrong, as the end of a sentence about the declared name. System headers are not checked.
#include "front/syntax/parser.h"

static void report(Front *front, Decl *decl, const char *problem) {
    if (problem) front_error(front, decl->location, "%D %s", decl, problem);
}

// ---- Functions.

static bool has_default_argument(const Decl *function) {
    DeclList parameters = function->function.parameters;
    return parameters.count && parameters.items[parameters.count - 1]->variable.has_initializer;
}

static bool takes_operand_count(TokenKind token, uint32_t count) {
    switch (token) {
    case TOKEN_ARROW:
    case TOKEN_BANG:
    case TOKEN_TILDE: return count == 1;
    case TOKEN_PLUS:
    case TOKEN_MINUS:
    case TOKEN_STAR:
    case TOKEN_AMP:
    case TOKEN_PLUS_PLUS:
    case TOKEN_MINUS_MINUS: return count == 1 || count == 2;
    default: return count == 2;
    }
}

static const char *operator_problem(const Decl *function, bool is_member) {
    TokenKind token = function->function.operator_token;
    const Type *type = function->type;
    if (!token || token == TOKEN_NEW || token == TOKEN_DELETE || token == TOKEN_CO_AWAIT) return NULL;
    if (is_member && function->is_static) return "cannot be static";
    if (!is_member &&
        (token == TOKEN_LEFT_PAREN || token == TOKEN_LEFT_BRACKET || token == TOKEN_ARROW || token == TOKEN_EQUAL))
        return "must be a member function";
    if (token == TOKEN_LEFT_PAREN) return NULL;
    bool has_class = is_member;
    for (uint32_t i = 0; i < type->parameter_count; i++) {
        Type *operand = type_without_reference(type->parameters[i]);
        if (operand->kind == TYPE_EXPANSION) return NULL;
        has_class |= operand->kind == TYPE_CLASS || operand->kind == TYPE_ENUM ||
                     operand->holds & (HOLDS_DEPENDENT | HOLDS_ERROR);
    }
    uint32_t operands = type->parameter_count + is_member;
    if (!takes_operand_count(token, operands)) return "has the wrong number of parameters";
    if (has_default_argument(function)) return "cannot have default arguments";
    const Type *last = operands == 2 ? type->parameters[type->parameter_count - 1] : NULL;
    if (last && (token == TOKEN_PLUS_PLUS || token == TOKEN_MINUS_MINUS) && last->kind != TYPE_INT &&
        !type_is_dependent(last))
        return "must take an 'int' to be the postfix form";
    return has_class ? NULL : "must have a parameter of class or enumeration type";
}

// For constructors, destructors and conversion functions.
static const char *special_problem(const Declarator *declarator, const Decl *function, bool has_this) {
    const Type *type = function->type;
    FunctionKind kind = function->function.kind;
    if (declarator->specifiers->type) return "cannot have a return type";
    if (kind == FUNCTION_DEDUCTION_GUIDE) return NULL;
    if (function->function.has_trailing_result) return "cannot have a return type";
    if (!has_this) return "must be a member function that is not static";
    if (kind != FUNCTION_CONSTRUCTOR && type->parameter_count) return "cannot have parameters";
    if (kind == FUNCTION_CONVERSION) return NULL;
    if (type->function.qualifiers || type->function.ref_qualifier) return "cannot have qualifiers";
    if (declarator->form.is_friend) return NULL;
    if (kind == FUNCTION_DESTRUCTOR) return declarator->name.named_type ? NULL : "must be named after its class";
    bool copies = type->parameter_count && type->parameters[0] == function->parent->type &&
                  function_required_arguments(function) <= 1 && !declarator->form.parameters;
    return copies ? "must take its own class by reference" : NULL;
}

static const char *specifier_problem(Front *front, const Declarator *declarator, Decl *function, bool has_this) {
    const Specifiers *specifiers = declarator->specifiers;
    const FunctionDecl *self = &function->function;
    if (self->is_virtual && self->declared_result) return "cannot be virtual, since its return type is deduced";
    if ((function->type->function.qualifiers || function->type->function.ref_qualifier) && !has_this)
        return "has no 'this' to qualify";
    if ((self->is_virtual || self->is_override) &&
        (!has_this || self->kind == FUNCTION_CONSTRUCTOR || declarator->form.parameters ||
         (decl_is_member(function) && function->parent->record.is_union)))
        return "cannot be virtual";
    if (specifiers->is_explicit && (self->kind == FUNCTION_ORDINARY || self->kind == FUNCTION_DESTRUCTOR))
        return "cannot be explicit: only a constructor or a conversion function can";
    if (specifiers->is_mutable) return "cannot be mutable";
    if (decl_is_member(function) && function->name == function->parent->name)
        return "has the name of its class, so it is a constructor and cannot have a return type";
    if (self->is_defaulted && !function_can_be_defaulted(front, function))
        return "cannot be defaulted: only a special member function can";
    return NULL;
}

static bool encloses(const Decl *outer, const Decl *decl) {
    while (decl && decl != outer) decl = decl->parent;
    return decl;
}

// For a declaration with a qualified name.
static const char *placement_problem(Front *front, const Declarator *declarator) {
    const DeclarationForm *form = &declarator->form;
    const Specifiers *specifiers = declarator->specifiers;
    if (!form->owner || form->is_friend || specifiers->place != PLACE_NAMESPACE) return NULL;
    if (!encloses(front->context_decl, form->owner))
        return "cannot be declared in a namespace that does not enclose it";
    if (form->owner->kind != DECL_CLASS) return NULL;
    if (specifiers->is_static || specifiers->is_virtual || specifiers->is_explicit)
        return "takes 'static', 'virtual' and 'explicit' only inside its class";
    if (form->owner->pattern && !form->is_specialization && !form->is_instantiation && !form->parameters)
        return "is a member of a specialization, so it needs 'template <>'";
    return NULL;
}

static bool has_attribute(const Decl *decl, AttributeValueKind kind) {
    return decl->attributes && (decl->attributes->values[kind].value || decl->attributes->values[kind].expr);
}

static const char *kernel_problem(const Decl *kernel, const DeclarationForm *form) {
    if (has_attribute(kernel, ATTRIBUTE_MAX_THREADS) && has_attribute(kernel, ATTRIBUTE_MAX_REGISTERS))
        return "cannot have both __launch_bounds__ and __maxnreg__";
    if (form->is_friend && form->is_definition) return "is __global__, so it cannot be defined as a friend";
    if (kernel->function.has_written_noexcept) return "is __global__, so it cannot have an exception specification";
    uint32_t packs = 0;
    for (uint32_t i = 0; form->parameters && i < form->parameters->list.count; i++)
        packs += form->parameters->list.items[i]->is_pack;
    return packs > 1 ? "is __global__, so it can have only one template parameter pack" : NULL;
}

static const char *space_problem(Front *front, const Decl *function, const DeclarationForm *form) {
    const FunctionDecl *self = &function->function;
    if (function->name == front->names.main && function->parent == front->global && self->has_written_space &&
        self->space != SPACE_HOST)
        return "cannot be __device__ or __global__";
    if (self->space == SPACE_GLOBAL) return kernel_problem(function, form);
    if (!self->has_written_space) return NULL;
    if (has_attribute(function, ATTRIBUTE_MAX_THREADS))
        return "cannot have __launch_bounds__, since it is not __global__";
    for (uint32_t i = 0; i < self->parameters.count; i++)
        if (self->parameters.items[i]->variable.is_grid_constant)
            return "cannot have a __grid_constant__ parameter, since it is not __global__";
    return NULL;
}

void check_function(Parser *parser, const Declarator *declarator, Decl *function) {
    Front *front = parser->front;
    const DeclarationForm *form = &declarator->form;
    bool is_member = form->is_friend ? declarator->name.qualifier != NULL : decl_is_member(function);
    bool has_this = is_member && !function->is_static;
    const char *problem = specifier_problem(front, declarator, function, has_this);
    if (!problem && function->function.kind) problem = special_problem(declarator, function, has_this);
    if (!problem) problem = operator_problem(function, is_member);
    if (!problem) problem = placement_problem(front, declarator);
    if (!problem) problem = space_problem(front, function, form);
    if (!problem && is_member && form->owner && !form->is_friend && !form->is_definition && !form->is_specialization &&
        !form->is_instantiation && declarator->specifiers->place == PLACE_NAMESPACE && !form->owner->pattern)
        problem = "needs a body here, outside its class";
    if (!problem && form->parameters && parser->is_extern_c && parser->header)
        problem = "is a template, so it cannot have C linkage";
    report(front, function, problem);
    if (problem) decl_invalidate(front, function); // what uses a function counts on these rules
    if (function->function.space == SPACE_GLOBAL) check_kernel(front, function);
}

void check_default_arguments(Front *front, const Decl *function) {
    DeclList parameters = function->function.parameters;
    for (uint32_t i = 1; i < parameters.count; i++)
        if (parameters.items[i - 1]->variable.has_initializer && !parameters.items[i]->variable.has_initializer &&
            !parameters.items[i]->is_pack)
            front_error(front, parameters.items[i]->location,
                        "a parameter after one with a default argument needs one too");
}

// ---- Variables and fields.

static const char *static_member_problem(const Declarator *declarator, const Decl *variable) {
    const Decl *record = variable->parent;
    if (decl_enclosing(record->parent, DECL_FUNCTION)) return "cannot be static in a local class";
    if (declarator->attributes.flags & (ATTRIBUTE_IS_DEVICE | ATTRIBUTE_IS_SHARED | ATTRIBUTE_IS_CONSTANT) &&
        !variable->is_constexpr && !type_is_const(variable->type))
        return "is a member, so it cannot have a memory space";
    if (variable->variable.has_initializer && !variable->is_inline && !variable->is_constexpr &&
        !type_is_const(variable->type) && !type_is_dependent(variable->type))
        return "can be initialized in its class only if it is const or inline";
    return NULL;
}

// A lambda is constexpr only where it can be.
static bool is_constexpr_function(const Decl *decl) {
    return decl->is_constexpr && !(decl_is_member(decl) && decl->parent->record.lambda);
}

void check_variable(Parser *parser, const Declarator *declarator, Decl *variable) {
    const Specifiers *specifiers = declarator->specifiers;
    const char *problem = placement_problem(parser->front, declarator);
    if (specifiers->is_mutable)
        problem = "cannot be mutable: only a field can";
    else if (specifiers->place == PLACE_BLOCK && specifiers->is_extern && variable->variable.has_initializer)
        problem = "is extern, so it cannot be initialized inside a function";
    else if (variable->variable.memory == MEMORY_MANAGED && type_is_const(variable->type))
        problem = "cannot be both __managed__ and const";
    else if (specifiers->place == PLACE_BLOCK && specifiers->is_inline)
        problem = "is local, so it cannot be inline";
    else if (specifiers->place == PLACE_BLOCK && specifiers->is_static && is_constexpr_function(variable->parent))
        problem = "cannot be static in a constexpr function";
    else if (specifiers->place == PLACE_CLASS)
        problem = static_member_problem(declarator, variable);
    report(parser->front, variable, problem);
}

static bool has_initialized_field(const ClassDecl *record) {
    for (uint32_t i = 0; i < record->fields.count; i++)
        if (record->fields.items[i]->field.has_initializer) return true;
    return false;
}

void check_field(Parser *parser, const Declarator *declarator, Decl *field) {
    bool has_initializer = parser->kind == TOKEN_EQUAL || parser->kind == TOKEN_LEFT_BRACE;
    const Specifiers *specifiers = declarator->specifiers;
    const ClassDecl *record = &field->parent->record;
    const char *problem = NULL;
    if (specifiers->is_constexpr || specifiers->is_inline || parser->header)
        problem = "is not static, so it cannot be constexpr, inline or a template";
    else if (specifiers->is_extern)
        problem = "is a member, so it cannot be extern";
    else if (specifiers->is_mutable && (type_is_const(field->type) || type_is_reference(field->type)))
        problem = "cannot be mutable, since it is const or a reference";
    else if (record->is_union && type_is_reference(field->type))
        problem = "cannot be a reference, since it is in a union";
    else if (has_initializer && record->is_union && has_initialized_field(record))
        problem = "cannot have an initializer, since another member of the union has one";
    else if (has_initializer && type_is_unbounded_array(field->type))
        problem = "needs a length: a field's does not come from its initializer";
    report(parser->front, field, problem);
}

// What can be told only at the closing brace.
void check_class(Front *front, Decl *record) {
    DeclList fields = record->record.fields;
    for (uint32_t i = 0; i < fields.count; i++) {
        Decl *field = fields.items[i];
        const Type *type = field->type;
        if (field->name && field->name == record->name && record->record.has_user_constructor)
            report(front, field, "has the name of its class, which has a constructor");
        if (type_is_unbounded_array(type) && i + 1 < fields.count && !record->record.is_union)
            report(front, field, "needs a length, since it is not the last field");
    }
}

// ---- Templates.

// Of a class template, which has no call to deduce its arguments from.
void check_class_parameters(Front *front, const TemplateParameters *parameters) {
    for (uint32_t i = 1; i < parameters->list.count; i++) {
        const Decl *previous = parameters->list.items[i - 1], *parameter = parameters->list.items[i];
        if (previous->is_pack)
            front_error(front, previous->location, "a class template's parameter pack must be its last parameter");
        else if (previous->parameter.default_argument.kind && !parameter->parameter.default_argument.kind &&
                 !parameter->is_pack)
            front_error(front, parameter->location,
                        "a template parameter after one with a default argument needs one too");
    }
}
