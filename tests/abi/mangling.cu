// The names are those that nvcc 13.0 gives.
// RUN: briskcc -w -ptx %s -o - | FileCheck %s
// RUN: %if nvcc %{ nvcc -w -ptx %s -o %t.ptx && FileCheck %s < %t.ptx %}
namespace outer {
struct Item { enum Kind {}; };
template <class T, int N = 2> struct Box { struct Lid {}; static const int size = N; };
inline namespace v1 { struct Versioned {}; }
template <class T> __device__ T pass(T);
__global__ void nested(Item, Item *, const Item *, Item::Kind, Versioned) {}
} // namespace outer
namespace std {
template <bool, class T = void> struct when {};
template <class T> struct when<true, T> { typedef T type; };
template <class T> struct is_small { static const bool value = true; };
} // namespace std
typedef struct { int x; } Unnamed;
struct Holder { static const int count = 1; int member; using Self = Holder; void method() const; };
enum class Color : char { red, green };
template <int> struct Number {};
template <class T> using Pointer = T *;
template <class T> constexpr int one() { return 1; }
__device__ int variable;
__device__ void function() {}

__global__ void none() {}
__global__ void numbers(bool, char, signed char, unsigned char, short, unsigned short, unsigned, long, unsigned long long, wchar_t, char16_t, __int128, double, decltype(nullptr)) {}
__global__ void pointers(const float *__restrict__, float *__restrict__ *, const volatile int *, const int (*)[3][4], void (*)(int &, int &&, ...), void (*)() noexcept) {}
__global__ void members(int Holder::*, void (Holder::*)() const, void (Holder::*)(), void (*)(), Unnamed, float4, dim3) {}
__global__ void classes(outer::Box<outer::Box<int>>, outer::Box<int>::Lid, outer::Box<float, -3> *, std::is_small<int>, std::is_small<char>) {}

template <class T, T Value> __global__ void value(T) {}
template __global__ void value<Color, Color::green>(Color);
template __global__ void value<long, -5>(long);
template __global__ void value<bool, true>(bool);
template <int *P, void (*F)(), int Holder::*M, decltype(nullptr) N> __global__ void addresses() {}
template __global__ void addresses<&variable, function, &Holder::member, nullptr>();
template __global__ void addresses<nullptr, nullptr, nullptr, nullptr>();
template <template <class, int> class C, class... Ts> __global__ void packs(C<int, sizeof...(Ts)>, Pointer<const Ts>...) {}
template __global__ void packs<outer::Box>(outer::Box<int, 0>);
template __global__ void packs<outer::Box, int, Holder>(outer::Box<int, 2>, const int *, const Holder *);
template <class T, int N> __global__ void arrays(T (*)[N], typename outer::Box<T, N + 1>::Lid *, outer::Box<T> *) {}
template __global__ void arrays<float, 3>(float (*)[3], outer::Box<float, 4>::Lid *, outer::Box<float> *);
template <class T> __global__ typename std::when<!std::is_small<T>::value || sizeof(T) < 8>::type enabled(T) {}
template __global__ void enabled<int>(int);
template <class T> __global__ void qualified(Number<T::count> *, Number<T::Self::count> *, Number<outer::Box<T>::size> *, Number<one<T>()> *) {}
template __global__ void qualified<Holder>(Number<1> *, Number<1> *, Number<2> *, Number<1> *);
template <class T> __global__ void expressions(T a, decltype(a.member), decltype(outer::pass(a)), decltype(T()), Number<(int)T::count ? Holder::count : 2> *) {}
template __global__ void expressions<Holder>(Holder, int, Holder, Holder, Number<1> *);

// CHECK-DAG: .entry _Z4nonev(
// CHECK-DAG: .entry _Z7numbersbcahstjlywDsndDn(
// CHECK-DAG: .entry _Z8pointersPKfPrPfPVKiPA3_A4_KiPFvRiOizEPDoFvvE(
// CHECK-DAG: .entry _Z7membersM6HolderiMS_KFvvEMS_FvvEPFvvE7Unnamed6float44dim3(
// CHECK-DAG: .entry _Z7classesN5outer3BoxINS0_IiLi2EEELi2EEENS1_3LidEPNS0_IfLin3EEESt8is_smallIiES6_IcE(
// CHECK-DAG: .entry _Z5valueI5ColorLS0_1EEvT_(
// CHECK-DAG: .entry _Z5valueIlLln5EEvT_(
// CHECK-DAG: .entry _Z5valueIbLb1EEvT_(
// CHECK-DAG: .entry _Z9addressesIXadL_Z8variableEEXadL_Z8functionvEEXadL_ZN6Holder6memberEEELDnEEvv(
// CHECK-DAG: .entry _Z9addressesILPi0ELPFvvE0ELM6Holderi0ELDnEEvv(
// CHECK-DAG: .entry _Z5packsIN5outer3BoxEJEEvT_IiXsZT0_EEDpPKT0_(
// CHECK-DAG: .entry _Z5packsIN5outer3BoxEJi6HolderEEvT_IiXsZT0_EEDpPKT0_(
// CHECK-DAG: .entry _Z6arraysIfLi3EEvPAT0__T_PN5outer3BoxIS0_XplT0_Li1EEE3LidEPNS4_IS0_Li2EEE(
// CHECK-DAG: .entry _Z7enabledIiENSt4whenIXoontsr3std8is_smallIT_EE5valueltstS1_Li8EEvE4typeES1_(
// CHECK-DAG: .entry _Z9qualifiedI6HolderEvP6NumberIXsrT_5countEEPS1_IXsrNS2_4SelfE5countEEPS1_IXsr5outer3BoxIS2_Li2EEE4sizeEEPS1_IXcl3oneIS2_EEEE(
// CHECK-DAG: .entry _Z11expressionsI6HolderEvT_DtdtfL0p_6memberEDTclsr5outerE4passfL0p_EEDTcvS1__EEP6NumberIXqucvisrS1_5countLi1ELi2EEE(
// CHECK-DAG: .entry _ZN5outer6nestedENS_4ItemEPS0_PKS0_NS0_4KindENS_2v19VersionedE(
