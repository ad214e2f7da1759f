// The rows of the op table (ops.h) that only inline PTX selects.
#pragma once

// Which halves of a source are used.
#define SASS_TEXT_HALVES(position) "{" #position ":||.H0_H0|.H1_H1}"
#define SASS_TEXT_HALF_SOURCES "a" SASS_TEXT_HALVES(74) ", b" SASS_TEXT_HALVES(60)
#define SASS_TEXT_HALF_MODES "{85:|.BF16_V2}{80:|.FTZ}{77:|.SAT}"
#define SASS_TEXT_HMMA "HMMA{78:{75:.1688|.16816}|.1684}{76:.F16|.F32}{82:|.BF16|.TF32|} d, a, b, c"
#define SASS_TEXT_IMMA "IMMA{86:.8816|{75:.16816|.16832}}{76:.U8|.S8}{78:.U8|.S8}{82:|.SAT} d, a.ROW, b.COL, c"
#define SASS_TEXT_TILES ".16{78:.M88|.MT88}{72:|.2|.4|}"
#define SASS_TEXT_FROM_INTEGER "I2F{75:|.F16|||.BF16|||}{84:||{74:.U32|}|{74:.U64|.S64}}" SASS_TEXT_ROUND " d, b"

// clang-format off
#define SASS_ASSEMBLY_OPS(X) \
    /* Halves and bfloats, two to a register. */ \
    X(HADD2,    0x230, HALF, 0, 0, "HADD2{78:|.F32}" SASS_TEXT_HALF_MODES " d, " SASS_TEXT_HALF_SOURCES) \
    X(HMUL2,    0x232, HALF, 0, 0, "HMUL2" SASS_TEXT_HALF_MODES " d, " SASS_TEXT_HALF_SOURCES) \
    X(HFMA2,    0x231, HALF, 0, 0, \
      "HFMA2" SASS_TEXT_HALF_MODES "{79:|.RELU} d, " SASS_TEXT_HALF_SOURCES ", c" SASS_TEXT_HALVES(81)) \
    X(HMNMX2,   0x240, HALF, 0, 0, \
      "HMNMX2{85:|.BF16_V2}{80:|.FTZ}{81:|.NAN}{82:|.XORSIGN} d, " SASS_TEXT_HALF_SOURCES ", x") \
    X(HSETP2,   0x234, HALF, 0, SASS_COMPARISON, \
      "HSETP2{65:|.BF16_V2}" SASS_TEXT_COMPARE "{80:|.FTZ}.AND p, q, " SASS_TEXT_HALF_SOURCES ", x") \
    X(HSET2,    0x233, HALF, 0, SASS_TRUE_X, \
      "HSET2{65:|.BF16_V2}{71:|.BF}" SASS_TEXT_COMPARE "{80:|.FTZ}.AND d, " SASS_TEXT_HALF_SOURCES ", x") \
    X(FMNMX_SIGNED, 0x209, ALU, 0, SASS_BIT(82), "FMNMX{80:|.FTZ}{81:|.NAN}.XORSIGN d, a, b, x") \
    /* Conversions to and from the small formats. */ \
    X(F2FP,     0x23e, ALU, 0, SASS_AT(64, 255), \
      "F2FP{77:|.SATFINITE}{75:|.RELU}{76:.F16|.BF16}.F32.PACK_AB{79:|||.RZ} d, a, b") \
    X(F2FP_TF32, 0x23e, ALU, 0, SASS_AT(64, 255) | SASS_AT(72, 0x24050), \
      "F2FP{77:|.SATFINITE}{75:|.RELU}.TF32.F32.PACK_B{79:|||.RZ} d, b") \
    X(F2FP_BYTES, 0x23e, ALU, 0, SASS_AT(72, 0x48060), \
      "F2FP.SATFINITE{75:|.RELU}{76:.E5M2|.E4M3}.F32.PACK_AB_MERGE_C d, a, b, c") \
    X(F2FP_HALVES, 0x23e, ALU, 0, SASS_AT(64, 255) | SASS_AT(72, 0x20004), \
      "F2FP{75:|.RELU}.F16{73:.E5M2|.E4M3}.UNPACK_B d, b") \
    X(I2F_HALF, 0x306, SPECIAL, 0, 0, SASS_TEXT_FROM_INTEGER) \
    X(I2F64_HALF, 0x312, SPECIAL, 0, 0, SASS_TEXT_FROM_INTEGER) \
    /* Packed integers. */ \
    X(IDP,      0x226, MULTIPLY, 0, 0, \
      "IDP{76:.4A{73:.U8|.S8}|.2A{77:.LO|.HI}{73:.U16|.S16}}{74:.U8|.S8} d, a, b, c") \
    X(VABSDIFF4, 0x215, ALU, 0, SASS_NO_P, "VABSDIFF4{73:.U8|}{75:|.ACC} d, a, b, c") \
    /* Tensor cores. The products have a row for each latency. */ \
    X(HMMA_SHORT, 0x23c, SHORT_TENSOR, SASS_CONVERGENT, 0, SASS_TEXT_HMMA) \
    X(HMMA,     0x23c, TENSOR, SASS_CONVERGENT, 0, SASS_TEXT_HMMA) \
    X(IMMA,     0x237, TENSOR, SASS_CONVERGENT, SASS_BIT(74), SASS_TEXT_IMMA) \
    X(DMMA,     0x23f, SPECIAL, SASS_CONVERGENT, 0, "DMMA{76:.8x8x4|}" SASS_TEXT_ROUND " d, a, b, c") \
    X(LDSM,     0x83b, NEAR, SASS_READS | SASS_CONVERGENT, 0, "LDSM" SASS_TEXT_TILES " d, [ao]") \
    X(STSM,     0x844, NEAR, SASS_WRITES | SASS_CONVERGENT, 0, "STSM" SASS_TEXT_TILES " [ao], b") \
    X(MOVM,     0x23a, NEAR, SASS_CONVERGENT, 0, "MOVM.16.MT88 d, a") \
    /* Asynchronous copies, from A in global memory to B in shared memory. */ \
    X(LDGSTS,   0xfae, FAR, SASS_UPDATES | SASS_ORDERED | SASS_B_AS_D, \
      SASS_AT(64, 63) | SASS_BIT(70) | SASS_BIT(91) | SASS_EVICT_NORMAL | SASS_TRUE_X, \
      "LDGSTS.E{81:.BYPASS|}{71:|.LTC64B|.LTC128B|.LTC256B}" SASS_TEXT_SIZE "{82:|.ZFILL} [b], [a.64], x") \
    X(LDGDEPBAR, 0x9af, FAR, SASS_ORDERED | SASS_COUNTS_GROUP, 0, "LDGDEPBAR") \
    X(DEPBAR,   0x91a, CONTROL, SASS_ORDERED | SASS_EARLY_OFFSET, SASS_BIT(47), "DEPBAR.LE SB0, o") \
    /* Threads. */ \
    X(MATCH,    0x3a1, NEAR, SASS_CONVERGENT, SASS_NO_P | SASS_BIT(79), "MATCH.ANY{73:|.U64} d, a") \
    X(B2R,      0x31c, NEAR, SASS_ORDERED | SASS_CONVERGENT, SASS_NO_P | SASS_BIT(78), "B2R.RESULT d, p") \
    X(ACQBULK,  0x82e, CONTROL, SASS_PINNED, 0, "ACQBULK") /* waits for the grids that this one depends on */ \
    X(PREEXIT,  0x82d, CONTROL, SASS_PINNED, 0, "PREEXIT") /* lets those that depend on it start */ \
    X(NANOSLEEP, 0x35d, CONTROL, SASS_PINNED, SASS_TRUE_X, "NANOSLEEP b")
// clang-format on
