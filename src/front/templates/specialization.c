// Template arguments, and the specializations that they name. A table maps each template and argument list to its
// specialization, and a second one remembers lists as written, so that a repeated use converts nothing.
//
// An alias with dependent arguments is left as written: most are never looked into before they are instantiated.
#include "front/meaning/declare.h"

Decl *template_pattern(Decl *generic) { return (generic->pattern ? generic->pattern : generic)->generic.entity; }

static void *find_result(Front *front, ResultKind kind, const Decl *generic, const TemplateArguments *arguments) {
    if (!arguments->first_template[kind] || arguments->first_template[kind] == generic->id)
        return arguments->first_result[kind];
    return map_get_pointer(&front->tables->results[kind], map_pair_key(generic->id, arguments->id));
}

static void set_result(Front *front, ResultKind kind, const Decl *generic, TemplateArguments *arguments, void *result) {
    if (!arguments->first_template[kind]) arguments->first_template[kind] = generic->id;
    if (arguments->first_template[kind] == generic->id)
        arguments->first_result[kind] = result;
    else
        map_put_pointer(&front->context->arena, &front->tables->results[kind], map_pair_key(generic->id, arguments->id),
                        result);
}

static TemplateArgument own_argument(Front *front, Decl *parameter) {
    TemplateArgument argument = parameter->parameter.kind == PARAMETER_TYPE ? argument_of_type(parameter->type)
                                                                            : argument_of_template(parameter->type);
    if (parameter->parameter.kind == PARAMETER_VALUE)
        argument = argument_of_expression(
            expr_name(front, &(NameReference){parameter->name, parameter->location, .lookup.found = {&parameter, 1}}));
    argument.is_expansion = parameter->is_pack;
    return parameter->is_pack ? argument_of_pack(arguments_intern(front, &argument, 1)) : argument;
}

TemplateArguments *template_own_arguments(Front *front, TemplateParameters *parameters) {
    uint32_t mark = argument_stack_mark(front);
    for (uint32_t i = 0; i < parameters->list.count; i++)
        argument_stack_push(front, own_argument(front, parameters->list.items[i]));
    return argument_stack_take(front, mark);
}

Decl *template_new(Front *front, TemplateParameters *parameters, Decl *entity) {
    Decl *generic = decl_new(front, DECL_TEMPLATE, entity->name, entity->location);
    generic->parent = entity->parent;
    generic->access = entity->access;
    generic->is_static = entity->is_static;
    generic->is_templated = entity->parent->is_templated;
    generic->generic.parameters = parameters;
    generic->generic.entity = entity;
    entity->primary = generic;
    entity->is_templated = true;
    if (entity->kind == DECL_CLASS || entity->kind == DECL_TYPEDEF)
        generic->type = type_for_decl(front, TYPE_TEMPLATE, generic);
    if (entity->kind == DECL_CLASS)
        entity->type = type_specialization(front, generic->type, template_own_arguments(front, parameters));
    return generic;
}

bool type_as_specialization(Front *front, Type *type, Type **name, TemplateArguments **arguments) {
    type = type_expand_alias(front, type);
    if (type->kind == TYPE_SPECIALIZATION) {
        *name = type->base;
        *arguments = type->arguments;
        return true;
    }
    if (type->kind != TYPE_CLASS || !type->decl->arguments) return false;
    *name = type->decl->primary->type;
    *arguments = type->decl->arguments;
    return true;
}

// ---- Conversion.

static bool reject_argument(Front *front, const Substitution *substitution, Decl *parameter,
                            const TemplateArgument *argument) {
    static const char *const kinds[] = {
        [PARAMETER_TYPE] = "a type", [PARAMETER_VALUE] = "a value", [PARAMETER_TEMPLATE] = "a template"};
    bool is_dependent_name = argument->kind == ARGUMENT_EXPRESSION && argument->expr->kind == EXPR_NAME &&
                             parameter->parameter.kind == PARAMETER_TYPE;
    front_error(front, substitution->location, "the template argument %A must be %s%s", argument,
                kinds[parameter->parameter.kind], is_dependent_name ? "; did you forget 'typename'?" : "");
    front_note(front, parameter->location, "the template parameter is declared here");
    return false;
}

static bool convert_value(Front *front, Substitution *substitution, Decl *parameter, TemplateArgument *argument) {
    Type *type = parameter->type->kind == TYPE_EXPANSION ? parameter->type->base : parameter->type;
    type = substitute_type(front, substitution, type);
    if (type_is_error(type)) return false;
    if (type_is_dependent(type) || argument_holds(argument) & HOLDS_DEPENDENT) return true;
    type = type_decay(front, type);
    if (argument->kind != ARGUMENT_EXPRESSION && (argument->type == type || type->kind == TYPE_AUTO)) return true;
    if (argument->kind == ARGUMENT_INTEGER && type_is_integer(type) && type_is_integer(argument->type) &&
        value_fits(argument->integer, type)) {
        argument->type = type;
        return true;
    }
    Expr *expr = expr_of_argument(front, substitution->location, argument);
    if (type_has_placeholder(type)) type = deduce_placeholder(front, expr->location, type, expr, true)->unqualified;
    return !type_is_error(type) && value_of_argument(front, expr, type, argument);
}

static bool convert_pack(Front *front, Substitution *substitution, Decl *parameter, TemplateArgument *argument) {
    uint32_t mark = argument_stack_mark(front);
    Substitution element = *substitution;
    for (uint32_t i = 0; i < argument->pack->count; i++) {
        TemplateArgument item = argument->pack->items[i];
        element.pack_index = (int32_t)i;
        if (!convert_template_argument(front, &element, parameter, &item)) {
            argument_stack_drop(front, mark);
            return false;
        }
        argument_stack_push(front, item);
    }
    argument->pack = argument_stack_take(front, mark);
    return true;
}

// Whether a template can be given arguments of the kinds that a template template parameter has.
static bool parameters_fit(DeclList wanted, DeclList offered) {
    uint32_t w = 0, o = 0;
    for (; w < wanted.count && o < offered.count;) {
        const Decl *a = wanted.items[w], *b = offered.items[o];
        if (a->parameter.kind != b->parameter.kind) return a->is_pack && b->parameter.default_argument.kind;
        w += !a->is_pack || b->is_pack;
        o += !b->is_pack || a->is_pack;
    }
    if (w < wanted.count) return wanted.items[w]->is_pack;
    return o == offered.count || offered.items[o]->is_pack || offered.items[o]->parameter.default_argument.kind;
}

static bool check_template_argument(Front *front, const Substitution *substitution, Decl *parameter, Type *name) {
    if (name->kind != TYPE_TEMPLATE ||
        parameters_fit(parameter->parameter.parameters->list, name->decl->generic.parameters->list))
        return true;
    front_error(front, substitution->location,
                "the parameters of %T do not match those of the template template parameter", name);
    front_note(front, parameter->location, "the template parameter is declared here");
    return false;
}

bool convert_template_argument(Front *front, Substitution *substitution, Decl *parameter, TemplateArgument *argument) {
    if (argument_holds(argument) & HOLDS_ERROR) {
        front_fail(front);
        return false;
    }
    if (argument->kind == ARGUMENT_PACK) return convert_pack(front, substitution, parameter, argument);
    Type *name;
    TemplateArguments *ignored;
    switch (parameter->parameter.kind) {
    case PARAMETER_TYPE:
        if (argument->kind == ARGUMENT_TYPE && argument->type->kind != TYPE_TEMPLATE) return true;
        break;
    case PARAMETER_VALUE:
        if (argument->kind > ARGUMENT_TEMPLATE) return convert_value(front, substitution, parameter, argument);
        break;
    default: // inside a class template, its own name stands for both the class and the template
        if (argument->kind == ARGUMENT_TYPE && type_as_specialization(front, argument->type, &name, &ignored))
            *argument = argument_of_template(name);
        if (argument->kind == ARGUMENT_TEMPLATE)
            return check_template_argument(front, substitution, parameter, argument->type);
    }
    return reject_argument(front, substitution, parameter, argument);
}

static TemplateArguments *flatten(Front *front, TemplateArguments *list, const DeclList *parameters) {
    bool is_in_shape = true;
    for (uint32_t i = 0; i < list->count; i++)
        if (list->items[i].kind == ARGUMENT_PACK)
            is_in_shape &= list->count == parameters->count && parameters->items[i]->is_pack;
    if (is_in_shape) return list;
    uint32_t mark = argument_stack_mark(front);
    for (uint32_t i = 0; i < list->count; i++) {
        if (list->items[i].kind != ARGUMENT_PACK)
            argument_stack_push(front, list->items[i]);
        else
            for (uint32_t j = 0; j < list->items[i].pack->count; j++)
                argument_stack_push(front, list->items[i].pack->items[j]);
    }
    return argument_stack_take(front, mark);
}

static bool reject_count(Front *front, Decl *generic, const char *amount, SourceLocation location) {
    front_error(front, location, "too %s template arguments for %D", amount, generic);
    front_note(front, generic->location, "the template is declared here");
    return false;
}

// Converts the argument for one parameter, or its default if there is none. The earlier ones are on the stack.
static bool convert_next(Front *front, Decl *generic, Decl *parameter, TemplateArgument *argument, uint32_t mark,
                         SourceLocation location) {
    bool is_default = !argument->kind;
    if (is_default) *argument = parameter->parameter.default_argument;
    if (!argument->kind) return reject_count(front, generic, "few", location);
    bool needs_earlier = (is_default && argument_holds(argument) & HOLDS_DEPENDENT) ||
                         (parameter->parameter.kind == PARAMETER_VALUE && type_is_dependent(parameter->type));
    if (!needs_earlier)
        return convert_template_argument(front, &(Substitution){.pack_index = -1, .location = location}, parameter,
                                         argument);
    TemplateArguments *earlier =
        arguments_intern(front, front->tables->argument_stack.items + mark, argument_stack_mark(front) - mark);
    Substitution *substitution =
        substitution_new(front, generic->substitution, generic->generic.parameters->depth, earlier);
    substitution->location = location;
    if (!is_default) return convert_template_argument(front, substitution, parameter, argument);
    Activity activity;
    activity_begin(front, &activity, ACTIVITY_SUBSTITUTE, generic, location);
    bool succeeded = substitute_argument(front, substitution, argument, argument) &&
                     convert_template_argument(front, substitution, parameter, argument);
    activity_end(front, &activity);
    return succeeded;
}

TemplateArguments *convert_template_arguments(Front *front, Decl *generic, TemplateArguments *written,
                                              SourceLocation location) {
    DeclList parameters = generic->generic.parameters->list;
    written = flatten(front, written, &parameters);
    uint32_t mark = argument_stack_mark(front), next = 0;
    array_reserve(&front->context->arena, &front->tables->argument_stack, mark + 1);
    bool succeeded = true;
    for (uint32_t i = 0; i < parameters.count && succeeded; i++) {
        Decl *parameter = parameters.items[i];
        TemplateArgument argument = next < written->count ? written->items[next] : (TemplateArgument){0};
        if (argument.is_expansion && !parameter->is_pack) {
            while (next < written->count) argument_stack_push(front, written->items[next++]);
            break;
        }
        if (parameter->is_pack && argument.kind != ARGUMENT_PACK) {
            argument = argument_of_pack(arguments_intern(front, written->items + next, written->count - next));
            next = written->count;
        }
        next += next < written->count;
        succeeded = convert_next(front, generic, parameter, &argument, mark, location);
        argument_stack_push(front, argument);
    }
    if (succeeded &&
        (next == written->count || written->items[next].is_expansion || reject_count(front, generic, "many", location)))
        return argument_stack_take(front, mark);
    argument_stack_drop(front, mark);
    return NULL;
}

// ---- Specializations.

static Substitution *substitution_for(Front *front, Decl *generic, TemplateArguments *arguments,
                                      SourceLocation location) {
    Substitution *substitution =
        substitution_new(front, generic->substitution, generic->generic.parameters->depth, arguments);
    substitution->location = location;
    return substitution;
}

static bool check_constraints(Front *front, Decl *generic, TemplateArguments *arguments, SourceLocation location) {
    Expr *clause = generic->generic.parameters->requires_clause;
    if (!clause || constraints_satisfied(front, substitution_for(front, generic, arguments, location), clause))
        return true;
    front_error(front, location, "the constraints of %D are not satisfied", generic);
    return false;
}

static Decl *recall(Front *front, Decl *generic, TemplateArguments *arguments) {
    return find_result(front, RESULT_SPECIALIZATION, generic, arguments);
}

// Making a specialization may have needed, and made, that very one, which then stands.
static Decl *remember(Front *front, Decl *generic, TemplateArguments *arguments, Decl *specialization) {
    Decl *known = recall(front, generic, arguments);
    if (!known) set_result(front, RESULT_SPECIALIZATION, generic, arguments, specialization);
    specialization->primary = generic;
    specialization->arguments = arguments;
    specialization->access = generic->access;
    return known ? known : specialization;
}

Type *class_specialization(Front *front, Decl *generic, TemplateArguments *arguments, SourceLocation location) {
    if (generic->is_templated || arguments->holds & HOLDS_DEPENDENT)
        return type_specialization(front, generic->type, arguments);
    Decl *record = recall(front, generic, arguments);
    if (record) return record->type;
    if (!check_constraints(front, generic, arguments, location)) return front->types[TYPE_ERROR];
    Decl *pattern = template_pattern(generic);
    record = instance_new(front, NULL, pattern, generic->parent);
    record->pattern = NULL;
    record->record.is_union = pattern->record.is_union;
    Decl *known = remember(front, generic, arguments, record);
    if (known == record) record->type = type_for_decl(front, TYPE_CLASS, record);
    return known->type;
}

static Type *substitute_alias(Front *front, Decl *generic, TemplateArguments *arguments, SourceLocation location) {
    Activity activity;
    activity_begin(front, &activity, ACTIVITY_SUBSTITUTE, generic, location);
    Type *type =
        substitute_type(front, substitution_for(front, generic, arguments, location), template_pattern(generic)->type);
    activity_end(front, &activity);
    return type;
}

static bool is_alias_template(const Type *name) {
    return name->kind == TYPE_TEMPLATE && name->decl->generic.entity->kind == DECL_TYPEDEF;
}

static Type *recall_application(Front *front, Decl *generic, TemplateArguments *arguments) {
    return find_result(front, RESULT_APPLICATION, generic, arguments);
}

static Type *remember_application(Front *front, Decl *generic, TemplateArguments *arguments, Type *type) {
    if (!type_is_error(type)) set_result(front, RESULT_APPLICATION, generic, arguments, type);
    return type;
}

Type *template_apply(Front *front, Type *name, TemplateArguments *written, SourceLocation location) {
    Type *error = front->types[TYPE_ERROR];
    if ((name->holds | written->holds) & HOLDS_ERROR) {
        front_fail(front);
        return error;
    }
    if (name->kind == TYPE_CLASS && name->decl->primary) name = name->decl->primary->type;
    if (name->kind != TYPE_TEMPLATE && !type_is_dependent(name)) {
        front_error(front, location, "%T is not a template", name);
        return error;
    }
    bool is_dependent = (name->holds | written->holds) & HOLDS_DEPENDENT;
    if (name->kind != TYPE_TEMPLATE || (is_dependent && is_alias_template(name)))
        return type_specialization(front, name, written);
    Decl *generic = name->decl;
    Type *type = recall_application(front, generic, written);
    if (type) return type;
    TemplateArguments *arguments = convert_template_arguments(front, generic, written, location);
    if (!arguments) return error;
    if (!is_alias_template(name))
        type = class_specialization(front, generic, arguments, location);
    else if (arguments != written)
        type = recall_application(front, generic, arguments);
    if (!type)
        type =
            check_constraints(front, generic, arguments, location)
                ? remember_application(front, generic, arguments, substitute_alias(front, generic, arguments, location))
                : error;
    return remember_application(front, generic, written, type);
}

Type *template_apply_found(Front *front, Decl *found, const TemplateArgument *written, uint32_t count,
                           SourceLocation location) {
    if (!found || found->kind != DECL_TEMPLATE || !found->type) return NULL;
    return template_apply(front, found->type, arguments_intern(front, written, count), location);
}

static Type *expand_once(Front *front, Type *type) {
    Decl *generic = type->base->decl;
    Trap trap;
    trap_begin(front, &trap);
    bool had_lost_pack = front->tables->has_lost_pack;
    front->tables->has_lost_pack = false;
    TemplateArguments *arguments = convert_template_arguments(front, generic, type->arguments, generic->location);
    bool is_in_shape = arguments && arguments->count == generic->generic.parameters->list.count;
    for (uint32_t i = 0; is_in_shape && i < arguments->count; i++) is_in_shape = !arguments->items[i].is_expansion;
    Type *result = is_in_shape ? substitute_alias(front, generic, arguments, generic->location) : type;
    if (!trap_end(front, &trap) || front->tables->has_lost_pack) result = type;
    front->tables->has_lost_pack = had_lost_pack;
    return result;
}

Type *type_expand_alias(Front *front, Type *type) {
    while (type->kind == TYPE_SPECIALIZATION && is_alias_template(type->base)) {
        Type *result = recall_application(front, type->base->decl, type->arguments);
        if (!result)
            result =
                remember_application(front, type->base->decl, type->arguments, expand_once(front, type->unqualified));
        if (result == type->unqualified) break;
        type = type_qualified(front, result, type->qualifiers);
    }
    return type;
}

Decl *function_specialization(Front *front, Decl *generic, TemplateArguments *arguments, SourceLocation location) {
    Decl *function = recall(front, generic, arguments);
    if (function) return function;
    Decl *inherited = generic->generic.entity->function.inherited;
    if (inherited) {
        function = function_specialization(front, inherited, arguments, location);
        return function ? remember(front, generic, arguments, inherit_constructor(front, generic->parent, function))
                        : NULL;
    }
    Activity activity;
    activity_begin(front, &activity, ACTIVITY_SUBSTITUTE, generic, location);
    function = instantiate_function(front, substitution_for(front, generic, arguments, location),
                                    template_pattern(generic), generic->parent);
    activity_end(front, &activity);
    if (!function) return NULL;
    function->function.friend_of = generic->generic.entity->function.friend_of;
    return remember(front, generic, arguments, function);
}

Decl *variable_specialization(Front *front, Decl *generic, TemplateArguments *arguments, SourceLocation location) {
    Decl *variable = recall(front, generic, arguments);
    if (variable) return variable;
    Substitution *substitution;
    Decl *pattern = check_constraints(front, generic, arguments, location)
                        ? select_pattern(front, generic, arguments, location, &substitution)
                        : NULL;
    if (!pattern) return NULL;
    Activity activity;
    activity_begin(front, &activity, ACTIVITY_SUBSTITUTE, generic, location);
    variable = instantiate_variable(front, substitution, pattern, generic->parent);
    activity_end(front, &activity);
    return variable->is_invalid ? NULL : remember(front, generic, arguments, variable);
}

Decl *variable_specialized(Front *front, Decl *generic, Decl *variable) {
    variable->is_specialized = true;
    variable->parent = generic->parent;
    variable->is_static = template_pattern(generic)->is_static;
    return remember(front, generic, variable->arguments, variable);
}

// ---- Partial specializations.

Decl *find_partial_specialization(Front *front, Decl *generic, TemplateParameters *parameters,
                                  TemplateArguments *arguments) {
    for (uint32_t i = 0; i < generic->generic.partials.count; i++) {
        Decl *partial = generic->generic.partials.items[i];
        if (arguments_equivalent(front, partial->generic.entity->arguments, arguments) &&
            (!parameters || template_parameters_equivalent(front, partial->generic.parameters, parameters)))
            return partial;
    }
    return NULL;
}

Decl *declare_partial_specialization(Front *front, Decl *generic, TemplateParameters *parameters, Decl *entity) {
    Decl *partial = decl_new(front, DECL_TEMPLATE, entity->name, entity->location);
    partial->parent = entity->parent = generic->parent;
    partial->primary = entity->primary = generic;
    partial->is_templated = generic->is_templated;
    partial->substitution = generic->substitution;
    partial->generic.parameters = parameters;
    partial->generic.entity = entity;
    entity->is_templated = true;
    if (entity->kind == DECL_CLASS) entity->type = type_specialization(front, generic->type, entity->arguments);
    decl_list_add(front, &generic->generic.partials, partial);
    return partial;
}

// A member template of a class instance takes over its pattern's partial specializations as they are needed.
static void inherit_partials(Front *front, Decl *generic) {
    DeclList offered = generic->pattern->generic.partials;
    while (generic->generic.inherited_partials < offered.count) {
        Decl *pattern = offered.items[generic->generic.inherited_partials++];
        Decl *entity = instance_new(front, generic->substitution, pattern->generic.entity, generic->parent);
        Trap trap;
        trap_begin(front, &trap);
        entity->arguments = substitute_arguments(front, generic->substitution, pattern->generic.entity->arguments);
        if (entity->arguments)
            entity->arguments = convert_template_arguments(front, generic, entity->arguments, pattern->location);
        if (trap_end(front, &trap))
            declare_partial_specialization(front, generic, pattern->generic.parameters, entity)->pattern = pattern;
    }
}

Decl *select_pattern(Front *front, Decl *generic, TemplateArguments *arguments, SourceLocation location,
                     Substitution **substitution) {
    if (generic->pattern) inherit_partials(front, generic);
    Decl *best = NULL;
    DeclList matches = {0};
    TemplateArguments *best_arguments = arguments;
    for (uint32_t i = 0; i < generic->generic.partials.count; i++) {
        Decl *partial = generic->generic.partials.items[i];
        TemplateArguments *deduced;
        if (!deduce_partial(front, partial, arguments, &deduced)) continue;
        decl_list_add(front, &matches, partial);
        if (best && compare_partials(front, partial, best) <= 0) continue;
        best = partial;
        best_arguments = deduced;
    }
    for (uint32_t i = 0; i < matches.count; i++) {
        if (matches.items[i] == best || compare_partials(front, best, matches.items[i]) > 0) continue;
        front_error(front, location, "several partial specializations of %D match %A", generic,
                    &(TemplateArgument){ARGUMENT_PACK, .pack = arguments});
        front_note(front, best->location, "one is here");
        front_note(front, matches.items[i]->location, "another is here");
        return NULL;
    }
    if (!best) best = generic;
    *substitution = substitution_for(front, best, best_arguments, location);
    return template_pattern(best);
}
