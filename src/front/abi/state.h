// What the parts of the ABI remember between requests.
#pragma once

#include "front/state.h"

typedef struct AbiState {
    Map tables; // by name: a VirtualTable
} AbiState;

static inline AbiState *abi_state(Front *front) {
    if (!front->abi) front->abi = front_new(front, AbiState);
    return front->abi;
}
