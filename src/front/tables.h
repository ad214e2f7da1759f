// The tables behind types, lookup and templates. Private to the declaration side of the front end.
#pragma once

#include "front/state.h"

// A set of interned objects, with open addressing. A probe reads only hashes until one matches.
typedef struct {
    uint32_t *hashes; // 0 in an empty slot
    void **slots;
    uint32_t count, capacity;
} InternSet;

typedef struct {
    Type *pattern, *result;
    uint32_t serial;
} SubstitutionMemo;

typedef struct {
    Decl *space;
    Decl *ancestor; // the namespace whose members its own appear to be
} Nominated;

typedef struct Dormant Dormant;
typedef struct DormantGroup DormantGroup;

typedef struct {
    DormantGroup *dormant;
    uint8_t asked_builtins; // a bit for each scope in which the table of built-ins was asked
} NameFacts;

typedef struct Tables {
    TokenList tokens; // of the part that was parsed last
    InternSet types, arguments;
    Map results[RESULT_KIND_COUNT]; // by (template, arguments): those for which the list itself has no room
    Map hidden_friends;             // (namespace, name) to a DeclList
    Map using_access;               // (class, member) to the Access of its using-declaration, plus one
    Map local_numbers;              // (parent, name) to the count of such local entities
    Map local_types;                // function to the DeclList of its classes, closures and enumerations
    Map undeclared;                 // (function, name) to how often it was not found
    Map conversions;                // class to its DeclList
    Map unnamed_spaces;             // namespace to the unnamed one in it
    Map attribute_kinds;            // name to the address of its row of the attribute table, plus one
    SubstitutionMemo *memos;
    uint32_t substitution_count, visit_count;
    Array(NameFacts) names;
    Array(Dormant *) woken;     // but not parsed yet
    uint32_t waking_position;   // of the innermost dormant declaration being parsed
    uint8_t *builtin_snippets;  // a bit for each snippet that was parsed
    Array(Nominated) nominated; // a stack, for the lookups in progress
    Array(TemplateArgument) argument_stack;
    Array(void *) pointer_stack;
    Name operator_names[2][TOKEN_KIND_COUNT];
    Decl *std;
    uint32_t builtin_horizon;   // built-ins see what came before the first declaration of the user's
    Decl *last_declared;        // for an error that is found after a declaration was entered
    Decl *printed_inside;       // whose template parameters give their names to the types being printed
    DeclList waiting_constants; // static members that could not be evaluated inside their class
    DeclList kernels, device_variables, device_functions;
    Map roots;
    bool has_host_templates, has_aligned_member_types;
    bool drops_notes;
    bool reads_host_body; // so a pattern is instantiated despite its errors
    bool has_lost_pack;   // a substitution had to leave a parameter pack in place, though it had its arguments
} Tables;

static inline NameFacts *name_facts(Front *front, Name name) {
    Tables *tables = front->tables;
    if (UNLIKELY(name >= tables->names.count))
        array_extend(&front->context->arena, &tables->names,
                     front->context->names.entries.count + 256 - tables->names.count);
    return &tables->names.items[name];
}

// Lists of unknown length are gathered on a stack, which nested work leaves as it found it.
static inline uint32_t pointer_stack_mark(Front *front) { return front->tables->pointer_stack.count; }
static inline void pointer_stack_push(Front *front, void *item) {
    array_push(&front->context->arena, &front->tables->pointer_stack, item);
}
// Moves what was pushed since `mark` to the arena.
void *pointer_stack_take(Front *front, uint32_t mark, uint32_t *count);

static inline uint32_t argument_stack_mark(Front *front) { return front->tables->argument_stack.count; }
static inline void argument_stack_push(Front *front, TemplateArgument argument) {
    array_push(&front->context->arena, &front->tables->argument_stack, argument);
}
static inline void argument_stack_drop(Front *front, uint32_t mark) { front->tables->argument_stack.count = mark; }
TemplateArguments *argument_stack_take(Front *front, uint32_t mark);

// Runs between keep_begin and keep_end have their errors kept, if they are in a system header.
typedef struct {
    KeptError error, *outer;
    uint32_t error_count;
    bool was_in_system_header;
} Keeper;

void keep_begin(Front *front, Keeper *keeper, bool is_system);
void keep_end(Front *front, Keeper *keeper);
// Marks it invalid, and gives it the error being kept, if there is one.
void decl_invalidate(Front *front, Decl *decl);
// Reports a kept error, even under a trap.
void report_kept_error(Front *front, Decl *decl, SourceLocation use);
