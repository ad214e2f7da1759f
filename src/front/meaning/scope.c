// Scopes, and lookup in blocks and namespaces. A scope is a small hash table from names to the declarations that they
// stand for. A class or enumeration that a variable or function of the same name hides is kept under a second key.
//
// Lookup tries the scopes in turn, from the innermost. So that nesting costs nothing, a deep block has an index: a
// persistent tree from each name in the deep blocks around it to the innermost one that declares it. A block starts
// with its parent's tree and copies only the paths that it changes, so the index holds for deferred tokens as well.
#include "builtin/builtin.h"
#include "front/meaning/declare.h"

#define HIDDEN_TAG 0x80000000U
#define DECLARING (UINT32_MAX - 1) // a horizon that hides nothing

struct ScopeEntry {
    Name name;
    uint32_t count;
    uint32_t position, latest; // when the first and the last of the declarations were added
    Decl **items;              // a Lookup may keep these, so what they hold never changes
};

struct UsingDirective {
    Decl *space;
    uint32_t position;
    UsingDirective *next;
};

enum { DEEP_BLOCK = 8, INDEX_BITS = 2, INDEX_BRANCHES = 1 << INDEX_BITS };

// A digital search tree: the bits of a name, from the lowest, are the way to its node.
struct BlockIndex {
    Name name;
    Scope *holder;
    const Scope *writer; // the block that made this node, and alone may change it
    BlockIndex *branches[INDEX_BRANCHES];
};

static void index_add(Front *front, Scope *block, Name name) {
    BlockIndex **link = &block->index;
    for (Name way = name;; way >>= INDEX_BITS) {
        if (!*link || (*link)->writer != block)
            *link = arena_copy(front->trees, *link ? *link : &(BlockIndex){name}, sizeof(BlockIndex));
        (*link)->writer = block;
        if ((*link)->name == name) break;
        link = &(*link)->branches[way % INDEX_BRANCHES];
    }
    (*link)->holder = block;
}

static Scope *index_find(const BlockIndex *node, Name name) {
    for (Name way = name; node && node->name != name; way >>= INDEX_BITS) node = node->branches[way % INDEX_BRANCHES];
    return node ? node->holder : NULL;
}

Scope *scope_new(Front *front, ScopeKind kind, Scope *parent, Decl *owner) {
    Scope *scope = arena_allocate(front->trees, sizeof(Scope));
    *scope = (Scope){.kind = kind, .parent = parent, .owner = owner};
    if (kind != SCOPE_BLOCK || parent->kind != SCOPE_BLOCK) return scope;
    scope->depth = MIN(parent->depth + 1, DEEP_BLOCK);
    if (parent->depth < DEEP_BLOCK || parent->directives) return scope; // lookup must pass a directive
    scope->index = parent->index;
    scope->beyond = parent->beyond ? parent->beyond : parent->parent;
    return scope;
}

// The next scope around this one that may matter to the name.
static Scope *scope_searched_next(const Scope *scope, Name name) {
    if (!scope->beyond) return scope->parent;
    Scope *holder = index_find(scope->index, name);
    return !holder ? scope->beyond : holder == scope ? scope->parent : holder;
}

Scope *scope_push(Front *front, ScopeKind kind) {
    return front->scope = scope_new(front, kind, front->scope, front->context_decl);
}
void scope_pop(Front *front) { front->scope = front->scope->parent; }

Scope *scope_for_declarations(Front *front) {
    Scope *scope = front->scope;
    while (scope->kind == SCOPE_TEMPLATE) scope = scope->parent;
    return scope;
}

static uint64_t filter_bit(Name name) { return (uint64_t)1 << (name & 63); }

static ScopeEntry *probe(const Scope *scope, Name name) {
    uint32_t mask = scope->capacity - 1, at = (uint32_t)((name * 0x9e3779b97f4a7c15U) >> 32) & mask;
    while (scope->entries[at].name && scope->entries[at].name != name) at = (at + 1) & mask;
    return &scope->entries[at];
}

static ScopeEntry *find_entry(const Scope *scope, Name name) {
    if (!(scope->filter & filter_bit(name))) return NULL;
    ScopeEntry *entry = probe(scope, name);
    return entry->count ? entry : NULL;
}

static ScopeEntry *make_entry(Front *front, Scope *scope, Name name) {
    if (scope->count * 4 >= scope->capacity * 3) {
        Scope old = *scope;
        scope->capacity = old.capacity ? old.capacity * (old.capacity < 1024 ? 4 : 2) : 4;
        scope->entries = arena_new_array(front->trees, ScopeEntry, scope->capacity);
        for (uint32_t i = 0; i < old.capacity; i++)
            if (old.entries[i].name) *probe(scope, old.entries[i].name) = old.entries[i];
    }
    ScopeEntry *entry = probe(scope, name);
    scope->count += !entry->name;
    scope->filter |= filter_bit(name);
    entry->name = name;
    return entry;
}

static DeclList entry_list(ScopeEntry *entry) { return (DeclList){entry->items, entry->count}; }

static bool is_tag(const Decl *decl) { return decl->kind == DECL_CLASS || decl->kind == DECL_ENUM; }

// Those who find a function take all else under its name for functions too. Returns one that would break that, or NULL.
static Decl *find_unlike(DeclList list, Decl *decl) {
    for (uint32_t i = 0; i < list.count && decl->kind != DECL_USING; i++)
        if (list.items[i]->kind != DECL_USING)
            return decl_is_function(list.items[i]) != decl_is_function(decl) ? list.items[i] : NULL;
    return NULL;
}

static void add_to_scope(Front *front, Scope *scope, Name name, Decl *decl, uint32_t position) {
    ScopeEntry *entry = make_entry(front, scope, name);
    DeclList list = entry_list(entry);
    if (decl->position != UINT32_MAX)
        for (uint32_t i = 0; i < list.count; i++)
            if (list.items[i] == decl) return;
    if (list.count && decl->is_invalid) return;
    if (list.count == 1 && list.items[0]->is_invalid) list.count = 0;
    if (list.count && is_tag(decl) && !decl_as_type(list.items[0])) {
        add_to_scope(front, scope, name | HIDDEN_TAG, decl, position);
        return;
    }
    if (list.count == 1 && is_tag(list.items[0]) && !decl_as_type(decl)) {
        ScopeEntry tag = *entry;
        *entry = (ScopeEntry){name, 1, position, position, &decl->self};
        add_to_scope(front, scope, name | HIDDEN_TAG, tag.items[0], tag.position);
        return;
    }
    Decl *unlike = find_unlike(list, decl);
    if (unlike && !unlike->is_builtin) {
        if (!decl->is_builtin) report_redefinition(front, decl, unlike);
        return;
    }
    if (!list.count || unlike) {
        *entry = (ScopeEntry){name, 1, position, position, &decl->self};
        return;
    }
    decl_list_add(front, &list, decl);
    *entry = (ScopeEntry){name, list.count, MIN(entry->position, position), MAX(entry->latest, position), list.items};
}

static void load_builtin(Front *front, Scope *scope, Name name) {
    Tables *tables = front->tables;
    BuiltinScope which = scope->parent ? BUILTIN_STD : BUILTIN_GLOBAL;
    NameFacts *facts = name_facts(front, name);
    if (facts->asked_builtins >> which & 1) return;
    facts->asked_builtins |= (uint8_t)(1 << which);
    BuiltinSnippet snippet = builtin_find(which, name_text(front->context, name), name_length(front->context, name),
                                          !front->context->options->runtime_compilation);
    if (!snippet.text || tables->builtin_snippets[snippet.index / 8] >> (snippet.index % 8) & 1) return;
    tables->builtin_snippets[snippet.index / 8] |= (uint8_t)(1 << snippet.index % 8);
    parse_builtin(front, scope, snippet.text, snippet.length);
}

void scope_add_as(Front *front, Scope *scope, Name name, Decl *decl) {
    if (!name) return;
    uint32_t position = front->in_builtin ? 0 : MIN(front->decl_count + 1, front->horizon);
    front->decl_count++;
    if (scope->depth == DEEP_BLOCK) index_add(front, scope, name);
    for (;; scope = scope->parent) {
        add_to_scope(front, scope, name, decl, position);
        if (scope->kind != SCOPE_NAMESPACE || !scope->owner->is_inline) break;
    }
    if (decl->position == UINT32_MAX) decl->position = position;
}

void scope_add(Front *front, Scope *scope, Decl *decl) { scope_add_as(front, scope, decl->name, decl); }

void scope_remove(Front *front, Scope *scope, Name name, Decl *decl) {
    ScopeEntry *entry = find_entry(scope, name);
    DeclList kept = {0};
    for (uint32_t i = 0; i < entry->count; i++)
        if (entry->items[i] != decl) decl_list_add(front, &kept, entry->items[i]);
    entry->items = kept.items;
    entry->count = kept.count;
}

void scope_remove_builtins(Front *front, Scope *scope, Name name) {
    for (DeclList list; (list = scope_find(front, scope, name, LOOKUP_ORDINARY)).count && list.items[0]->is_builtin;)
        scope_remove(front, scope, name, list.items[0]);
}

bool lookup_accepts(Decl *decl, LookupKind kind) {
    if (kind == LOOKUP_ORDINARY || decl_as_type(decl)) return true;
    return kind == LOOKUP_QUALIFIER && (decl->kind == DECL_NAMESPACE || decl->kind == DECL_NAMESPACE_ALIAS);
}

static inline DeclList find_visible(Front *front, Scope *scope, Name name, LookupKind kind, uint32_t horizon) {
    if (scope->has_builtins) load_builtin(front, scope, name);
    // A built-in is entered before the headers' declarations of its name, which are then merged into it.
    if (scope->kind == SCOPE_NAMESPACE && name_facts(front, name)->dormant &&
        !(front->in_builtin && horizon == DECLARING))
        dormant_wake(front, scope, name);
    ScopeEntry *entry = find_entry(scope, name);
    if (!entry) return (DeclList){0};
    if (entry->position > horizon || (kind != LOOKUP_ORDINARY && !lookup_accepts(entry_list(entry).items[0], kind))) {
        entry = find_entry(scope, name | HIDDEN_TAG);
        if (!entry || entry->position > horizon) return (DeclList){0};
    }
    DeclList all = entry_list(entry), visible = {0};
    if (entry->latest <= horizon) return all;
    for (uint32_t i = 0; i < all.count; i++)
        if (all.items[i]->position <= horizon) decl_list_add(front, &visible, all.items[i]);
    return visible;
}

DeclList scope_find(Front *front, Scope *scope, Name name, LookupKind kind) {
    return name ? find_visible(front, scope, name, kind, DECLARING) : (DeclList){0};
}

DeclList scope_peek(const Scope *scope, Name name) {
    ScopeEntry *entry = find_entry(scope, name);
    return entry ? entry_list(entry) : (DeclList){0};
}

void scope_for_each_name(const Scope *scope, void (*visit)(void *state, Name name, Decl *first), void *state) {
    for (const ScopeEntry *entry = scope->entries; entry && entry < scope->entries + scope->capacity; entry++)
        if (entry->count) visit(state, entry->name & ~HIDDEN_TAG, entry->items[0]);
}

void scope_declare_local(Front *front, Decl *decl) {
    Scope *scope = front->scope;
    DeclList previous = scope_find(front, scope, decl->name, LOOKUP_ORDINARY);
    if (!previous.count && scope->kind == SCOPE_BLOCK &&
        (scope->parent->kind == SCOPE_PARAMETERS || scope->is_controlled))
        previous = scope_find(front, scope->parent, decl->name, LOOKUP_ORDINARY);
    if (previous.count && !is_tag(previous.items[0]) && !previous.items[0]->is_invalid)
        report_redefinition(front, decl, previous.items[0]);
    else
        scope_add(front, scope, decl);
}

void scope_add_directive(Front *front, Scope *scope, Decl *space) {
    for (UsingDirective *directive = scope->directives; directive; directive = directive->next)
        if (directive->space == space) return;
    UsingDirective *directive = front_new(front, UsingDirective);
    *directive = (UsingDirective){space, MIN(front->decl_count + 1, front->horizon), scope->directives};
    front->decl_count++;
    scope->directives = directive;
    if (scope->kind == SCOPE_NAMESPACE && scope->owner->is_inline) scope_add_directive(front, scope->parent, space);
}

Decl *namespace_open(Front *front, Name name, SourceLocation location, bool is_inline) {
    Decl *parent = front->context_decl;
    DeclList previous = scope_find(front, parent->members, name, LOOKUP_ORDINARY);
    for (uint32_t i = 0; i < previous.count; i++)
        if (previous.items[i]->kind == DECL_NAMESPACE) return previous.items[i];
    Decl *space = name ? NULL : map_get_pointer(&front->tables->unnamed_spaces, parent->id);
    if (space) return space;
    space = decl_new(front, DECL_NAMESPACE, name, location);
    space->is_inline = is_inline;
    space->members = scope_new(front, SCOPE_NAMESPACE, parent->members, space);
    if (previous.count)
        report_redefinition(front, space, previous.items[0]);
    else
        scope_add(front, parent->members, space);
    if (!name) {
        map_put_pointer(&front->context->arena, &front->tables->unnamed_spaces, parent->id, space);
        scope_add_directive(front, parent->members, space);
    }
    return space;
}

// ---- Lookup.

static bool is_same_entity(Decl *a, Decl *b) {
    if (decl_without_alias(a) == decl_without_alias(b)) return true;
    if (decl_as_type(a)) return decl_as_type(a) == decl_as_type(b);
    return a->is_extern_c && b->is_extern_c && a->type == b->type;
}

void lookup_merge(Front *front, Lookup *result, DeclList found) {
    if (!found.count) return;
    if (!result->found.count && (found.count == 1 || decl_is_function(found.items[0]))) {
        result->found = found;
        return;
    }
    DeclList merged = {0};
    for (uint32_t i = 0; i < result->found.count; i++) decl_list_add(front, &merged, result->found.items[i]);
    for (uint32_t i = 0; i < found.count; i++) {
        Decl *decl = found.items[i];
        uint32_t at = 0;
        while (at < merged.count && !is_same_entity(merged.items[at], decl)) at++;
        if (at < merged.count) continue;
        if (merged.count && !(decl_is_function(decl) && decl_is_function(merged.items[0]))) {
            if (is_tag(decl) && !decl_as_type(merged.items[0])) continue;
            if (is_tag(merged.items[0]) && !decl_as_type(decl))
                merged.count = 0;
            else
                result->is_ambiguous = true;
        }
        decl_list_add(front, &merged, decl);
    }
    result->found = merged;
}

static Decl *common_namespace(Decl *a, Decl *b) {
    for (; a->parent; a = a->parent)
        for (Decl *other = b; other; other = other->parent)
            if (other == a) return a;
    return a;
}

// Pushes the namespaces that a scope's directives nominate, and those that they do.
static void nominate(Front *front, const Scope *scope, Decl *from, uint32_t mark) {
    Tables *tables = front->tables;
    for (UsingDirective *directive = scope->directives; directive; directive = directive->next) {
        uint32_t at = mark;
        while (at < tables->nominated.count && tables->nominated.items[at].space != directive->space) at++;
        if (directive->position > front->horizon || at < tables->nominated.count) continue;
        array_push(&front->context->arena, &tables->nominated,
                   (Nominated){directive->space, common_namespace(from, directive->space)});
        nominate(front, directive->space->members, from, mark);
    }
}

static Lookup search_outwards(Front *front, Name name, LookupKind kind, bool skips_classes) {
    Tables *tables = front->tables;
    uint32_t mark = tables->nominated.count;
    Lookup result = {0};
    Scope *scope = front->scope ? front->scope : decl_enclosing(front->context_decl, DECL_NAMESPACE)->members;
    for (; scope && !result.found.count; scope = scope_searched_next(scope, name)) {
        front->context->work++;
        if (scope->kind == SCOPE_CLASS) {
            if (skips_classes) continue;
            result = lookup_in_class(front, scope->owner, name, kind);
            if (result.is_dependent && result.naming_class) break;
            result.is_dependent = false;
            continue;
        }
        if (scope->directives) nominate(front, scope, decl_enclosing(scope->owner, DECL_NAMESPACE), mark);
        if (scope->kind != SCOPE_NAMESPACE) {
            if (scope->filter & filter_bit(name)) result.found = find_visible(front, scope, name, kind, UINT32_MAX);
            if (result.found.count) result.found.items[0]->is_referenced = true;
            continue;
        }
        lookup_merge(front, &result, find_visible(front, scope, name, kind, front->horizon));
        for (uint32_t i = mark; i < tables->nominated.count; i++) {
            Nominated nominated = tables->nominated.items[i];
            if (nominated.ancestor == scope->owner)
                lookup_merge(front, &result, find_visible(front, nominated.space->members, name, kind, front->horizon));
        }
    }
    tables->nominated.count = mark;
    return result;
}

Lookup lookup_unqualified(Front *front, Name name, LookupKind kind) {
    return search_outwards(front, name, kind, false);
}
Lookup lookup_operator(Front *front, Name name) { return search_outwards(front, name, LOOKUP_ORDINARY, true); }

static void search_namespace(Front *front, Scope *scope, Name name, LookupKind kind, uint32_t visit, Lookup *result) {
    if (scope->visit == visit) return;
    DeclList found = find_visible(front, scope, name, kind, front->horizon);
    scope->visit = visit;
    lookup_merge(front, result, found);
    for (UsingDirective *directive = scope->directives; directive && !found.count; directive = directive->next)
        if (directive->position <= front->horizon)
            search_namespace(front, directive->space->members, name, kind, visit, result);
}

Lookup lookup_in_namespace(Front *front, Decl *space, Name name, LookupKind kind) {
    Lookup result = {0};
    search_namespace(front, decl_without_alias(space)->members, name, kind, ++front->tables->visit_count, &result);
    return result;
}

Decl *lookup_in_std(Front *front, const char *name) {
    DeclList found =
        scope_find(front, front->tables->std->members, name_from_string(front->context, name), LOOKUP_ORDINARY);
    return found.count == 1 ? found.items[0] : NULL;
}

Name operator_name(Front *front, unsigned token_kind, bool is_array) {
    Name *name = &front->tables->operator_names[is_array][token_kind];
    if (*name) return *name;
    Text text = {.arena = &front->context->arena};
    text_add(&text, token_is_keyword(token_kind) ? "operator " : "operator");
    text_add(&text, token_kind_text(token_kind));
    text_add(&text, is_array                           ? "[]"
                    : token_kind == TOKEN_LEFT_PAREN   ? ")"
                    : token_kind == TOKEN_LEFT_BRACKET ? "]"
                                                       : "");
    return *name = name_intern(front->context, text.bytes, text.length);
}
