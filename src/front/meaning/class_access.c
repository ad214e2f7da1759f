// Paths to base classes, and access control. A function counts as a friend if it has the name of one.
#include "front/meaning/declare.h"

bool class_is_derived_from(Front *front, Decl *derived, Decl *base) {
    if (derived->state == STATE_DECLARED && derived != base) class_complete(front, derived, derived->location);
    context_check_stack(front->context, derived->location);
    for (uint32_t i = 0; i < derived->record.base_count; i++) {
        Type *type = derived->record.bases[i].type;
        if (type->kind == TYPE_CLASS && (type->decl == base || class_is_derived_from(front, type->decl, base)))
            return true;
    }
    return false;
}

typedef struct Step {
    const BaseClass *base;
    const struct Step *previous;
    uint32_t count;
} Step;

typedef struct {
    Front *front;
    Decl *wanted;
    BasePath *path;
    DeclList virtual_bases; // already searched
} BaseSearch;

static void record_path(BaseSearch *search, const Step *last) {
    BasePath *path = search->path;
    if (path->count) {
        path->is_ambiguous = true;
        return;
    }
    path->count = last->count;
    path->steps = front_new_array(search->front, const BaseClass *, last->count);
    for (; last; last = last->previous) {
        path->steps[last->count - 1] = last->base;
        path->is_virtual |= last->base->is_virtual;
    }
}

static void search_bases(BaseSearch *search, Decl *record, const Step *previous) {
    context_check_stack(search->front->context, record->location);
    for (uint32_t i = 0; i < record->record.base_count; i++) {
        Step step = {&record->record.bases[i], previous, previous ? previous->count + 1 : 1};
        if (step.base->type->kind != TYPE_CLASS) continue;
        Decl *base = step.base->type->decl;
        if (step.base->is_virtual) {
            uint32_t at = 0;
            while (at < search->virtual_bases.count && search->virtual_bases.items[at] != base) at++;
            if (at < search->virtual_bases.count) continue;
            decl_list_add(search->front, &search->virtual_bases, base);
        }
        if (base == search->wanted)
            record_path(search, &step);
        else
            search_bases(search, base, &step);
    }
}

bool class_find_base(Front *front, Decl *derived, Decl *base, BasePath *path) {
    *path = (BasePath){0};
    if (derived->state == STATE_DECLARED) class_complete(front, derived, derived->location);
    search_bases(&(BaseSearch){front, base, path}, derived, NULL);
    return path->count;
}

// ---- Access.

static Decl *original_template(Decl *generic) {
    while (generic->pattern) generic = generic->pattern;
    return generic;
}

bool class_befriends_name(const Decl *record, Name name) {
    DeclList friends = (record->pattern ? record->pattern : record)->record.friends;
    for (uint32_t i = 0; i < friends.count; i++)
        if (friends.items[i]->name == name && decl_is_function(friends.items[i])) return true;
    return false;
}

static bool befriends(Front *front, Decl *record, Decl *context) {
    if (decl_is_function(context) && class_befriends_name(record, context->name)) return true;
    DeclList friends = (record->pattern ? record->pattern : record)->record.friends;
    for (uint32_t i = 0; i < friends.count; i++) {
        Decl *friend = friends.items[i];
        if (decl_is_function(friend)) continue;
        if (friend->kind == DECL_TEMPLATE) {
            Decl *generic = context->primary ? context->primary : context;
            if (generic->kind == DECL_TEMPLATE && original_template(generic) == original_template(friend)) return true;
        } else if (context->kind == DECL_CLASS) {
            if (record->pattern) friend = instantiate_friend(front, record, i);
            if (friend && friend->type->unqualified == context->type) return true;
        }
    }
    return false;
}

static Decl *lexical_parent(Decl *decl) {
    Decl *entity = decl_entity(decl);
    return entity->kind == DECL_FUNCTION && entity->function.friend_of ? entity->function.friend_of : decl->parent;
}

static bool grants(Front *front, Decl *record, Access access, Decl *context) {
    for (; context && context->kind != DECL_NAMESPACE; context = lexical_parent(context)) {
        // What a template may touch is checked in its instances.
        if (context == record || (context->is_templated && front->scope) || befriends(front, record, context))
            return true;
        if (access == ACCESS_PROTECTED && context->kind == DECL_CLASS && class_is_derived_from(front, context, record))
            return true;
    }
    return false;
}

// Whether the current context may use what `record` gives that access.
static bool has_access(Front *front, Decl *record, Access access) {
    if (access == ACCESS_PUBLIC || front->skips_access || grants(front, record, access, front->context_decl))
        return true;
    return front->activity && grants(front, record, access, front->activity->decl);
}

void class_set_imported_access(Front *front, Decl *record, Decl *member, Access access) {
    map_put(&front->context->arena, &front->tables->using_access, map_pair_key(record->id, member->id), access + 1U);
}

static uint64_t imported_access(Front *front, Decl *record, Decl *member) {
    uint64_t access = map_get(&front->tables->using_access, map_pair_key(record->id, member->id));
    return access || !record->pattern ? access : imported_access(front, record->pattern, member);
}

static bool is_reachable(Front *front, Decl *member, Decl *owner, Decl *record) {
    uint64_t imported = imported_access(front, record, member);
    if (imported) return has_access(front, record, (Access)(imported - 1));
    if (record == owner) return has_access(front, record, member->access);
    for (uint32_t i = 0; i < record->record.base_count; i++) {
        const BaseClass *base = &record->record.bases[i];
        if (base->type->kind != TYPE_CLASS ||
            (base->type->decl != owner && !class_is_derived_from(front, base->type->decl, owner)))
            continue;
        if (!has_access(front, record, base->access)) continue;
        if (is_reachable(front, member, owner, base->type->decl)) return true;
        if (member->access == ACCESS_PROTECTED && has_access(front, record, ACCESS_PRIVATE)) return true;
    }
    return false;
}

bool member_is_accessible(Front *front, Decl *member, Decl *naming_class) {
    if (member->kind == DECL_FUNCTION && member->function.inherited && member->access != ACCESS_PUBLIC &&
        member_is_accessible(front, member->function.inherited, NULL))
        return true;
    if (member->primary && member->kind != DECL_TEMPLATE) member = member->primary;
    Decl *owner = member->kind == DECL_ENUMERATOR ? member->parent->parent : member->parent;
    if (!owner || owner->kind != DECL_CLASS || front->skips_access || member == naming_class) return true;
    if (!naming_class || naming_class == owner) return has_access(front, owner, member->access);
    return is_reachable(front, member, owner, naming_class) || !class_is_derived_from(front, naming_class, owner);
}

bool check_member_access(Front *front, Decl *member, Decl *naming_class, SourceLocation location) {
    if (member_is_accessible(front, member, naming_class)) return true;
    if (member->access == ACCESS_PUBLIC) {
        front_error(front, location, "%D is not accessible through %D", member, naming_class);
        return false;
    }
    const char *word = member->access == ACCESS_PRIVATE ? "private" : "protected";
    front_error(front, location, "%D is a %s member of %D", member, word, member->parent);
    front_note(front, member->location, "it is declared %s here", word);
    return false;
}

bool base_is_accessible(Front *front, Decl *derived, const BasePath *path) {
    Decl *record = derived;
    for (uint32_t i = 0; i < path->count; record = path->steps[i++]->type->decl) {
        Access access = path->steps[i]->access;
        if (!has_access(front, record, access) && !(access == ACCESS_PROTECTED && has_access(front, derived, access)))
            return false;
    }
    return true;
}
