// Dormant declarations. A program names few of the things that its system headers declare, so a declaration there is
// only filed under its name, and parsed when that name is first looked up in its namespace. Specializations, deduction
// guides and definitions of members are filed with the template or class that they belong to.
//
// Whatever has been woken is parsed in the order of the source: before a declaration goes on past a name, every
// earlier one of every woken name is parsed. So it sees just what it would have seen in its place.
#include "front/syntax/parser.h"

struct Dormant {
    Deferred place;
    bool is_extern_c, skips_space_check;
    Dormant *next;
};

// The declarations of one name in one namespace and its inline ones.
struct DormantGroup {
    const Scope *scope;
    Dormant *declarations; // the latest first
    DormantGroup *next;    // of the same name
};

static const Scope *outside_inline(const Scope *scope) {
    while (scope->owner->is_inline) scope = scope->parent;
    return scope;
}

// Where the group is, or would be added.
static DormantGroup **find_group(Front *front, const Scope *scope, Name name) {
    DormantGroup **group = &name_facts(front, name)->dormant;
    while (*group && (*group)->scope != scope) group = &(*group)->next;
    return group;
}

bool parser_leave_dormant(Parser *parser) {
    Front *front = parser->front;
    Outline outline = outline_declaration(front, parser->at);
    if (!outline.name) return false;
    const Scope *scope = outside_inline(front->scope);
    DormantGroup **group = find_group(front, scope, outline.name);
    if (!*group) {
        if (outline.needs_earlier || scope_peek(scope, outline.name).count) return false;
        *group = front_new(front, DormantGroup);
        (*group)->scope = scope;
    }
    Dormant *dormant = arena_allocate(&front->context->arena, sizeof(Dormant));
    *dormant = (Dormant){{parser->at, front->scope, ++front->decl_count, 0, parser->pack},
                         parser->is_extern_c,
                         parser->skips_space_check,
                         (*group)->declarations};
    (*group)->declarations = dormant;
    parser->skips_space_check = false;
    parser_seek(parser, outline.end);
    return true;
}

// ---- The woken ones wait in a heap, the earliest on top.

static bool is_earlier(const Dormant *a, const Dormant *b) { return a->place.horizon < b->place.horizon; }

static void add_woken(Front *front, Dormant *dormant) {
    Tables *tables = front->tables;
    uint32_t at = tables->woken.count;
    array_push(&front->context->arena, &tables->woken, dormant);
    Dormant **heap = tables->woken.items;
    for (; at && is_earlier(dormant, heap[(at - 1) / 2]); at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
    heap[at] = dormant;
}

static Dormant *take_earliest(Tables *tables) {
    Dormant **heap = tables->woken.items, *earliest = heap[0], *last = array_pop(&tables->woken);
    uint32_t at = 0;
    for (uint32_t child; (child = 2 * at + 1) < tables->woken.count; at = child) {
        child += child + 1 < tables->woken.count && is_earlier(heap[child + 1], heap[child]);
        if (!is_earlier(heap[child], last)) break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return earliest;
}

static void parse_dormant(Front *front, const Dormant *dormant) {
    Activity activity;
    Parser parser;
    activity_begin(front, &activity, ACTIVITY_PARSE, dormant->place.scope->owner, 0);
    parser_start_deferred(&parser, front, &dormant->place);
    parser.is_extern_c = dormant->is_extern_c;
    parser.skips_space_check = dormant->skips_space_check;
    parse_guarded_declaration(&parser, PLACE_NAMESPACE);
    activity_end(front, &activity);
}

uint32_t dormant_hold_later(Front *front, uint32_t position) {
    uint32_t limit = front->tables->waking_position;
    front->tables->waking_position = MIN(limit, position);
    return limit;
}

void dormant_release(Front *front, uint32_t limit) {
    Tables *tables = front->tables;
    while (tables->woken.count && tables->woken.items[0]->place.horizon <= limit) {
        const Dormant *dormant = take_earliest(tables);
        tables->waking_position = dormant->place.horizon;
        parse_dormant(front, dormant);
    }
    tables->waking_position = limit;
}

void dormant_wake(Front *front, const Scope *scope, Name name) {
    DormantGroup **group = find_group(front, outside_inline(scope), name);
    if (!*group) return;
    for (Dormant *dormant = (*group)->declarations; dormant; dormant = dormant->next) add_woken(front, dormant);
    *group = (*group)->next;
    dormant_release(front, front->tables->waking_position);
}
