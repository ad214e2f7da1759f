// LLVM's bitstream container: blocks of records, which abbreviations may pack.
#pragma once

#include "base/context.h"

enum { BITCODE_PADDING = 8 }; // readable bytes that must follow a stream's data

typedef enum {
    BITCODE_LITERAL,
    BITCODE_FIXED,
    BITCODE_CHUNKED,
    BITCODE_ARRAY,
    BITCODE_CHAR6,
    BITCODE_BLOB
} BitcodeEncoding;

typedef struct {
    BitcodeEncoding encoding;
    uint64_t value; // the literal, or the width
} BitcodeField;

typedef struct {
    const BitcodeField *fields;
    uint32_t count;
} BitcodeAbbreviation;

typedef Array(BitcodeAbbreviation) BitcodeAbbreviations;

// The blocks that Brisk reads. Others are skipped.
typedef enum {
    BITCODE_BLOCK_INFO = 0,
    BITCODE_BLOCK_MODULE = 8,
    BITCODE_BLOCK_CONSTANTS = 11,
    BITCODE_BLOCK_FUNCTION = 12,
    BITCODE_BLOCK_SYMBOLS = 14,
    BITCODE_BLOCK_ATTACHMENTS = 16,
    BITCODE_BLOCK_TYPES = 17,
    BITCODE_BLOCK_COUNT
} BitcodeBlockKind;

// An array of fixed-width characters that has been stepped over, to be read only if it is needed.
typedef struct {
    const uint8_t *bytes;
    uint64_t position;
    uint32_t length;
    uint8_t width; // 6 means char6
} BitcodeString;

// The file, of which only the parts in use are in memory.
typedef struct {
    Context *context;
    const char *path;
    const uint8_t *image; // null: read from `path`
    uint64_t size;
    BitcodeAbbreviations shared[BITCODE_BLOCK_COUNT]; // from the block of block information
    Array(uint64_t) operands;                         // of the latest record
} BitcodeFile;

// A place within one block.
typedef struct {
    BitcodeFile *file;
    const uint8_t *bytes;
    uint64_t position, end; // in bits from `bytes`
    uint32_t id_width;
    BitcodeAbbreviations abbreviations;
    uint32_t operand_limit; // if not 0, a record that is not abbreviated gives only so many operands
    bool defers_strings;
} BitcodeStream;

typedef enum { BITCODE_END, BITCODE_BLOCK, BITCODE_RECORD } BitcodeEntryKind;

typedef struct {
    BitcodeEntryKind kind;
    uint32_t code; // of a record, or a block's kind
    const uint64_t *operands;
    uint32_t count;
    BitcodeString string; // if the stream defers strings and the record ends in one
} BitcodeEntry;

_Noreturn void bitcode_fail(const BitcodeFile *file, const char *reason);

static inline void bitcode_require(const BitcodeFile *file, bool condition, const char *reason) {
    if (UNLIKELY(!condition)) bitcode_fail(file, reason);
}

// A stream over at most `size` bytes of the file from `offset`, outside any block.
BitcodeStream bitcode_open(BitcodeFile *file, uint64_t offset, uint64_t size);
uint64_t bitcode_read_fixed(BitcodeStream *stream, unsigned width);
// A record's operands are valid until the next one is read. After a BITCODE_BLOCK, call bitcode_enter or bitcode_skip.
BitcodeEntry bitcode_next(BitcodeStream *stream);
// The stream within the block, which `outer` steps over. If the block is not all in memory, both end where that does.
BitcodeStream bitcode_enter(BitcodeStream *outer, uint32_t kind);
void bitcode_skip(BitcodeStream *stream);
// Reads just the block whose header starts at a 32-bit word of the file.
BitcodeStream bitcode_open_block(BitcodeFile *file, uint64_t word, uint32_t kind, uint32_t outer_id_width);
void bitcode_read_block_info(BitcodeStream *outer);
char bitcode_string_at(const BitcodeString *string, uint32_t index);
