// Names and labels in PTX's nested scopes. Closing a scope only marks it; a lookup steps over the bindings of closed
// scopes and forgets them. The registers of a range such as %r<900> come into being on first use.
#include "ptx/parse/parser.h"

enum { SCOPE_DEPTH_LIMIT = 256 };

void ptx_open_scope(PtxParser *parser) {
    uint32_t depth = parser->scopes.items[parser->scope].depth + 1;
    if (depth > SCOPE_DEPTH_LIMIT)
        ptx_fail_at(parser, parser->token.text.start, "blocks are nested more than %d deep", SCOPE_DEPTH_LIMIT);
    array_push(parser->arena, &parser->scopes, (PtxScope){.parent = parser->scope, .depth = depth});
    parser->scope = parser->scopes.count - 1;
}

void ptx_close_scope(PtxParser *parser) {
    parser->scopes.items[parser->scope].is_closed = true;
    parser->scope = parser->scopes.items[parser->scope].parent;
}

static uint32_t first_in_scope(const PtxParser *parser, uint32_t binding) {
    while (binding && parser->scopes.items[parser->bindings.items[binding].scope].is_closed)
        binding = parser->bindings.items[binding].shadowed;
    return binding;
}

static uint32_t find_binding(PtxParser *parser, PtxText text, bool is_range) {
    Name name = name_find(parser->context, text.start, text.length);
    if (!name || !parser->names.count) return 0;
    MapEntry *entry = map_probe(&parser->names, map_pair_key(is_range, name));
    entry->value = first_in_scope(parser, (uint32_t)entry->value);
    return (uint32_t)entry->value;
}

static void add_binding(PtxParser *parser, PtxText text, PtxBinding binding) {
    if (parser->error->message) return;
    Name name = name_intern(parser->context, text.start, text.length);
    uint64_t *latest = map_slot(parser->arena, &parser->names, map_pair_key(binding.range_count != 0, name));
    binding.scope = parser->scope;
    binding.shadowed = first_in_scope(parser, (uint32_t)*latest);
    if (binding.shadowed && parser->bindings.items[binding.shadowed].scope == parser->scope)
        ptx_fail_at(parser, text.start, "'%.*s' is declared twice", (int)text.length, text.start);
    *latest = parser->bindings.count;
    array_push(parser->arena, &parser->bindings, binding);
    if (parser->is_statement && binding.meaning.kind == PTX_OPERAND_REGISTER && !binding.range_count)
        parser->function->registers.items[binding.meaning.index].name = name;
}

void ptx_bind(PtxParser *parser, PtxText name, PtxOperand meaning) {
    if (!ptx_text_is(name, "_")) add_binding(parser, name, (PtxBinding){.meaning = meaning});
}

void ptx_bind_range(PtxParser *parser, PtxText prefix, uint64_t count, PtxType type) {
    if (count) add_binding(parser, prefix, (PtxBinding){.range_count = count, .range_type = type});
}

PtxOperand ptx_new_register(PtxParser *parser, PtxType type) {
    array_push(parser->arena, &parser->function->registers, (PtxRegister){.type = type});
    return (PtxOperand){.kind = PTX_OPERAND_REGISTER, .index = parser->function->registers.count - 1};
}

// Splits %r12 into %r and 12. False if the name does not end in a number of at most nine digits.
static bool split_number(PtxText name, PtxText *prefix, uint32_t *number) {
    uint32_t length = name.length, scale = 1;
    for (*number = 0; length > 1 && name.start[length - 1] >= '0' && name.start[length - 1] <= '9'; scale *= 10) {
        if (name.length - length == 9) return false;
        *number += (uint32_t)(name.start[--length] - '0') * scale;
    }
    *prefix = (PtxText){name.start, length};
    return length < name.length;
}

bool ptx_look_up(PtxParser *parser, PtxText name, PtxOperand *meaning) {
    PtxText prefix;
    uint32_t number, range = 0;
    if (split_number(name, &prefix, &number)) {
        if (parser->is_statement && ptx_text_is(prefix, "%")) {
            *meaning = (PtxOperand){.kind = PTX_OPERAND_REGISTER, .index = number};
            return number < parser->operand_count;
        }
        range = find_binding(parser, prefix, true);
        while (range && number >= parser->bindings.items[range].range_count)
            range = first_in_scope(parser, parser->bindings.items[range].shadowed);
    }
    uint32_t plain = find_binding(parser, name, false);
    if (range <= plain) {
        *meaning = parser->bindings.items[plain].meaning;
        return plain != 0;
    }
    uint64_t *slot = map_slot(parser->arena, &parser->range_registers, map_pair_key(range, number));
    if (!*slot) *slot = ptx_new_register(parser, parser->bindings.items[range].range_type).index + 1;
    *meaning = (PtxOperand){.kind = PTX_OPERAND_REGISTER, .index = (uint32_t)*slot - 1};
    return true;
}

void ptx_export_registers(PtxParser *parser) {
    for (uint32_t i = 1; i < parser->bindings.count; i++) {
        const PtxBinding *binding = &parser->bindings.items[i];
        bool is_scalar = binding->meaning.kind == PTX_OPERAND_REGISTER && !binding->range_count;
        if (!parser->scopes.items[binding->scope].is_closed) {
            if (!is_scalar) ptx_fail_at(parser, parser->end, "a declaration outlives its statement");
        } else if (is_scalar && parser->function->registers.items[binding->meaning.index].type) {
            parser->function->registers.items[binding->meaning.index].name = 0;
        }
    }
}

void ptx_define_label(PtxParser *parser, PtxText name) {
    PtxFunction *function = parser->function;
    uint64_t key = map_pair_key(parser->scope, name_intern(parser->context, name.start, name.length));
    if (map_get(&parser->labels, key))
        ptx_fail_at(parser, name.start, "label '%.*s' is defined twice", (int)name.length, name.start);
    array_push(parser->arena, &function->labels, (PtxLabel){name, function->instructions.count});
    map_put(parser->arena, &parser->labels, key, function->labels.count);
}

void ptx_use_label(PtxParser *parser, PtxOperand *operand, PtxText name) {
    *operand = (PtxOperand){.kind = PTX_OPERAND_LABEL};
    array_push(parser->arena, &parser->label_uses, (PtxLabelUse){operand, name, parser->scope});
}

void ptx_resolve_labels(PtxParser *parser) {
    array_for_each (use, &parser->label_uses) {
        Name name = name_find(parser->context, use->name.start, use->name.length);
        uint64_t label = 0;
        for (uint32_t scope = use->scope; scope && !label; scope = parser->scopes.items[scope].parent)
            label = map_get(&parser->labels, map_pair_key(scope, name));
        if (!label)
            ptx_fail_at(parser, use->name.start, "unknown label '%.*s'", (int)use->name.length, use->name.start);
        use->operand->index = (uint32_t)label - 1;
    }
    parser->label_uses.count = 0;
}
