// Reads LLVM's bitstream container. Every read is checked against the end of its block, and every count against the
// bits that are left, so that a damaged file can neither be read past its end nor ask for much memory.
#include "bitcode/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { END_BLOCK, ENTER_BLOCK, DEFINE_ABBREVIATION, PLAIN_RECORD, FIRST_ABBREVIATION };
enum { TOP_ID_WIDTH = 2, INFO_SET_BLOCK = 1, WIDEST_FIELD = 32 };

static const char char6[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

void bitcode_fail(const BitcodeFile *file, const char *reason) {
    diagnostic_fatal(file->context, 0, "cannot read the CUDA math library '%s': %s", file->path, reason);
}

// The file is opened for each part, so that no descriptor is open when the compile is abandoned.
static size_t read_part(BitcodeFile *file, uint8_t *buffer, uint64_t offset, size_t size) {
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
    ssize_t count = descriptor < 0 ? -1 : pread(descriptor, buffer, size, (off_t)offset);
    int cause = errno;
    if (descriptor >= 0) close(descriptor);
    if (count < 0) bitcode_fail(file, strerror_r(cause, (char[128]){0}, 128));
    return (size_t)count;
}

BitcodeStream bitcode_open(BitcodeFile *file, uint64_t offset, uint64_t size) {
    bitcode_require(file, offset <= file->size, "an offset lies outside the file");
    size = MIN(size, file->size - offset);
    uint8_t *bytes = arena_allocate(&file->context->arena, size + BITCODE_PADDING);
    if (file->image)
        memcpy(bytes, file->image + offset, size);
    else
        size = read_part(file, bytes, offset, size);
    memset(bytes + size, 0, BITCODE_PADDING);
    return (BitcodeStream){.file = file, .bytes = bytes, .end = size * 8, .id_width = TOP_ID_WIDTH};
}

// At least 57 bits from the position on.
static inline uint64_t peek(const uint8_t *bytes, uint64_t position) {
    uint64_t word;
    memcpy(&word, bytes + position / 8, sizeof word);
    return word >> position % 8;
}

static inline void advance(BitcodeStream *stream, uint64_t bits) {
    stream->position += bits;
    bitcode_require(stream->file, stream->position <= stream->end, "a block ends too early");
}

static inline uint64_t read_fixed(BitcodeStream *stream, unsigned width) {
    uint64_t value = peek(stream->bytes, stream->position) & (((uint64_t)1 << width) - 1);
    advance(stream, width);
    return value;
}

uint64_t bitcode_read_fixed(BitcodeStream *stream, unsigned width) { return read_fixed(stream, width); }

static inline uint64_t read_variable(BitcodeStream *stream, unsigned width) {
    uint64_t more = (uint64_t)1 << (width - 1), chunk = read_fixed(stream, width), value = chunk & (more - 1);
    if (LIKELY(!(chunk & more))) return chunk;
    for (unsigned shift = width - 1; chunk & more; shift += width - 1) {
        bitcode_require(stream->file, shift < 64, "a number is too long");
        chunk = read_fixed(stream, width);
        value |= (chunk & (more - 1)) << shift;
    }
    return value;
}

static inline uint32_t read_count(BitcodeStream *stream, unsigned width) {
    uint64_t count = read_variable(stream, width);
    bitcode_require(stream->file, count <= stream->end - stream->position && count < UINT32_MAX / 2,
                    "a count is too large");
    return (uint32_t)count;
}

static void align_to_word(BitcodeStream *stream) { advance(stream, -stream->position % 32); }

static BitcodeAbbreviation read_abbreviation(BitcodeStream *stream) {
    uint32_t count = read_count(stream, 5);
    BitcodeField *fields = arena_new_array(&stream->file->context->arena, BitcodeField, count);
    for (uint32_t i = 0; i < count; i++) {
        bool is_element = i && fields[i - 1].encoding == BITCODE_ARRAY, is_valid = !is_element;
        if (read_fixed(stream, 1)) {
            fields[i].value = read_variable(stream, 8);
        } else {
            BitcodeEncoding encoding = fields[i].encoding = (BitcodeEncoding)read_fixed(stream, 3);
            if (encoding == BITCODE_FIXED || encoding == BITCODE_CHUNKED) {
                fields[i].value = read_variable(stream, 5);
                is_valid = fields[i].value <= WIDEST_FIELD && (encoding == BITCODE_FIXED || fields[i].value > 1);
            } else {
                is_valid = encoding == BITCODE_CHAR6 || (encoding == BITCODE_ARRAY && i && i + 2 == count) ||
                           (encoding == BITCODE_BLOB && i && i + 1 == count && !is_element);
            }
        }
        bitcode_require(stream->file, is_valid, "an abbreviation is invalid");
    }
    bitcode_require(stream->file, count, "an abbreviation is empty");
    return (BitcodeAbbreviation){fields, count};
}

static inline uint64_t read_field(BitcodeStream *stream, const BitcodeField *field) {
    switch (field->encoding) {
    case BITCODE_LITERAL: return field->value;
    case BITCODE_FIXED: return read_fixed(stream, (unsigned)field->value);
    case BITCODE_CHUNKED: return read_variable(stream, (unsigned)field->value);
    default: return (uint64_t)char6[read_fixed(stream, 6)];
    }
}

static inline uint64_t *reserve_operands(BitcodeStream *stream, uint32_t count) {
    BitcodeFile *file = stream->file;
    array_reserve(&file->context->arena, &file->operands, (size_t)count + 1);
    return file->operands.items;
}

static void read_array(BitcodeStream *stream, const BitcodeField *element, BitcodeEntry *entry) {
    uint32_t length = read_count(stream, 6);
    unsigned width = element->encoding == BITCODE_CHAR6   ? 6
                     : element->encoding == BITCODE_FIXED ? (unsigned)element->value
                                                          : 0;
    if (stream->defers_strings && (element->encoding == BITCODE_CHAR6 || width == 7 || width == 8)) {
        entry->string = (BitcodeString){stream->bytes, stream->position, length, (uint8_t)width};
        advance(stream, (uint64_t)length * width);
        return;
    }
    stream->file->operands.count = entry->count;
    uint64_t *operands = reserve_operands(stream, entry->count + length);
    for (uint32_t i = 0; i < length; i++) operands[entry->count++] = read_field(stream, element);
}

static void read_abbreviated(BitcodeStream *stream, BitcodeAbbreviation abbreviation, BitcodeEntry *entry) {
    uint64_t *operands = reserve_operands(stream, abbreviation.count);
    entry->code = (uint32_t)read_field(stream, abbreviation.fields);
    for (const BitcodeField *field = abbreviation.fields + 1; field < abbreviation.fields + abbreviation.count;
         field++) {
        if (field->encoding == BITCODE_ARRAY) {
            read_array(stream, ++field, entry);
        } else if (field->encoding == BITCODE_BLOB) {
            uint32_t length = read_count(stream, 6);
            align_to_word(stream);
            advance(stream, bits_align_up(length, 4) * 8);
        } else {
            operands[entry->count++] = read_field(stream, field);
        }
    }
}

// Numbers in chunks of six bits, most of which have only one, so that up to nine can be stepped over at once.
static void skip_numbers(BitcodeStream *stream, uint32_t count) {
    const uint64_t continuation_bits = 0x20820820820820;
    while (count) {
        uint32_t run =
            MIN(bits_trailing_zeros(peek(stream->bytes, stream->position) & continuation_bits) / 6, MIN(count, 9));
        if (run)
            advance(stream, 6 * (uint64_t)run);
        else
            read_variable(stream, 6);
        count -= MAX(run, 1);
    }
}

static void read_plain(BitcodeStream *stream, BitcodeEntry *entry) {
    entry->code = (uint32_t)read_variable(stream, 6);
    uint32_t count = read_count(stream, 6), kept = stream->operand_limit ? MIN(count, stream->operand_limit) : count;
    uint64_t *restrict operands = reserve_operands(stream, kept);
    BitcodeStream local = {stream->file, stream->bytes, stream->position, stream->end}; // stays in registers
    for (uint32_t i = 0; i < kept; i++) operands[i] = read_variable(&local, 6);
    stream->position = local.position;
    skip_numbers(stream, count - kept);
    entry->count = kept;
}

// Abbreviations that the block defines are added to `defined`.
static BitcodeEntry next_entry(BitcodeStream *stream, BitcodeAbbreviations *defined) {
    BitcodeFile *file = stream->file;
    uint64_t id = read_fixed(stream, stream->id_width);
    for (; id == DEFINE_ABBREVIATION; id = read_fixed(stream, stream->id_width))
        array_push(&file->context->arena, defined, read_abbreviation(stream));
    if (id == END_BLOCK) return (BitcodeEntry){BITCODE_END};
    if (id == ENTER_BLOCK) return (BitcodeEntry){BITCODE_BLOCK, (uint32_t)read_variable(stream, 8)};
    BitcodeEntry entry = {BITCODE_RECORD};
    if (id == PLAIN_RECORD) {
        read_plain(stream, &entry);
    } else {
        bitcode_require(file, id - FIRST_ABBREVIATION < stream->abbreviations.count, "an abbreviation is not defined");
        read_abbreviated(stream, stream->abbreviations.items[id - FIRST_ABBREVIATION], &entry);
    }
    entry.operands = file->operands.items;
    file->context->work++;
    return entry;
}

BitcodeEntry bitcode_next(BitcodeStream *stream) { return next_entry(stream, &stream->abbreviations); }

static void start_block(BitcodeStream *stream, uint32_t kind, uint64_t id_width) {
    BitcodeFile *file = stream->file;
    bitcode_require(file, id_width >= TOP_ID_WIDTH && id_width <= WIDEST_FIELD, "a block is invalid");
    stream->id_width = (uint32_t)id_width;
    stream->operand_limit = 0;
    stream->abbreviations = (BitcodeAbbreviations){0};
    if (kind < BITCODE_BLOCK_COUNT)
        array_append(&file->context->arena, &stream->abbreviations, file->shared[kind].items, file->shared[kind].count);
}

BitcodeStream bitcode_enter(BitcodeStream *outer, uint32_t kind) {
    uint64_t id_width = read_variable(outer, 4);
    align_to_word(outer);
    uint64_t length = read_fixed(outer, 32) * 32;
    BitcodeStream inner = *outer;
    inner.end = outer->position = MIN(outer->position + length, outer->end);
    start_block(&inner, kind, id_width);
    return inner;
}

void bitcode_skip(BitcodeStream *stream) { bitcode_enter(stream, BITCODE_BLOCK_COUNT); }

BitcodeStream bitcode_open_block(BitcodeFile *file, uint64_t word, uint32_t kind, uint32_t outer_id_width) {
    enum { HEADER_SIZE = 8, USUAL_SIZE = 4096 };
    BitcodeStream outer = bitcode_open(file, word * 4, USUAL_SIZE);
    if (outer.end >= (uint64_t)HEADER_SIZE * 8) {
        uint64_t size = HEADER_SIZE + (uint64_t)(uint32_t)peek(outer.bytes, 32) * 4;
        if (size > USUAL_SIZE) outer = bitcode_open(file, word * 4, size);
    }
    outer.id_width = outer_id_width;
    BitcodeEntry entry = bitcode_next(&outer);
    bitcode_require(file, entry.kind == BITCODE_BLOCK && entry.code == kind, "an offset does not lead to its block");
    return bitcode_enter(&outer, kind);
}

void bitcode_read_block_info(BitcodeStream *outer) {
    BitcodeStream stream = bitcode_enter(outer, BITCODE_BLOCK_INFO);
    BitcodeAbbreviations unused = {0}, *defined = &unused;
    for (BitcodeEntry entry; (entry = next_entry(&stream, defined)).kind;) {
        if (entry.kind == BITCODE_BLOCK)
            bitcode_skip(&stream);
        else if (entry.code == INFO_SET_BLOCK && entry.count)
            defined = entry.operands[0] < BITCODE_BLOCK_COUNT ? &stream.file->shared[entry.operands[0]] : &unused;
    }
}

char bitcode_string_at(const BitcodeString *string, uint32_t index) {
    uint64_t code = peek(string->bytes, string->position + (uint64_t)index * string->width) & bits_mask(string->width);
    return string->width == 6 ? char6[code] : (char)code;
}
