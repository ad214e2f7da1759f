// RUN: brisk-front %s
# 1 "system.h" 3
Unknown unused();
# 5 "first_token.cu"
static_assert(true, "a system header's declaration may begin at the very first token");
