// Punctuation and spaces from outside ASCII are named, with what they look like. Other letters may be in names.
// RUN: not brisk-pp -tokens %s > %t.tokens 2> %t.log
// RUN: FileCheck %s --implicit-check-not=error: < %t.log
// RUN: FileCheck %s --check-prefix=TOKENS < %t.tokens
größe 長さ "–" 1–2
// CHECK: error: stray '–' (U+2013) in the program: it is not '-'
// TOKENS: identifier: größe
// TOKENS-NEXT: identifier: 長さ
// TOKENS-NEXT: "–"
// TOKENS-NEXT: : 1{{$}}
// TOKENS-NEXT: : 2{{$}}
int x
// CHECK: pasted.cu:[[@LINE-1]]:4: error: stray U+00A0 in the program: it is not a plain space
f(“a)；
// CHECK: error: stray '“' (U+201C) in the program: it is not '"'
// CHECK: error: stray '；' (U+FF1B) in the program: it is not ';'
a≤b
// CHECK: error: stray '≤' (U+2264) in the program{{$}}
#if 0
“skipped”
#endif
