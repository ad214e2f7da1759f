// Building a class: its bases and members, and then, at its closing brace, its virtual functions and its properties.
// Parsing and instantiation both go through here.
#include "front/abi/layout.h"
#include "front/meaning/declare.h"

enum { ANCESTOR_LIMIT = 16384 };

Decl *class_declare(Front *front, Name name, SourceLocation location) {
    Decl *record = decl_new(front, DECL_CLASS, name, location);
    record->type = type_for_decl(front, TYPE_CLASS, record);
    note_local_type(front, record);
    if (!name || record->parent->kind == DECL_FUNCTION)
        record->record.number = next_local_number(front, record->parent, name);
    return record;
}

void class_begin(Front *front, Decl *record) {
    record->state = STATE_IN_PROGRESS;
    record->record.scope = scope_new(front, SCOPE_CLASS, front->scope, record);
    record->record.is_aggregate = true;
}

Decl *class_new(Front *front, Name name, SourceLocation location) {
    Decl *record = class_declare(front, name, location);
    class_begin(front, record);
    return record;
}

bool class_complete(Front *front, Decl *record, SourceLocation location) {
    if (record->state == STATE_DECLARED && record->deferred) {
        Activity activity;
        activity_begin(front, &activity, ACTIVITY_PARSE, record->parent, location);
        parse_deferred_class(front, record);
        activity_end(front, &activity);
    } else if (record->state == STATE_DECLARED && !record->is_templated && !record->is_specialized &&
               (record->primary || record->pattern)) {
        instantiate_class(front, record, location);
    }
    if (record->state == STATE_FAILED) report_kept_error(front, record, location);
    return record->state == STATE_DEFINED;
}

static bool check_base(Front *front, Decl *record, const BaseClass *base) {
    Type *type = base->type;
    if (type->kind != TYPE_CLASS && !type_is_error(type)) {
        front_error(front, base->location, "the base %T is not a class", type);
        return false;
    }
    if (!type_require_complete(front, type, base->location, "a base class")) return false;
    const char *problem = type->decl->record.is_final   ? "is final"
                          : type->decl->record.is_union ? "is a union"
                          : record->record.is_union     ? "cannot be the base of a union"
                                                        : NULL;
    for (uint32_t i = 0; i < record->record.base_count; i++)
        if (record->record.bases[i].type == type) problem = "is named twice";
    if (problem) front_error(front, base->location, "the base %T %s", type, problem);
    return !problem;
}

// A class of the same template need not be complete yet, but the bases must form no cycle.
static bool check_dependent_base(Front *front, Decl *record, const BaseClass *base) {
    const Type *type = base->type;
    if (type->kind != TYPE_CLASS || (type->decl != record && !class_is_derived_from(front, type->decl, record)))
        return true;
    front_error(front, base->location, "%D would be a base of itself", record);
    return false;
}

void class_add_base(Front *front, Decl *record, BaseClass base) {
    ClassDecl *self = &record->record;
    base.type = base.type->unqualified;
    bool is_dependent = type_is_dependent(base.type) && !(base.type->holds & (HOLDS_ERROR | HOLDS_AUTO));
    if (!(is_dependent ? check_dependent_base : check_base)(front, record, &base)) {
        decl_invalidate(front, record);
        return;
    }
    self->has_dependent_bases |= is_dependent;
    if (base.type->kind == TYPE_CLASS) self->ancestor_count += base.type->decl->record.ancestor_count + 1;
    if (self->ancestor_count > ANCESTOR_LIMIT)
        diagnostic_fatal(front->context, base.location,
                         "the class's direct and indirect bases are over the limit of %d", ANCESTOR_LIMIT);
    if (!is_dependent) {
        const ClassDecl *inherited = &base.type->decl->record;
        self->is_polymorphic |= inherited->is_polymorphic;
        self->has_virtual_bases |= inherited->has_virtual_bases || base.is_virtual;
        self->has_conversions |= inherited->has_conversions;
    }
    uint32_t count = self->base_count++;
    if (!(count & (count - 1))) {
        BaseClass *bases = front_new_array(front, BaseClass, count ? count * 2 : 1);
        if (count) memcpy(bases, self->bases, count * sizeof *bases);
        self->bases = bases;
    }
    self->bases[count] = base;
}

void field_set_width(Front *front, Decl *field, Expr *width) {
    field->field.is_bit_field = true;
    field->field.width_expr = field->is_templated ? width : NULL;
    uint64_t value;
    if (field->is_templated || !value_of_size(front, width, "the width of a bit-field", &value)) return;
    if (!type_is_integer_or_enum(field->type))
        front_error(front, field->location, "a bit-field cannot have type %T", field->type);
    else if (!value && field->name)
        front_error(front, width->location, "the named bit-field %N has zero width", field->name);
    else if (value > layout_size(front, field->type) * 8)
        front_error(front, width->location, "a bit-field wider than its type %T is not supported", field->type);
    else
        field->field.width = (uint32_t)value;
}

bool field_check_type(Front *front, Decl *field) {
    Type *type = field->type;
    if (type_has_placeholder(type) || type->kind == TYPE_FUNCTION) {
        front_error(front, field->location, "a field cannot have type %T", type);
        return false;
    }
    bool is_flexible = type_is_unbounded_array(type);
    if (field->is_templated) return !type_is_error(type);
    if (!type_require_complete(front, is_flexible ? type->base : type, field->location, "the field")) return false;
    type = type_innermost_element(type);
    if (type->kind != TYPE_CLASS || !type->decl->record.is_abstract) return true;
    front_error(front, field->location, "a field cannot have the abstract type %T", type);
    return false;
}

void class_add_field(Front *front, Decl *record, Decl *field) {
    field->field.index = record->record.fields.count;
    decl_list_add(front, &record->record.fields, field);
}

// Whether a member function keeps one that a using-declaration brings from a base out of its class.
bool member_hides(Front *front, Decl *own, Decl *imported) {
    if (own->kind != imported->kind || !decl_is_function(own) || !decl_is_function(imported)) return false;
    Type *a = decl_entity(own)->type, *b = decl_entity(imported)->type;
    if (!type_same_signature(front, a, b)) return false;
    if (own->kind == DECL_TEMPLATE)
        return template_parameters_equivalent(front, own->generic.parameters, imported->generic.parameters) &&
               type_equivalent(front, a->base, b->base);
    return own->function.kind != FUNCTION_CONVERSION || a->base == b->base;
}

static void note_function(Front *front, ClassDecl *self, Decl *function) {
    const FunctionDecl *details = &function->function;
    self->has_conversions |= details->kind == FUNCTION_CONVERSION;
    if (details->kind != FUNCTION_CONSTRUCTOR) return;
    self->has_user_constructor = true;
    self->has_constexpr_constructor |= function->is_constexpr || details->is_defaulted;
    if (front->standard >= 20 || details->is_explicit || !(details->is_defaulted || details->is_deleted))
        self->is_aggregate = false;
}

void class_add_member(Front *front, Decl *record, Decl *member) {
    ClassDecl *self = &record->record;
    member->parent = decl_entity(member)->parent = record;
    member->member_index = self->members.count;
    decl_list_add(front, &self->members, member);
    if (member->kind == DECL_FIELD) class_add_field(front, record, member);
    if (decl_is_function(member)) {
        note_function(front, self, decl_entity(member));
        DeclList others = scope_find(front, self->scope, member->name, LOOKUP_ORDINARY);
        for (uint32_t i = 0; i < others.count; i++) {
            if (others.items[i]->parent == record || !member_hides(front, member, others.items[i])) continue;
            scope_remove(front, self->scope, member->name, others.items[i]);
            break;
        }
    }
    scope_add(front, self->scope, member);
}

void class_import_member(Front *front, Decl *record, Decl *member, Access access) {
    DeclList others = scope_find(front, record->record.scope, member->name, LOOKUP_ORDINARY);
    for (uint32_t i = 0; i < others.count; i++)
        if (others.items[i]->parent == record && member_hides(front, others.items[i], member)) return;
    class_set_imported_access(front, record, member, access);
    scope_add(front, record->record.scope, member);
}

void class_add_anonymous_members(Front *front, Decl *object) {
    DeclList members = object->type->decl->record.members;
    for (uint32_t i = 0; i < members.count; i++) {
        Decl *member = members.items[i];
        if (!member->name || (member->kind != DECL_FIELD && member->kind != DECL_INDIRECT_FIELD)) continue;
        Decl *indirect = decl_new(front, DECL_INDIRECT_FIELD, member->name, member->location);
        indirect->type = member->type;
        indirect->access = object->access;
        indirect->indirect.object = object;
        indirect->indirect.member = member;
        declare_here(front, indirect);
    }
}

// ---- Virtual functions.

static bool can_override(Front *front, Decl *function, Decl *other) {
    if (function->name != other->name || !type_same_signature(front, function->type, other->type)) return false;
    return function->function.kind != FUNCTION_CONVERSION || function->type->base == other->type->base;
}

static Decl *own_overrider(Front *front, Decl *record, Decl *function) {
    for (uint32_t i = 0; i < record->record.virtuals.count; i++)
        if (can_override(front, record->record.virtuals.items[i], function)) return record->record.virtuals.items[i];
    return NULL;
}

static void find_overridden(Front *front, Decl *record, Decl *function) {
    for (uint32_t i = 0; i < record->record.base_count; i++) {
        Decl *base = record->record.bases[i].type->decl;
        if (!base->record.is_polymorphic) continue;
        Decl *overridden = own_overrider(front, base, function);
        if (overridden)
            decl_list_add(front, &function->function.overrides, overridden);
        else
            find_overridden(front, base, function);
    }
}

static bool is_covariant(Front *front, Type *own, Type *inherited) {
    if (own == inherited || type_is_error(own)) return true;
    if (own->kind != inherited->kind || (own->kind != TYPE_POINTER && !type_is_reference(own))) return false;
    if (own->base->kind != TYPE_CLASS || inherited->base->kind != TYPE_CLASS) return false;
    return own->base->decl == inherited->base->decl ||
           class_is_derived_from(front, own->base->decl, inherited->base->decl);
}

static const char *overriding_problem(Front *front, Decl *function, Decl *overridden) {
    const FunctionDecl *own = &function->function, *inherited = &overridden->function;
    if (function->is_static) return "is static, but has the signature of a virtual function";
    if (inherited->is_final) return "overrides a final function";
    if (!is_covariant(front, function->type->base, overridden->type->base))
        return "has another return type than the function that it overrides";
    if (own->kind == FUNCTION_DESTRUCTOR || own->is_defaulted || function->is_in_system_header ||
        overridden->is_in_system_header)
        return NULL;
    if (inherited->space & ~own->space && !function->is_constexpr && !overridden->is_constexpr)
        return "must have the execution spaces of the function that it overrides";
    if (overridden->type->function.is_noexcept && !own->has_written_noexcept)
        return "must be noexcept, as the function that it overrides is";
    return NULL;
}

static void settle_virtual(Front *front, Decl *record, Decl *function) {
    FunctionDecl *self = &function->function;
    if (record->record.base_count && self->kind != FUNCTION_CONSTRUCTOR) find_overridden(front, record, function);
    for (uint32_t i = 0; i < self->overrides.count; i++) {
        const char *problem = overriding_problem(front, function, self->overrides.items[i]);
        if (!problem) continue;
        front_error(front, function->location, "%D %s", function, problem);
        front_note(front, self->overrides.items[i]->location, "the overridden function is here");
    }
    if (self->is_override && !self->overrides.count)
        front_error(front, function->location, "%D is marked 'override', but overrides nothing", function);
    self->is_virtual |= self->overrides.count > 0 && !function->is_static;
    if ((self->is_pure || self->is_final) && !self->is_virtual && !self->is_override)
        front_error(front, function->location, "%D is not virtual, so it cannot be %s", function,
                    self->is_pure ? "pure" : "final");
    if (!self->is_virtual) return;
    decl_list_add(front, &record->record.virtuals, function);
    record->record.is_polymorphic = true;
}

static Decl *class_final_overrider(Front *front, Decl *record, Decl *function) {
    Decl *best = own_overrider(front, record, function);
    if (best) return best;
    for (uint32_t i = 0; i < record->record.base_count; i++) {
        Decl *base = record->record.bases[i].type->decl;
        if (base != function->parent && !class_is_derived_from(front, base, function->parent)) continue;
        Decl *candidate = class_final_overrider(front, base, function);
        if (!best || class_is_derived_from(front, candidate->parent, best->parent)) best = candidate;
    }
    return best;
}

// A way from a class down to one of its bases, from the base's end.
typedef struct Descent {
    Decl *record;
    bool is_virtual; // as a base of `derived`
    const struct Descent *derived;
} Descent;

// Only the classes along the way can override it, unless a virtual base is shared with other ways.
static bool is_overridden(Front *front, Decl *function, const Descent *path) {
    bool is_shared = false;
    for (; path->derived; path = path->derived) {
        is_shared |= path->is_virtual;
        const Decl *overrider = class_final_overrider(front, path->derived->record, function);
        if (overrider->parent == path->derived->record || (is_shared && !overrider->function.is_pure)) return true;
    }
    return false;
}

static bool leaves_pure_function(Front *front, const Descent *path) {
    const ClassDecl *part = &path->record->record;
    for (uint32_t i = 0; i < part->virtuals.count; i++) {
        Decl *function = part->virtuals.items[i];
        if (function->function.is_pure && !is_overridden(front, function, path)) return true;
    }
    for (uint32_t i = 0; i < part->base_count; i++) {
        Descent longer = {part->bases[i].type->decl, part->bases[i].is_virtual, path};
        if (longer.record->record.is_abstract && leaves_pure_function(front, &longer)) return true;
    }
    return false;
}

static bool inherits_virtual_destructor(Front *front, const Decl *record) {
    for (uint32_t i = 0; i < record->record.base_count; i++) {
        Decl *base = record->record.bases[i].type->decl;
        if (base->record.is_polymorphic && class_destructor(front, base)->function.is_virtual) return true;
    }
    return false;
}

// ---- Properties.

static void settle_from_bases(Front *front, ClassDecl *self) {
    uint32_t holders = self->fields.count > 0;
    for (uint32_t i = 0; i < self->base_count; i++) {
        const ClassDecl *base = &self->bases[i].type->decl->record;
        if (front->standard < 17 || self->bases[i].access != ACCESS_PUBLIC) self->is_aggregate = false;
        self->is_empty &= base->is_empty;
        self->is_literal &= base->is_literal;
        self->has_mutable_fields |= base->has_mutable_fields;
        holders += !base->is_empty;
        bool is_first_field = self->fields.count && self->fields.items[0]->type->unqualified == self->bases[i].type;
        self->is_standard_layout &= base->is_standard_layout && holders <= 1 && !is_first_field;
    }
}

static void settle_from_field(ClassDecl *self, const Decl *field) {
    Type *type = type_innermost_element(field->type);
    const ClassDecl *part = type->kind == TYPE_CLASS ? &type->decl->record : NULL;
    bool is_padding = field_is_padding(field);
    self->is_empty &=
        (is_padding && !field->field.width) || (field->field.has_no_unique_address && part && part->is_empty);
    if (is_padding) return;
    self->has_mutable_fields |= field->field.is_mutable || (part && part->has_mutable_fields);
    self->has_field_initializers |=
        field->field.has_initializer || (part && part->is_anonymous && part->has_field_initializers);
    self->is_aggregate &= field->access == ACCESS_PUBLIC;
    self->is_literal &= self->is_union || (!(type->qualifiers & QUALIFIER_VOLATILE) && (!part || part->is_literal));
    self->is_standard_layout &= field->access == self->fields.items[0]->access && !type_is_reference(type) &&
                                (!part || part->is_standard_layout);
    self->is_layout_pod &= !type_is_reference(type) && !field->field.has_initializer &&
                           !field->field.has_no_unique_address && (!part || part->is_layout_pod);
}

// An implicit one is constexpr if those of the parts are.
static bool has_constexpr_destructor(Front *front, Decl *record) {
    if (class_is_trivial(record, SPECIAL_DESTRUCTOR)) return true;
    DeclList members = record->record.members;
    for (uint32_t i = 0; i < members.count; i++) {
        const Decl *member = members.items[i];
        if (member && member->name == front->names.destructor && !member->is_constexpr) return false;
    }
    return front->standard >= 20;
}

static void settle_properties(Front *front, Decl *record) {
    ClassDecl *self = &record->record;
    bool is_dynamic = self->is_polymorphic || self->has_virtual_bases;
    self->is_aggregate &= !is_dynamic && !self->inherits_constructors && !self->lambda;
    self->is_empty = self->is_standard_layout = !is_dynamic;
    self->is_literal = !self->has_virtual_bases;
    self->is_layout_pod = !self->base_count;
    settle_from_bases(front, self);
    for (uint32_t i = 0; i < self->fields.count; i++) settle_from_field(self, self->fields.items[i]);
    self->is_layout_pod &= self->is_aggregate;
    if (front->standard < 14 && self->has_field_initializers) self->is_aggregate = false;
    class_settle_special_members(front, record);
    self->is_layout_pod &=
        class_is_trivial(record, SPECIAL_COPY_ASSIGNMENT) && class_is_trivial(record, SPECIAL_DESTRUCTOR);
    self->is_literal &=
        has_constexpr_destructor(front, record) && (self->is_aggregate || self->has_constexpr_constructor ||
                                                    self->inherits_constructors || !self->has_user_constructor);
}

void class_finish(Front *front, Decl *record) {
    ClassDecl *self = &record->record;
    for (uint32_t i = 0; i < self->fields.count; i++) {
        Decl *field = self->fields.items[i];
        if (!field->is_invalid) continue;
        record->is_invalid = true;
        if (!record->error) record->error = field->error;
    }
    record->state = record->is_invalid ? STATE_FAILED : STATE_DEFINED;
    if (record->is_templated || record->is_invalid) return;
    for (uint32_t i = 0; i < self->members.count; i++) {
        Decl *member = self->members.items[i];
        if (member && member->kind == DECL_FUNCTION && !member->is_invalid) settle_virtual(front, record, member);
    }
    settle_properties(front, record);
    if (!(self->user_declared >> SPECIAL_DESTRUCTOR & 1) && inherits_virtual_destructor(front, record))
        settle_virtual(front, record, class_destructor(front, record));
    self->is_abstract = self->is_polymorphic && leaves_pure_function(front, &(Descent){record});
    variable_evaluate_waiting(front);
}

static void collect_conversions(Front *front, Decl *record, DeclList *list) {
    DeclList own = lookup_own_members(front, record, front->names.conversion, LOOKUP_ORDINARY);
    for (uint32_t i = 0; i < own.count; i++) decl_list_add(front, list, own.items[i]);
    for (uint32_t i = 0; i < record->record.base_count; i++) {
        DeclList inherited = class_conversions(front, record->record.bases[i].type->decl);
        for (uint32_t j = 0; j < inherited.count; j++) {
            Decl *candidate = inherited.items[j];
            bool is_hidden = false;
            for (uint32_t k = 0; k < list->count && !is_hidden; k++)
                is_hidden = list->items[k] == candidate || (k < own.count && decl_entity(list->items[k])->type->base ==
                                                                                 decl_entity(candidate)->type->base);
            if (!is_hidden) decl_list_add(front, list, candidate);
        }
    }
}

DeclList class_conversions(Front *front, Decl *record) {
    if (record->state == STATE_DECLARED) class_complete(front, record, record->location);
    if (!record->record.has_conversions || record->is_templated) return (DeclList){0};
    DeclList *list = map_get_pointer(&front->tables->conversions, record->id);
    if (list) return *list;
    collect_conversions(front, record, list = front_new(front, DeclList));
    if (record->state == STATE_DEFINED)
        map_put_pointer(&front->context->arena, &front->tables->conversions, record->id, list);
    return *list;
}
