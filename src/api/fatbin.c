// Writes a header and then each image, uncompressed, behind a header of its own. A PTX image also carries the options
// that the driver must assemble it with.
#include "api/fatbin.h"
#include <stdlib.h>

typedef struct {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t content_size;
} FatbinHeader;

typedef struct {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t content_size;
    uint32_t compressed_size, options_header_offset;
    uint16_t code_minor, code_major;
    uint32_t architecture;
    uint32_t name_offset, name_size;
    uint64_t flags, reserved, uncompressed_size;
} ImageHeader;

typedef struct {
    uint32_t offset, size;
} OptionsHeader;

enum { KIND_PTX = 1, KIND_CUBIN = 2 };
enum { FLAG_64_BIT = 0x1, FLAG_LINUX = 0x10, FLAG_ARCHITECTURE_SPECIFIC = 0x100000, FLAG_FAMILY_SPECIFIC = 0x200000 };

// Pads with at least one zero byte, since PTX must end in one.
static size_t padded_size(size_t size) { return bits_align_up(size + 1, 8); }

static void add_padded(Text *text, const char *bytes, size_t size) {
    text_add_bytes(text, bytes, size);
    text_add_repeated(text, 0, padded_size(size) - size);
}

static void set_ptx_version(ImageHeader *header, const char *ptx) {
    const char *directive = strstr(ptx, ".version");
    char *dot;
    if (!directive) return;
    header->code_major = (uint16_t)strtoul(directive + strlen(".version"), &dot, 10);
    if (*dot == '.') header->code_minor = (uint16_t)strtoul(dot + 1, NULL, 10);
}

static void add_image(Text *text, const FatbinImage *image, bool relocatable) {
    char suffix = image->architecture.suffix;
    ImageHeader header = {.kind = KIND_CUBIN,
                          .version = 0x101,
                          .header_size = sizeof header,
                          .content_size = padded_size(image->code.size),
                          .code_minor = 8,
                          .code_major = 1,
                          .architecture = image->architecture.number,
                          .flags = FLAG_64_BIT | FLAG_LINUX};
    header.flags |= suffix == 'a' ? FLAG_ARCHITECTURE_SPECIFIC : suffix == 'f' ? FLAG_FAMILY_SPECIFIC : 0;
    if (image->architecture.is_real) {
        text_add_bytes(text, &header, sizeof header);
    } else {
        const char *options = relocatable ? "--compile-only" : "";
        OptionsHeader options_header = {sizeof header + sizeof options_header, (uint32_t)strlen(options)};
        header.kind = KIND_PTX;
        header.options_header_offset = sizeof header;
        header.header_size = options_header.offset + (uint32_t)padded_size(options_header.size);
        set_ptx_version(&header, image->code.data);
        text_add_bytes(text, &header, sizeof header);
        text_add_bytes(text, &options_header, sizeof options_header);
        add_padded(text, options, options_header.size);
    }
    add_padded(text, image->code.data, image->code.size);
}

Bytes fatbin_write(Arena *arena, FatbinImages images, bool relocatable) {
    FatbinHeader header = {0xba55ed50, 1, sizeof header};
    Text text = {.arena = arena};
    text_add_bytes(&text, &header, sizeof header);
    array_for_each (image, &images) add_image(&text, image, relocatable);
    header.content_size = text.length - sizeof header;
    memcpy(text.bytes, &header, sizeof header);
    return bytes_of(&text);
}
