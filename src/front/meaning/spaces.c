// CUDA's execution and memory spaces on declarations: their defaults, their rules, and which definitions are roots.
#include "builtin/builtin.h"
#include "front/front.h"
#include "front/meaning/declare.h"

bool is_device_code(const Decl *function) {
    return function && function->function.space & (SPACE_DEVICE | SPACE_GLOBAL);
}

// nvcc lets device code call std::move, std::forward, std::initializer_list's members and the overloads of <cmath>.
static bool is_callable_library_function(Front *front, Decl *function) {
    if (!function->is_in_system_header) return false;
    if (decl_is_member(function))
        return function->parent->name == front->names.initializer_list && decl_is_in_std(front, function->parent);
    if (!decl_is_in_std(front, function)) return false;
    const char *name = name_text(front->context, function->name);
    return !strcmp(name, "move") || !strcmp(name, "forward") ||
           builtin_find(BUILTIN_STD, name, name_length(front->context, function->name), true).text;
}

void function_settle_space(Front *front, Decl *function) {
    FunctionDecl *self = &function->function;
    const Options *options = front->context->options;
    if (self->space & SPACE_GLOBAL && self->space != SPACE_GLOBAL) {
        front_error(front, function->location, "a __global__ function cannot also be __host__ or __device__");
        self->space = SPACE_GLOBAL;
    }
    self->has_written_space = self->space;
    bool is_anywhere = function->is_builtin || self->is_defaulted || self->is_deleted || self->is_consteval ||
                       self->kind == FUNCTION_DEDUCTION_GUIDE || (function->is_constexpr && options->relaxed_constexpr);
    if (is_anywhere && self->space != SPACE_GLOBAL) self->space = SPACE_HOST | SPACE_DEVICE;
    if (self->space) return;
    if (is_device_code(decl_enclosing(function->parent, DECL_FUNCTION)) || options->default_device)
        self->space = SPACE_DEVICE;
    else
        self->space = is_callable_library_function(front, function) ? SPACE_HOST | SPACE_DEVICE : SPACE_HOST;
}

void check_kernel(Front *front, Decl *kernel) {
    Type *type = kernel->type;
    const char *problem = NULL;
    if (type->base->kind != TYPE_VOID && !(type->base->holds & (HOLDS_DEPENDENT | HOLDS_ERROR)))
        problem = "must have a void return type";
    else if (decl_is_member(kernel))
        problem = "cannot be a member function";
    else if (kernel->is_constexpr)
        problem = "cannot be constexpr";
    else if (type->function.is_variadic)
        problem = "cannot have an ellipsis";
    else if (kernel->function.operator_token)
        problem = "cannot be an operator";
    for (uint32_t i = 0; i < type->parameter_count; i++)
        if (type->parameters[i]->kind == TYPE_RVALUE_REFERENCE)
            problem = "cannot have a parameter of rvalue reference type";
        else if (type->parameters[i]->kind == TYPE_CLASS &&
                 type->parameters[i]->decl->name == front->names.initializer_list &&
                 decl_is_in_std(front, type->parameters[i]->decl))
            problem = "cannot have a parameter of type 'std::initializer_list'";
    if (problem) front_error(front, kernel->location, "a __global__ function %s", problem);
    for (uint32_t i = 0; i < kernel->function.parameters.count; i++) {
        Decl *parameter = kernel->function.parameters.items[i];
        if (parameter->variable.is_grid_constant && !type_is_dependent(parameter->type) &&
            !type_is_const(parameter->type))
            front_error(front, parameter->location,
                        "a __grid_constant__ parameter must have a const type that is not a reference");
    }
}

static const char *memory_keyword(MemorySpace memory) {
    static const char *const keywords[] = {[MEMORY_DEVICE] = "__device__",
                                           [MEMORY_SHARED] = "__shared__",
                                           [MEMORY_CONSTANT] = "__constant__",
                                           [MEMORY_MANAGED] = "__managed__"};
    return keywords[memory];
}

void variable_settle_space(Front *front, Decl *variable) {
    VariableDecl *self = &variable->variable;
    Decl *function = variable->parent->kind == DECL_FUNCTION ? variable->parent : NULL;

    if (self->is_thread_local && (self->memory || is_device_code(function)))
        front_error(front, variable->location, "thread_local is not supported in device code");
    if (function) {
        if (self->memory == MEMORY_SHARED) variable->is_static = !variable->is_extern;
        self->is_local = !variable->is_static && !variable->is_extern;
        if (self->is_local && self->memory) {
            front_error(front, variable->location, "an automatic variable cannot be %s", memory_keyword(self->memory));
            self->memory = MEMORY_DEFAULT;
        }
        if (!variable->is_static) return;
        self->index = next_local_number(front, function, variable->name);
        if (!self->memory && is_device_code(function)) self->memory = MEMORY_DEVICE;
    } else if (!self->memory && front->context->options->default_device && !type_is_const(variable->type)) {
        self->memory = MEMORY_DEVICE;
    }
}

void front_add_root(Front *front, Decl *decl) {
    Tables *tables = front->tables;
    uint64_t *is_root = map_slot(&front->context->arena, &tables->roots, decl->id);
    if (*is_root) return;
    *is_root = true;
    DeclList *list = decl->kind == DECL_VARIABLE            ? &tables->device_variables
                     : decl->function.space == SPACE_GLOBAL ? &tables->kernels
                                                            : &tables->device_functions;
    decl_list_add(front, list, decl);
}

void note_definition(Front *front, Decl *decl) {
    if (front->watches_host_code && !decl->is_in_system_header &&
        (decl->kind == DECL_VARIABLE || !decl->is_inline || decl->is_instantiated_explicitly))
        decl_list_add(front, &front->watched, decl);
    if (decl->is_templated && decl->kind == DECL_FUNCTION)
        front->tables->has_host_templates |= decl->function.space == SPACE_GLOBAL;
    else if (decl->is_templated)
        front->tables->has_host_templates |= decl->variable.memory && !decl->is_constexpr && !decl->is_in_system_header;
    if (decl->is_templated || decl->is_builtin || decl->is_invalid) return;
    bool is_root;
    if (decl->kind == DECL_VARIABLE) {
        // The libraries' constant objects and tables are left out unless they are used.
        bool is_optional =
            decl->is_constexpr || (decl->is_in_system_header && (decl->is_inline || decl_has_internal_linkage(decl)));
        is_root = decl->variable.memory && decl->variable.memory != MEMORY_SHARED && (decl->is_used || !is_optional) &&
                  variable_has_definition(front, decl);
    } else {
        is_root = decl->function.space == SPACE_GLOBAL ||
                  (decl->function.space & SPACE_DEVICE && (!decl->is_inline || decl->is_instantiated_explicitly) &&
                   !decl_has_internal_linkage(decl));
    }
    if (is_root) front_add_root(front, decl);
}
