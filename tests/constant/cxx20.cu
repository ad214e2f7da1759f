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

struct Owner { constexpr virtual ~Owner() {} };
struct Noted : Owner {
    Note note;
    constexpr Noted(int &log) : note{log, 7} {}
    constexpr ~Noted() {}
};
constexpr int deleted() {
    int log = 0;
    delete static_cast<Owner *>(new Noted(log));
    return log;
}
static_assert(deleted() == 7);

#include <compare>
#include <source_location>
#include <string_view>
static_assert(std::string_view("brisk").find('s') == 3 && std::string_view("ab") < "ac" && !__builtin_strncmp("ab", "ac", 1));
constexpr unsigned caller_line(std::source_location place = std::source_location::current()) { return place.line(); }
static_assert(caller_line() == __LINE__ && std::source_location::current().line() == __LINE__);

template <class T> struct Box { T value; bool operator==(const Box &) const = default; };
template <class T> concept Comparable = requires(T value) { value == value; };
static_assert(Comparable<Box<int>> && !Comparable<Box<Tag>>);
struct Old {
    int n;
    constexpr bool operator==(const Old &other) const { return n == other.n; }
    constexpr bool operator<(const Old &other) const { return n < other.n; }
};
struct New { Old old; std::weak_ordering operator<=>(const New &) const = default; };
static_assert(New{1} < New{2} && New{2} >= New{2} && New{3} > New{2});

consteval void require_positive(int n) { if (n <= 0) throw n; }
#ifdef __CUDACC__
__global__ void checked() { require_positive(1); }
#endif
