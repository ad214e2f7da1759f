// The report as one JSON object on one line; docs/explain.md describes its fields. The result is valid UTF-8 whatever
// the source's encoding, and holds no '<', so that it can stand inside the page's script element.
#include "explain/report.h"
#include "opt/optimizer.h"

enum {
    FINEST_SHARE = 4096, // the tree leaves out nodes smaller than this part of their function
    MOST_LINES = 4096,   // of one function; the heaviest are kept
    NEIGHBOUR_LINES = 3, // the page shows these around each line that the report names
    LONGEST_LINE = 400,
};

typedef struct {
    ExplainReport *report;
    Text *text;
    Map is_named; // by line
} Writer;

// 0 if the bytes do not start with a well-formed character.
static size_t character_length(const uint8_t *bytes, size_t available) {
    uint8_t lead = bytes[0];
    if (lead < 0x80) return 1;
    size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc2 || lead > 0xf4 || length > available) return 0;
    if (bytes[1] < (lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80)) return 0;
    if (bytes[1] > (lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf)) return 0;
    for (size_t i = 2; i < length; i++)
        if ((bytes[i] & 0xc0) != 0x80) return 0;
    return length;
}

static void add_quoted(Text *text, const char *string, size_t size) {
    text_add_char(text, '"');
    for (const uint8_t *at = (const uint8_t *)string, *end = at + size; at < end;) {
        size_t length = character_length(at, (size_t)(end - at));
        if (*at == '"' || *at == '\\')
            text_format(text, "\\%c", *at);
        else if (!length || *at < ' ' || *at == '<')
            text_format(text, "\\u%04x", length ? *at : 0xfffd);
        else
            text_add_bytes(text, at, length);
        at += MAX(length, 1);
    }
    text_add_char(text, '"');
}

// Starts a member of an object, or with no key an element of an array.
static void begin(Writer *self, const char *key) {
    char last = self->text->bytes[self->text->length - 1];
    if (last != '{' && last != '[') text_add_char(self->text, ',');
    if (key) text_format(self->text, "\"%s\":", key);
}

static void put(Writer *self, const char *key, const char *raw) {
    begin(self, key);
    text_add(self->text, raw);
}

static void end(Writer *self, char bracket) { text_add_char(self->text, bracket); }

static void put_number(Writer *self, const char *key, uint64_t value) {
    begin(self, key);
    text_add_unsigned(self->text, value);
}

// A null string is left out.
static void put_string(Writer *self, const char *key, const char *value) {
    if (!value) return;
    begin(self, key);
    add_quoted(self->text, value, strlen(value));
}

static void put_place(Writer *self, ExplainLineId id) {
    if (!id) return;
    const ExplainLine *line = &self->report->lines.items[id];
    put_string(self, "file", name_text(self->report->context, line->path));
    put_number(self, "line", line->number);
    map_put(&self->report->context->arena, &self->is_named, id, true);
}

static void put_node(Writer *self, const ExplainNode *node) {
    static const char *const kinds[] = {"function", "call", "loop", "line"};
    put_string(self, "kind", kinds[node->kind]);
    if (node->callee) put_string(self, "name", explain_function_name(self->report, node->callee));
    put_place(self, node->line);
    if (node->count) put_number(self, "count", node->count);
    put_number(self, "instructions", node->size);
}

static void put_tree(Writer *self, const ExplainFunction *function) {
    uint32_t *positions = arena_new_array(&self->report->context->arena, uint32_t, function->nodes.count), count = 0;
    put(self, "tree", "[");
    array_for_each (node, &function->nodes) {
        if (node->size * FINEST_SHARE < function->size) continue;
        put(self, NULL, "{");
        if (count) put_number(self, "parent", positions[node->parent]);
        positions[node - function->nodes.items] = count++;
        put_node(self, node);
        end(self, '}');
    }
    end(self, ']');
}

static void put_growth(Writer *self, const ExplainFunction *function) {
    put(self, "growth", "[");
    array_for_each (growth, &function->growth) {
        if (growth->total.size * FINEST_SHARE < function->size) break;
        put(self, NULL, "{");
        put_node(self, &growth->total);
        put_string(self, "advice", growth->advice);
        end(self, '}');
    }
    end(self, ']');
}

static void put_lines(Writer *self, const ExplainFunction *function) {
    put(self, "lines", "[");
    for (uint32_t i = 0; i < MIN(function->costs.count, MOST_LINES); i++) {
        const ExplainCost *cost = &function->costs.items[i];
        if (!cost->line) continue;
        put(self, NULL, "{");
        put_place(self, cost->line);
        put_number(self, "instructions", cost->size);
        put_number(self, "own_instructions", cost->own_size);
        put_number(self, "live_registers", cost->live_registers);
        put_number(self, "spilled_values", cost->spilled_values);
        end(self, '}');
    }
    end(self, ']');
}

static void put_findings(Writer *self, const ExplainFunction *function) {
    static const struct {
        const char *kind, *weight;
    } names[] = {{"local_memory", "bytes"}, {"spill", "values"}, {"not_inlined", "instructions"}, {"not_unrolled"}};
    put(self, "findings", "[");
    array_for_each (finding, &function->findings) {
        put(self, NULL, "{");
        put_string(self, "kind", names[finding->kind].kind);
        put_string(self, "name", finding->subject);
        put_place(self, finding->line);
        if (names[finding->kind].weight) put_number(self, names[finding->kind].weight, finding->weight);
        put_string(self, "summary", finding->summary);
        put_string(self, "reason", finding->reason);
        put_string(self, "advice", finding->advice);
        if (finding->cause) {
            put(self, "cause", "{");
            put_place(self, finding->cause);
            end(self, '}');
        }
        end(self, '}');
    }
    end(self, ']');
}

static void put_function(Writer *self, const ExplainFunction *function) {
    put_string(self, "name", explain_function_name(self->report, function->source->id));
    put_string(self, "symbol", name_text(self->report->context, function->source->name));
    put_place(self, function->line);
    put_number(self, "instructions", function->size);
    put_number(self, "live_registers", function->live_registers);
    put(self, "pressure_is_measured", function->is_pressure_measured ? "true" : "false");
    put_growth(self, function);
    put_findings(self, function);
    put_lines(self, function);
    put_tree(self, function);
}

static void put_occupancy(Writer *self, const char *key, ExplainOccupancy occupancy) {
    put(self, key, "{");
    put_number(self, "threads", occupancy.threads);
    put_number(self, "blocks", occupancy.blocks);
    put_number(self, "warps", occupancy.warps);
    put_number(self, "most_warps", occupancy.most_warps);
    put_string(self, "limit", explain_limit_names[occupancy.limit]);
    end(self, '}');
}

static void put_kernel(Writer *self, const ExplainKernel *kernel) {
    put(self, NULL, "{");
    put_function(self, kernel->function);
    put_number(self, "total_instructions", kernel->size);
    put(self, "assembled", kernel->is_assembled ? "true" : "false");
    put_number(self, "registers", kernel->registers);
    put_number(self, "spill_bytes", kernel->spill_bytes);
    put_number(self, "local_bytes", kernel->local_bytes);
    put_number(self, "shared_bytes", kernel->shared_bytes);
    put(self, "calls", "[");
    array_for_each (callee, &kernel->reached)
        put_string(self, NULL, name_text(self->report->context, (*callee)->source->name));
    end(self, ']');
    if (kernel->usual.threads) put_occupancy(self, "occupancy", kernel->usual);
    put_string(self, "occupancy_advice", kernel->occupancy_advice);
    put(self, "occupancy_by_block_size", "[");
    array_for_each (occupancy, &kernel->occupancy) put_occupancy(self, NULL, *occupancy);
    end(self, ']');
    end(self, '}');
}

static void put_phases(Writer *self) {
    put(self, "phases", "[");
    array_for_each (phase, &self->report->input->phases) {
        put(self, NULL, "{");
        put_string(self, "name", phase->name);
        put_number(self, "microseconds", (uint64_t)(phase->seconds * 1e6));
        put_number(self, "bytes", phase->bytes);
        end(self, '}');
    }
    end(self, ']');
}

static void name_neighbours(Writer *self, ExplainLineId id) {
    ExplainReport *report = self->report;
    SourcePosition position = source_position(report->context, report->lines.items[id].location);
    const SourceFile *file = position.file;
    uint32_t index = 0, start = (uint32_t)(position.line_text - file->text);
    for (uint32_t step = 1U << bits_log2(file->line_starts.count); step; step /= 2)
        if (index + step < file->line_starts.count && file->line_starts.items[index + step] <= start) index += step;
    uint32_t end = MIN(index + NEIGHBOUR_LINES + 1, file->line_starts.count);
    for (uint32_t i = index - MIN(index, NEIGHBOUR_LINES); i < end; i++) {
        ExplainLineId near = explain_line(report, file->start + file->line_starts.items[i]);
        if (file->line_starts.items[i] < file->length) map_put(&report->context->arena, &self->is_named, near, true);
    }
}

// Each line is [file, number, text].
static void put_source(Writer *self) {
    ExplainReport *report = self->report;
    Map named = self->is_named;
    self->is_named = (Map){0};
    for (ExplainLineId id = 1, count = report->lines.count; id < count; id++)
        if (map_get(&named, id)) name_neighbours(self, id);
    put(self, "source", "[");
    for (ExplainLineId id = 1; id < report->lines.count; id++) {
        if (!map_get(&self->is_named, id)) continue;
        SourcePosition position = source_position(report->context, report->lines.items[id].location);
        put(self, NULL, "[");
        put_string(self, NULL, name_text(report->context, position.path));
        put_number(self, NULL, position.line);
        begin(self, NULL);
        add_quoted(self->text, position.line_text, MIN(position.line_length, LONGEST_LINE));
        end(self, ']');
    }
    end(self, ']');
}

void explain_write_json(ExplainReport *report, bool has_source, Text *text) {
    Writer self = {report, text};
    text_add_char(text, '{');
    put_string(&self, "target", report->target);
    put_number(&self, "instruction_cache", OPT_CACHE_SIZE);
    put(&self, "kernels", "[");
    array_for_each (kernel, &report->kernels) put_kernel(&self, kernel);
    end(&self, ']');
    put(&self, "functions", "[");
    for (IrFunctionId id = 1; id < report->input->module->functions.count; id++) {
        const ExplainFunction *function = &report->functions[id];
        if (!function->source || function->source->is_kernel) continue;
        put(&self, NULL, "{");
        put_function(&self, function);
        end(&self, '}');
    }
    end(&self, ']');
    put_phases(&self);
    if (has_source) put_source(&self);
    text_add(text, "}\n");
}
