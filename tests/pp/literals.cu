// RUN: brisk-pp -values %s | FileCheck %s --match-full-lines
1'000 0x1Full 017 0b101u 18446744073709551615 12_km
// CHECK:      1000 suffix 0
// CHECK-NEXT: 31 unsigned suffix 2
// CHECK-NEXT: 15 suffix 0
// CHECK-NEXT: 5 unsigned suffix 0
// CHECK-NEXT: 18446744073709551615 suffix 0
// CHECK-NEXT: 12 suffix 0 _km
0.1f 1e1 09.5 0x1.8p1 1.00000005960464477539062500001f
// CHECK-NEXT: 0x1.99999ap-4 suffix 4
// CHECK-NEXT: 0x1.4p+3 suffix 0
// CHECK-NEXT: 0x1.3p+3 suffix 0
// CHECK-NEXT: 0x1.8p+1 suffix 0
// CHECK-NEXT: 0x1.000002p+0 suffix 4
'\n' '\xff' 'ab' u'µ' U'\U0001F600'
// CHECK-NEXT: character 10
// CHECK-NEXT: character -1
// CHECK-NEXT: character 24930
// CHECK-NEXT: character 181
// CHECK-NEXT: character 128512
"µ\u00b5\0011" u"😀" R"x(\n)")x"
// CHECK-NEXT: string c2 b5 c2 b5 01 31 end
// CHECK-NEXT: string 3d d8 00 de end
// CHECK-NEXT: string 5c 6e 29 22 end
