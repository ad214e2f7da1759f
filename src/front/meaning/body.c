// Function bodies, and the work that constructors and destructors do on bases and fields, as explicit statements.
#include "front/meaning/body.h"

static Expr *this_object(Front *front, SourceLocation location) {
    Type *type = type_pointer(front, front->body->function->parent->type);
    return node_dereference(front, node_new(front, EXPR_THIS, location, type, VALUE_PRVALUE));
}

Expr *base_of_this(Front *front, Expr *object, const BaseClass *base) {
    Type *type = type_qualified(front, base->type, object->type->qualifiers);
    return node_cast(front, base->is_virtual ? CAST_TO_VIRTUAL_BASE : CAST_TO_BASE, type, object->category, object);
}

typedef Array(const BaseClass *) BaseList;

static void add_virtual_bases(Front *front, BaseList *list, const Decl *record) {
    for (uint32_t i = 0; record->record.has_virtual_bases && i < record->record.base_count; i++) {
        const BaseClass *base = &record->record.bases[i];
        add_virtual_bases(front, list, base->type->decl);
        bool is_new = base->is_virtual;
        array_for_each (known, list) is_new &= (*known)->type != base->type;
        if (is_new) array_push(&front->context->arena, list, base);
    }
}

// Those that a constructor initializes, in that order.
static BaseList constructed_bases(Front *front, const Decl *record) {
    BaseList list = {0};
    if (!record->record.is_abstract) add_virtual_bases(front, &list, record);
    for (uint32_t i = 0; i < record->record.base_count; i++)
        if (!record->record.bases[i].is_virtual) array_push(&front->context->arena, &list, &record->record.bases[i]);
    return list;
}

static void set_virtual_tables(Front *front, const Decl *record, SourceLocation location) {
    if (record->record.is_polymorphic || record->record.has_virtual_bases)
        stmt_append(front, stmt_new(front, STMT_SET_VTABLES, location));
}

// ---- Destructors.

static void destroy_on_exit(Front *front, Expr *object, const BaseClass *base) {
    bool skipped = front->skips_access;
    front->skips_access |= base != NULL;
    Expr *destruction = destroy_object(front, object);
    front->skips_access = skipped;
    if (!destruction) return;
    if (base) destruction->flags |= EXPR_IS_BASE_OBJECT;
    Stmt *stmt = stmt_new(front, STMT_CLEANUP, object->location);
    stmt->flags = base && base->is_virtual ? STMT_IS_COMPLETE_ONLY : 0;
    stmt->expr = destruction;
    stmt_append(front, stmt);
}

static bool is_anonymous_member(const Decl *field) { return !field->name && type_is_class(field->type); }

static void destroy_fields(Front *front, Expr *object) {
    const ClassDecl *record = &object->type->decl->record;
    for (uint32_t i = 0; i < record->fields.count && !record->is_union; i++) {
        Decl *field = record->fields.items[i];
        Expr *member = node_member(front, object->location, object, field);
        if (is_anonymous_member(field))
            destroy_fields(front, member);
        else if (!type_is_reference(field->type) && !type_is_unbounded_array(field->type))
            destroy_on_exit(front, member, NULL);
    }
}

static void begin_destructor(Front *front, Decl *function) {
    const Decl *record = function->parent;
    Expr *object = this_object(front, function->location);
    set_virtual_tables(front, record, function->location);
    BaseList bases = constructed_bases(front, record);
    array_for_each (base, &bases) destroy_on_exit(front, base_of_this(front, object, *base), *base);
    destroy_fields(front, object);
}

// ---- Constructors.

static const MemberInitializer *written_for(Front *front, const Decl *field, const Type *base) {
    uint64_t index = map_get(&front->body->initialized, field ? (uintptr_t)field : (uintptr_t)base);
    return index ? &front->body->written.initializers.items[index - 1] : NULL;
}

// Whether the field, or one inside it, has an initializer: written in the constructor, or else in the class.
static bool has_initializer(Front *front, const Decl *field, bool is_written) {
    if (!is_anonymous_member(field))
        return is_written ? written_for(front, field, NULL) != NULL : field->field.has_initializer;
    DeclList fields = field->type->decl->record.fields;
    for (uint32_t i = 0; i < fields.count; i++)
        if (has_initializer(front, fields.items[i], is_written)) return true;
    return false;
}

static Decl *initialized_variant(Front *front, DeclList fields) {
    for (int is_written = 1; is_written >= 0; is_written--)
        for (uint32_t i = 0; i < fields.count; i++)
            if (has_initializer(front, fields.items[i], is_written)) return fields.items[i];
    return NULL;
}

static Expr *field_value(Front *front, SourceLocation location, Decl *field, Expr *source) {
    const MemberInitializer *written = written_for(front, field, NULL);
    if (written) return initialize(front, field->type, written->list, INITIALIZE_DIRECT);
    if (source) {
        Expr *part = node_member(front, location, source, field);
        if (field->type->kind == TYPE_RVALUE_REFERENCE) part->category = VALUE_XVALUE;
        return initialize_by_copy(front, field->type, part, 0);
    }
    if (field->field.has_initializer) return default_member_initializer(front, location, field);
    if (type_is_reference(field->type) || (type_is_const(field->type) && type_is_scalar(field->type)))
        return expr_fail(front, location, "the constructor must initialize %D, of type %T", field, field->type);
    if (!type_is_class(type_innermost_element(field->type))) return NULL;
    return initialize_by_default(front, location, field->type, 0);
}

static void initialize_fields(Front *front, Expr *object, Expr *source) {
    const ClassDecl *record = &object->type->decl->record;
    const Decl *variant = record->is_union ? initialized_variant(front, record->fields) : NULL;
    for (uint32_t i = 0; i < record->fields.count; i++) {
        Decl *field = record->fields.items[i];
        if ((record->is_union && field != variant) || field_is_padding(field) || type_is_unbounded_array(field->type))
            continue;
        Expr *target = node_member(front, object->location, object, field);
        if (is_anonymous_member(field) && !source && !front->body->function->parent->record.lambda) {
            initialize_fields(front, target, NULL);
            continue;
        }
        Expr *value = field_value(front, object->location, field, source);
        if (value) append_initialization(front, target, expr_finish(front, value), 0);
    }
}

static void initialize_bases(Front *front, Expr *object, Expr *source) {
    BaseList bases = constructed_bases(front, object->type->decl);
    array_for_each (written, &front->body->written.initializers) {
        bool is_base = !written->base;
        array_for_each (base, &bases) is_base |= (*base)->type == written->base;
        if (!is_base && !object->type->decl->record.is_abstract)
            front_error(front, written->location, "%T is not a direct or virtual base of %T", written->base,
                        object->type);
    }
    array_for_each (base, &bases) {
        Type *type = (*base)->type;
        const MemberInitializer *written = written_for(front, NULL, type);
        Expr *given = written ? written->list : source ? base_of_this(front, source, *base) : NULL;
        Expr *value = given ? initialize(front, type, given, INITIALIZE_DIRECT | INITIALIZE_BASE)
                            : initialize_by_default(front, object->location, type, INITIALIZE_BASE);
        append_initialization(front, base_of_this(front, object, *base), expr_finish(front, value),
                              (*base)->is_virtual ? STMT_IS_COMPLETE_ONLY : 0);
    }
}

void initialize_subobjects(Front *front, Expr *source) {
    const Decl *function = front->body->function;
    Expr *object = this_object(front, function->location);
    const MemberInitializer *delegation = written_for(front, NULL, object->type);
    if (delegation) {
        if (front->body->written.initializers.count > 1)
            front_error(front, delegation->location, "a delegating constructor can have no other initializer");
        unsigned flags = INITIALIZE_DIRECT | (object->type->decl->record.is_abstract ? INITIALIZE_BASE : 0);
        append_initialization(front, object,
                              expr_finish(front, initialize(front, object->type, delegation->list, flags)), 0);
        return;
    }
    initialize_bases(front, object, source);
    set_virtual_tables(front, function->parent, function->location);
    initialize_fields(front, object, source);
}

void body_add_initializer(Front *front, SourceLocation location, Decl *field, Type *base, Expr *list, bool expands) {
    if (base && type_is_error(base)) return;
    if (!is_in_template(front)) {
        while (field && field->kind == DECL_INDIRECT_FIELD) field = field->indirect.member;
        base = base ? base->unqualified : NULL;
        if (written_for(front, field, base))
            front_error(front, location, "this member or base is initialized twice");
        else if (field && field->parent->record.is_union && written_for(front, field->parent, NULL))
            front_error(front, location, "only one member of a union can be initialized");
        Arena *arena = &front->context->arena;
        uint64_t number = front->body->written.initializers.count + 1;
        map_put(arena, &front->body->initialized, field ? (uintptr_t)field : (uintptr_t)base, number);
        if (field) map_put(arena, &front->body->initialized, (uintptr_t)field->parent, number);
    }
    array_push(&front->context->arena, &front->body->written.initializers,
               (MemberInitializer){location, field, base, list, expands});
}

void body_finish_initializers(Front *front) {
    Body *body = front->body;
    if (body->is_templated)
        body->function->function.definition = arena_copy(&front->context->arena, &body->written, sizeof body->written);
    else
        initialize_subobjects(front, NULL);
}

// ---- Any function.

static void check_passed(Front *front, Type *type, SourceLocation location, const char *what) {
    if (type_is_class(type) && type_require_complete(front, type, location, what) && type->decl->record.is_abstract)
        front_error(front, location, "%s cannot have the abstract type %T; use a pointer or a reference", what, type);
}

static void check_signature(Front *front, const Decl *function) {
    check_passed(front, function->type->base, function->location, "the function's result");
    for (uint32_t i = 0; i < function->function.parameters.count; i++) {
        const Decl *parameter = function->function.parameters.items[i];
        check_passed(front, parameter->type, parameter->location, "the parameter");
    }
}

void body_begin(Front *front, Decl *function) {
    Body *body = front_new(front, Body);
    *body = (Body){function, front->surroundings, function->is_templated};
    front->body = body;
    front->context_decl = function;
    front->this_type = function_has_this(function) ? type_qualified(front, function->parent->type,
                                                                    function->type->function.qualifiers & QUALIFIER_CV)
                                                   : NULL;
    front->unevaluated = front->constant = front->discarded = 0;
    front->trap = NULL;
    stmt_begin_block(front, function->location);
    if (body->is_templated) return;
    if ((function->type->holds & HOLDS_AUTO) && !function->function.declared_result)
        function->function.declared_result = function->type->base;
    check_signature(front, function);
    if (function->function.kind == FUNCTION_DESTRUCTOR) begin_destructor(front, function);
}

void body_end(Front *front, SourceLocation location) {
    Body *body = front->body;
    Decl *function = body->function;
    function->function.body = block_close(front);
    check_jumps(front);
    if (!body->is_templated && (function->type->holds & HOLDS_AUTO)) deduce_result(front, location, NULL);
    if (!body->has_returned && !body->is_templated && function->type->base->kind != TYPE_VOID && !function->pattern &&
        !function->function.body->first && !type_is_error(function->type))
        front_warning(front, location, "%D returns no value", function);
    Scope *scope = front->scope;
    bool is_recovering = front->is_recovering;
    front->surroundings = body->saved;
    front->scope = scope;
    front->is_recovering = is_recovering;
}

// Only where nvcc warns too. Brisk's messages have no numbers, so any request to suppress one turns this off.
void report_unreferenced(Front *front, DeclList locals) {
    const Options *options = front->context->options;
    if (front->error_count || options->warnings_are_errors || options->suppresses_some ||
        front->context->diagnostics.suppresses_some)
        return;
    for (uint32_t i = 0; i < locals.count; i++) {
        const Decl *local = locals.items[i];
        if (local->is_referenced || local->is_extern || !local->name) continue;
        const Type *element = type_innermost_element(local->type);
        Expr *initializer = local->variable.initializer;
        if (type_is_scalar(element) && !element->qualifiers && !(initializer && expr_has_effect(front, initializer)))
            front_warning(front, local->location, "the variable %N is declared but never referenced", local->name);
    }
}
