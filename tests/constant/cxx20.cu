// The host compiler agrees with every assertion here.
// RUN: g++ -std=c++20 -w -fsyntax-only -x c++ %s
// RUN: briskcc -std=c++20 -w -ptx %s -o %t.ptx
struct Tag { int tag = 0; constexpr virtual int other() const { return 0; } };
struct Shape { constexpr virtual int sides() const { return 0; } };
struct Square : Tag, Shape {
    int count = 4;
    constexpr int sides() const override { return count; }
};
constexpr Square square;
constexpr const Shape &shape = square;
static_assert(shape.sides() == 4 && (shape.*&Shape::sides)() == 4);

struct Note {
    int &log, digit;
    constexpr ~Note() { log = log * 10 + digit; }
};
constexpr int order() {
    int log = 0;
    {
        Note first{log, 1};
        const Note &second = Note{log, 2};
        Note{log, 3};
    }
    return log;
}
static_assert(order() == 321);

constexpr int later() {
    int value;
    union { int number; float real; } either{1};
    either.real = 2;
    value = (int)either.real;
    return value + __builtin_is_constant_evaluated();
}
static_assert(later() == 3);
consteval int square_of(int n) { return n * n; }
static_assert(square_of(9) == 81);
