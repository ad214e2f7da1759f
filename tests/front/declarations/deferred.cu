// Tokens that are parsed late mean what they would have meant where they stand.
// RUN: brisk-front -isystem=%S/../Inputs %s
#include <deferred.h>

static_assert(__is_destructible(late::Pair<int>), "a friend template that is declared after its befriender");
static_assert(late::has_detail<int>, "a class that an initializer declares");
static_assert(late::call_first(late::Tag{}) == 2, "a name that found one function, and was overloaded later");
static_assert(late::Table<int>::size == 3, "");
static_assert(late::is_plus<void, void> == 3, "an explicit specialization needs no best partial one");
static_assert(sizeof(late::Scale) == 1 && late::weigh(0L) == 2, "a class names what needs it to be complete");
static_assert(late::strict == 1 && sizeof(late::Opaque) == 4, "an alias that declares more than its name");
