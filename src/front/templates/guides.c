// Class template argument deduction ([over.match.class.deduct]). Each constructor becomes a function template whose
// parameters are the class's, then its own; overload resolution over those and the written guides gives the type.
#include "front/meaning/declare.h"
#include "front/templates/deduce.h"

// Which guide wins a tie: overload resolution reads it from the guide's member_index.
enum { FROM_CONSTRUCTOR_TEMPLATE, FROM_CONSTRUCTOR, FROM_COPY };

// Appends the constructor's template parameters, moved to the class's depth, and gives the substitution that moves
// them.
static Substitution *adopt_parameters(Front *front, Decl *generic, TemplateParameters *into,
                                      const TemplateParameters *own) {
    TemplateParameters moved = {.depth = into->depth};
    for (uint32_t i = 0; i < own->list.count; i++) {
        const Decl *source = own->list.items[i];
        Decl *parameter = decl_new(front, DECL_TEMPLATE_PARAMETER, source->name, source->location);
        parameter->is_templated = true;
        parameter->is_pack = source->is_pack;
        parameter->parameter = source->parameter;
        parameter->parameter.position = (ParameterPosition){into->depth, (uint16_t)into->list.count, source->is_pack};
        parameter->type = source->parameter.kind == PARAMETER_VALUE
                              ? source->type
                              : type_parameter(front, parameter->parameter.position);
        decl_list_add(front, &into->list, parameter);
        decl_list_add(front, &moved.list, parameter);
    }
    Substitution *substitution =
        substitution_new(front, generic->substitution, own->depth, template_own_arguments(front, &moved));
    for (uint32_t i = 0; i < moved.list.count; i++) {
        Decl *parameter = moved.list.items[i];
        TemplateArgument *fallback = &parameter->parameter.default_argument;
        if (parameter->parameter.kind == PARAMETER_VALUE)
            parameter->type = substitute_type(front, substitution, parameter->type);
        if (fallback->kind) substitute_argument(front, substitution, fallback, fallback);
    }
    if (own->requires_clause) into->requires_clause = substitute_expr(front, substitution, own->requires_clause);
    return substitution;
}

static Decl *guide_new(Front *front, Decl *generic, TemplateParameters *parameters, TypeList types,
                       SourceLocation location, unsigned origin) {
    Type *result =
        class_specialization(front, generic, template_own_arguments(front, generic->generic.parameters), location);
    Decl *function =
        function_new(front, front->global, generic->name,
                     type_function(front, result, types.items, types.count, (FunctionTraits){0}), location);
    function->function.kind = FUNCTION_DEDUCTION_GUIDE;
    function->is_implicit = true;
    function->member_index = origin;
    for (uint32_t i = 0; i < types.count; i++) function->function.parameters.items[i]->is_templated = true;
    Decl *guide = template_new(front, parameters, function);
    guide->substitution = generic->substitution;
    guide->generic.implicit_guides = generic;
    return guide;
}

static Decl *guide_from_constructor(Front *front, Decl *generic, Decl *constructor) {
    TemplateParameters *parameters = front_new(front, TemplateParameters);
    parameters->depth = generic->generic.parameters->depth;
    for (uint32_t i = 0; i < generic->generic.parameters->list.count; i++)
        decl_list_add(front, &parameters->list, generic->generic.parameters->list.items[i]);
    bool is_template = constructor->kind == DECL_TEMPLATE;
    Substitution *substitution = is_template
                                     ? adopt_parameters(front, generic, parameters, constructor->generic.parameters)
                                     : generic->substitution;
    const Decl *source = decl_entity(constructor);
    Type *type = substitution ? substitute_type(front, substitution, source->type) : source->type;
    if (type->kind != TYPE_FUNCTION || type->parameter_count != source->function.parameters.count) return NULL;
    Decl *guide = guide_new(front, generic, parameters, (TypeList){type->parameters, type->parameter_count},
                            source->location, is_template ? FROM_CONSTRUCTOR_TEMPLATE : FROM_CONSTRUCTOR);
    FunctionDecl *function = &guide->generic.entity->function;
    function->is_explicit = source->function.is_explicit && !source->function.explicit_condition;
    for (uint32_t i = 0; i < type->parameter_count; i++)
        function->parameters.items[i]->variable.has_initializer =
            source->function.parameters.items[i]->variable.has_initializer;
    return guide;
}

static const DeclList *implicit_guides(Front *front, Decl *generic) {
    if (generic->generic.implicit_guides) return generic->generic.implicit_guides;
    DeclList *guides = front_new(front, DeclList);
    Decl *pattern = template_pattern(generic);
    bool is_defined = class_complete(front, pattern, generic->location);
    for (uint32_t i = 0; is_defined && i < pattern->record.members.count; i++) {
        Decl *member = pattern->record.members.items[i];
        if (!decl_is_function(member) || decl_entity(member)->function.kind != FUNCTION_CONSTRUCTOR ||
            member->is_implicit)
            continue;
        Trap trap;
        trap_begin(front, &trap);
        Decl *guide = guide_from_constructor(front, generic, member);
        if (trap_end(front, &trap) && guide) decl_list_add(front, guides, guide);
    }
    TemplateParameters *parameters = generic->generic.parameters;
    if (!guides->count)
        decl_list_add(front, guides,
                      guide_new(front, generic, parameters, (TypeList){0}, generic->location, FROM_CONSTRUCTOR));
    Type *self = guides->items[0]->generic.entity->type->base;
    decl_list_add(front, guides,
                  guide_new(front, generic, parameters, (TypeList){&self, 1}, generic->location, FROM_COPY));
    if (is_defined) generic->generic.implicit_guides = guides;
    return guides;
}

typedef Array(Type *) ParameterTypes;

// Adds the parameters that the next arguments give a base or field of that type.
static void add_element(Front *front, ParameterTypes *types, Type *type, ExprList arguments) {
    const Expr *argument = arguments.items[types->count];
    bool is_whole = argument->kind == EXPR_BRACES || argument->kind == EXPR_STRING;
    if (type->kind != TYPE_ARRAY)
        array_push(&front->context->arena, types, type->unqualified);
    else if (is_whole || type->expr)
        array_push(&front->context->arena, types,
                   type_lvalue_reference(front, type_qualified(front, type, QUALIFIER_CONST)));
    else
        for (uint64_t i = 0; i < type->length && types->count < arguments.count; i++)
            add_element(front, types, type->base, arguments);
}

// C++20 deduces from an aggregate's bases and fields.
static Decl *aggregate_guide(Front *front, Decl *generic, ExprList arguments) {
    const ClassDecl *record = &template_pattern(generic)->record;
    if (front->standard < 20 || !record->is_aggregate || generic->generic.guides.count || !arguments.count) return NULL;
    ParameterTypes types = {0};
    for (uint32_t i = 0; i < record->base_count + record->fields.count && types.count < arguments.count; i++) {
        const Decl *field = i < record->base_count ? NULL : record->fields.items[i - record->base_count];
        const Expr *argument = arguments.items[types.count];
        if (argument->kind == EXPR_DESIGNATED && !(field && field->name == argument->designated.name)) continue;
        add_element(front, &types, field ? field->type : record->bases[i].type, arguments);
    }
    return guide_new(front, generic, generic->generic.parameters, (TypeList){types.items, types.count},
                     generic->location, FROM_CONSTRUCTOR_TEMPLATE);
}

static ExprList without_designators(Front *front, ExprList arguments) {
    arguments = list_copy(front, arguments);
    for (uint32_t i = 0; i < arguments.count; i++)
        if (arguments.items[i]->kind == EXPR_DESIGNATED) arguments.items[i] = arguments.items[i]->designated.value;
    return arguments;
}

static void add_guides(Overloads *set, DeclList guides, bool only_lists) {
    for (uint32_t i = 0; i < guides.count; i++) {
        Type *type = decl_entity(guides.items[i])->type;
        if (!only_lists || (type->parameter_count &&
                            initializer_list_element(set->front, type_without_reference(type->parameters[0]))))
            overloads_add(set, guides.items[i]);
    }
}

static bool is_specialization_of(const Expr *value, const Decl *generic) {
    return type_is_class(value->type) && value->type->decl->primary == generic;
}

// Deduces for the class template that the alias names, and takes the result if the alias can stand for it.
static Type *deduce_through_alias(Front *front, SourceLocation location, Decl *alias, Expr *written, bool copy) {
    Type *pattern = type_expand_alias(front, decl_entity(alias)->type), *name;
    TemplateArguments *arguments;
    if (front->standard >= 20 && type_as_specialization(front, pattern, &name, &arguments) &&
        name->kind == TYPE_TEMPLATE) {
        Type *type = deduce_class_arguments(front, location, name, written, copy);
        ArenaMark mark = scratch_mark(front);
        Deduction deduction = deduction_begin(front, alias, location);
        bool fits = type_is_error(type) || deduce_type(&deduction, pattern, type, 0);
        scratch_release(front, mark);
        if (fits) return type;
    }
    front_error(front, location, "the arguments of the alias template %D cannot be deduced", alias);
    return front->types[TYPE_ERROR];
}

Type *deduce_class_arguments(Front *front, SourceLocation location, Type *name, Expr *written, bool copy) {
    Decl *generic = name->decl;
    if (decl_entity(generic)->kind != DECL_CLASS) return deduce_through_alias(front, location, generic, written, copy);
    bool is_list = written && (written->kind == EXPR_BRACES || written->kind == EXPR_PARENTHESES);
    ExprList arguments = is_list ? written->list : (ExprList){&written, written != NULL};
    const DeclList *implicit = implicit_guides(front, generic);
    Decl *aggregate = is_list ? aggregate_guide(front, generic, arguments) : NULL;
    if (aggregate) arguments = without_designators(front, arguments);
    Overloads set = {.front = front, .location = location, .skips_explicit = copy && !is_list};
    overloads_begin(&set);
    bool tries_lists = is_list && written->kind == EXPR_BRACES && arguments.count &&
                       !(arguments.count == 1 && is_specialization_of(arguments.items[0], generic));
    for (int only_lists = tries_lists; only_lists >= 0 && !set.best; only_lists--) {
        set.candidates.count = 0;
        set.arguments = only_lists ? (ExprList){&written, 1} : arguments;
        add_guides(&set, generic->generic.guides, only_lists);
        add_guides(&set, *implicit, only_lists);
        if (aggregate && !only_lists) overloads_add(&set, aggregate);
        overloads_choose(&set);
    }
    Type *type =
        set.best ? set.best->function->type->base : overloads_report(&set, "deduction guide of", generic->name)->type;
    overloads_end(&set);
    return type;
}
